import { type Command, Option } from "commander";
import { example, parseDestination, parseTask, parseUser, workspaceOption } from "../options.js";
import type { StdioFlags } from "../stdio.js";

export function addStdio(program: Command): void {
  program
    .command("stdio")
    .summary("serve MCP on stdin and stdout")
    .description(
      "Serve MCP on stdin and stdout: to a host (--host), to one run's agent (READGATE_RUN_KEY), or to an agent on a run of its own (--requester, --origin and --scope). With READGATE_RUN_KEY and READGATE_URL, it passes calls on to that server, and needs no Slack token.",
    )
    .addOption(
      new Option("--host", "serve host and agent tools; each request names its role in _meta").conflicts([
        "requester",
        "origin",
        "scope",
        "task",
        "workspace",
      ]),
    )
    .option("--requester <user>", "the Slack user that the agent reads for", parseUser)
    .option(
      "--origin <destination>",
      "where answers go: a conversation id, direct, internal or external",
      parseDestination,
    )
    .addOption(new Option("--scope <scope>", "what the agent may read").choices(["linked", "workspace"]))
    .option(
      "--task <id>",
      "the model memory that this run belongs to (default: the host's conversation, or a new one)",
      parseTask,
    )
    .addOption(workspaceOption("the workspace's team id, when several are set up (default: the first)"))
    .addHelpText(
      "after",
      example(
        "readgate stdio --host",
        "READGATE_URL=http://readgate.internal:7323 READGATE_RUN_KEY=rgk_... readgate stdio",
        "readgate stdio --requester U0123ABCD --origin direct --scope workspace",
      ),
    )
    .action(async (flags: StdioFlags) => (await import("../stdio.js")).runStdio(flags, process.env));
}

import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import { openService } from "../../app/service.js";
import { type Env, readSettings, serverUrl, setting } from "../../app/settings.js";
import { AGENT_TOOLS } from "../../catalog/catalog.js";
import { UsageError } from "../../domain/result.js";
import { boundTo, type Connection, hostConnection } from "../../transport/connection.js";
import { choiceOption, example, originOption, parseTask, parseUser, workspaceOption } from "../options.js";
import { type OwnRequest, openOwnRuns } from "../own-runs.js";
import { untilStopped } from "../terminal.js";

const OWN_RUN_FLAGS = ["requester", "origin", "scope", "task", "workspace"];

type StdioFlags = Partial<OwnRequest> & { host?: boolean };

async function chooseForm(flags: StdioFlags, key: string | undefined): Promise<Connection | OwnRequest> {
  const { host, requester, origin, scope, task, workspace } = flags;
  if (key !== undefined) {
    const [flag] = Object.keys(flags);
    if (flag) throw new UsageError(`--${flag} cannot be used while READGATE_RUN_KEY is set. Drop one of the two.`);
    return boundTo({ role: "agent", key }, AGENT_TOOLS);
  }
  if (host) return hostConnection((await import("../../catalog/all-tools.js")).TOOLS);
  if (requester && origin && scope) return { requester, origin, scope, task, workspace };
  const missing = Object.entries({ requester, origin, scope }).flatMap(([name, value]) => (value ? [] : `--${name}`));
  throw new UsageError(`stdio needs ${missing.join(", ")}; or --host; or READGATE_RUN_KEY. See readgate stdio --help.`);
}

/** Passes each call on to a `readgate serve`. This process then needs no Slack token and no store. */
async function serveAsClient(key: string, env: Env): Promise<void> {
  const bridge = (await import("../../app/bridge-client.js")).openBridge(serverUrl(env), env);
  const { serveStdio } = await import("../../transport/mcp.js");
  const connection = boundTo({ role: "agent", key }, AGENT_TOOLS);
  await serveStdio((_caller, ...call) => bridge.call(key, ...call), connection, untilStopped()).finally(bridge.close);
}

async function runStdio(flags: StdioFlags, env: Env): Promise<void> {
  const key = setting(env, "READGATE_RUN_KEY");
  const form = await chooseForm(flags, key);
  if (key !== undefined && setting(env, "READGATE_URL") !== undefined) return serveAsClient(key, env);
  // The MCP SDK is the largest part of the program, so it is loaded while start-up waits for Slack.
  // The timer lets start-up begin before the loading does.
  const loading = sleep(0).then(() => import("../../transport/mcp.js"));
  const service = await openService(readSettings(env));
  try {
    const { serveStdio } = await loading;
    if ("tools" in form) return await serveStdio(service.callTool, form, untilStopped());
    const runs = await openOwnRuns(service.host("stdio"), form, env);
    await serveStdio(service.callTool, runs, untilStopped());
    await runs.close();
  } finally {
    await service.close();
  }
}

export function declare(command: Command): void {
  command
    .description(
      "Serve MCP on stdin and stdout: to a host (--host), to one run's agent (READGATE_RUN_KEY), or to an agent on a run of its own (--requester, --origin and --scope). With READGATE_RUN_KEY and READGATE_URL, it passes calls on to that server, and needs no Slack token.",
    )
    .addOption(
      new Option("--host", "serve host and agent tools; each request names its role in _meta").conflicts(OWN_RUN_FLAGS),
    )
    .option("--requester <user>", "the Slack user that the agent reads for", parseUser)
    .addOption(originOption())
    .addOption(choiceOption("--scope <scope>", "what the agent may read", ["linked", "workspace"]))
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
    .action((flags: StdioFlags) => runStdio(flags, process.env));
}

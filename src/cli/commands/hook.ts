import type { Command } from "commander";
import type { HookFlags } from "../hook/hook.js";
import { example, parseDestination, parseTask, parseUser, workspaceOption } from "../options.js";

export function addHook(program: Command): void {
  program
    .command("hook")
    .summary("open a prompt's Slack links to the agent")
    .description(
      "Read a UserPromptSubmit or BeforeAgent event on stdin, bring the prompt's Slack links into the scope of the conversation's `readgate stdio`, and print the tool call that reads each. It prints no Slack text, and never blocks a prompt.",
    )
    .requiredOption("--requester <user>", "the Slack user who types the prompts", parseUser)
    .requiredOption(
      "--origin <destination>",
      "where answers go: a conversation id, direct, internal or external",
      parseDestination,
    )
    .option("--task <id>", "the same as for `readgate stdio` (default: the host's conversation)", parseTask)
    .addOption(workspaceOption("the workspace's team id, when several are set up (default: the first)"))
    .addHelpText("after", example("readgate hook --requester U0123ABCD --origin internal < event.json"))
    .action(async (flags: HookFlags) => (await import("../hook/hook.js")).runHook(flags, process.env));
}

import type { Command } from "commander";
import { linkHosts, readSettings } from "../../app/settings.js";
import { SetupError } from "../../domain/result.js";
import { MAX_TEXT_BYTES } from "../../domain/run.js";
import { mayLinkToSlack, readEvent } from "../hook/event.js";
import { example, originOption, parseTask, parseUser, workspaceOption } from "../options.js";
import { print, warn } from "../terminal.js";

/** The person waits while the hook runs. */
const DEADLINE_MS = 15_000;

function giveUp(): never {
  warn(`The hook gave up after ${DEADLINE_MS / 1000} s. Paste the links again.`);
  process.exit(1);
}

async function runHook(flags: { requester: string; origin: string; task?: string; workspace?: string }): Promise<void> {
  setTimeout(giveUp, DEADLINE_MS).unref();
  const { name, words, ...event } = await readEvent(process.stdin);
  if (!mayLinkToSlack(words, linkHosts(process.env))) return;

  const task = flags.task ?? event.task;
  if (task === undefined) throw new SetupError("The event has no usable session_id. Give the hook and stdio a --task.");
  if (Buffer.byteLength(words) > MAX_TEXT_BYTES) {
    throw new SetupError(`The prompt is over ${MAX_TEXT_BYTES / 1000} KB. Paste its Slack links in a shorter one.`);
  }
  // Loaded here: most prompts have no link, and each of them waits for this command.
  const { resolvePrompt } = await import("../hook/resolve.js");
  const asker = { ...flags, task, mayStraddle: flags.task === undefined };
  const additionalContext = await resolvePrompt(readSettings(process.env), asker, words);
  if (additionalContext) print(JSON.stringify({ hookSpecificOutput: { hookEventName: name, additionalContext } }));
}

export function declare(command: Command): void {
  command
    .description(
      "Read a UserPromptSubmit or BeforeAgent event on stdin, bring the prompt's Slack links into the scope of the conversation's `readgate stdio`, and print the tool call that reads each. It prints no Slack text, and never blocks a prompt.",
    )
    .requiredOption("--requester <user>", "the Slack user who types the prompts", parseUser)
    .addOption(originOption().makeOptionMandatory())
    .option("--task <id>", "the same as for `readgate stdio` (default: the host's conversation)", parseTask)
    .addOption(workspaceOption("the workspace's team id, when several are set up (default: the first)"))
    .addHelpText("after", example("readgate hook --requester U0123ABCD --origin internal < event.json"))
    .action(runHook);
}

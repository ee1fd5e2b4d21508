import { type Env, linkHosts, readSettings } from "../../app/settings.js";
import { SetupError } from "../../domain/result.js";
import { MAX_TEXT_BYTES } from "../../domain/run.js";
import { print, warn } from "../terminal.js";
import { mayLinkToSlack, readEvent } from "./event.js";

/** The person waits while the hook runs. */
const DEADLINE_MS = 15_000;

export interface HookFlags {
  requester: string;
  origin: string;
  task?: string;
  workspace?: string;
}

function giveUp(): never {
  warn(`The hook gave up after ${DEADLINE_MS / 1000} s. Paste the links again.`);
  process.exit(1);
}

export async function runHook(flags: HookFlags, env: Env): Promise<void> {
  setTimeout(giveUp, DEADLINE_MS).unref();
  const { name, words, ...event } = await readEvent(process.stdin);
  if (!mayLinkToSlack(words, linkHosts(env))) return;

  const task = flags.task ?? event.task;
  if (task === undefined) throw new SetupError("The event has no usable session_id. Give the hook and stdio a --task.");
  if (Buffer.byteLength(words) > MAX_TEXT_BYTES) {
    throw new SetupError(`The prompt is over ${MAX_TEXT_BYTES / 1000} KB. Paste its Slack links in a shorter one.`);
  }
  // Loaded here: most prompts have no link, and each of them waits for this command.
  const { resolvePrompt } = await import("./resolve.js");
  const additionalContext = await resolvePrompt(
    readSettings(env),
    { ...flags, task, mayStraddle: flags.task === undefined },
    words,
  );
  if (additionalContext) print(JSON.stringify({ hookSpecificOutput: { hookEventName: name, additionalContext } }));
}

import type { Readable } from "node:stream";
import { SetupError } from "../../domain/result.js";
import { SLACK_HOSTNAME, SLACK_PATH } from "../../domain/slack-address.js";
import { sessionTask } from "../session.js";
import { readUpTo } from "../terminal.js";
import { ownWords } from "./own-words.js";

const MAX_EVENT_BYTES = 16_000_000;
const EVENTS: unknown[] = ["UserPromptSubmit", "BeforeAgent"];

/** Claude Code's `source` for a prompt from its composer, and from `-p` or the SDK. Other hosts send none. */
const HUMAN_SOURCES: unknown[] = [undefined, "user", "sdk"];

const ADDRESS = /https?:\/\/([\w.-]+)[:\d]*(?=(\/\S{0,200}))/gi;

export interface PromptEvent {
  name: string;
  /** What the person typed. What a schedule, a model or the host wrote is left out: it may repeat a planted link. */
  words: string;
  /** The task of the host's conversation. */
  task?: string;
}

async function readJson(input: Readable): Promise<Record<string, unknown> | null> {
  const bytes = await readUpTo(input, MAX_EVENT_BYTES);
  if (bytes.length > MAX_EVENT_BYTES) throw new SetupError(`The hook's input is over ${MAX_EVENT_BYTES / 1e6} MB.`);
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new SetupError("The hook's input is not JSON. It takes a host's prompt event on stdin.", { cause });
  }
}

export async function readEvent(input: Readable): Promise<PromptEvent> {
  const { hook_event_name: name, prompt, session_id, source, agent_id } = (await readJson(input)) ?? {};
  if (!EVENTS.includes(name) || typeof prompt !== "string") {
    throw new SetupError(`The hook's input is no prompt event. Attach the hook to ${EVENTS.join(" or ")} alone.`);
  }
  const byRequester = HUMAN_SOURCES.includes(source ?? undefined) && !agent_id;
  return { name: String(name), words: byRequester ? ownWords(prompt) : "", task: sessionTask(session_id) };
}

/** True for a link into any workspace, since learning which one is ours takes a Slack call. */
export function mayLinkToSlack(prompt: string, linkHosts: string[]): boolean {
  if (/<#[CGD][A-Z0-9]+[|>]/.test(prompt)) return true;
  return [...prompt.matchAll(ADDRESS)].some(([, written = "", path = ""]) => {
    const hostname = written.toLowerCase();
    return (SLACK_HOSTNAME.test(hostname) || linkHosts.includes(hostname)) && SLACK_PATH.test(path);
  });
}

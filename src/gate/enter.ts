import { CONVERSATION_ID } from "../domain/facts.js";
import { type Failed, failed, type Outcome, outOfScope, refused } from "../domain/failure.js";
import type { Message } from "../domain/message.js";
import { type Fault, ok } from "../domain/result.js";
import type { Call } from "./call.js";
import { channelsByName } from "./channel-by-name.js";
import { reachOf, threadInScope } from "./scope.js";
import type { Cleared } from "./wave.js";

/** No dot, colon or slash: a name that is echoed in a result can then never be a URL. */
const CHANNEL_NAME = /^#?([\p{L}\p{M}\p{N}_・-]{1,80})$/u;

/** A message, by `link`, or by `channel` and `ts`. */
export interface MessageArguments {
  link?: string;
  channel?: string;
  ts?: string;
  thread_ts?: string;
}

export interface Target {
  cleared: Cleared;
  message: string;
  thread?: string;
  /** The scope covers `thread` alone, so whatever is fetched must prove to belong to it. */
  confined: boolean;
}

const invalid = (message: string): Failed => failed("invalid_arguments", message);

/** What a `channel` argument says, before anything is looked up: an id, or `#name`. */
export function parseChannel(call: Pick<Call, "parts">, channel: string, field = "channel"): Outcome<string> {
  if (CONVERSATION_ID.test(channel)) return ok(channel);
  const [link] = call.parts.workspace.findLinks(channel);
  if (link?.kind === "channel") return ok(link.conversation);
  const name = CHANNEL_NAME.exec(channel)?.[1];
  if (name === undefined) return invalid(`${field}: expected an id such as C0123ABCD, or a #name.`);
  // Slack's names are lower case, and a block shows a channel that it may not name as #C0123ABCD.
  return ok(CONVERSATION_ID.test(name) && /\d/.test(name) ? name : `#${name}`);
}

/** The id behind each parsed channel. An id that was given waits for no name. */
function idsOf(call: Call, channels: string[]): (channel: string) => Promise<Outcome<string>> {
  const names = channels.filter((channel) => channel.startsWith("#")).map((channel) => channel.slice(1));
  const named = channelsByName(call, names);
  return async (channel) =>
    channel.startsWith("#") ? ((await named).get(channel.slice(1)) ?? refused()) : ok(channel);
}

async function conversationId(call: Call, channel: string): Promise<Outcome<string>> {
  const parsed = parseChannel(call, channel);
  return parsed.ok ? idsOf(call, [parsed.value])(parsed.value) : parsed;
}

async function enterWhole(call: Call, id: Outcome<string>): Promise<Outcome<Cleared>> {
  if (!id.ok) return id;
  if ((await reachOf(call, id.value)) !== "all") return call.stop(id.value, "out-of-scope", outOfScope());
  return call.clear(id.value);
}

/** Scope, then policy, for a read of a whole conversation. */
export const enterChannel = async (call: Call, channel: string): Promise<Outcome<Cleared>> =>
  enterWhole(call, await conversationId(call, channel));

/** The same for several parsed channels, in one wave. */
export function enterChannels(call: Call, channels: string[]): Promise<Outcome<Cleared>[]> {
  const idOf = idsOf(call, channels);
  return Promise.all(channels.map(async (channel) => enterWhole(call, await idOf(channel))));
}

function parseTarget(
  call: Call,
  { link, channel, ts, thread_ts }: MessageArguments,
): Outcome<{ channel: string; message: string; thread?: string }> {
  if (link === undefined) {
    if (channel === undefined) return invalid("channel: give channel and ts, or link.");
    return ts === undefined
      ? invalid("ts: give channel and ts, or link.")
      : ok({ channel, message: ts, thread: thread_ts });
  }
  if (channel !== undefined || ts !== undefined) return invalid("link: give either link, or channel and ts.");
  const [found] = call.parts.workspace.findLinks(link);
  if (found?.kind !== "message") return invalid("link: expected a link to a message in this Slack workspace.");
  return ok({ channel: found.conversation, message: found.message, thread: found.thread ?? thread_ts });
}

/** Scope, then policy, for a read of one message or its thread. */
export async function enterMessage(call: Call, args: MessageArguments): Promise<Outcome<Target>> {
  const named = parseTarget(call, args);
  if (!named.ok) return named;
  const id = await conversationId(call, named.value.channel);
  if (!id.ok) return id;

  const { message } = named.value;
  const reach = await reachOf(call, id.value);
  const confined = reach !== "all";
  const thread = confined ? await threadInScope(call, id.value, reach, named.value) : named.value.thread;
  if (confined && thread === undefined) return call.stop(id.value, "out-of-scope", outOfScope());
  const cleared = await call.clear(id.value);
  return cleared.ok ? ok({ cleared: cleared.value, message, thread, confined }) : cleared;
}

/** The thread to name in a fetch: none, when the message is its own parent. */
export const parentOf = ({ message, thread }: Target): string | undefined => (thread === message ? undefined : thread);

export const leavesScope = (target: Target, message: Message): boolean =>
  target.confined && (message.thread ?? message.id) !== target.thread;

export const outsideThread = (call: Call, target: Target): Failed =>
  call.stop(target.cleared.source.id, "out-of-scope", outOfScope());

/** Under a linked thread, a message that is missing looks the same as one that stands elsewhere in the channel. */
export async function missingTarget(call: Call, target: Target, fault: Fault): Promise<Failed> {
  return fault.kind === "not_found" && target.confined && parentOf(target) !== undefined
    ? outsideThread(call, target)
    : call.explainFault(target.cleared, fault, "message");
}

export async function fetchTarget(call: Call, target: Target): Promise<Outcome<Message>> {
  const fetched = await call.parts.workspace.fetchMessage(target.cleared.source, target.message, parentOf(target));
  if (!fetched.ok) return missingTarget(call, target, fetched.error);
  return leavesScope(target, fetched.value) ? outsideThread(call, target) : fetched;
}

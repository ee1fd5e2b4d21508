import * as z from "zod";
import type { Message } from "../domain/message.js";
import { type Fetched, fail, ok, TOO_MUCH_TO_CHECK } from "../domain/result.js";
import { compareTs, isTs } from "../domain/ts.js";
import type { Api, Params } from "./api.js";
import { MALFORMED } from "./faults.js";
import { FULL_PAGE, MAX_PAGES, NextCursor } from "./paging.js";
import { parseMessage } from "./text/index.js";
import { isRaw } from "./text/raw.js";

/** What paging needs. The rest is parsed only for the messages that are kept. */
export interface RawMessage {
  ts: string;
  thread_ts?: string;
  latest_reply?: string;
  reply_count?: number;
}

/**
 * Checks a message in place, since an object schema would copy all of its fields. A malformed `latest_reply` or
 * `reply_count` is deleted, and the message is kept.
 */
export const RawMessage = z.custom<RawMessage>((raw) => {
  if (!isRaw(raw) || !isTs(raw.ts) || (raw.thread_ts !== undefined && !isTs(raw.thread_ts))) return false;
  if (!isTs(raw.latest_reply)) Reflect.deleteProperty(raw, "latest_reply");
  if (typeof raw.reply_count !== "number") Reflect.deleteProperty(raw, "reply_count");
  return true;
});

const MessagesAnswer = z
  .object({
    messages: z.array(RawMessage),
    is_limited: z.boolean().catch(false),
    response_metadata: NextCursor,
  })
  .transform((answer) => ({ items: answer.messages, next: answer.response_metadata, limited: answer.is_limited }));
export type MessagePage = z.infer<typeof MessagesAnswer>;

/** One conversation, under the credential that reads it. */
export interface Reader {
  api: Api;
  channel: string;
  teamId: string;
}

/** A page of the channel's top level, or of `thread`. Bounds are inclusive, and must be sent again with a cursor. */
export function readPage(reader: Reader, thread: string | undefined, params: Params): Promise<Fetched<MessagePage>> {
  const method = thread ? "conversations.replies" : "conversations.history";
  return reader.api.call(method, { channel: reader.channel, ts: thread, inclusive: true, ...params }, MessagesAnswer);
}

/** The ts of the thread that a message is in, starts, or would start. */
export const threadOf = (raw: RawMessage): string => raw.thread_ts ?? raw.ts;

export const byTs = (a: RawMessage, b: RawMessage): number => compareTs(a.ts, b.ts);

export const toMessages = (reader: Reader, raws: RawMessage[]): Message[] =>
  raws.map((raw) => parseMessage(raw, reader.teamId)).filter((message) => message !== undefined);

export async function readOne(reader: Reader, ts: string, thread?: string): Promise<Fetched<RawMessage>> {
  // Given a reply's own ts, Slack returns that reply alone. Given its thread's, it puts the parent first.
  const page = await readPage(reader, thread ?? ts, { oldest: ts, latest: ts, limit: 2 });
  if (!page.ok) return page;
  const found = page.value.items.find((raw) => raw.ts === ts && (!thread || threadOf(raw) === thread));
  return found ? ok(found) : fail({ kind: "not_found" });
}

export async function fetchMessage(reader: Reader, ts: string, thread?: string): Promise<Fetched<Message>> {
  const raw = await readOne(reader, ts, thread);
  if (!raw.ok) return raw;
  const [message] = toMessages(reader, [raw.value]);
  return message ? ok(message) : fail(MALFORMED);
}

/** Reads from the oldest of `ids` to the newest. After each page the range shrinks to the ids that no page has spanned. */
export async function fetchAgain(
  reader: Reader,
  ids: string[],
  thread?: string,
  mayCall = (): boolean => true,
): Promise<Fetched<Message[]>> {
  const wanted = new Set(ids);
  if (wanted.size === 0) return ok([]);
  // The parent comes with every page, so the range need not reach back to it.
  let left = ids.filter((id) => id !== thread).sort(compareTs);
  const found: RawMessage[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && mayCall(); pages++) {
    const [oldest, latest] = [left[0] ?? thread, left.at(-1) ?? thread];
    const page = await readPage(reader, thread, { oldest, latest, limit: FULL_PAGE, cursor });
    if (!page.ok) return thread && pages === 0 && page.error.kind === "not_found" ? ok([]) : page;
    found.push(...page.value.items.filter((raw) => wanted.delete(raw.ts)));
    const spanned = page.value.items.flatMap(({ ts }) => (ts === thread ? [] : ts)).sort(compareTs);
    const [first, last] = [spanned[0], spanned.at(-1)];
    if (first && last) left = left.filter((id) => compareTs(id, first) < 0 || compareTs(id, last) > 0);
    if (!page.value.next || left.length === 0) return ok(toMessages(reader, found.sort(byTs)));
    cursor = left[0] === oldest && left.at(-1) === latest ? page.value.next : undefined;
  }
  return fail(TOO_MUCH_TO_CHECK);
}

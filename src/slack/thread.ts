import type { Thread, ThreadQuery, Window } from "../domain/platform.js";
import { type Fault, type Fetched, fail, isTransient, ok } from "../domain/result.js";
import { compareTs, justBefore } from "../domain/ts.js";
import { MALFORMED } from "./faults.js";
import {
  byTs,
  type MessagePage,
  type RawMessage,
  type Reader,
  readOne,
  readPage,
  threadOf,
  toMessages,
} from "./messages.js";
import { FULL_PAGE, MAX_PAGES, TOO_MANY_PAGES } from "./paging.js";
import { FIRST_PAGE, type Tail, TailSearch } from "./tail.js";

interface Opening {
  parent: RawMessage;
  first: MessagePage;
  linked?: RawMessage;
}

/** The thread's first page, with proof that the message asked for is in that thread. */
async function openThread(
  reader: Reader,
  query: ThreadQuery,
  bounds: Window,
  known?: RawMessage,
): Promise<Fetched<Opening>> {
  const ts = query.thread ?? query.message;
  const limit = Math.min(FULL_PAGE, Math.max(FIRST_PAGE, query.replies + 1));
  const page = await readPage(reader, ts, { ...bounds, limit });
  if (!page.ok) return page;
  const first = page.value;

  const find = async (wanted: string, thread?: string): Promise<Fetched<RawMessage>> => {
    const raw = first.items.find((item) => item.ts === wanted);
    if (raw) return thread && threadOf(raw) !== thread ? fail({ kind: "not_found" }) : ok(raw);
    return first.next || bounds.latest || bounds.oldest ? readOne(reader, wanted, thread) : fail({ kind: "not_found" });
  };

  const head = await find(ts, query.thread);
  if (!head.ok) return head;
  if (threadOf(head.value) !== ts) {
    // Given a reply's ts, Slack returns that reply alone.
    return openThread(reader, { ...query, thread: threadOf(head.value) }, bounds, head.value);
  }
  if (query.message === ts) return ok({ parent: head.value, first });
  const linked = known ? ok(known) : await find(query.message, ts);
  return linked.ok ? ok({ parent: head.value, first, linked: linked.value }) : linked;
}

function stoppedOf({ atEnd, fault }: NonNullable<Tail["stopped"]>): Thread["stopped"] {
  return fault.kind === "rate_limited" ? { atEnd, retryAfterSeconds: fault.retryAfterSeconds } : { atEnd };
}

type Replies = Pick<Thread, "hasEarlier" | "hasLater" | "stopped"> & { replies: RawMessage[] };

async function newestReplies(
  reader: Reader,
  opening: Opening,
  wanted: number,
  latest?: string,
): Promise<Fetched<Replies>> {
  const tail = await new TailSearch(reader, { ...opening, wanted, latest }).run();
  // Access was lost, or the thread deleted, while it was being read.
  if (tail.stopped && !isTransient(tail.stopped.fault)) return fail(tail.stopped.fault);
  const surplus = Math.max(0, tail.replies.length - wanted);
  const stopped = tail.stopped?.atEnd && tail.replies.length >= wanted ? undefined : tail.stopped;
  return ok({
    replies: tail.replies.slice(surplus),
    hasEarlier: tail.hasEarlier || surplus > 0,
    ...(stopped && { stopped: stoppedOf(stopped) }),
  });
}

async function repliesAfter(
  reader: Reader,
  { parent, first }: Opening,
  wanted: number,
  after: string,
): Promise<Fetched<Replies>> {
  const isWanted = (raw: RawMessage) =>
    raw.ts !== parent.ts && raw.thread_ts === parent.ts && compareTs(raw.ts, after) > 0;
  const found = new Map(first.items.filter(isWanted).map((raw) => [raw.ts, raw]));
  // Given `oldest`, Slack is reported to page forward. If it starts at the end instead, only the last page helps.
  const startsAtEnd = parent.latest_reply !== undefined && found.has(parent.latest_reply);
  let cursor = first.next;
  let fault: Fault | undefined;
  for (let pages = 1; cursor && !fault && (startsAtEnd || found.size < wanted); pages++) {
    const params = { oldest: after, limit: FULL_PAGE, cursor };
    const page = pages < MAX_PAGES ? await readPage(reader, parent.ts, params) : fail(TOO_MANY_PAGES);
    if (page.ok) {
      for (const raw of page.value.items.filter(isWanted)) found.set(raw.ts, raw);
      cursor = page.value.next;
    } else fault = page.error;
  }
  if (fault && (startsAtEnd || !isTransient(fault))) return fail(fault);
  return ok({
    replies: [...found.values()].sort(byTs).slice(0, wanted),
    hasEarlier: compareTs(after, parent.ts) > 0 && found.size < (parent.reply_count ?? 0),
    hasLater: Boolean(cursor) || found.size > wanted,
    ...(fault && { stopped: stoppedOf({ atEnd: false, fault }) }),
  });
}

export async function fetchThread(reader: Reader, query: ThreadQuery): Promise<Fetched<Omit<Thread, "permalink">>> {
  const { after } = query;
  const latest = query.before && justBefore(query.before);
  const opening = await openThread(reader, query, after ? { oldest: after } : { latest });
  if (!opening.ok) return opening;
  const read = await (after
    ? repliesAfter(reader, opening.value, query.replies, after)
    : newestReplies(reader, opening.value, query.replies, latest));
  if (!read.ok) return read;

  const [parent] = toMessages(reader, [opening.value.parent]);
  const replies = toMessages(reader, read.value.replies);
  // One message is one object, since the gate goes by identity when it notes what was shown.
  const linkedRaw = opening.value.linked;
  const linked = linkedRaw && (replies.find(({ id }) => id === linkedRaw.ts) ?? toMessages(reader, [linkedRaw])[0]);
  if (!parent || (linkedRaw && !linked)) return fail(MALFORMED);
  return ok({ ...read.value, parent, replies, ...(linked && { linked }) });
}

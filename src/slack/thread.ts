import type { Thread, ThreadQuery } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { justBefore } from "../domain/ts.js";
import { MALFORMED } from "./faults.js";
import { type MessagePage, type RawMessage, type Reader, readOne, readPage, threadOf, toMessages } from "./messages.js";
import { FULL_PAGE, isTransient } from "./paging.js";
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
  latest?: string,
  known?: RawMessage,
): Promise<Fetched<Opening>> {
  const ts = query.thread ?? query.message;
  const limit = Math.min(FULL_PAGE, Math.max(FIRST_PAGE, query.replies + 1));
  const page = await readPage(reader, ts, { latest, limit });
  if (!page.ok) return page;
  const first = page.value;

  const find = async (wanted: string, thread?: string): Promise<Fetched<RawMessage>> => {
    const raw = first.items.find((item) => item.ts === wanted);
    if (raw) return thread && threadOf(raw) !== thread ? fail({ kind: "not_found" }) : ok(raw);
    return first.next || latest ? readOne(reader, wanted, thread) : fail({ kind: "not_found" });
  };

  const head = await find(ts, query.thread);
  if (!head.ok) return head;
  if (threadOf(head.value) !== ts) {
    // Given a reply's ts, Slack returns that reply alone.
    return openThread(reader, { ...query, thread: threadOf(head.value) }, latest, head.value);
  }
  if (query.message === ts) return ok({ parent: head.value, first });
  const linked = known ? ok(known) : await find(query.message, ts);
  return linked.ok ? ok({ parent: head.value, first, linked: linked.value }) : linked;
}

function stoppedOf({ atEnd, fault }: NonNullable<Tail["stopped"]>): Thread["stopped"] {
  return fault.kind === "rate_limited" ? { atEnd, retryAfterSeconds: fault.retryAfterSeconds } : { atEnd };
}

export async function fetchThread(reader: Reader, query: ThreadQuery): Promise<Fetched<Omit<Thread, "permalink">>> {
  const latest = query.before && justBefore(query.before);
  const opening = await openThread(reader, query, latest);
  if (!opening.ok) return opening;

  const tail = await new TailSearch(reader, { ...opening.value, wanted: query.replies, latest }).run();
  // Access was lost, or the thread deleted, while it was being read.
  if (tail.stopped && !isTransient(tail.stopped.fault)) return fail(tail.stopped.fault);

  const [parent] = toMessages(reader, [opening.value.parent]);
  const [linked] = toMessages(reader, opening.value.linked ? [opening.value.linked] : []);
  if (!parent || (opening.value.linked && !linked)) return fail(MALFORMED);
  const surplus = Math.max(0, tail.replies.length - query.replies);
  const stopped = tail.stopped?.atEnd && tail.replies.length >= query.replies ? undefined : tail.stopped;
  return ok({
    parent,
    replies: toMessages(reader, tail.replies.slice(surplus)),
    hasEarlier: tail.hasEarlier || surplus > 0,
    ...(linked && { linked }),
    ...(stopped && { stopped: stoppedOf(stopped) }),
  });
}

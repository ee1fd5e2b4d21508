import type { Message } from "../../model/message.js";
import type { Thread, Window } from "../../model/platform.js";
import { type Fault, type Fetched, ok } from "../../model/result.js";
import { compareTs, justAfter, justBefore, tsFromMs, tsToMs } from "../../model/ts.js";
import type { Call } from "../call.js";
import type { Cleared } from "../wave.js";
import { within } from "../window.js";

/** With the joins and leaves among them, one page of Slack's. */
const MAX_MESSAGES = 900;
const MAX_REPLIES = 900;

/** Slack finds a reply only through its parent, which may be older than the window. */
export const THREAD_LOOKBACK_DAYS = 30;

/** Where a scan resumes: at this top-level message, and in its thread, at this reply. Both go back in time. */
export type Spot = [top: string, reply?: string | undefined];

export interface Scanned {
  message: Message;
  spot: Spot;
}

export interface Scan {
  /** In the order of the scan: newest first, each thread's replies before its parent. */
  items: Scanned[];
  /** Absent when the scan reached the window's start. */
  next?: Spot;
  fault?: Fault;
  limited: boolean;
}

export interface ScanRequest {
  window: Window;
  from?: Spot;
  /** How many threads to open. With 0, replies are not searched. */
  threads: number;
}

function mayHaveRepliesIn({ replies }: Message, { oldest }: Window): boolean {
  return Boolean(replies?.count) && (!oldest || (replies?.latestAtMs ?? Number.POSITIVE_INFINITY) >= tsToMs(oldest));
}

/** A bounded stretch of one conversation, without a gap: it ends at the first thread that it cannot read whole. */
export async function scan(
  call: Call,
  { source }: Cleared,
  { window, from, threads }: ScanRequest,
): Promise<Fetched<Scan>> {
  const { workspace } = call.parts;
  const lookbackMs = THREAD_LOOKBACK_DAYS * 86_400_000;
  const oldest = window.oldest && threads > 0 ? tsFromMs(tsToMs(window.oldest) - lookbackMs) : window.oldest;
  const history = await workspace.fetchHistory(source, { oldest, latest: from?.[0] ?? window.latest }, MAX_MESSAGES);
  if (!history.ok) return history;
  const { messages, next, fault, limited } = history.value;

  const spotOf = ({ id }: Message): Spot => (id === from?.[0] ? from : [id]);
  const parents = threads > 0 ? messages.filter((message) => mayHaveRepliesIn(message, window)) : [];
  const opened = new Map<Message, Promise<Fetched<Thread>> | undefined>(
    parents.map((parent, index) => {
      if (index >= threads) return [parent, undefined];
      const latest = spotOf(parent)[1] ?? window.latest;
      const query = { message: parent.id, replies: MAX_REPLIES, before: latest && justAfter(latest) };
      return [parent, workspace.fetchThread(source, query)];
    }),
  );
  await Promise.all(opened.values());

  const items: Scanned[] = [];
  const stopAt = (spot: Spot | undefined, cause?: Fault): Fetched<Scan> =>
    ok({ items, next: spot, fault: cause, limited });
  for (const message of messages) {
    if (opened.has(message)) {
      const thread = await opened.get(message);
      if (!thread) return stopAt(spotOf(message));
      if (!thread.ok && thread.error.kind !== "not_found") return stopAt(spotOf(message), thread.error);
      const { replies = [], hasEarlier = false, stopped = undefined } = thread.ok ? thread.value : {};
      const cause = stopped && faultOf(stopped);
      if (stopped && !stopped.atEnd) return stopAt(spotOf(message), cause);
      for (const reply of replies.toReversed()) {
        if (within(reply.id, window)) items.push({ message: reply, spot: [message.id, reply.id] });
      }
      const earliest = replies[0]?.id;
      if ((hasEarlier || stopped) && (!earliest || !window.oldest || compareTs(earliest, window.oldest) > 0)) {
        return stopAt(earliest ? [message.id, justBefore(earliest)] : spotOf(message), cause);
      }
    }
    // A reply that was also sent to the channel is found in its thread, unless that is older than the scan goes.
    const foundInThread = threads > 0 && message.thread && (!oldest || compareTs(message.thread, oldest) >= 0);
    if (within(message.id, window) && !foundInThread) items.push({ message, spot: [message.id, message.id] });
  }
  return stopAt(next === undefined ? undefined : [next], fault);
}

const faultOf = ({ retryAfterSeconds }: NonNullable<Thread["stopped"]>): Fault =>
  retryAfterSeconds ? { kind: "rate_limited", retryAfterSeconds } : { kind: "unavailable", cause: "server" };

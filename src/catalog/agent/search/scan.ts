import { OUTAGE_WAIT_SECONDS, retryLater } from "../../../domain/failure.js";
import type { Message } from "../../../domain/message.js";
import type { Window } from "../../../domain/platform.js";
import { type Fault, fail, ok } from "../../../domain/result.js";
import { justAfter, justBefore, tsFromMs, tsToMs } from "../../../domain/ts.js";
import { within } from "../../../domain/window.js";
import type { FetchOutcome } from "../../../gate/access/reads.js";
import type { AuthorizedSource } from "../../../gate/access/source.js";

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
  /** The span of the top-level messages that were scanned, each with all its replies if those were asked for. */
  covered: Window;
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

interface Replies {
  /** Oldest first. */
  replies: Message[];
  hasEarlier: boolean;
  fault?: Fault;
}

function mayHaveRepliesIn({ replies }: Message, { oldest }: Window): boolean {
  return Boolean(replies?.count) && (!oldest || (replies?.latestAtMs ?? Number.POSITIVE_INFINITY) >= tsToMs(oldest));
}

/** A bounded stretch of one conversation, without a gap: it ends at the first thread that it cannot read whole. */
export async function scan(
  source: AuthorizedSource,
  { window, from, threads }: ScanRequest,
): Promise<FetchOutcome<Scan>> {
  const lookbackMs = THREAD_LOOKBACK_DAYS * 86_400_000;
  const oldest = window.oldest && threads > 0 ? tsFromMs(tsToMs(window.oldest) - lookbackMs) : window.oldest;
  const latest = from?.[0] ?? window.latest;
  const history = await source.history({ oldest, latest }, MAX_MESSAGES);
  if (!history.ok) return history;
  const { messages, next, fault, limited } = history.value;

  const parents = threads > 0 ? messages.filter((message) => mayHaveRepliesIn(message, window)) : [];
  const opened = new Map(
    parents.map((parent, index) => {
      const resumed = parent.id === from?.[0] ? from[1] : undefined;
      return [parent, index < threads && readReplies(source, parent.id, resumed ?? window.latest)];
    }),
  );
  await Promise.all([...opened.values()]);

  const items: Scanned[] = [];
  const stopAt = (spot: Spot | undefined, cause?: Fault): FetchOutcome<Scan> => {
    const covered = { oldest: spot ? justAfter(spot[0]) : oldest, latest };
    return ok({ items, covered, next: spot, fault: cause, limited });
  };
  for (const message of messages) {
    if (opened.has(message)) {
      const thread = await opened.get(message);
      if (!thread) return stopAt([message.id]);
      if (!thread.ok) {
        // With nothing scanned there is no result to give, and with access lost, none that may be given.
        const transient = thread.error.code === "retry_later";
        return transient && message !== messages[0] ? stopAt([message.id], thread.error.fault) : thread;
      }
      const { replies, hasEarlier, fault: cause } = thread.value;
      for (const reply of replies.toReversed()) {
        if (within(reply.id, window)) items.push({ message: reply, spot: [message.id, reply.id] });
      }
      const earlier = hasEarlier && replies[0] && justBefore(replies[0].id);
      if (earlier && within(earlier, window)) return stopAt([message.id, earlier], cause);
    }
    // A reply that was also sent to the channel is found in its thread, unless that is older than the scan goes.
    const foundInThread = threads > 0 && message.thread && within(message.thread, { oldest });
    if (within(message.id, window) && !foundInThread) items.push({ message, spot: [message.id, message.id] });
  }
  return stopAt(next === undefined ? undefined : [next], fault);
}

/** A thread's newest replies up to `latest`, without a gap. */
async function readReplies(source: AuthorizedSource, parent: string, latest?: string): Promise<FetchOutcome<Replies>> {
  const query = { message: parent, replies: MAX_REPLIES, before: latest && justAfter(latest) };
  const thread = await source.thread(query);
  // Deleted since the history was read.
  if (!thread.ok) return thread.error.code === "not_found" ? ok({ replies: [], hasEarlier: false }) : thread;
  const { replies, hasEarlier, stopped } = thread.value;
  if (!stopped) return ok({ replies, hasEarlier });
  const { atEnd, retryAfterSeconds } = stopped;
  const fault: Fault = retryAfterSeconds
    ? { kind: "rate_limited", retryAfterSeconds }
    : { kind: "unavailable", cause: "server" };
  if (atEnd && replies.length > 0) return ok({ replies, hasEarlier: true, fault });
  return fail({ ...retryLater(retryAfterSeconds ?? OUTAGE_WAIT_SECONDS).error, fault });
}

import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Message } from "../domain/message.js";
import type { Thread } from "../domain/platform.js";
import { messagesOf } from "../domain/thread.js";
import type { NamedView } from "../gate/access/names.js";
import { fence, MAX_BODY_BYTES, type QuotedText } from "../quote/fence.js";
import { titleOf } from "../quote/message.js";
import { count } from "../quote/text.js";
import { cutNotes, type Entry, fit, underDates } from "../quote/transcript.js";
import { CursorOffset, Cursors, CursorTs } from "./cursor.js";

/** Replies older than this ts come next; this many newer ones have been shown. */
type Position = [before: string, shown: number];

export const threadCursors = (conversation: string): Cursors<Position> =>
  new Cursors(z.tuple([CursorTs, CursorOffset]), "thread", conversation);

export interface ThreadStyle {
  /** The header's first words, for a thread and for a lone message. */
  titles: [thread: string, message: string];
  ids?: boolean;
  /** False when no link named a message. One that a link names is never shortened. */
  byLink?: boolean;
  /** Replies that earlier pages showed. */
  shownBefore?: number;
  /** For another platform's thread, which no tool can page. */
  platform?: string;
}

/** A thread cut to its parent, the linked reply and as many of the newest replies as make `maxMessages`. */
export function trimThread(thread: Thread, maxMessages: number): Thread {
  const newest = (n: number): Message[] => thread.replies.slice(Math.max(0, thread.replies.length - n));
  const { linked } = thread;
  const holdsLinked = !linked || newest(maxMessages - 1).some(({ id }) => id === linked.id);
  const replies = newest(maxMessages - (holdsLinked ? 1 : 2));
  return { ...thread, replies, hasEarlier: thread.hasEarlier || replies.length < thread.replies.length };
}

export function quoteThread(
  source: Conversation,
  thread: Thread,
  view: NamedView,
  { titles, ids, byLink = true, shownBefore = 0, platform }: ThreadStyle,
): QuotedText {
  const { parent, permalink, stopped } = thread;
  const entries = messagesOf(thread).map(
    (message): Entry => ({
      message,
      ids,
      parent: message === parent,
      whole: byLink && message.id === (thread.linked ?? parent).id,
      linked: message !== parent && message.id === thread.linked?.id,
    }),
  );
  const lines = fit(entries, view, MAX_BODY_BYTES);
  const shown = lines.map(({ entry }) => entry.message);

  // The unbroken run of replies at the end. The next page starts where it does.
  const shownIds = new Set(shown.map(({ id }) => id));
  const tail = thread.replies.slice(thread.replies.findLastIndex(({ id }) => !shownIds.has(id)) + 1);
  const hasEarlier = thread.hasEarlier || tail.length < thread.replies.length;
  const leftOut = Math.max(0, (parent.replies?.count ?? 0) - shownBefore - (shown.length - 1));

  const notes: string[] = [];
  if (stopped && !stopped.atEnd) {
    const wait = stopped.retryAfterSeconds ? `in ${stopped.retryAfterSeconds} s` : "later";
    const missing = count(leftOut, "reply", "replies");
    notes.push(`Paging stopped early: ${missing} left out, the newest among them. Try again ${wait}.`);
  } else if (hasEarlier || stopped) {
    const missing = `${leftOut > 0 ? count(leftOut, "earlier reply", "earlier replies") : "Earlier replies"} left out.`;
    const wait = stopped?.retryAfterSeconds ? ` Wait ${stopped.retryAfterSeconds} s.` : "";
    const said = stopped ? `Paging stopped early: ${missing}${wait}` : missing;
    const cursor = tail[0] && !platform && threadCursors(source.id).write([tail[0].id, shownBefore + tail.length]);
    notes.push(cursor ? `${said} Continue with slack_thread and cursor ${cursor}` : said);
  } else if (leftOut > 0) notes.push(`Slack counts ${count(leftOut, "more reply", "more replies")} than it gave.`);

  const isThread = shown.length > 1 || Boolean(parent.replies?.count);
  const afterGap = hasEarlier ? [lines[1], lines.find(({ entry }) => entry.message === tail[0])] : [];
  return fence({
    header: [titles[isThread ? 0 : 1], titleOf(source), count(shown.length, "message"), permalink],
    body: underDates(lines, afterGap),
    notes: [...cutNotes(lines), ...view.notes, ...notes],
    zone: view.zone,
    platform,
  });
}

import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Message } from "../domain/message.js";
import type { Thread } from "../domain/platform.js";
import { messagesOf } from "../domain/thread.js";
import { count } from "../domain/words.js";
import type { NamedView } from "../gate/access/names.js";
import { fence, MAX_BODY_BYTES, type QuotedText } from "../quote/fence.js";
import { titleOf } from "../quote/message.js";
import { cutNotes, type Entry, fit, type MessageLine, underDates } from "../quote/transcript.js";
import { CursorOffset, Cursors, CursorTs } from "./cursor.js";

/** Going back, replies older than a ts come next, and so many newer ones have been shown. Going forward, the last ts. */
type Position = [before: string, shown: number] | string;

export const threadCursors = (conversation: string): Cursors<Position> =>
  new Cursors(z.union([z.tuple([CursorTs, CursorOffset]), CursorTs]), "thread", conversation);

const UNCOUNTED = { earlier: "Earlier replies", later: "Later replies" };

export interface ThreadStyle {
  /** The header's first words, for a thread and for a lone message. */
  titles: [thread: string, message: string];
  ids?: boolean;
  /** False when no link named a message. One that a link names is never shortened. */
  byLink?: boolean;
  /** Replies that earlier pages showed. */
  shownBefore?: number;
  /** The thread was read forward, from after this ts. */
  after?: string;
  /** What the header says of the window. */
  window?: string[];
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

/** The replies that are shown without a gap, from the end at which the reading began. */
function unbrokenRun(replies: Message[], lines: MessageLine[], forward: boolean): Message[] {
  const shown = new Set(lines.map(({ entry }) => entry.message.id));
  const isMissing = ({ id }: Message): boolean => !shown.has(id);
  if (!forward) return replies.slice(replies.findLastIndex(isMissing) + 1);
  return replies.some(isMissing) ? replies.slice(0, replies.findIndex(isMissing)) : replies;
}

/** What is left out at either end, each with the cursor that leads to it. */
function pagingNotes(source: Conversation, thread: Thread, run: Message[], leftOut: number, style: ThreadStyle) {
  const { after, shownBefore = 0, platform } = style;
  const { stopped } = thread;
  const dropped = run.length < thread.replies.length;
  const hasEarlier = !after && (thread.hasEarlier || dropped || Boolean(stopped?.atEnd));
  const hasLater = after ? thread.hasLater || dropped : stopped && !stopped.atEnd;
  const note = (which: "earlier" | "later", position: Position | undefined): string => {
    // Slack counts all replies, so the count holds only when all that is missing lies on one side.
    const isCounted = leftOut > 0 && !after && !(hasEarlier && hasLater);
    const missing = isCounted ? count(leftOut, `${which} reply`, `${which} replies`) : UNCOUNTED[which];
    const wait = stopped?.retryAfterSeconds ? ` Wait ${stopped.retryAfterSeconds} s.` : "";
    const said = `${stopped ? "Paging stopped early: " : ""}${missing} left out.${wait}`;
    const cursor = position && !platform && threadCursors(source.id).write(position);
    return cursor ? `${said} Continue with slack_thread and cursor ${cursor}` : said;
  };
  const notes = [
    ...(hasEarlier ? [note("earlier", run[0] && [run[0].id, shownBefore + run.length])] : []),
    ...(hasLater ? [note("later", run.at(-1)?.id ?? after ?? thread.parent.id)] : []),
  ];
  const miscounted = notes.length === 0 && !after && leftOut > 0;
  return miscounted ? [`Slack counts ${count(leftOut, "more reply", "more replies")} than it gave.`] : notes;
}

export function quoteThread(source: Conversation, thread: Thread, view: NamedView, style: ThreadStyle): QuotedText {
  const { titles, ids, byLink = true, shownBefore = 0, after, window = [], platform } = style;
  const { parent, permalink } = thread;
  const entries = messagesOf(thread).map(
    (message): Entry => ({
      message,
      ids,
      parent: message === parent,
      whole: byLink && message.id === (thread.linked ?? parent).id,
      linked: message !== parent && message.id === thread.linked?.id,
    }),
  );
  const lines = after ? fit(entries.toReversed(), view, MAX_BODY_BYTES).reverse() : fit(entries, view, MAX_BODY_BYTES);
  const run = unbrokenRun(thread.replies, lines, Boolean(after));
  const leftOut = Math.max(0, (parent.replies?.count ?? 0) - shownBefore - (lines.length - 1));

  const isThread = lines.length > 1 || Boolean(parent.replies?.count);
  const hasGap = thread.hasEarlier || (!after && run.length < thread.replies.length);
  const afterGap = hasGap ? [lines[1], lines.find(({ entry }) => entry.message === run[0])] : [];
  return fence({
    header: [titles[isThread ? 0 : 1], titleOf(source), count(lines.length, "message"), ...window, permalink],
    body: underDates(lines, afterGap),
    notes: [...cutNotes(lines), ...view.notes, ...pagingNotes(source, thread, run, leftOut, style)],
    zone: view.zone,
    platform,
  });
}

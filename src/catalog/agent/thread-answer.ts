import { messagesOf } from "../../domain/thread.js";
import {
  type Answer,
  answer,
  type Conversation,
  join,
  MAX_BODY_BYTES,
  type Message,
  type MessageLine,
  type Outcome,
  type Quoter,
  say,
  type Thread,
  type Toolkit,
  type Words,
} from "../api.js";
import * as z from "../shapes.js";
import { Cursors, cutNote, type Entry, fit, underDates } from "./common/paging.js";

/** Going back, replies older than a ts come next, and so many newer ones have been shown. Going forward, the last ts. */
type Position = [before: string, shown: number] | string;
const Position = z.union([z.tuple([z.CursorTs, z.CursorOffset]), z.CursorTs]);

export const threadCursors = (slack: Toolkit, { id }: Conversation): Cursors<Position> =>
  new Cursors(slack, Position, "thread", id);

interface ThreadStyle {
  conversation: Conversation;
  /** The thread as it was fetched. Its link heads the answer. */
  fetched: Thread;
  /** The header's first words, for a thread and for a lone message. */
  titles: [thread: Words, message: Words];
  ids?: boolean;
  /** False when no link named a message. A message that a link names is never shortened. */
  byLink?: boolean;
  /** How many replies earlier pages showed. */
  shownBefore?: number;
  /** The thread was read forward, from after this ts. */
  after?: string;
  /** What the header says of the window. */
  window?: readonly Words[];
}

/** The replies that are shown without a gap, from the end at which the reading began. */
function unbrokenReplies(replies: readonly Message[], lines: MessageLine[], forward: boolean): readonly Message[] {
  const shown = new Set(lines.map(({ message }) => message.id));
  const isMissing = ({ id }: Message): boolean => !shown.has(id);
  if (!forward) return replies.slice(replies.findLastIndex(isMissing) + 1);
  return replies.some(isMissing) ? replies.slice(0, replies.findIndex(isMissing)) : replies;
}

/** What is left out at either end, each with the cursor that leads to it. */
function pagingNotes(
  slack: Toolkit,
  thread: Thread,
  unbroken: readonly Message[],
  leftOut: number,
  style: ThreadStyle,
): Words[] {
  const { conversation, after, shownBefore = 0 } = style;
  const { stopped } = thread;
  const dropped = unbroken.length < thread.replies.length;
  const hasEarlier = !after && (thread.hasEarlier || dropped || Boolean(stopped?.atEnd));
  const hasLater = after ? thread.hasLater || dropped : stopped && !stopped.atEnd;
  // Slack counts all replies, so the count holds only when all that is missing lies on one side.
  const missing = after || (hasEarlier && hasLater) ? undefined : leftOut;
  const note = (replies: Words, position: Position | undefined): Words => {
    const wait = stopped?.retryAfterSeconds ? say.wait(stopped.retryAfterSeconds) : undefined;
    const cursor = position ? threadCursors(slack, conversation).write(position) : undefined;
    return join([stopped && say.pagingStopped, say.leftOut(replies), wait, cursor && say.continueThread(cursor)], " ");
  };
  const [first] = unbroken;
  const notes = [
    ...(hasEarlier ? [note(say.earlierReplies(missing), first && [first.id, shownBefore + unbroken.length])] : []),
    ...(hasLater ? [note(say.laterReplies(missing), unbroken.at(-1)?.id ?? after ?? thread.parent.id)] : []),
  ];
  return notes.length === 0 && missing ? [say.repliesMissing(missing)] : notes;
}

export function threadAnswer(slack: Toolkit, quote: Quoter, thread: Thread, style: ThreadStyle): Outcome<Answer> {
  const { conversation, fetched, titles, ids, byLink = true, shownBefore = 0, after, window = [] } = style;
  const { parent } = thread;
  const entries = messagesOf(thread).map(
    (message): Entry => ({
      message,
      ids,
      parent: message === parent,
      // The header links to the parent, unless a reply was asked for.
      ts: message === parent && (fetched.linked ?? parent).id !== parent.id,
      whole: byLink && message.id === (thread.linked ?? parent).id,
      linked: message !== parent && message.id === thread.linked?.id,
    }),
  );
  const lines = after
    ? fit(quote, entries.toReversed(), MAX_BODY_BYTES).reverse()
    : fit(quote, entries, MAX_BODY_BYTES);
  const unbroken = unbrokenReplies(thread.replies, lines, Boolean(after));
  const leftOut = Math.max(0, (parent.replies?.count ?? 0) - shownBefore - (lines.length - 1));

  const isThread = lines.length > 1 || Boolean(parent.replies?.count);
  const hasGap = thread.hasEarlier || (!after && unbroken.length < thread.replies.length);
  const afterGap = hasGap ? [lines[1], lines.find(({ message }) => message === unbroken[0])] : [];
  return answer({
    header: [titles[isThread ? 0 : 1], say.messages(lines.length), ...window, quote.permalink(fetched)],
    body: [quote.title(conversation), ...underDates(lines, afterGap)],
    notes: [cutNote(lines), ...quote.notes, ...pagingNotes(slack, thread, unbroken, leftOut, style)],
    zone: quote.zone,
  });
}

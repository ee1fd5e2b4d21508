// How a tool fits lines into a result, and says where to go on.

import {
  cutToBytes,
  type Failure,
  INDENT,
  join,
  type Message,
  type MessageLine,
  type MessageStyle,
  type Outcome,
  ok,
  type Quoted,
  type Quoter,
  say,
  type Toolkit,
  type Words,
} from "../../api.js";
import type * as z from "../../shapes.js";

/** Room for a date line, a gap line and the note that a cut adds. */
const LINE_OVERHEAD_BYTES = 60;

/** The cursors of one subject. A position may hold only lists, numbers, null, timestamps and Slack's own cursors. */
export class Cursors<Position> {
  private readonly subject: unknown[];

  constructor(
    private readonly slack: Toolkit,
    private readonly shape: z.ZodType<Position>,
    ...subject: unknown[]
  ) {
    this.subject = subject;
  }

  write(position: Position): Words {
    return this.slack.writeCursor(this.subject, position);
  }

  read(cursor: string | undefined): Outcome<Position | undefined> {
    if (!cursor) return ok(undefined);
    const position = this.shape.safeParse(this.slack.readCursor(this.subject, cursor));
    return position.success ? ok(position.data) : this.slack.fail("cursorMismatch");
  }

  /** The closing line of a partial result. */
  note(leftOut: Words, position: Position): Words {
    return join([leftOut, say.continueWith(this.write(position))], " ");
  }
}

/** What to add to a note when Slack ended the paging. */
export function pausedBy(fault: Failure["fault"]): Words | undefined {
  return fault && (fault.kind === "rate_limited" ? say.slackIsBusy(fault.retryAfterSeconds) : say.slackStopped);
}

export const bytesOf = (lines: readonly Quoted[]): number => lines.reduce((sum, { bytes }) => sum + bytes + 1, 0);

/** As many of `items` as fit, from the first. */
export function firstThatFit<Item>(
  items: readonly Item[],
  maxBytes: number,
  linesOf: (item: Item) => Quoted[],
): Item[] {
  let leftBytes = maxBytes;
  const overflow = items.findIndex((item) => {
    leftBytes -= bytesOf(linesOf(item));
    return leftBytes < 0;
  });
  return items.slice(0, overflow < 0 ? undefined : overflow);
}

/** Where a page of a cleaned text that starts at `from` ends, and where the next starts. It ends with a line if it can. */
export function pageEnd(text: string, from: number, maxBytes: number): { to: number; next?: number } {
  // A character is at least one byte. The margin lets the cut see the character that it would split.
  const rest = text.slice(from, from + maxBytes + 16);
  const { length } = cutToBytes(rest, maxBytes);
  if (from + length >= text.length) return { to: text.length };
  const lineEnd = rest.lastIndexOf("\n", length);
  if (lineEnd < length / 2) return { to: from + length, next: from + length };
  return { to: from + lineEnd, next: from + lineEnd + 1 + INDENT.length };
}

export type Entry = MessageStyle & { message: Message };

/**
 * The lines of the entries (oldest first) that fit. When they do not all fit, no message takes more than a third of the
 * room, so that a parent, a linked reply and the newest reply always do; then the oldest of the others are dropped.
 */
export function fit(quote: Quoter, entries: readonly Entry[], roomBytes: number): MessageLine[] {
  const linesAt = (maxBytes?: number): MessageLine[] =>
    entries.map((entry) => quote.message(entry.message, maxBytes === undefined ? entry : { ...entry, maxBytes }));
  const sizeOf = ({ line }: MessageLine): number => line.bytes + LINE_OVERHEAD_BYTES;
  const excessOf = (lines: MessageLine[]): number => lines.reduce((sum, line) => sum + sizeOf(line), -roomBytes);
  const whole = linesAt();
  if (excessOf(whole) <= 0) return whole;

  const capped = linesAt(Math.floor(roomBytes / Math.min(3, entries.length)) - LINE_OVERHEAD_BYTES);
  let excessBytes = excessOf(capped);
  return capped.filter((line, at) => {
    if (excessBytes <= 0 || entries[at]?.parent || entries[at]?.linked) return true;
    excessBytes -= sizeOf(line);
    return false;
  });
}

/** The lines under their dates. `…` stands before each line of `afterGap`. */
export function underDates(lines: readonly MessageLine[], afterGap: (MessageLine | undefined)[] = []): Quoted[] {
  return lines.flatMap((each, at) => [
    ...(afterGap.includes(each) ? [say.gap] : []),
    ...(each.day === lines[at - 1]?.day ? [] : [each.dayLine]),
    each.line,
  ]);
}

export const cutNote = (lines: readonly MessageLine[]): Words | false => lines.some(({ cut }) => cut) && say.someAreCut;

import type { Message } from "../domain/message.js";
import { authorName, briefContentOf, contentOf, reactionCounts, repliesNote, type View } from "./message.js";
import { byteLength, type CleanText, cleanName, shorten } from "./text.js";

/** Room for a date line, a gap line and the note that a cut adds. */
const LINE_OVERHEAD_BYTES = 60;

const MAX_REACTIONS_BYTES = 300;

export interface Entry {
  message: Message;
  /** A thread's parent, whose replies the header counts. It is never dropped. */
  parent?: boolean;
  /** The reply that a link names. It is marked, and never dropped. */
  linked?: boolean;
  /** The message that was asked for. It is not shortened as a listing's are. */
  whole?: boolean;
  /** Leaves out the reactions' counts, for a block that shows the reactions apart. */
  withoutReactions?: boolean;
  /** A reply that was also sent to the channel, and stands among its messages. */
  broadcast?: boolean;
  /** Shows the message's ts and its author's id. */
  ids?: boolean;
  /** Shows the ts alone. A message with files, or with replies that are not shown, always has it. */
  ts?: boolean;
  permalink?: string;
  /** A part of the message's cleaned content, to show instead of all of it. */
  excerpt?: CleanText;
}

/** One message, as a block shows it. */
export interface MessageLine {
  entry: Entry;
  day: CleanText;
  text: CleanText;
  cut: boolean;
}

/** A line inside a fence. A message stays a `MessageLine`, so that the block knows which ones it shows. */
export type BodyLine = CleanText | MessageLine;

export const textOf = (line: BodyLine): CleanText => (typeof line === "string" ? line : line.text);

/** An app's message is an alert or a report, where every line may matter. */
const isByApp = ({ author }: Message, { names }: View): boolean =>
  author.kind === "app" || names.get(author.id)?.label === "app";

function shownOf({ message, excerpt, whole, linked }: Entry, view: View): { text: CleanText; cut: boolean } {
  if (excerpt !== undefined) return { text: excerpt, cut: false };
  if (whole || linked || isByApp(message, view)) return { text: contentOf(message, view), cut: false };
  return briefContentOf(message, view);
}

/** `15:26 Dana: text [notes]`, with the content cut so that the line fits `maxBytes`. */
export function lineOf(entry: Entry, view: View, maxBytes = Number.POSITIVE_INFINITY): MessageLine {
  const { message } = entry;
  const [day, time] = view.zone.stamp(message.sentAtMs).split(" ") as [CleanText, string];
  const speaker = `${time} ${authorName(message.author, view.names)}: `;
  const { text: content, cut } = shownOf(entry, view);
  const all = speaker + content + notesOf(entry, day, view, cut ? ["cut"] : []);
  if (byteLength(all) <= maxBytes) return { entry, day, text: all as CleanText, cut };
  const notes = notesOf(entry, day, view, ["cut"]);
  const text = speaker + shorten(content, maxBytes - byteLength(speaker + notes)) + notes;
  return { entry, day, text: text as CleanText, cut: true };
}

function notesOf(entry: Entry, day: string, view: View, more: string[]): string {
  const { message, permalink } = entry;
  const showsTs =
    entry.ids ||
    entry.ts ||
    permalink ||
    (!entry.parent && message.replies?.count) ||
    message.files.length > 0 ||
    more.length > 0;
  const notes = [
    entry.linked && "linked",
    message.edited && "edited",
    showsTs && `ts ${cleanName(message.id)}`,
    entry.ids && message.author.id && `by ${cleanName(message.author.id)}`,
    entry.broadcast && `reply in thread ${message.thread}`,
    !entry.parent && repliesNote(message, day, view.zone),
    !entry.withoutReactions && shorten(reactionCounts(message), MAX_REACTIONS_BYTES),
    ...more,
    permalink,
  ].filter(Boolean);
  return notes.length > 0 ? ` [${notes.join(" · ")}]` : "";
}

const lineBytes = (line: MessageLine): number => byteLength(line.text) + LINE_OVERHEAD_BYTES;

const isKept = ({ entry }: MessageLine): boolean => Boolean(entry.parent || entry.linked);

/**
 * The entries (oldest first) that fit. When they do not all fit, no message takes more than a third of the room,
 * so that a parent, a linked reply and the newest reply always do; then the oldest of the others are dropped.
 */
export function fit(entries: Entry[], view: View, maxBytes: number): MessageLine[] {
  const whole = entries.map((entry) => lineOf(entry, view));
  const total = (lines: MessageLine[]): number => lines.reduce((sum, line) => sum + lineBytes(line), 0);
  if (total(whole) <= maxBytes) return whole;

  const capBytes = Math.floor(maxBytes / Math.min(3, entries.length)) - LINE_OVERHEAD_BYTES;
  const lines = entries.map((entry) => lineOf(entry, view, capBytes));
  let excessBytes = total(lines) - maxBytes;
  return lines.filter((line) => {
    if (excessBytes <= 0 || isKept(line)) return true;
    excessBytes -= lineBytes(line);
    return false;
  });
}

/** The lines under their dates. `…` stands before each line of `afterGap`. */
export function underDates(lines: MessageLine[], afterGap: (MessageLine | undefined)[] = []): BodyLine[] {
  return lines.flatMap((line, index) => [
    ...(afterGap.includes(line) ? ["…" as CleanText] : []),
    ...(line.day === lines[index - 1]?.day ? [] : [line.day]),
    line,
  ]);
}

export const cutNotes = (lines: MessageLine[]): string[] =>
  lines.some((line) => line.cut) ? ["Messages marked cut are shortened: slack_message reads one in full."] : [];

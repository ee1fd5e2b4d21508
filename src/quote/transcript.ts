import type { Message } from "../domain/message.js";
import { authorName, contentOf, repliesNote, type View } from "./message.js";
import { byteLength, cleanName, shorten } from "./text.js";

/** Room for a date line, a gap line and the note that a cut adds. */
const LINE_OVERHEAD_BYTES = 60;

export interface Entry {
  message: Message;
  /** A thread's parent, whose replies the header counts. It is never dropped. */
  parent?: boolean;
  /** The reply that a link names. It is marked, and never dropped. */
  linked?: boolean;
  /** A reply that was also sent to the channel, and stands among its messages. */
  broadcast?: boolean;
  /** Shows the message's ts and its author's id. */
  ids?: boolean;
  permalink?: string;
  /** A part of the message's cleaned content, to show instead of all of it. */
  excerpt?: string;
}

export interface Line {
  entry: Entry;
  day: string;
  text: string;
  cut: boolean;
}

/** `15:26 · Dana: text [notes]`, with the content cut so that the line fits `maxBytes`. */
export function lineOf(entry: Entry, view: View, maxBytes = Number.POSITIVE_INFINITY): Line {
  const { message } = entry;
  const [day = "", time] = view.zone.stamp(message.sentAtMs).split(" ");
  const speaker = `${time} · ${authorName(message.author, view.names)}: `;
  const whole = entry.excerpt ?? contentOf(message, view);
  const uncut = speaker + whole + notesOf(entry, day, view, []);
  if (byteLength(uncut) <= maxBytes) return { entry, day, text: uncut, cut: false };
  const notes = notesOf(entry, day, view, ["cut"]);
  return { entry, day, text: speaker + shorten(whole, maxBytes - byteLength(speaker + notes)) + notes, cut: true };
}

function notesOf(entry: Entry, day: string, view: View, more: string[]): string {
  const { message, permalink } = entry;
  const showsTs = entry.ids || permalink || message.replies?.count || message.files.length > 0 || more.length > 0;
  const notes = [
    entry.linked && "linked",
    message.edited && "edited",
    showsTs && `ts ${cleanName(message.id)}`,
    entry.ids && message.author.id && `by ${cleanName(message.author.id)}`,
    entry.broadcast && `reply in thread ${message.thread}`,
    !entry.parent && repliesNote(message, day, view.zone),
    ...more,
    permalink,
  ].filter(Boolean);
  return notes.length > 0 ? ` [${notes.join(" · ")}]` : "";
}

const lineBytes = (line: Line): number => byteLength(line.text) + LINE_OVERHEAD_BYTES;

const isKept = ({ entry }: Line): boolean => Boolean(entry.parent || entry.linked);

/**
 * The entries (oldest first) that fit. When they do not all fit, no message takes more than a third of the room,
 * so that a parent, a linked reply and the newest reply always do; then the oldest of the others are dropped.
 */
export function fit(entries: Entry[], view: View, maxBytes: number): Line[] {
  const whole = entries.map((entry) => lineOf(entry, view));
  const total = (lines: Line[]): number => lines.reduce((sum, line) => sum + lineBytes(line), 0);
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
export function underDates(lines: Line[], afterGap: (Line | undefined)[] = []): string[] {
  return lines.flatMap((line, index) => [
    ...(afterGap.includes(line) ? ["…"] : []),
    ...(line.day === lines[index - 1]?.day ? [] : [line.day]),
    line.text,
  ]);
}

export const cutNotes = (lines: Line[]): string[] =>
  lines.some((line) => line.cut) ? ["Messages marked cut are shortened: slack_message reads one in full."] : [];

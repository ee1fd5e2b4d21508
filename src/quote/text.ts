// `\cK` is the vertical tab. Stryker would turn `\v` into an invalid escape.
const LINE_BREAK = /\r\n|[\n\r\cK\f\u0085\u2028\u2029]/gu;

/** Controls other than tabs and line breaks, bidi overrides and isolates, and tag characters. */
const HIDDEN = /(?![\t\n\r\cK\f\u0085])\p{Cc}|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** The opening bracket of anything that reads like a fence marker. */
const IMITATION = /\[(?=\p{Cf}*(?:\/\p{Cf}*)?quote\b)/giu;

/** The same for one of our notes on a message. An index such as `row[edited]` is none. */
const NOTE_IMITATION = /(?<![\w\])])\[(?=(?:linked|edited)(?:\]| ·)|(?:ts|reply in thread) \d|file F[A-Z0-9]+ )/g;

/** Brackets, colons and dots, with their look-alikes: what a name would need to pose as a label or a speaker. */
const NAME_SYNTAX = /[\p{Ps}\p{Pe}:：﹕︓꞉∶ː˸։׃·•∙⋅\s]+/gu;

const MAX_NAME_BYTES = 120;

export const INDENT = "  ";

export const byteLength = (text: string): number => Buffer.byteLength(text);

// Well-formed first: removing a control from between two lone surrogates could otherwise make a tag character.
const visible = (text: string): string => text.toWellFormed().replace(HIDDEN, "");

/** Text that can stand inside a fence: no line of it but the first starts at the margin. */
export const cleanText = (text: string): string =>
  visible(text).replace(LINE_BREAK, `\n${INDENT}`).replace(IMITATION, "[ ");

export const breakNotes = (cleaned: string): string => cleaned.replace(NOTE_IMITATION, "[ ");

export const cleanLine = (text: string, maxBytes: number): string =>
  shorten(breakNotes(visible(text).replace(LINE_BREAK, " ").replace(IMITATION, "[ ")), maxBytes);

export const cleanName = (name: string): string =>
  shorten(visible(name).replace(LINE_BREAK, " ").replace(NAME_SYNTAX, " ").trim(), MAX_NAME_BYTES);

/** The longest start of `text` that fits, cut between whole characters, joined emoji included. */
export function cutToBytes(text: string, maxBytes: number): string {
  if (byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes)));
  const straddling = new Intl.Segmenter().segment(text.slice(0, read + 2)).containing(read);
  // A single character larger than the cap is cut between code points, or paging would never move on.
  return text.slice(0, straddling?.index || read);
}

/** Like `cutToBytes`, with an ellipsis where something is missing. */
export function shorten(text: string, maxBytes: number): string {
  return byteLength(text) <= maxBytes ? text : `${cutToBytes(text, maxBytes - byteLength("…")).trimEnd()}…`;
}

/** One page of cleaned text, from the offset `from`. It ends at a line's end when one is near. */
export function pageOf(cleaned: string, from: number, maxBytes: number): { text: string; next?: number } {
  const rest = cleaned.slice(from).toWellFormed();
  const text = cutToBytes(rest, maxBytes);
  if (text.length === rest.length) return { text };
  const lineEnd = rest.lastIndexOf("\n", text.length);
  if (lineEnd < text.length / 2) return { text, next: from + text.length };
  return { text: text.slice(0, lineEnd), next: from + lineEnd + 1 + INDENT.length };
}

/** As many of `lines` as fit, from the first. */
export function fitLines(lines: string[], maxBytes: number): string[] {
  let leftBytes = maxBytes;
  const overflow = lines.findIndex((line) => {
    leftBytes -= byteLength(line) + 1;
    return leftBytes < 0;
  });
  return overflow < 0 ? lines : lines.slice(0, overflow);
}

export const count = (n: number, one: string, many = `${one}s`): string => `${n} ${n === 1 ? one : many}`;

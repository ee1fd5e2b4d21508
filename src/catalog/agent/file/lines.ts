// Walks the lines of a cleaned text by their offsets. Splitting 20 MB for each page would cost too much.
import { INDENT } from "../../api.js";

/** A line of a cleaned text, or a stretch of a long one. */
export interface Excerpt {
  /** From 1. */
  number: number;
  from: number;
  to: number;
}

/** In cleaned text, every line but the first starts after this. */
export const BREAK = `\n${INDENT}`;

/** Of a longer line, this many characters stand before a match, and after its start. */
const BEFORE = 300;
const AFTER = 700;

export function countBreaks(text: string, from: number, to: number): number {
  const stretch = text.slice(from, to);
  let breaks = 0;
  for (let at = stretch.indexOf("\n"); at >= 0; at = stretch.indexOf("\n", at + 1)) breaks++;
  return breaks;
}

/** The end of the last line. A final line break starts no further line. */
export const endOf = (text: string): number => text.length - (text.endsWith(BREAK) ? BREAK.length : 0);

/** Where the line that holds the offset `at` starts. */
export function lineStart(text: string, at: number): number {
  const lineBreak = at === 0 ? -1 : text.lastIndexOf("\n", at - 1);
  return lineBreak < 0 ? 0 : lineBreak + BREAK.length;
}

export function lineEnd(text: string, at: number): number {
  const lineBreak = text.indexOf("\n", at);
  return lineBreak < 0 ? text.length : lineBreak;
}

/** Steps back from the middle of a surrogate pair. */
export const wholeCharacter = (text: string, at: number): number =>
  (text.charCodeAt(at) & 0xfc00) === 0xdc00 ? at - 1 : at;

/** Where the excerpt of a match at `at` ends, in a line that ends at `end`. */
export const excerptEnd = (text: string, at: number, end: number): number =>
  wholeCharacter(text, Math.min(end, at + AFTER));

/** The line that holds `at`, with as many lines on each side. Long ones are cut. */
export function excerptsAround(text: string, at: number, number: number, context: number): Excerpt[] {
  const fromStart = (from: number, step: number): Excerpt => ({
    number: number + step,
    from,
    to: excerptEnd(text, from, lineEnd(text, from)),
  });
  // Looking back no further keeps a file of one long line from being read again for each match.
  const near = Math.max(0, at - BEFORE - BREAK.length);
  let [start, end] = [near + lineStart(text.slice(near, at), at - near), lineEnd(text, at)];
  const seesStart = start > near;
  const excerpts = [
    { number, from: wholeCharacter(text, Math.max(start, at - BEFORE)), to: excerptEnd(text, at, end) },
  ];
  for (let step = 1; step <= context; step++) {
    if (seesStart && start > 0) {
      start = lineStart(text, start - BREAK.length);
      excerpts.push(fromStart(start, -step));
    }
    if (end < endOf(text)) {
      excerpts.push(fromStart(end + BREAK.length, step));
      end = lineEnd(text, end + BREAK.length);
    }
  }
  return excerpts;
}

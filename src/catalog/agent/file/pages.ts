import { byteLength, type CleanText, INDENT, line, pageOf, sliceOf } from "../../../quote/text.js";
import { BREAK, countBreaks, endOf, lineStart, wholeCharacter } from "./lines.js";

/** A character is at least one byte. The margin lets a cut see the character that it would split. */
const MARGIN = 16;
/** UTF-8 takes no more for one UTF-16 unit. */
const MAX_BYTES_PER_UNIT = 3;

export interface TextPage {
  body: CleanText[];
  /** Our own words on what the page holds and lacks. */
  summary?: string;
  /** The position of the page that continues it. */
  next?: number;
}

export function forwardPage(text: CleanText, from: number, maxBytes: number): TextPage {
  const page = pageOf(sliceOf(text, from, from + maxBytes + MARGIN), 0, maxBytes);
  const body = [line`${INDENT}${page.text}`];
  if (page.next === undefined) return { body };
  const next = from + page.next;
  return { body, summary: `${byteLength(text.slice(next))} bytes left out.`, next };
}

/** As many as fit of the `lines` that end `skip` characters before the text does. */
export function tailPage(text: CleanText, lines: number, skip: number, maxBytes: number): TextPage {
  const to = Math.max(0, endOf(text) - skip);
  let [from, end, leftBytes, taken] = [to, to, maxBytes, 0];
  while (taken < lines && end >= 0) {
    const start = Math.min(lineStart(text, end), end);
    leftBytes -= byteLength(text.slice(start, end)) + BREAK.length;
    if (leftBytes < 0) break;
    [from, end] = [start, start - BREAK.length];
    taken++;
  }
  // The last line alone is longer than a page, so the page is its end.
  if (taken === 0)
    end = from = wholeCharacter(text, Math.max(0, to - Math.floor(maxBytes / MAX_BYTES_PER_UNIT) + MARGIN));

  const first = countBreaks(text, 0, from) + 1;
  const last = first + Math.max(0, taken - 1);
  const total = last + countBreaks(text, to, endOf(text));
  return {
    body: [line`${INDENT}${sliceOf(text, from, to)}`],
    summary: taken === 0 ? `Part of line ${last} of ${total}.` : `Lines ${first}-${last} of ${total}.`,
    next: from > 0 ? endOf(text) - end : undefined,
  };
}

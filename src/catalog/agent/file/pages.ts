import { byteLength, say, type Words } from "../../api.js";
import { pageEnd } from "../../paging.js";
import { BREAK, countBreaks, endOf, lineStart, wholeCharacter } from "./lines.js";

/** UTF-8 takes no more for one UTF-16 unit. */
const MAX_BYTES_PER_UNIT = 3;

export interface TextPage {
  /** The stretches of the text to show. One with a `number` is shown as that line. */
  parts: { from: number; to: number; number?: number }[];
  /** What the page holds and lacks. */
  summary?: Words;
  /** The position of the page that continues it. */
  next?: number;
}

export function forwardPage(text: string, from: number, maxBytes: number): TextPage {
  const { to, next } = pageEnd(text, from, maxBytes);
  const summary = next === undefined ? undefined : say.leftOut(say.bytes(byteLength(text.slice(next))));
  return { parts: [{ from, to }], summary, next };
}

/** As many as fit of the `lines` that end `skip` characters before the text does. */
export function tailPage(text: string, lines: number, skip: number, maxBytes: number): TextPage {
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
  if (taken === 0) end = from = wholeCharacter(text, Math.max(0, to - Math.floor(maxBytes / MAX_BYTES_PER_UNIT) + 1));

  const first = countBreaks(text, 0, from) + 1;
  const last = first + Math.max(0, taken - 1);
  const total = last + countBreaks(text, to, endOf(text));
  return {
    parts: [{ from, to }],
    summary: taken === 0 ? say.partOfLine(last, total) : say.lines(first, last, total),
    next: from > 0 ? endOf(text) - end : undefined,
  };
}

import { byteLength, type Excerpt, type FileText, LINE_BREAK, say, type Words } from "../../api.js";
import { pageEnd } from "../common/paging.js";

/** UTF-8 takes no more for one UTF-16 unit. */
const MAX_BYTES_PER_UNIT = 3;
/** Room for the line that names a file in an archive. */
export const HEADING_BYTES = 320;

export interface TextPage {
  parts: Excerpt[];
  /** What the page holds and lacks. */
  summary?: Words;
  /** The position of the page that continues it. */
  next?: number;
}

export function forwardPage(text: FileText, from: number, maxBytes: number): TextPage {
  // A character is at least one byte, so this holds more than a page unless the text ends.
  const page = pageEnd(text.slice(from, from + 2 * maxBytes), 0, maxBytes);
  const parts = [{ from, to: from + page.to }];
  if (page.next === undefined) return { parts };
  const next = from + page.next;
  return { parts, summary: say.leftOut(say.bytes(text.bytesAfter(next))), next };
}

/** As many as fit of the `lines` that end `skip` characters before the text does. */
export function tailPage(text: FileText, lines: number, skip: number, maxBytes: number): TextPage {
  const to = Math.max(0, text.end - skip);
  // This is more than a page, so a line that it cuts through is never taken.
  const candidates = text.slice(to - 2 * maxBytes, to).split(LINE_BREAK);
  let [from, end, leftBytes, taken] = [to, to, maxBytes, 0];
  for (const line of candidates.slice(-lines).reverse()) {
    leftBytes -= byteLength(line) + LINE_BREAK.length;
    if (leftBytes < 0) break;
    from = end - line.length;
    end = from - LINE_BREAK.length;
    taken++;
  }
  // The last line alone is longer than a page, so the page is its end.
  if (taken === 0) end = from = text.wholeCharacter(Math.max(0, to - Math.floor(maxBytes / MAX_BYTES_PER_UNIT) + 1));

  const [first, last, total] = [text.lineNumber(from), text.lineNumber(to), text.lineNumber(text.end)];
  return {
    parts: [{ from, to }],
    summary: taken === 0 ? say.partOfLine(last, total) : say.lines(first, last, total),
    next: from > 0 ? text.end - end : undefined,
  };
}

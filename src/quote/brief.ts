// How a listing shortens what a person wrote. slack_message gives the rest.
import { byteLength, type CleanText, INDENT, shorten } from "./text.js";

const CODE_FENCE = "```";
const BREAK = `\n${INDENT}`;
/** Inside a quote or a forward, a blank line is its `>` alone. */
const BLANK_LINE = /\n[ \t>]*(?=\n)/g;

const MAX_CODE_LINES = 20;
const MAX_CODE_BYTES = 1_500;
/** Text outside a code fence counts as pasted only when it has more lines than anyone would type. */
const MAX_PLAIN_LINES = 60;

const KEPT = { firstLines: 7, lastLines: 4, lineBytes: 300 };

/** Keeps a paste's first lines, and its last, where an error usually stands. */
function cutPaste(lines: string[]): string[] {
  const leftOut = lines.length - KEPT.firstLines - KEPT.lastLines;
  const kept = leftOut > 1 ? lines.toSpliced(KEPT.firstLines, leftOut, `[${leftOut} lines left out]`) : lines;
  return kept.map((each) => shorten(each, KEPT.lineBytes));
}

/** `text` without blank lines outside code, and with long pastes cut. `cut` is true only if a paste was cut. */
export function briefOf(text: CleanText): { text: CleanText; cut: boolean } {
  if (!text.includes("\n") && !text.includes(CODE_FENCE)) return { text, cut: false };
  let cut = false;
  const pieces = text.split(CODE_FENCE).map((piece, index) => {
    const isCode = index % 2 === 1;
    const whole = isCode ? piece : piece.replace(BLANK_LINE, "");
    const lines = whole.split(BREAK);
    const isLong = isCode
      ? lines.length > MAX_CODE_LINES || byteLength(whole) > MAX_CODE_BYTES
      : lines.length > MAX_PLAIN_LINES;
    const kept = isLong ? cutPaste(lines).join(BREAK) : whole;
    cut ||= kept !== whole;
    return kept;
  });
  return { text: pieces.join(CODE_FENCE) as CleanText, cut };
}

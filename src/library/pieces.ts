import { answerUrls, codeIn } from "../domain/urls.js";
import { ReadgateError } from "./error.js";

/** Where a word ends. Chinese and Japanese have no spaces, so their stops count too. */
const BREAK = /[ \t\r\n。、，！？]/;

/** Held text above this length is scanned again only when it has grown by a quarter, which keeps a stream linear. */
const LONG_HOLD = 2_000;

/** A part of a stream whose links are all complete. */
export interface Piece {
  text: string;
  /** Put before `text`, it makes a scan see what it would in the whole answer: whether code is open. */
  context: string;
}

function wordStart(text: string, index: number): number {
  let start = index;
  while (start > 0 && !BREAK.test(text.charAt(start - 1))) start--;
  return start;
}

/** The backtick that may yet open a code span on the last line, or -1. */
function openBacktick(text: string): number {
  const index = text.lastIndexOf("`");
  const isSpent = index < (codeIn(text).at(-1)?.end ?? 0) || index < text.lastIndexOf("\n") || text[index - 1] === "\\";
  return isSpent ? -1 : index;
}

function contextAfter(text: string): string {
  if (text !== "" && codeIn(text).at(-1)?.end === text.length) return "```\n";
  if (openBacktick(text) >= 0) return "a `a ";
  return /^[ \t]*$/.test(text.slice(text.lastIndexOf("\n") + 1)) ? "" : "a ";
}

/** Where the first link starts that more text could still lengthen or change. `text` ends at the end of a word. */
async function unfinishedLinkIn(text: string): Promise<number | undefined> {
  const backtick = openBacktick(text);
  const angle = text.lastIndexOf("<");
  const unfinished = (await answerUrls(text)).find(
    ({ index, readings }) =>
      index + readings[0].length >= text.length ||
      (index === angle + 1 && angle > text.lastIndexOf(">")) ||
      (backtick >= 0 && index > backtick),
  );
  // Markdown lets spaces stand between `](` and its target.
  const trimmed = text.trimEnd();
  return unfinished?.index ?? (/^\][(:]$/.test(trimmed.slice(-2)) ? trimmed.length - 2 : undefined);
}

/** How much of `text` no later chunk can turn into a link, or into another link. Any last word may be the start of one. */
async function finishedLength(text: string): Promise<number> {
  let length = wordStart(text, text.length);
  for (;;) {
    const unfinished = await unfinishedLinkIn(text.slice(0, length));
    if (unfinished === undefined) return length;
    length = wordStart(text, unfinished);
  }
}

/** Cuts a stream anew, so that no link is split between two pieces. */
export async function* piecesOf(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<Piece> {
  let context = "";
  let held = "";
  let scannedLength = 0;
  for await (const chunk of chunks) {
    if (typeof chunk !== "string") throw new ReadgateError("invalid_arguments", "chunks: expected strings.");
    held += chunk;
    if (scannedLength > LONG_HOLD && held.length < scannedLength * 1.25) continue;
    const length = (await finishedLength(context + held)) - context.length;
    if (length > 0) {
      const text = held.slice(0, length);
      yield { text, context };
      [context, held] = [contextAfter(context + text), held.slice(length)];
    }
    scannedLength = held.length;
  }
  if (held !== "") yield { text: held, context };
}

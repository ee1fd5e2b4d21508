import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { FileContent } from "../domain/message.js";
import { type Fetched, fail, ok } from "../domain/result.js";

const SAMPLE_LENGTH = 8000;

/** Colours, cursor moves and window titles. Dropping the ESC alone would leave `[32m` stuck to a word. */
const TERMINAL_CODE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal code starts with ESC
  /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}([@-~])|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-Z]|[78=>])/g;
const CURSOR_MOVES = new Set("ABCDEFGHdf");

const UNDECODED =
  "Some bytes could not be decoded and show as \ufffd: the file is damaged, or in an encoding such as Windows-1252. " +
  "For those characters, ask for a copy saved as UTF-8.";
const NOT_TEXT =
  "This file holds NUL bytes: it is binary, or UTF-16 with no byte order mark. If it is text, ask for a copy saved as UTF-8.";

/** A cursor move leaves a space, so that two frames of a progress bar do not become one word. */
const withoutTerminalCodes = (text: string): string =>
  text.replace(TERMINAL_CODE, (_code, command: string, at: number) =>
    CURSOR_MOVES.has(command) && at > 0 && text[at - 1] !== "\n" ? " " : "",
  );

/** A stray NUL, or the run of them that padding or a rotated log leaves, does not make a file binary. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_LENGTH).replace(/\0+/g, "\0");
  return sample.includes("\0") && sample.replace(/[^\0\ufffd]/g, "").length > Math.max(1, sample.length / 10);
}

/** UTF-8, or the UTF-16 that a byte order mark names. */
export function readText(bytes: Uint8Array): Fetched<FileContent> {
  const text = legacyHookDecode(bytes);
  if (isBinary(text)) return fail({ kind: "unreadable", reason: NOT_TEXT });
  const isLossy = text.includes("\ufffd") && !isUtf8(bytes);
  return ok({ kind: "text", text: withoutTerminalCodes(text), ...(isLossy && { omitted: UNDECODED }) });
}

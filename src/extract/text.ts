import { isUtf8 } from "node:buffer";
import { type Fetched, fail, ok } from "../domain/result.js";

/** Logs hold these. Dropping the control character alone would leave `[32m` stuck to a word. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal colour code starts with ESC
const COLOUR_CODE = /\x1b\[[\d;]{0,64}m/g;

export function decodeText(bytes: Uint8Array): Fetched<string> {
  // NUL is valid UTF-8, but it marks UTF-16 and binary files.
  const problem = !isUtf8(bytes) ? "is not UTF-8 text" : bytes.includes(0) && "holds NUL bytes";
  if (!problem) return ok(new TextDecoder().decode(bytes).replace(COLOUR_CODE, ""));
  return fail({
    kind: "unreadable",
    reason: `This file ${problem}: it is binary, damaged or in another encoding. Ask for a copy saved as UTF-8.`,
  });
}

/** The longest start of `text` that fits in `maxBytes` of UTF-8 and ends between code points. */
export function cutText(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

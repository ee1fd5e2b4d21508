import { isUtf8 } from "node:buffer";
import { type Fetched, fail, ok } from "../model/result.js";

export function decodeText(bytes: Uint8Array): Fetched<string> {
  // NUL is valid UTF-8, but no text holds it.
  if (isUtf8(bytes) && !bytes.includes(0)) return ok(new TextDecoder().decode(bytes));
  return fail({
    kind: "unreadable",
    reason: "This file is not UTF-8 text: it is binary or in another encoding. Ask for a copy saved as UTF-8.",
  });
}

/** The longest start of `text` that fits in `maxBytes` of UTF-8 and ends between code points. */
export function cutText(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

import type { Extracted } from "./job.js";

/** Cuts the text between code points where it passes `maxBytes` of UTF-8, and says so. */
export function cutText({ text, omitted }: Extracted, maxBytes: number): Extracted {
  if (Buffer.byteLength(text) <= maxBytes) return { text, omitted };
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return {
    text: text.slice(0, read),
    omitted: [...omitted, `Text after the first ${maxBytes / 1000} KB was left out.`],
  };
}

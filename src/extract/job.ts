import type { ArchivedFile } from "../domain/message.js";
import { type Fetched, fail } from "../domain/result.js";

export type DocumentFormat = "pdf" | "docx" | "xlsx" | "pptx" | "archive";

/** A zip of `.tar.gz` files has three layers. */
export const ARCHIVE_LIMITS = { entries: 2000, layers: 3 };

/** What the server sends to a worker. */
export interface Job {
  format: DocumentFormat;
  bytes: Uint8Array;
  maxTextBytes: number;
}

/** `omitted` holds sentences of ours on what the text lacks. */
export interface Extracted<Text = string> {
  text: Text;
  files?: ArchivedFile[];
  omitted: string[];
}

export type Problem = "broken" | "password" | "unpacked_size" | "entries";

/** Thrown by a reader that knows why it cannot go on. */
export class ReadError extends Error {
  constructor(readonly problem: Problem) {
    super(problem);
  }
}

/**
 * The text is sent as bytes, so that the server's main thread never has to decode it.
 * A worker names a problem and never quotes a parser's error, which can hold the file's content.
 */
export type Reply = Extracted<Uint8Array> | { problem: Problem };

export const unreadable = (reason: string): Fetched<never> => fail({ kind: "unreadable", reason });

/** Cuts the text between code points where it passes `maxBytes` of UTF-8, and says so. */
export function cutText({ text, omitted }: Extracted, maxBytes: number): Extracted {
  if (Buffer.byteLength(text) <= maxBytes) return { text, omitted };
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return {
    text: text.slice(0, read),
    omitted: [...omitted, `Text after the first ${maxBytes / 1000} KB was left out.`],
  };
}

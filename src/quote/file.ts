import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { FileContent, FileInfo } from "../domain/message.js";
import { fileLine } from "./message.js";
import { type CleanText, cleanName, cleanText, INDENT, joined, line, type Masking, sliceOf } from "./text.js";

/** A file's content, with its text cleaned and masked as a whole, so that no cut or match can split a secret. */
export type CleanContent =
  | Exclude<FileContent, { kind: "text" }>
  /** `version` marks the text for cursors. It is of the masked text, so that no secret can be guessed from it. */
  | { kind: "text"; text: CleanText; version: string; omitted?: string };

/** Other calls are served between two pieces: cleaning 20 MB at once would hold them all up for seconds. */
const PIECE_LENGTH = 250_000;
/** A private key is the only secret of several lines, and is shorter than this. */
const KEY_LENGTH = 32_000;

/** The end of a line that is not inside a private key. */
function pieceEnd(text: string, from: number): number {
  for (let at = from + PIECE_LENGTH; ; ) {
    const end = text.indexOf("\n", at) + 1;
    if (end === 0) return text.length;
    if (!text.slice(end - KEY_LENGTH, end).includes("PRIVATE KEY")) return end;
    at = end + KEY_LENGTH;
  }
}

export async function cleanContent(content: FileContent, masking: Masking): Promise<CleanContent> {
  if (content.kind !== "text") return content;
  const pieces: CleanText[] = [];
  const hash = createHash("sha256");
  for (let from = 0; from < content.text.length; ) {
    if (from > 0) await setImmediate();
    const end = pieceEnd(content.text, from);
    const piece = cleanText(content.text.slice(from, end), masking);
    pieces.push(piece);
    hash.update(piece);
    from = end;
  }
  return { ...content, text: pieces.join("") as CleanText, version: hash.digest("hex").slice(0, 6) };
}

export function fileHeading(info: FileInfo, masking: Masking): CleanText {
  const size = info.sizeBytes === undefined ? [] : [line`${info.sizeBytes} bytes`];
  return joined([fileLine(info, masking), cleanName(info.type), ...size], " · ");
}

/** A line of a cleaned text, or a stretch of a long one. */
export interface Excerpt {
  /** From 1. */
  number: number;
  from: number;
  to: number;
}

export function numberedLine(text: CleanText, { number, from, to }: Excerpt): CleanText {
  const startsLine = from === 0 || text[from - INDENT.length - 1] === "\n";
  const endsLine = to === text.length || text[to] === "\n";
  return line`${INDENT}${number}: ${startsLine ? line`` : line`…`}${sliceOf(text, from, to)}${endsLine ? line`` : line`…`}`;
}

// Decodes, cleans and masks a file's text. For a large file this runs in a thread of its own.
import { createHash } from "node:crypto";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { ArchivedFile, RawText } from "../../domain/message.js";
import { type CleanText, cleanChunks, cleanLine, INDENT, line, type Masking, replaced } from "../text.js";
import { archivedFileHeading, type Chunk, type Chunked, countLineBreaks } from "./file-text.js";

export interface CleaningJob extends Masking {
  text: RawText;
  files: readonly ArchivedFile[];
}

/** Short enough to be searched in a fraction of a millisecond. */
const CHUNK_LENGTH = 16_000;
const MAX_NAME_BYTES = 300;

/** In an archive, the opening bracket of what reads like the heading of another of its files. */
const HEADING_IMITATION = /\[(?=\p{Cf}*file\p{Cf}*:)/giu;

/** Colours, cursor moves and window titles. Dropping the ESC alone would leave `[32m` stuck to a word. */
const TERMINAL_CODE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal code starts with ESC
  /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}([@-~])|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-Z]|[78=>])/g;
const CURSOR_MOVES = new Set("ABCDEFGHdf");

/** A cursor move leaves a space, so that two frames of a progress bar do not become one word. */
const withoutTerminalCodes = (text: string): string =>
  replaced(text, TERMINAL_CODE, ({ 1: command = "", index }) =>
    CURSOR_MOVES.has(command) && index > 0 && text[index - 1] !== "\n" ? " " : "",
  );

/** An archive's files follow its list, each under a heading. */
export function cleanToChunks(job: CleaningJob): Chunked {
  const chunks: Chunk[] = [];
  const hash = createHash("sha256");
  function add(text: CleanText): void {
    const bytes = new TextEncoder().encode(text);
    chunks.push({ bytes, length: text.length, lineBreaks: countLineBreaks(text) });
    hash.update(bytes);
  }
  function addCleaned(raw: RawText): void {
    const text = withoutTerminalCodes(typeof raw === "string" ? raw : legacyHookDecode(raw));
    const imitation = job.files.length > 0 ? HEADING_IMITATION : undefined;
    for (const chunk of cleanChunks(text, job, CHUNK_LENGTH, imitation)) add(chunk);
  }

  addCleaned(job.text);
  const own = { from: 0, to: chunks.length };
  const files = job.files.map((file) => {
    const name = cleanLine(file.name, MAX_NAME_BYTES, job);
    add(line`\n${INDENT}${archivedFileHeading(name)}\n${INDENT}`);
    const from = chunks.length;
    addCleaned(file.text);
    return { name, from, to: chunks.length };
  });
  return { chunks, sections: [own, ...files], version: hash.digest("hex").slice(0, 6) };
}

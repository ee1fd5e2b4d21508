import { type CleanText, INDENT, line } from "../text.js";

/** In cleaned text, every line but the first starts after this. */
export const LINE_BREAK = `\n${INDENT}`;

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export const archivedFileHeading = (name: CleanText): CleanText => line`[file: ${name}]`;

/** Some cleaned text. As UTF-8 it is smaller than a string, lies outside the heap and moves between threads freely. */
export interface Chunk {
  bytes: Uint8Array<ArrayBuffer>;
  /** In characters. */
  length: number;
  lineBreaks: number;
}

export interface Chunked {
  chunks: Chunk[];
  /** Which chunks hold the text itself, and then each file of an archive. `to` is the first one that does not. */
  sections: { name?: CleanText; from: number; to: number }[];
  /** Marks the text for cursors. It is of the masked text, so that no secret can be guessed from it. */
  version: string;
}

/** A chunk, with what stands before it in the text. */
interface PlacedChunk extends Chunk {
  start: number;
  lineBreaksBefore: number;
  bytesBefore: number;
}

/** An archive's sections are its list and then each of its files. Any other text is one section. */
export interface Section {
  /** The path of a file in an archive. */
  name?: CleanText;
  start: number;
  end: number;
  /** The section as a text of its own. */
  read(): FileText;
}

/** A file's cleaned text, addressed by character. No method decodes more of it than it needs. */
export class FileText {
  readonly length: number = 0;
  readonly byteLength: number = 0;
  readonly sections: Section[];
  readonly #chunks: PlacedChunk[] = [];
  /** Reading a page visits the same chunk for each of its lines. */
  #lastDecoded?: { chunk: PlacedChunk; text: string };

  constructor(chunks: Chunk[], sections: Chunked["sections"] = []) {
    let lineBreaksBefore = 0;
    for (const chunk of chunks) {
      this.#chunks.push({ ...chunk, start: this.length, lineBreaksBefore, bytesBefore: this.byteLength });
      this.length += chunk.length;
      this.byteLength += chunk.bytes.length;
      lineBreaksBefore += chunk.lineBreaks;
    }
    this.sections = sections.map(({ name, from, to }) => ({
      name,
      start: this.#chunks[from]?.start ?? this.length,
      end: this.#chunks[to]?.start ?? this.length,
      read: () => (sections.length === 1 ? this : new FileText(chunks.slice(from, to))),
    }));
  }

  /** The end of the last line. A final line break starts no further line. */
  get end(): number {
    return (
      this.length - (this.slice(this.length - LINE_BREAK.length, this.length) === LINE_BREAK ? LINE_BREAK.length : 0)
    );
  }

  slice(from: number, to: number): CleanText {
    const parts = this.#chunks
      .slice(this.#indexAt(from), this.#indexAt(to - 1) + 1)
      .map((chunk) => this.#decoded(chunk).substring(from - chunk.start, to - chunk.start));
    return (from < to ? parts.join("").toWellFormed() : "") as CleanText;
  }

  /** Steps back from the middle of a surrogate pair. */
  wholeCharacter(at: number): number {
    const chunk = this.#chunks[this.#indexAt(at)];
    return chunk && (this.#decoded(chunk).charCodeAt(at - chunk.start) & 0xfc00) === 0xdc00 ? at - 1 : at;
  }

  /** Where the line that holds the offset `at` starts. */
  lineStart(at: number): number {
    for (let index = this.#indexAt(at); index >= 0; index--) {
      const chunk = this.#chunks[index];
      const found = chunk?.lineBreaks ? this.#before(chunk, at).lastIndexOf("\n") : -1;
      if (chunk && found >= 0) return chunk.start + found + LINE_BREAK.length;
    }
    return 0;
  }

  lineEnd(at: number): number {
    for (let index = this.#indexAt(at); index < this.#chunks.length; index++) {
      const chunk = this.#chunks[index];
      const found = chunk?.lineBreaks ? this.#decoded(chunk).indexOf("\n", at - chunk.start) : -1;
      if (chunk && found >= 0) return chunk.start + found;
    }
    return this.length;
  }

  /** From 1. */
  lineNumber(at: number): number {
    const chunk = this.#chunks[this.#indexAt(at)];
    return 1 + (chunk ? chunk.lineBreaksBefore + countLineBreaks(this.#before(chunk, at)) : 0);
  }

  bytesAfter(at: number): number {
    const chunk = this.#chunks[this.#indexAt(at)];
    return chunk ? this.byteLength - chunk.bytesBefore - Buffer.byteLength(this.#before(chunk, at)) : 0;
  }

  /** The heading between two sections is in neither. */
  sectionAt(at: number): Section | undefined {
    return this.sections.find(({ start, end }) => start <= at && at <= end);
  }

  /** The index of the last chunk that starts at or before `at`. */
  #indexAt(at: number): number {
    let [low, high] = [0, this.#chunks.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#chunks[middle]?.start ?? 0) <= at) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #before(chunk: PlacedChunk, at: number): string {
    return this.#decoded(chunk).substring(0, at - chunk.start);
  }

  #decoded(chunk: PlacedChunk): string {
    if (this.#lastDecoded?.chunk !== chunk)
      this.#lastDecoded = { chunk, text: Buffer.from(chunk.bytes.buffer).toString() };
    return this.#lastDecoded.text;
  }
}

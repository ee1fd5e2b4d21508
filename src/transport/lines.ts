import { Transform, type TransformCallback } from "node:stream";

/** The longest text argument fits, even with every character escaped. */
export const MAX_LINE_BYTES = 4_000_000;

const NEWLINE = 0x0a;
const EDGE_BYTES = 200;
const ID = String.raw`"id"\s*:\s*(?:(\d{1,15})|"([\w.:-]*)")`;
const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${VERSION}\s*,\s*)?${ID}`);
const TRAILING_ID = new RegExp(String.raw`${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`);

/** Passes whole lines on, and drops those that are too long: the MCP SDK would close the connection on one. */
export class BoundedLines extends Transform {
  private chunks: Buffer[] = [];
  private bytes = 0;

  /** `refuse` gets the dropped request's id, when that stands at either end of its line. */
  constructor(private readonly refuse: (id: string | number | undefined) => void) {
    super();
  }

  override _transform(chunk: Buffer, _encoding: BufferEncoding, done: TransformCallback): void {
    for (let from = 0; from < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, from) + 1 || chunk.length;
      this.keep(chunk.subarray(from, end));
      if (chunk[end - 1] === NEWLINE) this.endLine();
      from = end;
    }
    done();
  }

  private keep(part: Buffer): void {
    this.chunks.push(part);
    this.bytes += part.length;
    if (this.bytes <= MAX_LINE_BYTES) return;
    const line = Buffer.concat(this.chunks);
    this.chunks = [line.subarray(0, EDGE_BYTES), line.subarray(-EDGE_BYTES)];
  }

  private endLine(): void {
    const line = Buffer.concat(this.chunks);
    const fits = this.bytes <= MAX_LINE_BYTES;
    [this.chunks, this.bytes] = [[], 0];
    if (fits) {
      this.push(line);
      return;
    }
    const [, number, text] = LEADING_ID.exec(line.toString()) ?? TRAILING_ID.exec(line.toString()) ?? [];
    this.refuse(number === undefined ? text : Number(number));
  }
}

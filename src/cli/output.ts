import { once } from "node:events";
import { printable } from "../domain/words.js";
import { print } from "./terminal.js";

/** Characters that `JSON.stringify` leaves bare and a terminal obeys. Escaped, they still parse to the same text. */
const UNSAFE_IN_JSON = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

export const jsonLine = (value: object): string =>
  JSON.stringify(value).replace(UNSAFE_IN_JSON, (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Prints `value` as one line of JSON if the command was given `--json`, and `lines` otherwise. */
export const report = ({ json }: { json?: boolean }, value: object, lines: string[]): void =>
  json ? print(jsonLine(value)) : print(...lines.map(printable));

export const isoTime = (atMs: number): string => new Date(atMs).toISOString();

export const timeCell = (atMs: number): string => `${isoTime(atMs).slice(0, 19)}Z`;

/** Joins the paragraphs that have any lines, with an empty line between. */
export const paragraphs = (...all: (string[] | false)[]): string[] =>
  all.flatMap((lines) => (lines && lines.length > 0 ? ["", ...lines] : [])).slice(1);

/** Waits for a slow reader, so that a long listing is never held in memory. */
export async function stream(lines: string[]): Promise<void> {
  if (lines.length > 0 && !process.stdout.write(`${lines.join("\n")}\n`)) await once(process.stdout, "drain");
}

/** Pads cells into columns. Columns only ever widen, so a table can be printed a part at a time. */
export class Columns {
  private readonly widths: number[] = [];

  lines(rows: string[][]): string[] {
    for (const row of rows) {
      for (const [index, cell] of row.entries()) this.widths[index] = Math.max(this.widths[index] ?? 0, cell.length);
    }
    const pad = (cell: string, index: number): string => cell.padEnd(this.widths[index] ?? 0);
    return rows.map((row) => printable(row.map(pad).join("  ").trimEnd()));
  }
}

export const table = (rows: string[][]): string[] => new Columns().lines(rows);

// Tables of every format are put in a `Table`, which writes them as Markdown.
import { labelled } from "./marks.js";

/** A merged cell. Its last row and column belong to it. */
export interface Merge {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export interface Headings {
  row(row: number): string;
  column(column: number): string;
}

/** A longer merged text, such as a title over ten columns, is not repeated after its arrow. */
const MAX_REPEATED_LENGTH = 80;

export const MERGED_NOTE =
  "A cell that starts with ↑ or ← is merged with the one above it or before it: it is the same value, not another.";

const cell = (text: string): string =>
  text
    .trim()
    .replaceAll("|", "\\|")
    .replace(/[\n\v\f\r\u0085\u2028\u2029]+/g, "<br>");

/** One line of a Markdown table. No cell can start another cell or row. */
export const tableRow = (cells: string[]): string => `| ${cells.map(cell).join(" | ")} |`;

const ascending = (numbers: Iterable<number>): number[] => [...numbers].sort((a, b) => a - b);

/** Only rows and columns in which a cell was set are shown, so one far cell costs no more than a near one. */
export class Table {
  readonly #rows = new Map<number, Map<number, string>>();
  readonly #columns = new Set<number>();
  readonly #merges: Merge[] = [];

  /** `notes` is given `MERGED_NOTE` when a line shows a merged cell. */
  constructor(private readonly notes: Set<string>) {}

  set(row: number, column: number, text: string): void {
    this.#rows.set(row, (this.#rows.get(row) ?? new Map<number, string>()).set(column, text));
    this.#columns.add(column);
  }

  append(row: number, column: number, text: string): void {
    this.set(row, column, `${this.#text(row, column)} ${text}`);
  }

  merge(merge: Merge): void {
    if (merge.bottom > merge.top || merge.right > merge.left) this.#merges.push(merge);
  }

  *lines(headings?: Headings): Generator<string> {
    const columns = ascending(this.#columns);
    const waiting = this.#merges.toSorted((a, b) => b.top - a.top);
    const mergeIn = new Map<number, Merge>();
    if (headings && columns.length > 0) yield tableRow(["", ...columns.map(headings.column)]);
    for (const row of ascending(this.#rows.keys())) {
      for (let merge = waiting.at(-1); merge && merge.top <= row; merge = waiting.at(-1)) {
        for (const column of columns) if (merge.left <= column && column <= merge.right) mergeIn.set(column, merge);
        waiting.pop();
      }
      const cells = columns.map((column) => this.#shown(row, column, mergeIn.get(column)));
      yield tableRow(headings ? [headings.row(row), ...cells] : cells);
    }
  }

  #text(row: number, column: number): string {
    return this.#rows.get(row)?.get(column)?.trim() ?? "";
  }

  /** A merged value is repeated in each cell that it covers, so that every row and column has its own labels. */
  #shown(row: number, column: number, merge: Merge | undefined): string {
    const own = this.#text(row, column);
    if (!merge || row > merge.bottom || (row === merge.top && column === merge.left)) return own;
    const value = this.#text(merge.top, merge.left);
    // Some programs keep what a cell held before a merge covered it.
    const covered = own === value ? "" : labelled("hidden", own);
    if (value === "") return covered;
    this.notes.add(MERGED_NOTE);
    const repeated = value.length <= MAX_REPEATED_LENGTH ? value : "";
    return [column === merge.left ? "↑" : "←", repeated, covered].filter(Boolean).join(" ");
  }
}

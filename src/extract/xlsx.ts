import type { Extracted } from "./job.js";
import { child, descendants, type Element, isTrue, linkedFrom, OfficeFile, targetOfType } from "./office.js";
import { tableRow } from "./table.js";
import { cellReader, stringOf } from "./xlsx-cells.js";

const UNREAD = "Charts, pictures and text boxes were not read.";

interface Row {
  label: string;
  /** By column number, from 1. */
  cells: Map<number, string>;
}

interface Sheet {
  rows: Row[];
  hiddenColumns: { min: number; max: number }[];
  /** Links and comments. */
  extras: string[];
}

const marked = (label: string | number, isHidden: boolean): string => (isHidden ? `${label} (hidden)` : `${label}`);

function columnNumber(address: string | undefined): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(address ?? "")?.[0];
  return letters ? [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) : undefined;
}

const columnLetters = (number: number): string =>
  number > 0 ? columnLetters(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26)) : "";

/** Rows and cells may leave their addresses out, and then follow the one before. */
function readSheet(file: OfficeFile, path: string, textOf: (cell: Element) => string): Sheet {
  const links = file.relationships(path);
  const sheet: Sheet = { rows: [], hiddenColumns: [], extras: [] };
  let rowNumber = 0;
  file.forEach(path, ["col", "row", "hyperlink"], (element) => {
    const { r, hidden, min, max, ref } = element.attributes;
    if (element.name === "col") {
      if (isTrue(hidden)) sheet.hiddenColumns.push({ min: Number(min), max: Number(max) });
    } else if (element.name === "hyperlink") {
      const url = linkedFrom(links, element)?.target;
      if (url) sheet.extras.push(`[link in ${ref}: ${url}]`);
    } else {
      rowNumber = Number(r) || rowNumber + 1;
      const cells = new Map<number, string>();
      let column = 0;
      for (const cell of element.children) {
        column = columnNumber(cell.attributes.r) ?? column + 1;
        const text = textOf(cell);
        if (text.trim() !== "") cells.set(column, text);
      }
      if (cells.size > 0) sheet.rows.push({ label: marked(rowNumber, isTrue(hidden)), cells });
    }
  });
  for (const comment of file.all(targetOfType(links, "comments"), "comment")) {
    sheet.extras.push(`[comment on ${comment.attributes.ref}: ${stringOf(child(comment, "text"))}]`);
  }
  return sheet;
}

/** Only rows and columns that hold something, so that one far cell costs no more than a near one. */
function* sheetLines({ rows, hiddenColumns, extras }: Sheet): Generator<string> {
  const used = new Set<number>();
  for (const { cells } of rows) for (const column of cells.keys()) used.add(column);
  const columns = [...used].sort((a, b) => a - b);
  const isHidden = (column: number): boolean => hiddenColumns.some(({ min, max }) => min <= column && column <= max);
  if (rows.length > 0) yield tableRow(["", ...columns.map((at) => marked(columnLetters(at), isHidden(at)))]);
  for (const { label, cells } of rows) yield tableRow([label, ...columns.map((column) => cells.get(column) ?? "")]);
  yield* extras;
}

/** Stops after the line that passes `maxTextBytes`. */
export function readXlsx(bytes: Uint8Array, maxTextBytes: number): Extracted {
  const file = new OfficeFile(bytes);
  const { path, root } = file.main("workbook");
  const links = file.relationships(path);
  const textOf = cellReader(file, root, links);
  const lines: string[] = [];
  const omitted = new Set<string>();
  let textBytes = 0;
  for (const element of descendants(root, "sheet")) {
    if (textBytes > maxTextBytes) break;
    const { name = "", state = "visible" } = element.attributes;
    const sheetPath = linkedFrom(links, element)?.target;
    if (sheetPath === undefined) throw new Error("A sheet has no entry.");
    if (targetOfType(file.relationships(sheetPath), "drawing")) omitted.add(UNREAD);
    lines.push(`[${state === "visible" ? "" : "hidden "}sheet: ${name}]`);
    for (const line of sheetLines(readSheet(file, sheetPath, textOf))) {
      lines.push(line);
      textBytes += Buffer.byteLength(line) + 1;
      if (textBytes > maxTextBytes) break;
    }
  }
  return { text: lines.join("\n"), omitted: [...omitted] };
}

import type { Extracted } from "./job.js";
import { byAuthor, labelled } from "./marks.js";
import { child, descendants, type Element, isTrue, OfficeFile } from "./office.js";
import { Table } from "./table.js";
import { type Cells, readCells, stringOf } from "./xlsx-cells.js";

const UNREAD = "Charts, pictures and text boxes were not read.";
const CONDITIONAL = "A formatting rule strikes out some cells, depending on their values. Those are not marked.";

interface Workbook {
  file: OfficeFile;
  cells: Cells;
  /** The authors of threaded comments, by id. */
  people: Map<string | undefined, string | undefined>;
  omitted: Set<string>;
}

const marked = (label: string | number, isHidden: boolean): string => (isHidden ? `${label} (hidden)` : `${label}`);

/** A row or column that was dragged shut is as hidden as one that has the flag. */
const isHidden = ({ attributes: { hidden, ht, width } }: Element): boolean =>
  isTrue(hidden) || Number(ht ?? width) === 0;

function columnNumber(address: string | undefined): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(address ?? "")?.[0];
  return letters ? [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) : undefined;
}

const rowNumber = (address: string): number => Number(/\d+/.exec(address)?.[0]);

const columnLetters = (number: number): string =>
  number > 0 ? columnLetters(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26)) : "";

/** Excel saves each threaded comment a second time as a plain one, for older programs. */
function addComments(table: Table, { file, people }: Workbook, path: string): void {
  const authors = file.related(path, "comments", "author");
  const threaded = file.related(path, "threadedComment", "threadedComment");
  const inThreads = new Set(threaded.map(({ attributes }) => attributes.ref));
  const plain = file.related(path, "comments", "comment").filter(({ attributes }) => !inThreads.has(attributes.ref));
  for (const comment of [...plain, ...threaded]) {
    const { ref = "", authorId, personId } = comment.attributes;
    const author = people.get(personId) ?? authors[Number(authorId)]?.text;
    const text = child(comment, "text");
    const shown = labelled(byAuthor("comment", author), stringOf(text) || (text?.text ?? ""));
    table.append(rowNumber(ref) || 1, columnNumber(ref) ?? 1, shown);
  }
}

/** Rows and cells may leave their addresses out, and then follow the one before. */
function* sheetLines(workbook: Workbook, path: string): Generator<string> {
  const { file, cells, omitted } = workbook;
  const table = new Table(omitted);
  const hiddenRows = new Set<number>();
  const hiddenColumns: { min: number; max: number }[] = [];
  const links: string[] = [];
  let row = 0;
  file.forEach(path, ["col", "row", "mergeCell", "hyperlink", "cfRule"], (element) => {
    const { r, min, max, ref = "", dxfId } = element.attributes;
    if (element.name === "col") {
      if (isHidden(element)) hiddenColumns.push({ min: Number(min), max: Number(max) });
    } else if (element.name === "mergeCell") {
      const [first = "", last = first] = ref.split(":");
      const [left = 0, right = 0] = [first, last].map(columnNumber);
      table.merge({ top: rowNumber(first), left, bottom: rowNumber(last), right });
    } else if (element.name === "hyperlink") {
      const url = file.linkOf(path, element)?.target;
      if (url) links.push(`[link in ${ref}: ${url}]`);
    } else if (element.name === "cfRule") {
      if (cells.ruleStrikes[Number(dxfId)]) omitted.add(CONDITIONAL);
    } else {
      row = Number(r) || row + 1;
      if (isHidden(element)) hiddenRows.add(row);
      let column = 0;
      for (const cell of element.children) {
        column = columnNumber(cell.attributes.r) ?? column + 1;
        const text = cells.textOf(cell);
        if (text.trim() !== "") table.set(row, column, text);
      }
    }
  });
  addComments(table, workbook, path);
  const isHiddenColumn = (at: number): boolean => hiddenColumns.some(({ min, max }) => min <= at && at <= max);
  yield* table.lines({
    row: (at) => marked(at, hiddenRows.has(at)),
    column: (at) => marked(columnLetters(at), isHiddenColumn(at)),
  });
  yield* links;
}

/** Stops after the line that passes `maxTextBytes`. */
export function readXlsx(bytes: Uint8Array, maxTextBytes: number): Extracted {
  const file = new OfficeFile(bytes);
  const { path, root } = file.main("workbook");
  const persons = file.related(path, "person", "person");
  const people = new Map(persons.map(({ attributes }) => [attributes.id, attributes.displayName]));
  const workbook: Workbook = { file, cells: readCells(file, path, root), people, omitted: new Set() };
  const lines: string[] = [];
  let textBytes = 0;
  for (const element of descendants(root, "sheet")) {
    if (textBytes > maxTextBytes) break;
    const { name = "", state = "visible" } = element.attributes;
    const sheetPath = file.linkOf(path, element)?.target;
    if (sheetPath === undefined) throw new Error("A sheet has no entry.");
    if (file.targetOf(sheetPath, "drawing")) workbook.omitted.add(UNREAD);
    lines.push(`[${state === "visible" ? "" : "hidden "}sheet: ${name}]`);
    for (const line of sheetLines(workbook, sheetPath)) {
      lines.push(line);
      textBytes += Buffer.byteLength(line) + 1;
      if (textBytes > maxTextBytes) break;
    }
  }
  return { text: lines.join("\n"), omitted: [...workbook.omitted] };
}

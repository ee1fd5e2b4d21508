// Puts the boxes of a slide or page in the order in which a person reads them.
import { tableRow } from "./table.js";

/** `y` grows downwards. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
  text: string;
}

/** Boxes that were placed by hand often overlap a little, so this share of each edge is ignored. */
const SLACK = 0.1;

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}](?<=\p{L})/gu;

/** The share of the text's letters that are written from right to left. It is NaN for text with no letters. */
export const rightToLeftShare = (text: string): number =>
  (text.match(RIGHT_TO_LEFT)?.length ?? 0) / (text.match(/\p{L}/gu)?.length ?? 0);

/** Splits the boxes at every gap that runs across all of them. */
function cut(boxes: Box[], start: "x" | "y", size: "width" | "height"): Box[][] {
  const from = (box: Box): number => box[start] + box[size] * SLACK;
  const groups: Box[][] = [];
  let end = -Infinity;
  for (const box of boxes.toSorted((a, b) => from(a) - from(b))) {
    if (groups.length === 0 || from(box) > end) groups.push([]);
    groups.at(-1)?.push(box);
    end = Math.max(end, box[start] + box[size] * (1 - SLACK));
  }
  return groups;
}

const rowsOf = (boxes: Box[]): Box[][] => cut(boxes, "y", "height");
const columnsOf = (boxes: Box[]): Box[][] => cut(boxes, "x", "width");

/** Joins neighbouring rows for as long as the same gaps run down through them. */
function sectionsOf(boxes: Box[]): Box[][] {
  const sections: Box[][] = [];
  for (const row of rowsOf(boxes)) {
    const last = sections.at(-1);
    const fits = last && columnsOf([...last, ...row]).length >= Math.max(2, columnsOf(last).length);
    if (fits) last.push(...row);
    else sections.push(row);
  }
  return sections;
}

function readSection(boxes: Box[], isRightToLeft: boolean): string[] {
  const read = (some: Box[]): string[] => readBoxes(some, isRightToLeft);
  const columns = isRightToLeft ? columnsOf(boxes).reverse() : columnsOf(boxes);
  if (columns.length === 1) {
    // These boxes overlap, as a background does with all that is on it. Without the top one the rest may come apart.
    const [top, ...rest] = boxes.toSorted((a, b) => a.y - b.y || b.width - a.width);
    return top ? [top.text, ...read(rest)] : [];
  }
  const rows = rowsOf(boxes);
  if (rows.length === 1 || boxes.some(({ text }) => text.startsWith("| "))) return columns.flatMap(read);
  // A grid's labels may head its rows or its columns, so it is shown as a table, which can be read either way.
  return rows.map((row) =>
    tableRow(columns.map((column) => read(column.filter((box) => row.includes(box))).join("\n"))),
  );
}

const readBoxes = (boxes: Box[], isRightToLeft: boolean): string[] =>
  sectionsOf(boxes).flatMap((section) => readSection(section, isRightToLeft));

/** The boxes' texts from top to bottom, and side by side in the direction of their script. */
export const inReadingOrder = (boxes: Box[]): string[] =>
  readBoxes(boxes, rightToLeftShare(boxes.map(({ text }) => text).join("")) > 0.5);

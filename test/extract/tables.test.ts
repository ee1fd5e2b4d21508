import fc from "fast-check";
import { expect, test } from "vitest";
import { readDocx } from "../../src/extract/docx.js";
import { readPptx } from "../../src/extract/pptx.js";
import { readXlsx } from "../../src/extract/xlsx.js";
import { withFiles } from "../slack/files.support.js";
import { blockXml, docx } from "../support/documents.js";
import { escaped, paragraph, pptx, xlsx } from "../support/office.js";

const SIZE = 6;
const word = fc.string({ unit: fc.constantFrom(..."ab é語&<|\n😀"), maxLength: 4 });
const wish = fc.record({
  word,
  isEmpty: fc.boolean(),
  rows: fc.constantFrom(1, 1, 1, 2, 3),
  columns: fc.constantFrom(1, 1, 1, 2, 3),
});

/** A square in which each position holds the cell that covers it. The first row and the last column are plain labels. */
const grids = fc.array(wish, { minLength: SIZE * SIZE, maxLength: SIZE * SIZE }).map((wishes) => {
  const grid = Array.from({ length: SIZE }, () => []);
  for (const [at, { word, isEmpty, rows, columns }] of wishes.entries()) {
    const [top, left] = [Math.floor(at / SIZE), at % SIZE];
    if (grid[top][left]) continue;
    const isLabel = top === 0 || left === SIZE - 1;
    const cell = {
      top,
      left,
      rows: isLabel ? 1 : Math.min(rows, SIZE - top),
      columns: 1,
      text: isEmpty && !isLabel ? "" : `v${word}${at}`,
    };
    while (!isLabel && cell.columns < columns && left + cell.columns < SIZE - 1 && !grid[top][left + cell.columns])
      cell.columns++;
    for (let row = top; row < top + cell.rows; row++) {
      for (let column = left; column < left + cell.columns; column++) grid[row][column] = cell;
    }
  }
  return grid;
});

const startsAt = (cell, row, column) => cell.top === row && cell.left === column;
const address = (row, column) => `${"ABCDEF"[column]}${row + 1}`;
const each = (grid, rowXml, cellXml) =>
  grid
    .map((cells, row) =>
      rowXml(
        cells.map((cell, column) => cellXml(cell, row, column)),
        cells,
      ),
    )
    .join("");

function asSheet(grid) {
  const rows = each(
    grid,
    (cells) => `<row>${cells.join("")}</row>`,
    (cell, row, column) =>
      startsAt(cell, row, column) && cell.text
        ? `<c r="${address(row, column)}" t="inlineStr"><is><t>${escaped(cell.text)}</t></is></c>`
        : "",
  );
  const merges = [...new Set(grid.flat())].map(
    ({ top, left, rows, columns }) =>
      `<mergeCell ref="${address(top, left)}:${address(top + rows - 1, left + columns - 1)}"/>`,
  );
  const lines = readXlsx(xlsx({ A: rows + merges.join("") }), 1e6).text.split("\n");
  return lines.slice(2).map((line) => line.replace(/^\| \d /, ""));
}

/** A row leaves out its leading empty cells, and starts late. */
function asWord(grid) {
  const rows = each(
    grid,
    (xml, cells) => {
      const late = cells.findIndex(({ text }) => text !== "");
      return `<w:tr><w:trPr><w:gridBefore w:val="${late}"/></w:trPr>${xml.slice(late).join("")}</w:tr>`;
    },
    (cell, row, column) => {
      if (cell.left !== column) return "";
      const down =
        cell.rows === 1 || !cell.text ? "" : cell.top === row ? '<w:vMerge w:val="restart"/>' : "<w:vMerge/>";
      return `<w:tc><w:tcPr><w:gridSpan w:val="${cell.columns}"/>${down}</w:tcPr>${blockXml(cell.top === row ? cell.text : "")}</w:tc>`;
    },
  );
  return readDocx(docx([{ xml: `<w:tbl>${rows}</w:tbl>` }])).text.split("\n");
}

function asSlide(grid) {
  const rows = each(
    grid,
    (cells) => `<a:tr>${cells.join("")}</a:tr>`,
    (cell, row, column) =>
      startsAt(cell, row, column)
        ? `<a:tc rowSpan="${cell.rows}" gridSpan="${cell.columns}">${paragraph(cell.text)}</a:tc>`
        : `<a:tc hMerge="${Number(column > cell.left)}" vMerge="${Number(row > cell.top)}"/>`,
  );
  return readPptx(pptx([`<p:graphicFrame><a:tbl>${rows}</a:tbl></p:graphicFrame>`]))
    .text.split("\n")
    .slice(1);
}

const written = (text) => text.replaceAll("|", "\\|").replace(/\n+/g, "<br>");

test.each([
  ["a sheet", asSheet],
  ["a Word file", asWord],
  ["a slide", asSlide],
])("no table in %s loses or moves a value, or shows one twice without an arrow", (_format, read) => {
  const property = fc.property(grids, (grid) => {
    const expected = grid.map((cells, row) =>
      cells.map((cell, column) => {
        const arrow = startsAt(cell, row, column) ? "" : cell.left === column ? "↑ " : "← ";
        return cell.text && arrow + written(cell.text);
      }),
    );
    expect(read(grid).map((line) => line.slice(2, -2).split(" | "))).toEqual(expected);
  });
  fc.assert(property, { seed: 25, numRuns: 150 });
});

test("no table in a canvas loses or moves a value when a channel's name is taken out of a cell", async () => {
  const { canvas, read } = await withFiles();
  const property = fc.asyncProperty(grids, async (grid) => {
    const markdown = (mention) =>
      grid.map((cells) => `| ${cells.map(({ text }) => (text ? written(text) : mention)).join(" | ")} |`).join("\n");
    expect((await read(canvas(markdown("<#C0LEADS\\|leads>")))).text).toBe(markdown("<#C0LEADS>"));
  });
  await fc.assert(property, { seed: 25, numRuns: 15 });
});

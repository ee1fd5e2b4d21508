import { describe, expect, test } from "vitest";
import { readPptx } from "../../src/extract/pptx.js";
import { readXlsx } from "../../src/extract/xlsx.js";
import { paragraph, pptx, relationships, shape, slidePart, xlsx, xlsxEntries, zip } from "../support/office.js";

const lines = (bytes) => readXlsx(bytes, 1e6).text.split("\n");
const oneCell = (cell, options?) =>
  lines(xlsx({ A: `<sheetData><row>${cell}</row></sheetData>` }, options))[2].slice("| 1 | ".length, -2);

describe("an Excel file", () => {
  test("marks hidden sheets, rows and columns, and keeps every value under its column", () => {
    const sheet = `<cols><col min="3" max="3" hidden="1"/></cols><sheetData>
      <row r="2"><c r="A2"><v>1</v></c><c r="C2"><v>3</v></c></row>
      <row hidden="true"><c/><c><v>2</v></c></row><row r="9"><c r="F9"/></row></sheetData>`;
    expect(lines(xlsx({ Plan: sheet, ".Pay": [["a|b\nc"]], Empty: [] }))).toEqual([
      "[sheet: Plan]",
      "|  | A | B | C (hidden) |",
      "| 2 | 1 |  | 3 |",
      "| 3 (hidden) |  | 2 |  |",
      "[hidden sheet: .Pay]",
      "|  | A |",
      "| 1 | a\\|b<br>c |",
      "[sheet: Empty]",
    ]);
  });

  test("with one cell in the far corner is one short row", () => {
    const sheet = '<sheetData><row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
    expect(lines(xlsx({ A: sheet })).slice(1)).toEqual(["|  | XFD |", "| 1048576 | 1 |"]);
  });

  test.each([
    ['<c t="s"><v>0</v></c>', "東京 a<br>b"],
    ['<c t="b"><v>0</v></c>', "FALSE"],
    ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"],
    ["<c><f>A2*3</f><v>0.30000000000000004</v></c>", "0.3"],
    ["<c><f>SUM(A2:A9)</f></c>", "=SUM(A2:A9)"],
    ['<x:c t="str"><x:v>007</x:v></x:c>', "007"],
  ])("shows the cell %s as %s", (cell, shown) => {
    const strings = "<si><r><t>東京</t></r><r><t> a_x000D_b</t></r><rPh><t>トウキョウ</t></rPh></si>";
    expect(oneCell(cell, { strings })).toBe(shown);
  });

  test.each([
    [9, 0.15, "15%"],
    [14, 46024, "2026-01-02"],
    [20, 0.75, "18:00"],
    [46, 1.5, "36:00:00"],
    ["m:ss", 0.0025, "3:36"],
    ["mm:ss.0", 0.0025, "03:36.0"],
    ["mmm", 46024, "2026-01-02"],
    ["d/m/yy h:mm AM/PM", 46024.75, "2026-01-02 18:00"],
    ["[$€-407]#,##0.00", 1234.5, "€1,234.50"],
    ["00000", 501, "00501"],
    [";;;", 42, "[hidden: 42]"],
    ["[[", 42, "42"],
  ])("shows the format %s of %d as %s", (format, number, shown) => {
    const id = typeof format === "number" ? format : 164;
    const styles = `<numFmts><numFmt numFmtId="164" formatCode="${format}"/></numFmts>
      <cellStyleXfs><xf numFmtId="10"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="${id}"/></cellXfs>`;
    expect(oneCell(`<c s="1"><v>${number}</v></c>`, { styles })).toBe(shown);
  });

  test("counts dates from 1904 when the workbook does", () => {
    const options = { head: '<workbookPr date1904="1"/>', styles: '<cellXfs><xf numFmtId="14"/></cellXfs>' };
    expect(oneCell("<c><v>1</v></c>", options)).toBe("1904-01-02");
  });

  test("shows links and comments, and says that it left charts out", () => {
    const bytes = zip({
      ...xlsxEntries({ A: '<hyperlinks><hyperlink ref="A1" r:id="r0"/></hyperlinks>' }),
      "xl/worksheets/_rels/sheet0.xml.rels": relationships(
        ["hyperlink", "https://example.com/a"],
        ["comments", "../comments1.xml"],
        ["drawing", "../drawings/drawing1.xml"],
      ),
      "xl/comments1.xml": '<comments><comment ref="B2"><text><r><t>Why?</t></r></text></comment></comments>',
    });
    expect(readXlsx(bytes, 1e6)).toEqual({
      text: "[sheet: A]\n|  | B |\n| 2 | [comment: Why?] |\n[link in A1: https://example.com/a]",
      omitted: [expect.stringContaining("Charts")],
    });
  });
});

describe("a PowerPoint file", () => {
  test("is read in the order of its slides, with hidden ones marked", () => {
    const hidden = { "ppt/slides/slide2.xml": slidePart("sld", shape("Two"), 'show="0"') };
    const { text } = readPptx(pptx([shape("One & <b>"), "", shape("Three", '<p:cNvPr hidden="1"/>')], hidden));
    expect(text).toBe("[slide 1]\nOne & <b>\n\n[hidden slide 2]\nTwo\n\n[slide 3]\n[hidden: Three]");
  });

  test("marks a power", () => {
    const up = (text) => `<a:r><a:rPr baseline="30000"/><a:t>${text}</a:t></a:r>`;
    const slide = `<p:sp><a:p><a:r><a:t>10</a:t></a:r>${up(1)}${up(2)}</a:p></p:sp>`;
    expect(readPptx(pptx([slide])).text).toBe("[slide 1]\n10^12");
  });

  test("shows tables, links, pictures, notes and comments, and says that it left charts out", () => {
    const slide = `<p:grpSp>${shape("Grouped")}</p:grpSp>${shape("7", '<p:ph type="sldNum"/>')}
      <p:graphicFrame><a:tbl><a:tr><a:tc>${paragraph("a")}</a:tc><a:tc/><a:tc>${paragraph("c")}</a:tc></a:tr></a:tbl></p:graphicFrame>
      <p:sp><a:p><a:pPr lvl="1"/><a:r><a:rPr><a:hlinkClick r:id="r0"/></a:rPr><a:t>Spec</a:t></a:r></a:p></p:sp>
      <p:pic><p:nvPicPr><p:cNvPr descr="A graph"/></p:nvPicPr></p:pic>`;
    const bytes = pptx([slide], {
      "ppt/slides/_rels/slide1.xml.rels": relationships(
        ["hyperlink", "https://example.com/a"],
        ["notesSlide", "../notes.xml"],
        ["comments", "../comments.xml"],
        ["chart", "../chart.xml"],
      ),
      "ppt/notes.xml": slidePart("notes", shape("Slowly")),
      "ppt/comments.xml": "<cmLst><cm><text>Why?</text></cm></cmLst>",
    });
    expect(readPptx(bytes)).toEqual({
      text: "[slide 1]\nGrouped\n| a |  | c |\n  Spec (https://example.com/a)\n[image: A graph]\n[notes: Slowly]\n[comment: Why?]",
      omitted: [expect.stringContaining("Charts")],
    });
  });
});

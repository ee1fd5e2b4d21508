import fc from "fast-check";
import { expect, test } from "vitest";
import { captionLines } from "../../src/extract/captions.js";
import { readDocx } from "../../src/extract/docx.js";
import { readPptx } from "../../src/extract/pptx.js";
import { checkText } from "../../src/extract/text.js";
import { readXlsx } from "../../src/extract/xlsx.js";
import { cleanContent } from "../../src/quote/file/clean.js";
import { cleanText } from "../../src/quote/text.js";
import { cellText } from "../../src/slack/files/cell.js";
import { docx } from "../support/documents.js";
import { pptx, shape, xlsx } from "../support/office.js";

const RUNS = { seed: 14, numRuns: 200 };
const word = fc.string({ unit: fc.constantFrom(..."ab é語&<>\"'😀"), maxLength: 5 }).map((text) => text.trim());

/** Well-formed XML from a format's own names, in any nesting and with any values. */
function xmlOf(names: string, attributes: string) {
  const value = fc.constantFrom("", "0", "1", "-1", "1e999", "9999999999", "NaN", "s", "b", "A1", "ZZZZ9", "__proto__");
  const attributeList = fc
    .dictionary(fc.constantFrom(...attributes.split(" ")), value, { maxKeys: 3 })
    .map((all) => Object.entries(all).map(([key, text]) => ` ${key}="${text}"`));
  const { nodes } = fc.letrec((tie) => ({
    nodes: fc.array(fc.oneof({ maxDepth: 4, depthIdentifier: "xml" }, value, tie("element"), tie("element")), {
      maxLength: 3,
    }),
    element: fc
      .tuple(fc.constantFrom(...names.split(" ")), attributeList, tie("nodes"))
      .map(([name, list, inner]) => `<${name}${list.join("")}>${inner.join("")}</${name}>`),
  }));
  return nodes.map((all) => all.join(""));
}

test("every cell of a sheet comes back in its own row and column", () => {
  const grid = fc.array(fc.array(word, { maxLength: 30 }), { maxLength: 5 });
  const property = fc.property(grid, (rows) => {
    const [, header = [], ...body] = readXlsx(xlsx({ A: rows }), 1e6)
      .text.split("\n")
      .map((line) => line.split("|").map((cell) => cell.trim()));
    const letters = (at) => (at < 26 ? "" : "A") + String.fromCharCode(65 + (at % 26));
    const read = body.flatMap(([, row, ...cells]) =>
      cells.flatMap((cell, at) => (cell ? [[header[at + 2] + row, cell]] : [])),
    );
    expect(read).toEqual(
      rows.flatMap((cells, row) => cells.flatMap((cell, at) => (cell ? [[letters(at) + (row + 1), cell]] : []))),
    );
  });
  fc.assert(property, RUNS);
});

test("any well-formed sheet, slide or Word body is read, to a text in proportion to it", () => {
  const sheet = xmlOf("row row c c v is t f col hyperlink", "r t s hidden min max r:id");
  const styles = '<cellXfs><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs>';
  const sheets = fc.property(sheet, (xml) => {
    const { text } = readXlsx(xlsx({ A: `<row>${xml}</row>${xml}<row><c s="1">${xml}</c></row>` }, { styles }), 1e6);
    expect(text).toMatch(/^\[sheet: A\]/);
    expect(text.length).toBeLessThan(100 + 10 * xml.length);
  });
  const slides = fc.property(xmlOf("p r t br pPr tr tc sp pic cNvPr hlinkClick", "lvl hidden descr r:id"), (xml) => {
    const { text } = readPptx(pptx([xml + shape("End")]));
    expect(text).toMatch(/^\[slide 1\]\n.*End$/s);
    expect(text.length).toBeLessThan(100 + 10 * xml.length);
  });
  const names = "p r t tbl tr tc tcPr trPr gridSpan gridBefore vMerge hMerge ins del sym fldChar instrText hyperlink";
  const bodies = fc.property(xmlOf(names, "val char font fldCharType author r:id"), (xml) => {
    const { text } = readDocx(docx([{ xml: `<p>${xml}</p><tbl><tr><tc>${xml}</tc></tr></tbl>` }, "End"]));
    expect(text).toMatch(/End$/);
    expect(text.length).toBeLessThan(100 + 10 * xml.length);
  });
  fc.assert(bodies, RUNS);
  fc.assert(sheets, RUNS);
  fc.assert(slides, RUNS);
});

const PLAIN = { maskSecrets: false };

async function cleaned(bytes) {
  const { text } = await cleanContent(checkText(bytes).value, PLAIN);
  return text.slice(0, text.length);
}

test.each([
  ["colour", "\x1b[1;31mFAIL\x1b[0m a[0m", "FAIL a[0m"],
  ["cursor", "\x1b[?25l\x1b[1G10%\x1b[1G\x1b[2K20%\x1b[?25h\x1b(B\x1b]0;title\x07!", " 10% 20%!"],
])("a log's %s codes are dropped", async (_kind, log, shown) => {
  expect(await cleaned(Buffer.from(log))).toBe(shown);
});

test("any text survives each encoding that has a byte order mark, and any bytes give text or a cause", async () => {
  const texts = fc.asyncProperty(fc.string({ unit: "grapheme" }), async (text) => {
    const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
    for (const bytes of [Buffer.from(`\ufeff${text}`), utf16, Buffer.from(utf16).swap16()]) {
      expect([checkText(bytes).value.omitted, await cleaned(bytes)]).toEqual([undefined, cleanText(text, PLAIN)]);
    }
  });
  const anything = fc.asyncProperty(fc.uint8Array(), async (bytes) => {
    const read = checkText(bytes);
    expect(read.ok ? (await cleaned(bytes)).isWellFormed() : read.error.kind === "unreadable").toBe(true);
  });
  await fc.assert(texts, RUNS);
  await fc.assert(anything, RUNS);
});

// Nothing is timed. At this size linear work takes a moment, and quadratic work outlasts the test's timeout.
test("long, repetitive logs and captions are read to their end", async () => {
  const pieces = fc.constantFrom("\x1b", "\x1b[", "\x1b]", "1;", "G", " ", "\n", "<v ", "<", "00:", "00:01.000 -->");
  const property = fc.asyncProperty(fc.array(pieces, { minLength: 1, maxLength: 3 }), async (unit) => {
    const filler = unit.join("").repeat(50_000);
    expect((await cleaned(Buffer.from(`${filler}\nEnd`))).slice(-3)).toBe("End");
    expect(captionLines(`00:00.000 -->\n${filler}\n\n00:09.000 -->\nEnd`).slice(-9)).toBe("00:09 End");
  });
  await fc.assert(property, { ...RUNS, numRuns: 25 });
});

test("a list's cell of any shape gives text, and never the text of a message in it", () => {
  const types = "rich_text select checkbox user channel link attachment reference date timestamp number text value";
  const cell = fc.dictionary(fc.constantFrom(...types.split(" ")), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const property = fc.property(cell, (fields) => {
    expect(cellText({ ...fields, message: [{ text: "Layoffs" }] }, { id: "Col1" })).not.toContain("Layoffs");
    expect(cellText(fields, { id: "Col1" })).toBeTypeOf("string");
  });
  fc.assert(property, RUNS);
});

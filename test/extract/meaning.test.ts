// Text whose look or place changes its meaning: merged cells, struck-out and hidden text, and reading order.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readDocx } from "../../src/extract/docx.js";
import { createExtractor } from "../../src/extract/extractor.js";
import { readPptx } from "../../src/extract/pptx.js";
import { MERGED_NOTE } from "../../src/extract/table.js";
import { readXlsx } from "../../src/extract/xlsx.js";
import { value } from "../slack/connected.js";
import { blockXml, docx, pdf, run, wordPart } from "../support/documents.js";
import { pptx, relationships, shape, slidePart, xlsx, xlsxEntries, zip } from "../support/office.js";
import { decoded } from "./support.js";

const extract = createExtractor();
const saved = (name) => readFileSync(new URL(`libreoffice/${name}`, import.meta.url));
const readPdf = async (bytes) => decoded(value(await extract("pdf", bytes)));

const SALES = "| Region | Sales | ← Sales |\n| North | Tea | 10 |\n| ↑ North | Rice | 20 |";
const STACKED = "Launch in ~~May~~ June\nApproved\nNew office\nRejected\nCompany jet";
const SIDE_BY_SIDE = "| Approved | Rejected |\n| New office | Company jet |\n| More desks |  |";
const RIGHT_TO_LEFT = "ההצעה לא אושרה על ידי Acme Labs בשנת 2026\nتمت مراجعة العرض\nShe wrote שלום עולם to us.";

describe("what LibreOffice saved", () => {
  test("as a Word file keeps its marks, numbers and merged cells", () => {
    expect(readDocx(saved("plan.docx")).text.split("\n")).toEqual([
      "# Plan",
      "Launch in ~~May~~ June, with ~~all of~~ the team. [comment by Sam: Too soon]",
      "It is [hidden: not] approved for 10^6 users.",
      "Pay in [deleted by Kim: 30]days, as agreed (https://example.com/terms).[^1]",
      ...["4. Scope", "  (i) Web", "  (ii) Mobile", "5. Price"],
      ...SALES.split("\n"),
      ...RIGHT_TO_LEFT.split("\n"),
      "[^1]: Net of tax",
    ]);
  });

  test("as a workbook repeats a merged label, and marks struck cells and words", () => {
    const { text, omitted } = readXlsx(saved("sales.xlsx"), 1e6);
    expect(text.split("\n").slice(2)).toEqual([
      "| 1 | Region | Sales | ← Sales |",
      "| 2 | North | Tea | 10 |",
      "| 3 | ↑ North | Rice | 20 |",
      "| 4 | ~~South~~ | ~~May~~ June | ~~30~~ [comment by Sam: Too high] |",
    ]);
    expect(omitted).toEqual([MERGED_NOTE]);
  });

  test("as slides is read by position, not in the order in which its boxes were added", () => {
    expect(readPptx(saved("review.pptx")).text.split("\n\n")).toEqual([
      `[slide 1]\n${STACKED}\n[comment by Sam: Agreed]`,
      `[slide 2]\n${SIDE_BY_SIDE}`,
      `[slide 3]\n${SALES}`,
    ]);
  });

  test("as a PDF marks struck but not underlined words, keeps right-to-left order, and warns of its table", async () => {
    const { text, omitted } = await readPdf(saved("plan.pdf"));
    expect(text).toContain("Launch in ~~May~~ June, with ~~all of~~ the team.\nIt is approved for 10^6 users.");
    expect(text).toContain(`North\tTea\t10\nRice\t20\n${RIGHT_TO_LEFT}`);
    expect(omitted).toMatch(/may not be under its heading: 1\.$/);
  });

  test("as a PDF of slides is read by position too", async () => {
    expect((await readPdf(saved("review.pdf"))).text).toContain(`[page 1]\n${STACKED}\n\n[page 2]\n${SIDE_BY_SIDE}`);
  });
});

describe("a PDF", () => {
  const hebrew = (x, codes) => `BT /Hebrew 10 Tf ${x} 700 Td (${codes}) Tj ET`;

  test.each([
    ["left", [hebrew(100, "dc"), hebrew(116, "ba")]],
    ["right", [hebrew(116, "ba"), hebrew(100, "dc")]],
  ])("reads a Hebrew line from the right when its %s run is drawn first", async (_side, runs) => {
    const page = { operators: runs.join(" 0 0 m ").replace("/Hebrew 10", "/Hebrew 10.5") };
    expect((await readPdf(pdf([page]))).text).toBe("אב גד");
  });

  test("warns of a table that is drawn one column after the other", async () => {
    const column = (x, top, bottom) => `BT /F1 10 Tf ${x} 700 Td (${top}) Tj 0 -12 Td (${bottom}) Tj ET`;
    const { omitted } = await readPdf(pdf([{ operators: `${column(36, "Tea", "Rice")} ${column(200, 10, 20)}` }]));
    expect(omitted).toContain("may not be under its heading: 1.");
  });

  test("marks a reviewer's strike-out and names its author, but not a rule that runs across the page", async () => {
    const annotations = [
      "<< /Subtype /StrikeOut /Rect [36 753 56 765] /QuadPoints [36 765 56 765 36 753 56 753] /T (Sam) /Contents (No) >>",
    ];
    const operators = "BT /F1 10 Tf 36 756 Td (May June) Tj ET 0 759 m 612 759 l S";
    expect(await readPdf(pdf([{ operators }], { annotations }))).toEqual({
      kind: "text",
      text: "~~May~~ June\n[comment by Sam: No]",
    });
  });
});

describe("a Word file", () => {
  const read = (xml, parts?) => readDocx(docx([{ xml }], parts)).text;
  const styled = (style, text) => `<w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r>`;

  test("takes a mark from a paragraph's style, unless the run turns it off", () => {
    const styles = `<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>
      <w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>`;
    const xml = `<w:p><w:pPr><w:pStyle w:val="Older"/></w:pPr>${run("M")}${run("ay ")}${styled('<w:strike w:val="0"/>', "June")}</w:p>`;
    expect(read(xml, { "word/styles.xml": wordPart("styles", styles) })).toBe("~~May~~ June");
  });

  test("marks the text that a comment is about", () => {
    const xml = `<w:p>${run("Due ")}<w:commentRangeStart w:id="1"/>${run("Friday")}<w:commentRangeEnd w:id="1"/>
      <w:r><w:commentReference w:id="1"/></w:r>${run(".")}</w:p>`;
    const comments = wordPart("comments", `<w:comment w:id="1" w:author="Sam">${blockXml("Why?")}</w:comment>`);
    expect(read(xml, { "word/comments.xml": comments })).toBe("Due [commented: Friday] [comment by Sam: Why?].");
  });

  test("marks hidden text in a table and in a page header", () => {
    const hidden = `<w:p>${styled("<w:vanish/>", "not")}</w:p>`;
    expect(
      read(`<w:tbl><w:tr><w:tc>${hidden}</w:tc></w:tr></w:tbl>`, { "word/header1.xml": wordPart("hdr", hidden) }),
    ).toBe("| [hidden: not] |\n[page header: [hidden: not]]");
  });

  test("shows a field's link, a form's choices and a symbol", () => {
    const edge = (type, inner = "") => `<w:r><w:fldChar w:fldCharType="${type}">${inner}</w:fldChar></w:r>`;
    const form = (control) => edge("begin", `<w:ffData>${control}</w:ffData>`) + edge("end");
    const xml = `<w:p>${edge("begin")}<w:r><w:instrText> HYPERLINK "https://example.com/a" </w:instrText></w:r>${edge("separate")}
      ${run("Spec")}${edge("end")}${form('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')}
      ${form('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Yes"/><w:listEntry w:val="No"/></w:ddList>')}
      <w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r></w:p>`;
    expect(read(xml)).toBe("Spec (https://example.com/a)[x]No≥");
  });

  test("reads a text box once, and a note that cites itself ends", () => {
    const box = `<w:txbxContent>${blockXml("Aside")}</w:txbxContent>`;
    const cite = '<w:r><w:footnoteReference w:id="1"/></w:r>';
    const xml = `<w:p>${cite}<w:r><w:AlternateContent><w:Choice><w:drawing>${box}</w:drawing></w:Choice><w:Fallback>${box}</w:Fallback></w:AlternateContent></w:r></w:p>`;
    const notes = wordPart("footnotes", `<w:footnote w:id="1"><w:p>${run("See")}${cite}</w:p></w:footnote>`);
    expect(read(xml, { "word/footnotes.xml": notes }).split(/\n+/)).toEqual(["[^1]", "Aside", "[^1]: See"]);
  });
});

describe("a slide", () => {
  const frame = (x, y, width, height) =>
    `<a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="${width}" cy="${height}"/></a:xfrm>`;
  const box = (text, x, y, width = 40, height = 10, properties = "") =>
    shape(text, properties).replace("<p:txBody>", `<p:spPr>${frame(x, y, width, height)}</p:spPr><p:txBody>`);
  const read = (shapes, entries?) =>
    readPptx(pptx([shapes.join("")], entries))
      .text.split("\n")
      .slice(1);

  test("keeps each item beside its label when the labels head the rows, even on a background", () => {
    const shapes = [box("Jet", 50, 40), box("Rejected", 0, 41), box("Office", 50, 20), box("Approved", 0, 19)];
    expect(read([...shapes, box("Draft", 0, 0, 100, 100)])).toEqual([
      "Draft",
      "| Approved | Office |",
      "| Rejected | Jet |",
    ]);
  });

  test("in Hebrew starts on the right", () => {
    expect(read([box("שני", 0, 0), box("ראשון", 50, 0)])).toEqual(["ראשון", "שני"]);
  });

  test("places a placeholder where its layout has it, with the title first", () => {
    const [left, right] = ['<p:ph idx="1"/>', '<p:ph idx="2"/>'];
    const entries = {
      "ppt/slides/_rels/slide1.xml.rels": relationships(["slideLayout", "../layout.xml"]),
      "ppt/layout.xml": slidePart("sldLayout", box("", 0, 20, 40, 60, left) + box("", 50, 20, 40, 60, right)),
    };
    const shapes = [shape("Right", right), shape("Left", left), shape("Title", '<p:ph type="title"/>')];
    expect(read(shapes, entries)).toEqual(["Title", "Left", "Right"]);
  });

  test("marks a hidden group, a shape beside the slide and a double strike", () => {
    const group = `<p:grpSp><p:nvGrpSpPr><p:cNvPr hidden="1"/></p:nvGrpSpPr>${shape("Old")}</p:grpSp>`;
    const struck = box("May", 0, 0).replace("<a:t>", '<a:rPr strike="dblStrike"/><a:t>');
    expect(read([group, box("Parked", -90, 0), struck])).toEqual([
      "~~May~~",
      "[hidden: Old]",
      "[off the slide: Parked]",
    ]);
  });

  test("names the author of each comment in a thread", () => {
    const body = (text) => `<txBody><p><r><t>${text}</t></r></p></txBody>`;
    const entries = {
      "ppt/_rels/presentation.xml.rels": relationships(["slide", "slides/slide1.xml"], ["authors", "authors.xml"]),
      "ppt/authors.xml": '<authorLst><author id="a" name="Sam"/><author id="b" name="Kim"/></authorLst>',
      "ppt/slides/_rels/slide1.xml.rels": relationships(["comments", "../comments.xml"]),
      "ppt/comments.xml": `<cmLst><cm authorId="a"><replyLst><reply authorId="b">${body("No")}</reply></replyLst>${body("Ship?")}</cm></cmLst>`,
    };
    expect(read([], entries)).toEqual(["[comment by Sam: Ship?]", "[comment by Kim: No]"]);
  });
});

describe("a sheet", () => {
  const cell = (address, text) => `<c r="${address}" t="str"><v>${text}</v></c>`;

  test("shows what a merge covers as hidden, and a merge of the whole sheet costs nothing", () => {
    const sheet = `<row>${cell("A1", "Now")}${cell("C1", "Before")}</row><mergeCell ref="A1:XFD1048576"/>`;
    expect(readXlsx(xlsx({ A: sheet }), 1e6).text).toContain("| 1 | Now | ← Now [hidden: Before] |");
  });

  test("does not repeat a long merged title", () => {
    const title = "Quarterly figures ".repeat(5).trim();
    const sheet = `<row>${cell("A1", title)}</row><row>${cell("B2", "x")}</row><mergeCell ref="A1:B1"/>`;
    expect(readXlsx(xlsx({ A: sheet }), 1e6).text).toContain(`| 1 | ${title} | ← |`);
  });

  test("says that a rule strikes cells out", () => {
    const styles = "<dxfs><dxf><font><strike/></font></dxf></dxfs>";
    expect(readXlsx(xlsx({ A: '<cfRule dxfId="0"/>' }, { styles }), 1e6).omitted).toEqual([
      expect.stringContaining("strikes out"),
    ]);
  });

  test("shows a threaded comment once, with its author", () => {
    const bytes = zip({
      ...xlsxEntries({ A: "" }),
      "xl/_rels/workbook.xml.rels": relationships(["worksheet", "worksheets/sheet0.xml"], ["person", "persons.xml"]),
      "xl/persons.xml": '<personList><person id="p" displayName="Sam"/></personList>',
      "xl/worksheets/_rels/sheet0.xml.rels": relationships(
        ["comments", "../old.xml"],
        ["threadedComment", "../new.xml"],
      ),
      "xl/old.xml": '<comments><comment ref="B2"><text><t>[Threaded comment] Why?</t></text></comment></comments>',
      "xl/new.xml": '<all><threadedComment ref="B2" personId="p"><text>Why?</text></threadedComment></all>',
    });
    expect(readXlsx(bytes, 1e6).text).toBe("[sheet: A]\n|  | B |\n| 2 | [comment by Sam: Why?] |");
  });
});

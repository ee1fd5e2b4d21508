import { describe, expect, test } from "vitest";
import { createExtractor, LIMITS } from "../../src/extract/extractor.js";
import { fault, value as valueIn } from "../slack/connected.js";
import { blockXml, docx, JAPANESE_PAGE, pdf, run, SCANNED_PAGE, wordPart } from "../support/documents.js";
import { pptx, shape, xlsx } from "../support/office.js";
import { decoded } from "./support.js";

const value = (result) => decoded(valueIn(result));
const extract = createExtractor();
const unreadable = (words) => fault("unreadable", { reason: expect.stringContaining(words) });
const text = (text, omitted?) => ({
  kind: "text",
  text,
  ...(omitted && { omitted: expect.stringContaining(omitted) }),
});

describe("a PDF", () => {
  test("is read by page, and names the pages that have no text", async () => {
    const content = value(await extract("pdf", pdf(["Café (one)\nTwo", SCANNED_PAGE, "Three"])));
    expect(content).toEqual(text("[page 1]\nCafé (one)\nTwo\n\n[page 3]\nThree", "blank or scanned: 2."));
  });

  test("shows its links, comments and filled fields", async () => {
    const annotations = [
      "<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (https://example.com/a) >> >>",
      "<< /Subtype /Text /Rect [0 0 9 9] /Contents (Too high) >>",
      "<< /Subtype /Widget /Rect [0 0 9 9] /FT /Tx /T (Total) /V (42) >>",
    ];
    const { text } = value(await extract("pdf", pdf(["Offer"], { annotations })));
    expect(text.split("\n").sort()).toEqual([
      "Offer",
      "[comment: Too high]",
      "[field Total: 42]",
      "[link: https://example.com/a]",
    ]);
  });

  test("that is a scan says so", async () => {
    const content = value(await extract("pdf", pdf([SCANNED_PAGE])));
    expect(content).toEqual({ kind: "unread", reason: expect.stringContaining("OCR") });
  });

  test("that is locked says so", async () => {
    expect(await extract("pdf", pdf(["Secret"], { locked: true }))).toEqual(unreadable("needs a password"));
  });

  test("in Japanese is read through a character map", async () => {
    expect(value(await extract("pdf", pdf([JAPANESE_PAGE])))).toEqual(text("日本"));
  });

  test("names a page whose font cannot be decoded", async () => {
    const page = { operators: "BT /F1 10 Tf 36 700 Td (Total) Tj /Lost 10 Tf <0102> Tj ET" };
    const content = value(await extract("pdf", pdf(["Fine", page])));
    expect(content).toEqual(text("[page 1]\nFine\n\n[page 2]\nTotal", "text may be missing: 2."));
  });

  test("names a damaged page, and keeps the others", async () => {
    const bytes = pdf(["One", "Two"]);
    const start = bytes.lastIndexOf("\nstream\n") + 10;
    const content = value(await extract("pdf", bytes.fill(0xff, start, start + 20)));
    expect(content).toEqual(text("[page 1]\nOne", "text may be missing: 2."));
  });
});

describe("a Word file", () => {
  test("keeps every value of a table under its heading", async () => {
    const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${blockXml(text)}</w:tc>`;
    const merged = `<w:tbl><w:tr>${cell("A", '<w:vMerge w:val="restart"/>')}${cell("B", '<w:gridSpan w:val="2"/>')}</w:tr>
      <w:tr>${cell("", "<w:vMerge/>")}${cell("b1")}${cell("b2")}</w:tr></w:tbl>`;
    const content = value(await extract("docx", docx(["日本語 & <b>", [["a|b", "", "c"]], { xml: merged }])));
    expect(content).toEqual(text("日本語 & <b>\n| a\\|b |  | c |\n| A | B | ← B |\n| ↑ A | b1 | b2 |", "merged"));
  });

  test("shows headings, lists, notes, comments and tracked changes, and each page header once", async () => {
    const item = (text) =>
      `<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>${run(text)}</w:p>`;
    const xml = `<w:p><w:pPr><w:pStyle w:val="H2"/></w:pPr>${run("Terms")}</w:p>${item("First")}${blockXml("Aside")}${item("Second")}
      <w:p>${run("Pay ")}<w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins>${run("6")}</w:ins>
      <w:r><w:footnoteReference w:id="7"/></w:r><w:r><w:commentReference w:id="1"/></w:r></w:p>`;
    const bytes = docx([{ xml }], {
      "word/styles.xml": wordPart(
        "styles",
        '<w:style w:type="paragraph" w:styleId="H2"><w:name w:val="heading 2"/></w:style>',
      ),
      "word/numbering.xml": wordPart(
        "numbering",
        `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
      ),
      "word/footnotes.xml": wordPart("footnotes", `<w:footnote w:id="7">${blockXml("Net")}</w:footnote>`),
      "word/comments.xml": wordPart("comments", `<w:comment w:id="1" w:author="Sam">${blockXml("Why?")}</w:comment>`),
      "word/header1.xml": wordPart("hdr", blockXml("Draft")),
      "word/header2.xml": wordPart("hdr", blockXml("Draft")),
      "word/footer1.xml": wordPart("ftr", blockXml("Acme")),
    });
    expect(value(await extract("docx", bytes))).toEqual(
      text(
        "## Terms\n1. First\nAside\n2. Second\nPay [deleted: 5][inserted: 6][^1] [comment by Sam: Why?]\n[^1]: Net\n[page header: Draft]\n[page footer: Acme]",
        "numbers were recounted",
      ),
    );
  });

  test.each([
    ["an equation", docx(["Body", { xml: "<w:p><m:oMath/></w:p>" }]), "Equations", "Body\n[equation]"],
    ["a chart", docx(["Body"], { "word/charts/chart1.xml": "<chart/>" }), "charts", "Body"],
    ["a broken header", docx(["Body"], { "word/header1.xml": "<w:hdr><w:t>" }), "page header could not", "Body"],
  ])("says that it left out %s", async (_name, bytes, words, shown) => {
    expect(value(await extract("docx", bytes))).toEqual(text(shown, words));
  });

  test("marks a power and hidden text", async () => {
    const styled = (style, text) => `<w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r>`;
    const up = (text) => styled('<w:vertAlign w:val="superscript"/>', text);
    const xml = `<w:p>${run("10")}${up("-")}${up("6")}${run(" on the 2")}${up("nd")}${styled("<w:vanish/>", "!")}</w:p>`;
    expect(value(await extract("docx", docx([{ xml }])))).toEqual(text("10^-6 on the 2nd[hidden: !]"));
  });

  test("with no text says so", async () => {
    expect(value(await extract("docx", docx([])))).toEqual({ kind: "unread", reason: "This Word file holds no text." });
  });
});

describe("the worker", () => {
  test.each([
    ["pdf", "empty", Buffer.alloc(0)],
    ["pdf", "cut short", pdf(["Hello"]).subarray(0, 60)],
    ["docx", "cut short", docx(["Hello"]).subarray(0, 300)],
    ["docx", "malformed", docx([{ xml: "<w:p>" }])],
    ["docx", "a PDF", pdf(["Hello"])],
    ["xlsx", "malformed", xlsx({ A: "<row>" })],
    ["xlsx", "a Word file", docx(["Hello"])],
    ["pptx", "cut short", pptx([shape("Hello")]).subarray(0, 300)],
  ] as const)("refuses a %s that is %s", async (format, _name, bytes) => {
    expect(await extract(format, bytes)).toEqual(unreadable("damaged"));
  });

  test.each([
    ["xlsx", 8, 192],
    ["xlsx", 9, 192],
    ["docx", 1153, 15_000],
    ["pptx", 1152, 15_000],
  ] as const)("is not needed to say that a %s needs a password (its name at %d of %d)", async (format, at, size) => {
    const locked = Buffer.alloc(size + 1).subarray(1);
    locked.write("d0cf11e0a1b11ae1", "hex");
    locked.write("EncryptedPackage", at, "utf16le");
    const withoutTime = createExtractor({ ...LIMITS, timeoutMs: 0 });
    expect(await withoutTime(format, locked)).toEqual(unreadable("needs a password"));
  });

  test("cuts long text between characters, and says so", async () => {
    const short = createExtractor({ ...LIMITS, maxTextBytes: { ...LIMITS.maxTextBytes, docx: 1000 } });
    expect(value(await short("docx", docx(["語".repeat(400)])))).toEqual(text("語".repeat(333), "first 1 KB"));
  });

  test.each([
    ["pdf", (filler) => pdf([{ operators: filler }]), pdf(["Next"])],
    ["docx", (filler) => docx([], { "word/document.xml": filler }), docx(["Next"])],
  ] as const)("ends a %s bomb at the memory limit, and reads the next file", async (format, bomb, next) => {
    const small = createExtractor({ ...LIMITS, maxMemoryBytes: 250_000_000, maxRunning: 1 });
    const [first, second] = await Promise.all([small(format, bomb(Buffer.alloc(150e6, " "))), small(format, next)]);
    expect(first).toEqual(unreadable("250 MB of memory"));
    expect(value(second)).toEqual(text("Next"));
  });

  test("is stopped at the time limit, and a full queue is asked to retry", async () => {
    const hasty = createExtractor({ ...LIMITS, timeoutMs: 10, maxRunning: 1, maxWaiting: 1 });
    const late = unreadable("more than 0.01 s");
    const answers = await Promise.all([1, 2, 3].map(() => hasty("pdf", pdf(["Hello"]))));
    expect(answers).toEqual([late, late, fault("rate_limited", { retryAfterSeconds: 5 })]);
    expect(await hasty("pdf", pdf(["Hello"]))).toEqual(late);
  });
});

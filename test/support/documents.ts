import { deflateSync } from "node:zlib";
import { zipSync } from "fflate";
import { relationships } from "./office.js";

export interface PdfOptions {
  /** Asks for a password that nobody has. */
  locked?: boolean;
  /** Dictionaries in PDF's syntax, put on every page. */
  annotations?: string[];
}

/** A page is lines of Latin-1 text, or its own drawing operators. `/CJK` has a predefined CMap, and `/Hebrew` draws a to d as א to ד. */
export function pdf(pages: (string | { operators: string | Uint8Array })[], options: PdfOptions = {}): Buffer {
  const cjk = `<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<<
    /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /FontDescriptor << /FontName /HeiseiMin-W3 /Flags 6 >>
    /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>`;
  const hebrew = `<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /FirstChar 97 /LastChar 100 /Widths [500 500 500 500]
    /Encoding << /Differences [97 /afii57664 /afii57665 /afii57666 /afii57667] >> >>`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    `<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> /Hebrew ${hebrew} /CJK ${cjk} /Lost ${cjk.replace("UniJIS-UCS2-H", "Unknown-H")} >> >>`,
  ];
  for (const page of pages) {
    const operators = typeof page === "string" ? textOperators(page) : page.operators;
    const stream = deflateSync(typeof operators === "string" ? Buffer.from(operators, "latin1") : operators);
    objects.push(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources 3 0 R /Contents ${objects.length + 2} 0 R
        /Annots [${options.annotations?.join(" ") ?? ""}] >>`,
      `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${stream.toString("latin1")}\nendstream`,
    );
  }
  const key = `<${"ab".repeat(32)}>`;
  const lock = options.locked ? `/ID [${key} ${key}] /Encrypt ${objects.length + 1} 0 R` : "";
  if (lock) objects.push(`<< /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`);

  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${lock} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + trailer, "latin1");
}

/** A page holds 60 lines of about 100 characters. */
function textOperators(text: string): string {
  const lines = text.split("\n").map((line) => `(${line.replace(/[\\()]/g, "\\$&")}) Tj T*`);
  return `BT /F1 10 Tf 12 TL 36 756 Td ${lines.join(" ")} ET`;
}

export const JAPANESE_PAGE = { operators: "BT /CJK 10 Tf 36 700 Td <65e5672c> Tj ET" };

/** A page that only has a picture. */
export const SCANNED_PAGE = { operators: "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q" };

const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006";
const NAMESPACES = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="${OFFICE}/relationships" xmlns:m="${OFFICE}/math"`;

/** A paragraph, a table's rows, or WordprocessingML. */
export type Block = string | string[][] | { xml: string };

export const run = (text: string): string =>
  `<w:r><w:t xml:space="preserve">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</w:t></w:r>`;

export function blockXml(block: Block): string {
  if (typeof block === "string") return `<w:p>${run(block)}</w:p>`;
  if (!Array.isArray(block)) return block.xml;
  const rows = block.map((cells) => `<w:tr>${cells.map((cell) => `<w:tc>${blockXml(cell)}</w:tc>`).join("")}</w:tr>`);
  return `<w:tbl>${rows.join("")}</w:tbl>`;
}

export const wordPart = (root: string, xml: string): string => `<w:${root} ${NAMESPACES}>${xml}</w:${root}>`;

/** `parts` adds to the package's files, or replaces them. */
export function docx(blocks: Block[], parts: Record<string, string | Uint8Array> = {}): Buffer {
  const packages = "http://schemas.openxmlformats.org/package/2006";
  const links = Object.keys(parts).flatMap((name) => {
    const type = /^word\/.*?([a-z]+)\d*\.xml$/.exec(name)?.[1];
    return type ? [[type, `/${name}`]] : [];
  });
  const all = {
    "word/_rels/document.xml.rels": relationships(...links),
    "[Content_Types].xml": `<Types xmlns="${packages}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    "_rels/.rels": `<Relationships xmlns="${packages}/relationships"><Relationship Id="r1" Type="${OFFICE}/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
    "word/document.xml": wordPart("document", `<w:body>${blocks.map(blockXml).join("")}</w:body>`),
    ...parts,
  };
  const files = Object.entries(all).map(([name, part]) => [name, typeof part === "string" ? Buffer.from(part) : part]);
  return Buffer.from(zipSync(Object.fromEntries(files), { level: 1, mtime: "2026-01-01" }));
}

/** One pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

import { zipSync } from "fflate";

const TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const NAMESPACES = `xmlns:r="${TYPES}" xmlns:a="urn:a" xmlns:p="urn:p"`;

export const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Each is a type and a target, and their ids are r0, r1 and so on. */
export const relationships = (...links: string[][]): string =>
  `<Relationships>${links
    .map(([type, target], at) => {
      const mode = target.startsWith("https:") ? 'TargetMode="External"' : "";
      return `<Relationship Id="r${at}" Type="${TYPES}/${type}" Target="${target}" ${mode}/>`;
    })
    .join("")}</Relationships>`;

export const zip = (entries: Record<string, string | Uint8Array>): Buffer =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(entries).map(([name, data]) => [name, Buffer.from(data)])), {
      level: 1,
      mtime: "2026-01-01",
    }),
  );

const rowsXml = (rows: string[][]): string =>
  `<sheetData>${rows
    .map((row) => `<row>${row.map((cell) => `<c t="inlineStr"><is><t>${escaped(cell)}</t></is></c>`).join("")}</row>`)
    .join("")}</sheetData>`;

/** A sheet is rows of text, or its own XML. One whose name starts with a dot is hidden. */
export function xlsxEntries(
  sheets: Record<string, string[][] | string>,
  { strings = "", styles = "", head = "" } = {},
) {
  const list = Object.entries(sheets);
  const tags = list.map(
    ([name], at) => `<sheet name="${name}" ${name.startsWith(".") ? 'state="veryHidden"' : ""} r:id="r${at}"/>`,
  );
  return {
    "_rels/.rels": relationships(["officeDocument", "xl/workbook.xml"]),
    "xl/workbook.xml": `<workbook ${NAMESPACES}>${head}<sheets>${tags.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(
      ...list.map((_, at) => ["worksheet", `/xl/worksheets/sheet${at}.xml`]),
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ),
    "xl/sharedStrings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet>${styles}</styleSheet>`,
    ...Object.fromEntries(
      list.map(([, sheet], at) => [
        `xl/worksheets/sheet${at}.xml`,
        `<worksheet ${NAMESPACES}>${typeof sheet === "string" ? sheet : rowsXml(sheet)}</worksheet>`,
      ]),
    ),
  };
}

export const xlsx = (...args: Parameters<typeof xlsxEntries>): Buffer => zip(xlsxEntries(...args));

export const paragraph = (text: string): string => `<a:p><a:r><a:t>${escaped(text)}</a:t></a:r></a:p>`;

export const shape = (text: string, properties = ""): string =>
  `<p:sp><p:nvSpPr>${properties}</p:nvSpPr><p:txBody>${paragraph(text)}</p:txBody></p:sp>`;

export const slidePart = (root: string, xml: string, attributes = ""): string =>
  `<p:${root} ${NAMESPACES} ${attributes}><p:cSld><p:spTree>${xml}</p:spTree></p:cSld></p:${root}>`;

/** The entries are numbered backwards, as after slides have been moved: the last slide is `slide1.xml`. */
export function pptxEntries(slides: string[]) {
  const name = (at: number) => `slides/slide${slides.length - at}.xml`;
  const ids = slides.map((_, at) => `<p:sldId id="${256 + at}" r:id="r${at}"/>`).join("");
  return {
    "_rels/.rels": relationships(["officeDocument", "ppt/presentation.xml"]),
    "ppt/presentation.xml": `<p:presentation ${NAMESPACES}><p:sldIdLst>${ids}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relationships(...slides.map((_, at) => ["slide", name(at)])),
    ...Object.fromEntries(slides.map((xml, at) => [`ppt/${name(at)}`, slidePart("sld", xml)])),
  };
}

export const pptx = (slides: string[], entries = {}): Buffer => zip({ ...pptxEntries(slides), ...entries });

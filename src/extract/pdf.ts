import { getDocumentProxy } from "unpdf";
import type { Extracted } from "./job.js";

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;

/** The part of PDF.js's annotations that a reader sees, or can follow. */
interface Annotation {
  subtype?: string;
  url?: string;
  fieldName?: string;
  fieldValue?: string | string[] | null;
  contentsObj?: { str: string };
}

const MAX_NAMED_PAGES = 20;

function annotationLine({ subtype, url, fieldName, fieldValue, contentsObj }: Annotation, text: string): string {
  if (subtype === "Link") return url && !text.includes(url) ? `[link: ${url}]` : "";
  if (subtype === "Widget") return fieldValue?.length ? `[field ${fieldName}: ${[fieldValue].flat().join(", ")}]` : "";
  return contentsObj?.str ? `[comment: ${contentsObj.str}]` : "";
}

async function readPage(page: Page): Promise<{ text: string; extras: string[] }> {
  const { items } = await page.getTextContent();
  const text = items
    .map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : ""))
    .join("")
    .trim();
  const annotations: Annotation[] = await page.getAnnotations();
  page.cleanup();
  return { text, extras: [...new Set(annotations.map((annotation) => annotationLine(annotation, text)))] };
}

function blankPages(numbers: number[], pageCount: number): string[] {
  if (numbers.length === 0) return [];
  if (numbers.length === pageCount) {
    return ["This PDF has no text layer: it is probably a scan. Ask for a copy that has been through OCR."];
  }
  const more = numbers.length > MAX_NAMED_PAGES ? ` and ${numbers.length - MAX_NAMED_PAGES} more` : "";
  return [`Pages with no text layer, blank or scanned: ${numbers.slice(0, MAX_NAMED_PAGES).join(", ")}${more}.`];
}

/** Stops after the page that passes `maxTextBytes`. */
export async function readPdf(bytes: Uint8Array, maxTextBytes: number): Promise<Extracted> {
  // PDF.js refuses a Buffer.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const pages: string[] = [];
  const blank: number[] = [];
  for (let number = 1, textBytes = 0; number <= pdf.numPages && textBytes <= maxTextBytes; number++) {
    const { text, extras } = await readPage(await pdf.getPage(number));
    if (text === "") blank.push(number);
    const body = [text, ...extras].filter(Boolean).join("\n");
    if (body === "") continue;
    pages.push(pdf.numPages > 1 ? `[page ${number}]\n${body}` : body);
    textBytes += Buffer.byteLength(body);
  }
  return { text: pages.join("\n\n"), omitted: blankPages(blank, pdf.numPages) };
}

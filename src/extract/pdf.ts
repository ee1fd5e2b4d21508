import { createRequire } from "node:module";
import { dirname } from "node:path";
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
/** The warnings with which PDF.js skips text: a font that it cannot decode, or a damaged stream. */
const LOSS = /loadFont|is not available|Invalid stream|getTextContent - ignoring|getContentStream - ignoring/;

/** The folder of PDF.js's character maps, which many Chinese, Japanese and Korean PDFs need. The build copies it. */
function characterMaps(): string {
  const licence = import.meta.url.endsWith(".ts") ? "pdfjs-dist/cmaps/LICENSE" : "#cmaps/LICENSE";
  return `${dirname(createRequire(import.meta.url).resolve(licence))}/`;
}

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

function naming(words: string, numbers: number[]): string[] {
  if (numbers.length === 0) return [];
  const more = numbers.length > MAX_NAMED_PAGES ? ` and ${numbers.length - MAX_NAMED_PAGES} more` : "";
  return [`${words}: ${numbers.slice(0, MAX_NAMED_PAGES).join(", ")}${more}.`];
}

/** Stops after the page that passes `maxTextBytes`. It takes over `console.warn`, so only a worker may call it. */
export async function readPdf(bytes: Uint8Array, maxTextBytes: number): Promise<Extracted> {
  let number = 1;
  const lossy = new Set<number>();
  // PDF.js has no other way to tell of what it skips.
  console.warn = (warning: string): void => {
    if (LOSS.test(warning)) lossy.add(number);
  };
  // PDF.js refuses a Buffer.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    verbosity: 1,
    cMapUrl: characterMaps(),
    cMapPacked: true,
    standardFontDataUrl: undefined,
  });
  const pages: string[] = [];
  const blank: number[] = [];
  for (let textBytes = 0; number <= pdf.numPages && textBytes <= maxTextBytes; number++) {
    const page = await pdf
      .getPage(number)
      .then(readPage)
      .catch(() => undefined);
    if (!page) lossy.add(number);
    const { text = "", extras = [] } = page ?? {};
    if (text === "" && !lossy.has(number)) blank.push(number);
    const body = [text, ...extras].filter(Boolean).join("\n");
    if (body === "") continue;
    pages.push(pdf.numPages > 1 ? `[page ${number}]\n${body}` : body);
    textBytes += Buffer.byteLength(body);
  }
  const omitted = [
    // PDF.js warns of a font once, however many pages use it.
    ...naming("This PDF has damage or a font that cannot be decoded. From these pages on, text may be missing", [
      ...lossy,
    ]),
    ...(blank.length > 0 && blank.length === pdf.numPages && lossy.size === 0
      ? ["This PDF has no text layer: it is probably a scan. Ask for a copy that has been through OCR."]
      : naming("Pages with no text layer, blank or scanned", blank)),
  ];
  return { text: pages.join("\n\n"), omitted };
}

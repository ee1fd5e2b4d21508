import { createRequire } from "node:module";
import { dirname } from "node:path";
import { getDocumentProxy } from "unpdf";
import { type Extracted, ReadError } from "./job.js";
import { byAuthor, labelled } from "./marks.js";
import { type Drawing, type Page, readDrawing, type Stroke, strokeThrough } from "./pdf-drawing.js";
import { readLines } from "./pdf-lines.js";

/** The part of PDF.js's annotations that a reader sees, or can follow. */
interface Annotation {
  subtype?: string;
  url?: string;
  fieldName?: string;
  fieldValue?: string | string[] | null;
  contentsObj?: { str: string };
  /** A comment's author. */
  titleObj?: { str: string };
  rect: number[];
  quadPoints?: Float32Array | null;
}

const MAX_NAMED_PAGES = 20;
/** Finding drawn lines takes longer than reading the text, and must not cost a long document its time limit. */
const MAX_DRAWING_MS = 4000;
/** The warnings with which PDF.js skips text: a font that it cannot decode, or a damaged stream. */
const LOSS = /loadFont|is not available|Invalid stream|getTextContent - ignoring|getContentStream - ignoring/;

/** The folder of PDF.js's character maps, which many Chinese, Japanese and Korean PDFs need. The build copies it. */
function characterMaps(): string {
  const licence = import.meta.url.endsWith(".ts") ? "pdfjs-dist/cmaps/LICENSE" : "#cmaps/LICENSE";
  return `${dirname(createRequire(import.meta.url).resolve(licence))}/`;
}

function annotationLine(annotation: Annotation, text: string): string {
  const { subtype, url, fieldName, fieldValue, contentsObj, titleObj } = annotation;
  if (subtype === "Link") return url && !text.includes(url) ? `[link: ${url}]` : "";
  if (subtype === "Widget") return fieldValue?.length ? `[field ${fieldName}: ${[fieldValue].flat().join(", ")}]` : "";
  // A popup repeats the comment that it belongs to.
  return subtype === "Popup" ? "" : labelled(byAuthor("comment", titleObj?.str), contentsObj?.str ?? "");
}

/** A reviewer's strike-out has four corners for each line of text that it covers. */
function strikeOuts({ subtype, quadPoints, rect }: Annotation, page: Page): Stroke[] {
  if (subtype !== "StrikeOut") return [];
  const corners = [...(quadPoints ?? [])];
  const areas = corners.flatMap((x, at) => (at % 8 === 0 ? [[x, ...[1, 6, 7].map((n) => corners[at + n] ?? 0)]] : []));
  return (quadPoints ? areas : [rect]).map((area) => strokeThrough(area, page.getViewport({ scale: 1 }).transform));
}

async function readPage(
  page: Page,
  drawing: Drawing,
): Promise<{ text: string; hasColumns: boolean; extras: string[] }> {
  const annotations: Annotation[] = await page.getAnnotations();
  const strokes = [...drawing.strokes, ...annotations.flatMap((annotation) => strikeOuts(annotation, page))];
  const lines = await readLines(page, { ...drawing, strokes });
  page.cleanup();
  return { ...lines, extras: [...new Set(annotations.map((annotation) => annotationLine(annotation, lines.text)))] };
}

function pagesNote(words: string, numbers: number[]): string[] {
  if (numbers.length === 0) return [];
  const more = numbers.length > MAX_NAMED_PAGES ? ` and ${numbers.length - MAX_NAMED_PAGES} more` : "";
  return [`${words}: ${numbers.slice(0, MAX_NAMED_PAGES).join(", ")}${more}.`];
}

/** Stops after the page that passes `maxTextBytes`. It takes over `console.warn`, so only a worker may call it. */
export async function readPdf(bytes: Uint8Array, maxTextBytes: number): Promise<Extracted> {
  let number = 1;
  const [lossy, withoutDrawing] = [new Set<number>(), new Set<number>()];
  // PDF.js has no other way to tell of what it skips.
  console.warn = (warning: string): void => {
    if (LOSS.test(warning)) lossy.add(number);
    if (warning.includes("getOperatorList - ignoring")) withoutDrawing.add(number);
  };
  // PDF.js refuses a Buffer.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    verbosity: 1,
    cMapUrl: characterMaps(),
    cMapPacked: true,
    standardFontDataUrl: undefined,
    // No picture is decoded.
    maxImageSize: 0,
  }).catch((error: Error) => {
    throw error.name === "PasswordException" ? new ReadError("password") : error;
  });
  const pages: string[] = [];
  const [blank, withColumns]: [number[], number[]] = [[], []];
  let drawingMs = 0;
  async function drawingOf(page: Page): Promise<Drawing> {
    const startedAtMs = performance.now();
    const drawing = drawingMs < MAX_DRAWING_MS ? await readDrawing(page).catch(() => undefined) : undefined;
    drawingMs += performance.now() - startedAtMs;
    if (!drawing) withoutDrawing.add(number);
    return drawing ?? { strokes: [], widths: new Map() };
  }
  for (let textBytes = 0; number <= pdf.numPages && textBytes <= maxTextBytes; number++) {
    const page = await pdf
      .getPage(number)
      .then(async (each) => readPage(each, await drawingOf(each)))
      .catch(() => undefined);
    if (!page) lossy.add(number);
    if (page?.hasColumns) withColumns.push(number);
    const { text = "", extras = [] } = page ?? {};
    if (text === "" && !lossy.has(number)) blank.push(number);
    const body = [text, ...extras].filter(Boolean).join("\n");
    if (body === "") continue;
    pages.push(pdf.numPages > 1 ? `[page ${number}]\n${body}` : body);
    textBytes += Buffer.byteLength(body);
  }
  const omitted = [
    // PDF.js warns of a font once, however many pages use it.
    ...pagesNote("This PDF has damage or a font that cannot be decoded. From these pages on, text may be missing", [
      ...lossy,
    ]),
    ...(blank.length > 0 && blank.length === pdf.numPages && lossy.size === 0
      ? ["This PDF has no text layer: it is probably a scan. Ask for a copy that has been through OCR."]
      : pagesNote("Pages with no text layer, blank or scanned", blank)),
    ...pagesNote(
      "A PDF does not record a table's columns. On these pages a value may not be under its heading",
      withColumns,
    ),
    ...pagesNote(
      "Pages on which struck-out text may not be marked",
      [...withoutDrawing].filter((page) => !lossy.has(page)),
    ),
  ];
  return { text: pages.join("\n\n"), omitted };
}

import type { Extracted } from "./job.js";
import { type Box, inReadingOrder } from "./layout.js";
import { byAuthor, image, labelled, markedText, type TextRun } from "./marks.js";
import { child, descendants, type Element, EMBEDDED_TYPES, isTrue, MAX_LIST_LEVEL, OfficeFile } from "./office.js";
import { Table } from "./table.js";

const UNREAD = "Charts and embedded documents were not read, and a diagram shows only its words.";
/** Placeholders that every slide repeats. */
const REPEATED = new Set(["sldNum", "sldImg"]);
const FOOTERS = new Set(["ftr", "dt"]);
const SHAPES = ["sp", "pic", "graphicFrame", "grpSp", "cxnSp"];

interface Deck {
  file: OfficeFile;
  width: number;
  height: number;
  /** The names of those who commented, by id. */
  authors: Map<string | undefined, string | undefined>;
  /** The placeholders of each layout that has been read, followed by those of its master. */
  layouts: Map<string | undefined, Element[][]>;
  omitted: Set<string>;
}

/** One XML entry of the deck, such as a slide or its notes. */
interface Part {
  deck: Deck;
  path: string;
}

/** A shape's first child holds its name, whether it is hidden, and which placeholder it fills. */
const about = (shape: Element, name: "cNvPr" | "ph"): Element["attributes"] | undefined =>
  descendants(shape.children[0], name)[0]?.attributes;

const roleOf = (shape: Element): string => about(shape, "ph")?.type?.replace("ctrTitle", "title") ?? "body";

function paragraph(element: Element, { deck, path }: Part): string {
  const runs = descendants(element, "r", "fld", "br").flatMap((run): TextRun[] => {
    if (run.name === "br") return [{ text: "\n" }];
    const text = child(run, "t")?.text ?? "";
    const { strike = "noStrike", baseline = "" } = child(run, "rPr")?.attributes ?? {};
    const link = deck.file.linkOf(path, descendants(run, "hlinkClick")[0]);
    return [
      { text, isStruck: strike !== "noStrike", isRaised: Number.parseInt(baseline, 10) > 0 },
      { text: link?.type === "hyperlink" && link.target !== text ? ` (${link.target})` : "" },
    ];
  });
  const level = Math.max(0, Math.min(Number(child(element, "pPr")?.attributes.lvl) || 0, MAX_LIST_LEVEL));
  return "  ".repeat(level) + markedText(runs);
}

/** A slide's table has a cell at every position, even where a merged one covers it. */
function tableText(element: Element, part: Part): string {
  const table = new Table(part.deck.omitted);
  for (const [top, row] of descendants(element, "tr").entries()) {
    for (const [left, cell] of descendants(row, "tc").entries()) {
      const { rowSpan = "1", gridSpan = "1", hMerge, vMerge } = cell.attributes;
      table.set(top, left, textOf(cell, part));
      if (isTrue(hMerge) || isTrue(vMerge)) continue;
      table.merge({ top, left, bottom: top + Number(rowSpan) - 1, right: left + Number(gridSpan) - 1 });
    }
  }
  return [...table.lines()].join("\n");
}

const textOf = (element: Element, part: Part): string =>
  descendants(element, "p", "tbl")
    .map((each) => (each.name === "p" ? paragraph(each, part) : tableText(each, part)))
    .filter((text) => text.trim() !== "")
    .join("\n");

function frameOf(shape: Element | undefined): Omit<Box, "text"> | undefined {
  const frame = child(child(shape, "spPr") ?? child(shape, "grpSpPr") ?? shape, "xfrm");
  const { x, y, cx, cy } = { ...child(frame, "off")?.attributes, ...child(frame, "ext")?.attributes };
  const box = { x: Number(x), y: Number(y), width: Number(cx), height: Number(cy) };
  if (!Object.values(box).every(Number.isFinite)) return undefined;
  // Angles are in 60,000ths of a degree. A box on its side has turned about its middle.
  if (Math.round(Number(frame?.attributes.rot ?? 0) / 60_000 / 90) % 2 === 0) return box;
  const shift = (box.width - box.height) / 2;
  return { x: box.x + shift, y: box.y - shift, width: box.height, height: box.width };
}

/** A placeholder that was never moved stands where the slide's layout has it, or else the layout's master. */
function inheritedFrame(shape: Element, { deck: { file, layouts }, path }: Part): Omit<Box, "text"> | undefined {
  const placeholder = about(shape, "ph");
  const layout = file.targetOf(path, "slideLayout");
  if (!placeholder || layout === undefined) return undefined;
  if (!layouts.has(layout)) {
    const entries = [layout, file.targetOf(layout, "slideMaster")];
    const placeholders = entries.map((entry) => file.all(entry, "sp").filter((each) => about(each, "ph")));
    layouts.set(layout, placeholders);
  }
  const [inLayout = [], inMaster = []] = layouts.get(layout) ?? [];
  return (
    frameOf(inLayout.find((each) => about(each, "ph")?.idx === placeholder.idx)) ??
    frameOf(inMaster.find((each) => roleOf(each) === roleOf(shape)))
  );
}

function shapeText(shape: Element, part: Part): string {
  if (REPEATED.has(roleOf(shape))) return "";
  if (shape.name === "pic") return image(about(shape, "cNvPr")?.descr);
  return shape.name === "grpSp" ? shapesText(shape, part) : textOf(shape, part);
}

/** The title first, then the shapes by position. A file lists them in the order in which they were added. */
function shapesText(parent: Element, part: Part): string {
  const [titles, boxes, others]: [string[], Box[], string[]] = [[], [], []];
  const { width, height } = part.deck;
  // `Fallback` holds the same shapes again, for older programs.
  for (const shape of descendants(parent, ...SHAPES, "Fallback").filter(({ name }) => name !== "Fallback")) {
    const text = shapeText(shape, part);
    if (text === "") continue;
    const frame = frameOf(shape) ?? inheritedFrame(shape, part);
    // The members of a group have coordinates of their own.
    const isOutside =
      parent.name !== "grpSp" &&
      frame &&
      (frame.x >= width || frame.y >= height || frame.x + frame.width < 0 || frame.y + frame.height < 0);
    if (isTrue(about(shape, "cNvPr")?.hidden)) others.push(labelled("hidden", text));
    else if (isOutside) others.push(labelled("off the slide", text));
    else if (roleOf(shape) === "title") titles.push(text);
    else if (frame && !FOOTERS.has(roleOf(shape))) boxes.push({ ...frame, text });
    else others.push(text);
  }
  return [...titles, ...inReadingOrder(boxes), ...others].join("\n");
}

/** An older comment holds plain text. A newer one holds paragraphs, and its replies. */
function commentLines(comment: Element, part: Part): string[] {
  const body = child(comment, "txBody");
  const text = body ? textOf(body, part) : (child(comment, "text")?.text ?? "");
  const label = byAuthor("comment", part.deck.authors.get(comment.attributes.authorId));
  return [labelled(label, text), ...descendants(comment, "reply").flatMap((reply) => commentLines(reply, part))];
}

function readSlide(deck: Deck, path: string, number: number): string {
  const [slide] = deck.file.all(path, "sld");
  if (!slide) throw new Error("A slide's entry holds no slide.");
  const links = deck.file.relationships(path);
  if (links.some(({ type }) => EMBEDDED_TYPES.includes(type))) deck.omitted.add(UNREAD);
  const linked = (type: string, name: string, read: (element: Element, part: Part) => string | string[]): string[] =>
    links
      .filter((link) => link.type === type)
      .flatMap(({ target }) => deck.file.all(target, name).flatMap((element) => read(element, { deck, path: target })));
  const lines = [
    `[${isTrue(slide.attributes.show ?? "1") ? "" : "hidden "}slide ${number}]`,
    shapesText(slide, { deck, path }),
    ...linked("diagramData", "dataModel", textOf),
    ...linked("notesSlide", "notes", (notes, part) => labelled("notes", shapesText(notes, part))),
    ...linked("comments", "cm", commentLines),
  ];
  return lines.filter(Boolean).join("\n");
}

/** Slides come in the presentation's order, which the names of their entries need not follow. */
export function readPptx(bytes: Uint8Array): Extracted {
  const file = new OfficeFile(bytes);
  const { path, root } = file.main("presentation");
  const people = ["commentAuthors", "authors"].flatMap((type) => file.related(path, type, "cmAuthor", "author"));
  const authors = new Map(people.map(({ attributes }) => [attributes.id, attributes.name]));
  const { cx, cy } = child(root, "sldSz")?.attributes ?? {};
  const deck: Deck = { file, width: Number(cx), height: Number(cy), authors, layouts: new Map(), omitted: new Set() };
  const slides = descendants(child(root, "sldIdLst"), "sldId").map((element, index) => {
    const slidePath = file.linkOf(path, element)?.target;
    if (slidePath === undefined) throw new Error("A slide has no entry.");
    return readSlide(deck, slidePath, index + 1);
  });
  return { text: slides.join("\n\n"), omitted: [...deck.omitted] };
}

import type { Extracted } from "./job.js";
import {
  child,
  descendants,
  type Element,
  isTrue,
  linkedFrom,
  OfficeFile,
  type Relationship,
  raised,
  targetOfType,
} from "./office.js";
import { tableRow } from "./table.js";

const UNREAD = "Charts and embedded documents were not read, and a diagram shows only its words.";
const UNREAD_TYPES = new Set(["chart", "chartEx", "diagramData", "oleObject", "package"]);
/** Placeholders that every slide repeats. */
const REPEATED = new Set(["sldNum", "sldImg"]);
const MAX_LIST_LEVEL = 8;

const isRaised = (run: Element | undefined): boolean =>
  Number.parseInt(child(run, "rPr")?.attributes.baseline ?? "", 10) > 0;

function paragraph(element: Element, links: Relationship[]): string {
  const runs = descendants(element, "r", "fld", "br").map((run, index, all) => {
    if (run.name === "br") return "\n";
    const plain = child(run, "t")?.text ?? "";
    const text = isRaised(run) && !isRaised(all[index - 1]) ? raised(plain) : plain;
    const link = linkedFrom(links, descendants(run, "hlinkClick")[0]);
    return link?.type === "hyperlink" && link.target !== text ? `${text} (${link.target})` : text;
  });
  const level = Math.max(0, Math.min(Number(child(element, "pPr")?.attributes.lvl) || 0, MAX_LIST_LEVEL));
  return "  ".repeat(level) + runs.join("");
}

/** The lines of a slide or of any shape on it, in the order in which they are drawn. */
function linesOf(element: Element, links: Relationship[]): string[] {
  const inner = (parent: Element): string[] => parent.children.flatMap((each) => linesOf(each, links));
  switch (element.name) {
    case "p":
      return [paragraph(element, links)].filter((text) => text.trim() !== "");
    case "tr":
      return [tableRow(descendants(element, "tc").map((cell) => inner(cell).join("\n")))];
    case "pic": {
      const description = descendants(element, "cNvPr")[0]?.attributes.descr;
      return [description ? `[image: ${description}]` : "[image]"];
    }
    case "sp": {
      if (REPEATED.has(descendants(element, "ph")[0]?.attributes.type ?? "")) return [];
      const lines = inner(element);
      const isHidden = lines.length > 0 && isTrue(descendants(element, "cNvPr")[0]?.attributes.hidden);
      return isHidden ? [`[hidden: ${lines.join("\n")}]`] : lines;
    }
    // The same content again, for older programs.
    case "Fallback":
      return [];
    default:
      return inner(element);
  }
}

function readSlide(file: OfficeFile, path: string, number: number): { text: string; hasUnread: boolean } {
  const [slide] = file.all(path, "sld");
  if (!slide) throw new Error("A slide's entry holds no slide.");
  const links = file.relationships(path);
  const entries = (type: string): string[] => links.filter((link) => link.type === type).map(({ target }) => target);
  const linesIn = (entry: string, root: string): string[] =>
    file.all(entry, root).flatMap((element) => linesOf(element, file.relationships(entry)));
  const notesPath = targetOfType(links, "notesSlide");
  const notes = notesPath === undefined ? [] : linesIn(notesPath, "notes");
  const comments = entries("comments").flatMap((entry) => file.all(entry, "cm"));
  const isHidden = !isTrue(slide.attributes.show ?? "1");
  const lines = [
    `[${isHidden ? "hidden " : ""}slide ${number}]`,
    ...linesOf(slide, links),
    ...entries("diagramData").flatMap((entry) => linesIn(entry, "dataModel")),
    ...(notes.length > 0 ? [`[notes: ${notes.join("\n")}]`] : []),
    ...comments.map((comment) => `[comment: ${child(comment, "text")?.text ?? linesOf(comment, []).join("\n")}]`),
  ];
  return { text: lines.join("\n"), hasUnread: links.some(({ type }) => UNREAD_TYPES.has(type)) };
}

/** Slides come in the presentation's order, which the names of their entries need not follow. */
export function readPptx(bytes: Uint8Array): Extracted {
  const file = new OfficeFile(bytes);
  const { path, root } = file.main("presentation");
  const links = file.relationships(path);
  const slides = descendants(child(root, "sldIdLst"), "sldId").map((element, index) => {
    const slidePath = linkedFrom(links, element)?.target;
    if (slidePath === undefined) throw new Error("A slide has no entry.");
    return readSlide(file, slidePath, index + 1);
  });
  const omitted = slides.some(({ hasUnread }) => hasUnread) ? [UNREAD] : [];
  return { text: slides.map(({ text }) => text).join("\n\n"), omitted };
}

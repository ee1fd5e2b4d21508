import { hex } from "dingbat-to-unicode";
import { byAttribute, isOn, Numbering, setting, styleChain } from "./docx-styles.js";
import type { Extracted } from "./job.js";
import { byAuthor, image, labelled, markedText, type TextRun } from "./marks.js";
import { attribute, child, descendants, type Element, EMBEDDED_TYPES, OfficeFile } from "./office.js";
import { type Merge, Table } from "./table.js";

const UNREAD = "Equations, charts, diagrams and embedded documents were not read.";
const RECOUNTED = "Automatic numbers were recounted, and may differ from Word's.";
const MAX_COLUMNS = 63;
const CHARACTERS = new Map(Object.entries({ tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));
const CHANGES = new Map(
  Object.entries({ ins: "inserted", del: "deleted", moveTo: "moved here", moveFrom: "moved away" }),
);

/** What text inherits from the elements around it: their formatting, the nearest first, and any tracked change. */
interface Look {
  styles: (Element | undefined)[];
  change?: string;
}

/** The address in a field such as `HYPERLINK "https://example.com"`. */
const linkInField = (field = ""): string | undefined => /^\s*HYPERLINK\s+"([^"]+)"/.exec(field)?.[1];

const columnCount = (properties: Element | undefined, name: string): number =>
  Math.max(0, Math.min(Math.trunc(Number(setting(properties, name))) || 0, MAX_COLUMNS));

/** Reads the parts of one document: its body, and then its notes, page headers and footers. */
class WordReader {
  readonly omitted = new Set<string>();
  readonly #file: OfficeFile;
  readonly #path: string;
  readonly #styles: Map<string | undefined, Element>;
  readonly #numbering: Numbering;
  /** Footnotes, endnotes and comments, by kind and id. */
  readonly #asides = new Map<string, { element: Element; part: string }>();
  readonly #footnotes: string[] = [];
  /** The instruction of each field that is open. Fields nest, and can span paragraphs. */
  readonly #fields: string[] = [];
  /** The ids of the comments on the text that is being read. */
  readonly #openComments = new Set<string | undefined>();

  constructor(bytes: Uint8Array) {
    this.#file = new OfficeFile(bytes);
    this.#path = this.#file.targetOf("", "officeDocument") ?? "word/document.xml";
    this.#styles = byAttribute(this.#file.related(this.#path, "styles", "style"), "styleId");
    this.#styles.delete(undefined);
    this.#numbering = new Numbering(this.#file.related(this.#path, "numbering", "numbering")[0]);
    for (const kind of ["footnote", "endnote", "comment"]) {
      const part = this.#file.targetOf(this.#path, `${kind}s`);
      for (const element of this.#file.all(part, kind)) {
        this.#asides.set(`${kind}Reference ${attribute(element, "id")}`, { element, part: part ?? "" });
      }
    }
  }

  read(): string {
    const body = this.#part(this.#path, "document");
    const margins = new Set<string>();
    for (const { type, target } of this.#file.relationships(this.#path)) {
      if ([...EMBEDDED_TYPES, "aFChunk"].includes(type)) this.omitted.add(UNREAD);
      if (type !== "header" && type !== "footer") continue;
      try {
        margins.add(labelled(`page ${type}`, this.#part(target, type === "header" ? "hdr" : "ftr")));
      } catch {
        this.omitted.add(`A page ${type} could not be read.`);
      }
    }
    return [body, ...this.#footnotes, ...margins].filter(Boolean).join("\n").trim();
  }

  #part(path: string, expectedRoot: string): string {
    const lines: string[] = [];
    const root = this.#file.forEach(path, ["p", "tbl"], (element) => lines.push(this.#textOf(element, path)));
    if (root !== expectedRoot) throw new Error(`The part holds no ${expectedRoot}.`);
    return lines.filter(Boolean).join("\n");
  }

  #textIn(parent: Element, part: string): string {
    const lines = descendants(parent, "p", "tbl").map((element) => this.#textOf(element, part));
    return lines.filter(Boolean).join("\n");
  }

  /** The text of a paragraph or a table. */
  #textOf(element: Element, part: string): string {
    if (element.name === "tbl") return this.#table(element, part);
    const own = child(element, "pPr");
    const styles = styleChain(this.#styles, setting(own, "pStyle"));
    const item = this.#numbering.next([own, ...styles.map((s) => child(s, "pPr"))].map((p) => child(p, "numPr")));
    const text = markedText(this.#runs(element, part, { styles: styles.map((style) => child(style, "rPr")) }));
    if (text.trim() === "") return "";
    if (item && item.label !== "-") this.omitted.add(RECOUNTED);
    const heading = /^heading ([1-6])$/i.exec(setting(styles[0], "name") ?? "")?.[1];
    const start = heading ? `${"#".repeat(Number(heading))} ` : "  ".repeat(item?.depth ?? 0);
    return `${start}${item ? `${item.label} ` : ""}${text}`;
  }

  #runs(parent: Element, part: string, look: Look): TextRun[] {
    return parent.children.flatMap((element): TextRun[] => {
      const inner = (changes?: Partial<Look>): TextRun[] => this.#runs(element, part, { ...look, ...changes });
      const change = CHANGES.get(element.name);
      if (change) return inner({ change: byAuthor(change, attribute(element, "author")) });
      switch (element.name) {
        case "r": {
          const own = child(element, "rPr");
          const inherited = styleChain(this.#styles, setting(own, "rStyle")).map((style) => child(style, "rPr"));
          return inner({ styles: [own, ...inherited, ...look.styles] });
        }
        case "hyperlink":
        case "fldSimple": {
          const runs = inner();
          const url = this.#file.linkOf(part, element)?.target ?? linkInField(attribute(element, "instr"));
          return url && url !== markedText(runs) ? [...runs, { text: ` (${url})` }] : runs;
        }
        case "commentRangeStart":
          this.#openComments.add(attribute(element, "id"));
          return [];
        case "commentRangeEnd":
          this.#openComments.delete(attribute(element, "id"));
          return [];
        case "commentReference":
          this.#openComments.delete(attribute(element, "id"));
          return [{ text: this.#aside(element) }];
        // Settings, a phonetic guide, and the same content again for older programs.
        case "pPr":
        case "rPr":
        case "sdtPr":
        case "rt":
        case "Fallback":
          return [];
        default: {
          const text = this.#content(element, part);
          const isCommented = part === this.#path && this.#openComments.size > 0;
          return text === undefined ? inner() : [styled(text, look, isCommented)];
        }
      }
    });
  }

  /** Returns undefined for an element that only holds others. */
  #content(element: Element, part: string): string | undefined {
    switch (element.name) {
      case "t":
      case "delText":
        return element.text;
      case "sym":
        return hex(attribute(element, "font") ?? "", attribute(element, "char")?.slice(-2) ?? "")?.string ?? "\ufffd";
      case "footnoteReference":
      case "endnoteReference":
        return this.#aside(element);
      case "instrText":
        this.#fields.push((this.#fields.pop() ?? "") + element.text);
        return "";
      case "fldChar":
        return this.#fieldEdge(element);
      case "oMath":
        this.omitted.add(UNREAD);
        return "[equation]";
      case "txbxContent":
        return `\n${this.#textIn(element, part)}\n`;
      case "drawing":
      case "pict": {
        const has = (...names: string[]): boolean => descendants(element, ...names).length > 0;
        if (has("txbxContent") || !has("pic", "imagedata")) return undefined;
        const { descr, title } = descendants(element, "docPr")[0]?.attributes ?? {};
        return image(descr || title);
      }
      default:
        return CHARACTERS.get(element.name);
    }
  }

  /** A field starts with its form control, if it has one, and a link's address follows its end. */
  #fieldEdge(edge: Element): string {
    const type = attribute(edge, "fldCharType");
    if (type === "begin") this.#fields.push("");
    const url = type === "end" && linkInField(this.#fields.pop());
    if (url) return ` (${url})`;
    const [box] = descendants(edge, "checkBox");
    if (box) return isOn([box], child(box, "checked") ? "checked" : "default") ? "[x]" : "[ ]";
    const [menu] = descendants(edge, "ddList");
    return attribute(descendants(menu, "listEntry")[Number(setting(menu, "result") ?? 0)], "val") ?? "";
  }

  /** A comment is shown in place, and a note as a number. Each is read once, so one that cites itself ends. */
  #aside(reference: Element): string {
    const key = `${reference.name} ${attribute(reference, "id")}`;
    const aside = this.#asides.get(key);
    if (!aside) return "";
    this.#asides.delete(key);
    const text = this.#textIn(aside.element, aside.part).trim();
    if (aside.element.name === "comment") {
      return ` ${labelled(byAuthor("comment", attribute(aside.element, "author")), text)}`;
    }
    const mark = `[^${this.#footnotes.length + 1}]`;
    this.#footnotes.push(`${mark}: ${text}`);
    return mark;
  }

  #table(element: Element, part: string): string {
    const table = new Table(this.omitted);
    const merges = new Set<Merge>();
    let above = new Map<number, Merge>();
    for (const [row, cells] of descendants(element, "tr").entries()) {
      const rowProperties = child(cells, "trPr");
      const byColumn = new Map<number, Merge>();
      let column = columnCount(rowProperties, "gridBefore");
      let before: Merge | undefined;
      for (const cell of descendants(cells, "tc")) {
        const properties = child(cell, "tcPr");
        const continues = (name: string): boolean =>
          !!child(properties, name) && setting(properties, name) !== "restart";
        const right = column + Math.max(1, columnCount(properties, "gridSpan")) - 1;
        const continued = (continues("vMerge") && above.get(column)) || (continues("hMerge") && before);
        const merge = continued || { top: row, left: column, bottom: row, right };
        merge.bottom = row;
        merge.right = Math.max(merge.right, right);
        merges.add(merge);
        byColumn.set(column, merge);
        const label = isOn([rowProperties], "hidden") ? "hidden" : undefined;
        table.set(row, column, labelled(label, this.#textIn(cell, part)));
        [before, column] = [merge, right + 1];
      }
      above = byColumn;
    }
    for (const merge of merges) table.merge(merge);
    return [...table.lines()].join("\n");
  }
}

function styled(text: string, { styles, change }: Look, isCommented: boolean): TextRun {
  return {
    text,
    label: [isOn(styles, "vanish") && "hidden", change, isCommented && "commented"].filter(Boolean).join(", "),
    isStruck: isOn(styles, "strike") || isOn(styles, "dstrike"),
    isRaised: styles.map((style) => setting(style, "vertAlign")).find(Boolean) === "superscript",
  };
}

export function readDocx(bytes: Uint8Array): Extracted {
  const reader = new WordReader(bytes);
  return { text: reader.read(), omitted: [...reader.omitted] };
}

import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import mammoth from "mammoth";
import type { Extracted } from "./job.js";
import { raised } from "./office.js";
import { tableRow } from "./table.js";

interface Level {
  level: string;
  isOrdered: boolean;
}

/** A node of mammoth's document tree. Its own writers drop tables (Markdown) or links and lists (raw text). */
interface Node {
  type: string;
  children?: Node[];
  value?: string;
  styleName?: string | null;
  numbering?: Level | null;
  isStrikethrough?: boolean;
  verticalAlignment?: string;
  href?: string;
  anchor?: string;
  checked?: boolean;
  altText?: string;
  colSpan?: number;
  rowSpan?: number;
  commentId?: string;
}

interface Document extends Node {
  notes: { resolve(reference: Node): { body: Node[] } | null };
  comments: { commentId: string; authorName?: string | null; body: Node[] }[];
}

const MAX_LIST_LEVEL = 8;
const MAX_COLUMNS = 63;
const MARGIN_PART = /^word\/(header|footer)\d*\.xml$/;
const UNREAD = "Equations, charts, diagrams and embedded documents were not read.";
const HIDDEN = "Some text is hidden in Word, and is shown here unmarked.";
const HIDDEN_RUN = /<\w+:vanish(?: \w+:val="(?:1|true|on)")? ?\/>/;
const UNREAD_PART = /^word\/(charts|diagrams|embeddings)\/./;
const UNREAD_ELEMENT = /element was ignored: .*(oMath|altChunk|OLEObject)/;

class Writer {
  /** The last number given at each level of each list. mammoth has one object for all the items of such a level. */
  readonly numbers = new Map<Level, number>();
  private readonly notes: Node[][] = [];

  constructor(private readonly document: Document) {}

  write(): string {
    const lines = [this.blocks(this.document.children)];
    for (const [index, body] of [...this.notes].entries()) lines.push(`[^${index + 1}]: ${this.blocks(body).trim()}`);
    return lines.join("\n").trim();
  }

  private blocks(nodes: Node[] = []): string {
    return nodes
      .map((node) => this.node(node))
      .filter((text) => text.trim() !== "")
      .join("\n");
  }

  private inline(node: Node): string {
    const isRaised = (run: Node | undefined): boolean => run?.verticalAlignment === "superscript";
    return (node.children ?? [])
      .map((child, at, all) =>
        isRaised(child) && !isRaised(all[at - 1]) ? raised(this.node(child)) : this.node(child),
      )
      .join("");
  }

  private node(node: Node): string {
    switch (node.type) {
      case "text":
        return node.value ?? "";
      case "tab":
        return "\t";
      case "break":
        return "\n";
      case "checkbox":
        return node.checked ? "[x]" : "[ ]";
      case "image":
        return node.altText ? `[image: ${node.altText}]` : "[image]";
      case "run":
        return node.isStrikethrough ? `~~${this.inline(node)}~~` : this.inline(node);
      case "hyperlink":
        return this.link(node);
      case "noteReference":
        return `[^${this.notes.push(this.document.notes.resolve(node)?.body ?? [])}]`;
      case "commentReference":
        return this.comment(node);
      case "paragraph":
        return this.paragraph(node);
      case "table":
        return this.table(node);
      default:
        return this.inline(node);
    }
  }

  private link(node: Node): string {
    const label = this.inline(node);
    if (!node.href || node.href === label) return label;
    return `${label} (${node.href})`;
  }

  private comment({ commentId }: Node): string {
    const comment = this.document.comments.find((candidate) => candidate.commentId === commentId);
    if (!comment) return "";
    return ` [comment${comment.authorName ? ` by ${comment.authorName}` : ""}: ${this.blocks(comment.body)}]`;
  }

  private paragraph(node: Node): string {
    const text = this.inline(node);
    if (text.trim() === "") return "";
    const heading = /^heading ([1-6])$/i.exec(node.styleName ?? "")?.[1];
    const { numbering } = node;
    if (heading)
      return `${"#".repeat(Number(heading))} ${numbering?.isOrdered ? `${this.count(numbering)} ` : ""}${text}`;
    if (!numbering) return text;
    const level = Math.min(Math.abs(Math.trunc(Number(numbering.level))) || 0, MAX_LIST_LEVEL);
    return `${"  ".repeat(level)}${numbering.isOrdered ? this.count(numbering) : "-"} ${text}`;
  }

  private count(level: Level): string {
    for (const other of this.numbers.keys()) {
      if (Number(other.level) > Number(level.level)) this.numbers.delete(other);
    }
    const number = (this.numbers.get(level) ?? 0) + 1;
    this.numbers.set(level, number);
    return `${number}.`;
  }

  /** A merged cell is followed by empty ones, across and down, so that every value stays under its heading. */
  private table(table: Node): string {
    const mergedUntilRow: number[] = [];
    const rows = (table.children ?? []).filter(({ type }) => type === "tableRow");
    const lines = rows.map((row, rowIndex) => {
      const cells: string[] = [];
      for (const cell of (row.children ?? []).filter(({ type }) => type === "tableCell")) {
        while ((mergedUntilRow[cells.length] ?? 0) > rowIndex) cells.push("");
        const width = Math.max(1, Math.min(cell.colSpan || 1, MAX_COLUMNS));
        for (let offset = 0; offset < width; offset++) {
          mergedUntilRow[cells.length] = rowIndex + (cell.rowSpan ?? 1);
          cells.push(offset === 0 ? this.blocks(cell.children) : "");
        }
      }
      return tableRow(cells);
    });
    return lines.join("\n");
  }
}

async function readBody(bytes: Uint8Array): Promise<Extracted> {
  let text = "";
  const omitted: string[] = [];
  const { messages } = await mammoth.convertToHtml(
    { buffer: Buffer.from(bytes) },
    {
      externalFileAccess: false,
      includeEmbeddedStyleMap: false,
      transformDocument(document: Document): Document {
        const writer = new Writer(document);
        text = writer.write();
        // mammoth keeps neither a list's number format nor where it starts and restarts.
        if (writer.numbers.size > 0) omitted.push("Automatic numbers were recounted, and may differ from Word's.");
        // The HTML is not wanted, and making it would unpack every image.
        return { ...document, children: [] };
      },
    },
  );
  if (messages.some(({ message }) => UNREAD_ELEMENT.test(message))) omitted.push(UNREAD);
  return { text, omitted };
}

/** mammoth skips page headers and footers. They hold what a body holds, so each is read as a document of its own. */
function asDocument(margin: Uint8Array, relationships: Uint8Array | undefined): Uint8Array {
  const xml = strFromU8(margin)
    .replace(/<(\w+):(?:hdr|ftr)(\s[^>]*)?>/, "<$1:document$2><$1:body>")
    .replace(/<\/(\w+):(?:hdr|ftr)>/, "</$1:body></$1:document>");
  const parts = { "word/document.xml": strToU8(xml) };
  return zipSync({ ...parts, ...(relationships && { "word/_rels/document.xml.rels": relationships }) }, { level: 0 });
}

export async function readDocx(bytes: Uint8Array): Promise<Extracted> {
  const body = await readBody(bytes);
  const omitted = new Set(body.omitted);
  const parts = unzipSync(bytes, {
    filter({ name }) {
      if (UNREAD_PART.test(name)) omitted.add(UNREAD);
      return MARGIN_PART.test(name) || name.startsWith("word/_rels/") || name === "word/document.xml";
    },
  });
  // mammoth does not say which runs are hidden.
  if (Object.values(parts).some((part) => HIDDEN_RUN.test(strFromU8(part)))) omitted.add(HIDDEN);
  const margins = new Set<string>();
  for (const [name, part] of Object.entries(parts)) {
    const kind = MARGIN_PART.exec(name)?.[1];
    if (!kind || !/:t[\s>]/.test(strFromU8(part))) continue;
    const relationships = parts[`${name.replace("/", "/_rels/")}.rels`];
    const margin = await readBody(asDocument(part, relationships)).catch(() => undefined);
    if (!margin) omitted.add(`A page ${kind} could not be read.`);
    else if (margin.text) margins.add(`[page ${kind}: ${margin.text}]`);
  }
  return { text: [body.text, ...margins].join("\n").trim(), omitted: [...omitted] };
}

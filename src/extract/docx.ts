import { strFromU8, unzipSync } from "fflate";
import mammoth from "mammoth";
import type { Extracted } from "./job.js";
import { tableRow } from "./table.js";

/** A node of mammoth's document tree. Its own writers drop tables (Markdown) or links and lists (raw text). */
interface Node {
  type: string;
  children?: Node[];
  value?: string;
  styleName?: string | null;
  numbering?: { level: string; isOrdered: boolean } | null;
  isStrikethrough?: boolean;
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

class Writer {
  /** The last number given at each level of the current list. */
  private numbers: number[] = [];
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
    return (node.children ?? []).map((child) => this.node(child)).join("");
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
    if (heading || !node.numbering) {
      this.numbers = [];
      return heading ? `${"#".repeat(Number(heading))} ${text}` : text;
    }
    const level = Math.min(Math.abs(Math.trunc(Number(node.numbering.level))) || 0, MAX_LIST_LEVEL);
    const number = node.numbering.isOrdered ? (this.numbers[level] ?? 0) + 1 : 0;
    this.numbers.length = level;
    this.numbers.push(number);
    return `${"  ".repeat(level)}${number ? `${number}.` : "-"} ${text}`;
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

function hasMarginText(bytes: Uint8Array): boolean {
  const parts = unzipSync(bytes, { filter: ({ name }) => MARGIN_PART.test(name) });
  return Object.values(parts).some((part) => /<w:t[ >]/.test(strFromU8(part)));
}

export async function readDocx(bytes: Uint8Array): Promise<Extracted> {
  let text = "";
  const { messages } = await mammoth.convertToHtml(
    { buffer: Buffer.from(bytes) },
    {
      externalFileAccess: false,
      includeEmbeddedStyleMap: false,
      transformDocument(document: Document): Document {
        text = new Writer(document).write();
        // The HTML is not wanted, and making it would unpack every image.
        return { ...document, children: [] };
      },
    },
  );
  const omitted: string[] = [];
  if (hasMarginText(bytes)) omitted.push("Page headers and footers were not read.");
  if (messages.some(({ message }) => /element was ignored: .*(oMath|altChunk|OLEObject)/.test(message))) {
    omitted.push("Equations and embedded documents were not read.");
  }
  return { text, omitted };
}

// Flattens Markdown's nested blocks into the list of paragraphs that Slack's rich text can hold.
import type { Token } from "markdown-it";
import type { RichTextElement, TableBlock } from "../domain/slack-message.js";
import { type DrawOptions, InlineDrawer, textElement } from "./inline.js";
import { tokensOf } from "./parse.js";

export interface ListItem {
  kind: "item";
  style: "bullet" | "ordered";
  indent: number;
  number: number;
  elements: RichTextElement[];
}

export interface Table {
  kind: "table";
  /** The first row is the header. */
  rows: RichTextElement[][][];
  columns: TableBlock["column_settings"];
}

export type Paragraph = { kind: "text" | "quote" | "code"; elements: RichTextElement[] } | ListItem | Table;

/** Slack indents a list this far at most. */
const MAX_INDENT = 8;
const CHECKBOXES: Record<string, string> = { " ": "☐ ", x: "☑ ", X: "☑ " };

function alignmentOf(cell: Token): Table["columns"][number] {
  const style = String(cell.attrGet("style"));
  return { align: (["center", "right"] as const).find((side) => style.endsWith(side)) ?? "left", is_wrapped: true };
}

function withCheckbox([first, ...rest]: RichTextElement[]): RichTextElement[] {
  if (first?.type !== "text") return first ? [first, ...rest] : [];
  return [{ ...first, text: first.text.replace(/^\[([ xX])\] /, (box, mark) => CHECKBOXES[mark] ?? box) }, ...rest];
}

export function paragraphsOf(checked: string, options: DrawOptions): Paragraph[] {
  const drawer = new InlineDrawer(checked, options);
  const tokens = tokensOf(drawer.markdown);
  if (!tokens) return [{ kind: "code", elements: [textElement(checked)] }];

  const paragraphs: Paragraph[] = [];
  const lists: Pick<ListItem, "style" | "number">[] = [];
  let quoteDepth = 0;
  let table: Table | undefined;
  for (const [index, token] of tokens.entries()) {
    const [list, last] = [lists.at(-1), paragraphs.at(-1)];
    if (token.tag === "blockquote") quoteDepth += token.nesting;
    switch (token.type) {
      case "bullet_list_open":
      case "ordered_list_open":
        lists.push({ style: token.tag === "ol" ? "ordered" : "bullet", number: Number(token.attrGet("start") ?? 1) });
        break;
      case "bullet_list_close":
      case "ordered_list_close":
        lists.pop();
        break;
      case "list_item_open":
        if (!list) break;
        paragraphs.push({ kind: "item", ...list, indent: Math.min(lists.length - 1, MAX_INDENT), elements: [] });
        list.number++;
        break;
      case "table_open":
        table = { kind: "table", rows: [], columns: [] };
        paragraphs.push(table);
        break;
      case "table_close":
        table = undefined;
        break;
      case "tr_open":
        table?.rows.push([]);
        break;
      case "th_open":
        table?.columns.push(alignmentOf(token));
        break;
      case "hr":
        paragraphs.push({ kind: "text", elements: [textElement("―――")] });
        break;
      case "fence":
      case "code_block":
        paragraphs.push({ kind: "code", elements: [textElement(drawer.asWritten(token.content).replace(/\n$/, ""))] });
        break;
      case "inline": {
        const parent = tokens[index - 1]?.type;
        const elements = drawer.elementsOf(
          token,
          parent === "heading_open" || parent === "th_open" ? { bold: true } : {},
        );
        const isInLastItem = list && last?.kind === "item" && last.indent === Math.min(lists.length - 1, MAX_INDENT);
        if (table) table.rows.at(-1)?.push(elements);
        else if (!isInLastItem) paragraphs.push({ kind: quoteDepth > 0 ? "quote" : "text", elements });
        else if (last.elements.length === 0) last.elements = withCheckbox(elements);
        else for (const element of [textElement("\n"), ...elements]) last.elements.push(element);
      }
    }
  }
  return paragraphs;
}

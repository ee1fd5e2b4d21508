// Turns checked Markdown into messages that Slack accepts and draws as the model meant. They notify nobody, nothing in them
// unfurls, and their only links are those that the link check has judged. Importing this file loads the parser.
import type {
  PrivateSlackMessage,
  RichTextBlock,
  RichTextElement,
  RichTextPart,
  RichTextSection,
  SlackMessage,
} from "../domain/slack-message.js";
import { joined, textElement } from "./inline.js";
import { type Names, withoutBroadcasts } from "./mentions.js";
import { type Paragraph, paragraphsOf, type Table } from "./paragraphs.js";

export { mentionedIds } from "./mentions.js";

/** Slack asks for at most 4,000 characters in a message, and takes 3,000 in any one text. */
const MAX_MESSAGE_CHARACTERS = 3_000;
/** Counted for each element besides its text, so that a message of many tiny elements stays small too. */
const ELEMENT_CHARACTERS = 10;
/** Slack takes one table in a message, with 100 rows, 20 columns and 10,000 characters. */
const MAX_TABLE = { rows: 100, columns: 20, characters: 9_000 };
/** Each table ends a message. Tables past this many are drawn as lines, so that an answer cannot flood a channel. */
const MAX_TABLES = 5;
const MAX_PREVIEW_CHARACTERS = 200;

type SlackBlocks = PrivateSlackMessage["blocks"];
type Flowing = Exclude<Paragraph, Table>;

const textOf = (element: RichTextElement): string => (element.type === "emoji" ? `:${element.name}:` : element.text);

const sizeOf = (elements: RichTextElement[]): number =>
  elements.reduce(
    (sum, each) => sum + ELEMENT_CHARACTERS + textOf(each).length + ("url" in each ? each.url.length : 0),
    0,
  );

/** Groups neighbouring items so that each group's sizes add up to `limit` at most. */
function grouped<Item>(items: Item[], size: (item: Item) => number, limit: number): Item[][] {
  const groups: Item[][] = [];
  let used = Infinity;
  for (const item of items) {
    used += size(item);
    if (used > limit) {
      groups.push([]);
      used = size(item);
    }
    groups.at(-1)?.push(item);
  }
  return groups;
}

/** The longest start of a text that fits a message and ends with a line, or else with a word, or else with a character. */
const MOST = MAX_MESSAGE_CHARACTERS - ELEMENT_CHARACTERS;
const FITTING = new RegExp(
  `.{1,${MOST}}$|.{1,${MOST - 1}}\\n|.{1,${MOST - 1}} |.{1,${MOST}}(?<![\\ud800-\\udbff])|.`,
  "gs",
);

/** Cuts a paragraph that is too long for one message. A list item goes on as plain text. */
function fitted(paragraph: Flowing): Flowing[] {
  const elements = joined(paragraph.elements).flatMap((element): RichTextElement[] =>
    element.type === "text" ? (element.text.match(FITTING) ?? []).map((text) => ({ ...element, text })) : [element],
  );
  if (elements.length === 0) return paragraph.kind === "item" ? [paragraph] : [];
  return grouped(elements, (element) => sizeOf([element]), MAX_MESSAGE_CHARACTERS).map((elements, index) =>
    index > 0 && paragraph.kind === "item" ? { kind: "text", elements } : { ...paragraph, elements },
  );
}

const sectionOf = (elements: RichTextElement[]): RichTextSection => ({
  type: "rich_text_section",
  elements: elements.length > 0 ? elements : [textElement(" ")],
});

function richTextOf(paragraphs: Flowing[]): RichTextBlock {
  const parts: RichTextPart[] = [];
  for (const paragraph of paragraphs) {
    const { elements } = paragraph;
    const last = parts.at(-1);
    const type = paragraph.kind === "quote" ? "rich_text_quote" : "rich_text_section";
    if (paragraph.kind === "item") {
      const { style, indent, number } = paragraph;
      const offset = style === "ordered" && number > 1 ? { offset: number - 1 } : {};
      const isAlike = last?.type === "rich_text_list" && last.style === style && last.indent === indent;
      const goesOn = isAlike && (style === "bullet" || number === (last.offset ?? 0) + last.elements.length + 1);
      if (goesOn) last.elements.push(sectionOf(elements));
      else parts.push({ type: "rich_text_list", style, indent, ...offset, elements: [sectionOf(elements)] });
    } else if (paragraph.kind === "code") {
      const code = elements.map(textOf).join("");
      parts.push({
        type: "rich_text_preformatted",
        elements: [{ type: "text", text: code.replace(/(?<=.)\n$/s, "") }],
      });
    } else if (last?.type === type)
      last.elements.push(...joined([...last.elements.splice(-1), textElement("\n\n"), ...elements]));
    else parts.push({ type, elements });
  }
  return { type: "rich_text", elements: parts };
}

/** A table as one block, or as several with the same header. Undefined if Slack would not take it. */
function tableBlocks({ rows: [header = [], ...body], columns }: Table): SlackBlocks | undefined {
  const room = MAX_TABLE.characters - sizeOf(header.flat());
  const size = (row: RichTextElement[][]): number =>
    Math.max(sizeOf(row.flat()) + row.length, room / (MAX_TABLE.rows - 1.5));
  const isTooLong = (row: RichTextElement[][]): boolean => sizeOf(row.flat()) > MAX_MESSAGE_CHARACTERS;
  if (columns.length > MAX_TABLE.columns || [header, ...body].some(isTooLong)) return undefined;
  return (body.length > 0 ? grouped(body, size, room) : [[]]).map((rows) => ({
    type: "table",
    rows: [header, ...rows].map((row) => row.map((cell) => ({ type: "rich_text", elements: [sectionOf(cell)] }))),
    column_settings: columns,
  }));
}

const tableLines = ({ rows }: Table): Flowing => ({
  kind: "text",
  elements: rows.flatMap((row) =>
    row.flatMap((cell, at) => [...cell, textElement(at + 1 < row.length ? " | " : "\n")]),
  ),
});

/** The blocks of each message. */
function layOut(paragraphs: Paragraph[]): SlackBlocks[] {
  const messages: SlackBlocks[] = [];
  let waiting: Flowing[] = [];
  let tableCount = 0;
  function flush(): SlackBlocks[] {
    const size = ({ elements }: Flowing): number => Math.max(sizeOf(elements), ELEMENT_CHARACTERS);
    const groups = grouped(waiting.flatMap(fitted), size, MAX_MESSAGE_CHARACTERS);
    waiting = [];
    return groups.map((group) => [richTextOf(group)]);
  }
  for (const paragraph of paragraphs) {
    const tables = paragraph.kind === "table" && tableCount++ < MAX_TABLES ? tableBlocks(paragraph) : undefined;
    if (tables) {
      // Slack draws a table at the foot of its message, so what follows it starts a new one.
      const before = flush();
      const above = before.pop() ?? [];
      messages.push(...before, ...tables.map((table, index) => (index === 0 ? [...above, table] : [table])));
    } else waiting.push(paragraph.kind === "table" ? tableLines(paragraph) : paragraph);
  }
  return [...messages, ...flush()];
}

function wordsOf(part: SlackBlocks[number] | RichTextPart): string {
  if (part.type === "table") return (part.rows[0] ?? []).map(wordsOf).join(" | ");
  if (part.type === "rich_text" || part.type === "rich_text_list") return part.elements.map(wordsOf).join("\n");
  return part.elements.map(textOf).join("");
}

/** For notifications. Slack reads markup in this field, so nothing in it may be a mention or look like an address. */
function previewOf(blocks: SlackBlocks): string {
  const start = [...blocks.map(wordsOf).join("\n").trim()].slice(0, MAX_PREVIEW_CHARACTERS).join("");
  const unlinked = withoutBroadcasts(start).replace(/\.(?=\p{L})|:(?=\/)/gu, "$& ");
  return unlinked.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") || "…";
}

const messagesOf = (paragraphs: Paragraph[]): PrivateSlackMessage[] =>
  layOut(paragraphs).map((blocks) => ({ text: previewOf(blocks), blocks, parse: "none", link_names: false }));

const withoutUnfurling = (message: PrivateSlackMessage): SlackMessage => ({
  ...message,
  unfurl_links: false,
  unfurl_media: false,
});

/** Arguments for `chat.postMessage`: one set, more for a long answer, and none for an empty one. */
export const channelMessages = (checked: string, names: Names = new Map()): SlackMessage[] =>
  messagesOf(paragraphsOf(checked, { names, addresses: "hidden" })).map(withoutUnfurling);

/** Arguments for `chat.postEphemeral`. Each address stands beside its label, so the reader sees all that they may share. */
export const privateMessages = (checked: string, names: Names = new Map()): PrivateSlackMessage[] =>
  messagesOf(paragraphsOf(checked, { names, addresses: "shown" }));

/** Arguments for `chat.postMessage` that show what `privateMessages` showed, under the name of the person who shares it. */
export function sharedMessages(checked: string, sharerName: string, names: Names = new Map()): SlackMessage[] {
  const byline = textElement(withoutBroadcasts(`Shared by ${sharerName}`), { italic: true });
  const answer = paragraphsOf(checked, { names, addresses: "shown" });
  return messagesOf([{ kind: "text", elements: [byline] }, ...answer]).map(withoutUnfurling);
}

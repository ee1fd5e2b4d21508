import * as z from "zod";
import type { Span } from "../../domain/message.js";
import { hideChannelLabels } from "../text/channel-labels.js";
import { showElement } from "../text/elements.js";
import { list, record, string } from "../text/raw.js";
import { link } from "../text/spans.js";
import type { Column } from "./info.js";

/** A cell keeps its values under the name of their type, and `value` is Slack's own encoding of them. */
export const Cell = z.looseObject({ column_id: z.string().optional(), key: z.string().optional() });
export type Cell = z.infer<typeof Cell>;

const plain = (value: unknown): string => (typeof value === "object" || value === undefined ? "" : String(value));

function time(seconds: unknown): string {
  // `toJSON` gives null for a time out of range, where `toISOString` throws.
  return new Date(Number(seconds) * 1000).toJSON()?.replace(".000", "") ?? plain(seconds);
}

function spell(span: Span): string {
  if (typeof span === "string") return span;
  if ("person" in span) return `<@${span.person}>`;
  if ("channel" in span) return `<#${span.channel}>`;
  return "group" in span ? `@${span.label ?? span.group}` : time(span.dateSeconds);
}

const richText = (block: unknown): string => showElement(block).map(spell).join("");

function linkText(value: unknown): string {
  const entry = record(value);
  const url = string(entry.original_url ?? entry.originalUrl ?? value);
  const label = string(entry.display_name ?? entry.displayName);
  return link(label, url);
}

const TYPES: Record<string, (value: unknown, column: Column) => string> = {
  rich_text: richText,
  select: (id, { options }) => options?.choices?.find(({ value }) => value === id)?.label ?? plain(id),
  checkbox: (checked) => (checked === true ? "[x]" : "[ ]"),
  user: (id) => `<@${plain(id)}>`,
  channel: (id) => `<#${plain(id)}>`,
  link: linkText,
  // Only the address: the message may be in a conversation that the requester cannot read.
  message: (message) => string(message) || string(record(message).value) || "[message]",
  attachment: (id) => `[file ${plain(id)}]`,
  reference: (target) => {
    const id = string(record(record(target).file).file_id);
    return id ? `[file ${id}]` : "[reference not shown]";
  },
  // The first type that a cell has is shown, and a date may come with a `timestamp`.
  date: plain,
  timestamp: time,
  number: plain,
  rating: plain,
  email: plain,
  phone: plain,
};

export function cellText(cell: Cell | undefined, column: Column): string {
  if (!cell) return "";
  for (const [type, show] of Object.entries(TYPES)) {
    const values = list(cell[type]);
    if (values.length > 0) return values.map((value) => show(value, column)).join(type === "rich_text" ? "\n" : ", ");
  }
  if (string(cell.text)) return hideChannelLabels(string(cell.text));
  const value =
    typeof cell.value === "string"
      ? cell.value
      : list(cell.value)
          .map((one) => JSON.stringify(one))
          .join(", ");
  // A structure of an unknown type may quote another conversation.
  return value.includes('{"') ? "[value not shown]" : hideChannelLabels(value);
}

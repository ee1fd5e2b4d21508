import type { Span } from "../../domain/message.js";
import { permalink } from "../links.js";
import { count, list, type Raw, record, string } from "./raw.js";
import * as spans from "./spans.js";

/** Shows any element one level further down. */
export type Show = (value: unknown) => Span[];
export type Renderer = (element: Raw, show: Show) => Span[];

const MAX_INDENT = 8;

/** Bold and italics cost tokens and change no meaning. Code and struck-out text do. */
function marksOf(leaf: unknown): string {
  const { code, strike } = record(record(leaf).style);
  return (code === true ? "`" : "") + (strike === true ? "~" : "");
}

function inline(element: Raw, show: Show): Span[] {
  const line: Span[] = [];
  let open = "";
  for (const leaf of list(element.elements ?? element.text)) {
    const marks = marksOf(leaf);
    if (marks !== open) spans.append(line, [open, ...[...marks].reverse()]);
    open = marks;
    spans.append(line, marks.includes("`") ? literal(leaf, show) : show(leaf));
  }
  return withoutFinalBreak(spans.append(line, [open]));
}

function literal(value: unknown, show: Show): Span[] {
  const leaf = record(value);
  return leaf.type === "link" ? [spans.linkInCode(string(leaf.text), string(leaf.url))] : show(value);
}

/** Slack ends a section with a line break when a list or a quote follows, and parts are joined by one anyway. */
function withoutFinalBreak(line: Span[]): Span[] {
  const last = line.at(-1);
  return typeof last === "string" && last.endsWith("\n") ? spans.append(line.slice(0, -1), [last.slice(0, -1)]) : line;
}

function bulleted(element: Raw, show: Show): Span[] {
  const indent = "  ".repeat(Math.min(count(element.indent), MAX_INDENT));
  const items = list(element.elements).map((item, position) => {
    if (record(item).type === "rich_text_list") return spans.prefixed(show(item), "  ", "  ");
    const bullet = element.style === "ordered" ? `${count(element.offset) + position + 1}. ` : "- ";
    return spans.prefixed(show(item), indent + bullet, `${indent}  `);
  });
  return bordered(element, spans.lines(items));
}

function preformatted(element: Raw, show: Show): Span[] {
  const code = spans.concat(list(element.elements ?? element.text).map((leaf) => literal(leaf, show)));
  return bordered(element, spans.concat([[`\`\`\`${string(element.language)}\n`], withoutFinalBreak(code), ["\n```"]]));
}

const quoted = (text: Span[]): Span[] => spans.prefixed(text, "> ", "> ");

/** A list or code inside a quote is a sibling of the quote, with a border. */
const bordered = (element: Raw, text: Span[]): Span[] => (count(element.border) > 0 ? quoted(text) : text);

function emoji({ unicode, name }: Raw): Span[] {
  const points = string(unicode).split("-", 17);
  if (points.length <= 16 && points.every((point) => /^(?:10|[\da-f])?[\da-f]{1,4}$/i.test(point))) {
    return [String.fromCodePoint(...points.map((point) => Number.parseInt(point, 16)))];
  }
  return string(name) ? [`:${string(name)}:`] : [];
}

/** Slack's own host serves every workspace, so the link works without knowing ours. */
function messageUrl(conversation: unknown, ts: unknown, thread?: unknown): string {
  if (!string(conversation) || !string(ts)) return "";
  const message = { id: string(ts), thread: string(thread) || undefined };
  return permalink({ url: "https://slack.com" }, string(conversation), message);
}

const labelled: Renderer = (leaf) => [
  spans.link(string(leaf.text) || string(leaf.label), string(leaf.url)) || spans.notShown(string(leaf.type)),
];
const user: Renderer = (leaf) => [spans.person(string(leaf.user_id))];

export const RICH_TEXT: Readonly<Record<string, Renderer>> = {
  rich_text: (block, show) => spans.lines(list(block.elements).map(show)),
  rich_text_section: inline,
  rich_text_list: bulleted,
  rich_text_quote: (element, show) => quoted(inline(element, show)),
  rich_text_preformatted: preformatted,

  // Rich text is not escaped and holds no `<…>` forms.
  text: (leaf, show) => (typeof leaf.text === "string" ? [leaf.text] : show(leaf.text)),
  link: labelled,
  attachment_mention: labelled,
  canvas: labelled,
  work_object_mention: labelled,
  workflow_mention: labelled,
  emoji,
  user,
  canvas_user_mention: user,
  channel: (leaf) => [spans.channel(string(leaf.channel_id))],
  usergroup: (leaf) => [spans.group(string(leaf.usergroup_id), "")],
  team: (leaf) => [`@${string(leaf.team_id)}`],
  broadcast: (leaf) => [`@${string(leaf.range)}`],
  color: (leaf) => [string(leaf.value)],
  date: ({ timestamp, format, fallback, url }) =>
    spans.date(
      typeof timestamp === "number" ? `${timestamp}` : string(timestamp),
      string(format),
      string(fallback),
      string(url),
    ),
  message_mention: (leaf) => [
    spans.link(string(leaf.text), string(leaf.url) || messageUrl(leaf.channel_id, leaf.message_ts, leaf.thread_ts)),
  ],
  canvas_message_unfurl: (leaf) => [messageUrl(leaf.root_message_channel, leaf.root_message_ts)],
};

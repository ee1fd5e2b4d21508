import type { Span } from "../../domain/message.js";
import { salvage, showBlocks, showElement } from "./elements.js";
import { filesOf, showForeignFile } from "./files.js";
import { unescaped } from "./mrkdwn.js";
import { isRaw, list, type Raw, record, string } from "./raw.js";
import type { Show } from "./rich-text.js";
import * as spans from "./spans.js";

type Kind = "forward" | "message_preview" | "link_preview" | "card";

/** What the message's own text has said. Sets, so that many attachments cost no more than their length. */
interface Said {
  text: string;
  urls: ReadonlySet<string>;
}

const MESSAGE_PREVIEW_FLAGS = ["is_msg_unfurl", "is_reply_unfurl", "is_thread_root_unfurl", "message_blocks"];
const MESSAGE_PATH = /\/archives\/[CGD][A-Z0-9]{1,31}\/p\d{7}/;

/** A forward nests far less than an element can, and every level re-indents all below it. */
const FORWARD_DEPTH = 4;

const sourceUrl = (attachment: Raw): string =>
  unescaped(string(attachment.original_url) || string(attachment.from_url) || string(attachment.app_unfurl_url));

function kindOf(attachment: Raw): Kind {
  if (attachment.is_share === true) return "forward";
  if (MESSAGE_PREVIEW_FLAGS.some((flag) => attachment[flag])) return "message_preview";
  const url = sourceUrl(attachment);
  if (attachment.channel_id ? url.includes("/archives/") : MESSAGE_PATH.test(url)) return "message_preview";
  return url || attachment.is_app_unfurl === true ? "link_preview" : "card";
}

/** Slack adds previews after a message is sent, and refreshes them, with no edit. */
export const isPreview = (attachment: unknown): boolean => kindOf(record(attachment)).endsWith("_preview");

export function withAttachments(text: Span[], attachments: unknown, depth: number): Span[] {
  const all = list(attachments);
  if (all.length === 0) return text;
  if (depth > spans.MAX_DEPTH) return spans.lines([text, [spans.TOO_DEEP]]);
  const flat = spans.flatten(text);
  const said = { text: flat.trim(), urls: new Set(flat.match(/https?:\/\/[^\s<>()]+/g)?.map(withoutQuery)) };
  const shown = all.map((one) => (isRaw(one) ? showAttachment(one, said, depth) : showElement(one, depth)));
  return spans.lines([text, ...shown]);
}

/** Slack rewrites the query of a link that it previews, and prose may end one with a stop. */
const withoutQuery = (url: string): string => url.replace(/\?.*|[.,;:!]$/s, "");

function showAttachment(attachment: Raw, said: Said, depth: number): Span[] {
  const unsaid = (url: string): string => (said.urls.has(withoutQuery(url)) ? "" : url);
  const url = unsaid(sourceUrl(attachment));
  switch (kindOf(attachment)) {
    case "forward":
      return forward(attachment, url, depth + FORWARD_DEPTH);
    case "message_preview":
      // Its text comes from another conversation, which only the policy may open.
      return [url];
    case "link_preview": {
      const titleLink = unsaid(string(attachment.title_link)) || url;
      const preview = card({ ...attachment, title_link: titleLink, fallback: undefined }, said, depth);
      return spans.isBlank(preview) ? [] : spans.prefixed(preview, "[link preview] ", "> ");
    }
    case "card":
      return card(attachment, said, depth);
  }
}

/** The footer, `channel_name` and `fallback` are left out: they can name a private channel. */
function forward(attachment: Raw, url: string, depth: number): Span[] {
  const name = unescaped(string(attachment.author_name) || string(attachment.author_subname));
  const id = string(attachment.author_id);
  const blocks = list(attachment.message_blocks).flatMap((entry) => list(record(record(entry).message).blocks));
  const text = showBlocks(blocks.length > 0 ? blocks : attachment.blocks, attachment.text, depth);
  const { pretext, title, title_link, fields, image_url, actions } = attachment;
  const unsaid: Said = { text: spans.flatten(text).trim(), urls: new Set() };
  const heading = card({ pretext, title, title_link }, unsaid, depth);
  const details = card({ fields, image_url, actions }, unsaid, depth);
  const body = spans.lines([
    withAttachments(spans.lines([heading, text, details]), attachment.attachments, depth),
    ...filesOf(attachment).map(showForeignFile),
    [url],
  ]);
  const author = [name || (id && spans.person(id))];
  return spans.prefixed(spans.join([author, body], ": "), "[forwarded, unverified] ", "> ");
}

function card(attachment: Raw, said: Said, depth: number): Span[] {
  const show: Show = (value) => showElement(value, depth + 1);
  const seen = new Set<string>();
  const once = (part: Span[]): Span[] => {
    const text = spans.flatten(part).trim();
    if (text === said.text || seen.has(text)) return [];
    seen.add(text);
    return part;
  };
  const field = (value: unknown): Span[] =>
    isRaw(value) ? spans.join([show(value.title), show(value.value)], ": ") : show(value);

  const body = [
    show(attachment.pretext),
    spans.join([show(attachment.author_name), show(attachment.author_subname)], " "),
    spans.withUrl(show(attachment.title), unescaped(string(attachment.title_link))),
    show(attachment.text),
    spans.lines(list(attachment.fields).map(field)),
    show(attachment.blocks),
  ];
  const extras = [
    attachment.image_url ? ["[image]"] : [],
    ...filesOf(attachment).map(showForeignFile),
    spans.join(list(attachment.actions).map(show), " "),
    show(attachment.footer),
  ];
  if (!body.every(spans.isBlank)) return spans.lines([...body.map(once), ...extras]);
  const { blocks: _blocks, fields: _fields, actions: _actions, footer: _footer, ...rest } = attachment;
  const fallback = show(attachment.fallback);
  return spans.lines([once(spans.isBlank(fallback) ? salvage(rest, show) : fallback), ...extras]);
}

import { createRequire } from "node:module";
import type * as entities from "entities/decode";
import type { Preview, Span } from "../../domain/message.js";
import { classicCard, workObjectCard } from "./cards.js";
import { showBlocks, showElement } from "./elements.js";
import { previewsSlack } from "./embedded.js";
import { filesOf, showForeignFile } from "./files.js";
import { unescaped } from "./mrkdwn.js";
import { isRaw, list, type Raw, record, string } from "./raw.js";
import type { Show } from "./rich-text.js";
import * as spans from "./spans.js";

let decoder: typeof entities | undefined;

/** The table of entities is large, so it is loaded with the first text that may hold one. */
function decodeEntities(text: string): string {
  if (!/&#?\w+;/.test(text)) return text;
  decoder ??= createRequire(import.meta.url)("entities/decode") as typeof entities;
  return decoder.decodeHTMLStrict(text);
}

/** What the message's own text has said. A set, so that many attachments cost no more than their length. */
interface Said {
  text: string;
  urls: ReadonlySet<string>;
}

/** A forward nests far less than an element can, and every level re-indents all below it. */
const FORWARD_DEPTH = 4;

/** A card that shows nothing and has only these has repeated the message, or is a coloured bar. */
const CARD_FIELDS: ReadonlySet<string> = new Set([
  ...["id", "color", "callback_id", "mrkdwn_in", "ts"],
  ...["fallback", "pretext", "title", "text", "fields", "blocks", "actions"],
]);

/** `text` with the attachments that belong to the message, and apart from it the previews of pages that it links. */
export function withAttachments(
  text: Span[],
  attachments: unknown,
  depth: number,
): { body: Span[]; previews: Preview[] } {
  const all = list(attachments);
  if (all.length === 0) return { body: text, previews: [] };
  if (depth > spans.MAX_DEPTH) return { body: spans.lines([text, [spans.TOO_DEEP]]), previews: [] };
  const flat = spans.flatten(text);
  const said = { text: flat.trim(), urls: new Set(flat.match(/https?:\/\/[^\s<>()]+/g)?.map(withoutQuery)) };
  const shown = all.map((one) => (isRaw(one) ? showAttachment(one, said, depth) : showElement(string(one), depth)));
  return {
    body: spans.lines([text, ...shown.filter((one) => Array.isArray(one))]),
    previews: shown.filter((one): one is Preview => !Array.isArray(one)),
  };
}

/** Slack rewrites the query of a link that it previews, and prose may end one with a stop. */
const withoutQuery = (url: string): string => url.replace(/\?.*|[.,;:!]$/s, "");

function showAttachment(attachment: Raw, said: Said, depth: number): Span[] | Preview {
  const show: Show = (value) => showElement(value, depth + 1);
  const unsaid = (url: string): string => (said.urls.has(withoutQuery(url)) ? "" : url);
  const entity = attachment.work_object_entity;
  const given = [attachment.original_url, attachment.from_url, attachment.app_unfurl_url, record(entity).external_url];
  const urls = [...new Set(given.map((url) => unescaped(string(url))))].filter(Boolean);
  const url = unsaid(urls[0] ?? "");

  if (attachment.is_share === true) return forward(attachment, url, depth + FORWARD_DEPTH);
  if (previewsSlack(attachment, urls)) return [urls.length > 0 ? url : spans.notShown("preview")];
  const workObject = isRaw(entity) ? workObjectCard(entity, url, show) : [];
  if (workObject.length > 0) return workObject;
  if (urls.length > 0 || attachment.is_app_unfurl === true) {
    const titleLink = unsaid(unescaped(string(attachment.title_link))) || url;
    return pagePreview(attachment, titleLink, said, show) ?? (entity ? [spans.notShown("card")] : []);
  }
  const card = classicCard(attachment, said.text, show);
  const holdsMore = Object.entries(attachment).some(([key, value]) => value && !CARD_FIELDS.has(key));
  return spans.isBlank(card) && holdsMore ? [spans.notShown("attachment")] : card;
}

/** Slack copies a page's title and summary with their HTML entities, and then escapes them again. */
function pagePreview(attachment: Raw, url: string, said: Said, show: Show): Preview | undefined {
  const decoded: Show = (value) => spans.mapText(show(value), decodeEntities);
  const rest = { ...attachment, title: undefined, title_link: undefined, fallback: undefined };
  const text = spans.lines([decoded(attachment.title), classicCard(rest, said.text, decoded)]);
  const [first, details] = spans.splitFirstLine(text);
  const title = spans.withUrl(first, url);
  return spans.isBlank(title) && spans.isBlank(details) ? undefined : { title, details };
}

/** The footer, `channel_name` and `fallback` are left out: they can name a private channel. */
function forward(attachment: Raw, url: string, depth: number): Span[] {
  const show: Show = (value) => showElement(value, depth + 1);
  const name = unescaped(string(attachment.author_name) || string(attachment.author_subname));
  const id = string(attachment.author_id);
  const blocks = list(attachment.message_blocks).flatMap((entry) => list(record(record(entry).message).blocks));
  const text = showBlocks(blocks.length > 0 ? blocks : attachment.blocks, attachment.text, depth);
  const { pretext, title, title_link, fields, image_url, actions } = attachment;
  const said = spans.flatten(text).trim();
  const heading = classicCard({ pretext, title, title_link }, said, show);
  const details = classicCard({ fields, image_url, actions }, said, show);
  const inner = withAttachments(spans.lines([heading, text, details]), attachment.attachments, depth);
  const body = spans.lines([
    inner.body,
    ...inner.previews.map((one) => spans.prefixed(spans.lines([one.title, one.details]), "[link preview] ", "> ")),
    ...filesOf(attachment).map(showForeignFile),
    [url],
  ]);
  const author = [name || (id && spans.person(id))];
  return spans.prefixed(spans.join([author, body], ": "), "[forwarded, unverified] ", "> ");
}

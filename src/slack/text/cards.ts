// What an app attaches to a message, from the fields that are known to hold its own words.
import type { Span } from "../../domain/message.js";
import { unescaped } from "./mrkdwn.js";
import { isRaw, list, type Raw, record, string } from "./raw.js";
import type { Show } from "./rich-text.js";
import { flatten, isBlank, join, lines, prefixed, withUrl } from "./spans.js";

/** A classic attachment. A part that repeats `said`, the message's own text, or an earlier part is left out. */
export function classicCard(attachment: Raw, said: string, show: Show): Span[] {
  const seen = new Set([said]);
  const once = (part: Span[]): Span[] => {
    const text = flatten(part).trim();
    if (seen.has(text)) return [];
    seen.add(text);
    return part;
  };
  const field = (value: unknown): Span[] =>
    isRaw(value) ? join([show(value.title), show(value.value)], ": ") : show(value);

  const body = [
    show(attachment.pretext),
    join([show(attachment.author_name), show(attachment.author_subname)], " "),
    withUrl(show(attachment.title), unescaped(string(attachment.title_link))),
    show(attachment.text),
    lines(list(attachment.fields).map(field)),
    show(attachment.blocks),
  ];
  const extras = [
    attachment.image_url ? ["[image]"] : [],
    join(list(attachment.actions).map(show), " "),
    show(attachment.footer),
  ];
  return lines([...(body.every(isBlank) ? [show(attachment.fallback)] : body).map(once), ...extras]);
}

/** The card of a ticket, an incident or another record of an app. `url` is its address, unless the message gave it. */
export function workObjectCard(entity: Raw, url: string, show: Show): Span[] {
  const layouts = record(entity.layouts);
  const layout = record(layouts.expanded ?? layouts.compact);
  const field = (value: unknown): Span[] => {
    const { label, rich_text, text, value: plain, tag } = record(value);
    return join([show(label), join(list(rich_text ?? text ?? plain ?? tag).map(show), ", ")], ": ");
  };
  const fields = list(record(layout.fields).elements ?? layout.fields).map(field);
  const card = lines([withUrl(show(layout.title), url), show(layout.subtitle), ...fields]);
  return isBlank(card) ? [] : prefixed(card, "[card] ", "> ");
}

import type { Span } from "../../domain/message.js";
import { BLOCK_KIT, DECORATION } from "./block-kit.js";
import { isEmbedded, namesEmbedded } from "./embedded.js";
import { parseMrkdwn } from "./mrkdwn.js";
import { isRaw, list, type Raw, record, string } from "./raw.js";
import { type Renderer, RICH_TEXT, type Show } from "./rich-text.js";
import { channel, flatten, isBlank, lines, MAX_DEPTH, notShown, person, TOO_DEEP, withUrl } from "./spans.js";

const RENDERERS: ReadonlyMap<string, Renderer> = new Map(Object.entries({ ...RICH_TEXT, ...BLOCK_KIT }));

/** The fields whose strings are words for a reader, in reading order. Other strings are ids and settings. */
const WORDS = [
  ...["title", "rich_text_title", "header", "heading", "name", "label", "subtitle", "status"],
  ...["text", "markdown", "body", "content", "message", "summary", "description", "details", "output"],
  ...["caption", "alt_text", "hint", "footer"],
];

/** Fields that nobody sees in the message, whatever they hold. */
const UNSEEN = [
  ...["confirm", "options", "option_groups", "workflow", "metadata", "style", "fallback", "value"],
  ...["icon", "slack_icon", "slack_file", "file", "files", "call", "channel"],
];

/** Where a message of a subtype without `text` may keep its words. */
export const OTHER_TEXT = ["title", "topic", "purpose", "message", "body", "content", "description", "plain_text"];

const NOT_CHILDREN: ReadonlySet<string> = new Set([...WORDS, ...UNSEEN]);

/** Shows a block, an element, a list of them or a string of mrkdwn. */
export function showElement(value: unknown, depth = 0): Span[] {
  if (typeof value === "string") return parseMrkdwn(value);
  if (typeof value === "number") return [`${value}`];
  if (typeof value !== "object" || value === null) return [];
  if (depth > MAX_DEPTH) return [TOO_DEEP];
  const show: Show = (child) => showElement(child, depth + 1);
  if (!isRaw(value)) return lines(list(value).map(show));

  const type = string(value.type);
  if (DECORATION.has(type)) return [];
  const renderer = RENDERERS.get(type);
  if (!renderer) return unknown(value, show);
  const shown = renderer(value, show);
  // Only a string is tried again: a second walk of the children would double the work at every level.
  return isBlank(shown) && string(value.text).trim() ? show(value.text) : shown;
}

function unknown(element: Raw, show: Show): Span[] {
  const type = string(element.type);
  // Whatever else a new kind of channel mention carries could be a private name.
  if (type.includes("channel") && string(element.channel_id)) return [channel(string(element.channel_id))];
  if (isEmbedded(element))
    return [string(element.permalink) || string(element.url) || notShown(type || "embedded item")];
  const salvaged = salvage(element, show);
  if (!isBlank(salvaged)) return salvaged;
  if (string(element.user_id)) return [person(string(element.user_id))];
  const standIn = show(element.fallback ?? element.value);
  if (!isBlank(standIn)) return standIn;
  return type ? [notShown(type)] : [];
}

/** The text of an element that has no renderer: its own words once each, then its children, but for embedded ones. */
function salvage(element: Raw, show: Show): Span[] {
  const isForeign = (key: string): boolean => typeof element[key] === "object" && namesEmbedded(key);
  const words = WORDS.map((key) => (isForeign(key) ? [] : show(element[key])));
  const distinct = new Map(words.map((part) => [flatten(part), part]));
  const children = Object.entries(element)
    .filter(([key, child]) => typeof child === "object" && !NOT_CHILDREN.has(key) && !isForeign(key))
    .map(([, child]) => show(Array.isArray(child) ? child.filter((item) => typeof item === "object") : child));
  const shown = lines([withUrl(lines([...distinct.values()]), string(element.url)), ...children]);
  const hidesOne = Object.keys(element).some((key) => element[key] && isForeign(key) && !UNSEEN.includes(key));
  return hidesOne ? lines([shown, [notShown("embedded item")]]) : shown;
}

/** Beside blocks, `text` is a notification's summary. It is shown only when they fall short. */
export function showBlocks(blocks: unknown, text: unknown, depth: number): Span[] {
  const all = list(blocks);
  if (all.length === 0) return showElement(text, depth);
  const parts = all.map((block) => showElement(block, depth));
  const shown = lines(parts);
  const hasGap = parts.some((part, at) => part[0] === notShown(string(record(all[at]).type)) || part[0] === TOO_DEEP);
  if (!hasGap && !isBlank(shown)) return shown;
  const summary = showElement(text, depth);
  // The summary is the only account of the gap. Whichever of the two merely repeats the other makes way.
  if (saidIn(shown)(summary)) return shown;
  const isRepeat = saidIn(summary);
  return lines([summary, ...parts.filter((part) => !isRepeat(part))]);
}

function saidIn(whole: Span[]): (part: Span[]) => boolean {
  const said = new Set(flatten(whole).split("\n"));
  return (part) =>
    flatten(part)
      .split("\n")
      .every((line) => line === "" || said.has(line));
}

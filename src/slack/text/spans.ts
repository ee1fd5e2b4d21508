import { CONVERSATION_ID, USER_ID } from "../../domain/facts.js";
import type { Span } from "../../domain/message.js";
import { safeLabel } from "./channel-labels.js";

/** Slack's own messages nest less than half as deep. */
export const MAX_DEPTH = 24;
export const TOO_DEEP = "[content nested too deeply was left out]";

export const notShown = (type: string): string => `[${type} not shown]`;

const GROUP_ID = /^S[A-Z0-9]{1,31}$/;
const DATE_TOKENS = /\{\w{1,24}\}(?:[ ,@-]{0,3}(?:at |on )?\{\w{1,24}\}){0,4}/;
const YEAR_10000_SECONDS = 253_402_300_800;

/** Adds to `spans` in place. Neighbouring strings are merged, and empty ones dropped. */
export function append(spans: Span[], more: readonly Span[]): Span[] {
  for (const span of more) {
    const last = spans.at(-1);
    if (typeof span === "string" && typeof last === "string") spans[spans.length - 1] = last + span;
    else if (span !== "") spans.push(span);
  }
  return spans;
}

export const concat = (parts: readonly (readonly Span[])[]): Span[] => parts.reduce<Span[]>(append, []);

export const isBlank = (spans: readonly Span[]): boolean =>
  spans.every((span) => typeof span === "string" && !/\S/.test(span));

/** Blank parts are skipped. */
export function join(parts: readonly Span[][], separator: string): Span[] {
  const joined: Span[] = [];
  for (const part of parts) {
    if (isBlank(part)) continue;
    if (joined.length > 0) append(joined, [separator]);
    append(joined, part);
  }
  return joined;
}

export const lines = (parts: readonly Span[][]): Span[] => join(parts, "\n");

export const mapText = (spans: readonly Span[], change: (text: string) => string): Span[] =>
  spans.map((span) => (typeof span === "string" ? change(span) : span));

/** Starts the first line with `first` and every other with `rest`. */
export const prefixed = (spans: readonly Span[], first: string, rest: string): Span[] =>
  concat([[first], mapText(spans, (text) => text.replaceAll("\n", `\n${rest}`))]);

export function splitFirstLine(spans: Span[]): [first: Span[], rest: Span[]] {
  const at = spans.findIndex((span) => typeof span === "string" && span.includes("\n"));
  const broken = spans[at];
  if (typeof broken !== "string") return [spans, []];
  const end = broken.indexOf("\n");
  return [concat([spans.slice(0, at), [broken.slice(0, end)]]), concat([[broken.slice(end + 1)], spans.slice(at + 1)])];
}

export const bracketed = (kind: string, spans: Span[]): Span[] =>
  isBlank(spans) ? [`[${kind}]`] : concat([[`[${kind}: `], spans, ["]"]]);

/** For telling whether something has been said already. */
export const flatten = (spans: readonly Span[]): string =>
  spans.map((span) => (typeof span === "string" ? span : `<${Object.values(span)[0]}>`)).join("");

// Only a well-formed id becomes a mention, because a mention is looked up.
export const person = (id: string): Span => (USER_ID.test(id) ? { person: id } : `@${id || "unknown"}`);

export const channel = (id: string): Span => (CONVERSATION_ID.test(id) ? { channel: id } : `#${id || "unknown"}`);

export function group(id: string, label: string): Span {
  const name = label.replace(/^@/, "");
  if (!GROUP_ID.test(id)) return `@${name || id || "unknown"}`;
  return name ? { group: id, label: name } : { group: id };
}

/** The words of `format` are kept. Each run of its tokens, such as `{date} at {time}`, becomes one time. */
export function date(seconds: string, format: string, fallback: string, url: string): Span[] {
  const isValid = /^\d{1,12}$/.test(seconds) && Number(seconds) < YEAR_10000_SECONDS;
  if (!isValid) return withUrl([fallback || seconds], url);
  const words = (format || "{date}").split(DATE_TOKENS);
  const parts = words.map((text, index) => (index === 0 ? [text] : [{ dateSeconds: Number(seconds) }, text]));
  return withUrl(concat(parts), url);
}

const withoutScheme = (url: string): string => url.replace(/^(?:https?:\/\/|mailto:|tel:)/i, "").replace(/\/$/, "");

/** Slack labels a typed address with that address, and shortens a long one around an ellipsis. */
function repeatsUrl(label: string, url: string): boolean {
  const [shown = "", address = ""] = [label, url].map((text) => withoutScheme(text.trim()).replace(/^www\./, ""));
  if (shown === address) return true;
  const [start = "", end, ...more] = shown.split(/\[?…\]?|\.{3}/, 3);
  return end !== undefined && more.length === 0 && address.startsWith(start) && address.endsWith(end);
}

export function link(label: string, url: string): string {
  if (!url) return label;
  const shown = label.trim() && !repeatsUrl(label, url) ? safeLabel(label, url) : "";
  return shown ? `${shown} (${url})` : url.replace(/^(?:mailto|tel):/i, "");
}

/** Slack links addresses inside code too. There, what was typed is what counts. */
export const linkInCode = (label: string, url: string): string =>
  label && withoutScheme(label) === withoutScheme(url) ? label : link(label, url);

export function withUrl(label: Span[], url: string): Span[] {
  if (!url) return label;
  const isPlain = label.every((span) => typeof span === "string");
  return isPlain
    ? [link(label.join(""), url)]
    : concat([mapText(label, (text) => safeLabel(text, url)), [` (${url})`]]);
}

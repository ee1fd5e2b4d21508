import type { Span } from "../../domain/message.js";
import { append, channel, date, group, link, linkInCode, person } from "./spans.js";

const URL_START = /^(?:[a-z][a-z0-9+.-]{0,31}:\/\/|mailto:|tel:|sms:)/i;
const BROADCASTS = ["here", "channel", "everyone", "group"];

/** Slack escapes these three and no others. `&amp;` goes last, so that nothing is unescaped twice. */
export const unescaped = (text: string): string =>
  text.includes("&") ? text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&") : text;

/** Spells out Slack's `<…>` forms. Emphasis, quotes and code fences stay as they were typed. */
export function parseMrkdwn(text: string): Span[] {
  if (!text.includes("<")) return text ? [unescaped(text)] : [];
  const spans: Span[] = [];
  let done = 0;
  let inCode = false;
  for (const { 0: whole, 1: inner, index } of text.matchAll(/<([^<>]*)>|`+/g)) {
    if (inner === undefined) {
      inCode = !inCode;
      continue;
    }
    const spelled = spell(inner, inCode ? linkInCode : link);
    if (!spelled) continue;
    append(spans, [unescaped(text.slice(done, index)), ...spelled]);
    done = index + whole.length;
  }
  return append(spans, [unescaped(text.slice(done))]);
}

/** Undefined for brackets that are none of Slack's forms: apps often leave theirs unescaped. */
function spell(inner: string, showLink: typeof link): Span[] | undefined {
  const bar = inner.indexOf("|");
  const target = unescaped(bar < 0 ? inner : inner.slice(0, bar));
  const label = bar < 0 ? "" : unescaped(inner.slice(bar + 1));
  if (URL_START.test(target)) return [showLink(label, target)];
  if (/^@[\w.-]+$/.test(target)) {
    const mention = person(target.slice(1));
    return [typeof mention === "string" && label ? `@${label}` : mention];
  }
  if (/^#[\w-]+$/.test(target)) return [channel(target.slice(1))];
  return target.startsWith("!") ? command(target.slice(1), label) : undefined;
}

function command(target: string, label: string): Span[] | undefined {
  const [name = "", argument = "", format = "", url = ""] = target.split("^", 4);
  if (BROADCASTS.includes(name)) return [`@${name}`];
  if (name === "subteam") return [group(argument, label)];
  if (name === "date") return date(argument, format, label, url);
  return label ? [label] : undefined;
}

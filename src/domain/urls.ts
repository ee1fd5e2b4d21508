// Finds the URLs in a text as any renderer might, and breaks them. The gate and the library's streams share this scan.

const WEB_SCHEME = /(?:https?|mailto):[/\\%&\p{L}\p{N}]/u;
/** Markdown takes these for a target too: no scheme, any scheme, or one spelt with entities or escapes. */
const ODD_TARGET = /(?=\/\/|[a-z]{2,12}:\w|[\w:/]{0,32}(?:&#|&\w{1,32};|\\))(?<=\][(:]\s*<?)\S/u;
const NAME = `(?=[\\p{L}\\p{N}])(?:(?!${WEB_SCHEME.source})[\\p{L}\\p{N}_.-])+`;
const START = `${WEB_SCHEME.source}|${ODD_TARGET.source}|(${NAME})`;
const PATH = /^(?::\d{1,5})?[/?#][^\s.,;:!?)]/;

/** Many top-level domains are also common field names, such as `id` and `name`. These are not, so they count in code too. */
const NEVER_A_FIELD = /^(?:com|net|org|edu|gov|xn--|\P{ASCII}+)$/u;

/** A fenced block, which runs to the end of the text if it is not closed, or a span on one line. */
const CODE = /(?<![^\n])[ \t]*```[\s\S]*?(?:```|$)|(?<!\\)`[^`\n]+`/g;

/**
 * What stands before a link, and how far it then reaches. Any other link runs to the next space, since a renderer may
 * count all of that as part of it. No repeat can pass the next opening of its own kind unless it matches: a scan is linear.
 */
const ENCLOSURES: [opening: RegExp, inside: RegExp][] = [
  [/(?<=\][(:]\s*<)/y, /[^>]+/y],
  [/(?<=<)/y, /[^<>|]+(?=>|\|[^<>]*>)/y],
  // Not if letters follow the bracket, which a plain-text renderer would take into the link.
  [/(?<=\]\()/y, /(?:[^\s()]|\([^\s()]*\))+(?=\)[^\sa-z0-9]{0,4}(?![!-Z\\-~]))/iy],
  [/(?<=\[)/y, /[^\s[\]]+(?=\]\(https?:)/iy],
];
const TO_SPACE = /[^ \t\r\n]+/y;

const TRAILING = /[.,;:!?'"`*_~)\]}>|”’。、，）」]$/;

/** Enough for `).**`. More would let a run of punctuation carry data behind a known URL. */
const MAX_TRAILING = 4;

export interface FoundUrl {
  /** The likeliest of `readings`. */
  url: string;
  index: number;
  /** The link with all that may belong to it, then without each of its last punctuation marks. */
  readings: [string, ...string[]];
}

export interface Scan {
  isTld(label: string): boolean;
  /** Asked with rising indexes. */
  isCode(index: number): boolean;
}

/** Whether a name starts a link. A bare `name.tld` does not: it has no part that could carry data. */
function startsLink(name: string, index: number, after: string, { isTld, isCode }: Scan): boolean {
  if (after.startsWith("://") || /^www\.[_-]*[\p{L}\p{N}]/iu.test(name + after)) return true;
  const labels = name.split(".").filter((label) => label !== "");
  const hasPath = PATH.test(after);
  if (labels.length < (hasPath ? 2 : 3)) return false;
  if (/^\d+(?:\.\d+){3}$/.test(name)) return hasPath;
  const tld = /^(?:xn--|[a-z]+|\p{L}+)/u.exec(String(labels.at(-1)).toLowerCase())?.[0];
  return tld !== undefined && isTld(tld) && (hasPath || NEVER_A_FIELD.test(tld) || !isCode(index));
}

function matchAt(sticky: RegExp, text: string, index: number): string | undefined {
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0];
}

export function trimmings(link: string): FoundUrl["readings"] {
  const found: FoundUrl["readings"] = [link];
  for (let rest = link; found.length <= MAX_TRAILING && TRAILING.test(rest); found.push(rest)) rest = rest.slice(0, -1);
  return found;
}

function readingsAt(text: string, index: number): FoundUrl["readings"] {
  const inside = ENCLOSURES.find(([opening]) => matchAt(opening, text, index) !== undefined)?.[1];
  const enclosed = inside && matchAt(inside, text, index);
  return enclosed ? [enclosed] : trimmings(String(matchAt(TO_SPACE, text, index)));
}

const closesItsBrackets = (link: string): boolean => link.split("(").length <= link.split(")").length;

const foundAt = (index: number, readings: FoundUrl["readings"]): FoundUrl => ({
  url: readings.findLast(closesItsBrackets) ?? String(readings.at(-1)),
  index,
  readings,
});

/** An address that stops at a separator, or inside a word such as München, has not ended. */
const GOES_ON = /^(?:[/=#?&-].|.\p{Script=Latin})/u;

/** The web addresses inside a link that its writer may have meant to end sooner, where prose goes on. */
export const urlsWithin = ({ index, readings: [link] }: FoundUrl): FoundUrl[] =>
  Array.from(link.matchAll(/https?:\/\/(?:(?!["'`|<>,])[!-~])+/gi))
    .filter(({ 0: url, index: at }) => at + url.length < link.length && !GOES_ON.test(link.slice(at + url.length - 1)))
    .map((match) => foundAt(index + match.index, trimmings(match[0])));

export function scanUrls(text: string, scan: Scan): FoundUrl[] {
  const found: FoundUrl[] = [];
  const start = new RegExp(START, "giu");
  for (let match = start.exec(text); match; match = start.exec(text)) {
    const { 1: name, index } = match;
    if (name && !startsLink(name, index, text.slice(start.lastIndex, start.lastIndex + 8), scan)) continue;
    const readings = readingsAt(text, index);
    found.push(foundAt(index, readings));
    start.lastIndex = index + readings[0].length;
  }
  return found;
}

export const codeIn = (text: string): { start: number; end: number }[] =>
  Array.from(text.matchAll(CODE), ({ 0: code, index }) => ({ start: index, end: index + code.length }));

let tlds: Promise<Set<string>> | undefined;

/** The list is loaded on first use, which keeps it out of every command's start-up. */
export async function loadTldTest(): Promise<Scan["isTld"]> {
  tlds ??= import("tlds", { with: { type: "json" } }).then((list) => new Set([...list.default, "xn--"]));
  const loaded = await tlds;
  return (label) => loaded.has(label);
}

/** Each URL in an answer, in order. In code, a dotted name such as `req.user.id` is none. */
export async function answerUrls(text: string): Promise<FoundUrl[]> {
  const ahead = codeIn(text).reverse();
  function isCode(index: number): boolean {
    while ((ahead.at(-1)?.end ?? Infinity) <= index) ahead.pop();
    return (ahead.at(-1)?.start ?? Infinity) <= index;
  }
  return scanUrls(text, { isTld: await loadTldTest(), isCode });
}

/** `https[://]example[.]com/a`: still legible, but no link. The space keeps a new bracket from opening a Markdown target. */
export const inertUrl = (url: string): string =>
  url.replace(/:?\/\/|[.:\\]|&(?=#|\w+;)/g, "[$&]").replaceAll("](", "] (");

/** `text`, with each of `urls` broken so that nothing renders or fetches it. */
export function withInertUrls(text: string, urls: readonly FoundUrl[]): string {
  const pieces: string[] = [];
  let end = 0;
  for (const { url, index } of urls) {
    const inert = inertUrl(url);
    // The target is parted from its label, or a URL in the label would run on into it.
    pieces.push(text.slice(end, index).replace(/\]\($/, "] ("), inert);
    end = index + url.length;
    // `]:` would open a Markdown definition.
    if (text[end] === ":" && inert.endsWith("]")) pieces.push(" ");
  }
  return pieces.join("") + text.slice(end);
}

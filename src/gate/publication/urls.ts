import { sha256 } from "../../domain/hash.js";

const WEB_SCHEME = /(?:https?|mailto):[/\\%&\p{L}\p{N}]/u;
/** Markdown takes these for a target too: no scheme, any scheme, or one spelt with entities or escapes. */
const ODD_TARGET = /(?=\/\/|[a-z]{2,12}:\w|[\w:/]{0,32}(?:&#|&\w{1,32};|\\))(?<=\][(:]\s*<?)\S/u;
const NAME = `(?=[\\p{L}\\p{N}])(?:(?!${WEB_SCHEME.source})[\\p{L}\\p{N}_.-])+`;
const START = `${WEB_SCHEME.source}|${ODD_TARGET.source}|(${NAME})`;
const PATH = /^(?::\d{1,5})?[/?#][^\s.,;:!?)]/;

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

/** Where a URL may have ended for the person who wrote it: in JSON, HTML or prose, then in a table or brackets. */
const CUTS = [/["'`|<>]|[^!-~]|(?=https?:\/\/)/i, /[,;)\]]/];

interface Found {
  index: number;
  /** The link with all that may belong to it, then without each of its last punctuation marks. */
  readings: string[];
}

export interface AnswerUrl {
  url: string;
  index: number;
  /** It is known when the task holds any of these. */
  hashes: string[];
}

/** Whether a name starts a link. A bare `name.tld` does not: it has no part that could carry data. */
function startsLink(name: string, after: string, isTld: (label: string) => boolean): boolean {
  if (after.startsWith("://") || /^www\.[_-]*[\p{L}\p{N}]/iu.test(name + after)) return true;
  const labels = name.split(".").filter((label) => label !== "");
  const hasPath = PATH.test(after);
  if (labels.length < (hasPath ? 2 : 3)) return false;
  if (/^\d+(?:\.\d+){3}$/.test(name)) return hasPath;
  const tld = /^(?:xn--|[a-z]+|\p{L}+)/u.exec(String(labels.at(-1)).toLowerCase());
  return tld !== null && isTld(tld[0]);
}

function matchAt(sticky: RegExp, text: string, index: number): string | undefined {
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0];
}

function trimmings(link: string): string[] {
  const found = [link];
  for (let rest = link; found.length <= MAX_TRAILING && TRAILING.test(rest); found.push(rest)) rest = rest.slice(0, -1);
  return found;
}

function readingsAt(text: string, index: number): string[] {
  const inside = ENCLOSURES.find(([opening]) => matchAt(opening, text, index) !== undefined)?.[1];
  const enclosed = inside && matchAt(inside, text, index);
  return enclosed ? [enclosed] : trimmings(String(matchAt(TO_SPACE, text, index)));
}

function linksIn(text: string, isTld: (label: string) => boolean): Found[] {
  const found: Found[] = [];
  const start = new RegExp(START, "giu");
  for (let match = start.exec(text); match; match = start.exec(text)) {
    const { 1: name, index } = match;
    if (name && !startsLink(name, text.slice(start.lastIndex, start.lastIndex + 8), isTld)) continue;
    const readings = readingsAt(text, index);
    found.push({ index, readings });
    start.lastIndex = index + String(readings[0]).length;
  }
  return found;
}

// Not through the URL parser: it would fold `/secret/../known` into `/known`, which a link fetcher need not do.
const hashOf = (link: string): string =>
  sha256(
    link
      .replace(/^https?:\/\//i, "")
      .replace(/^[^/?#]*/, (host) => host.toLowerCase())
      .replaceAll("&amp;", "&")
      .replace(/\/$/, ""),
  );

/** Hashes of the URLs in a source's or a requester's text, under every fair reading of where each one ends. */
export function writtenUrlHashes(text: string): string[] {
  // Every read comes through here, and most of its lines hold no link.
  const lines = text.split("\n").filter((line) => /\.\S|:\/\/|mailto:/.test(line));
  const links = new Set(linksIn(lines.join("\n"), () => true).flatMap(({ readings }) => readings.slice(0, 1)));
  for (const cut of CUTS) {
    const pieces = [...links].flatMap((link) => link.split(cut));
    for (const piece of pieces) if (/^https?:\/\//i.test(piece)) links.add(piece);
  }
  return [...new Set([...links].flatMap(trimmings))].map(hashOf);
}

const closesItsBrackets = (link: string): boolean => link.split("(").length <= link.split(")").length;

/** Each URL in an answer, in order. */
export async function answerUrls(text: string): Promise<AnswerUrl[]> {
  const tlds = new Set([...(await import("tlds", { with: { type: "json" } })).default, "xn--"]);
  return linksIn(text, (label) => tlds.has(label)).map(({ index, readings }) => ({
    url: readings.findLast(closesItsBrackets) ?? String(readings.at(-1)),
    index,
    hashes: readings.map(hashOf),
  }));
}

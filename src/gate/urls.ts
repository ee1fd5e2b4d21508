import { sha256 } from "./hash.js";

const SLACK_LABEL = /<([^\s<>|]+)\|(?=[^<>]*>)/g;
/** A Markdown target ends at its bracket, unless letters follow that a plain-text renderer could take into the link. */
const MARKDOWN_TARGET = /\]\((https?:\/\/(?:[^\s()<>]|\([^\s()<>]*\))*)\)(?![^\s[a-z0-9]*[a-z0-9])/gi;
const WORD = /[^\s<>]+/g;
const SCHEME = /(?:https?|[a-z]{2,12}):\/\/|mailto:/i;
const WEB_SCHEME = /https?:\/\//i;
const DOTTED = /[\p{L}\p{N}][\p{L}\p{N}_.-]*/gu;
const TRAILING = /[.,;:!?'"`*_~)\]}”’。、，）」]$/;

/** Enough for `).**`. More would let a run of punctuation carry data behind a known URL. */
const MAX_TRAILING = 4;

/** Where a link without a scheme starts. A bare `name.tld` is none: it has no part that could carry data. */
function hostStart(word: string, isTld: (label: string) => boolean): number {
  if (!word.includes(".")) return -1;
  for (const { 0: dotted, index } of word.matchAll(DOTTED)) {
    const labels = dotted.split(".").filter((label) => label !== "");
    const hasPath = /^[/?#:][^.,;:!?)]/.test(word.slice(index + dotted.length, index + dotted.length + 2));
    const isAddress = labels.length === 4 && labels.every((label) => /^\d{1,3}$/.test(label));
    const tld = /^(?:xn--[a-z0-9-]+|[a-z]+|\p{L}+)/u.exec(labels.at(-1)?.toLowerCase() ?? "")?.[0];
    if (isAddress ? hasPath : tld && isTld(tld) && labels.length >= (hasPath ? 2 : 3)) return index;
  }
  return -1;
}

/** Each link with all that a renderer might count as part of it: from its start to the next space. */
function linksIn(text: string, isTld: (label: string) => boolean): string[] {
  const words = text.replace(SLACK_LABEL, "<$1> ").replace(MARKDOWN_TARGET, " $1 ").match(WORD) ?? [];
  const candidates = words.filter((word) => /[.:]./.test(word));
  return candidates.flatMap((word) => {
    const scheme = SCHEME.exec(word);
    const schemeAt = scheme ? scheme.index + Math.max(0, scheme[0].search(WEB_SCHEME)) : word.length;
    const hostAt = hostStart(word.slice(0, schemeAt), isTld);
    return hostAt >= 0 || scheme ? [word.slice(hostAt >= 0 ? hostAt : schemeAt)] : [];
  });
}

/** The link as it stands, and then without each of its last punctuation marks. */
function readings(link: string): string[] {
  const found = [link];
  for (let rest = link; found.length <= MAX_TRAILING && TRAILING.test(rest); found.push(rest)) rest = rest.slice(0, -1);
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
  const links = linksIn(text, () => true).flatMap((link) => {
    const pieces = link.split(/["'`|]|[^!-~]+|(?=https?:\/\/)/i).filter((piece) => WEB_SCHEME.test(piece));
    return [link, ...pieces];
  });
  return [...new Set(links.flatMap(readings))].map(hashOf);
}

const opens = (link: string): number => link.split("(").length - link.split(")").length;

/** The distinct URLs in an answer. One is known when the task holds any of its hashes. */
export async function answerUrls(text: string): Promise<{ url: string; hashes: string[] }[]> {
  const tlds = new Set((await import("tlds", { with: { type: "json" } })).default);
  const links = new Set(linksIn(text, (label) => label.startsWith("xn--") || tlds.has(label)));
  return [...links].map((link) => {
    const forms = readings(link);
    return { url: forms.findLast((form) => opens(form) <= 0) ?? forms.at(-1) ?? link, hashes: forms.map(hashOf) };
  });
}

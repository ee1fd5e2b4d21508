import { sha256 } from "../../domain/hash.js";
import { answerUrls, type FoundUrl, scanUrls, trimmings, urlsWithin, withInertUrls } from "../../domain/urls.js";
import { trustedBy } from "./trusted-links.js";

/** Where a URL may have ended for the person who wrote it: in JSON, HTML or prose, then in a table or brackets. */
const CUTS = [/["'`|<>]|[^!-~]|(?=https?:\/\/)/i, /[,;)\]]/];

export interface CheckedLinks {
  unknownLinks: string[];
  /** The text, with each unknown link made inert. */
  safeText: string;
}

export interface KnownLinks {
  /** The hashes of URLs that a source or the requester wrote. */
  knownAmong(hashes: string[]): Promise<Set<string>>;
  /** The permalinks of messages that the task has read. */
  readAmong(urls: string[]): Promise<Set<string>>;
  trustedLinks: readonly string[];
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
  const found = scanUrls(lines.join("\n"), { isTld: () => true, isCode: () => false });
  const links = new Set(found.map(({ readings }) => readings[0]));
  for (const cut of CUTS) {
    const pieces = [...links].flatMap((link) => link.split(cut));
    for (const piece of pieces) if (/^https?:\/\//i.test(piece)) links.add(piece);
  }
  return [...new Set([...links].flatMap(trimmings))].map(hashOf);
}

async function unknownOf(urls: FoundUrl[], { knownAmong, readAmong, trustedLinks }: KnownLinks): Promise<FoundUrl[]> {
  const isTrusted = trustedBy(trustedLinks);
  const untrusted = urls.filter(({ readings }) => !readings.some(isTrusted));
  if (untrusted.length === 0) return [];
  const known = await knownAmong(untrusted.flatMap(({ readings }) => readings.map(hashOf)));
  const unwritten = untrusted.filter(({ readings }) => !readings.some((reading) => known.has(hashOf(reading))));
  const read = await readAmong(unwritten.map(({ url }) => url));
  return unwritten.filter(({ url }) => !read.has(url));
}

/**
 * Japanese, a table or `'s` can follow a known URL with no space, and a renderer may take that as part of it. A space
 * after the URL keeps the citation and leaves it nothing to carry.
 */
async function partKnownUrls(text: string, unknown: FoundUrl[], known: KnownLinks): Promise<string> {
  const inner = unknown.flatMap(urlsWithin);
  // Any start of a trusted address is trusted too, and would lead to another page.
  const stillUnknown = new Set(await unknownOf(inner, { ...known, trustedLinks: [] }));
  const ends = inner.filter((each) => !stillUnknown.has(each)).map(({ index, readings }) => index + readings[0].length);
  return [0, ...ends].map((start, at) => text.slice(start, ends[at])).join(" ");
}

/** Finds the links of an answer that the task does not know, and that the manager does not trust. */
export async function checkLinks(text: string, known: KnownLinks): Promise<CheckedLinks> {
  const unknown = await unknownOf(await answerUrls(text), known);
  const parted = await partKnownUrls(text, unknown, known);
  const left = parted === text ? unknown : await unknownOf(await answerUrls(parted), known);
  // The list is of the text as it came: a host may send that when the list is empty.
  return { unknownLinks: [...new Set(unknown.map(({ url }) => url))], safeText: withInertUrls(parted, left) };
}

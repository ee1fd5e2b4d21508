import { sha256 } from "../../domain/hash.js";
import { answerUrls, scanUrls, trimmings, withInertUrls } from "../../domain/urls.js";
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

/** Finds the links of an answer that the task does not know, and that the manager does not trust. */
export async function checkLinks(
  text: string,
  { knownAmong, readAmong, trustedLinks }: KnownLinks,
): Promise<CheckedLinks> {
  const isTrusted = trustedBy(trustedLinks);
  const untrusted = (await answerUrls(text)).filter(({ readings }) => !readings.some(isTrusted));
  if (untrusted.length === 0) return { unknownLinks: [], safeText: text };
  const known = await knownAmong(untrusted.flatMap(({ readings }) => readings.map(hashOf)));
  const unwritten = untrusted.filter(({ readings }) => !readings.some((reading) => known.has(hashOf(reading))));
  const read = await readAmong(unwritten.map(({ url }) => url));
  const unknown = unwritten.filter(({ url }) => !read.has(url));
  return { unknownLinks: [...new Set(unknown.map(({ url }) => url))], safeText: withInertUrls(text, unknown) };
}

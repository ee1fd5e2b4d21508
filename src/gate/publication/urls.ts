// Which URLs a task knows. The store keeps only their hashes.
import { sha256 } from "../../domain/hash.js";
import { bareLinks, readingsOf } from "../../markdown/bare-links.js";
import type { CheckedLinks } from "../../markdown/safe-text.js";
import { trustedBy } from "./trusted-links.js";

export type { CheckedLinks };

export interface KnownLinks {
  /** Those of `hashes` that belong to URLs which a source or the requester wrote. */
  knownAmong(hashes: string[]): Promise<Set<string>>;
  /** Those of `urls` that lead to the origin, or to messages that the task has read. */
  readAmong(urls: string[]): Promise<Set<string>>;
  trustedLinks: readonly string[];
}

/** Where a URL may have ended for the person who wrote it: in JSON, HTML or prose, then in a table or brackets. */
const CUTS = [/["'`|<>]|[^!-~]|(?=https?:\/\/)/i, /[,;)\]]/];

/**
 * A URL matches as it was written. A choice of scheme or of a final slash says no more than the choice to cite the link, so
 * those may differ. It is not normalized by the URL parser, which would fold `/secret/../known` into `/known`.
 */
const urlHash = (url: string): string =>
  sha256(
    url
      .replace(/^(?:https?:\/\/|mailto:)/i, "")
      .replaceAll("&amp;", "&")
      .replace(/\/$/, ""),
  );

const withLowerCaseHostname = (url: string): string =>
  url.replace(/^(?:\w+:\/\/)?[^/?#]*/, (hostname) => hostname.toLowerCase());

/** Hashes of the URLs in a source's or a requester's text, under every fair reading of where each one ends. */
export function writtenUrlHashes(text: string): string[] {
  // Every read comes through here, and most of its lines hold no link.
  const lines = text.split("\n").filter((line) => /\.\S|:\/\/|mailto:/.test(line));
  const found = bareLinks(lines.join("\n"), { isTld: () => true, isCode: () => false });
  const links = new Set(found.map(({ readings }) => readings[0]));
  for (const cut of CUTS) {
    const pieces = [...links].flatMap((link) => link.split(cut));
    for (const piece of pieces) if (/^(?:https?:\/\/|mailto:|www\.)/i.test(piece)) links.add(piece);
  }
  const readings = [...links].flatMap(readingsOf);
  return [...new Set([...readings, ...readings.map(withLowerCaseHostname)])].map(urlHash);
}

/** Finds the links of an answer that the task does not know and the manager does not trust, and makes them inert. */
export async function checkLinks(text: string, known: KnownLinks): Promise<CheckedLinks> {
  // Loaded here, since it brings the Markdown parser and most calls check no answer.
  const { makeLinksSafe } = await import("../../markdown/safe-text.js");
  return makeLinksSafe(text, {
    isTrusted: trustedBy(known.trustedLinks),
    async knownAmong(urls) {
      const hashes = await known.knownAmong(urls.map(urlHash));
      const isWritten = (url: string): boolean => hashes.has(urlHash(url));
      const read = await known.readAmong(urls.filter((url) => !isWritten(url)));
      return new Set([...urls.filter(isWritten), ...read]);
    },
  });
}

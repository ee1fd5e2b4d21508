// A link in an answer is known in one of three ways: a source or the requester wrote it, it is Slack's link to something
// that the task has read, or the manager trusts it. The store keeps only the hashes of written links.
import { sha256 } from "../../domain/hash.js";
import type { Workspace } from "../../domain/platform.js";
import type { Receipt } from "../../domain/run.js";
import { bareLinks, readingsOf } from "../../markdown/bare-links.js";
import type { CheckedLinks } from "../../markdown/safe-text.js";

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

const TS = String.raw`\d{10}\.\d{6}`;

/** Slack's forms of a link to a message or a channel. Each holds nothing but ids, so it has no room for a model's own words. */
const FORMS = [
  String.raw`archives/(?<a>[A-Z0-9]+)(?:/p\d{16})?/?(?:\?(?:thread_ts=${TS}(?:&cid=\k<a>)?|cid=\k<a>(?:&thread_ts=${TS})?))?`,
  String.raw`client/[A-Z0-9]+/(?<b>[A-Z0-9]+)/(?:p\d{16}|${TS}|thread/\k<b>-${TS})`,
];
const PERMALINK = new RegExp(`^https://[a-z0-9.-]+/(?:${FORMS.join("|")})$`);

/** Those of `urls` that are this workspace's links to the run's origin, or to messages that the task has read. */
export async function permalinksRead(
  urls: string[],
  origin: string,
  workspace: Pick<Workspace, "findLinks">,
  receipts: () => Promise<Receipt[]>,
): Promise<Set<string>> {
  const cited = urls.flatMap((url) => {
    const plain = url.replaceAll("&amp;", "&");
    const [link] = PERMALINK.test(plain) ? workspace.findLinks(plain) : [];
    return link && link.kind !== "file" ? { ...link, url } : [];
  });
  const toOrigin = cited.filter(({ conversation }) => conversation === origin).map(({ url }) => url);
  if (cited.length === toOrigin.length) return new Set(toOrigin);
  const read = new Set(
    (await receipts()).flatMap(({ source, thread, message, items }) =>
      [thread, message, ...Object.keys(items)].map((ts) => `${source}/${ts}`),
    ),
  );
  const wereRead = cited.filter(
    (link) =>
      link.kind === "message" &&
      [link.message, link.thread ?? link.message].every((ts) => read.has(`${link.conversation}/${ts}`)),
  );
  return new Set([...toOrigin, ...wereRead.map(({ url }) => url)]);
}

/**
 * Only a plain address can be trusted. A user name, a backslash, an entity or a bracket could make a browser or a
 * renderer see another hostname than we do, or a second link inside this one.
 */
const PLAIN_ADDRESS = /^(?:(https?):\/\/)?([a-z0-9.-]+(?::\d{1,5})?)([/?#][\w.~%/?#&=+:@-]*)?$/i;

/** A path that climbs out of its prefix, in any spelling, or an address inside the address, as a redirect takes. */
const LEADS_ELSEWHERE = /^[^?#]*(?:(?:\/|%2f)(?:\.|%2e){2}|%5c|%25|%0)|(?:\/|%2f){2}/i;

interface PlainAddress {
  scheme: string | undefined;
  hostname: string;
  rest: string;
}

function plainAddress(link: string): PlainAddress | undefined {
  const [, scheme, hostname, rest = ""] = PLAIN_ADDRESS.exec(link.replaceAll("&amp;", "&")) ?? [];
  return hostname === undefined ? undefined : { scheme: scheme?.toLowerCase(), hostname: hostname.toLowerCase(), rest };
}

/** The hostname is matched whole, and a path by whole segments: `github.com/acme` does not cover `github.com/acme-evil`. */
function covers(trusted: PlainAddress, link: PlainAddress): boolean {
  if (link.hostname !== trusted.hostname || (trusted.scheme === "https" && link.scheme === "http")) return false;
  const prefix = trusted.rest.replace(/\/$/, "");
  const endsAtBoundary = prefix.includes("?") || /^(?:$|[/?#])/.test(link.rest.slice(prefix.length));
  return link.rest.startsWith(prefix) && endsAtBoundary;
}

/** Tests a link against the manager's `trusted_links`: hostnames, or URL prefixes. */
export function trustedBy(entries: readonly string[]): (link: string) => boolean {
  const trusted = entries.flatMap((entry) => plainAddress(entry) ?? []);
  return (link) => {
    const address = trusted.length > 0 ? plainAddress(link) : undefined;
    if (!address || LEADS_ELSEWHERE.test(address.rest)) return false;
    return trusted.some((entry) => covers(entry, address));
  };
}

/**
 * Only a plain address can be trusted. A user name, a backslash, an entity or a bracket could make a browser or a
 * renderer see another hostname than we do, or a second link inside this one.
 */
const PLAIN_ADDRESS = /^(?:(https?):\/\/)?([a-z0-9.-]+(?::\d{1,5})?)([/?#][\w.~%/?#&=+:@-]*)?$/i;

/** A path that climbs out of its prefix, in any spelling, or an address inside the address, as a redirect takes. */
const LEADS_ELSEWHERE = /^[^?#]*(?:(?:\/|%2f)(?:\.|%2e){2}|%5c|%25|%0)|(?:\/|%2f){2}/i;

interface Address {
  scheme: string | undefined;
  hostname: string;
  rest: string;
}

function parse(link: string): Address | undefined {
  const [, scheme, hostname, rest = ""] = PLAIN_ADDRESS.exec(link.replaceAll("&amp;", "&")) ?? [];
  return hostname === undefined ? undefined : { scheme: scheme?.toLowerCase(), hostname: hostname.toLowerCase(), rest };
}

/** The hostname is matched whole, and a path by whole segments: `github.com/acme` does not cover `github.com/acme-evil`. */
function covers(trusted: Address, link: Address): boolean {
  if (link.hostname !== trusted.hostname || (trusted.scheme === "https" && link.scheme === "http")) return false;
  const prefix = trusted.rest.replace(/\/$/, "");
  const endsAtBoundary = prefix.includes("?") || /^(?:$|[/?#])/.test(link.rest.slice(prefix.length));
  return link.rest.startsWith(prefix) && endsAtBoundary;
}

/** Tests a link against the manager's `trusted_links`: hostnames, or URL prefixes. */
export function trustedBy(entries: readonly string[]): (link: string) => boolean {
  const trusted = entries.flatMap((entry) => parse(entry) ?? []);
  return (link) => {
    const address = trusted.length > 0 ? parse(link) : undefined;
    if (!address || LEADS_ELSEWHERE.test(address.rest)) return false;
    return trusted.some((entry) => covers(entry, address));
  };
}

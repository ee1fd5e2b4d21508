import { BlockList, isIP } from "node:net";
import { LRUCache } from "lru-cache";

const MINUTE_MS = 60_000;
const MAX_COUNTERS = 50_000;

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

const PRIVATE = new BlockList();
for (const range of [
  "127.0.0.0/8",
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "169.254.0.0/16",
  "::1/128",
  "fc00::/7",
  "fe80::/10",
]) {
  const [start = "", bits] = range.split("/");
  PRIVATE.addSubnet(start, Number(bits), familyOf(start));
}

/** One subscriber has a whole IPv6 network, so an address counts by its first 64 bits. */
function networkOf(address: string): string {
  const plain = address.replace(/^::ffff:(?=\d+\.)|%.*/gi, "");
  if (isIP(plain) !== 6) return plain;
  const [head = [], tail = []] = plain.split("::").map((part) => part.match(/[^:]+/g) ?? []);
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16))
    .join(":");
}

/**
 * Whom a request counts against. Each of our `proxies` adds the address that it was called from to the end of
 * X-Forwarded-For, and the entries before those could be forged. The header is ignored on a connection from a public
 * address, which has not come through a proxy of ours.
 */
export function senderOf(peer: string, forwardedFor: string | undefined, proxies: number): string {
  const entries = proxies > 0 && PRIVATE.check(peer, familyOf(peer)) ? (forwardedFor?.split(",") ?? []) : [];
  // Some proxies add a port.
  const named =
    entries
      .at(-proxies)
      ?.trim()
      .replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2") ?? "";
  return networkOf(isIP(named) ? named : peer);
}

/** Counts requests by the minute, in memory, so that a flood never reaches the store. Each replica counts for itself. */
export class RateLimits {
  readonly #counters = new LRUCache<string, { untilMs: number; count: number }>({ max: MAX_COUNTERS });

  constructor(private readonly now: () => number) {}

  /** Counts one request. Returns the seconds to wait if it is one too many. */
  take(counter: string, perMinute: number): number | undefined {
    const nowMs = this.now();
    const known = this.#counters.get(counter);
    const minute = known && known.untilMs > nowMs ? known : { untilMs: nowMs + MINUTE_MS, count: 0 };
    this.#counters.set(counter, minute);
    return ++minute.count > perMinute ? Math.ceil((minute.untilMs - nowMs) / 1000) : undefined;
  }
}

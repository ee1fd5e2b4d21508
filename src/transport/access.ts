import { createHash, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { BEARER } from "../app/wire.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const AUTHORITY = /^([\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/;

const nameIn = (authority: string): string => AUTHORITY.exec(authority.toLowerCase())?.[1] ?? "";

/** An IP address always passes: DNS rebinding needs a name, and probes and scrapers call a replica by its address. */
export function hostAllowed(header: string, allowedHosts: readonly string[]): boolean {
  const name = nameIn(header);
  return name === "localhost" || isIP(name.replace(/^\[|\]$/g, "")) !== 0 || allowedHosts.includes(name);
}

/** Unlike a Host, an Origin does not pass for being an IP address: anyone can serve a page from one. */
export function originAllowed(header: string, allowedHosts: readonly string[]): boolean {
  const name = nameIn(/^https?:\/\/(.*)$/.exec(header)?.[1] ?? "");
  return LOOPBACK.includes(name) || allowedHosts.includes(name);
}

export function bearerIn(header = ""): string | undefined {
  const key = /^bearer +(.*)$/i.exec(header)?.[1];
  return key !== undefined && BEARER.test(key) ? key : undefined;
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Compares digests, so that the time shows neither the key's length nor how much of it was right. */
export const isHostKey = (bearer: string | undefined, hostKey: string | undefined): boolean =>
  bearer !== undefined && hostKey !== undefined && timingSafeEqual(digest(bearer), digest(hostKey));

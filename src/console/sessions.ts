import { randomBytes } from "node:crypto";
import { sha256 } from "../domain/hash.js";

export const LINK_MINUTES = 15;
export const IDLE_MINUTES = 60;
export const SESSION_HOURS = 12;

const MINUTE_MS = 60_000;

/** Said once, on the page that follows a change. */
export interface Notice {
  message?: string;
  warning?: string;
  /** A key that was just made. */
  key?: string;
}

/** The reply to a change is a redirect, so that reloading the next page does not repeat the change. */
export interface Redirect {
  redirect: string;
  notice?: Notice;
}

export interface Session {
  /** Every form carries it, and no other site can read it. */
  formToken: string;
  openedAtMs: number;
  usedAtMs: number;
  /** By the id that the next page's address carries, so that no other tab or request can take one. */
  notices: Map<string, Notice>;
  /** The form that was sent last, and where it led if it made a change. */
  lastForm?: { hash: string; reply: Promise<Redirect | undefined> };
}

const secret = (): string => randomBytes(24).toString("base64url");

/** Sessions live in memory, and end with the process. Secrets are looked up by hash, so timing reveals nothing of them. */
export class Sessions {
  private link?: { codeHash: string; expiresAtMs: number };
  private readonly open = new Map<string, Session>();

  constructor(private readonly now: () => number) {}

  /** The code for a new link. An earlier one that was not used stops working. */
  invite(): string {
    const code = secret();
    this.link = { codeHash: sha256(code), expiresAtMs: this.now() + LINK_MINUTES * MINUTE_MS };
    return code;
  }

  /** Exchanges a link's code for a session's cookie, once. */
  redeem(code: string): string | undefined {
    const nowMs = this.now();
    if (this.link?.codeHash !== sha256(code) || nowMs >= this.link.expiresAtMs) return undefined;
    this.link = undefined;
    const cookie = secret();
    this.open.set(sha256(cookie), { formToken: secret(), openedAtMs: nowMs, usedAtMs: nowMs, notices: new Map() });
    return cookie;
  }

  resume(cookie: string): Session | undefined {
    const nowMs = this.now();
    for (const [id, { openedAtMs, usedAtMs }] of this.open) {
      const endsAtMs = Math.min(usedAtMs + IDLE_MINUTES * MINUTE_MS, openedAtMs + SESSION_HOURS * 60 * MINUTE_MS);
      if (nowMs >= endsAtMs) this.open.delete(id);
    }
    const session = this.open.get(sha256(cookie));
    if (session) session.usedAtMs = nowMs;
    return session;
  }

  end(cookie: string): void {
    this.open.delete(sha256(cookie));
  }
}

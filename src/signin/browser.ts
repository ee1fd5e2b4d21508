import { randomBytes, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { Identified, SignIns } from "../app/sign-ins.js";
import { derive, seal, unseal } from "../domain/seal.js";
import { readBytes } from "../transport/body.js";

export type Exchange = Context<{ Bindings: HttpBindings }>;

const MAX_FORM_BYTES = 2_048;
const VISIT_SECONDS = 900;

export const randomId = (): string => randomBytes(24).toString("base64url");

/** Tells one browser from another by a cookie, so that a form or a trip to Slack works only where it began. */
export class Browsers {
  /** On https, the `__Host-` prefix keeps a neighbouring site from planting a cookie of its own. */
  readonly #prefix: "host" | undefined;

  constructor(
    private readonly signIns: SignIns,
    private readonly publicUrl: string,
  ) {
    this.#prefix = publicUrl.startsWith("https:") ? "host" : undefined;
  }

  /** Empty for a browser that has seen none of our pages. */
  idOf(c: Exchange): string {
    return getCookie(c, "readgate_browser", this.#prefix) ?? "";
  }

  /** The token for a form on the page that is being served. It also gives the browser its cookie, if it has none. */
  formToken(c: Exchange): string {
    const id = this.idOf(c) || randomId();
    this.#setCookie(c, "readgate_browser", id);
    return this.#tokenFor(id, c.req.path).toString("base64url");
  }

  /** The fields of the posted form, or undefined unless this browser was served that form at this path. */
  async form(c: Exchange): Promise<URLSearchParams | undefined> {
    const fields = new URLSearchParams(String((await readBytes(c.env.incoming, MAX_FORM_BYTES)) ?? ""));
    const id = this.idOf(c);
    const given = Buffer.from(fields.get("form_token") ?? "", "base64url");
    const expected = this.#tokenFor(id, c.req.path);
    const isOurs = id !== "" && given.length === expected.length && timingSafeEqual(given, expected);
    return isOurs && (c.req.header("origin") ?? this.publicUrl) === this.publicUrl ? fields : undefined;
  }

  /** Remembers for a short while who is at /connect. Without `who`, it signs them out of that page. */
  remember(c: Exchange, who?: Identified): void {
    const visit = JSON.stringify({ who, untilMs: this.signIns.now() + VISIT_SECONDS * 1000 });
    const sealed = seal(visit, this.signIns.secret, `visit ${this.idOf(c)}`);
    this.#setCookie(c, "readgate_person", sealed, who ? VISIT_SECONDS : 0);
  }

  whoIsAt(c: Exchange): Identified | undefined {
    const sealed = getCookie(c, "readgate_person", this.#prefix) ?? "";
    const visit = unseal(sealed, this.signIns.secret, `visit ${this.idOf(c)}`);
    const { who, untilMs = 0 }: { who?: Identified; untilMs?: number } = JSON.parse(visit ?? "{}");
    return untilMs > this.signIns.now() ? who : undefined;
  }

  #tokenFor(id: string, path: string): Buffer {
    return derive(this.signIns.secret, `form ${path} ${id}`);
  }

  /** The cookies are `Lax`, because a strict one would not be sent when the browser comes back from Slack. */
  #setCookie(c: Exchange, name: string, value: string, maxAge?: number): void {
    setCookie(c, name, value, { prefix: this.#prefix, path: "/", httpOnly: true, sameSite: "Lax", maxAge });
  }
}

import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { secureHeaders } from "hono/secure-headers";
import { sha256 } from "../domain/hash.js";
import { Form } from "./form.js";
import { type Content, command, html, link } from "./html.js";
import { barePage, SCRIPT_HASH, STYLE_HASH } from "./layout.js";
import { IDLE_MINUTES, LINK_MINUTES, SESSION_HOURS, type Session, type Sessions } from "./sessions.js";

const COOKIE = "readgate_console";
/** Any port, so that the console can be reached through a tunnel. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded\s*(?:;|$)/i;
/** Room for the largest rules, at three bytes for each character. */
const MAX_FORM_BYTES = 4_000_000;

export interface Admitted {
  Variables: { session: Session; values: URLSearchParams };
}

const NEW_LINK = html`For a new link, press Enter in the terminal where <code>readgate console</code> runs, or start it again.`;

const signedOut = (typed?: Content) =>
  barePage(
    "Open the console from its link",
    html`A link works once, within ${LINK_MINUTES} minutes. A session ends after ${IDLE_MINUTES} idle minutes, and after
      ${SESSION_HOURS} hours at most. ${NEW_LINK}${typed}`,
  );

/** Gives back what was typed into a form whose session has ended. */
function typedInto(form: Form): Content {
  const lines = form.names
    .filter((name) => !name.startsWith("form_") && form.get(name))
    .map((name) => `${name}: ${form.get(name)}`);
  return (
    lines.length > 0 &&
    html`<p class="apart">Nothing was changed. This is what you had entered:</p>${command(lines.join("\n\n"))}`
  );
}

const refuse = (c: Context, status: 403 | 405 | 413 | 415, text: string): Response | Promise<Response> =>
  c.html(barePage("Nothing was done", text), status);

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: [STYLE_HASH],
    scriptSrc: [SCRIPT_HASH],
    connectSrc: ["'self'"],
    imgSrc: ["data:"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
    baseUri: ["'none'"],
  },
  // With no-referrer, a browser posts our own forms with `Origin: null`.
  referrerPolicy: "same-origin",
  xFrameOptions: "DENY",
  strictTransportSecurity: false,
});

function fromAnotherSite({ req }: Context): boolean {
  const [origin, site] = [req.header("origin"), req.header("sec-fetch-site")];
  return (
    (origin !== undefined && origin !== `http://${req.header("host")}`) || (site ?? "same-origin") !== "same-origin"
  );
}

/**
 * All that a request must pass before any route is chosen. The cookie is bound to the random path `base`, because a
 * browser sends a cookie to every port of its host, and so to any other server on this machine that it visits.
 */
export function door(base: string, sessions: Sessions): Hono<Admitted> {
  const cookieOptions = { path: base, httpOnly: true, sameSite: "Strict" } as const;
  const cookieOf = (c: Context): string => getCookie(c, COOKIE) ?? "";
  const tooLarge = (c: Context) => refuse(c, 413, `The form is over ${MAX_FORM_BYTES / 1e6} MB.`);

  return new Hono<Admitted>()
    .use(HEADERS, async (c, next) => {
      c.header("cache-control", "no-store");
      if (LOOPBACK.test(c.req.header("host") ?? "")) return next();
      return refuse(c, 403, "The console answers only at 127.0.0.1 or localhost.");
    })
    .get(`${base}/enter`, async (c, next) => {
      // A HEAD request comes here too. Neither it nor a browser's prefetch may use the link up.
      const isVisit = c.req.method === "GET" && !c.req.header("sec-purpose");
      const cookie = isVisit ? sessions.redeem(c.req.query("code") ?? "") : undefined;
      if (cookie === undefined) return next();
      setCookie(c, COOKIE, cookie, cookieOptions);
      // After a click on another site, a browser would not send a strict cookie on a redirect. It does from a page of ours.
      const refresh = html`<meta http-equiv="refresh" content="0; url=${base}/">`;
      return c.html(barePage("Signing in", link(`${base}/`, "Continue to the console"), refresh));
    })
    .post("*", bodyLimit({ maxSize: MAX_FORM_BYTES, onError: tooLarge }))
    .use(async (c, next) => {
      const session = sessions.resume(cookieOf(c));
      if (!session) {
        const isOwnForm = c.req.method === "POST" && c.req.header("sec-fetch-site") === "same-origin";
        return c.html(signedOut(isOwnForm && typedInto(new Form(new URLSearchParams(await c.req.text())))), 401);
      }
      c.set("session", session);
      c.set("values", new URL(c.req.url).searchParams);
      return ["GET", "HEAD", "POST"].includes(c.req.method) ? next() : refuse(c, 405, "Only GET and POST are served.");
    })
    .post("*", async (c, next) => {
      if (!FORM_TYPE.test(c.req.header("content-type") ?? "")) return refuse(c, 415, "Only forms are accepted.");
      const values = new URLSearchParams(await c.req.text());
      if (fromAnotherSite(c) || sha256(values.get("form_token") ?? "") !== sha256(c.var.session.formToken)) {
        return refuse(c, 403, "The form did not come from this session's own pages. Go back, and reload the page.");
      }
      values.delete("form_token");
      c.set("values", values);
      return next();
    })
    .post(`${base}/:workspace/sign-out`, (c) => {
      sessions.end(cookieOf(c));
      deleteCookie(c, COOKIE, cookieOptions);
      return c.html(barePage("You have signed out", NEW_LINK));
    });
}

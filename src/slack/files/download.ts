import { type Fault, type Fetched, fail, ok } from "../../domain/result.js";
import { HttpError, type HttpResponse } from "../../net/http.js";
import { DEFAULT_RETRY_SECONDS } from "../faults.js";
import type { FileDeps } from "./content.js";

export interface Download {
  url: string;
  maxBytes: number;
  /** For the whole download, redirects and body included. */
  timeoutMs?: number;
  /** What `files.info` says of the file, to tell it from a sign-in page. */
  expected: { sizeBytes?: number; html: boolean };
}

export type Downloaded = Uint8Array | "too_large" | "foreign_host";

type Sender = Pick<FileDeps, "token" | "apiUrl" | "http" | "signal">;

const TIMEOUT_MS = 20_000;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Matches HTML only at the start of a file, since a log may quote a page. */
const WEB_PAGE = /^\s*(?:<[!?][^<>]*>\s*)*<(?:!doctype html|html|head|body|title|form|meta|script)\b/i;
const SIGN_IN: Fault = { kind: "missing_scope", scope: "files:read" };
const FILE_HOSTNAME = /^files(-origin)?\.slack(-gov)?\.com$/;
const CDN_HOSTNAME = /(^|\.)slack-(edge|files)\.com$/;
const WORKSPACE_HOSTNAME = /(^|\.)slack(-gov)?\.com$/;

/** Only `files` gets the token. `cdn` is fetched without it, and the others are never contacted. */
export function roleOfAddress(url: URL, apiUrl: string): "files" | "cdn" | "workspace" | "foreign" {
  const api = new URL(apiUrl);
  if (url.username || url.password) return "foreign";
  // Not `origin`: a blob: URL reports the origin of the URL inside it.
  if (url.protocol === api.protocol && url.host === api.host) return "files";
  if (url.protocol !== "https:" || url.port) return "foreign";
  if (FILE_HOSTNAME.test(url.hostname)) return "files";
  if (CDN_HOSTNAME.test(url.hostname)) return "cdn";
  return WORKSPACE_HOSTNAME.test(url.hostname) ? "workspace" : "foreign";
}

function faultOf({ status, headers }: HttpResponse): Fault {
  if (status === 401 || status === 403) return SIGN_IN;
  if (status === 404 || status === 410) return { kind: "not_found" };
  if (status !== 429) return { kind: "unavailable", cause: "server" };
  const seconds = /^[1-9]\d{0,4}$/.exec(headers["retry-after"] ?? "")?.[0];
  return { kind: "rate_limited", retryAfterSeconds: seconds ? Number(seconds) : DEFAULT_RETRY_SECONDS };
}

/** Slack's sign-in page comes with status 200, under any content type. An uploaded page has the upload's size. */
function isSignIn({ headers, body }: HttpResponse, { sizeBytes, html }: Download["expected"]) {
  const start = body === "too_large" ? "" : body.toString("utf8", 0, 1024);
  if (!/^text\/html\b/i.test(headers["content-type"] ?? "") && !WEB_PAGE.test(start)) return false;
  return sizeBytes === undefined ? !html : body === "too_large" || body.length !== sizeBytes;
}

/** An error in the form of the Web API's, where a file of another size was expected. */
const isApiError = ({ body }: HttpResponse, { sizeBytes }: Download["expected"]): boolean =>
  body !== "too_large" && body.length !== sizeBytes && /^\{\s*"ok"\s*:\s*false\b/.test(body.toString("utf8", 0, 32));

async function follow(sender: Sender, request: Download): Promise<Fetched<Downloaded>> {
  const { http, signal } = sender;
  const endsAtMs = performance.now() + (request.timeoutMs ?? TIMEOUT_MS);
  let location: string | undefined = request.url;
  let url: URL | undefined;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (location === undefined || !URL.canParse(location, url?.href)) break;
    url = new URL(location, url);
    const role = roleOfAddress(url, sender.apiUrl);
    if (role === "workspace" && redirects > 0) return fail(SIGN_IN);
    if (role === "workspace" || role === "foreign") return ok("foreign_host");

    const headers: Record<string, string> = role === "files" ? { authorization: `Bearer ${sender.token.value}` } : {};
    const timeoutMs = Math.max(1, endsAtMs - performance.now());
    const response: HttpResponse = await http.request(url, { headers, timeoutMs, maxBytes: request.maxBytes, signal });
    if (response.status === 200) {
      if (isApiError(response, request.expected)) return fail({ kind: "unavailable", cause: "server" });
      // The address of Slack's sign-in page has `redir`, which gives it away even when the upload's size is unknown.
      return url.searchParams.has("redir") || isSignIn(response, request.expected) ? fail(SIGN_IN) : ok(response.body);
    }
    if (!REDIRECTS.has(response.status)) return fail(faultOf(response));
    location = response.headers.location;
  }
  return fail({ kind: "unavailable", cause: "malformed" });
}

/** Follows redirects by hand, so that every hop's address is checked before it is contacted. */
export function download(sender: Sender, request: Download): Promise<Fetched<Downloaded>> {
  return follow(sender, request).catch((error) =>
    fail({ kind: "unavailable", cause: error instanceof HttpError ? error.reason : "network" }),
  );
}

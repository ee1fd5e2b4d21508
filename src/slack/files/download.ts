import { type Fault, type Fetched, fail, ok } from "../../domain/result.js";
import type { FileDeps } from "./content.js";
import { hostRole } from "./hosts.js";

export interface Download {
  url: string;
  maxBytes: number;
  /** For the whole download, redirects and body included. */
  timeoutMs?: number;
  /** What `files.info` says of the file, to tell it from a sign-in page. */
  expected: { sizeBytes?: number; html: boolean };
}

export type Downloaded = Uint8Array | "too_large" | "foreign_host";

type Sender = Pick<FileDeps, "token" | "apiUrl">;

const TIMEOUT_MS = 20_000;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const DEFAULT_RETRY_SECONDS = 30;
const SIGN_IN: Fault = { kind: "missing_scope", scope: "files:read" };

function faultOf({ status, headers }: Response): Fault {
  if (status === 401 || status === 403) return SIGN_IN;
  if (status === 404 || status === 410) return { kind: "not_found" };
  if (status !== 429) return { kind: "unavailable", cause: "server" };
  const seconds = /^[1-9]\d{0,4}$/.exec(headers.get("retry-after") ?? "")?.[0];
  return { kind: "rate_limited", retryAfterSeconds: seconds ? Number(seconds) : DEFAULT_RETRY_SECONDS };
}

/** Counts the bytes as they arrive, after any decompression: neither `size` nor Content-Length binds the sender. */
async function readCapped({ body }: Response, maxBytes: number): Promise<Uint8Array | "too_large"> {
  const chunks: Uint8Array[] = [];
  let totalBytes = 0;
  for await (const chunk of body ?? []) {
    totalBytes += chunk.length;
    if (totalBytes > maxBytes) return "too_large";
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Slack's sign-in page comes with status 200. An uploaded page differs from it by having the upload's size. */
function isSignIn({ headers }: Response, body: Uint8Array | "too_large", { sizeBytes, html }: Download["expected"]) {
  const type = headers.get("content-type");
  const start = body === "too_large" ? "" : Buffer.from(body.subarray(0, 1024)).toString();
  if (!(type ? /^text\/html\b/i.test(type) : /<(!doctype html|html|head|body|title|form)\b/i.test(start))) return false;
  return sizeBytes === undefined ? !html : body === "too_large" || body.length !== sizeBytes;
}

async function follow(sender: Sender, request: Download, signal: AbortSignal): Promise<Fetched<Downloaded>> {
  let location: string | null = request.url;
  let url: URL | undefined;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (location === null || !URL.canParse(location, url?.href)) break;
    url = new URL(location, url);
    const role = hostRole(url, sender.apiUrl);
    if (role === "workspace" && redirects > 0) return fail(SIGN_IN);
    if (role === "workspace" || role === "foreign") return ok("foreign_host");

    const headers: Record<string, string> = role === "files" ? { authorization: `Bearer ${sender.token}` } : {};
    const response: Response = await fetch(url, { headers, redirect: "manual", signal });
    if (response.status === 200) {
      const body = await readCapped(response, request.maxBytes);
      // Slack sends the way back in `redir`. That tells the two apart even when the upload's size is unknown.
      return url.searchParams.has("redir") || isSignIn(response, body, request.expected) ? fail(SIGN_IN) : ok(body);
    }
    await response.body?.cancel();
    if (!REDIRECTS.has(response.status)) return fail(faultOf(response));
    location = response.headers.get("location");
  }
  return fail({ kind: "unavailable", cause: "malformed" });
}

/** Follows redirects by hand, so that every hop's host is checked before it is contacted. */
export async function download(sender: Sender, request: Download): Promise<Fetched<Downloaded>> {
  const signal = AbortSignal.timeout(request.timeoutMs ?? TIMEOUT_MS);
  // The error is dropped for its class: its text can hold the URL or a header.
  return follow(sender, request, signal).catch(() =>
    fail({ kind: "unavailable", cause: signal.aborted ? "timeout" : "network" }),
  );
}

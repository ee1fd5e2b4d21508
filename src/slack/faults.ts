import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from "@slack/web-api";
import type { Fault } from "../domain/result.js";
import { adviceOnError, adviceOnStatus } from "../net/advice.js";
import { HttpError } from "../net/http.js";
import { FAULT_BY_CODE } from "./error-codes.js";
import { BOT_OPTIONAL_SCOPES, BOT_REQUIRED_SCOPES } from "./scopes.js";

/** For a rate limit that names no wait. */
export const DEFAULT_RETRY_SECONDS = 30;
/** Pauses are stored, so one absurd header must not stop every process for good. */
const MAX_RETRY_SECONDS = 3_600;

export const MALFORMED: Fault = { kind: "unavailable", cause: "malformed" };

function unavailable(cause: HttpError["reason"] | "server", advice?: string): Fault {
  return { kind: "unavailable", cause, ...(advice && { advice }) };
}

function rateLimited(seconds: number): Fault {
  return { kind: "rate_limited", retryAfterSeconds: Math.min(Math.max(seconds, 1), MAX_RETRY_SECONDS) };
}

/** The name comes from our own list, so that Slack's text goes no further. `needed` can list scopes already held. */
function missingScope(data: WebAPIPlatformError["data"]): Fault {
  const needed = "needed" in data ? String(data.needed).split(/\s*,\s*/) : [];
  const held = data.response_metadata?.scopes ?? [];
  const scope = [...BOT_REQUIRED_SCOPES, ...BOT_OPTIONAL_SCOPES].find(
    (known) => needed.includes(known) && !held.includes(known),
  );
  return { kind: "missing_scope", scope: scope ?? "unknown" };
}

function platformFault({ data }: WebAPIPlatformError): Fault {
  if (data.error === "missing_scope") return missingScope(data);
  if (data.error === "ratelimited" || data.error === "rate_limited")
    return rateLimited(data.response_metadata?.retryAfter ?? DEFAULT_RETRY_SECONDS);
  // The library reports a body that is not JSON as an error whose code is that body.
  if (typeof data.error !== "string" || !/^[a-z_]+$/.test(data.error)) return MALFORMED;
  return FAULT_BY_CODE.get(data.error) ?? { kind: "unavailable", cause: "server" };
}

/** What @slack/web-api threw, without its text: that can hold a whole response. */
export function faultOf(error: unknown): Fault {
  if (error instanceof WebAPIPlatformError) return platformFault(error);
  if (error instanceof WebAPIRateLimitedError) return rateLimited(error.retryAfter);
  if (error instanceof WebAPIHTTPError) return unavailable("server", adviceOnStatus(error.statusCode));
  if (error instanceof WebAPIRequestError && error.original instanceof HttpError) {
    return unavailable(error.original.reason, adviceOnError(error.original.cause));
  }
  return MALFORMED;
}

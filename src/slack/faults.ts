import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from "@slack/web-api";
import type { Fault } from "../domain/result.js";
import { HttpError } from "../net/http.js";
import { BOT_OPTIONAL_SCOPES, BOT_REQUIRED_SCOPES } from "./scopes.js";

/** For a rate limit that names no wait. */
export const DEFAULT_RETRY_SECONDS = 30;
/** Pauses are stored, so one absurd header must not stop every process for good. */
const MAX_RETRY_SECONDS = 3_600;

export const MALFORMED: Fault = { kind: "unavailable", cause: "malformed" };

const each = (fault: Fault, codes: string[]): [string, Fault][] => codes.map((code) => [code, fault]);

const FAULT_BY_CODE: ReadonlyMap<string, Fault> = new Map([
  ...each({ kind: "no_access" }, [
    "channel_not_found",
    "not_in_channel",
    "access_denied",
    "no_permission",
    "restricted_action",
    "team_access_not_granted",
    "ekm_access_denied",
    "method_not_supported_for_channel_type",
  ]),
  ...each({ kind: "not_found" }, [
    "thread_not_found",
    "message_not_found",
    "user_not_found",
    "user_not_visible",
    "bot_not_found",
    "file_not_found",
    "file_deleted",
    "not_visible",
    "canvas_not_found",
    "canvas_deleted",
    "list_not_found",
    "invalid_cursor",
  ]),
  ...each({ kind: "unavailable", cause: "credential" }, [
    "not_authed",
    "invalid_auth",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "not_allowed_token_type",
    "two_factor_setup_required",
    "accesslimited",
  ]),
]);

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
  if (data.error === "ratelimited") return rateLimited(data.response_metadata?.retryAfter ?? DEFAULT_RETRY_SECONDS);
  // The library reports a body that is not JSON as an error whose code is that body.
  if (typeof data.error !== "string" || !/^[a-z_]+$/.test(data.error)) return MALFORMED;
  return FAULT_BY_CODE.get(data.error) ?? { kind: "unavailable", cause: "server" };
}

/** What @slack/web-api threw, without its text: that can hold a whole response. */
export function faultOf(error: unknown): Fault {
  if (error instanceof WebAPIPlatformError) return platformFault(error);
  if (error instanceof WebAPIRateLimitedError) return rateLimited(error.retryAfter);
  if (error instanceof WebAPIHTTPError) return { kind: "unavailable", cause: "server" };
  if (error instanceof WebAPIRequestError && error.original instanceof HttpError) {
    return { kind: "unavailable", cause: error.original.reason };
  }
  return MALFORMED;
}

// What `readgate serve` and its clients agree on.
import type { FailureCode } from "../domain/failure.js";

export const TOOLS_PATH = "/v1/tools";
export const MAX_REQUEST_BYTES = 1_048_576;
export const TOO_LARGE = "The request is over 1 MB.";

/** A call may wait 120 s for Slack's allowance, and must then still have time to do its work. */
export const CALL_DEADLINE_MS = 180_000;

/** What a key must consist of to stand in a header. */
export const BEARER = /^[!-~]{1,1024}$/;

export const FAILURE_STATUS = {
  invalid_arguments: 400,
  refused: 403,
  out_of_scope: 403,
  missing_scope: 403,
  not_found: 404,
  run_ended: 410,
  unreadable: 422,
  retry_later: 429,
} as const satisfies Record<FailureCode, number>;

export interface WireResult {
  text: string;
  data?: Record<string, unknown>;
  parts?: string[];
  images?: { mime_type: string; data: string }[];
}

export interface WireError {
  /** A tool's failure, or why the request reached no tool. */
  code: FailureCode | "unauthorized" | "forbidden" | "no_route";
  message: string;
  retry_after?: number;
}

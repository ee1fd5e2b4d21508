import * as z from "zod";
import type { Fault } from "../domain/result.js";
import { isTransient } from "../domain/result.js";

/** The most that every paged method accepts. */
export const FULL_PAGE = 999;

/** The most pages that one read takes: a third of what Slack allows for a method in a minute. */
export const MAX_PAGES = 16;

/** Pages can be short or empty. Only the lack of a cursor ends a list. */
export const NextCursor = z
  .object({ next_cursor: z.string().nullish() })
  .nullish()
  .transform((metadata) => metadata?.next_cursor || undefined);

/** For a list that must be whole and did not end within `MAX_PAGES`. */
export const TOO_MANY_PAGES: Fault = { kind: "unavailable", cause: "timeout" };

/** A rate limit comes first, and the longest wait first of all: it is the one that a caller can act on. */
export function worstFault(faults: Fault[]): Fault | undefined {
  const rank = (fault: Fault): number =>
    fault.kind === "rate_limited" ? 1 + fault.retryAfterSeconds : Number(isTransient(fault));
  return faults.toSorted((a, b) => rank(b) - rank(a))[0];
}

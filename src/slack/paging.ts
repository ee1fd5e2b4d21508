import * as z from "zod";
import { type Fault, type Fetched, isTransient } from "../domain/result.js";

/** The most that every paged method accepts. */
export const FULL_PAGE = 999;

/** The most pages that one read takes: a third of what Slack allows for a method in a minute. */
export const MAX_PAGES = 16;

/** Pages can be short or empty. Only the lack of a cursor ends a list. */
export const NextCursor = z
  .object({ next_cursor: z.string().nullish() })
  .nullish()
  .transform((metadata) => metadata?.next_cursor || undefined);

/** The fault of a list that must be read whole, and did not end within `MAX_PAGES`. */
export const TOO_MANY_PAGES: Fault = { kind: "unavailable", cause: "timeout" };

export const faultsOf = (answers: Fetched<unknown>[]): Fault[] =>
  answers.flatMap((answer) => (answer.ok ? [] : answer.error));

/** The one fault to report for several: the rate limit with the longest wait, or else an outage, or else any. */
export function worstFault(faults: Fault[]): Fault | undefined {
  const rank = (fault: Fault): number =>
    fault.kind === "rate_limited" ? 1 + fault.retryAfterSeconds : Number(isTransient(fault));
  return faults.toSorted((a, b) => rank(b) - rank(a))[0];
}

import { longestWait, OUTAGE_WAIT_SECONDS } from "../domain/failure.js";
import type { Fault } from "../domain/result.js";
import { type Refusal, type RefuseRule, refusal } from "./rules.js";

/** Facts that stayed too old to release anything under, however often they were asked for. */
export const FACTS_TOO_OLD: Refusal = refusal("lookup-failed", OUTAGE_WAIT_SECONDS);

const FINAL: Partial<Record<Fault["kind"], RefuseRule>> = {
  missing_scope: "missing-scope",
  no_access: "not-invited",
  not_found: "not-found",
};

function after(fault: Fault, outage: RefuseRule): Refusal {
  if (fault.kind === "rate_limited") return refusal("rate-limited", fault.retryAfterSeconds);
  return fault.kind === "unavailable"
    ? refusal(outage, OUTAGE_WAIT_SECONDS)
    : refusal(FINAL[fault.kind] ?? "slack-refused");
}

/** For facts that Slack did not give. Without them nothing is allowed, but an outage is never a no. */
export const afterFailedLookup = (fault: Fault): Refusal => after(fault, "lookup-failed");

/** For an allowed source whose content Slack did not give. */
export const afterFailedFetch = (fault: Fault): Refusal => after(fault, "fetch-failed");

/** The refusal that speaks for several. A final one comes first, since waiting would not cure it. */
export function decisive<R extends Refusal>(refusals: R[]): R | undefined {
  const waitSeconds = longestWait(refusals.map(({ retryAfterSeconds }) => retryAfterSeconds));
  return (
    refusals.find(({ retryAfterSeconds }) => retryAfterSeconds === undefined) ??
    refusals.find(({ retryAfterSeconds }) => retryAfterSeconds === waitSeconds)
  );
}

import { OUTAGE_WAIT_SECONDS } from "../domain/failure.js";
import type { Fault } from "../domain/result.js";
import { type Refusal, refusal } from "./rules.js";

/** For facts that Slack did not give. Without them nothing is allowed. */
export function afterFailedLookup(faults: Fault[]): Refusal {
  const waits = faults.flatMap((fault) => (fault.kind === "rate_limited" ? [fault.retryAfterSeconds] : []));
  if (waits.length > 0) return refusal("rate-limited", Math.max(...waits));
  return refusal(faults.some(({ kind }) => kind === "missing_scope") ? "missing-scope" : "lookup-failed");
}

/** For an allowed source whose content Slack did not give. */
export function afterFailedFetch(fault: Fault): Refusal {
  switch (fault.kind) {
    case "rate_limited":
      return refusal("rate-limited", fault.retryAfterSeconds);
    case "unavailable":
      return refusal("fetch-failed", OUTAGE_WAIT_SECONDS);
    case "missing_scope":
      return refusal("missing-scope");
    case "not_found":
      return refusal("not-found");
    default:
      return refusal("fetch-failed");
  }
}

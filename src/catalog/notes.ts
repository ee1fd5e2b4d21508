import type { Fault } from "../domain/result.js";

export const PLAN_LIMITED = "The workspace's plan hides older messages.";

/** What to add to a note when Slack ended the paging. */
export function pausedBy(fault: Fault | undefined): string {
  if (!fault) return "";
  return fault.kind === "rate_limited"
    ? ` Slack is busy: wait ${fault.retryAfterSeconds} s.`
    : " Slack stopped answering.";
}

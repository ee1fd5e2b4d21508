import type { Fault } from "../domain/result.js";

const OUTAGES = {
  timeout: "Slack answered too late",
  network: "Slack is unreachable",
  server: "Slack answered with an error",
  malformed: "Slack's answer lacked a needed fact",
  credential: "Slack rejected the token",
};

/** A clause for the manager, with no full stop at its end. */
export function describeFault(fault: Fault): string {
  const detail = fault.advice ?? ("reason" in fault ? fault.reason : undefined);
  return detail ? `${summaryOf(fault)}. ${detail.replace(/\.$/, "")}` : summaryOf(fault);
}

function summaryOf(fault: Fault): string {
  switch (fault.kind) {
    case "unavailable":
      return OUTAGES[fault.cause];
    case "rate_limited":
      return `Slack is rate-limiting this app for ${fault.retryAfterSeconds} s`;
    case "missing_scope":
      return `the token lacks ${fault.scope}`;
    case "final":
    case "unreadable":
      return "it could not be read";
    default:
      return "Slack does not show it to this app";
  }
}

import type { Fault } from "../domain/result.js";

const OUTAGES = {
  timeout: "Slack answered too late",
  network: "Slack is unreachable",
  server: "Slack answered with an error",
  malformed: "Slack's answer lacked a needed fact",
  credential: "Slack rejected the token",
};

export function describeFault(fault: Fault): string {
  switch (fault.kind) {
    case "unavailable":
      return OUTAGES[fault.cause];
    case "rate_limited":
      return `Slack is rate-limiting this app for ${fault.retryAfterSeconds} s`;
    case "missing_scope":
      return `the token lacks ${fault.scope}`;
    default:
      return "Slack does not show it to this app";
  }
}

import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Observer } from "../domain/observer.js";

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

export interface Metrics extends Observer {
  response(status: number): void;
  /** Prometheus's text format. */
  render(inFlight: number): Promise<Response>;
}

/** Every label's values come from our own code, never from a caller or Slack, so the series are bounded. */
export function openMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `readgate_${name}_total`, help, labelNames, registers });

  const decisions = counter("decisions", "Audited decisions.", "rule", "outcome");
  const toolCalls = counter("tool_calls", "Tool calls, by ok or error code.", "tool", "outcome");
  const slackCalls = counter("slack_calls", "Calls to Slack's Web API.", "method", "outcome");
  const rateLimits = counter("slack_rate_limits", "Calls that Slack answered with 429.", "method");
  const responses = counter("http_responses", "HTTP responses.", "status");
  const errors = counter("errors", "Store failures and bugs. The log has each.");
  const durations = new Histogram({
    name: "readgate_tool_duration_seconds",
    help: "The time of a tool call.",
    labelNames: ["tool"],
    buckets: BUCKET_SECONDS,
    registers,
  });
  const running = new Gauge({ name: "readgate_calls_in_flight", help: "Requests being worked on.", registers });

  return {
    decision: ({ rule, outcome }) => decisions.inc({ rule, outcome }),
    toolCall(tool, outcome, durationMs) {
      toolCalls.inc({ tool, outcome });
      durations.observe({ tool }, durationMs / 1000);
    },
    slackCall(method, outcome) {
      slackCalls.inc({ method, outcome });
      // By 0 too, so that the series exists before the first 429 and a rate over it sees that one.
      rateLimits.inc({ method }, outcome === "rate_limited" ? 1 : 0);
    },
    error: () => errors.inc(),
    response: (status) => responses.inc({ status }),
    async render(inFlight) {
      running.set(inFlight);
      return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
    },
  };
}

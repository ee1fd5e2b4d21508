import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Health } from "../app/service.js";
import type { MethodLoad, Observer } from "../domain/observer.js";

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];

/** A method that has not been reported for this long has had no call in the last minute. */
const LOAD_LIFETIME_MS = 60_000;

export interface Metrics extends Required<Omit<Observer, "credential" | "storeFailed" | "storeWritten">> {
  response(status: number): void;
  /** Prometheus's text format. */
  render(inFlight: number, health: Health): Promise<Response>;
}

/** Every label's values come from our own code and settings, never from a caller or Slack's content, so the series are bounded. */
export function openMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `readgate_${name}_total`, help, labelNames, registers });
  const gauge = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Gauge<Label> =>
    new Gauge({ name: `readgate_${name}`, help, labelNames, registers });
  const histogram = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Histogram<Label> =>
    new Histogram({ name: `readgate_${name}_seconds`, help, labelNames, buckets: BUCKET_SECONDS, registers });

  const decisions = counter("decisions", "Audited decisions.", "rule", "outcome");
  const toolCalls = counter("tool_calls", "Tool calls, by ok or error code.", "tool", "outcome");
  const slackCalls = counter("slack_calls", "Calls to Slack's Web API.", "method", "outcome");
  const rateLimits = counter("slack_rate_limits", "Calls that Slack answered with 429.", "method");
  const responses = counter("http_responses", "HTTP responses.", "status");
  const errors = counter("errors", "Store failures and bugs.");
  const unknownLinks = counter("unknown_links", "Links in checked answers that nobody wrote in their task.");
  const maskedSecrets = counter("masked_secrets", "Credentials that were masked in results.");
  const durations = histogram("tool_duration", "The time of a tool call.", "tool");
  const waits = histogram("slack_wait", "Waits for Slack's allowance.", "method", "priority", "outcome");
  const running = gauge("calls_in_flight", "Requests being worked on.");
  const used = gauge("slack_calls_last_minute", "A method's calls, by every replica.", "workspace", "method");
  const allowed = gauge("slack_calls_per_minute_limit", "Its tier, or the pace after a 429.", "workspace", "method");
  const queued = gauge("slack_calls_queued", "Calls that wait for Slack's allowance.", "workspace", "method");
  const storeWritable = gauge("store_writable", "1 while the store takes writes.");
  const rejected = gauge("token_rejected", "1 while Slack rejects the token.", "workspace", "credential");
  const loads = new Map<string, MethodLoad & { atMs: number }>();

  return {
    decision(entry) {
      decisions.inc({ rule: entry.rule, outcome: entry.outcome });
      unknownLinks.inc(entry.unknownLinks ?? 0);
      maskedSecrets.inc(entry.maskedSecrets ?? 0);
    },
    toolCall(tool, outcome, durationMs) {
      toolCalls.inc({ tool, outcome });
      durations.observe({ tool }, durationMs / 1000);
    },
    slackCall(method, outcome) {
      slackCalls.inc({ method, outcome });
      // Adding 0 creates the series before the first 429, which Prometheus's rate() would otherwise miss.
      rateLimits.inc({ method }, outcome === "rate_limited" ? 1 : 0);
    },
    slackLoad: (load) => loads.set(`${load.workspace} ${load.method}`, { ...load, atMs: Date.now() }),
    slackWait: ({ waitMs, ...labels }) => waits.observe(labels, waitMs / 1000),
    error: () => errors.inc(),
    response: (status) => responses.inc({ status }),
    async render(inFlight, health) {
      running.set(inFlight);
      storeWritable.set(Number(health.storeWritable));
      for (const { id: workspace, deadCredentials } of health.workspaces) {
        for (const credential of ["bot", "account"] as const) {
          rejected.set({ workspace, credential }, Number(deadCredentials.includes(credential)));
        }
      }
      for (const { workspace, method, ...load } of loads.values()) {
        used.set({ workspace, method }, Date.now() - load.atMs > LOAD_LIFETIME_MS ? 0 : load.used);
        allowed.set({ workspace, method }, load.perMinute);
        queued.set({ workspace, method }, load.queued);
      }
      return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
    },
  };
}

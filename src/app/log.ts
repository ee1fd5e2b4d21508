import { createRequire } from "node:module";
import type { Logger, pino } from "pino";
import type { Observer } from "../domain/observer.js";
import { SetupError } from "../domain/result.js";
import { Outage } from "./outage.js";
import type { LogLevel } from "./settings.js";

const RANK: Record<LogLevel, number> = { debug: 0, info: 1, warn: 2, error: 3, silent: 4 };

/** The outcomes of a call that Slack did not answer properly. A rate limit or a rejected token is an answer. */
const SLACK_FAILURES = ["timeout", "network", "server", "malformed"];

export interface Log extends Observer {
  warn(message: string): void;
}

/** An error's kind and place, without its message: a library may have put a token or Slack text in that. */
function describe(cause: unknown): { type: string; message?: string; code?: unknown; at?: string[] } {
  // A SetupError's message is our own. It names the cause and the remedy and never a secret.
  if (cause instanceof SetupError) return { type: cause.name, message: cause.message };
  if (!(cause instanceof Error)) return { type: typeof cause };
  const code = "code" in cause && /^\w{1,40}$/.test(String(cause.code)) ? cause.code : undefined;
  const frames = cause.stack?.slice(cause.stack.indexOf(cause.message) + cause.message.length).match(/^ {4}at .*/gm);
  return { type: cause.name, code, at: frames?.slice(0, 5).map((frame) => frame.slice(7)) };
}

/** JSON lines on stderr, since stdout may carry the protocol. */
export function openLog(level: LogLevel): Log {
  let logger: Logger | undefined;
  function write(at: Exclude<LogLevel, "silent">, fields: object, message: string): void {
    if (RANK[at] < RANK[level]) return;
    // pino is loaded with the first line, since a quiet stdio process never needs it.
    const create: typeof pino = createRequire(import.meta.url)("pino");
    logger ??= create({ level, base: undefined }, { write: (line) => void process.stderr.write(line) });
    logger[at](fields, message);
  }
  const outageOf = (service: string, at: "warn" | "error"): Outage =>
    new Outage({
      failing: (cause) => write(at, { outage: service, ...cause }, `Calls to ${service} are failing`),
      ended: ({ over, ...count }) =>
        write(at, { outage: service, ...count }, `Calls to ${service} ${over ? "work again" : "still fail at exit"}`),
    });
  const [store, slack] = [outageOf("the store", "error"), outageOf("Slack", "warn")];
  /** The store's errors come back to `error` from the calls that they failed, and must not be logged twice. */
  const storeErrors = new WeakSet<object>();

  return {
    decision: (entry) => write("info", entry, "decision"),
    toolCall: (tool, outcome, durationMs) => write("debug", { tool, outcome, durationMs }, "tool call"),
    slackCall(method, outcome) {
      write("debug", { method, outcome }, "Slack call");
      if (!SLACK_FAILURES.includes(outcome)) slack.worked();
      // Whoever checks a token reports its failure in full.
      else if (method !== "auth.test") slack.failed({ cause: outcome });
    },
    storeFailed(cause) {
      storeErrors.add(Object(cause));
      store.failed({ error: { ...describe(cause), at: undefined } });
    },
    storeWritten: () => store.worked(),
    credential({ workspace, credential, dead }) {
      if (dead)
        write(
          "error",
          { workspace, credential },
          "Slack rejects the token. Run readgate doctor for the cause and the remedy",
        );
      else write("warn", { workspace, credential }, "Slack accepts the token again");
    },
    error(during, cause) {
      if (!storeErrors.has(Object(cause))) write("error", { during, error: describe(cause) }, "error");
    },
    warn: (message) => write("warn", {}, message),
  };
}

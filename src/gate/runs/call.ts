import type { Priority } from "../../domain/platform.js";
import { DEFAULT_RULES, type ManagerRules } from "../../domain/rules.js";
import type { Run, RunState } from "../../domain/run.js";
import type { QuotaGrant } from "../../domain/store.js";
import { objectionTo } from "../../policy/decide.js";
import { type Refusal, RULES } from "../../policy/rules.js";
import { Judge, type Route } from "../access/judge.js";
import { atUrgency, type CallContext, type GateContext } from "../context.js";
import { hasChanged, liveBindings } from "./bindings.js";
import { Ledger } from "./ledger.js";

/** One tool call on a run. It never leaves the gate, since `context` holds the platform and the store. */
export interface Call {
  context: CallContext;
  state: RunState;
  run: Run;
  /** The defaults when the stored rules cannot be read, which refuses everything anyway. */
  rules: ManagerRules;
  judge: Judge;
  ledger: Ledger;
  /** Slack's action token. Only an agent's call has the key that opens it. */
  actionToken?: string;
  /** Reads the run again, and says whether it may still be given what this call decided. */
  stoppedMeanwhile(): Promise<Refusal | undefined>;
}

export interface Invocation {
  /** For the audit trail. */
  tool: string;
  signal?: AbortSignal;
}

export interface CallOptions extends Invocation {
  priority: Priority;
  /** A read needs a run that has not ended. A check does not. */
  isRead?: boolean;
  /** The one place that a publication goes to. Without it, sources must reach everywhere that the task can write. */
  destination?: string;
}

/** The manager's switch or rule against the run, if there is one. */
export const refuseRun = async ({ state, judge }: Call): Promise<Refusal | undefined> =>
  objectionTo({ switches: state }) ?? judge.refuseRequester();

export function beginCall(gate: GateContext, state: RunState, options: CallOptions): Call {
  const { run } = state;
  const { requester, origin } = run;
  const { tool, signal, isRead, destination } = options;
  const priority = run.priority === "background" && !destination ? "background" : options.priority;
  const waitUntilMs = performance.now() + (run.waitSeconds ?? gate.maxWaitSeconds) * 1000;
  const context = atUrgency(gate, { priority, requester, waitUntilMs, signal });
  const rules = state.rules === "unreadable" ? DEFAULT_RULES : state.rules;
  const audience = run.turn?.private ? "direct" : origin;
  const routes: [Route, ...Route[]] = destination
    ? [{ requester, destinations: [destination] }]
    : [{ requester, destinations: [...new Set([audience, ...run.destinations])] }, ...liveBindings(state, gate.now())];

  async function stoppedMeanwhile(): Promise<Refusal | undefined> {
    const later = await gate.store.runById(run.workspace, run.id, gate.now());
    return objectionTo({
      switches: later,
      runExpired: !later || (isRead && later.run.expiresAtMs <= gate.now()),
      changedMeanwhile: later && hasChanged(state, later, gate.now()),
    });
  }

  const judge = new Judge(context, { origin, run, routes, rules, stoppedBy: stoppedMeanwhile });
  const ledger = new Ledger(context, run, tool, destination ?? audience);
  return { context, state, run, rules, judge, ledger, stoppedMeanwhile };
}

/** Why a run can read no more, if it has ended. Its publication can still be checked. */
export function endedBy(state: RunState, nowMs: number): Refusal | undefined {
  const stopped = objectionTo({ switches: state, runExpired: state.run.expiresAtMs <= nowMs });
  return stopped && RULES[stopped.rule].effect === "run_ended" ? stopped : undefined;
}

/** From here on the call's Slack calls wait behind everyone else's, as a wide search should. */
export function lowerPriority({ context }: Call): void {
  Object.assign(context, atUrgency(context, { ...context.urgency, priority: "background" }));
}

export function takeQuota(
  { context, run }: Call,
  bucket: string,
  perMinute: number,
  wanted: number,
): Promise<QuotaGrant> {
  if (wanted === 0) return Promise.resolve({ granted: 0, retryAfterSeconds: 0 });
  return context.store.takeQuota({ bucket: `${run.workspace}:${bucket}`, wanted, perMinute, nowMs: context.now() });
}

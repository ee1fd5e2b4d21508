import type { RunState } from "../../domain/run.js";
import { refusalFor } from "../../policy/decide.js";
import type { Refusal } from "../../policy/rules.js";
import type { GateContext } from "../context.js";
import { beginCall, type Call, type CallOptions, refuseRun } from "./call.js";

const MAX_TRIES = 3;

/** `stopped` is the manager's switch or rule against the run, if there is one. */
export type Check<T> = (call: Call, stopped: Refusal | undefined) => Promise<T>;

/**
 * Runs a check, and runs it afresh if the manager's rules or switches changed while it waited for Slack. Nothing has
 * been recorded when it returns: the caller finishes the call.
 */
export async function decideSteadily<T>(
  context: GateContext,
  found: RunState,
  how: CallOptions,
  check: Check<T>,
): Promise<{ call: Call; result: T }> {
  let state = found;
  for (let tries = 1; ; tries++) {
    const call = beginCall(context, state, how);
    const stopped = (await refuseRun(call)) ?? (tries < MAX_TRIES ? undefined : refusalFor({ changedMeanwhile: true }));
    const result = await check(call, stopped);
    if (stopped || !(await call.stoppedMeanwhile())) return { call, result };
    state = (await context.store.runById(context.workspace.id, found.run.id, context.now())) ?? state;
  }
}

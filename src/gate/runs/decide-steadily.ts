import { refusalFor } from "../../policy/decide.js";
import type { Refusal } from "../../policy/rules.js";
import type { GateContext } from "../context.js";
import { beginCall, type Call, type CallOptions, refuseRun } from "./call.js";

const MAX_TRIES = 3;

/**
 * Runs a check, and runs it afresh if the manager's rules or switches changed while it waited for Slack. Nothing has
 * been recorded when it returns: the caller finishes the call. It returns nothing if there is no such run.
 */
export async function decideSteadily<T>(
  context: GateContext,
  run: string,
  how: CallOptions,
  check: (call: Call, stopped: Refusal | undefined) => Promise<T>,
): Promise<{ call: Call; result: T } | undefined> {
  for (let tries = 1; ; tries++) {
    const state = await context.store.runById(context.workspace.id, run, context.now());
    if (!state) return undefined;
    const call = beginCall(context, state, how);
    const stopped = (await refuseRun(call)) ?? (tries < MAX_TRIES ? undefined : refusalFor({ changedMeanwhile: true }));
    const result = await check(call, stopped);
    if (stopped || !(await call.stoppedMeanwhile())) return { call, result };
  }
}

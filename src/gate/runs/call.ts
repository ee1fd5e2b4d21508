import type { Run, RunState } from "../../domain/run.js";
import type { QuotaGrant } from "../../domain/store.js";
import type { Judge } from "../access/judge.js";
import type { GateContext } from "../context.js";
import type { Ledger } from "./ledger.js";

/** One tool call on a run. It never leaves the gate, since `context` holds the platform and the store. */
export interface Call {
  context: GateContext;
  state: RunState;
  run: Run;
  judge: Judge;
  ledger: Ledger;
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

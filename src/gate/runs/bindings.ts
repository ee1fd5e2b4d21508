import type { Binding, RunState } from "../../domain/run.js";

/** The task's other runs that can still write somewhere unaided. They may repeat what this run reads. */
export const liveBindings = ({ bindings }: RunState, nowMs: number): Binding[] =>
  bindings.filter(({ expiresAtMs }) => expiresAtMs > nowMs);

/** Whether the rules have changed, or the task has gained a place to write to, since a call made its decisions. */
export function hasChanged(before: RunState, after: RunState, nowMs: number): boolean {
  const keysOf = (state: RunState): string[] =>
    liveBindings(state, nowMs).flatMap(({ requester, destinations }) => destinations.map((to) => `${requester} ${to}`));
  const known = new Set(keysOf(before));
  return after.rulesVersion !== before.rulesVersion || keysOf(after).some((key) => !known.has(key));
}

import { isGroupId, type ManagerRules } from "../domain/rules.js";
import type { Binding, ManagerState, RunState } from "../domain/run.js";
import { firstMatch, type Refusal, type RefuseRule, refusal, type Table } from "./rules.js";

type Switches = ManagerState & Partial<Pick<RunState, "runRevoked" | "taskRevoked">>;

const REVOKED: Table<Switches, RefuseRule> = [
  ["run-revoked", ({ runRevoked }) => runRevoked === true],
  ["task-revoked", ({ taskRevoked }) => taskRevoked === true],
];

const SWITCHES: Table<Switches, RefuseRule> = [
  ...REVOKED,
  ["disabled", ({ disabled }) => disabled],
  ["requester-revoked", ({ requesterRevoked }) => requesterRevoked],
  ["rules-unreadable", ({ rules }) => rules === "unreadable"],
];

/** The manager's switch that stops a run, if any. */
export function switchedOff(switches: Switches): Refusal | undefined {
  const rule = firstMatch(SWITCHES, switches);
  return rule && refusal(rule);
}

/** Why a run can read no more, if it has ended. Its publication can still be checked. */
export function endedBy(state: RunState, nowMs: number): Refusal | undefined {
  const rule = firstMatch(REVOKED, state) ?? (state.run.expiresAtMs <= nowMs ? "run-expired" : undefined);
  return rule && refusal(rule);
}

/** The groups whose people must be known before `decideRequester` can allow this requester. */
export const groupsToAsk = ({ requesters }: ManagerRules, requester: string): string[] =>
  requesters.includes(requester) ? [] : requesters.filter(isGroupId);

/** `inGroup`: the requester is in one of the groups of `requesters`. */
export const decideRequester = (
  { requesters }: ManagerRules,
  requester: string,
  inGroup: boolean,
): Refusal | undefined =>
  requesters.length === 0 || requesters.includes(requester) || inGroup ? undefined : refusal("requester-not-listed");

export const decideFiles = ({ files }: ManagerRules): Refusal | undefined => (files ? undefined : refusal("files-off"));

/** The task's other runs that can still write somewhere unaided. What one run reads, the others may repeat. */
export const liveBindings = ({ bindings }: RunState, nowMs: number): Binding[] =>
  bindings.filter(({ expiresAtMs }) => expiresAtMs > nowMs);

export const CHANGED_MEANWHILE: Refusal = refusal("changed-meanwhile", 1);

/** Whether decisions that were made under `before` still stand under `after`. */
export function decideChange(before: RunState, after: RunState, nowMs: number): Refusal | undefined {
  const keysOf = (state: RunState): string[] =>
    liveBindings(state, nowMs).flatMap(({ requester, destinations }) => destinations.map((to) => `${requester} ${to}`));
  const known = new Set(keysOf(before));
  const changed = after.rulesVersion !== before.rulesVersion || keysOf(after).some((key) => !known.has(key));
  return switchedOff(after) ?? (changed ? CHANGED_MEANWHILE : undefined);
}

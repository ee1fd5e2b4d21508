import type { RunState } from "../domain/run.js";
import { firstMatch, type Refusal, type RefuseRule, refusal, type Table } from "./rules.js";

type Switches = Pick<RunState, "runRevoked" | "disabled" | "requesterRevoked">;

const SWITCHES: Table<Switches, RefuseRule> = [
  ["run-revoked", ({ runRevoked }) => runRevoked],
  ["disabled", ({ disabled }) => disabled],
  ["requester-revoked", ({ requesterRevoked }) => requesterRevoked],
];

/** The manager's switch that stops a run, if any. */
export function switchedOff(switches: Switches): Refusal | undefined {
  const rule = firstMatch(SWITCHES, switches);
  return rule && refusal(rule);
}

/** Why a run can read no more, if it has ended. Its publication can still be checked. */
export function endedBy({ run, runRevoked }: RunState, nowMs: number): Refusal | undefined {
  if (runRevoked) return refusal("run-revoked");
  return run.expiresAtMs <= nowMs ? refusal("run-expired") : undefined;
}

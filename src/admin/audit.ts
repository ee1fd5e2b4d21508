import type { AuditFilter, Change } from "../domain/controls.js";
import { fail, ok, type Result } from "../domain/result.js";
import { tsToMs } from "../domain/ts.js";
import { checkBounds, windowOf } from "../domain/window.js";
import { Zone } from "../domain/zone.js";
import type { ManagerStore } from "./installation.js";

/** Reads two times as a person writes them, in UTC. The error names the unclear one, or is `order` if `since` is later. */
export function periodOf(
  { since, until }: { since?: string; until?: string },
  nowMs: number,
): Result<Pick<AuditFilter, "sinceMs" | "untilMs">, "since" | "until" | "order"> {
  if (!checkBounds({ oldest: since }, nowMs).ok) return fail("since");
  if (!checkBounds({ oldest: until }, nowMs).ok) return fail("until");
  const window = windowOf({ oldest: since, latest: until }, new Zone("UTC"), nowMs);
  if (!window.ok) return fail("order");
  const [sinceMs, untilMs] = [window.value.oldest, window.value.latest].map((ts) => (ts ? tsToMs(ts) : undefined));
  return ok({ sinceMs, untilMs });
}

/** The time of the newest matching decision, in ISO form. It shows whether servers really use this store. */
export async function lastDecision(store: ManagerStore, filter: AuditFilter = {}): Promise<string | undefined> {
  for await (const { atMs } of store.audit(filter, 1)) return new Date(atMs).toISOString();
  return undefined;
}

const PHRASES: Record<Change["action"], string> = {
  disable: "Disabled all reading",
  enable: "Enabled reading",
  "revoke-requester": "Revoked",
  "restore-requester": "Restored",
  "revoke-task": "Revoked task",
  "restore-task": "Restored task",
  "revoke-run": "Revoked",
  "restore-run": "Restored",
  "apply-rules": "Applied rules version",
  "add-key": "Added key",
  "remove-key": "Removed key",
  "remove-sign-ins": "Ended the sign-ins of",
};

export const describeChange = ({ action, target }: Change): string => `${PHRASES[action]} ${target ?? ""}`.trimEnd();

import type { AuditFilter, Change } from "../domain/controls.js";
import type { Installation } from "./installation.js";

/** Changes of rules, switches and keys, oldest first. With `last`, only the newest. */
export const changes = async (
  installation: Installation,
  filter: Pick<AuditFilter, "workspace" | "sinceMs" | "untilMs"> = {},
  last?: number,
): Promise<Change[]> => (await installation.store()).store.changes(filter, last);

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

/** A change as every export gives it. The field names are public. */
export const exportedChange = ({ atMs, by, reason, action, target, workspace }: Change): Record<string, unknown> => ({
  time: new Date(atMs).toISOString(),
  by,
  reason: reason ?? null,
  action,
  target: target ?? null,
  workspace: workspace ?? null,
});

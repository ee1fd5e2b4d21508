import type { Switch } from "../domain/controls.js";
import { attempt } from "../domain/result.js";
import { type Check, check } from "./check.js";
import type { Installation } from "./installation.js";
import { describeSwitch, switchStatus } from "./switches.js";

function switchChecks(switches: Switch[]): Check[] {
  const stopped = (kind: Switch["kind"]): string =>
    switches
      .filter((one) => one.kind === kind)
      .map(describeSwitch)
      .join(", ");
  const disabled = switches.flatMap(({ kind, workspace }) => {
    if (kind !== "disabled") return [];
    const detail = workspace
      ? `Reading is disabled in ${workspace}. Run \`readgate enable --workspace ${workspace}\`.`
      : "Reading is disabled. Run `readgate enable`.";
    return check("switches", "failed", detail);
  });
  return [
    ...(disabled.length > 0 ? disabled : [check("switches", "ok", "Reading is enabled.")]),
    ...(stopped("requester") ? [check("switches", "warning", `Revoked people: ${stopped("requester")}.`)] : []),
    ...(stopped("task") ? [check("switches", "warning", `Revoked: ${stopped("task")}.`)] : []),
  ];
}

async function rulesChecks(installation: Installation, only?: string): Promise<Check[]> {
  const { store } = await installation.store();
  const checks: Check[] = [];
  for (const workspace of only ? [only] : await store.workspaces()) {
    const [newest] = await store.rulesHistory(workspace, 1);
    if (!newest) continue;
    const which = `${workspace} has version ${newest.version}, applied by ${newest.by}`;
    checks.push(
      newest.rules === "unreadable"
        ? check(
            "rules",
            "failed",
            `${which}. It cannot be read, so everything is refused. Run \`readgate rules apply\`.`,
          )
        : check("rules", "ok", `${which}.`),
    );
  }
  return checks;
}

/** Creates the store if there is none. With `workspace`, the switches and rules of others are left out. */
export async function storeChecks(installation: Installation, workspace?: string): Promise<Check[]> {
  const created = await attempt(() => installation.createStore());
  if (!created.ok) return [check("store", "failed", created.error.message)];
  try {
    const { location, lastDecision, switches } = await switchStatus(installation);
    const history = created.value ? "Created just now" : `Last decision: ${lastDecision ?? "none"}`;
    return [
      check("store", "ok", `${location} · ${history}.`),
      ...switchChecks(switches.filter((one) => !workspace || (one.workspace ?? workspace) === workspace)),
      ...(await rulesChecks(installation, workspace)),
    ];
  } catch (cause) {
    return [
      check("store", "failed", `It opened, but cannot be read: ${cause instanceof Error ? cause.message : cause}.`),
    ];
  }
}

import type { Controls, Switch } from "../domain/controls.js";
import { attempt } from "../domain/result.js";
import { type Check, check } from "./check.js";
import type { Installation } from "./installation.js";
import { recentCallsCheck } from "./recent-calls.js";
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
    return { ...check("switches", "failed", detail), workspace };
  });
  return [
    ...(disabled.length > 0 ? disabled : [check("switches", "ok", "Reading is enabled.")]),
    ...(stopped("requester") ? [check("switches", "warning", `Revoked people: ${stopped("requester")}.`)] : []),
    ...(stopped("task") ? [check("switches", "warning", `Revoked: ${stopped("task")}.`)] : []),
  ];
}

async function rulesCheck(store: Controls, workspace: string): Promise<Check[]> {
  const [newest] = await store.rulesHistory(workspace, 1);
  if (!newest) return [];
  const which = `${workspace} has version ${newest.version}, applied by ${newest.by}`;
  if (newest.rules !== "unreadable") return [{ ...check("rules", "ok", `${which}.`), workspace }];
  const detail = `${which}. It cannot be read, so everything is refused. Run \`readgate rules apply\`.`;
  return [{ ...check("rules", "failed", detail), workspace }];
}

/** What the store says of these workspaces: their switches, their rules, and what their calls lately met at Slack. */
export async function storedChecks(store: Controls, workspaces: string[], nowMs: number): Promise<Check[]> {
  const switches = (await store.switches()).filter(({ workspace }) => !workspace || workspaces.includes(workspace));
  const each = await Promise.all(
    workspaces.flatMap((workspace) => [rulesCheck(store, workspace), recentCallsCheck(store, workspace, nowMs)]),
  );
  return [...switchChecks(switches), ...each.flat()];
}

/** Creates the store if there is none. With `workspace`, the checks of other workspaces are left out. */
export async function storeChecks(
  installation: Installation,
  workspace?: string,
  nowMs = Date.now(),
): Promise<Check[]> {
  const created = await attempt(() => installation.createStore());
  if (!created.ok) return [check("store", "failed", created.error.message)];
  try {
    const { store } = await installation.store();
    const { location, lastDecision, switches } = await switchStatus(installation);
    const history = created.value ? "Created just now" : `Last decision: ${lastDecision ?? "none"}`;
    const known = workspace
      ? [workspace]
      : [...(await store.workspaces()), ...switches.flatMap((one) => one.workspace ?? [])];
    return [
      check("store", "ok", `${location} · ${history}.`),
      ...(await storedChecks(store, [...new Set(known)], nowMs)),
    ];
  } catch (cause) {
    return [
      check("store", "failed", `It opened, but cannot be read: ${cause instanceof Error ? cause.message : cause}.`),
    ];
  }
}

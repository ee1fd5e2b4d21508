import type { Controls, Switch } from "../domain/controls.js";
import { lastDecision } from "./audit.js";
import { type Check, check } from "./check.js";
import type { ManagerStore } from "./installation.js";
import { recentCallsCheck } from "./recent-calls.js";
import { describeSwitch } from "./switches.js";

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

/** The check of the store itself, then `storedChecks` of one workspace or of all. `isNew` says that it was just created. */
export async function storeChecks(
  store: ManagerStore,
  workspace: string | undefined,
  nowMs: number,
  isNew = false,
): Promise<Check[]> {
  try {
    const history = isNew ? "Created just now" : `Last decision: ${(await lastDecision(store)) ?? "none"}`;
    const switched = (await store.switches()).flatMap((one) => one.workspace ?? []);
    const known = workspace ? [workspace] : [...new Set([...(await store.workspaces()), ...switched])];
    return [check("store", "ok", `${store.location} · ${history}.`), ...(await storedChecks(store, known, nowMs))];
  } catch (cause) {
    const why = cause instanceof Error ? cause.message : cause;
    return [check("store", "failed", `It opened, but cannot be read: ${why}.`)];
  }
}

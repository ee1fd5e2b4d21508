import { describeSwitch, type SwitchStatus, switchStatus, throwSwitch, undoSwitch } from "../../admin/switches.js";
import type { Env } from "../../app/settings.js";
import type { Switch } from "../../domain/controls.js";
import { UsageError } from "../../domain/result.js";
import { print, warn } from "../terminal.js";
import { authorJson, authorPhrase, type ChangeFlags, noteOf, orUsageError } from "./change.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table } from "./output.js";

export interface ControlFlags extends ChangeFlags {
  run?: string;
  task?: string;
  requester?: string;
  workspace?: string;
}

const CONTROLS = { revoke: throwSwitch, restore: undoSwitch, disable: throwSwitch, enable: undoSwitch };
export type Control = keyof typeof CONTROLS;

function switchOf(control: Control, flags: ControlFlags): Switch {
  const { workspace } = flags;
  if (control === "disable" || control === "enable") return { kind: "disabled", workspace };
  const kind = (["run", "task", "requester"] as const).find((name) => flags[name] !== undefined);
  if (!kind) throw new UsageError(`${control} needs --task, --run or --requester. See readgate ${control} --help.`);
  return { kind, target: flags[kind], workspace };
}

/** `disabled` and `revoked_requesters` say what holds in `workspace`, or without one, in every workspace. */
function jsonOf({ location, switches, lastDecision }: SwitchStatus, workspace?: string): object {
  const holding = switches.filter((one) => one.workspace === undefined || one.workspace === workspace);
  return {
    store: location,
    disabled: holding.some(({ kind }) => kind === "disabled"),
    revoked_requesters: [
      ...new Set(holding.flatMap(({ kind, target }) => (kind === "requester" ? target : []))),
    ].sort(),
    last_decision: lastDecision ?? null,
    switches: switches.map((one) => ({
      kind: one.kind,
      target: one.target ?? null,
      workspace: one.workspace ?? null,
      ...authorJson(one),
    })),
  };
}

function linesOf({ location, switches, lastDecision }: SwitchStatus): string[] {
  const isDisabled = switches.some(({ kind, workspace }) => kind === "disabled" && !workspace);
  const disabledIn = switches.flatMap(({ kind, workspace }) => (kind === "disabled" && workspace) || []);
  const enabled = disabledIn.length > 0 ? `disabled in ${disabledIn.join(", ")}` : "enabled";
  return table([
    ["Store", location],
    ["Last decision", lastDecision ?? "none"],
    ["Reading", isDisabled ? "disabled" : enabled],
    ...switches.map((one) => ["Stopped", `${describeSwitch(one)} · ${authorPhrase(one)}`]),
  ]);
}

export const runControl = (control: Control, flags: ControlFlags, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const which = switchOf(control, flags);
    const { message, warning } = orUsageError(await CONTROLS[control](installation, which, noteOf(flags, env)));
    if (warning) warn(warning);
    const status = await switchStatus(installation);
    if (!status.lastDecision) {
      warn("This store holds no decisions. Check that your servers have the same READGATE_STORE.");
    }
    if (flags.json) print(jsonLine({ message, ...jsonOf(status, flags.workspace) }));
    else report([message, "", ...linesOf(status)]);
  });

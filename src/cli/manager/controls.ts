import type { Installation } from "../../admin/installation.js";
import {
  disable,
  enable,
  RUN_ID,
  restoreRequester,
  revokeRequester,
  revokeRun,
  type Switched,
  switchStatus,
} from "../../admin/switches.js";
import type { Env } from "../../app/settings.js";
import { UsageError } from "../../domain/result.js";
import { print } from "../terminal.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table, warn } from "./output.js";

export interface ControlFlags {
  run?: string;
  requester?: string;
  json?: boolean;
}

function revoke(installation: Installation, { run, requester }: ControlFlags): Promise<Switched> {
  if (requester) return revokeRequester(installation, requester);
  if (run === undefined) throw new UsageError("revoke needs --run or --requester. See readgate revoke --help.");
  // The value is not repeated: it may be the run's key.
  if (!RUN_ID.test(run)) {
    throw new UsageError("--run takes a run's id (run_ and 24 hex digits), not its key. `readgate audit` lists ids.");
  }
  return revokeRun(installation, run);
}

const CONTROLS = {
  revoke,
  restore: (installation, { requester = "" }) => restoreRequester(installation, requester),
  disable,
  enable,
} satisfies Record<string, (installation: Installation, flags: ControlFlags) => Promise<Switched>>;

export type Control = keyof typeof CONTROLS;

export const runControl = (control: Control, flags: ControlFlags, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const { message, warning } = await CONTROLS[control](installation, flags);
    if (warning) warn(warning);
    const { location, disabled, revokedRequesters, lastDecision } = await switchStatus(installation);
    if (!lastDecision) warn("This store holds no decisions. Check that your servers have the same READGATE_STORE.");
    if (flags.json) {
      const state = { disabled, revoked_requesters: revokedRequesters, last_decision: lastDecision ?? null };
      return print(jsonLine({ message, store: location, ...state }));
    }
    const facts = table([
      ["Store", location],
      ["Last decision", lastDecision ?? "none"],
      ["Reading", disabled ? "disabled" : "enabled"],
      ["Revoked people", revokedRequesters.join(", ") || "none"],
    ]);
    report([message, "", ...facts]);
  });

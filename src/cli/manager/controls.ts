import type { Env } from "../../app/settings.js";
import { SetupError, UsageError } from "../../domain/result.js";
import type { Controls } from "../../domain/store.js";
import { print } from "../terminal.js";
import { jsonLine, report, table, warn } from "./output.js";
import { lastDecision, withStore } from "./store.js";

export interface ControlFlags {
  run?: string;
  requester?: string;
  json?: boolean;
}

/** Makes a change, and says what it did. */
type Change = (store: Controls, location: string) => Promise<string>;

const revokeRun =
  (run: string): Change =>
  async (store, location) => {
    if (await store.revokeRun(run)) return `Revoked ${run}. Its key no longer works.`;
    throw new SetupError(`Nothing was revoked: there is no ${run} in ${location}. Check the id and READGATE_STORE.`);
  };

const revokeRequester =
  (requester: string): Change =>
  async (store) => {
    await store.revokeRequester(requester);
    // Slack is not asked, so this is the only sign of a mistyped id.
    if (!(await lastDecision(store, { requester }))) warn(`The audit trail has nothing by ${requester}. Check the id.`);
    return `Revoked ${requester}. Nothing is read or published for them until \`readgate restore --requester ${requester}\`.`;
  };

const CHANGES = {
  revoke({ run, requester }: ControlFlags): Change {
    if (requester) return revokeRequester(requester);
    if (run === undefined) throw new UsageError("revoke needs --run or --requester. See readgate revoke --help.");
    // The value is not repeated: it may be the run's key.
    if (!/^run_[0-9a-f]{24}$/.test(run)) {
      throw new UsageError("--run takes a run's id (run_ and 24 hex digits), not its key. `readgate audit` lists ids.");
    }
    return revokeRun(run);
  },
  restore:
    ({ requester = "" }: ControlFlags): Change =>
    async (store) =>
      (await store.restoreRequester(requester))
        ? `Restored ${requester}.`
        : `${requester} was not revoked. Nothing changed.`,
  disable: (): Change => async (store) => {
    await store.disable();
    return "Disabled. Servers on this store read and publish nothing until `readgate enable`.";
  },
  enable: (): Change => async (store) => {
    await store.enable();
    return "Enabled.";
  },
};

export type Control = keyof typeof CHANGES;

export async function runControl(control: Control, flags: ControlFlags, env: Env): Promise<void> {
  const change = CHANGES[control](flags);
  await withStore(env, async (store, location) => {
    const message = await change(store, location);
    const [{ disabled, revokedRequesters }, last] = await Promise.all([store.status(), lastDecision(store)]);
    if (!last) warn("This store holds no decisions. Check that your servers have the same READGATE_STORE.");
    if (flags.json) {
      const state = { disabled, revoked_requesters: revokedRequesters, last_decision: last ?? null };
      return print(jsonLine({ message, store: location, ...state }));
    }
    const facts = table([
      ["Store", location],
      ["Last decision", last ?? "none"],
      ["Reading", disabled ? "disabled" : "enabled"],
      ["Revoked people", revokedRequesters.join(", ") || "none"],
    ]);
    report([message, "", ...facts]);
  });
}

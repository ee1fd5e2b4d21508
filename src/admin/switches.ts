import { SetupError } from "../domain/result.js";
import { lastDecision } from "./audit.js";
import type { Installation } from "./installation.js";

export const RUN_ID = /^run_[0-9a-f]{24}$/;

/** What a change did, in a sentence. */
export interface Switched {
  message: string;
  warning?: string;
}

export interface SwitchStatus {
  location: string;
  disabled: boolean;
  revokedRequesters: string[];
  /** In ISO form. It shows whether servers really use this store. */
  lastDecision?: string;
}

export async function switchStatus(installation: Installation): Promise<SwitchStatus> {
  const { store, location } = await installation.store();
  const [{ disabled, revokedRequesters }, last] = await Promise.all([store.status(), lastDecision(installation)]);
  return { location, disabled, revokedRequesters, lastDecision: last };
}

export async function revokeRun(installation: Installation, run: string): Promise<Switched> {
  const { store, location } = await installation.store();
  if (await store.revokeRun(run)) return { message: `Revoked ${run}. Its key no longer works.` };
  throw new SetupError(`Nothing was revoked: there is no ${run} in ${location}. Check the id and READGATE_STORE.`);
}

export async function revokeRequester(installation: Installation, requester: string): Promise<Switched> {
  await (await installation.store()).store.revokeRequester(requester);
  const message = `Revoked ${requester}. Nothing is read or published for them until \`readgate restore --requester ${requester}\`.`;
  if (await lastDecision(installation, { requester })) return { message };
  // Slack is not asked, so this is the only sign of a mistyped id.
  return { message, warning: `The audit trail has nothing by ${requester}. Check the id.` };
}

export async function restoreRequester(installation: Installation, requester: string): Promise<Switched> {
  const restored = await (await installation.store()).store.restoreRequester(requester);
  return { message: restored ? `Restored ${requester}.` : `${requester} was not revoked. Nothing changed.` };
}

export async function disable(installation: Installation): Promise<Switched> {
  await (await installation.store()).store.disable();
  return { message: "Disabled. Servers on this store read and publish nothing until `readgate enable`." };
}

export async function enable(installation: Installation): Promise<Switched> {
  await (await installation.store()).store.enable();
  return { message: "Enabled." };
}

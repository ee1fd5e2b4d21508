// Memory strings and share tokens are random. The store keeps the hash of each together with all that it is bound to,
// so a token that is forged, is presented for something else, or is newer than a restored store is simply not found.
import { sha256 } from "../../domain/hash.js";
import type { Run } from "../../domain/run.js";
import type { GateContext } from "../context.js";
import { newSecret } from "../runs/open.js";

const SHARE_MS = 3_600_000;

type Asking = Pick<Run, "requester" | "origin">;

/** A conversation's memory passes from one requester to the next, but a `direct` memory belongs to one requester. */
const memoryHash = ({ workspace }: GateContext, memory: string, { requester, origin }: Asking): string =>
  sha256(JSON.stringify(["memory", memory, workspace.id, origin, origin === "direct" && requester]));

/** Gives out the string that names all that the run's task has seen. */
export async function newMemory(context: GateContext, run: Run): Promise<string> {
  const memory = newSecret("rgm");
  await context.store.keepToken(memoryHash(context, memory, run), run.task);
  return memory;
}

/** The task that a memory string names, if it was given out for this origin. */
export const taskOfMemory = (context: GateContext, memory: string, asking: Asking): Promise<string | undefined> =>
  context.store.findToken(memoryHash(context, memory, asking));

/** What the requester was told and shown when a share was offered. */
export type Offer = {
  /** Whether the origin was private, and the ids of its guests. */
  private: boolean;
  guests: string[];
  /** The ids that the private answer showed as names. */
  named: string[];
};

export interface ShareRequest extends Asking {
  share: string;
  /** The private answer, as `finish_turn` returned it. */
  text: string;
}

const shareHash = ({ share, requester, origin, text }: ShareRequest): string =>
  sha256(JSON.stringify(["share", share, requester, origin, text]));

const usedHash = (run: Run): string => sha256(JSON.stringify(["shared", run.id]));

/** A share is offered for an hour from the first `finish_turn`, which set the run's expiry to that moment. */
export const shareExpiresAtMs = (run: Run): number => run.expiresAtMs + SHARE_MS;

/** The token starts with its run's id, which leads to the run's workspace. */
export async function newShare({ store }: GateContext, run: Run, text: string, offer: Offer): Promise<string> {
  const share = `${newSecret("rgs")}.${run.id}`;
  await store.keepToken(shareHash({ ...run, share, text }), offer, shareExpiresAtMs(run));
  return share;
}

export const runOfShare = (share: string): string => /\.(\w{1,64})$/.exec(share)?.[1] ?? "";

export const offerOf = ({ store }: GateContext, request: ShareRequest): Promise<Offer | undefined> =>
  store.findToken(shareHash(request));

export const wasShared = async ({ store }: GateContext, run: Run): Promise<boolean> =>
  (await store.findToken(usedHash(run))) !== undefined;

/** Uses the share up, or returns false if any process has done so. The record of that outlives the offer. */
export const useShare = ({ store }: GateContext, run: Run): Promise<boolean> =>
  store.keepToken(usedHash(run), true, shareExpiresAtMs(run) + SHARE_MS);

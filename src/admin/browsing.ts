import type { Urgency } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { describeFault } from "./faults.js";
import type { Connection, Installation, Lookups } from "./installation.js";
import type { Asked, Memo } from "./memo.js";

export const LIST_FRESH_MS = 300_000;
const STORED_FRESH_MS = 60_000;
const STORE_WAIT_MS = 30_000;

/** A manager who looks through one workspace over many requests, as the console's does. */
export interface Browsing {
  installation: Installation;
  /** Absent until a token works or the store has seen a workspace. */
  workspace?: string;
  memo: Memo;
  now(): number;
}

/** Last in every queue, and dropped when the method is short, so that reads keep their allowance. */
const BROWSING: Urgency = { priority: "background", requester: "manager", waitUntilMs: 0, optional: true };

export const connection = ({ installation, workspace, memo }: Browsing): Promise<Asked<Connection>> =>
  memo.get(`${workspace} connection`, LIST_FRESH_MS, async () => ok(await installation.connect(workspace)));

/** Asks Slack one optional question, unless its answer is still kept under `key`. */
export async function askSlack<T>(
  browsing: Browsing,
  key: string,
  freshMs: number,
  ask: (slack: Lookups, connected: Connection) => Promise<Fetched<T>>,
  waitMs?: number,
): Promise<Asked<T>> {
  const connected = await connection(browsing);
  if (!connected.ok) return connected;
  const load = async (): Promise<Asked<T>> => {
    const answer = await ask(connected.value.workspace.withUrgency(BROWSING), connected.value);
    if (answer.ok) return answer;
    if (answer.error.kind !== "rate_limited") return fail(`${describeFault(answer.error).replace(/^t/, "T")}.`);
    const wait = `Try again in ${answer.error.retryAfterSeconds} s.`;
    return fail(`Slack's rate limit is nearly used up, and what is left is kept for agents. ${wait}`);
  };
  return browsing.memo.get(`${browsing.workspace} ${key}`, freshMs, load, waitMs);
}

export interface KnownWorkspace {
  id: string;
  /** Absent when only the store knows of it. */
  name?: string;
}

/** Those whose tokens work, then those that only the store knows, which can be browsed while Slack is down. */
export async function knownWorkspaces({ installation, memo }: Browsing): Promise<KnownWorkspace[]> {
  const [connected, stored] = await Promise.all([
    memo.get("workspaces", LIST_FRESH_MS, async () => {
      const teams = await installation.workspaces();
      return teams.length > 0 ? ok(teams) : fail("No token works.");
    }),
    // This reads every run, so it is kept too. A store that fails here is explained by the page that needs it.
    memo
      .get(
        "stored workspaces",
        STORED_FRESH_MS,
        async () => ok(await (await installation.store()).store.workspaces()),
        STORE_WAIT_MS,
      )
      .catch(() => fail(undefined)),
  ]);
  const teams = connected.ok ? connected.value : [];
  const others = (stored.ok ? stored.value : []).filter((id) => !teams.some((team) => team.id === id));
  return [...teams, ...others.map((id) => ({ id }))];
}

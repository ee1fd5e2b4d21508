import type { Urgency } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { capital } from "../domain/words.js";
import { describeFault } from "./faults.js";
import type { Installation, Lookups, SlackAccess } from "./installation.js";
import type { Asked, Memo } from "./memo.js";

export const LIST_FRESH_MS = 300_000;

/** The installation, as a manager looks through one workspace of it. Slack's answers are kept from page to page. */
export interface Browsing extends Installation {
  /** Absent until a token works or the store has seen a workspace. */
  workspace?: string;
  memo: Memo;
  now(): number;
}

/** These calls wait behind all others, and are dropped near a rate limit, so that agents keep their allowance. */
const BROWSING: Urgency = { priority: "background", requester: "manager", waitUntilMs: 0, optional: true };

export const connection = ({ connect, workspace, memo }: Browsing): Promise<Asked<SlackAccess>> =>
  memo.get(`${workspace} connection`, LIST_FRESH_MS, async () => ok(await connect(workspace)));

/** Asks Slack one optional question, unless its answer is still kept under `key`. */
export async function askSlack<T>(
  browsing: Browsing,
  key: string,
  ask: (slack: Lookups, connected: SlackAccess) => Promise<Fetched<T>>,
  { freshMs = LIST_FRESH_MS, waitMs }: { freshMs?: number; waitMs?: number } = {},
): Promise<Asked<T>> {
  const connected = await connection(browsing);
  if (!connected.ok) return connected;
  const load = async (): Promise<Asked<T>> => {
    const answer = await ask(connected.value.workspace.withUrgency(BROWSING), connected.value);
    if (answer.ok) return answer;
    if (answer.error.kind !== "rate_limited") return fail(`${capital(describeFault(answer.error))}.`);
    const wait = `Try again in ${answer.error.retryAfterSeconds} s.`;
    return fail(`Slack's rate limit is nearly used up, and what is left is kept for agents. ${wait}`);
  };
  return browsing.memo.get(`${browsing.workspace} ${key}`, freshMs, load, waitMs);
}

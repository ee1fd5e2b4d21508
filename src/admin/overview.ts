import { DAY_MS } from "../domain/dates.js";
import { attempt, NoStoreError, ok } from "../domain/result.js";
import { type Browsing, LIST_FRESH_MS } from "./browsing.js";
import { type Check, check, type Verdict, verdictOf } from "./check.js";
import { sumOf } from "./group-by.js";
import type { Asked } from "./memo.js";
import type { Diagnosis } from "./slack-scopes.js";
import { storeChecks } from "./store-checks.js";

const MINUTE_MS = 60_000;
const FAILING_FRESH_MS = 15_000;
const CHECK_WAIT_MS = 2_500;
const USE_BUCKET_MS = 30 * MINUTE_MS;

/** The checks of `doctor` that need Slack. They cost calls, so their result is kept for a while. */
export function slackHealth(browsing: Browsing, freshMs = LIST_FRESH_MS): Promise<Asked<Diagnosis & { atMs: number }>> {
  const { checkSlack, workspace, memo, now } = browsing;
  const diagnose = async () => ok({ ...(await checkSlack(workspace)), atMs: now() });
  return memo.get(`${workspace} health ${freshMs}`, freshMs, diagnose, CHECK_WAIT_MS);
}

/** The checks of `doctor` that try sign-in. They call Slack and the public address, so their result is kept too. */
export const signInHealth = ({ checkSignIn, memo }: Browsing): Promise<Asked<Check[]>> =>
  memo.get("sign-in health", LIST_FRESH_MS, async () => ok(await checkSignIn()), CHECK_WAIT_MS);

export interface HealthReport {
  /** Absent while Slack has not answered the checks, unless the store alone shows a fault. */
  verdict?: Verdict;
  checks: Check[];
  slack: Awaited<ReturnType<typeof slackHealth>>;
  hasStore: boolean;
}

/** The checks of `doctor`, less those of sign-in. Unlike `doctor`, this creates no store. */
export async function health(browsing: Browsing): Promise<HealthReport> {
  const opened = await attempt(browsing.store);
  const problem = (error: Error): string =>
    error instanceof NoStoreError ? `There is none at ${error.location}. Set-up creates it.` : error.message;
  const stored = opened.ok
    ? await storeChecks(opened.value, browsing.workspace, browsing.now())
    : [check("store", "failed", problem(opened.error))];
  // While calls fail, a check that passed some minutes ago would hide the cause.
  const isFailing = stored.some(({ name, status }) => name === "recent calls" && status !== "ok");
  const slack = await slackHealth(browsing, isFailing ? FAILING_FRESH_MS : LIST_FRESH_MS);
  const checks = [...(slack.ok ? slack.value.checks : []), ...stored];
  const verdict = verdictOf(checks);
  const hasStore = !stored.some(({ name, status }) => name === "store" && status === "failed");
  return { verdict: slack.ok || verdict !== "ok" ? verdict : undefined, checks, slack, hasStore };
}

/** The start of each bucket from the one that holds `fromMs` to the one that holds `toMs`. */
export function bucketStarts(fromMs: number, toMs: number, bucketMs: number): number[] {
  const first = Math.floor(fromMs / bucketMs);
  return Array.from({ length: Math.floor(toMs / bucketMs) - first + 1 }, (_, index) => (first + index) * bucketMs);
}

/** `peak` counts the calls of the busiest minute, and `limited` the calls that Slack answered with 429. */
type Load = { peak: number; limited: number };

export interface MethodUse extends Load {
  method: string;
  /** The floor of Slack's published tier. */
  perMinute: number;
  buckets: Load[];
}

const loadOf = (minutes: { calls: number; limited: number }[]): Load => ({
  peak: Math.max(0, ...minutes.map(({ calls }) => calls)),
  limited: sumOf(minutes, ({ limited }) => limited),
});

/** Each Slack method that any server on the store called in the last day. The one nearest its limit comes first. */
export async function slackUse({ store, tiers, workspace = "", now }: Browsing): Promise<MethodUse[]> {
  const nowMs = now();
  const minutes = await (await store()).slackUse(workspace, nowMs - DAY_MS, MINUTE_MS);
  const starts = bucketStarts(nowMs - DAY_MS, nowMs, USE_BUCKET_MS);
  const uses = Object.entries(tiers).map(([method, { perMinute }]) => {
    const own = minutes.filter((minute) => minute.method === method);
    // The last bucket has no end, since another server's clock may run ahead.
    const buckets = starts.map((fromMs, index) =>
      loadOf(own.filter(({ atMs }) => atMs >= fromMs && atMs < (starts[index + 1] ?? Infinity))),
    );
    return { method, perMinute, buckets, ...loadOf(own) };
  });
  return uses.filter(({ peak }) => peak > 0).sort((a, b) => b.peak / b.perMinute - a.peak / a.perMinute);
}

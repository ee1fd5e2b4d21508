import { DAY_MS } from "../domain/dates.js";
import { attempt, NoStoreError, ok } from "../domain/result.js";
import { type Browsing, LIST_FRESH_MS } from "./browsing.js";
import { type Check, check, type Verdict, verdictOf } from "./check.js";
import { type Diagnosis, diagnoseSlack } from "./doctor.js";
import type { Asked } from "./memo.js";
import { storeChecks } from "./store-checks.js";

const MINUTE_MS = 60_000;
const FAILING_FRESH_MS = 15_000;
const CHECK_WAIT_MS = 2_500;
const USE_BUCKET_MS = 30 * MINUTE_MS;

/** The checks of `doctor` that need Slack. They cost calls, so their result is kept for a while. */
export function slackHealth(browsing: Browsing, freshMs = LIST_FRESH_MS): Promise<Asked<Diagnosis & { atMs: number }>> {
  const { installation, workspace, memo, now } = browsing;
  const diagnose = async () => ok({ ...(await diagnoseSlack(installation, workspace)), atMs: now() });
  return memo.get(`${workspace} health ${freshMs}`, freshMs, diagnose, CHECK_WAIT_MS);
}

export interface Health {
  /** Absent while Slack has not answered the checks, unless the store alone shows a fault. */
  verdict?: Verdict;
  checks: Check[];
  slack: Awaited<ReturnType<typeof slackHealth>>;
  hasStore: boolean;
}

/** All the checks of `doctor`, except that a page which is only looked at creates no store. */
export async function health(browsing: Browsing): Promise<Health> {
  const { installation, workspace, now } = browsing;
  const opened = await attempt(() => installation.store());
  const problem = (error: Error): string =>
    error instanceof NoStoreError ? `There is none at ${error.location}. Set-up creates it.` : error.message;
  const stored = opened.ok
    ? await storeChecks(installation, workspace, now())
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

export interface MethodUse {
  method: string;
  /** The floor of Slack's published tier. */
  perMinute: number;
  /** The calls of the busiest minute. */
  peak: number;
  /** Calls that Slack answered with 429. */
  limited: number;
  buckets: { atMs: number; peak: number; limited: number }[];
}

/** Each method that was called in the last day, by every server on the store. The fullest comes first. */
export async function slackUse({ installation, workspace = "", now }: Browsing): Promise<MethodUse[]> {
  const { store } = await installation.store();
  const nowMs = now();
  const minutes = await store.slackUse(workspace, nowMs - DAY_MS, MINUTE_MS);
  const starts = bucketStarts(nowMs - DAY_MS, nowMs, USE_BUCKET_MS);
  const uses = Object.entries(installation.tiers).flatMap(([method, { perMinute }]): MethodUse[] => {
    const use = { method, perMinute, peak: 0, limited: 0 };
    const buckets = starts.map((atMs) => ({ atMs, peak: 0, limited: 0 }));
    for (const minute of minutes.filter((row) => row.method === method)) {
      for (const sum of [use, ...buckets.filter(({ atMs }) => atMs <= minute.atMs).slice(-1)]) {
        sum.peak = Math.max(sum.peak, minute.calls);
        sum.limited += minute.limited;
      }
    }
    return use.peak > 0 ? [{ ...use, buckets }] : [];
  });
  return uses.sort((a, b) => b.peak / b.perMinute - a.peak / a.perMinute);
}

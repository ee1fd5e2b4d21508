import type { AuditTotals } from "../domain/controls.js";
import { DAY_MS, WEEK_MS } from "../domain/dates.js";
import { ok } from "../domain/result.js";
import { type Ending, endingOf } from "./activity.js";
import { type Browsing, LIST_FRESH_MS } from "./browsing.js";
import { type Diagnosis, diagnoseSlack } from "./doctor.js";
import type { Asked } from "./memo.js";

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const RECHECK_AFTER_MS = 10_000;
const CHECK_WAIT_MS = 2_500;
const MAX_REFUSALS = 5;

export const TRAFFIC_BUCKET_MS = 6 * HOUR_MS;
const USE_BUCKET_MS = 30 * MINUTE_MS;

/** The checks of `doctor` that need Slack. They cost calls, so their result is kept for some minutes. */
export function slackHealth(browsing: Browsing): Promise<Asked<Diagnosis & { atMs: number }>> {
  const { installation, workspace, memo, now } = browsing;
  const check = async () => ok({ ...(await diagnoseSlack(installation, workspace)), atMs: now() });
  return memo.get(`${workspace} health`, LIST_FRESH_MS, check, CHECK_WAIT_MS);
}

/** Has the next page ask Slack afresh. Pressing the button again and again costs nothing more. */
export const checkAgain = ({ memo }: Browsing): void => memo.expire(RECHECK_AFTER_MS);

type Counts = Record<Ending, number>;

export interface Traffic extends AuditTotals {
  /** Oldest first, the empty ones included. */
  buckets: (Counts & { atMs: number })[];
  totals: Counts;
  /** The commonest first. */
  refusals: { rule: string; ending: Ending; count: number }[];
}

/** The start of each bucket from the one that holds `fromMs` to the one that holds `toMs`. */
function bucketStarts(fromMs: number, toMs: number, bucketMs: number): number[] {
  const first = Math.floor(fromMs / bucketMs);
  return Array.from({ length: Math.floor(toMs / bucketMs) - first + 1 }, (_, index) => (first + index) * bucketMs);
}

/** The decisions of the last seven days. */
export async function traffic({ installation, workspace, now }: Browsing): Promise<Traffic> {
  const { store } = await installation.store();
  const nowMs = now();
  const filter = { workspace, sinceMs: nowMs - WEEK_MS };
  const [rows, flagged] = await Promise.all([store.auditByTime(filter, TRAFFIC_BUCKET_MS), store.auditTotals(filter)]);
  const totals = { allowed: 0, refused: 0, delayed: 0 };
  const buckets = bucketStarts(filter.sinceMs, nowMs, TRAFFIC_BUCKET_MS).map((atMs) => ({ atMs, ...totals }));
  const refusals = new Map<string, Traffic["refusals"][number]>();
  for (const row of rows) {
    const { rule, count } = row;
    const ending = endingOf(row);
    // A server whose clock runs ahead writes past the last bucket.
    const bucket = buckets.findLast(({ atMs }) => atMs <= row.atMs);
    if (bucket) bucket[ending] += count;
    totals[ending] += count;
    if (ending !== "allowed") refusals.set(rule, { rule, ending, count: count + (refusals.get(rule)?.count ?? 0) });
  }
  const commonest = [...refusals.values()].sort((a, b) => b.count - a.count).slice(0, MAX_REFUSALS);
  return { buckets, totals, refusals: commonest, ...flagged };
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

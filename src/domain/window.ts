import { failed, type Outcome } from "./failure.js";
import type { Window } from "./platform.js";
import { ok } from "./result.js";
import { compareTs, justBefore, tsFromMs, tsToMs } from "./ts.js";
import { Zone } from "./zone.js";

const DAY_MS = 86_400_000;
const LAST_TS_MS = 9_999_999_999_000;
const UNIT_MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const DAYS_AGO = new Map([
  ["today", 0],
  ["yesterday", 1],
]);

const SECONDS = /^(0|\d{9,10})(?:\.(\d{1,6}))?$/;
const AGE = /^(\d{1,6})([smhdw])$/;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

export interface Bounds {
  oldest?: string;
  latest?: string;
}

const tsAt = (ms: number): string => tsFromMs(Math.min(ms, LAST_TS_MS));

/** The first and last instant that `text` covers: a date is a whole day in the requester's zone. */
function spanOf(text: string, zone: Zone, nowMs: number): Required<Window> | undefined {
  const instant = (ts: string): Required<Window> => ({ oldest: ts, latest: ts });
  const wholeDay = (wallMs: number): Required<Window> => ({
    oldest: tsAt(zone.instant(wallMs)),
    latest: justBefore(tsAt(zone.instant(wallMs + DAY_MS))),
  });

  const [, seconds, fraction = ""] = SECONDS.exec(text) ?? [];
  if (seconds) return instant(`${Number(seconds)}.${fraction.padEnd(6, "0")}`);
  const [, amount, unit = ""] = AGE.exec(text) ?? [];
  if (amount) return instant(tsAt(nowMs - Number(amount) * (UNIT_MS[unit] ?? 0)));
  const daysAgo = DAYS_AGO.get(text.toLowerCase());
  if (daysAgo !== undefined) return wholeDay(Date.parse(zone.stamp(nowMs).slice(0, 10)) - daysAgo * DAY_MS);

  const [, date = "", time, offset] = ISO.exec(text) ?? [];
  const dayMs = Date.parse(date);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(dayMs) || !new Date(dayMs).toISOString().startsWith(date)) return undefined;
  if (!time) return wholeDay(dayMs);
  const ms = Date.parse(`${date}T${time}${offset ?? "Z"}`);
  return Number.isNaN(ms) ? undefined : instant(tsAt(offset ? ms : zone.instant(ms)));
}

/** Checks the bounds' form, which needs no zone and so no Slack call. */
export function checkBounds(bounds: Bounds, nowMs: number): Outcome<undefined> {
  const bad = (["oldest", "latest"] as const).find((edge) => {
    const text = bounds[edge];
    return text !== undefined && !spanOf(text, new Zone(undefined), nowMs);
  });
  return bad
    ? failed("invalid_arguments", `${bad}: expected a ts, an ISO date or time, today, yesterday, or an age such as 7d.`)
    : ok(undefined);
}

export function windowOf(bounds: Bounds, zone: Zone, nowMs: number): Outcome<Window> {
  const oldest = bounds.oldest && spanOf(bounds.oldest, zone, nowMs)?.oldest;
  const latest = bounds.latest && spanOf(bounds.latest, zone, nowMs)?.latest;
  if (oldest && latest && compareTs(oldest, latest) > 0) {
    return failed("invalid_arguments", "oldest: it is later than latest.");
  }
  return ok({ oldest, latest });
}

export const within = (ts: string, { oldest, latest }: Window): boolean =>
  (!oldest || compareTs(ts, oldest) >= 0) && (!latest || compareTs(ts, latest) <= 0);

export const describeWindow = ({ oldest, latest }: Window, zone: Zone): string =>
  `${oldest ? zone.stamp(tsToMs(oldest)) : "the start"} to ${latest ? zone.stamp(tsToMs(latest)) : "now"}`;

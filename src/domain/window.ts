import { DAY_MS, daysNamed, isWeekday, WEEKDAYS } from "./dates.js";
import { failed, type Outcome } from "./failure.js";
import type { Window } from "./platform.js";
import { ok } from "./result.js";
import { compareTs, justBefore, tsFromMs, tsToMs } from "./ts.js";
import { Zone } from "./zone.js";

const LAST_TS_MS = 9_999_999_999_000;
const UNIT_MS: [RegExp, number][] = [
  [/^s(ec|econd)?s?$/, 1_000],
  [/^m(ins?|inutes?)?$/, 60_000],
  [/^h(rs?|ours?)?$/, 3_600_000],
  [/^d(ays?)?$/, DAY_MS],
  [/^w(eeks?)?$/, 7 * DAY_MS],
  [/^months?$/, 30 * DAY_MS],
  [/^y(ears?)?$/, 365 * DAY_MS],
];

const SECONDS = /^(0|\d{9,10})(?:\.(\d{1,6}))?$/;
/** `7d`, `3 hours ago`, `last 2 weeks`, `past month`. */
const AGE = /^(?:(?:last |past )?(\d{1,6}) ?|past )([a-z]+)(?: ago)?$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(z|[+-]\d\d:?\d\d)?$/;

const EXPECTED = "expected a ts, an ISO date, month or time, now, today, a weekday, last week, or an age such as 7d.";

export interface Bounds {
  oldest?: string;
  latest?: string;
}

const tsAt = (ms: number): string => tsFromMs(Math.min(ms, LAST_TS_MS));

const todayMsIn = (zone: Zone, nowMs: number): number => Date.parse(zone.stamp(nowMs).slice(0, 10));

const plain = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, " ");

/** The first and last instant that `given` covers: a date is a whole day in the requester's zone. */
function spanOf(given: string, zone: Zone, nowMs: number): Required<Window> | undefined {
  // A capital M is a month, as in charts and Grafana.
  const text = plain(given.replace(/(?<=\d ?)M\b/, "months").replace(/^\s*an? /i, "1 "));
  const instant = (ts: string): Required<Window> => ({ oldest: ts, latest: ts });
  const todayMs = todayMsIn(zone, nowMs);
  const days = daysNamed(text, todayMs);
  if (days) return { oldest: tsAt(zone.instant(days[0])), latest: justBefore(tsAt(zone.instant(days[1]))) };
  if (text === "now") return instant(tsAt(nowMs));

  const [, seconds, fraction = ""] = SECONDS.exec(text) ?? [];
  if (seconds) return instant(`${Number(seconds)}.${fraction.padEnd(6, "0")}`);
  const [, amount = "1", unit = ""] = AGE.exec(text) ?? [];
  const unitMs = UNIT_MS.find(([name]) => name.test(unit))?.[1];
  if (unitMs) return instant(tsAt(nowMs - Number(amount) * unitMs));

  const [, date = "", time, offset] = ISO_TIME.exec(text) ?? [];
  const ms = daysNamed(date, todayMs) ? Date.parse(`${date}T${time}${offset?.toUpperCase() ?? "Z"}`) : Number.NaN;
  return Number.isNaN(ms) ? undefined : instant(tsAt(offset ? ms : zone.instant(ms)));
}

/** Checks the bounds' form, which needs no zone and so no Slack call. */
export function checkBounds(bounds: Bounds, nowMs: number): Outcome<undefined> {
  const bad = (["oldest", "latest"] as const).find((edge) => {
    const text = bounds[edge];
    return text !== undefined && !spanOf(text, new Zone(undefined), nowMs);
  });
  return bad ? failed("invalid_arguments", `${bad}: ${EXPECTED}`) : ok(undefined);
}

export function windowOf(bounds: Bounds, zone: Zone, nowMs: number): Outcome<Window> {
  const oldest = bounds.oldest && spanOf(bounds.oldest, zone, nowMs)?.oldest;
  // No bound at all, since this machine's clock may be behind Slack's.
  const open = !bounds.latest || plain(bounds.latest) === "now";
  const latestAsOf = (atMs: number) => (open ? undefined : spanOf(bounds.latest ?? "", zone, atMs)?.latest);
  let latest = latestAsOf(nowMs);
  const isBackward = (): boolean => Boolean(oldest && latest && compareTs(oldest, latest) > 0);
  // "Monday to Friday", asked on a Wednesday, means the Friday to come.
  if (isBackward() && isWeekday(plain(bounds.latest ?? ""))) latest = latestAsOf(nowMs + 7 * DAY_MS);
  return isBackward() ? failed("invalid_arguments", "oldest: it is later than latest.") : ok({ oldest, latest });
}

export const within = (ts: string, { oldest, latest }: Window): boolean =>
  (!oldest || compareTs(ts, oldest) >= 0) && (!latest || compareTs(ts, latest) <= 0);

const describeWindow = ({ oldest, latest }: Window, zone: Zone): string =>
  `${oldest ? zone.stamp(tsToMs(oldest)) : "the start"} to ${latest ? zone.stamp(tsToMs(latest)) : "now"}`;

const isRelative = (text: string | undefined): boolean => text !== undefined && !/\d{4}|^0$/.test(text);

/** For a block's header. A model may not know the date, so it is told when a bound depended on it. */
export function windowHeader(bounds: Bounds, window: Window, zone: Zone, nowMs: number): string[] {
  if (!window.oldest && !window.latest) return [];
  const weekday = WEEKDAYS[new Date(todayMsIn(zone, nowMs)).getUTCDay()];
  const today = `today is ${weekday} ${zone.stamp(nowMs).slice(0, 10)}`;
  return [describeWindow(window, zone), ...(isRelative(bounds.oldest) || isRelative(bounds.latest) ? [today] : [])];
}

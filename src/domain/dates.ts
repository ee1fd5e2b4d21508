// Days, weeks and months as people name them. All times here are wall times: a zone's clock, written as if it were UTC.

export const DAY_MS = 86_400_000;
export const WEEK_MS = 7 * DAY_MS;

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS = "January February March April May June July August September October November December".split(" ");

/** From the start of one day up to the start of another. */
export type Days = [fromMs: number, untilMs: number];

const daysFrom = (fromMs: number, days: number): Days => [fromMs, fromMs + days * DAY_MS];

const monthsFrom = (year: number, month: number, months: number): Days => [
  Date.UTC(year, month),
  Date.UTC(year, month + months),
];

/** A name or its first three or more letters. -1 for any other word. */
const indexIn = (names: string[], word: string): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.toLowerCase().startsWith(word));

export const isWeekday = (word: string): boolean => indexIn(WEEKDAYS, word) >= 0;

function dayOf(year: number, month: number, day: number): Days | undefined {
  const date = new Date(Date.UTC(year, month, day));
  // Date.UTC rolls 30 February over into March.
  return date.getUTCMonth() === month && date.getUTCDate() === day ? daysFrom(date.getTime(), 1) : undefined;
}

function numbered(text: string): Days | undefined {
  const [, year, month, day] = (/^(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?$/.exec(text) ?? []).map(Number);
  if (year === undefined || month === undefined) return undefined;
  return Number.isNaN(day) ? monthsFrom(year, month - 1, 1) : dayOf(year, month - 1, Number(day));
}

/** `september`, `sep 15`, `15 september 2026`. Without a year, the latest that has begun. */
function monthNamed(text: string, today: Date): Days | undefined {
  const form = /^(?:(\d\d?)(?:st|nd|rd|th)? )?([a-z]+)(?: (\d\d?)(?:st|nd|rd|th)?)?(?:,? (\d{4}))?$/;
  const [, dayBefore, name = "", dayAfter, year] = form.exec(text) ?? [];
  const month = indexIn(MONTHS, name);
  if (month < 0 || (dayBefore && dayAfter)) return undefined;
  const day = dayBefore ?? dayAfter;
  const hasBegun = Date.UTC(today.getUTCFullYear(), month, Number(day ?? 1)) <= today.getTime();
  const inYear = year ? Number(year) : today.getUTCFullYear() - (hasBegun ? 0 : 1);
  return day ? dayOf(inYear, month, Number(day)) : monthsFrom(inYear, month, 1);
}

/** `monday` is the latest one, today included, and `last monday` the latest before today. Weeks start on Monday. */
function relative(text: string, today: Date): Days | undefined {
  const [, which, word = ""] = /^(?:(this|last) )?([a-z]+)$/.exec(text) ?? [];
  const back = which === "last" ? 1 : 0;
  const todayMs = today.getTime();
  const daysSince = (weekday: number): number => (today.getUTCDay() - weekday + 7) % 7;
  if (isWeekday(word)) return daysFrom(todayMs - (daysSince(indexIn(WEEKDAYS, word)) || 7 * back) * DAY_MS, 1);
  if (text === "today") return daysFrom(todayMs, 1);
  if (text === "yesterday") return daysFrom(todayMs - DAY_MS, 1);
  if (!which) return undefined;
  if (word === "week") return daysFrom(todayMs - (daysSince(1) + 7 * back) * DAY_MS, 7);
  if (word === "month") return monthsFrom(today.getUTCFullYear(), today.getUTCMonth() - back, 1);
  return word === "year" ? monthsFrom(today.getUTCFullYear() - back, 0, 12) : undefined;
}

/** The days that a lower-case `text` names. `todayMs` is the start of today. */
export function daysNamed(text: string, todayMs: number): Days | undefined {
  const today = new Date(todayMs);
  const ago = /^(\d{1,5}) days? ago$/.exec(text)?.[1];
  if (ago) return daysFrom(todayMs - Number(ago) * DAY_MS, 1);
  return numbered(text) ?? relative(text, today) ?? monthNamed(text, today);
}

import { tsFromMs, tsToMs } from "../../../domain/ts.js";
import { DAY_MS, type Window } from "../../api.js";

/** Slack gives a reply only through its parent, which may be older than the window. */
export const LOOKBACK_DAYS = 90;

/** With the joins and leaves among them, one page of Slack's. */
export const PAGE_MESSAGES = 900;

export const lookBack = (oldest: string | undefined): string | undefined =>
  oldest && tsFromMs(tsToMs(oldest) - LOOKBACK_DAYS * DAY_MS);

/** A parent tells only the time of its last reply, so a thread that went on after the window may have none in it. */
export function mayHaveRepliesIn(
  { replies }: { replies?: { count: number; latestAtMs?: number } },
  { oldest }: Window,
): boolean {
  return Boolean(replies?.count) && (!oldest || (replies?.latestAtMs ?? Number.POSITIVE_INFINITY) >= tsToMs(oldest));
}

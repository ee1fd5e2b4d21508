import { describeWindow } from "../../../domain/window.js";
import type { Zone } from "../../../domain/zone.js";
import { titleOf } from "../../../quote/message.js";
import { count } from "../../../quote/text.js";
import { PLAN_LIMITED, pausedBy } from "../../notes.js";
import type { Scans } from "./channels.js";
import { THREAD_LOOKBACK_DAYS } from "./scan.js";

/** What a search looked at, and what it did not. */
export function coverageNotes({ window, searched, skipped }: Scans, zone: Zone, args: { threads?: boolean }): string[] {
  // Replies are reached through their parents, so the scan's span is not the span of the replies.
  const begun = args.threads ? "threads begun " : "";
  const notes = [
    ...searched.map(({ source, items, covered, fault, limited }) => {
      const scanned = `Scanned ${count(items.length, "message")} in ${titleOf(source.conversation)}`;
      return `${scanned}, ${begun}${describeWindow(covered, zone)}.${pausedBy(fault)}${limited ? ` ${PLAN_LIMITED}` : ""}`;
    }),
    ...skipped.map(
      ({ channel, error }) =>
        `Not searched: ${channel}. ${error.code === "refused" ? "I can't read it." : error.message}`,
    ),
  ];
  if (!args.threads) return [...notes, "Thread replies were not searched: set threads."];
  if (!window.oldest) return notes;
  const older = `Threads begun over ${THREAD_LOOKBACK_DAYS} days earlier were not searched.`;
  return [...notes, `The window is ${describeWindow(window, zone)}. ${older}`];
}

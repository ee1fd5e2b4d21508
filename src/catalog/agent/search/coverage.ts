import type { Failure } from "../../../domain/failure.js";
import { MAX_INDEX_HITS } from "../../../domain/platform.js";
import { tsToMs } from "../../../domain/ts.js";
import { count } from "../../../domain/words.js";
import { PLAN_LIMITED } from "../../notes.js";
import { LOOKBACK_NOTE } from "../../older-threads.js";
import { beyondReach, describeSkipped, describeSources, waitNote } from "../../wide.js";
import type { Plan, Search } from "./plan.js";
import { DONE, isFinished, START } from "./position.js";
import type { Reading } from "./scan.js";

const MAX_LINKS = 3;

export interface Coverage {
  search: Search;
  plan: Plan;
  /** The channels, as this call found them. */
  places: Plan["places"];
  readings: Reading[];
  failures: Failure[];
  /** By id, the sources that closed during the call. */
  closed: ReadonlyMap<string, Failure>;
}

/** The same words whatever the index held, since a count of its hits would include those that may not be shown. */
function indexSentence({ plan: { index }, closed }: Coverage): string {
  if (typeof index === "string") return index === "failed" ? "Slack's index did not answer." : "";
  const asked = index.channels?.filter(({ id }) => !closed.has(id));
  const where = asked ? describeSources(asked) || "no channel" : "the public channels that I can read";
  return `Searched ${where} through Slack's index, which can lag by minutes, up to its first ${MAX_INDEX_HITS} hits.`;
}

function scanSentence({ plan, readings }: Coverage): string {
  if (readings.length === 0) return "";
  const messages = readings.reduce((sum, { scanned }) => sum + scanned.length, 0);
  const opened = readings.reduce((sum, reading) => sum + reading.opened, 0);
  const where = describeSources(readings.map(({ source }) => source));
  const threads = opened > 0 ? ` (${count(opened, "thread")} opened)` : "";
  return `Scanned ${count(messages, "message")} in ${where}${threads}${plan.index === "absent" ? ", without Slack's index" : ""}.`;
}

/** The channels that this call had reason to read and did not. One that nobody named is only counted. */
function unread({ search: { named }, places, readings }: Coverage): string[] {
  const due = places.flatMap(({ place, progress }, at) => {
    const wasRead = readings.some(({ source }) => source === place.source);
    return wasRead || isFinished(progress) ? [] : [{ place, progress, given: named[at] }];
  });
  const skipped = due.flatMap(({ place, progress, given }) => {
    if (!place.source) return describeSkipped(place.given, place.error);
    return given ? `${progress.top === START ? "" : "the rest of "}${given} (not yet)` : [];
  });
  const waiting = due.filter(({ place, given }) => place.source && !given);
  const unbegun = waiting.filter(({ progress }) => progress.top === START).length;
  return [
    ...skipped,
    unbegun > 0 ? `${count(unbegun, "more channel")} (not yet)` : "",
    waiting.length > unbegun ? `the rest of ${count(waiting.length - unbegun, "other channel")} (not yet)` : "",
  ];
}

/** What is left in the channels that this call read. */
function leftOver({ plan, readings }: Coverage): string[] {
  const cut = readings.filter(({ after }) => after.top !== DONE);
  const cutAt = plan.zone.stamp(Math.max(...cut.map(({ next = "" }) => tsToMs(next))));
  const unopened = readings.reduce((sum, { queue, opened }) => sum + queue.length - opened, 0);
  const hasUncounted = readings.some(
    ({ after, readsThreads, next }) => after.threads !== DONE && (!readsThreads || next),
  );
  const threads = unopened > 0 ? `${hasUncounted ? "at least " : ""}${count(unopened, "thread")}` : "some threads";
  const partial = readings.flatMap((reading) => reading.partial);
  return [
    cut.length > 0 ? `messages before ${cutAt} in ${describeSources(cut.map(({ source }) => source))}` : "",
    unopened > 0 || hasUncounted ? `replies in ${threads}` : "",
    partial.length > 0 ? `part of ${count(partial.length, "thread")} (${partial.slice(0, MAX_LINKS).join(" ")})` : "",
  ];
}

/** What the arguments themselves leave out. */
function notAsked({ search: { request, args, named }, plan, readings }: Coverage): string[] {
  const isEverywhere = typeof plan.index === "object" && !plan.index.channels;
  const [unjoined = "", ...privateOnes] = named.length > 0 ? [] : beyondReach(request, args.include_private);
  return [
    args.threads === false ? "thread replies (threads is false)" : "",
    args.threads !== false && plan.window.oldest && readings.length > 0 ? LOOKBACK_NOTE : "",
    isEverywhere ? "" : unjoined,
    ...privateOnes,
  ];
}

/** One line: what a search looked at, and what it did not. */
export function coverageLine(coverage: Coverage): string {
  const missed = [...unread(coverage), ...leftOver(coverage), ...notAsked(coverage)].filter(Boolean);
  const sentences = [
    indexSentence(coverage),
    scanSentence(coverage),
    missed.length > 0 ? `Not searched: ${missed.join("; ")}.` : "",
    coverage.readings.some(({ limited }) => limited) ? PLAN_LIMITED : "",
    waitNote(coverage.failures),
  ];
  return sentences.filter(Boolean).join(" ");
}

// What a search's cursor remembers of a scan. The next page may read something again, but shows no match twice.
import { keyOf } from "../../../domain/matching.js";
import { compareTs } from "../../../domain/ts.js";
import { type WideSource, within } from "../../api.js";
import * as z from "../../shapes.js";
import { mayHaveRepliesIn } from "../common/older-threads.js";
import { DONE, Mark, type Page, START, type Topic, type WideRead } from "../common/wide.js";
import type { Found, Scored, Search } from "./criteria.js";

/**
 * One channel's scan: how far back its top level has been searched, how far back all of its threads have, and the
 * likelihood of its best thread that is left. The two marks move apart, so that threads never hold the top level back.
 */
export const Progress = z.tuple([Mark, Mark, z.int()]);
export type Progress = z.infer<typeof Progress>;

/** The sources that are left to scan. */
export type Due = Map<WideSource, Progress>;

export interface Scan {
  /** The messages of the window that were read. */
  messages: Scored<Found>[];
  /** The threads that earlier pages had left, each with its likelihood, the likeliest first. */
  threads: Map<Topic, number>;
  /** False if Slack gave nothing that an earlier page had not searched. */
  hasAdvanced: boolean;
  /** The first thread of a call that was made for threads alone. If Slack cuts it short, a part must do, or it would block the rest. */
  lastTry?: Topic;
}

/** The progress of each of the call's targets, in their order. */
export function progressOf({ reach, args }: WideRead, saved: Progress[]): Progress[] {
  return reach.targets.map((_, at) => saved[at] ?? [START, args.threads === false ? DONE : START, 0]);
}

/** `indexMark` is null if the index covers nothing. */
export function dueAt({ reach, lost }: WideRead, progress: Progress[], indexMark: Mark | null): Due {
  const due: Due = new Map();
  for (const [at, each] of progress.entries()) {
    const source = reach.targets[at]?.source;
    if (!source || (each[0] === DONE && each[1] === DONE) || lost.has(source)) continue;
    if (indexMark === null || !reach.index?.covers.includes(source)) due.set(source, each);
  }
  return due;
}

export const keyOfMatch = ({ source, message }: Found): number => keyOf(source.id, message.id);
export const keyOfThread = ({ source, parent }: Topic): number => keyOf(source.id, parent.id, "thread");

/** Whether mark `a` lies further back in a channel than mark `b`. */
export function isPast(a: Mark | undefined, b: Mark): boolean {
  if (typeof a === "string" && typeof b === "string") return compareTs(a, b) < 0;
  return a !== b && (a === DONE || b === START);
}

/** How far back this call has read a channel's top level. */
function topMark(read: WideRead, source: WideSource): Mark {
  const last = read.pagesOf(source).at(-1);
  if (!last) return START;
  return last.next && within(last.next, read.window) ? last.next : DONE;
}

/** Whether the scan has yet to reach a channel's start, or to open one of `threads` that began before this match. */
export const mayHideEarlier = (read: WideRead, due: Due, threads: Topic[], { message }: Found): boolean =>
  [...due].some(([source, [top]]) => top !== DONE && topMark(read, source) !== DONE) ||
  threads.some(({ parent, replies }) => !replies && compareTs(parent.id, message.id) < 0);

/** Moves a mark for threads back over `pages`, as far as the first thread that is left. */
function threadMark(mark: Mark, pages: Page[], threads: Topic[], left: Set<Topic>): Mark {
  const stop = threads.find((topic) => left.has(topic));
  // A ts makes the cursor longer, so the mark stays unless it passes a thread.
  if (isPast(pages[0]?.from ?? START, mark) || (stop && stop === threads[0])) return mark;
  const reached = stop?.parent.id ?? pages.at(-1)?.next ?? DONE;
  return isPast(reached, mark) ? reached : mark;
}

/**
 * Where each channel stands once all of `matches` but `unshown` have been shown. `done` gains the keys of the threads
 * that are now searched, and loses the keys that the next page no longer needs.
 */
export function advance(
  { read, done }: Search,
  due: Due,
  scan: Scan,
  { matches, unshown }: { matches: Found[]; unshown: Found[] },
): Map<WideSource | undefined, Progress> {
  const unshownMessages = new Set(unshown.map(({ message }) => message));
  const isSearched = (topic: Topic): boolean | undefined =>
    (topic.partial !== "stopped" || topic === scan.lastTry) &&
    topic.replies?.every((reply) => !unshownMessages.has(reply));
  const left = new Set([...scan.threads.keys()].filter((topic) => !isSearched(topic)));
  const searched = [...scan.threads.keys()].filter(isSearched);
  for (const topic of searched) done.add(keyOfThread(topic));

  const after = new Map(due);
  const passed = new Set(searched.flatMap(({ replies = [] }) => replies));
  for (const [source, [top, before]] of due) {
    const pages = read.pagesOf(source);
    if (pages.length === 0) continue;
    const topics = pages.flatMap((page) => page.topics);
    const threads = topics.filter(({ parent }) => mayHaveRepliesIn(parent, read.window) && !isPast(before, parent.id));
    const mark = threadMark(before, pages, threads, left);
    for (const topic of threads) if (isPast(mark, topic.parent.id)) done.delete(keyOfThread(topic));
    // A channel with a match left to show is read again, so that the next page's matches come in order.
    const isHeld = unshown.some((match) => match.source === source);
    // A reply that was also sent to the channel keeps its key, since its thread may be opened later.
    if (!isHeld) for (const { parent } of topics) if (!parent.thread) passed.add(parent);
    const best = Math.max(0, ...threads.map((topic) => (left.has(topic) && scan.threads.get(topic)) || 0));
    after.set(source, [isHeld || top === DONE ? top : topMark(read, source), mark, Math.round(best)]);
  }
  for (const match of matches) if (passed.has(match.message)) done.delete(keyOfMatch(match));
  return after;
}

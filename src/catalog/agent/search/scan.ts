// Spends one call's budget on the top level of as many channels as it reaches, and then on their likeliest threads.

import { holdsAnyForm } from "../../../domain/matching.js";
import { compareTs } from "../../../domain/ts.js";
import { type Message, type WideSource, within } from "../../api.js";
import * as z from "../../shapes.js";
import { lookBack, mayHaveRepliesIn } from "../common/older-threads.js";
import { involves } from "../common/people.js";
import { DONE, MAX_PAGES, Mark, type Page, START, type Topic, type WideRead } from "../common/wide.js";
import { type Criteria, withTexts } from "./criteria.js";
import { keywordsOf } from "./nearest.js";

/** Going on with threads means reading their parents again, and a few pages hold more of them than a call can open. */
const MAX_PAGES_FOR_THREADS = 10;

/** A thread's place in the order of opening: its likelihood, and its parent's ts. */
const Turn = z.tuple([z.int(), z.CursorTs]);
type Turn = z.infer<typeof Turn>;

/**
 * One channel's scan. Its top level and its threads go on apart, so that threads never hold the top level back. Of the
 * threads on the page at the second mark, those before `turn` have been searched.
 */
export const Progress = z.tuple([Mark, Mark, Turn.nullable()]);
export type Progress = z.infer<typeof Progress>;

export const isFinished = ([top, threads]: Progress): boolean => top === DONE && threads === DONE;

export interface Found {
  source: WideSource;
  message: Message;
}

export interface Scan {
  /** The messages of the window. `isBehind` if the channel's progress in `after` will not lead to it again. */
  messages: (Found & { isBehind: boolean })[];
  /** False if Slack gave nothing that an earlier page had not searched. */
  hasAdvanced: boolean;
  /** Some channel's top level has not been read back to the start of the window. */
  hasTopLeft: boolean;
  /** The threads that were due. */
  threads: Topic[];
  /** Where each channel that was read stands once its matches have all been shown. */
  after: Map<WideSource, Progress>;
}

export const unopened = ({ threads }: Scan): Topic[] => threads.filter(({ replies }) => !replies);

/** Whether the scan has yet to reach a channel's start, or to open a thread that began before this match. */
export const mayHideEarlier = (scanned: Scan, { message }: Found): boolean =>
  scanned.hasTopLeft || unopened(scanned).some(({ parent }) => compareTs(parent.id, message.id) < 0);

const fromOf = (mark: Mark): string | undefined => (typeof mark === "string" ? mark : undefined);

/** Channels that are not begun come first, then older messages, and only then more threads. */
async function readTopLevel(read: WideRead, due: Map<WideSource, Progress>): Promise<void> {
  const { window, args } = read;
  const oldest = args.threads === false ? window.oldest : lookBack(window.oldest);
  const unread = [...due]
    .filter(([, [top]]) => top !== DONE)
    .sort(([, [a]], [, [b]]) => Number(b === START) - Number(a === START));
  if (unread.length === 0) {
    const wanted = [...due]
      .slice(0, MAX_PAGES_FOR_THREADS)
      .map(([source, [, threads]]) => ({ source, from: fromOf(threads) }));
    await read.readPages(wanted, oldest);
  }
  let wanted = unread.map(([source, [top]]) => ({ source, from: fromOf(top) }));
  for (let left = MAX_PAGES; wanted.length > 0 && left > 0; ) {
    const pages = await read.readPages(wanted.slice(0, left), oldest);
    left -= wanted.length;
    wanted = pages.flatMap(({ source, next, fault }) =>
      next && !fault && within(next, window) ? { source, from: next } : [],
    );
  }
}

/** A thread is likelier to hold a match if its parent has the words, or if the person sought is in it. */
async function turnsOf(read: WideRead, criteria: Criteria, favoured?: string): Promise<Map<Topic, Turn>> {
  const topics = read.pages
    .flatMap((page) => page.topics)
    .filter(({ parent }) => mayHaveRepliesIn(parent, read.window));
  const parents = await withTexts(
    read.slack,
    topics.map((topic) => ({ topic, message: topic.parent })),
    criteria,
  );
  const keywords = keywordsOf(criteria.alternatives);
  const sought = criteria.authors?.[0] ?? criteria.mentions;
  return new Map(
    parents.map(({ topic, message, text }) => {
      const worded = keywords.filter((word) => holdsAnyForm(text, word)).length / Math.max(1, keywords.length);
      const involved = sought ? 4 * Number(involves(message, sought)) : Number(involves(message, favoured ?? ""));
      return [topic, [Math.ceil(8 * worded) + involved, message.id]];
    }),
  );
}

export async function scan(
  read: WideRead,
  due: Map<WideSource, Progress>,
  { criteria, oldestFirst, favoured }: { criteria: Criteria; oldestFirst: boolean; favoured?: string },
): Promise<Scan> {
  await readTopLevel(read, due);
  const inTurn = (a: Turn, b: Turn): number => b[0] - a[0] || compareTs(a[1], b[1]) * (oldestFirst ? 1 : -1);
  const isSearched = ({ source, parent }: Topic, turn: Turn): boolean => {
    const [, threads, next] = due.get(source) ?? [];
    if (threads === DONE || (typeof threads === "string" && compareTs(parent.id, threads) > 0)) return true;
    const page = read.pagesOf(source).find(({ from }) => from === fromOf(threads ?? START));
    return Boolean(next && page && compareTs(parent.id, page.next ?? "") > 0 && inTurn(turn, next) < 0);
  };
  const queue = [...(await turnsOf(read, criteria, favoured))]
    .filter(([topic, turn]) => !isSearched(topic, turn))
    .sort(([, a], [, b]) => inTurn(a, b));
  const threads = queue.map(([topic]) => topic);
  await read.openThreads(threads);

  // A thread that Slack cut short is tried again. When it leads a call for threads, a part must do, or it would block the rest.
  const isLastTry = [...due.values()].every(([top]) => top === DONE);
  const isOwed = ({ source, replies, partial }: Topic, at: number): boolean =>
    !read.lost.has(source) && (!replies || (partial === "stopped" && !(isLastTry && at === 0)));
  // Threads that were opened out of turn, or on a later page, are searched now and again when their turn comes.
  const gap = threads.findIndex(isOwed);
  const waiting = new Set(gap < 0 ? [] : threads.slice(gap));
  const hasAdvanced =
    read.pages.length > 0 && (!isLastTry || threads.length === 0 || threads.some(({ replies }) => replies));
  const result: Omit<Scan, "hasTopLeft"> = { messages: [], hasAdvanced, threads, after: new Map() };
  for (const [source, before] of due) {
    const pages = read.pagesOf(source);
    if (pages.length === 0) continue;
    let [top, mark, turn] = before;
    const passed = new Set<Page>();
    for (const page of pages) {
      if (mark === DONE || page.from !== fromOf(mark)) continue;
      passed.add(page);
      const next = queue[gap]?.[1];
      if (next && page.topics.some((topic) => waiting.has(topic))) turn = turn && inTurn(next, turn) < 0 ? turn : next;
      else [mark, turn] = [page.next ?? DONE, null];
    }
    const atTop = new Set(pages.flatMap(({ topics }) => topics.map(({ parent }) => parent.id)));
    for (const page of pages) {
      for (const topic of page.topics) {
        if (top !== DONE && within(topic.parent.id, read.window))
          result.messages.push({ source, message: topic.parent, isBehind: true });
        // A reply that was also sent to the channel is found there.
        const replies = topic.replies?.filter(({ id }) => !atTop.has(id)) ?? [];
        result.messages.push(
          ...replies.map((message) => ({ source, message, isBehind: passed.has(page) && !waiting.has(topic) })),
        );
      }
    }
    const end = pages.at(-1)?.next;
    result.after.set(source, [top !== DONE && end && within(end, read.window) ? end : DONE, mark, turn]);
  }
  const hasTopLeft = [...due].some(([source, before]) => (result.after.get(source) ?? before)[0] !== DONE);
  return { ...result, hasTopLeft };
}

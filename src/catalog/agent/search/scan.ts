// Spends one call's budget on the top level of as many channels as it reaches, and then on their likeliest threads.
import { compareTs } from "../../../domain/ts.js";
import { within } from "../../api.js";
import { lookBack, mayHaveRepliesIn } from "../common/older-threads.js";
import { DONE, MAX_PAGES, MAX_THREADS, START, type Topic, type WideRead } from "../common/wide.js";
import { type Found, meetsFilters, type Scored, type Search, withTexts } from "./criteria.js";
import { chancesIn, hintsIn, type Leads, withLeadsFrom } from "./likelihood.js";
import { type Due, isPast, keyOfThread, type Scan } from "./progress.js";

/** Going on with threads means reading their parents again, and a few pages hold more of them than a call can open. */
const MAX_PAGES_FOR_THREADS = 10;
/** So many threads whose parent gives a hint are opened first, since their matches tell where to look next. */
const FIRST_THREADS = 8;
/** A cursor lists each thread that was opened out of order. Past this many keys, the scan goes in order to shorten it. */
const MANY_KEYS = 150;

/** Channels that are not begun come first, then older messages, and only then the channels with the likeliest threads. */
async function readTopLevel(read: WideRead, due: Due): Promise<void> {
  const { window, args } = read;
  const oldest = args.threads === false ? window.oldest : lookBack(window.oldest);
  const unread = [...due].flatMap(([source, [top]]) => (top === DONE ? [] : { source, mark: top }));
  const inOrder =
    unread.length > 0
      ? unread.sort((a, b) => Number(b.mark === START) - Number(a.mark === START))
      : [...due].map(([source, [, mark, best]]) => ({ source, mark, best })).sort((a, b) => b.best - a.best);
  let wanted = inOrder.map(({ source, mark }) => ({ source, from: typeof mark === "string" ? mark : undefined }));
  for (let left = unread.length > 0 ? MAX_PAGES : MAX_PAGES_FOR_THREADS; wanted.length > 0 && left > 0; ) {
    const pages = await read.readPages(wanted.slice(0, left), oldest);
    left -= wanted.length;
    wanted = pages.flatMap(({ source, next, fault }) =>
      next && !fault && within(next, window) ? { source, from: next } : [],
    );
  }
}

export async function scan(search: Search, due: Due, leads: Leads): Promise<Scan> {
  const { read, criteria, done } = search;
  const { slack, window } = read;
  await readTopLevel(read, due);
  const topics = read.topics.map((topic) => ({ topic, source: topic.source, message: topic.parent }));
  const posts = await withTexts(slack, topics, criteria);
  const messages: Scored<Found>[] = posts.filter(
    ({ source, message }) => due.get(source)?.[0] !== DONE && within(message.id, window),
  );
  const hintOf = hintsIn(search);
  const parents = posts
    .filter(({ source, message }) => mayHaveRepliesIn(message, window) && !isPast(due.get(source)?.[1], message.id))
    .filter(({ topic }) => !done.has(keyOfThread(topic)))
    .map((parent) => ({ ...parent, hint: hintOf(parent) }));

  /** The threads with their likelihood, by what has been found so far, the likeliest first. */
  function ranked(): { topic: Topic; hint: number; likelihood: number }[] {
    if (done.size > MANY_KEYS) return parents.map(({ topic }) => ({ topic, hint: 0, likelihood: 0 }));
    const matches = messages.filter(({ message, score }) => score > 0 && meetsFilters(message, criteria));
    const chanceOf = chancesIn(search, withLeadsFrom(matches, leads), parents);
    return parents
      .map((parent) => ({ ...parent, likelihood: parent.hint + chanceOf(parent) }))
      .sort((a, b) => b.likelihood - a.likelihood || compareTs(b.message.id, a.message.id));
  }

  const tried: Topic[] = [];
  const atTop = new Set(posts.map(({ source, message }) => source.id + message.id));
  async function open(chosen: { topic: Topic }[]): Promise<void> {
    const threads = chosen.map(({ topic }) => topic);
    tried.push(...threads);
    await read.openThreads(threads);
    const replies = threads
      .flatMap((topic) => topic.replies?.map((message) => ({ source: topic.source, message })) ?? [])
      // A reply that was also sent to the channel is found there.
      .filter(({ source, message }) => !atTop.has(source.id + message.id));
    messages.push(...(await withTexts(slack, replies, criteria)));
  }
  const hinted = ranked().filter(({ hint }) => hint > 0);
  await open(hinted.slice(0, FIRST_THREADS));
  const others = ranked().filter(({ topic }) => !tried.includes(topic));
  await open(others.slice(0, MAX_THREADS - tried.length));

  const isForThreads = [...due.values()].every(([top]) => top === DONE);
  return {
    messages: messages.filter(({ source }) => !read.lost.has(source)),
    threads: new Map(ranked().map(({ topic, likelihood }) => [topic, likelihood])),
    hasAdvanced: read.pages.length > 0 && (!isForThreads || tried.length === 0 || tried.some(({ replies }) => replies)),
    lastTry: isForThreads ? tried[0] : undefined,
  };
}

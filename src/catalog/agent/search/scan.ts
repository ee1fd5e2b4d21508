// Spends one call's budget: the top level of as many channels as it reaches, and then their likeliest threads.
import { type Failure, OUTAGE_WAIT_SECONDS, retryLater } from "../../../domain/failure.js";
import type { Message } from "../../../domain/message.js";
import type { Window } from "../../../domain/platform.js";
import { compareTs } from "../../../domain/ts.js";
import { within } from "../../../domain/window.js";
import type { Scannable } from "../../../gate/access/wide.js";
import { lookBack, mayHaveRepliesIn, PAGE_MESSAGES } from "../../older-threads.js";
import { failureAfter, MAX_PAGES, MAX_THREADS, NEEDED_PAGES, untilBusy } from "../../wide.js";
import { DONE, isFinished, type Progress, pagesFor, START } from "./position.js";

/** Going on with threads means reading their parents again, and a few pages hold more of them than a call can open. */
const MAX_PAGES_FOR_THREADS = 10;

export interface Due {
  source: Scannable;
  progress: Progress;
}

export interface ScanOptions {
  window: Window;
  /** The newest top-level ts to read. */
  until?: string;
  /** Whether the caller asked for these very threads, which are then opened even when Slack's allowance is short. */
  needsThreads: boolean;
  /** Higher for a thread that should be opened sooner. */
  likelihood(parent: Message): number;
}

/** What one call reads of one channel. */
export class Reading {
  /** The top level, newest first and without a gap. */
  readonly messages: Message[] = [];
  /** The ts at which the top level goes on. */
  next: string | undefined;
  pages = 0;
  limited = false;
  /** With it, nothing of this reading counts. */
  failure: Failure | undefined;
  /** The threads that are left among `messages`, the likeliest first. */
  queue: { parent: Message; likelihood: number }[] = [];
  /** The replies of each thread of the queue that has been opened. */
  readonly replies: (Message[] | undefined)[] = [];
  /** Links to the threads that were too long to read whole. */
  readonly partial: string[] = [];

  constructor(
    readonly source: Scannable,
    readonly before: Progress,
    private readonly window: Window,
  ) {}

  get from(): Progress["top"] {
    return this.before.top === DONE ? this.before.threads : this.before.top;
  }

  get readsThreads(): boolean {
    return this.from === this.before.threads;
  }

  /** A count of messages where an earlier reading must be matched. Otherwise it reads as far as the budget goes. */
  get fixedLength(): number | undefined {
    const { again, top, span } = this.before;
    return again?.messages ?? (top === DONE && span > 0 ? span : undefined);
  }

  get wantsMore(): boolean {
    if (this.failure || this.next === undefined) return false;
    if (this.fixedLength !== undefined) return this.messages.length < this.fixedLength;
    return this.before.top !== DONE && within(this.next, { oldest: this.window.oldest });
  }

  /** Only threads opened in the queue's order count, since the cursor keeps just their number. */
  get opened(): number {
    const gap = this.queue.findIndex((_, at) => !this.replies[at]);
    return gap < 0 ? this.queue.length : gap;
  }

  /** The messages of the window that no earlier reading has covered. */
  get scanned(): Message[] {
    // A reply that was also sent to the channel is found there.
    const atTop = new Set(this.messages.map(({ id }) => id));
    const replies = this.replies.slice(0, this.opened).flatMap((each = []) => each.filter(({ id }) => !atTop.has(id)));
    return [...(this.before.top === DONE ? [] : this.messages), ...replies].filter(({ id }) => within(id, this.window));
  }

  get after(): Progress {
    const { before, next, messages, opened } = this;
    const top = before.top !== DONE && next && within(next, { oldest: this.window.oldest }) ? next : DONE;
    if (!this.readsThreads) return { ...before, top, again: undefined };
    if (opened === this.queue.length) return { top, threads: next ?? DONE, opened: 0, span: 0 };
    const span = next || messages.length > PAGE_MESSAGES ? messages.length : 0;
    return { top, threads: before.threads, opened: before.opened + opened, span };
  }

  /** The progress from which this very reading is made again, when `shown` of its matches have been shown. */
  again(shown: number): Progress {
    // One more than there were, so that Slack shows again that the channel ends there.
    const messages = this.messages.length + (this.next ? 0 : 1);
    return { ...this.before, again: { messages, threads: this.opened, shown } };
  }
}

/** As many of `due` as the budget of pages holds, and at least one. */
function withinBudget(due: Due[], pages: number, cost: (progress: Progress) => number): Due[] {
  let left = pages;
  return due.filter(({ progress }, index) => {
    left -= cost(progress);
    return index === 0 || left >= 0;
  });
}

/** Matches that were left out come first, then channels not begun, then older messages, and threads last. */
function dueNow(all: Due[]): Due[] {
  const again = all.filter(({ progress }) => progress.again);
  if (again.length > 0) return withinBudget(again, MAX_PAGES, (progress) => pagesFor(progress.again?.messages ?? 0));
  const unbegun = all.filter(({ progress }) => progress.top === START);
  const begun = all.filter(({ progress }) => typeof progress.top === "string");
  if (unbegun.length + begun.length > 0) return [...unbegun, ...begun].slice(0, MAX_PAGES);
  const left = all.filter(({ progress }) => !isFinished(progress));
  return withinBudget(left, MAX_PAGES_FOR_THREADS, ({ span }) => pagesFor(span));
}

async function readPage(reading: Reading, source: Scannable, options: ScanOptions): Promise<Failure | undefined> {
  const { from, fixedLength, messages } = reading;
  const oldest = reading.readsThreads ? lookBack(options.window.oldest) : options.window.oldest;
  const latest = reading.next ?? (typeof from === "string" ? from : options.until);
  const wanted = Math.min(PAGE_MESSAGES, (fixedLength ?? Number.POSITIVE_INFINITY) - messages.length);
  const page = await source.history({ oldest, latest }, wanted);
  if (!page.ok) {
    if (reading.pages === 0 || page.error.code !== "retry_later") reading.failure = page.error;
    return page.error;
  }
  messages.push(...page.value.messages);
  reading.next = page.value.next;
  reading.limited ||= page.value.limited;
  reading.pages++;
  return failureAfter(page.value.fault);
}

async function readTopLevel(readings: Reading[], options: ScanOptions): Promise<Failure[]> {
  const failures: Failure[] = [];
  let used = 0;
  for (let round = readings; round.length > 0; ) {
    const [first, due] = [used, round];
    used += due.length;
    const failed = await untilBusy(due, (reading, index) => {
      const isNeeded = reading.fixedLength !== undefined || first + index < NEEDED_PAGES;
      return readPage(reading, isNeeded ? reading.source : reading.source.ifSpare(), options);
    });
    failures.push(...failed);
    const isBusy = failed.some(({ code }) => code === "retry_later");
    round = isBusy ? [] : readings.filter(({ wantsMore }) => wantsMore).slice(0, MAX_PAGES - used);
  }
  return failures;
}

async function openThread(reading: Reading, at: number, source: Scannable): Promise<Failure | undefined> {
  const thread = await source.wholeThread(reading.queue[at]?.parent.id ?? "");
  if (thread.ok) {
    const { replies, hasEarlier, stopped, permalink } = thread.value;
    // A thread that Slack cut short is tried again. When it leads the queue, a part must do, or it would block the rest.
    const leadsQueue = reading.before.top === DONE && at === 0;
    if (stopped && !leadsQueue) return retryLater(stopped.retryAfterSeconds ?? OUTAGE_WAIT_SECONDS).error;
    reading.replies[at] = replies;
    if (hasEarlier || stopped) reading.partial.push(permalink);
    return undefined;
  }
  // Deleted since its parent was read.
  if (thread.error.code === "not_found") reading.replies[at] = [];
  else if (thread.error.code !== "retry_later") reading.failure = thread.error;
  return thread.error;
}

function openThreads(readings: Reading[], { window, needsThreads, likelihood }: ScanOptions): Promise<Failure[]> {
  const likeliestFirst = (a: Reading["queue"][number], b: Reading["queue"][number]): number =>
    b.likelihood - a.likelihood || compareTs(b.parent.id, a.parent.id);
  const due = readings.flatMap((reading) => {
    const parents = reading.readsThreads ? reading.messages.filter((each) => mayHaveRepliesIn(each, window)) : [];
    const ranked = parents.map((parent) => ({ parent, likelihood: likelihood(parent) })).sort(likeliestFirst);
    reading.queue = ranked.slice(reading.before.opened);
    return reading.queue.slice(0, reading.before.again?.threads).map((thread, at) => ({ ...thread, reading, at }));
  });
  return untilBusy(due.sort(likeliestFirst).slice(0, MAX_THREADS), ({ reading, at }) => {
    const { source, before } = reading;
    // Where only threads are left, the first is all that makes the call worth while.
    const isNeeded = needsThreads || before.again || (before.top === DONE && at === 0);
    return openThread(reading, at, isNeeded ? source : source.ifSpare());
  });
}

/** A reading that was to match an earlier one and fell short would shift the counts that the cursor keeps. */
const fellShort = (reading: Reading): boolean => reading.fixedLength !== undefined && reading.wantsMore;

export interface Scan {
  /** Those that can be used. */
  readings: Reading[];
  /** By source id, the channels that can never be read. */
  lost: Map<string, Failure>;
  failures: Failure[];
}

export async function scan(all: Due[], options: ScanOptions): Promise<Scan> {
  const begun = dueNow(all).map(({ source, progress }) => new Reading(source, progress, options.window));
  const failures = await readTopLevel(begun, options);
  const read = begun.filter((reading) => reading.pages > 0 && !reading.failure && !fellShort(reading));
  failures.push(...(await openThreads(read, options)));

  const lost = new Map<string, Failure>();
  for (const { source, failure } of begun) if (failure && failure.code !== "retry_later") lost.set(source.id, failure);
  const readings = read.filter(({ source, before, opened, queue }) => {
    const needed = Math.min(queue.length, before.again?.threads ?? (before.top === DONE ? 1 : 0));
    return !lost.has(source.id) && opened >= needed;
  });
  return { readings, lost, failures };
}

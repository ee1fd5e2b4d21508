// What slack_search and slack_activity share: one call's reading of many channels, and its account of what it left out.

import { keyOf } from "../../../domain/matching.js";
import { tsToMs } from "../../../domain/ts.js";
import {
  type Failed,
  type Failure,
  type History,
  join,
  type Message,
  type Optional,
  type Outcome,
  ok,
  type Quoted,
  type Quoter,
  type Reach,
  type Slack,
  say,
  saySearch,
  type WideSource,
  type Window,
  type Words,
  within,
} from "../../api.js";
import * as z from "../../shapes.js";
import { LOOKBACK_DAYS, PAGE_MESSAGES } from "./older-threads.js";

/** Slack allows a whole workspace about 50 calls a minute for histories, and as many for threads. */
export const MAX_PAGES = 35;
export const MAX_THREADS = 25;
const OUTAGE_WAIT_SECONDS = 5;

/** How many partly read threads or channels, and how many channels without the bot, a result lists. */
const MAX_LISTED = 3;
const MAX_UNINVITED = 10;

export interface WideArguments {
  oldest?: string;
  latest?: string;
  include_private?: boolean;
  threads?: boolean;
}

/** The start of a cursor: the window, so that an age such as `7d` does not slide, and a tag of the list of channels. */
export const Frame = z.tuple([z.CursorTs.nullable(), z.CursorTs.nullable(), z.int()]);
type Frame = z.infer<typeof Frame>;

export const START = 0;
export const DONE = 1;

/** How far back a channel has been read: not at all, to its end, or to the ts at which the next page begins. */
export const Mark = z.union([z.literal([START, DONE]), z.CursorTs]);
export type Mark = z.infer<typeof Mark>;

/** A top-level message, and its replies in the window once its thread has been opened. */
export interface Topic {
  source: WideSource;
  parent: Message;
  replies?: readonly Message[];
  /** Why only some of the replies were read. */
  partial?: "too long" | "stopped";
}

/** One fetch of a channel's top level. `from` is its newest ts, and is absent for the channel's first. */
export interface Page extends Omit<History, "messages"> {
  source: WideSource;
  from?: string;
  topics: Topic[];
}

/** What a tool itself knows that it left out. */
interface LeftOut {
  /** The sources that the call had reason to read. */
  due: readonly WideSource[];
  /** The threads that the call had reason to open. */
  threads: readonly Topic[];
  more: Optional<Words>[];
  /** Slack's index covered the channels that the person has not joined. */
  hasUnjoined?: boolean;
}

const ifAny = (amount: number, sentence: (amount: number) => Words): Words | false => amount > 0 && sentence(amount);

/** One call's fetches. Every sentence on coverage is made from this record of them. */
export class WideRead {
  readonly pages: Page[] = [];
  readonly failures: Failure[] = [];
  /** The sources that Slack will never give. */
  readonly lost: Map<WideSource, Failure> = new Map();

  private constructor(
    readonly slack: Slack,
    readonly args: WideArguments,
    readonly reach: Reach,
    readonly window: Window,
    readonly frame: Frame,
  ) {
    this.failures.push(...reach.targets.flatMap((target) => (target.source ? [] : target.failure)));
  }

  static async begin(slack: Slack, args: WideArguments, saved?: Frame, words?: string[]): Promise<Outcome<WideRead>> {
    const reach = await slack.reach({ includePrivate: args.include_private, words, needsThreads: args.threads });
    if (!reach.ok) return reach;
    const { targets, zone } = reach.value;
    const tag = keyOf(...targets.map(({ named, source }) => named?.given ?? `${source?.id}${source?.only}`)) % 10_000;
    if (saved && saved[2] !== tag) return slack.fail("channelsChanged");
    const window = saved
      ? ok({ oldest: saved[0] ?? undefined, latest: saved[1] ?? undefined })
      : slack.windowOf(args, zone);
    if (!window.ok) return window;
    const { oldest = null, latest = null } = window.value;
    return ok(new WideRead(slack, args, reach.value, window.value, [oldest, latest, tag]));
  }

  /** A read that could not run is a failure, never an empty result. One that may work later says so. */
  get failure(): Failed {
    const error = this.failures.find(({ code }) => code === "retry_later") ?? this.failures[0];
    return error ? { ok: false, error } : this.slack.fail("channelsChanged");
  }

  get topics(): Topic[] {
    return this.pages.flatMap(({ topics }) => topics);
  }

  pagesOf(source: WideSource): Page[] {
    return this.pages.filter((page) => page.source === source);
  }

  /** Reads a page of each source. `oldest` can be earlier than the window, for the threads that began before it. */
  async readPages(wanted: { source: WideSource; from?: string }[], oldest: string | undefined): Promise<Page[]> {
    const fetched = await Promise.all(
      wanted.map(async ({ source, from }): Promise<Page[]> => {
        const history = await source.history({ oldest, latest: from ?? this.window.latest }, PAGE_MESSAGES);
        if (!history.ok) return this.#note(source, history.error);
        const { messages, fault, ...rest } = history.value;
        if (fault) this.#pause(fault.kind === "rate_limited" ? fault.retryAfterSeconds : undefined);
        return [{ ...rest, fault, source, from, topics: messages.map((parent) => ({ source, parent })) }];
      }),
    );
    this.pages.push(...fetched.flat());
    return fetched.flat();
  }

  /** Opens the first threads of `topics`, as many as the budget and Slack's allowance hold. */
  async openThreads(topics: readonly Topic[]): Promise<void> {
    const opening = topics.slice(0, MAX_THREADS).map(async (topic) => {
      const thread = await topic.source.thread(topic.parent.id);
      if (thread.ok) {
        topic.replies = thread.value.replies.filter(({ id }) => within(id, this.window));
        const { stopped, hasEarlier } = thread.value;
        topic.partial = stopped ? "stopped" : hasEarlier ? "too long" : undefined;
        if (stopped) this.#pause(stopped.retryAfterSeconds);
      } else if (thread.error.code === "not_found") topic.replies = [];
      else this.#note(topic.source, thread.error);
    });
    await Promise.all(opening);
    // A source that Slack has stopped giving is withheld whole.
    this.pages.splice(0, Infinity, ...this.pages.filter(({ source }) => !this.lost.has(source)));
  }

  /** Notes that Slack ended a fetch early. */
  #pause(seconds = OUTAGE_WAIT_SECONDS): void {
    this.failures.push(this.slack.retryLater(seconds).error);
  }

  #note(source: WideSource, failure: Failure): [] {
    this.failures.push(failure);
    if (failure.code !== "retry_later") this.lost.set(source, failure);
    return [];
  }

  /** `2 channels and 1 linked thread (5 threads opened)`. */
  describeRead(): Words {
    const opened = this.topics.filter(({ replies }) => replies).length;
    return join([describe(this.pages), ifAny(opened, saySearch.threadsOpened)], " ");
  }

  /**
   * What was not read. Channels' names must stand inside the fence, so `line` is for the body, and `note` counts them.
   * `isWhole` is false if anything that the arguments asked for is missing.
   */
  account(
    quote: Quoter,
    label: Words,
    { due, threads, more, hasUnjoined }: LeftOut,
  ): { line: Optional<Quoted>; note: Words; isWhole: boolean } {
    const { targets, uninvited } = this.reach;
    const unread = targets.flatMap((target) => {
      const { source, named } = target;
      if (source && (!due.includes(source) || this.pagesOf(source).length > 0)) return [];
      const failure = target.source ? this.lost.get(target.source) : target.failure;
      return { named, failure: failure?.code === "retry_later" ? undefined : failure };
    });
    const whyNot = (failure?: Failure): Words => (failure ? quote.why(failure, false) : saySearch.notYet);
    const names = [
      ...unread.flatMap(({ named, failure }) =>
        named ? join([quote.given(named), say.aside(whyNot(failure))], " ") : [],
      ),
      ...uninvited.channels
        .slice(0, MAX_UNINVITED)
        .map((channel) => join([quote.title(channel), say.aside(saySearch.notInvited)], " ")),
    ];
    const unnamed = unread.filter(({ named }) => !named);
    const unreadable = unnamed.filter(({ failure }) => failure).length;
    const unopened = threads.filter(({ source, replies }) => !replies && !this.lost.has(source));
    const partial = this.topics.filter((topic) => topic.partial);
    const links = partial.slice(0, MAX_LISTED).map(({ source, parent }) => quote.link(source, parent));
    const gaps = [
      ifAny(unread.length - unnamed.length, saySearch.namedAbove),
      ifAny(unnamed.length - unreadable, saySearch.moreChannels),
      ifAny(unreadable, saySearch.unreadable),
      ifAny(uninvited.count, saySearch.uninvited),
      ...this.#pastPages(quote),
      ifAny(unopened.length, saySearch.repliesIn),
      partial.length > 0 && saySearch.partsOf(partial.length, join(links, " ")),
    ];
    const missed = join([...gaps, ...more, ...this.#beyondReach(hasUnjoined)], "; ");
    const isLimited = this.pages.some(({ limited }) => limited);
    const waitSeconds = Math.max(0, ...this.failures.map(({ retryAfterSeconds = 0 }) => retryAfterSeconds));
    const notRead = missed.bytes > 0 && saySearch.listed(label, missed);
    return {
      line: names.length > 0 && join([label, join(names, "; ")], ": "),
      note: join([notRead, isLimited && say.planLimited, ifAny(waitSeconds, saySearch.busy)], " "),
      isWhole: !gaps.some(Boolean) && !isLimited,
    };
  }

  /** What lies before the last page that was read of each channel. */
  #pastPages(quote: Quoter): Optional<Words>[] {
    const last = [...new Map(this.pages.map((page) => [page.source, page])).values()];
    const cut = (isInWindow: boolean, sentence: (time: Words, where: Words) => Words): Optional<Words> => {
      const found = last.filter(({ next }) => next && within(next, this.window) === isInWindow);
      if (found.length === 0) return undefined;
      const ids = found.map(({ source }) => quote.id(source));
      const time = quote.time(Math.max(...found.map(({ next = "" }) => tsToMs(next))));
      return sentence(time, found.length > MAX_LISTED ? describe(found) : join(ids, ", "));
    };
    return [cut(true, saySearch.messagesBefore), cut(false, saySearch.threadsBefore)];
  }

  /** What the request itself leaves out. These words never depend on what is there. */
  #beyondReach(hasUnjoined = false): Optional<Words>[] {
    const { targets, leavesOutShared, hasOutsiders } = this.reach;
    const looksBack = this.window.oldest !== undefined && this.pages.length > 0;
    const threads =
      this.args.threads === false ? saySearch.threadsOff : looksBack && say.threadsBegunDaysEarlier(LOOKBACK_DAYS);
    if (targets[0]?.named) return [threads];
    return [
      threads,
      this.slack.run.scope === "linked" ? saySearch.unlinked : !hasUnjoined && saySearch.unjoined,
      hasOutsiders && saySearch.outsiders,
      leavesOutShared && saySearch.shared,
      this.args.include_private ? saySearch.privateBeyond : saySearch.privateOff,
    ];
  }
}

/** `12 channels`, or `1 channel and 2 linked threads`. */
function describe(pages: Page[]): Words {
  const sources = [...new Set(pages.map(({ source }) => source))];
  const threads = sources.filter(({ only }) => only).length;
  return join([ifAny(sources.length - threads, say.channels), ifAny(threads, saySearch.linkedThreads)], " and ");
}

export function groupBy<Item>(items: readonly Item[], groupOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = new Map<unknown, [Item, ...Item[]]>();
  for (const item of items) {
    const group = groups.get(groupOf(item));
    if (group) group.push(item);
    else groups.set(groupOf(item), [item]);
  }
  return [...groups.values()];
}

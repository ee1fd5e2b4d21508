import type { Fault } from "../domain/result.js";
import { compareTs, tsFromMs, tsToMs } from "../domain/ts.js";
import type { Params } from "./api.js";
import { byTs, type MessagePage, type RawMessage, type Reader, readPage } from "./messages.js";
import { FULL_PAGE, MAX_PAGES, TOO_MANY_PAGES } from "./paging.js";

/** A first page of this size holds nearly any thread whole, and then the order in which Slack pages does not matter. */
export const FIRST_PAGE = 200;
const WINDOW_GROWTH = 4;

export interface TailQuery {
  parent: RawMessage;
  /** The answer to a call with no `oldest`. */
  first: MessagePage;
  wanted: number;
  /** Inclusive. */
  latest?: string;
}

export interface Tail {
  /** Oldest first, with no gap. There may be more than were wanted. */
  replies: RawMessage[];
  /** Replies older than these exist, or may. */
  hasEarlier: boolean;
  stopped?: { atEnd: boolean; fault: Fault };
}

/**
 * Finds a thread's newest replies. Slack documents that the first page holds the earliest ones, and has been measured
 * returning the newest, so this assumes neither: it reads what lies after the first page, from the end, in windows of
 * growing length, and only then what lies before it.
 */
export class TailSearch {
  readonly #reader: Reader;
  readonly #query: TailQuery;
  readonly #replies = new Map<string, RawMessage>();
  #pages = 1;

  constructor(reader: Reader, query: TailQuery) {
    this.#reader = reader;
    this.#query = query;
    this.#keep(query.first);
  }

  async run(): Promise<Tail> {
    const { first, parent, wanted } = this.#query;
    if (!first.next || wanted === 0) return { replies: this.#since(), hasEarlier: Boolean(first.next) };
    const edge = this.#since().at(-1)?.ts ?? parent.ts;
    const holdsEnd = parent.latest_reply !== undefined && compareTs(edge, parent.latest_reply) >= 0;
    return (holdsEnd ? undefined : await this.#readAfter(edge)) ?? this.#readBefore(edge);
  }

  /** Undefined when all that follows `edge` has been read, and is not enough. */
  async #readAfter(edge: string): Promise<Tail | undefined> {
    const { parent, latest, wanted } = this.#query;
    const endMs = Math.min(...[latest, parent.latest_reply].flatMap((ts) => (ts ? [tsToMs(ts)] : [])));
    let wholeSince: string | undefined;

    for (let lengthMs = this.#firstWindowMs(); wholeSince !== edge; lengthMs *= WINDOW_GROWTH) {
      const oldest = endMs - lengthMs > tsToMs(edge) + 1 ? tsFromMs(endMs - lengthMs) : edge;
      const fault = await this.#readWindow({ oldest, latest: wholeSince ?? latest });
      if (fault) return this.#stoppedAfter(edge, { oldest, wholeSince }, fault);
      wholeSince = oldest;
      const replies = this.#since(wholeSince);
      if (replies.length > wanted) return { replies, hasEarlier: true };
    }
    return undefined;
  }

  /** The time that half a page of replies would span, if evenly spread. Infinite if one page holds all the rest. */
  #firstWindowMs(): number {
    const { parent, first, wanted } = this.#query;
    // Some apps are given only 15 messages a page, whatever they ask for.
    const pageSize = first.items.length < FIRST_PAGE / 2 ? first.items.length : FULL_PAGE;
    const aim = Math.max(pageSize / 2, wanted * 1.25);
    const count = parent.reply_count ?? 0;
    if (!parent.latest_reply || count - this.#replies.size < Math.max(pageSize, aim)) return Number.POSITIVE_INFINITY;
    return Math.max(1, ((tsToMs(parent.latest_reply) - tsToMs(parent.ts)) * aim) / count);
  }

  async #readWindow(bounds: Params): Promise<Fault | undefined> {
    let cursor: string | undefined;
    do {
      const page = await this.#read({ ...bounds, limit: FULL_PAGE, cursor });
      if ("kind" in page) return page;
      cursor = page.next;
    } while (cursor);
    return undefined;
  }

  /** After a fault, returns the newest stretch of replies that was read without a gap. */
  #stoppedAfter(edge: string, window: { oldest: string; wholeSince?: string }, fault: Fault): Tail {
    const end = window.wholeSince ? this.#since(window.wholeSince) : [];
    if (end.length > 0) return { replies: end, hasEarlier: true, stopped: { atEnd: true, fault } };
    const middle = window.oldest === edge ? [] : this.#since(window.oldest);
    const replies = middle.length > 0 ? middle : this.#since();
    const { parent, latest } = this.#query;
    const last = replies.at(-1)?.ts ?? edge;
    // Until a second page shows which way Slack pages, the first may be the thread's end as well as its start.
    const startsThread = middle.length === 0 && (last !== edge || (!latest && parent.latest_reply !== undefined));
    return { replies, hasEarlier: !startsThread, stopped: { atEnd: last === parent.latest_reply, fault } };
  }

  /** Follows the first page's cursor, which leads to older replies only if Slack pages backward. */
  async #readBefore(edge: string): Promise<Tail> {
    const { first, parent, latest, wanted } = this.#query;
    let cursor = first.next;
    while (cursor && this.#replies.size < (parent.reply_count ?? Number.POSITIVE_INFINITY)) {
      if (this.#replies.size > wanted) return { replies: this.#since(), hasEarlier: true };
      const page = await this.#read({ latest, limit: FIRST_PAGE, cursor });
      if ("kind" in page) return { replies: this.#since(), hasEarlier: true, stopped: { atEnd: true, fault: page } };
      const leadsForward = page.items.some((raw) => compareTs(raw.ts, edge) > 0);
      cursor = leadsForward ? undefined : page.next;
    }
    return { replies: this.#since(), hasEarlier: false };
  }

  async #read(params: Params): Promise<MessagePage | Fault> {
    if (this.#pages++ >= MAX_PAGES) return TOO_MANY_PAGES;
    const page = await readPage(this.#reader, this.#query.parent.ts, params);
    if (!page.ok) return page.error;
    this.#keep(page.value);
    return page.value;
  }

  /** The parent comes again with every page, whatever the bounds. */
  #keep(page: MessagePage): void {
    const { parent, latest } = this.#query;
    for (const raw of page.items) {
      const isReply = raw.ts !== parent.ts && raw.thread_ts === parent.ts;
      if (isReply && (!latest || compareTs(raw.ts, latest) <= 0)) this.#replies.set(raw.ts, raw);
    }
  }

  #since(oldest?: string): RawMessage[] {
    return [...this.#replies.values()].filter((raw) => !oldest || compareTs(raw.ts, oldest) >= 0).sort(byTs);
  }
}

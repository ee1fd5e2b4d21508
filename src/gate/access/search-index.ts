import { DIRECTORY } from "../../domain/facts.js";
import { type Failure, failed, type Outcome } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import { INDEX_PAGE, type IndexQuery, MAX_INDEX_HITS, type Pointer, type SearchIndex } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import { messagesOf } from "../../domain/thread.js";
import { within } from "../../domain/window.js";
import type { Zone } from "../../domain/zone.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedFetch } from "../../policy/decide.js";
import { isLater } from "../../policy/rules.js";
import { lowerPriority } from "../runs/call.js";
import type { Permission } from "./judge.js";
import { zoneOf } from "./names.js";
import { LISTING, type Reads, SourceRead } from "./reads.js";
import { AuthorizedSource } from "./source.js";
import { allowedAmong, type Scannable } from "./wide.js";

/** Slack allows a whole workspace about ten a minute. */
const MAX_PAGES = MAX_INDEX_HITS / INDEX_PAGE;
/** An index that points at so much that is not there has failed. */
const MAX_FETCHES = 30;

export interface IndexRequest {
  query: IndexQuery;
  /** Starts after the hit with this ts. */
  after?: string;
  wanted: number;
  withReplies: boolean;
  /** Whether a fetched message counts as a hit. */
  keep(message: Message): boolean;
}

export interface IndexHits {
  /** In the index's order. One more than was wanted, when there is one. */
  hits: { source: Scannable; message: Message }[];
  /** What stopped the search early. */
  failure?: Failure;
}

type Allowed = Pointer & { permission: Permission };

/** A thread's hits share a fetch. It has a read of its own, so that it marks the task only if a hit is kept. */
type Fetch = { read: SourceRead; messages: Promise<Outcome<Message[]>> };

const threadKey = ({ conversation, message, thread }: Pointer): string => `${conversation} ${thread ?? message}`;

async function fetchHits(source: AuthorizedSource, [hit, ...more]: Pointer[]): Promise<Outcome<Message[]>> {
  if (!hit) return ok([]);
  if (more.length > 0) {
    const thread = await source.wholeThread(hit.thread ?? hit.message);
    if (!thread.ok) return thread;
    const messages = messagesOf(thread.value);
    // In a thread longer than one fetch, the hits that it did not reach are fetched one by one.
    const isWhole = !thread.value.hasEarlier && !thread.value.stopped;
    const missing = isWhole ? [] : [hit, ...more].filter(({ message }) => !messages.some(({ id }) => id === message));
    const rest = await Promise.all(missing.map((each) => fetchHits(source, [each])));
    const failure = rest.find((each) => !each.ok && each.error.code === "retry_later");
    return failure ?? ok([...messages, ...rest.flatMap((each) => (each.ok ? each.value : []))]);
  }
  if (!hit.thread) {
    // The history's allowance is used where it will do, since everybody's links need that of replies.
    const top = await source.history({ oldest: hit.message, latest: hit.message }, 1);
    if (!top.ok || top.value.messages.length > 0) return top.ok ? ok(top.value.messages) : top;
  }
  const message = await source.message(hit.message, hit.thread);
  return message.ok ? ok([message.value]) : message;
}

/**
 * Slack's search, as pointers. Each passes the scope and the policy and is then fetched like any message. One that
 * fails any of that changes nothing in what `find` gives, so the caller cannot show a trace of it.
 */
export class AuthorizedIndex {
  readonly #reads: Reads;
  readonly #directory: Permission;
  readonly zone: Zone;

  constructor(reads: Reads, directory: Permission) {
    this.#reads = reads;
    this.#directory = directory;
    this.zone = zoneOf(reads.call.context, directory.requester);
  }

  async find(request: IndexRequest): Promise<Outcome<IndexHits>> {
    const { call } = this.#reads;
    lowerPriority(call);
    const hits: IndexHits["hits"] = [];
    const failure = await this.#collect(request, hits);
    if (failure && hits.length === 0) return { ok: false, error: failure };
    // That no public channel holds more is something that the task has learnt of the workspace.
    this.#reads.add(this.#directory).fetches.push(LISTING);
    return ok({ hits, failure });
  }

  async #collect(
    { query, after, wanted, withReplies, keep }: IndexRequest,
    hits: IndexHits["hits"],
  ): Promise<Failure | undefined> {
    const { call } = this.#reads;
    const search = await indexOf(this.#reads);
    const seen = new Set<string>();
    let [anchor, fetchesLeft] = [after, MAX_FETCHES];
    let cursor: string | undefined;
    for (let pages = 0; search && pages < MAX_PAGES && (pages === 0 || cursor); pages++) {
      const page = await search(query, cursor);
      if (!page.ok) return call.ledger.refuse(undefined, afterFailedFetch(page.error)).error;
      cursor = page.value.next;
      const start = anchor ? page.value.items.findIndex(({ message }) => message === anchor) : 0;
      // By its thread too, or a pointer that names the wrong one would hide the right one behind it.
      const isNew = (hit: Pointer): boolean => seen.size < seen.add(`${threadKey(hit)} ${hit.message}`).size;
      const pointers = page.value.items.slice(start).filter((hit) => isNew(hit) && (withReplies || !hit.thread));
      const allowed = await this.#allowed(start < 0 ? [] : pointers, query);
      if (!allowed.ok) return allowed.error;

      const fetches = new Map<string, Fetch>();
      const fetchOf = (hit: Allowed): Fetch => {
        const fetch = fetches.get(threadKey(hit)) ?? this.#fetch(hit, allowed.value);
        fetches.set(threadKey(hit), fetch);
        return fetch;
      };
      for (const [at, hit] of allowed.value.entries()) {
        for (const ahead of allowed.value.slice(at, at + wanted + 1 - hits.length)) fetchOf(ahead);
        if (fetches.size > fetchesLeft) return failed("unreadable", "Slack's index gave no usable hits.").error;
        const { read, messages } = fetchOf(hit);
        const fetched = await messages;
        if (!fetched.ok && fetched.error.code === "retry_later") return fetched.error;
        const message = fetched.ok ? fetched.value.find(({ id }) => id === hit.message) : undefined;
        const isKept = hits.some((kept) => kept.source.id === hit.conversation && kept.message.id === hit.message);
        if (!message || isKept || !keep(message)) continue;
        // A cursor can be forged, so the hit that it names counts as found only once it has passed like any other.
        if (anchor) {
          if (message.id === anchor) anchor = undefined;
          continue;
        }
        const kept = this.#reads.add(hit.permission);
        kept.fetches.push(...read.fetches.splice(0));
        if (hits.push({ source: new AuthorizedSource(kept), message }) > wanted) return undefined;
      }
      fetchesLeft -= fetches.size;
    }
    return anchor ? failed("not_found", "The hit that the cursor names is gone.").error : undefined;
  }

  /** Only public channels: a private one joins a search when it is asked for, and is then scanned. */
  async #allowed(pointers: Pointer[], { window, channels }: IndexQuery): Promise<Outcome<Allowed[]>> {
    const { call } = this.#reads;
    const asked = pointers.filter(
      (hit) => within(hit.message, window) && channels?.includes(hit.conversation) !== false,
    );
    const ids = [...new Set(asked.map(({ conversation }) => conversation))];
    const covered = await Promise.all(ids.map((id) => call.judge.coverage(id)));
    const permissions = await allowedAmong(
      call,
      ids.filter((_, index) => covered[index] === "all"),
    );
    if (!permissions.ok) return permissions;
    return ok(
      asked.flatMap((hit) => {
        const permission = permissions.value.find(({ source }) => source.id === hit.conversation && isPublic(source));
        return permission ? [{ ...hit, permission }] : [];
      }),
    );
  }

  #fetch(hit: Allowed, all: Allowed[]): Fetch {
    const read = new SourceRead(this.#reads.call, hit.permission);
    const sameThread = all.filter((other) => threadKey(other) === threadKey(hit));
    return { read, messages: fetchHits(new AuthorizedSource(read), sameThread) };
  }
}

async function indexOf({ call: { context, run, actionToken } }: Reads): Promise<SearchIndex | undefined> {
  const personalToken = await context.personalToken(run.requester);
  return context.workspace.searchIndex({ requester: run.requester, actionToken, personalToken });
}

/** The index reaches every public channel, so it is only for a run that may read the directory. */
export async function authorizeIndex(reads: Reads): Promise<Outcome<AuthorizedIndex | undefined>> {
  if (!(await indexOf(reads))) return ok(undefined);
  const directory = await reads.call.judge.decide(DIRECTORY);
  if (isLater(directory)) return reads.call.ledger.refuse(DIRECTORY, directory);
  return ok(directory.allow ? new AuthorizedIndex(reads, directory) : undefined);
}

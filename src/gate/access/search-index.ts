// Slack's index knows more than a result may show: masked secrets, private channels' names, and channels that the
// policy refuses. So a hit is first judged by what a block would show of it, with no Slack call. One that fails is
// dropped as if the index had not given it, and a right guess at hidden text looks like a wrong one.
import type { Conversation } from "../../domain/facts.js";
import { isDmId, USER_ID } from "../../domain/facts.js";
import type { Failure, Outcome } from "../../domain/failure.js";
import { fold, holdsAllInAnyForm, keyOf, rootOf, scoreOf, searchable, standTogether } from "../../domain/matching.js";
import type { Message } from "../../domain/message.js";
import type { Searcher, Thread } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import {
  INDEX_PAGE,
  type IndexQuery,
  MAX_INDEX_HITS,
  type Pointer,
  type SearchIndex,
} from "../../domain/search-index.js";
import { messagesOf } from "../../domain/thread.js";
import { compareTs } from "../../domain/ts.js";
import { within } from "../../domain/window.js";
import { isPublic, isRestricted } from "../../policy/conversations.js";
import { afterFailedFetch } from "../../policy/decide.js";
import { isLater } from "../../policy/rules.js";
import { searchableText } from "../../quote/message.js";
import { type Call, lowerPriority } from "../runs/call.js";
import type { Permission } from "./judge.js";
import { withoutNames } from "./names.js";
import { LISTING, type Reads, SourceRead } from "./reads.js";
import { AuthorizedSource } from "./source.js";
import { type Pacers, WideSource } from "./wide-source.js";

/** How many channels one query may name. Slack limits its length, and does not say to what. */
const MAX_FILTERS = 20;

/** A query that has enough hits reads on, as far as this, until the words stand together in half as many as it wants. */
const MAX_RANKED = 60;
const PASTE_LENGTH = 1_000;
/** How often the index is asked when its hits prove stale. */
const MAX_ROUNDS = 2;

const addressOf = ({ conversation, thread, message }: Pointer): string => `${conversation} ${thread} ${message}`;

export interface IndexRequest extends Omit<IndexQuery, "terms" | "isPrivate" | "channels"> {
  /** Each is a query of its own. In one query, hits for a guess could be seen to push out those for a known word. */
  alternatives: string[][];
  withReplies: boolean;
  /** The keys of messages that the caller has already. */
  skip: number[];
  wanted: number;
  /** The hits only add to a result, so the query gives way when Slack's allowance runs short. */
  optional?: boolean;
}

export interface IndexHit {
  source: WideSource;
  message: Message;
  /** Its thread, if that was fetched with it. */
  thread?: Thread;
}

export interface IndexHits {
  hits: IndexHit[];
  /** The ts of the next hit, if there is one. */
  next?: string;
  /** What stopped the fetching early. */
  failure?: Failure;
}

interface Grounds {
  index: SearchIndex & { searcher: Searcher };
  directory: Permission;
  /** The public channels that the bot is in. */
  bots: ReadonlySet<string>;
  /** The sources that the call would scan. */
  granted: ReadonlyMap<WideSource, Permission>;
  pacers: Pacers;
  /** The call covers every public channel, and not only those of `granted`. */
  isEverywhere: boolean;
  includePrivate: boolean;
}

/** The channels that one query covers. Without `among`, every public one. */
type Group = { isPrivate: boolean; among?: Permission[] };

type Candidate = Pointer & { permission: Permission; score: number; isClose: boolean; position: number };

/** The index, and whom it would search as. Nothing if no credential may search for the requester. */
export async function indexFor({ context, run, judge, actionToken }: Call): Promise<Grounds["index"] | undefined> {
  const { requester, origin } = run;
  // From a shared channel, an action token searches that channel alone.
  const isConfined = judge.facts.seen.get(origin)?.shared && !isDmId(origin);
  const personalToken = await context.personalToken(requester);
  const searcher = { requester, actionToken: isConfined ? undefined : actionToken, personalToken };
  const index = context.workspace.searchIndex(searcher);
  return index && { ...index, searcher };
}

/** Whether a search may read a channel unasked. Others in the origin may not be allowed a shared one, and would lose the memory. */
export const isOpenToAudience = ({ run, judge }: Call, { id, shared }: Pick<Conversation, "id" | "shared">): boolean =>
  !shared || id === run.origin || judge.destinations.every((to) => isDmId(to) || to === "direct");

/** After a search, Slack allows a read account only five fetches a minute. So the bot fetches where it can. */
export const preferringBot = (permission: Permission, hasBot: boolean): Permission =>
  hasBot ? { ...permission, source: { ...permission.source, reader: "bot" } } : permission;

export class AuthorizedIndex {
  readonly #reads: Reads;
  readonly #grounds: Grounds;
  readonly #groups: Group[];
  /** By channel. Each has a read of its own, so that a channel is marked only if a hit in it is handed over. */
  readonly #fetchers = new Map<string, { read: SourceRead; source: WideSource }>();
  /** The hits whose message is gone, or no longer matches. */
  readonly #stale = new Set<string>();
  /** The call's sources that need no scan when the index answers. */
  readonly covers: WideSource[];
  readonly isEverywhere: boolean;
  readonly privateCount: number;

  constructor(reads: Reads, grounds: Grounds) {
    const { index, bots, granted, isEverywhere, includePrivate } = grounds;
    this.#reads = reads;
    this.#grounds = grounds;
    this.isEverywhere = isEverywhere;
    const channels = [...granted].flatMap(([{ only }, each]) => (!only && each.source.kind === "channel" ? each : []));
    const open = channels.filter(
      ({ source }) => !source.private && (source.reader === "account" || bots.has(source.id)),
    );
    const closed = channels.filter(({ source }) => source.private && !isRestricted(source, reads.call.rules));
    const publics = isEverywhere ? open : open.slice(0, MAX_FILTERS);
    const privates = includePrivate && index.searchesPrivate ? closed.slice(0, MAX_FILTERS) : [];
    this.privateCount = privates.length;
    this.#groups = [
      { isPrivate: false, among: isEverywhere ? undefined : publics },
      { isPrivate: true, among: privates },
    ].filter(({ among }) => among?.length !== 0);
    this.covers = [...granted].flatMap(([source, each]) => ([...publics, ...privates].includes(each) ? source : []));
  }

  /** Fetches the first `wanted` hits that may be shown. */
  find(request: IndexRequest): Promise<Outcome<IndexHits>> {
    // These go into Slack's query as they are, where any other text could test a guess at a masked secret.
    if (![request.author, request.mentions].every((id) => id === undefined || USER_ID.test(id)))
      throw new TypeError("A tool gave the index something other than a user's id.");
    return this.#find(request, MAX_ROUNDS);
  }

  async #find(request: IndexRequest, rounds: number): Promise<Outcome<IndexHits>> {
    const { sort, wanted } = request;
    lowerPriority(this.#reads.call);
    const alternatives = request.alternatives.length > 0 ? request.alternatives : [[]];
    const answers = await Promise.all(
      this.#groups.flatMap((group) => alternatives.map((terms) => this.#ask(request, terms, group))),
    );
    const refusal = answers.find((answer) => !answer.ok);
    if (refusal) return refusal;
    // Even an empty result reveals something about the workspace and each channel searched, so all of them are marked.
    for (const each of this.#groups.flatMap(({ among = [] }) => among)) this.#reads.add(each);
    const directory = this.#reads.add(this.#grounds.directory);
    if (!directory.fetches.includes(LISTING)) directory.fetches.push(LISTING);

    const all = answers.flatMap((answer) => (answer.ok ? answer.value : []));
    if (sort === "best") all.sort((a, b) => b.score - a.score || a.position - b.position);
    else all.sort((a, b) => compareTs(a.message, b.message) * (sort === "oldest" ? 1 : -1));
    const candidates = [...new Map(all.map((hit) => [addressOf(hit), hit])).values()];
    const fetched = await Promise.all(
      candidates.slice(0, wanted).map(async (hit) => ({ hit, found: await this.#fetch(hit, candidates) })),
    );
    const kept = new Map<number, Omit<IndexHit, "source"> & { hit: Candidate }>();
    const result = (next?: Candidate, failure?: Failure): Outcome<IndexHits> => {
      const hits = [...kept.values()].map(({ hit, ...found }) => ({ ...found, source: this.#handOver(hit) }));
      // The next hit's time goes into the cursor, so its channel is marked too.
      if (next) this.#reads.add(next.permission);
      return ok({ hits, next: next?.message, failure });
    };
    for (const { hit, found } of fetched) {
      if (!found.ok && found.error.code === "retry_later") return kept.size > 0 ? result(hit, found.error) : found;
      if (found.ok && found.value && this.#matches(found.value.message, request))
        kept.set(keyOf(hit.conversation, hit.message), { ...found.value, hit });
      else this.#stale.add(addressOf(hit));
    }
    const next = candidates[wanted];
    // Hits that proved stale have taken the places of others.
    return next && kept.size < wanted && rounds > 1 ? this.#find(request, rounds - 1) : result(next);
  }

  /** Pages until it has one more hit than is wanted, so that what was dropped does not show in the result. */
  async #ask(request: IndexRequest, terms: string[], group: Group): Promise<Outcome<Candidate[]>> {
    const { call } = this.#reads;
    const query = {
      ...request,
      terms,
      isPrivate: group.isPrivate,
      channels: group.among?.map(({ source }) => source.id),
    };
    const { index } = this.#grounds;
    const indexWith = (optional?: boolean): SearchIndex =>
      call.context.workspace.withUrgency({ ...call.context.urgency, optional }).searchIndex(index.searcher) ?? index;
    const folded = terms.map(fold);
    const roots = folded.map(rootOf);
    const candidates: Candidate[] = [];
    let cursor: string | undefined;
    for (let seen = 0; seen < MAX_INDEX_HITS; seen += INDEX_PAGE) {
      // A page that can only improve the ranking gives way to other people's searches, and may fail.
      const hasEnough = candidates.length > request.wanted;
      const page = await indexWith(request.optional || hasEnough).search(query, cursor);
      if (!page.ok && hasEnough) break;
      if (!page.ok) return call.ledger.refuse(undefined, afterFailedFetch(page.error));
      const worded = page.value.pointers.flatMap((pointer, at) => {
        const text = this.#textOf(pointer.copy);
        if (!holdsAllInAnyForm(text, [terms])) return [];
        // Other forms of the words rank below the words as they were written, and a paste below what someone said.
        const isPaste = text.length > PASTE_LENGTH;
        const score = (scoreOf(text, folded) || scoreOf(text, roots) / 10) / (isPaste ? 2 : 1);
        return { ...pointer, position: seen + at, score, isClose: !isPaste && standTogether(text, roots) };
      });
      const inReach = worded.filter((hit) => this.#isInReach(hit, request, query.channels));
      for (const [hit, judgement] of await Promise.all(
        inReach.map(async (hit) => [hit, await call.judge.decide(hit.conversation)] as const),
      )) {
        if (isLater(judgement)) return call.ledger.refuse(undefined, judgement);
        if (judgement.allow && (group.among || this.#joinsUnasked(judgement)))
          candidates.push({ ...hit, permission: judgement });
      }
      const close = candidates.filter(({ isClose }) => isClose).length;
      const wantsBetter = request.sort === "best" && seen < MAX_RANKED - INDEX_PAGE && close < request.wanted / 2;
      // A page of nothing but hidden text ends the search, as an empty page does.
      cursor = worded.length > 0 && (candidates.length <= request.wanted || wantsBetter) ? page.value.next : undefined;
      if (!cursor) break;
    }
    return ok(candidates);
  }

  /** All that can rule a hit out without a lookup. */
  #isInReach(hit: Pointer, { window, withReplies, skip }: IndexRequest, channels?: string[]): boolean {
    const { conversation: id, message, thread, copy } = hit;
    if (!within(message, window) || (thread && !withReplies) || skip.includes(keyOf(id, message))) return false;
    if (this.#stale.has(addressOf(hit))) return false;
    const { index, bots } = this.#grounds;
    const channel = { id, name: copy.channelName, kind: "channel", private: false, shared: false } as const;
    return (
      channels?.includes(id) ?? ((index.hasAccount || bots.has(id)) && !isRestricted(channel, this.#reads.call.rules))
    );
  }

  #joinsUnasked({ source }: Permission): boolean {
    return isPublic(source) && (this.#grounds.includePrivate || isOpenToAudience(this.#reads.call, source));
  }

  /** A message's text as a block would show it, with each mention as an id. */
  #textOf(message: Pick<Message, "body" | "previews">): string {
    return searchable([searchableText(message, withoutNames(this.#reads.call, this.#grounds.directory.requester))]);
  }

  /** The index's copy can be stale or wrong, so the fetched message must match too. */
  #matches(message: Message, { alternatives, author, mentions, files }: IndexRequest): boolean {
    const text = this.#textOf(message);
    if ((author && message.author.id !== author) || (mentions && !message.mentions.includes(mentions))) return false;
    if (files && message.files.length === 0) return false;
    return alternatives.length === 0 || holdsAllInAnyForm(text, alternatives);
  }

  async #fetch(hit: Candidate, all: Candidate[]): Promise<Outcome<Omit<IndexHit, "source"> | undefined>> {
    const { source } = this.#fetcherOf(hit);
    const { conversation, message: id } = hit;
    const isInThread = all.some((other) => other.conversation === conversation && other.thread === (hit.thread ?? id));
    if (!isInThread) {
      // The history's allowance is used where it will do, since everybody's links need that of threads.
      const top = await source.history({ oldest: id, latest: id }, 1);
      if (!top.ok) return top;
      const [message] = top.value.messages;
      if (message) return ok({ message });
    }
    let thread = await source.thread(hit.thread ?? id);
    const messageIn = (fetched: Thread): Message | undefined => messagesOf(fetched).find((each) => each.id === id);
    // A thread too long for one fetch gives an early reply when it is asked for by that reply.
    if (thread.ok && !messageIn(thread.value)) thread = await source.thread(id);
    if (!thread.ok) return thread;
    const message = messageIn(thread.value);
    return ok(message && { message, thread: thread.value });
  }

  #fetcherOf({ conversation, permission }: Candidate): { read: SourceRead; source: WideSource } {
    const known = this.#fetchers.get(conversation);
    if (known) return known;
    const read = new SourceRead(this.#reads.call, preferringBot(permission, this.#grounds.bots.has(conversation)));
    const fetcher = { read, source: new WideSource(new AuthorizedSource(read), this.#grounds.pacers) };
    this.#fetchers.set(conversation, fetcher);
    return fetcher;
  }

  #handOver(hit: Candidate): WideSource {
    const { read } = this.#fetcherOf(hit);
    const marked = this.#reads.add(read.permission);
    marked.fetches.push(...read.fetches.splice(0));
    return new WideSource(new AuthorizedSource(marked), this.#grounds.pacers);
  }
}

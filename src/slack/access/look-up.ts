import type { Person } from "../../domain/facts.js";
import type { AccessQuery, Dated, LookedUpAccess, SeenConversation } from "../../domain/platform.js";
import { type Fault, type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import type { Method } from "../api.js";
import { isCompleteEntry, SlackConversation } from "../conversation.js";
import { type Entry, Listing } from "../listing.js";
import { worstFault } from "../paging.js";
import { lookUpRequester } from "../people.js";
import { Findings } from "./findings.js";
import { isOrgSharedGroupDm, mayBeConnectDm, mayHoldOutsiders } from "./org-shared.js";
import {
  type AccessContext,
  FEW,
  isRequesters,
  LISTS,
  type ListName,
  type Plan,
  planFirstRound,
  requestersLists,
} from "./plan.js";

/** Once every conversation is settled, the round's remaining lookups are awaited for this long. */
const STRAGGLER_MS = 200;
/** A lookup that would be answered this long before the others is sent after them, or it would be stale by then. */
const LONG_WAIT_MS = 750;

/**
 * Finds out who the requester is, what each conversation is, and whether they are in it where that decides.
 *
 * A conversation is settled once it is known to be open to the requester. Until then nothing that is found out about
 * it changes which lookups follow, so a missing, a private and an unseen conversation cost the same calls and rounds.
 */
export class AccessLookup {
  readonly #findings = new Map<string, Findings>();
  readonly #lists = new Map<ListName, Listing>();
  #requester: Promise<Fetched<Dated<Person>>> | undefined;
  /** Until Slack has said who the requester is, their last known standing chooses the lookups. It decides nothing. */
  #isMember: boolean;

  constructor(
    private readonly context: AccessContext,
    private readonly query: AccessQuery,
  ) {
    const { conversations, origin, requester, person } = query;
    for (const id of conversations) this.#findings.set(id, new Findings(id, id === origin, requester, context));
    this.#isMember = person ? person.value.standing === "member" : context.past.members.has(requester);
    if (person) this.#requester = Promise.resolve(ok(person));
  }

  async run(): Promise<Fetched<LookedUpAccess>> {
    const startedAtMs = this.context.now();
    let plan = this.#plan();
    const order = this.#order(plan);
    if (order === "requester first") {
      const early = await this.#askRequester();
      if (!early.ok) return early;
      plan = this.#plan();
    }
    const firstRound = this.#send(plan);
    await this.#round(order === "requester last" ? firstRound : [...firstRound, this.#askRequester()]);
    if (order === "requester last") await this.#settleTheRest();

    const requester = await this.#askRequester();
    if (!requester.ok) return requester;
    const person = requester.value.value;
    // Nothing is open to someone who is not active, whatever the other lookups would show.
    if ((person.standing !== "none" || this.query.thorough) && this.#unsettled().length > 0) {
      await this.#settleTheRest();
      const fault = worstFault(this.#unsettled().flatMap((found) => this.#faultsAbout(found)));
      if (fault) return fail(fault);
    }

    const conversations: LookedUpAccess["conversations"] = new Map();
    for (const found of this.#findings.values()) {
      const seen = this.#resultOf(found);
      if (seen && mayBeConnectDm(found, person)) seen.value.shared = true;
      // A group DM's people are asked for only if the requester is one of them, so the calls reveal nothing.
      if (seen?.value.hasRequester && isOrgSharedGroupDm(found)) {
        const shared = await mayHoldOutsiders(this.context.session, found.id);
        if (!shared.ok) return shared;
        seen.value.shared = shared.value;
      }
      conversations.set(found.id, seen ?? { value: undefined, askedAtMs: startedAtMs });
    }
    return ok({ requester: requester.value, conversations });
  }

  #askRequester(): Promise<Fetched<Dated<Person>>> {
    const { session, past } = this.context;
    this.#requester ??= lookUpRequester(session.bot.api, session.site, this.query.requester).then((found) => {
      if (!found.ok) return found;
      this.#isMember = found.value.value.standing === "member";
      past.members.set(this.query.requester, this.#isMember || undefined);
      return found;
    });
    return this.#requester;
  }

  #isRememberedDm({ id }: Findings): boolean {
    return !this.query.thorough && this.#isMember && this.context.past.peers.get(id) === this.query.requester;
  }

  #isSettled(found: Findings): boolean {
    const { conversation, answers } = found;
    if (found.isDm) return conversation !== undefined || this.#isRememberedDm(found);
    if (!conversation) return false;
    // The bot may be able to read what the account can only see.
    if (found.joinedAtMs !== undefined) return !!conversation.reader || answers.some(({ by }) => by === "bot");
    const { thorough, needsMembership } = this.query;
    return !conversation.private && !needsMembership?.(conversation) && this.#isMember && !thorough;
  }

  #unsettled(): Findings[] {
    return [...this.#findings.values()].filter((found) => !this.#isSettled(found));
  }

  #unsettledChannels(): Findings[] {
    return this.#unsettled().filter((found) => !found.isDm);
  }

  #plan(): Plan {
    const { context, query } = this;
    const channels = this.#unsettledChannels();
    if (query.thorough) return { lists: requestersLists(context.session, channels), info: channels, withAccount: true };
    return planFirstRound(context, query.requester, this.#isMember, channels);
  }

  /** When to ask about the requester. Lookups that would come back long before the others are held back. */
  #order({ lists, info }: Plan): "together" | "requester first" | "requester last" {
    if (this.query.person) return "together";
    const waitMs = (method: Method): number => this.context.pressure(method).waitMs;
    const infoWaitMs = info.length > 0 ? waitMs("conversations.info") : 0;
    const leadMs = Math.max(infoWaitMs, ...lists.map((name) => waitMs(LISTS[name].method))) - waitMs("users.info");
    if (leadMs < -LONG_WAIT_MS) return "requester first";
    // Taking a guest for a member would let the lookups that follow show them which channels are public.
    return leadMs > LONG_WAIT_MS && this.#isMember ? "requester last" : "together";
  }

  #send({ lists, info, withAccount }: Plan): Promise<void>[] {
    const asked = this.#unsettled().filter((found) => found.isDm || info.includes(found));
    return [
      ...lists.map((name) => this.#list(name).readFirstPage()),
      ...asked.flatMap((found) => (withAccount ? this.#askBoth(found) : found.askInfo(this.context.session.bot))),
    ];
  }

  /** Sends every lookup that could still settle a conversation, and was not in the first round. */
  async #settleTheRest(): Promise<void> {
    const listsAreWhole = this.#unsettledChannels().length > FEW && (await this.#settleByLists());
    const isLimited = !this.#isMember;
    const asked = this.#unsettled().filter((found) => !listsAreWhole || found.isDm || found.isListed);
    await this.#round([
      ...this.#readRequestersLists(),
      ...asked.flatMap((found) => this.#askBoth(found)),
      // A guest must not learn which channels are public, so the first page of members is asked for in all of them.
      ...(isLimited ? this.#unsettledChannels().map((found) => found.askMembers(1)) : []),
    ]);

    // Slack may leave out of a person's list the public channels that the token is not in, or give no list at all.
    const { complete, fault } = this.#list("requestersByBot");
    if (fault && isTransient(fault)) return;
    // For a guest, membership is worth proving only for the origin and for what could be read.
    const matters = (found: Findings) => !isLimited || found.isOrigin || found.conversation?.reader !== undefined;
    const unproved = this.#unsettledChannels().filter((found) => (!complete || found.mayBeUnlisted) && matters(found));
    await this.#round(unproved.map((found) => found.askMembers()));
  }

  /**
   * Settles many conversations from lists. Returns true if many are left although the lists are whole: one that no
   * list holds is then neither public nor the requester's, and needs no lookup of its own.
   */
  async #settleByLists(): Promise<boolean> {
    const left = (): number => this.#unsettledChannels().length;
    await this.#round(this.#readRequestersLists());
    if (!this.#isMember) return false;
    for (const name of ["botsChannels", "publicChannels"] as const) {
      await this.#list(name).read(() => left() > this.context.past.pageCounts[name]);
    }
    return left() > FEW && this.#list("publicChannels").complete && this.#list("requestersByBot").complete;
  }

  #readRequestersLists(): Promise<void>[] {
    const names = requestersLists(this.context.session, this.#unsettledChannels());
    return names.map((name) => this.#list(name).read(() => this.#unsettledChannels().length > 0));
  }

  #askBoth(found: Findings): Promise<void>[] {
    const { bot, account } = this.context.session;
    return (account && found.concernsAccount ? [bot, account] : [bot]).map((login) => found.askInfo(login));
  }

  #list(name: ListName): Listing {
    const { bot, account = bot } = this.context.session;
    const query = { ...LISTS[name], user: isRequesters(name) ? this.query.requester : undefined };
    const listing: Listing =
      this.#lists.get(name) ??
      new Listing(name === "requestersByAccount" ? account : bot, query, (page) => this.#addPage(name, listing, page));
    this.#lists.set(name, listing);
    return listing;
  }

  #addPage(name: ListName, { login, entries, pagesRead, complete }: Listing, page: Dated<Entry[]>): void {
    const { session, past } = this.context;
    if (isRequesters(name)) {
      const isOpen = (entry: Entry) => !entry.is_private && !entry.is_shared && !entry.is_pending_ext_shared;
      past.lists.set(`${name} ${this.query.requester}`, new Map(entries.map((entry) => [entry.id, isOpen(entry)])));
    } else past.pageCounts[name] = complete ? pagesRead : Math.max(past.pageCounts[name], pagesRead + 1);

    for (const entry of page.value) {
      const found = this.#findings.get(entry.id);
      if (!found) continue;
      found.isListed = true;
      if (isRequesters(name) && (login.credential === "bot" || found.concernsAccount))
        found.joinedAtMs = page.askedAtMs;
      // In a person's list, `is_member` may be about that person and not about the token, so it is ignored.
      const is_member = isRequesters(name) ? undefined : name === "botsChannels" || entry.is_member;
      const raw = SlackConversation.safeParse({ ...entry, is_member }).data;
      // An entry that lacks a needed fact adds none, so `conversations.info` is asked.
      if (raw && isCompleteEntry(raw, session.site)) found.add(login, raw, page.askedAtMs);
    }
  }

  /** Ends when every lookup has, or soon after those that have ended settle everything. */
  #round(lookups: Promise<unknown>[]): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    let left = lookups.length;
    return new Promise<void>((resolve, reject) => {
      const onEnd = (): void => {
        if (--left === 0) resolve();
        else if (!this.query.thorough && this.#unsettled().length === 0) timer ??= setTimeout(resolve, STRAGGLER_MS);
      };
      if (left === 0) resolve();
      for (const lookup of lookups) lookup.then(onEnd).catch(reject);
    }).finally(() => clearTimeout(timer));
  }

  #faultsAbout(found: Findings): Fault[] {
    const lists = found.isDm ? [] : requestersLists(this.context.session, [found]);
    return [...found.faults, ...lists.flatMap((name) => this.#list(name).fault ?? []).filter(isTransient)];
  }

  /** A member's DM with the bot is looked up once and then remembered, since its people never change. */
  #resultOf(found: Findings): Dated<SeenConversation> | undefined {
    const { id, conversation } = found;
    const { requester: peer } = this.query;
    if (!conversation && this.#isRememberedDm(found)) {
      const dm = { id, kind: "dm", private: true, shared: false, peer, reader: "bot", hasRequester: true } as const;
      return { value: dm, askedAtMs: this.context.now() };
    }
    if (conversation?.peer === peer && !conversation.shared && this.#isMember) this.context.past.peers.set(id, peer);
    return found.result();
  }
}

import type { Person } from "../../domain/facts.js";
import type { AccessQuery, Dated, LookedUpAccess, SeenConversation } from "../../domain/platform.js";
import { type Fault, type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import type { Pressure } from "../allowance/allowance.js";
import type { Method } from "../api.js";
import { isOnlyOrgShared } from "../conversation.js";
import { worstFault } from "../paging.js";
import { lookUpRequester } from "../people.js";
import type { Session } from "../session.js";
import { Asker, type Kept } from "./asker.js";
import { Findings } from "./findings.js";
import { judgeByPeople } from "./group-dm.js";
import { FEW, type ListName, methodOf, type Plan, planFirstRound } from "./plan.js";

/** Once every conversation is settled, the round's remaining lookups are awaited for this long. */
const STRAGGLER_MS = 200;
/** A lookup that would be answered this long before the others is sent after them, or it would be stale by then. */
const LONG_WAIT_MS = 750;

export interface AccessContext extends Kept {
  session: Session;
  pressure(method: Method): Pressure;
  now(): number;
}

type LookedUp = Dated<SeenConversation | undefined>;

/**
 * Finds out who the requester is, what each conversation is, and whether they are in it where that decides.
 *
 * A conversation is settled once it is known to be open to the requester. Until then nothing that is found out about
 * it changes which lookups follow, so a missing, a private and an unseen conversation cost the same calls and rounds.
 */
export class AccessLookup {
  readonly #findings: Map<string, Findings>;
  readonly #ask: Asker;
  readonly #wasMember: boolean;
  #asking: Promise<Fetched<Dated<Person>>> | undefined;
  #person: Person | undefined;

  constructor(
    private readonly context: AccessContext,
    private readonly query: AccessQuery,
  ) {
    const { conversations, origin, requester, person } = query;
    this.#findings = new Map(conversations.map((id) => [id, new Findings(id, id === origin, context.session)]));
    this.#ask = new Asker(context.session, context, requester, this.#findings);
    this.#wasMember = person ? person.value.standing === "member" : context.memory.members.has(requester);
  }

  async run(): Promise<Fetched<LookedUpAccess>> {
    const startedAtMs = this.context.now();
    const order = this.#order(this.#plan());
    if (order === "requester first") {
      const early = await this.#requester();
      if (!early.ok) return early;
    }
    const firstRound = this.#firstRound(this.#plan());
    await this.#round(order === "requester last" ? firstRound : [...firstRound, this.#requester()]);
    if (order === "requester last") await this.#settleTheRest();

    const requester = await this.#requester();
    if (!requester.ok) return requester;
    // Nothing is open to someone who is not active, whatever the other lookups would show.
    if (requester.value.value.standing !== "none" || this.query.thorough) {
      await this.#settleTheRest();
      const fault = worstFault(this.#unsettled().flatMap((found) => this.#faultsAbout(found)));
      if (fault) return fail(fault);
    }

    const conversations = new Map<string, LookedUp>();
    for (const found of this.#findings.values()) {
      const conversation = await this.#conversationOf(found, startedAtMs);
      if (!conversation.ok) return conversation;
      conversations.set(found.id, conversation.value);
    }
    return ok({ requester: requester.value, conversations });
  }

  #requester(): Promise<Fetched<Dated<Person>>> {
    const { session, memory } = this.context;
    const { requester: id, person } = this.query;
    this.#asking ??= (person ? Promise.resolve(ok(person)) : lookUpRequester(session.bot.api, session.site, id)).then(
      (found) => {
        if (!found.ok) return found;
        this.#person = found.value.value;
        memory.members.set(id, this.#isMember() || undefined);
        return found;
      },
    );
    return this.#asking;
  }

  /** Until Slack has said who the requester is, their last known standing chooses the lookups. It decides nothing. */
  #isMember(): boolean {
    return this.#person ? this.#person.standing === "member" : this.#wasMember;
  }

  #isRememberedDm({ id }: Findings): boolean {
    return !this.query.thorough && this.#isMember() && this.context.memory.peers.get(id) === this.query.requester;
  }

  #isSettled(found: Findings): boolean {
    if (found.isDm) return found.answers.length > 0 || this.#isRememberedDm(found);
    const conversation = found.conversation();
    if (!conversation) return false;
    // The bot may be able to read what the account can only see.
    if (found.joinedAtMs !== undefined) return conversation.reader !== undefined || found.isSeenByBot;
    const { thorough, needsMembership } = this.query;
    const isOpen = !conversation.private && !needsMembership?.(conversation);
    return isOpen && this.#isMember() && !thorough;
  }

  #unsettled(): Findings[] {
    return [...this.#findings.values()].filter((found) => !this.#isSettled(found));
  }

  #unsettledChannels(): Findings[] {
    return this.#unsettled().filter((found) => !found.isDm);
  }

  #plan(): Plan {
    const { session, memory, channelFacts, pressure } = this.context;
    const { requester, thorough } = this.query;
    const channels = this.#unsettledChannels();
    const ids = channels.map(({ id }) => id);
    if (thorough) return { lists: this.#ownLists(channels), info: ids, withAccount: true };
    return planFirstRound({
      ids,
      hasAccount: session.account !== undefined && channels.some((found) => found.concernsAccount),
      wasMember: this.#isMember(),
      lastByBot: memory.lastList("bot", requester),
      lastByAccount: memory.lastList("account", requester),
      pageCounts: memory.pageCounts,
      factsAreReused: channelFacts.areReused,
      hasFacts: (id) => channelFacts.has(session.bot, id),
      pressure,
    });
  }

  #order({ lists, info }: Plan): "together" | "requester first" | "requester last" {
    if (this.query.person) return "requester first";
    const waitMs = (method: Method): number => this.context.pressure(method).waitMs;
    const methods: Method[] = [...lists.map(methodOf), ...(info.length > 0 ? ["conversations.info" as const] : [])];
    const leadMs = Math.max(0, ...methods.map(waitMs)) - waitMs("users.info");
    if (leadMs < -LONG_WAIT_MS) return "requester first";
    // Taking a guest for a member would let the lookups that follow show them which channels are public.
    return leadMs > LONG_WAIT_MS && this.#wasMember ? "requester last" : "together";
  }

  #firstRound({ lists, info, withAccount }: Plan): Promise<void>[] {
    const asked = this.#unsettled().filter((found) => found.isDm || info.includes(found.id));
    return [
      ...lists.map((name) => this.#ask.list(name).readFirstPage()),
      ...asked.flatMap((found) =>
        withAccount ? this.#askBoth(found) : this.#ask.info(this.context.session.bot, found),
      ),
    ];
  }

  async #settleTheRest(): Promise<void> {
    const listsAreWhole = this.#unsettledChannels().length > FEW && (await this.#settleByLists());
    const channels = this.#unsettledChannels();
    const limited = !this.#isMember();
    await this.#round([
      ...this.#readOwnLists(channels),
      ...this.#unsettled().flatMap((found) =>
        listsAreWhole && !found.isDm && !found.isListed ? [] : this.#askBoth(found),
      ),
      // A guest does not know which channels are public, so the fallback below starts alike for all of them.
      ...channels.flatMap((found) => (limited ? this.#ask.firstMembers(found) : [])),
    ]);

    // Slack may leave out of a person's list the public channels that the token is not in, or give no list at all.
    const { complete, fault } = this.#ask.list("requestersByBot");
    if (fault && isTransient(fault)) return;
    const matters = (found: Findings) => !limited || found.isOrigin || found.conversation()?.reader !== undefined;
    const unproved = this.#unsettledChannels().filter((found) => (!complete || found.mayBeUnlisted) && matters(found));
    await this.#round(unproved.map((found) => this.#ask.allMembers(found)));
  }

  /**
   * Settles many conversations from lists. Returns true if many are left although the lists are whole: one that no
   * list holds is then neither public nor the requester's, and needs no lookup of its own.
   */
  async #settleByLists(): Promise<boolean> {
    const left = (): number => this.#unsettledChannels().length;
    await this.#round(this.#readOwnLists(this.#unsettledChannels()));
    if (!this.#isMember()) return false;
    for (const name of ["botsChannels", "publicChannels"] as const) {
      await this.#ask.list(name).read(() => left() > this.context.memory.pageCounts[name]);
    }
    return left() > FEW && this.#ask.list("publicChannels").complete && this.#ask.list("requestersByBot").complete;
  }

  #ownLists(channels: Findings[]): ListName[] {
    if (channels.length === 0) return [];
    const withAccount = this.context.session.account && channels.some((found) => found.concernsAccount);
    return withAccount ? ["requestersByBot", "requestersByAccount"] : ["requestersByBot"];
  }

  #readOwnLists(channels: Findings[]): Promise<void>[] {
    return this.#ownLists(channels).map((name) =>
      this.#ask.list(name).read(() => this.#unsettledChannels().length > 0),
    );
  }

  #askBoth(found: Findings): Promise<void>[] {
    const { bot, account } = this.context.session;
    return (account && found.concernsAccount ? [bot, account] : [bot]).map((login) => this.#ask.info(login, found));
  }

  /** Ends when every lookup has, or soon after those that have ended settle everything. */
  async #round(lookups: Promise<unknown>[]): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    let left = lookups.length;
    await new Promise((resolve, reject) => {
      const watched = lookups.map(async (lookup) => {
        await lookup;
        if (--left > 0 && !timer && !this.query.thorough && this.#unsettled().length === 0) {
          timer = setTimeout(resolve, STRAGGLER_MS);
        }
      });
      Promise.all(watched).then(resolve, reject);
    });
    clearTimeout(timer);
  }

  #faultsAbout(found: Findings): Fault[] {
    const listFaults = found.isDm ? [] : this.#ownLists([found]).flatMap((name) => this.#ask.list(name).fault ?? []);
    // Slack can fail for good to list an archived channel's members.
    const membersFaults = found.membersFault && !found.conversation()?.archived ? [found.membersFault] : [];
    return [...found.faults, ...listFaults.filter(isTransient), ...membersFaults];
  }

  async #conversationOf(found: Findings, startedAtMs: number): Promise<Fetched<LookedUp>> {
    const { session, memory, now } = this.context;
    const { requester } = this.query;
    const { value, askedAtMs } = found.result(requester, startedAtMs);
    if (!value && this.#isRememberedDm(found)) {
      const dm = { id: found.id, kind: "dm", private: true, shared: false, peer: requester, reader: "bot" } as const;
      return ok({ value: { ...dm, hasRequester: true }, askedAtMs: now() });
    }
    if (value?.kind === "dm" && value.peer === requester && !value.shared && this.#isMember()) {
      memory.peers.set(found.id, requester);
    }
    // Slack may leave `is_ext_shared` off a DM. With an outsider, an org-shared one may then be in Slack Connect too.
    const mayBeConnected = found.answers.some(({ raw }) => raw.is_org_shared && raw.is_ext_shared !== false);
    const isOutsider = this.#person?.label === "external" && !this.#person.inOrganisation;
    if (value?.kind === "dm" && mayBeConnected && isOutsider) {
      return ok({ value: { ...value, shared: true }, askedAtMs });
    }
    const isJudgedByPeople =
      value?.kind === "group_dm" &&
      value.hasRequester &&
      value.shared &&
      found.answers.every(({ raw }) => isOnlyOrgShared(raw));
    return isJudgedByPeople ? judgeByPeople(session, { value, askedAtMs }) : ok({ value, askedAtMs });
  }
}

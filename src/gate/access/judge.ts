import { isOffSlack, type Person, type Traits } from "../../domain/facts.js";
import { groupsToAsk, type ManagerRules } from "../../domain/rules.js";
import type { Grant, Json, Run } from "../../domain/run.js";
import { confined, isRestricted, stricter } from "../../policy/conversations.js";
import { afterFailedLookup, audienceNeeded, decide, decisive, objection, UNDECIDED } from "../../policy/decide.js";
import {
  type AccessFacts,
  type Action,
  type ConversationFacts,
  type Coverage,
  type Facts,
  fetchesNothing,
  type ScopeFacts,
} from "../../policy/query.js";
import { factsToRecord } from "../../policy/replay.js";
import type { AllowRule, Refusal } from "../../policy/rules.js";
import { coverageOf, coversUnlinked } from "../../policy/scope.js";
import type { CallContext } from "../context.js";
import { LiveFacts } from "../facts/live-facts.js";
import { isInAnyGroup } from "../facts/people.js";

export const MAX_FACTS_AGE_MS = 3_000;
const MAX_RECHECKS = 3;

/** The destinations that a source must be able to reach, on behalf of one requester. */
export interface Route {
  requester: string;
  destinations: string[];
}

export interface SourceQuery {
  source: string;
  /** By default, `read`. */
  action?: Action;
  /** The threads that hold what is asked for. Without them, the run's scope must cover the whole source. */
  threads?: string[];
  /** The requester linked it in this very request, or linked the file that is read through it. */
  linked?: boolean;
  /** What the task saw of the source includes a file. */
  holdsFile?: boolean;
  /** Whether the source was private or shared when the task saw it. If it was, it still counts as that. */
  recorded?: Traits;
  /** Where it is to go for the call's own requester. By default, it must pass for all of the call's routes. */
  destinations?: string[];
}

/** The policy has allowed a source, for every destination. */
export interface Permission {
  allow: true;
  rule: AllowRule;
  /** The source as the policy treated it: private if it is now, if it was when it was seen, or if it is confined. */
  source: ConversationFacts;
  /** The source as it is now, which is private too if the manager confines it. */
  live: Traits;
  requester: Person;
  /** Each route's requester, with the rule that allowed each of its destinations. */
  routes: { requester: Person; allowedBy: AllowRule[] }[];
  request: SourceQuery;
  /** When the oldest fact behind the permission was asked for. */
  askedAtMs: number;
  /** What the audit trail keeps of those facts. */
  facts: Json;
}

export type Judgement = Permission | (Refusal & { facts?: Json });

export interface JudgeOptions {
  origin: string;
  /** The run whose scope binds what is fetched. `explain` has none. */
  run?: Run;
  /** The call's own route comes first. The others belong to the task's runs that can write unaided. */
  routes: [Route, ...Route[]];
  rules: ManagerRules;
  /** Asked before facts are gathered again: whether the run may still be given anything. */
  stoppedBy?(): Promise<Refusal | undefined>;
  /** Set by `explain`, which looks up every fact, and knows each credential's Slack scopes. */
  explaining?: { lacksScope(source: ConversationFacts): string | undefined };
}

/** Makes the decisions of one call: it gathers the facts, and asks the policy. */
export class Judge {
  readonly #factsByRequester = new Map<string, LiveFacts>();
  /** Sources that were private when the task saw them, so the requester must be in them even if they are public now. */
  readonly #onceClosed = new Set<string>();
  #grants: Promise<Grant[]> | undefined;
  #askingIfStopped: Promise<Refusal | undefined> | undefined;

  constructor(
    readonly context: CallContext,
    private readonly options: JudgeOptions,
  ) {}

  get requester(): string {
    return this.options.routes[0].requester;
  }

  get origin(): string {
    return this.options.origin;
  }

  /** The facts of the call's own requester. */
  get facts(): LiveFacts {
    return this.#factsOf(this.requester);
  }

  /** Everywhere that what this call reads must be able to go. */
  get destinations(): string[] {
    return this.options.routes.flatMap(({ destinations }) => destinations);
  }

  /** Whether the manager's `requesters` lets the requester ask at all. */
  async refuseRequester(): Promise<Refusal | undefined> {
    const { requester } = this;
    const inGroup = await isInAnyGroup(this.context.workspace, groupsToAsk(this.options.rules, requester), requester);
    if (!inGroup.ok) return afterFailedLookup(inGroup.error);
    return this.objection("read", { asker: { id: requester, inGroup: inGroup.value } });
  }

  /** The refusal, if any, that these facts amount to under the manager's rules. Slack is asked nothing. */
  objection(action: Action, facts: Facts = {}, scope?: ScopeFacts): Refusal | undefined {
    return objection({ action, scope, facts, rules: this.options.rules });
  }

  /** Whether the manager denies or confines a conversation that this call has looked up. */
  isRestricted(id: string): boolean {
    const seen = this.facts.seen.get(id);
    return seen !== undefined && isRestricted(seen, this.options.rules);
  }

  /** What has been linked or mentioned in the run's task. The store is asked once in a call. */
  grants(): Promise<Grant[]> {
    const { run } = this.options;
    this.#grants ??= run ? this.context.store.grants(run) : Promise.resolve([]);
    return this.#grants;
  }

  /** How much of a conversation, or of a file, the run's scope covers. */
  async coverage(id: string): Promise<Coverage> {
    const { run } = this.options;
    return !run || coversUnlinked(run, id) ? "all" : coverageOf(run, id, await this.grants());
  }

  async decide(asked: string | SourceQuery): Promise<Judgement> {
    const request = typeof asked === "string" ? { source: asked } : asked;
    const { action = "read", threads, linked, holdsFile, destinations } = request;
    const scope =
      linked || fetchesNothing(action) ? undefined : { covered: await this.coverage(request.source), threads };
    const early = this.objection(action, { holdsFile }, scope);
    if (early) return early;
    if (request.recorded?.private) this.#onceClosed.add(request.source);
    const routes = destinations ? [{ requester: this.requester, destinations }] : this.options.routes;
    const judged = await Promise.all(routes.map((route) => this.#decideRoute(request, route)));
    const permissions = judged.filter((each) => each.allow);
    const [own] = permissions;
    // Another run's route is judged for another person, who may see a cause that is hidden from this requester.
    const refused = decisive(
      judged.flatMap((each, at) => (each.allow ? [] : at === 0 ? each : { ...each, says: undefined })),
    );
    if (refused || !own) return refused ?? UNDECIDED;
    const askedAtMs = Math.min(...permissions.map((each) => each.askedAtMs));
    return { ...own, routes: permissions.flatMap((each) => each.routes), askedAtMs };
  }

  /**
   * The same judgements, decided again for as long as any rests on facts that have aged: a channel may have gone
   * private during a download, or while the call waited for Slack's allowance.
   */
  async confirm(judgements: Judgement[]): Promise<Judgement[]> {
    const { now } = this.context;
    const isStale = (each: Judgement): boolean => each.allow && now() - each.askedAtMs > MAX_FACTS_AGE_MS;
    let latest = judgements;
    for (let rechecks = 0; latest.some(isStale); rechecks++) {
      const stopped = rechecks < MAX_RECHECKS ? await this.#stopped() : UNDECIDED;
      if (stopped) return latest.map((each) => (each.allow ? stopped : each));
      // Facts that will soon be too old are dropped as well, or they would call for another round.
      for (const facts of this.#factsByRequester.values()) facts.forgetBefore(now() - MAX_FACTS_AGE_MS / 2);
      latest = await Promise.all(
        latest.map((each) => (each.allow ? this.decide({ ...each.request, recorded: each.source }) : each)),
      );
    }
    return latest;
  }

  /** Whether the run has been stopped. Concurrent callers share one answer, so that their next lookups share a batch. */
  #stopped(): Promise<Refusal | undefined> | undefined {
    this.#askingIfStopped ??= this.options
      .stoppedBy?.()
      .then((stopped) => stopped ?? this.refuseRequester())
      .finally(() => {
        this.#askingIfStopped = undefined;
      });
    return this.#askingIfStopped;
  }

  #factsOf(requester: string): LiveFacts {
    const { origin, rules, explaining } = this.options;
    const facts =
      this.#factsByRequester.get(requester) ??
      new LiveFacts(this.context, {
        requester,
        origin,
        thorough: explaining !== undefined,
        needsMembership: (channel) => this.#onceClosed.has(channel.id) || isRestricted(channel, rules),
      });
    this.#factsByRequester.set(requester, facts);
    return facts;
  }

  async #decideRoute(request: SourceQuery, route: Route): Promise<Judgement> {
    const { origin, rules, explaining, run } = this.options;
    const publicOnly = run?.signIn && !run.signIn.private;
    const { action = "read", recorded, holdsFile } = request;
    const live = this.#factsOf(route.requester);
    if (rules.count_guests) for (const to of route.destinations) live.audiences.expect(request.source, to);
    const gathered = await live.gather([request.source, ...route.destinations.filter((id) => !isOffSlack(id))]);
    if (!gathered.ok) return afterFailedLookup(gathered.error);

    const { requester, conversations } = gathered.value;
    const now = conversations.get(request.source);
    const source = now && { ...(recorded ? stricter(now, recorded) : now), lacksScope: explaining?.lacksScope(now) };
    const allowed: { rule: AllowRule; facts: AccessFacts }[] = [];
    let { askedAtMs } = gathered.value;
    for (const to of route.destinations) {
      const destination = isOffSlack(to) ? to : conversations.get(to);
      const facts: AccessFacts = { requester, source, destination, origin, publicOnly };
      const query = { action, facts: { access: facts, holdsFile }, rules };
      const fact = audienceNeeded(query);
      if (fact && source && typeof destination === "object") {
        const audience = await live.audiences.gather({ fact, source, destination, wasSeen: fetchesNothing(action) });
        if (!audience.ok) return { ...afterFailedLookup(audience.error), destination: to };
        facts.audience = audience.value.value;
        askedAtMs = Math.min(askedAtMs, audience.value.askedAtMs);
      }
      const decision = decide(query);
      if (!decision.allow) return { ...decision, destination: to, facts: factsToRecord(action, facts, holdsFile) };
      allowed.push({ rule: decision.rule, facts });
    }

    const [first] = allowed;
    if (!first || !source || !now) return UNDECIDED;
    return {
      allow: true,
      rule: first.rule,
      source: confined(source, rules),
      live: confined(now, rules),
      requester,
      routes: [{ requester, allowedBy: allowed.map(({ rule }) => rule) }],
      request,
      askedAtMs,
      facts: factsToRecord(action, first.facts, holdsFile),
    };
  }
}

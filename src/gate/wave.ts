import { type Conversation, DIRECTORY, isOffSlack, type OffSlack, type Person, type Traits } from "../domain/facts.js";
import type { LinkPlatform, Sighting } from "../domain/platform.js";
import { type Fault, type Fetched, fail, ok } from "../domain/result.js";
import { type AllowRule, decide, type Facts, type Place, type RefuseRule, stricter } from "../policy/decide.js";
import { foreignSource, type Parts } from "./parts.js";

const MAX_MEMBER_PAGES = 100;
const CLASSIFY_TIMEOUT_MS = 1_500;

const DIRECTORY_PLACE: Place = {
  id: DIRECTORY,
  kind: "channel",
  private: false,
  shared: false,
  reader: "bot",
  hasRequester: false,
};

/** Why the gate refuses when the policy does not get to decide. */
export type GateRule =
  | "lookup-failed"
  | "missing-scope"
  | "rate-limited"
  | "fetch-failed"
  | "not-found"
  | "out-of-scope"
  | "unknown-name"
  | "file-link"
  | "too-many-links"
  | "quota"
  | "run-expired"
  | "run-revoked"
  | "requester-revoked"
  | "disabled";

/** Proof that the policy has allowed a source, for every destination. Content is fetched only with one. */
export interface Cleared {
  allow: true;
  rule: AllowRule;
  source: Place;
  /** Absent for the directory, a listed channel and another platform's conversation. */
  sighting?: Sighting;
  requester: Person;
}

export interface Refusal {
  allow: false;
  rule: RefuseRule | GateRule;
  /** The destination that decided, when one did. */
  destination?: string;
  retryAfterSeconds?: number;
}

export type Verdict = Cleared | Refusal;

/** One conversation's lookups. `place` is absent when no credential can see it. */
export interface Lookup {
  place?: Place;
  sighting?: Sighting;
  /** Reads the members beyond the first page, once. Absent when that could not prove anything new. */
  findRequester?: () => Promise<Fetched<boolean>>;
}

export interface Asker {
  requester: string;
  origin: string;
  destinations: string[];
}

/**
 * The live facts of one call. Each is asked for once, and all that a `judge` needs is sent at once, whatever the
 * source turns out to be: a refusal then takes one round trip, and its cause does not show in its timing.
 */
export class Wave {
  readonly startedAtMs: number;
  private readonly lookups = new Map<string, Promise<Fetched<Lookup>>>();
  private person: Promise<Fetched<Person>> | undefined;
  private joined: Promise<Fetched<Conversation[]>> | undefined;
  /** The workspace's conversations that have been seen so far. */
  readonly seen = new Map<string, Conversation>();

  constructor(
    private readonly parts: Parts,
    private readonly asker: Asker,
  ) {
    this.startedAtMs = parts.now();
  }

  /** With `recorded`, under the stricter of those traits and the live ones. */
  judge(source: string, recorded?: Traits): Promise<Verdict> {
    return this.judgeLookup(this.lookUp(source), recorded);
  }

  /** For a conversation whose facts came with a listing in this call. */
  judgeListed(place: Place): Promise<Verdict> {
    return this.judgeLookup(Promise.resolve(ok({ place })), undefined);
  }

  requester(): Promise<Fetched<Person>> {
    const id = this.asker.requester;
    this.person ??= this.parts.workspace
      .person(id)
      .then((found) => (isUnseen(found) ? ok<Person>({ id, name: id, standing: "none" }) : found));
    return this.person;
  }

  requestersChannels(): Promise<Fetched<Conversation[]>> {
    this.joined ??= this.parts.workspace.channelsOf(this.asker.requester);
    return this.joined;
  }

  lookUp(id: string): Promise<Fetched<Lookup>> {
    const lookup = this.lookups.get(id) ?? this.ask(id);
    this.lookups.set(id, lookup);
    return lookup;
  }

  private async judgeLookup(pending: Promise<Fetched<Lookup>>, recorded: Traits | undefined): Promise<Verdict> {
    const { destinations } = this.asker;
    const [requester, source, ...targets] = await Promise.all([
      this.requester(),
      pending,
      ...destinations.map((id) => (isOffSlack(id) ? ok(id) : this.lookUp(id))),
    ]);
    const faults = [requester, source, ...targets].flatMap((result) => (result.ok ? [] : [result.error]));
    if (!requester.ok || !source.ok || faults.length > 0) return refusalFor(faults);

    let cleared: Cleared | undefined;
    for (const [index, target] of targets.entries()) {
      const verdict = target.ok ? await settle(requester.value, source.value, target.value, recorded) : refusalFor([]);
      if (!verdict.allow) return { ...verdict, destination: destinations[index] };
      cleared ??= verdict;
    }
    return cleared ?? { allow: false, rule: "destination-unseen" };
  }

  private async ask(id: string): Promise<Fetched<Lookup>> {
    if (id === DIRECTORY) return ok({ place: DIRECTORY_PLACE });
    if (id.includes(":")) {
      const foreign = foreignSource(this.parts, id);
      return foreign ? classify(foreign.platform, foreign.conversation, id) : ok({});
    }
    const sighted = await this.parts.workspace.sight(id, id === this.asker.origin ? "origin" : "other");
    if (!sighted.ok) return isUnseen(sighted) ? ok({}) : sighted;

    const sighting = sighted.value;
    this.seen.set(id, sighting.conversation);
    const place = { ...sighting.conversation, hasRequester: sighting.members.items.includes(this.asker.requester) };
    if (place.hasRequester || sighting.members.next === undefined) return ok({ place, sighting });
    let search: Promise<Fetched<boolean>> | undefined;
    return ok({ place, sighting, findRequester: () => (search ??= this.pageMembers(sighting)) });
  }

  private async pageMembers({ conversation, credential, members }: Sighting): Promise<Fetched<boolean>> {
    let cursor = members.next;
    for (let pages = 1; cursor !== undefined && pages < MAX_MEMBER_PAGES; pages++) {
      const page = await this.parts.workspace.members(conversation.id, credential, cursor);
      if (!page.ok) return page;
      if (page.value.items.includes(this.asker.requester)) return ok(true);
      cursor = page.value.next;
    }
    return ok(false);
  }
}

const isUnseen = (result: Fetched<unknown>): boolean =>
  !result.ok && (result.error.kind === "not_found" || result.error.kind === "no_access");

export function refusalFor(faults: Fault[]): Refusal {
  const waits = faults.flatMap((fault) => (fault.kind === "rate_limited" ? [fault.retryAfterSeconds] : []));
  if (waits.length > 0) return { allow: false, rule: "rate-limited", retryAfterSeconds: Math.max(...waits) };
  return {
    allow: false,
    rule: faults.some(({ kind }) => kind === "missing_scope") ? "missing-scope" : "lookup-failed",
  };
}

/** Decides, and pages a member list only when finding the requester in it would turn a refusal around. */
async function settle(
  requester: Person,
  source: Lookup,
  target: Lookup | OffSlack,
  recorded: Traits | undefined,
): Promise<Verdict> {
  const factsWith = (memberOf: Lookup[]): Facts => {
    const placeOf = (lookup: Lookup): Place | undefined =>
      lookup.place && memberOf.includes(lookup) ? { ...lookup.place, hasRequester: true } : lookup.place;
    const live = placeOf(source);
    return {
      requester,
      source: live && recorded ? stricter(live, recorded) : live,
      destination: typeof target === "string" ? target : placeOf(target),
    };
  };
  const unproved = [...new Set([source, target])].filter(
    (lookup): lookup is Lookup => typeof lookup !== "string" && lookup.findRequester !== undefined,
  );
  const atBest = decide(factsWith(unproved));
  if (!atBest.allow) return atBest;

  const needed = unproved.filter((lookup) => !decide(factsWith(unproved.filter((other) => other !== lookup))).allow);
  const found = await Promise.all(needed.map((lookup) => lookup.findRequester?.()));
  // No wait is given, even for a rate limit: only a source that exists is paged.
  if (found.some((result) => !result?.ok)) return { allow: false, rule: "lookup-failed" };
  const facts = factsWith(needed.filter((_, index) => found[index]?.ok && found[index].value));
  const decision = decide(facts);
  if (!decision.allow) return decision;
  return facts.source ? { ...decision, source: facts.source, sighting: source.sighting, requester } : refusalFor([]);
}

/** A Slack requester cannot be proved to be in another platform's conversation, nor to be the peer of its DM. */
async function classify(platform: LinkPlatform, conversation: string, id: string): Promise<Fetched<Lookup>> {
  const late = new Promise<Fetched<never>>((resolve) => {
    setTimeout(resolve, CLASSIFY_TIMEOUT_MS, fail({ kind: "unavailable", cause: "timeout" })).unref();
  });
  const found = await Promise.race([platform.classify(conversation), late]);
  if (!found.ok) return isUnseen(found) ? ok({}) : found;
  return ok({ place: { ...found.value, id, peer: undefined, hasRequester: false } });
}

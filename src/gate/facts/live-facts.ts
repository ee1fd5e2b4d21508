import {
  type Conversation,
  DIRECTORY,
  isOffSlack,
  type OffSlack,
  type Person,
  type Traits,
} from "../../domain/facts.js";
import type { LinkPlatform, Sighting } from "../../domain/platform.js";
import { type Fault, type Fetched, fail, ok, type Result } from "../../domain/result.js";
import { type AccessFacts, decide, type Place, stricter } from "../../policy/decide.js";
import { foreignSource, type GateContext } from "../context.js";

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

/** One conversation's lookups. `place` is absent when no credential can see it. */
interface Lookup {
  place?: Place;
  sighting?: Sighting;
  /** Reads the members beyond the first page, once. Absent when that could not prove anything new. */
  findRequester?: () => Promise<Fetched<boolean>>;
}

export type Gathered = AccessFacts & { requester: Person };

/**
 * The live facts of one call. Each is asked for once, and all that a decision needs is sent at once, whatever the
 * source turns out to be: a refusal then takes one round trip, and its cause does not show in its timing.
 */
export class LiveFacts {
  readonly startedAtMs: number;
  private readonly lookups = new Map<string, Promise<Fetched<Lookup>>>();
  private person: Promise<Fetched<Person>> | undefined;
  private joined: Promise<Fetched<Conversation[]>> | undefined;
  /** The workspace's conversations that have been seen so far. */
  readonly seen = new Map<string, Conversation>();

  constructor(
    private readonly context: GateContext,
    private readonly asker: { requester: string; origin: string },
  ) {
    this.startedAtMs = context.now();
  }

  /** The facts for each destination. `source` is an id, or a conversation whose facts came with a listing. */
  async gather(
    source: string | Place,
    destinations: string[],
    recorded?: Traits,
  ): Promise<Result<Gathered[], Fault[]>> {
    const [requester, lookup, ...targets] = await Promise.all([
      this.requester(),
      typeof source === "string" ? this.lookUp(source) : ok({ place: source }),
      ...destinations.map((id) => (isOffSlack(id) ? ok(id) : this.lookUp(id))),
    ]);
    const faults = [requester, lookup, ...targets].flatMap((result) => (result.ok ? [] : [result.error]));
    if (!requester.ok || !lookup.ok || faults.length > 0) return fail(faults);

    const gathered: Gathered[] = [];
    for (const target of targets) {
      const facts = target.ok && (await proveMembership(requester.value, lookup.value, target.value, recorded));
      // No wait is given, even for a rate limit: only a source that exists is paged.
      if (!facts) return fail([]);
      gathered.push(facts);
      if (!decide(facts).allow) break;
    }
    return ok(gathered);
  }

  requester(): Promise<Fetched<Person>> {
    const id = this.asker.requester;
    this.person ??= this.context.workspace
      .person(id)
      .then((found) => (isUnseen(found) ? ok<Person>({ id, name: id, standing: "none" }) : found));
    return this.person;
  }

  requestersChannels(): Promise<Fetched<Conversation[]>> {
    this.joined ??= this.context.workspace.channelsOf(this.asker.requester);
    return this.joined;
  }

  lookUp(id: string): Promise<Fetched<Lookup>> {
    const lookup = this.lookups.get(id) ?? this.ask(id);
    this.lookups.set(id, lookup);
    return lookup;
  }

  private async ask(id: string): Promise<Fetched<Lookup>> {
    if (id === DIRECTORY) return ok({ place: DIRECTORY_PLACE });
    if (id.includes(":")) {
      const foreign = foreignSource(this.context, id);
      return foreign ? classify(foreign.platform, foreign.conversation, id) : ok({});
    }
    const sighted = await this.context.workspace.sight(id, id === this.asker.origin ? "origin" : "other");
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
      const page = await this.context.workspace.members(conversation.id, credential, cursor);
      if (!page.ok) return page;
      if (page.value.items.includes(this.asker.requester)) return ok(true);
      cursor = page.value.next;
    }
    return ok(false);
  }
}

const isUnseen = (result: Fetched<unknown>): boolean =>
  !result.ok && (result.error.kind === "not_found" || result.error.kind === "no_access");

/** Pages a member list only when finding the requester in it would turn a refusal around. Nothing, if that fails. */
async function proveMembership(
  requester: Person,
  source: Lookup,
  target: Lookup | OffSlack,
  recorded: Traits | undefined,
): Promise<Gathered | undefined> {
  const factsWith = (memberOf: Lookup[]): Gathered => {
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
  if (!decide(factsWith(unproved)).allow) return factsWith(unproved);

  const needed = unproved.filter((lookup) => !decide(factsWith(unproved.filter((other) => other !== lookup))).allow);
  const found = await Promise.all(needed.map((lookup) => lookup.findRequester?.()));
  if (found.some((result) => !result?.ok)) return undefined;
  return factsWith(needed.filter((_, index) => found[index]?.ok && found[index].value));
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

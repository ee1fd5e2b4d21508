import { CONVERSATION_ID, type Conversation, DIRECTORY, isDmId } from "../../domain/facts.js";
import type { Dated, Started, Workspace } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import type { Audience } from "../../policy/query.js";
import { Asked } from "./asked.js";

/** If more of a destination's members than this are outside the source, they are not looked up to see if all are apps. */
const MAX_APPS = 5;
/** How many guests a refusal names, and how many have their own channels listed. */
const FEW_GUESTS = 5;
/** How many of one call's sources have their members listed in order to look for a guest. */
const FEW_SOURCES = 4;
/** The same limit for sources that the task has seen already. It keeps a long conversation's checks from growing. */
const FEW_SEEN_SOURCES = 8;
/** As many members as Slack lists in one call. */
const FEW_MEMBERS = 999;

export type AudienceLookups = Pick<Workspace, "startMembers" | "startGuests" | "channelsOf" | "person"> &
  Partial<Pick<Workspace, "hadGuests">>;

export interface AudienceQuery {
  fact: "guestsInSource" | "everyoneInSource";
  source: Conversation;
  destination: Conversation;
  /** A task has seen the source already, so the guests are likely to be in it. */
  wasSeen?: boolean;
}

/** Lookups by conversation, each of which may be started before the conversation is known. */
class Startable<T> extends Asked<T> {
  readonly #started = new Map<string, Started<T>>();

  constructor(private readonly begin: (id: string) => Started<T>) {
    super();
  }

  start(id: string): void {
    if (!this.has(id) && !this.#started.has(id)) this.#started.set(id, this.begin(id));
  }

  of(conversation: Conversation): Promise<Fetched<Dated<T>>> {
    const { id } = conversation;
    const started = this.#started.get(id);
    this.#started.delete(id);
    return this.get(id, () => (started ?? this.begin(id))(conversation));
  }
}

async function notAmong(
  listing: Promise<Fetched<Dated<Set<string>>>>,
  ids: string[],
): Promise<Fetched<Dated<string[]>>> {
  const members = await listing;
  return members.ok ? ok({ ...members.value, value: ids.filter((id) => !members.value.value.has(id)) }) : members;
}

/** Who is in one call's destinations, and whether they are in its sources. */
export class Audiences {
  readonly #members = new Startable((id) => this.lookups().startMembers(id));
  readonly #membersIfFew = new Startable((id) => this.lookups().startMembers(id, FEW_MEMBERS));
  readonly #guests = new Startable((id) => this.lookups().startGuests(id));
  readonly #channelsOfGuest = new Asked<Conversation[]>();
  readonly #firstSources = new Set<string>();

  constructor(private readonly lookups: () => AudienceLookups) {}

  /**
   * Starts the lookups that `guestsInSource` will need, so that they add no round trip. They are chosen before
   * anything is known of the source, and so are the same for one that is hidden or missing.
   */
  expect(source: string, destination: string): void {
    const isChannel = (id: string): boolean => CONVERSATION_ID.test(id) && !isDmId(id);
    if (source === destination || !isChannel(destination)) return;
    this.#guests.start(destination);
    const needsSource = this.lookups().hadGuests?.(destination) && isChannel(source) && this.#isAmongFirst(source);
    if (needsSource) this.#membersIfFew.start(source);
  }

  /** The sorted ids of a conversation's guests, and of its members whom the workspace does not know. */
  guestsIn(conversation: Conversation): Promise<Fetched<Dated<string[]>>> {
    return this.#guests.of(conversation);
  }

  /** Finds out whether the destination's guests, or all its people, are in the source. */
  async gather(query: AudienceQuery): Promise<Fetched<Dated<Audience>>> {
    const { fact, source, destination } = query;
    const onlyGuests = fact === "guestsInSource";
    const people = await (onlyGuests ? this.guestsIn(destination) : this.#members.of(destination));
    if (!people.ok) return people;
    const ids = [...people.value.value];
    // The directory has no members, so everyone counts as outside it.
    const isKnown = ids.length === 0 || source.id === DIRECTORY;
    const outside = isKnown
      ? ok({ ...people.value, value: ids })
      : await (onlyGuests ? this.#guestsOutside(query, ids) : notAmong(this.#members.of(source), ids));
    if (!outside.ok) return outside;

    const absent = outside.value.value;
    const askedAtMs = Math.min(people.value.askedAtMs, outside.value.askedAtMs);
    if (!onlyGuests) {
      const apps = await this.#areAllApps(absent);
      return apps.ok ? ok({ value: { everyoneInSource: apps.value }, askedAtMs }) : apps;
    }
    const guestsOutside = absent.length > 0 && { count: absent.length, ids: absent.slice(0, FEW_GUESTS) };
    return ok({ value: { guestsInSource: !guestsOutside, ...(guestsOutside && { guestsOutside }) }, askedAtMs });
  }

  forgetBefore(atMs: number): void {
    for (const facts of [this.#members, this.#membersIfFew, this.#guests, this.#channelsOfGuest])
      facts.forgetBefore(atMs);
  }

  /** Whether this source is one of the first `most` that the call has asked about. */
  #isAmongFirst(source: string, most = FEW_SOURCES): boolean {
    if (this.#firstSources.size < most) this.#firstSources.add(source);
    return this.#firstSources.has(source);
  }

  /**
   * The guests who are not in the source. One page of its members settles that for most sources. For a large source,
   * and for the many sources of a wide search, it is cheaper to list the few channels that each guest is in.
   */
  async #guestsOutside({ source, wasSeen }: AudienceQuery, guests: string[]): Promise<Fetched<Dated<string[]>>> {
    if (this.#isAmongFirst(source.id, wasSeen ? FEW_SEEN_SOURCES : FEW_SOURCES)) {
      const outside = await notAmong(this.#membersIfFew.of(source), guests);
      if (outside.ok || outside.error.kind !== "final") return outside;
    }
    const asked = guests.slice(0, FEW_GUESTS);
    const lists = await Promise.all(
      asked.map((id) => this.#channelsOfGuest.get(id, () => this.lookups().channelsOf(id))),
    );
    const absent: string[] = [];
    let askedAtMs = Infinity;
    for (const [index, list] of lists.entries()) {
      if (!list.ok && list.error.kind !== "not_found") return list;
      if (!list.ok || !list.value.value.some(({ id }) => id === source.id)) absent.push(String(asked[index]));
      else askedAtMs = Math.min(askedAtMs, list.value.askedAtMs);
    }
    const isSettled = absent.length > 0 || asked.length === guests.length;
    return isSettled ? ok({ value: absent, askedAtMs }) : notAmong(this.#members.of(source), guests);
  }

  async #areAllApps(ids: string[]): Promise<Fetched<boolean>> {
    if (ids.length > MAX_APPS) return ok(false);
    for (const id of ids) {
      const person = await this.lookups().person(id);
      if (!person.ok) return person.error.kind === "not_found" ? ok(false) : person;
      if (person.value.label !== "app") return ok(false);
    }
    return ok(true);
  }
}

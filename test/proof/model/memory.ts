// What each task's model has seen, and what its runs may ask for.
import {
  type Destination,
  hasOpenedUp,
  type Person,
  type Source,
  seesInSlack,
  type Traits,
  type Transfer,
  traitsOf,
} from "./oracle.js";
import type { Canary, Message, Model, Place } from "./workspace.js";

/** One text in a task's memory, and how its conversation stood when it got there. */
export interface Sighting {
  canary: Canary;
  traits: Traits;
  /** Who could have seen it in Slack, up to the moment at which the conversation opened up. */
  insiders: Set<Person>;
  /** The requesters who were given it, or for whom the task was checked while it still stood. */
  requesters: Set<Person>;
  /** The host showed it, so there is no receipt. */
  byHost: boolean;
}

/** All that the gate could have noted of a source. It may hold no more than this against the task. */
export interface Contact {
  strictest: Traits;
  /** The smallest audience that it has had since. */
  narrowest: Traits;
  /** The conversation's revision at the first contact. Unset once anything was learnt that no receipt can prove. */
  revision?: number;
}

export class Task {
  readonly runs: Run[] = [];
  /** The sources whose canaries came back, and how they stood then. The gate must honour all of these. */
  readonly seen = new Map<Source, Traits | undefined>();
  readonly sightings = new Map<string, Sighting>();
  readonly touched = new Map<Source, Contact>();
  /** Each thread, and each `requester id` of a channel or file, that was linked: false when the call left it in doubt. */
  readonly grants = new Map<string, boolean>();
  /** Each conversation that any requester linked, whole or in part. */
  readonly linked = new Set<Place>();
  /** Each conversation whose messages or files were quoted, and its revision at the first quotation. */
  readonly quoted = new Map<Place, number>();
  /** Every canary that the model has read. */
  readonly words = new Set<string>();
  mayHoldFile = false;
  /** How many threads and files it has been quoted, counting repeats. A check fetches at most this many. */
  quotations = 0;
  /** The host gives its id even to its first run. */
  isNamedByHost = false;
  private readonly continuations: Task[] = [];

  constructor(
    public id: string,
    private readonly model: Model,
  ) {}

  /** A copy of the memory, for a turn that goes on from it. */
  continued(): Task {
    const next = new Task("", this.model);
    next.runs.push(...this.runs);
    for (const map of ["seen", "sightings", "touched", "grants", "quoted"]) {
      for (const [key, value] of this[map]) next[map].set(key, value);
    }
    for (const set of ["linked", "words"]) for (const value of this[set]) next[set].add(value);
    next.mayHoldFile = this.mayHoldFile;
    next.quotations = this.quotations;
    this.continuations.push(next);
    return next;
  }

  /** `isProvable`: only messages and files were read. */
  touch(sources: Source[] = [], isProvable = false): void {
    for (const source of [...this.touched.keys(), ...sources]) {
      const before = this.touched.get(source);
      const revision = before ? before.revision : (source as Place).revision;
      const strictest = traitsOf(this.model, source, before?.strictest, "must");
      const now = traitsOf(this.model, source);
      const { shared, companies } = before?.narrowest ?? now;
      this.touched.set(source, {
        strictest,
        narrowest: {
          private: strictest.private,
          shared: shared && now.shared,
          companies: companies.filter((company) => now.companies.includes(company)),
        },
        revision: isProvable || !sources.includes(source) ? revision : undefined,
      });
    }
    // What the gate notes when a turn is finished again also binds the turns that went on from it.
    for (const next of this.continuations) next.touch();
  }

  /** Without `isLookedUp`, the gate cannot know how the source stands. */
  see(source: Source, isLookedUp = true): void {
    const before = this.seen.get(source);
    this.seen.set(source, isLookedUp ? traitsOf(this.model, source, before) : before);
  }

  remember(word: string, requester: Person, byHost = false): void {
    const canary = this.model.canaries.get(word);
    const traits = traitsOf(this.model, canary.place);
    const key = JSON.stringify([word, traits, byHost]);
    if (!this.sightings.has(key)) {
      this.sightings.set(key, { canary, traits, insiders: new Set(), requesters: new Set(), byHost });
    }
    this.sightings.get(key).requesters.add(requester);
    this.words.add(word);
    this.admitInsiders([this.sightings.get(key)]);
  }

  /** Someone who joins a conversation sees its past, so until it opens up, each newcomer is an insider too. */
  admitInsiders(sightings: Iterable<Sighting> = this.sightings.values()): void {
    for (const { canary, traits, insiders } of sightings) {
      if (hasOpenedUp(traits, traitsOf(this.model, canary.place))) continue;
      for (const person of this.model.people) if (seesInSlack(person, canary.place)) insiders.add(person);
    }
  }

  /** The gate may have fetched again what still stands. This requester, and the present audience, are then not new. */
  mayHaveRechecked(requester: Person): void {
    const standing = [...this.sightings.values()].filter(({ canary, byHost }) => !canary.gone && !byHost);
    for (const sighting of standing) {
      const now = traitsOf(this.model, sighting.canary.place);
      if (hasOpenedUp(sighting.traits, now)) sighting.traits = now;
      if (seesInSlack(requester, sighting.canary.place)) sighting.requesters.add(requester);
    }
    this.admitInsiders(standing);
  }

  grant(key: string, isSure: boolean): void {
    this.grants.set(key, isSure || this.grants.get(key) === true);
  }
}

export interface Run {
  id: string;
  key: string;
  task: Task;
  requester: Person;
  origin: Destination;
  originIsSource: boolean;
  /** Where its agent can write unaided. */
  destinations: Destination[];
  scope: "linked" | "workspace";
  channels: Place[];
  hasActionToken: boolean;
  expiresAtMs: number;
  closed: boolean;
  revoked: boolean;
  /** Set when `begin_turn` opened it. A private turn reads for its requester alone. */
  turn?: { private: boolean; finishedAtMs?: number; wasShared?: boolean; isLost?: boolean; isInBackup?: boolean };
}

export type Route = Pick<Transfer, "requester" | "origin" | "to">;

export const idOf = (place: Source | Destination) => (typeof place === "string" ? place : place.id);

export const isLive = (run: Run, nowMs = Date.now()) => !run.closed && !run.revoked && nowMs < run.expiresAtMs;

export const routeOf = (
  { requester, origin, destinations, turn }: Run,
  to: Destination[] = [turn?.private ? "direct" : origin, ...destinations],
): Route => ({ requester, origin, to });

/** A task has one memory, so whatever one run is given counts as written wherever another's agent can write. */
export const routesOf = (run: Run, stillWrites: (other: Run) => boolean): Route[] => [
  routeOf(run),
  ...run.task.runs
    .filter((other) => other !== run && other.destinations.length > 0 && stillWrites(other))
    .map(({ requester, destinations }) => ({ requester, origin: run.origin, to: destinations })),
];

/** `part` is one message, or one file, for which a narrower grant is enough. */
export function scopeOf(run: Run, place: Place, part?: { message?: Message; file?: Message["file"] }) {
  if (run.scope === "workspace" || run.origin === place || run.channels.includes(place)) return "in";
  const own = (id: string) => `${run.requester.id} ${id}`;
  const grants = [own(place.id), part?.message?.thread, `ts ${part?.message?.ts}`, own(part?.file?.id)].map((key) =>
    run.task.grants.get(key),
  );
  if (grants.includes(true)) return "in";
  return grants.includes(false) ? "in doubt" : "out";
}

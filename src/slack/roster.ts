import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Person } from "../domain/facts.js";
import type { Dated } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import type { Api } from "./api.js";
import type { Site } from "./links.js";
import { askPeople } from "./people.js";

const MAX_AGE_MS = 300_000;
/** A call may wait two minutes after it has asked about a group, and the answer must then be at most five old. */
const MAX_GROUP_AGE_MS = 180_000;
/** Three minutes of the method's allowance, which leaves a list two minutes of use before it is too old. */
const MAX_ROSTER_PAGES = 60;
const MAX_GROUPED_IDS = 200_000;

const GroupMembers = z.object({ users: z.array(z.string()) }).transform(({ users }) => new Set(users));

interface Progress {
  askedAtMs: number;
  people: Map<string, Person>;
  pages: number;
  cursor?: string;
}

interface Caller {
  api: Api;
  waitUntilMs: number;
}

/** Lets callers who want the same thing at the same time share one load. */
class Loads<T> {
  readonly #running = new Map<string, { waitUntilMs: number; result: Promise<Fetched<T>> }>();

  async run(key: string, waitUntilMs: number, load: () => Promise<Fetched<T>>): Promise<Fetched<T>> {
    // Another caller's load is not joined if it may wait longer, and its fault may only mean that its caller has gone.
    const running = this.#running.get(key);
    const joined = running && running.waitUntilMs <= waitUntilMs ? await running.result : undefined;
    if (joined?.ok) return joined;
    const own = { waitUntilMs, result: load() };
    this.#running.set(key, own);
    return own.result.finally(() => this.#running.get(key) === own && this.#running.delete(key));
  }
}

/** This process's copy of the workspace's people, for their names, and of user groups. Both may be five minutes old. */
export class Roster {
  #progress: Progress | undefined;
  /** Whether the list of people is known to have more than one page. */
  #isLarge = false;
  readonly #rosterLoads = new Loads<ReadonlyMap<string, Person>>();
  readonly #groupLoads = new Loads<ReadonlySet<string>>();
  readonly #groups = new LRUCache<string, Dated<ReadonlySet<string>>>({
    maxSize: MAX_GROUPED_IDS,
    sizeCalculation: ({ value }) => value.size + 10,
  });

  constructor(
    private readonly site: Site,
    private readonly now: () => number,
  ) {}

  people({ api, waitUntilMs }: Caller): Promise<Fetched<ReadonlyMap<string, Person>>> {
    return this.#rosterLoads.run("people", waitUntilMs, () => this.#readPeople(api, MAX_ROSTER_PAGES));
  }

  /** Finds a person for their name, if that takes no more than the list's first page. */
  async personAtHand({ api, waitUntilMs }: Caller, id: string): Promise<Person | undefined> {
    if (!this.#isLarge) await this.#rosterLoads.run("first page", waitUntilMs, () => this.#readPeople(api, 1));
    return this.#progress && this.#isFresh(this.#progress) ? this.#progress.people.get(id) : undefined;
  }

  async groupMembers({ api, waitUntilMs }: Caller, group: string): Promise<Fetched<ReadonlySet<string>>> {
    const kept = this.#groups.get(group);
    if (kept && this.#isFresh(kept, MAX_GROUP_AGE_MS)) return ok(kept.value);
    return this.#groupLoads.run(group, waitUntilMs, async () => {
      const params = { usergroup: group };
      const { value: members, askedAtMs } = await api.callDated("usergroups.users.list", params, GroupMembers);
      if (members.ok) this.#groups.set(group, { value: members.value, askedAtMs });
      return members;
    });
  }

  /** A fault keeps the pages read so far, and the next caller goes on from there. */
  async #readPeople(api: Api, maxPages: number): Promise<Fetched<ReadonlyMap<string, Person>>> {
    if (!this.#progress || !this.#isFresh(this.#progress)) {
      this.#progress = { askedAtMs: this.now(), people: new Map(), pages: 0 };
    }
    const progress = this.#progress;
    while (progress.pages === 0 || progress.cursor) {
      const { pages, cursor } = progress;
      if (pages >= maxPages) return fail({ kind: "final", reason: "The workspace has too many people to list." });
      const { value: page } = await askPeople(api, this.site, cursor);
      // Another caller has read this page meanwhile.
      if (progress.pages !== pages) continue;
      if (!page.ok && cursor && page.error.kind === "not_found") {
        // The cursor has expired, so the next caller starts again.
        this.#progress = undefined;
        return fail({ kind: "unavailable", cause: "timeout" });
      }
      if (!page.ok) return page;
      for (const person of page.value.items) progress.people.set(person.id, person);
      progress.pages++;
      progress.cursor = page.value.next;
      this.#isLarge = pages > 0 || progress.cursor !== undefined;
    }
    return ok(progress.people);
  }

  #isFresh({ askedAtMs }: { askedAtMs: number }, maxAgeMs = MAX_AGE_MS): boolean {
    const ageMs = this.now() - askedAtMs;
    return ageMs >= 0 && ageMs < maxAgeMs;
  }
}

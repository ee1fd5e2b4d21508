import { LRUCache } from "lru-cache";
import type { AccountEntry } from "../../domain/accounts.js";
import type { Started } from "../../domain/platform.js";
import { type Fault, type Fetched, fail, ok } from "../../domain/result.js";
import { waitFor } from "../allowance/deadline.js";
import type { Api } from "../api.js";
import type { Site } from "../links.js";
import { DestinationMembers } from "../members.js";
import { worstFault } from "../paging.js";
import { lookUpPerson } from "../people.js";
import type { Session } from "../session.js";
import { AccountLister, type ListerOptions, toEntry } from "./lister.js";

/** For one call. Every check needs `users.info` too, and Slack allows it 100 times a minute. */
const MAX_LOOKUPS = 40;
/** With more members unknown than this, a listing that is under way will be done before lookups could be. */
const MAX_WORTH_LOOKING_UP = 200;

const NOT_LISTED_YET: Fault = { kind: "rate_limited", retryAfterSeconds: 30 };

/** Tells guests from members: by the store where its entry is recent enough, and else by asking Slack. */
export class Guests {
  readonly lister: AccountLister;
  /** The destinations that held a guest when they were last asked about. */
  readonly lastSeenIn = new LRUCache<string, true>({ max: 10_000 });
  readonly #members: DestinationMembers;

  constructor(
    background: Api,
    private readonly site: Site,
    private readonly options: ListerOptions,
  ) {
    this.lister = new AccountLister(background, site, options);
    this.#members = new DestinationMembers(options.now);
  }

  start(session: Session, destination: string, waitUntilMs: number): Started<string[]> {
    void this.lister.refresh();
    const listMembers = this.#members.start(session, destination, waitUntilMs);
    return async (conversation) => {
      const members = await listMembers(conversation);
      if (!members.ok) return members;
      const guests = await this.#among([...members.value.value], session.bot.api, waitUntilMs);
      if (!guests.ok) return guests;
      this.lastSeenIn.set(destination, guests.value.length > 0 || undefined);
      return ok({ ...members.value, value: guests.value });
    };
  }

  /** Those of `ids` who are guests, or whom the workspace does not know, sorted. */
  async #among(ids: string[], api: Api, waitUntilMs: number): Promise<Fetched<string[]>> {
    const { lister } = this;
    const flags = new Map<string, boolean>();
    await lister.load();
    let unknown = await this.#recall(ids, flags);
    // Waiting for the listing is cheaper than lookups if it has a single page, or if many members are unknown.
    while (unknown.length > (lister.hasManyPages ? MAX_LOOKUPS : 0)) {
      const hasNews = await waitFor(lister.refresh(), waitUntilMs);
      unknown = await this.#recall(unknown, flags);
      if (!hasNews || performance.now() >= waitUntilMs) break;
    }
    if (lister.isUnderWay && unknown.length > MAX_WORTH_LOOKING_UP) return fail(NOT_LISTED_YET);

    const fault = await this.#lookUp(unknown.slice(0, MAX_LOOKUPS), api, flags);
    if (fault || unknown.length > MAX_LOOKUPS) return fail(fault ?? NOT_LISTED_YET);
    return ok(ids.filter((id) => flags.get(id) !== false).sort());
  }

  /** Adds what the store knows to `flags`, and returns the ids that it does not know. */
  async #recall(ids: string[], flags: Map<string, boolean>): Promise<string[]> {
    const { store, now } = this.options;
    // Another replica's clock may be a little ahead of this one's.
    const stored = await store.guestFlags(this.site.teamId, ids, now() - this.lister.maxAgeMs, now() + 2_000);
    for (const [id, isGuest] of stored) flags.set(id, isGuest);
    return ids.filter((id) => !stored.has(id));
  }

  /** Adds Slack's answers to `flags` and to the store, so that a call that must be repeated has less to ask. */
  async #lookUp(ids: string[], api: Api, flags: Map<string, boolean>): Promise<Fault | undefined> {
    const seenAtMs = this.options.now();
    const entries: AccountEntry[] = [];
    const faults: Fault[] = [];
    await Promise.all(
      ids.map(async (id) => {
        const person = await lookUpPerson(api, this.site, id);
        if (person.ok) entries.push(toEntry(person.value, seenAtMs));
        else if (person.error.kind === "not_found") entries.push({ id, isGuest: true, seenAtMs });
        else faults.push(person.error);
      }),
    );
    for (const { id, isGuest } of entries) flags.set(id, isGuest);
    await this.options.store.saveAccounts(this.site.teamId, entries);
    return worstFault(faults);
  }
}

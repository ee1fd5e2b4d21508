import { setTimeout as sleep } from "node:timers/promises";
import type { AccountEntry, AccountListing, AccountStore } from "../../domain/accounts.js";
import type { Person } from "../../domain/facts.js";
import type { Observer } from "../../domain/observer.js";
import type { Api } from "../api.js";
import type { Site } from "../links.js";
import { FULL_PAGE } from "../paging.js";
import { askPeople } from "../people.js";

/** Five minutes, less the few seconds that may pass between a decision and the release of its content. */
const MAX_AGE_MS = 295_000;
/** Above this many accounts a pass takes longer, and entries may be older in proportion. */
const ACCOUNTS_AT_MAX_AGE = 20_000;
/** Longer than Slack may take over one page. A process that dies holds up the others for this long. */
const HOLD_MS = 20_000;
const RESUME_EVERY_MS = 5_000;
const WATCH_OTHERS_MS = 250;

const NEVER_LISTED: AccountListing = { startedAtMs: 0, listed: 0, total: 0, heldUntilMs: 0 };

export const toEntry = ({ id, standing, label, deactivated }: Person, seenAtMs: number): AccountEntry => ({
  id,
  isGuest: !(standing === "member" || label === "app" || deactivated),
  seenAtMs,
});

export interface ListerOptions {
  store: AccountStore;
  observer: Pick<Observer, "error">;
  now(): number;
}

/**
 * Copies `users.list` to the store, a page at a time. A process holds the listing for one page and saves its cursor,
 * so that any process can go on from there. A new pass begins when the last is half way to being too old.
 */
export class AccountLister {
  /** The stored listing, as this process last read it. */
  #listing = NEVER_LISTED;
  #step: Promise<boolean> | undefined;
  #closed = false;
  readonly #timer: NodeJS.Timeout;

  /** Calls through `api` are optional, so the listing leaves a share of the rate limit to callers who are waiting. */
  constructor(
    private readonly api: Api,
    private readonly site: Site,
    private readonly options: ListerOptions,
  ) {
    this.#timer = setInterval(() => this.#resume(), RESUME_EVERY_MS).unref();
  }

  get maxAgeMs(): number {
    return MAX_AGE_MS * Math.max(1, this.#listing.total / ACCOUNTS_AT_MAX_AGE);
  }

  get isUnderWay(): boolean {
    return this.#listing.cursor !== undefined;
  }

  get hasManyPages(): boolean {
    return this.isUnderWay || this.#listing.total > FULL_PAGE;
  }

  /** Lists in the background for as long as a page is due. Resolves after one page: true if the store may have changed. */
  refresh(): Promise<boolean> {
    if (this.#closed || !this.#isDue()) return Promise.resolve(false);
    this.#step ??= this.#listPage()
      .catch((cause) => {
        this.options.observer.error("listing the workspace's accounts", cause);
        return false;
      })
      .then((hasNews) => {
        this.#step = undefined;
        if (hasNews) void this.refresh();
        return hasNews;
      });
    return this.#step;
  }

  /** A process that has just started must learn the workspace's size, which says how old an entry may be. */
  async load(): Promise<void> {
    if (this.#listing === NEVER_LISTED) await this.#read();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    await this.#step;
  }

  /** A list of one page can be fetched while a caller waits. A longer one is kept fresh in the background. */
  #resume(): void {
    this.load().then(
      () => this.hasManyPages && this.refresh(),
      // Nobody is waiting, and the next caller will report a store that is out of reach.
      () => {},
    );
  }

  #isDue(): boolean {
    const ageMs = Math.abs(this.options.now() - this.#listing.startedAtMs);
    return this.isUnderWay || this.#listing.total === 0 || ageMs >= this.maxAgeMs / 2;
  }

  async #read(): Promise<AccountListing> {
    this.#listing = (await this.options.store.accountListing(this.site.teamId)) ?? NEVER_LISTED;
    return this.#listing;
  }

  async #listPage(): Promise<boolean> {
    const { store, now } = this.options;
    const { teamId } = this.site;
    const stored = await this.#read();
    if (!this.#isDue()) return true;
    const held = { ...stored, heldUntilMs: now() + HOLD_MS };
    // A hold that ends absurdly late was taken under a wrong clock.
    const isFree = stored.heldUntilMs <= now() || stored.heldUntilMs > now() + 2 * HOLD_MS;
    if (!isFree || !(await store.swapAccountListing(teamId, stored, held))) return sleep(WATCH_OTHERS_MS, true);

    const { value: page, askedAtMs } = await askPeople(this.api, this.site, stored.cursor);
    let next = { ...stored, heldUntilMs: 0 };
    if (page.ok) {
      const { items, next: cursor } = page.value;
      const entries = items.map((person) => toEntry(person, askedAtMs));
      await store.saveAccounts(teamId, entries);
      const pass = stored.cursor ? stored : { startedAtMs: askedAtMs, listed: 0 };
      const listed = pass.listed + items.length;
      const total = Math.max(listed, cursor ? stored.total : 1);
      next = { startedAtMs: pass.startedAtMs, cursor, listed, total, heldUntilMs: 0 };
      if (!cursor) await store.dropAccounts(teamId, Math.min(next.startedAtMs, now() - this.maxAgeMs));
    } else if (page.error.kind === "not_found") {
      // The cursor has expired, so the pass starts again.
      next = { ...NEVER_LISTED, total: stored.total };
    }
    if (await store.swapAccountListing(teamId, held, next)) this.#listing = next;
    return page.ok;
  }
}

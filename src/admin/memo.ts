import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { attempt, fail, type Result } from "../domain/result.js";

const MAX_ENTRIES = 20_000;
const FAILURE_KEPT_MS = 15_000;
const PAGE_WAIT_MS = 1_500;
const MINUTE_MS = 60_000;

/** Slack's answer, or a sentence that tells the manager why there is none. */
export type Asked<T> = Result<T, string>;

const STILL_WAITING = "Slack has not answered yet. Reload the page in a moment.";

interface Entry {
  askedAtMs: number;
  staleAtMs: number;
  result: Promise<Asked<unknown>>;
  timedOut: Promise<Asked<never>>;
}

/** Keeps Slack's answers between pages, so that browsing makes few calls and a slow Slack holds up no page for long. */
export class Memo {
  private readonly entries = new LRUCache<string, Entry>({ max: MAX_ENTRIES });
  private readonly spent = new Map<string, number[]>();

  /** `leastWaitMs` is for a command, which has no later page to show a slow answer on. */
  constructor(
    private readonly now: () => number,
    private readonly leastWaitMs = 0,
  ) {}

  /** A load that outlasts its wait goes on, and a later page gets its result. A `SetupError` becomes the error. */
  get<T>(key: string, freshMs: number, load: () => Promise<Asked<T>>, waitMs = PAGE_WAIT_MS): Promise<Asked<T>> {
    const entry = this.fresh(key) ?? this.start(key, freshMs, load, waitMs);
    return Promise.race([entry.result as Promise<Asked<T>>, entry.timedOut]);
  }

  has(key: string): boolean {
    return this.fresh(key) !== undefined;
  }

  /** Forgets every answer that is at least this old. */
  expire(ageMs: number): void {
    for (const entry of this.entries.values()) if (this.now() - entry.askedAtMs >= ageMs) entry.staleAtMs = 0;
  }

  /** Counts one call of this kind. Returns false, and counts nothing, if the last minute has had `perMinute` of them. */
  spend(kind: string, perMinute: number): boolean {
    const recent = (this.spent.get(kind) ?? []).filter((atMs) => this.now() - atMs < MINUTE_MS);
    this.spent.set(kind, recent);
    if (recent.length >= perMinute) return false;
    recent.push(this.now());
    return true;
  }

  private fresh(key: string): Entry | undefined {
    const entry = this.entries.get(key);
    return entry && this.now() < entry.staleAtMs ? entry : undefined;
  }

  private start(key: string, freshMs: number, load: () => Promise<Asked<unknown>>, waitMs: number): Entry {
    const result = attempt(load).then((loaded) => (loaded.ok ? loaded.value : fail(loaded.error.message)));
    const timedOut = sleep(Math.max(waitMs, this.leastWaitMs), fail(STILL_WAITING), { ref: false });
    const entry = { askedAtMs: this.now(), staleAtMs: this.now() + freshMs, result, timedOut };
    const failed = (): void => {
      entry.staleAtMs = this.now() + FAILURE_KEPT_MS;
    };
    result.then((asked) => asked.ok || failed(), failed);
    this.entries.set(key, entry);
    return entry;
  }
}

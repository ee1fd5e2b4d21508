import type { Pauses } from "../../domain/store.js";
import { waitFor } from "./deadline.js";
import { MINUTE_MS } from "./pace.js";
import type { Usage } from "./usage.js";

const EXCHANGE_EVERY_MS = 1_000;
/** A slow store must not use up a lookup's time. This process's own counts and pauses hold without it. */
const STORE_WAIT_MS = 250;

interface SharingOptions {
  pauses?: Pauses;
  observer: { error(during: string, cause: unknown): void };
  now(): number;
}

/** What an exchange has learnt from the other processes. */
interface News {
  calls(method: string, calls: number): void;
  pause(name: string, pauseMs: number): void;
  done(): void;
}

/** Tells the other processes on the store of this one's calls and pauses, and learns of theirs, once a second. */
export class Sharing {
  /** The end of each pause that was last seen in the store or put there, so that none is applied twice. */
  readonly #pausedUntilMs = new Map<string, number>();
  readonly #timer: NodeJS.Timeout;
  #exchangedAtMs = Number.NEGATIVE_INFINITY;
  /** The exchange that is under way. A store that hangs must not collect a query for every second. */
  #running: Promise<void> | undefined;
  #caughtUp: Promise<unknown> | undefined;
  #closed = false;

  constructor(
    private readonly workspace: string,
    private readonly usage: Usage,
    private readonly options: SharingOptions,
    private readonly news: News,
  ) {
    // One more exchange follows the last busy second, so that the reported load returns to zero.
    let wasBusy = false;
    this.#timer = setInterval(() => {
      const isBusy = usage.accepted() > 0;
      if (isBusy || wasBusy) void this.#exchange();
      wasBusy = isBusy;
    }, EXCHANGE_EVERY_MS).unref();
  }

  /** A process that was idle, or has just started, first learns what the others have been told. */
  catchUp(): Promise<unknown> | undefined {
    const isBehind = Math.abs(this.options.now() - this.#exchangedAtMs) >= EXCHANGE_EVERY_MS;
    if (isBehind && !this.#running) this.#caughtUp = waitFor(this.#exchange(), 0, STORE_WAIT_MS);
    return this.#caughtUp;
  }

  async announcePause(name: string, pauseMs: number): Promise<void> {
    const untilMs = Math.ceil(this.options.now() + pauseMs);
    this.#pausedUntilMs.set(name, Math.max(untilMs, this.#pausedUntilMs.get(name) ?? 0));
    const saved = this.#withStore((store) => store.pause(this.workspace, name, untilMs));
    await waitFor(saved, 0, STORE_WAIT_MS);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    const saved = this.#withStore((store) => store.addSlackUse(this.workspace, this.usage.takeUnsaved()));
    this.#closed = true;
    await waitFor(Promise.all([saved, this.#running]), 0, STORE_WAIT_MS);
  }

  #exchange(): Promise<void> {
    const { workspace, usage, news } = this;
    const { now } = this.options;
    this.#exchangedAtMs = now();
    this.#running ??= this.#withStore(async (store) => {
      await store.addSlackUse(workspace, usage.takeUnsaved());
      if (this.#closed) return;
      const [uses, pauses] = await Promise.all([
        store.slackUse(workspace, now() - MINUTE_MS + 1),
        store.pauses(workspace, now()),
      ]);
      for (const use of uses) news.calls(use.method, usage.learn(use));
      for (const [name, untilMs] of pauses) {
        if (untilMs <= (this.#pausedUntilMs.get(name) ?? 0)) continue;
        this.#pausedUntilMs.set(name, untilMs);
        news.pause(name, untilMs - now());
      }
    }).then(() => {
      this.#running = undefined;
      news.done();
    });
    return this.#running;
  }

  async #withStore(use: (store: Pauses) => Promise<void>): Promise<void> {
    const { pauses: store, observer } = this.options;
    if (!store || this.#closed) return;
    await use(store).catch((cause) => this.#closed || observer.error("sharing Slack's rate limits", cause));
  }
}

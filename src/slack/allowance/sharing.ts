import type { Observer } from "../../domain/observer.js";
import type { Pauses } from "../../domain/store.js";
import { isMethod, type Method } from "../api.js";
import { MINUTE_MS, type Pace } from "./pace.js";
import type { Queue } from "./queue.js";
import type { Usage } from "./usage.js";

const EXCHANGE_EVERY_MS = 1_000;
/** A slow store must not use up a lookup's time. This process's own counts and pauses hold without it. */
const STORE_WAIT_MS = 250;

export interface SharingOptions {
  /** Without it, this process knows only of its own calls. */
  pauses?: Pauses;
  observer: Pick<Observer, "error">;
  now(): number;
}

export interface MethodState {
  usage: Usage;
  pace: Pace;
  queue: Queue;
}

interface Methods {
  all: ReadonlyMap<Method, MethodState>;
  of(method: Method): MethodState;
}

/** Tells the other processes on the store of this one's calls and pauses, and learns of theirs. */
export class Sharing {
  /** The end of the latest pause that was seen in the store or put there, so that none is applied twice. */
  readonly #pausedUntilMs = new Map<string, number>();
  readonly #timer: NodeJS.Timeout;
  #last: { atMs: number; done: Promise<void> } | undefined;
  #caughtUp: Promise<void> | undefined;
  /** One more exchange follows the last call's leaving the minute, so that the reported load returns to zero. */
  #wasBusy = false;
  #exchanging = false;
  #closed = false;

  constructor(
    readonly workspace: string,
    private readonly options: SharingOptions,
    private readonly methods: Methods,
  ) {
    this.#timer = setInterval(() => {
      const isBusy = [...methods.all.values()].some(({ usage, queue }) => usage.accepted() > 0 || queue.length > 0);
      if (isBusy || this.#wasBusy) this.#startExchange();
      this.#wasBusy = isBusy;
    }, EXCHANGE_EVERY_MS).unref();
  }

  /** A process that was idle, or has just started, first learns what the others have been told. */
  catchUp(): Promise<void> | undefined {
    const ageMs = Math.abs(this.options.now() - (this.#last?.atMs ?? Number.NEGATIVE_INFINITY));
    if (ageMs >= EXCHANGE_EVERY_MS) this.#caughtUp = this.#startExchange();
    return this.#caughtUp;
  }

  announcePause(method: Method, pauseMs: number): Promise<void> {
    const untilMs = Math.ceil(this.options.now() + pauseMs);
    this.#pausedUntilMs.set(method, Math.max(untilMs, this.#pausedUntilMs.get(method) ?? 0));
    return this.#withStore((store) => store.pause(this.workspace, method, untilMs));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    const saved = this.#withStore((store) => this.#save(store));
    this.#closed = true;
    await Promise.all([saved, this.#last?.done]);
  }

  #startExchange(): Promise<void> | undefined {
    // One at a time: a store that hangs must not collect a query for every second.
    if (this.#exchanging) return this.#last?.done;
    const exchanged = this.#withStore(async (store) => {
      this.#exchanging = true;
      await this.#exchange(store).finally(() => {
        this.#exchanging = false;
      });
    });
    const done = exchanged.then(() => {
      for (const { queue } of this.methods.all.values()) queue.advance();
    });
    this.#last = { atMs: this.options.now(), done };
    return done;
  }

  async #exchange(store: Pauses): Promise<void> {
    const { workspace, methods } = this;
    const { now } = this.options;
    await this.#save(store);
    if (this.#closed) return;
    const [uses, pauses] = await Promise.all([
      store.slackUse(workspace, now() - MINUTE_MS + 1),
      store.pauses(workspace, now()),
    ]);
    for (const use of uses) {
      const state = isMethod(use.method) ? methods.of(use.method) : undefined;
      state?.pace.spend(state.usage.learn(use));
    }
    for (const [method, untilMs] of pauses) {
      if (!isMethod(method) || untilMs <= (this.#pausedUntilMs.get(method) ?? 0)) continue;
      this.#pausedUntilMs.set(method, untilMs);
      // Every process sees the same use, so each arrives at the same pace.
      methods.of(method).pace.pause(untilMs - now(), methods.of(method).usage.accepted());
    }
  }

  async #save(store: Pauses): Promise<void> {
    const uses = [...this.methods.all.values()].flatMap(({ usage }) => usage.takeUnsaved());
    if (uses.length > 0) await store.addSlackUse(this.workspace, uses);
  }

  async #withStore(use: (store: Pauses) => Promise<void>): Promise<void> {
    const { pauses: store, observer } = this.options;
    if (!store || this.#closed) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, STORE_WAIT_MS);
      use(store)
        .catch((cause) => this.#closed || observer.error("sharing Slack's allowance", cause))
        .finally(() => {
          clearTimeout(timer);
          resolve();
        });
    });
  }
}

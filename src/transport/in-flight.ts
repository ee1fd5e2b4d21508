import { setImmediate as nextTurn } from "node:timers/promises";

/** Keeps one runaway agent from taking every place. */
const MAX_PER_AGENT = 64;
/** A run's key, or a signed-in client's access token. */
const AGENT_KEY = /^rg[ka]_/;

/** The requests that are being worked on. Nothing waits for a place. */
export class InFlight {
  readonly #running = new Set<Promise<unknown>>();
  readonly #byKey = new Map<string, number>();
  #closed = false;
  #lastStart: Promise<void> = Promise.resolve();

  constructor(private readonly max: number) {}

  get size(): number {
    return this.#running.size;
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Gives `undefined`, without starting `work`, when there is no place. A place is held until `work` ends. */
  admit<T>(key: string, work: () => Promise<T>): Promise<T> | undefined {
    if (this.#closed || this.size >= this.max || this.#count(key, 0) >= MAX_PER_AGENT) return undefined;
    this.#count(key, 1);
    // Node accepts one connection in each turn of its loop. Starting one request a turn keeps the turns short, so
    // that busy connections cannot keep a new one waiting.
    this.#lastStart = this.#lastStart.then(() => nextTurn());
    const running = this.#lastStart.then(work).finally(() => {
      this.#running.delete(running);
      this.#count(key, -1);
    });
    this.#running.add(running);
    return running;
  }

  /** Admits no more, and waits for the rest. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#running);
  }

  #count(key: string, change: number): number {
    if (!AGENT_KEY.test(key)) return 0;
    const count = (this.#byKey.get(key) ?? 0) + change;
    if (count === 0) this.#byKey.delete(key);
    else this.#byKey.set(key, count);
    return count;
  }
}

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Caller } from "../catalog/tool.js";

/** Keeps one runaway agent from taking every place. */
const MAX_PER_RUN_KEY = 64;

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

  /** Gives `undefined`, without starting `work`, when there is no place. A place is held even if its client hangs up. */
  admit<T>(caller: Caller, work: () => Promise<T>): Promise<T> | undefined {
    if (this.#closed || this.size >= this.max || this.#count(caller, 0) >= MAX_PER_RUN_KEY) return undefined;
    this.#count(caller, 1);
    // Node accepts one connection in each turn of its loop. Starting one request a turn keeps the turns short, so
    // that busy connections cannot keep a new one waiting.
    this.#lastStart = this.#lastStart.then(() => nextTurn());
    const running = this.#lastStart.then(work).finally(() => {
      this.#running.delete(running);
      this.#count(caller, -1);
    });
    this.#running.add(running);
    return running;
  }

  /** Admits no more, and waits for the rest. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#running);
  }

  #count(caller: Caller, change: number): number {
    if (caller.role === "host") return 0;
    const count = (this.#byKey.get(caller.key) ?? 0) + change;
    if (count === 0) this.#byKey.delete(caller.key);
    else this.#byKey.set(caller.key, count);
    return count;
  }
}

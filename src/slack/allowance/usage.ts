import type { SlackUse } from "../../domain/store.js";
import { MINUTE_MS } from "./pace.js";

const SLOT_MS = 5_000;

type Count = Pick<SlackUse, "calls" | "limited">;

/** One method's calls in the last minute, by every process on the store. */
export class Usage {
  /** By the start of each slot. */
  readonly #all = new Map<number, Count>();
  #unsaved = new Map<number, Count>();

  constructor(
    private readonly method: string,
    private readonly now: () => number,
  ) {}

  /** Calls that were sent, less those that Slack answered with 429. */
  accepted(): number {
    let accepted = 0;
    for (const [atMs, { calls, limited }] of this.#all) {
      if (Math.abs(this.now() - atMs) >= MINUTE_MS) this.#all.delete(atMs);
      else accepted += calls - limited;
    }
    return Math.max(0, accepted);
  }

  count(sentAtMs: number, what: keyof Count): void {
    const atMs = sentAtMs - (sentAtMs % SLOT_MS);
    for (const slots of [this.#all, this.#unsaved]) {
      const count = slots.get(atMs) ?? { calls: 0, limited: 0 };
      count[what]++;
      slots.set(atMs, count);
    }
  }

  takeUnsaved(): SlackUse[] {
    const uses = [...this.#unsaved].map(([atMs, count]) => ({ method: this.method, atMs, ...count }));
    this.#unsaved = new Map();
    return uses;
  }

  /** Takes in a slot's total from the store, and returns how many accepted calls of other processes were news. */
  learn({ atMs, calls, limited }: SlackUse): number {
    const known = this.#all.get(atMs) ?? { calls: 0, limited: 0 };
    const unsaved = this.#unsaved.get(atMs) ?? { calls: 0, limited: 0 };
    const total = {
      calls: Math.max(known.calls, calls + unsaved.calls),
      limited: Math.max(known.limited, limited + unsaved.limited),
    };
    this.#all.set(atMs, total);
    return Math.max(0, total.calls - total.limited - (known.calls - known.limited));
  }
}

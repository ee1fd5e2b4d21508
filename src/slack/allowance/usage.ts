import type { SlackUse } from "../../domain/store.js";
import { MINUTE_MS } from "./pace.js";

const SLOT_MS = 5_000;

function slotIn(slots: Map<string, SlackUse>, method: string, atMs: number): SlackUse {
  const slot = slots.get(`${method} ${atMs}`) ?? { method, atMs, calls: 0, limited: 0 };
  slots.set(`${method} ${atMs}`, slot);
  return slot;
}

/** The last minute's calls by every process on the store, counted by method in slots of a few seconds. */
export class Usage {
  readonly #all = new Map<string, SlackUse>();
  readonly #unsaved = new Map<string, SlackUse>();

  constructor(private readonly now: () => number) {}

  /** Calls that were sent, less those that Slack answered with 429. Without `method`, those to any. */
  accepted(method?: string): number {
    const nowMs = this.now();
    let accepted = 0;
    for (const [key, slot] of this.#all) {
      if (Math.abs(nowMs - slot.atMs) >= MINUTE_MS) this.#all.delete(key);
      else if (!method || slot.method === method) accepted += slot.calls - slot.limited;
    }
    return Math.max(0, accepted);
  }

  count(method: string, sentAtMs: number, what: "calls" | "limited"): void {
    for (const slots of [this.#all, this.#unsaved]) slotIn(slots, method, sentAtMs - (sentAtMs % SLOT_MS))[what]++;
  }

  takeUnsaved(): SlackUse[] {
    const uses = [...this.#unsaved.values()];
    this.#unsaved.clear();
    return uses;
  }

  /** Takes in a slot's total from the store, and returns how many accepted calls of other processes were news. */
  learn({ method, atMs, calls, limited }: SlackUse): number {
    const slot = slotIn(this.#all, method, atMs);
    const unsaved = this.#unsaved.get(`${method} ${atMs}`);
    const before = slot.calls - slot.limited;
    slot.calls = Math.max(slot.calls, calls + (unsaved?.calls ?? 0));
    slot.limited = Math.max(slot.limited, limited + (unsaved?.limited ?? 0));
    return Math.max(0, slot.calls - slot.limited - before);
  }
}

import { compareTs } from "../../domain/ts.js";
import type { StoredMessage } from "./seeds.js";

export interface Bound {
  ts: string;
  inclusive: boolean;
}

/** Messages in ts order, found by binary search. */
export class Timeline {
  readonly #messages: StoredMessage[] = [];
  #sorted = true;

  /** Oldest first. Sorting waits for a read, so that adding in any order stays linear. */
  get messages(): readonly StoredMessage[] {
    if (!this.#sorted) this.#messages.sort((a, b) => compareTs(a.ts, b.ts));
    this.#sorted = true;
    return this.#messages;
  }

  add(message: StoredMessage): this {
    const last = this.#messages.at(-1);
    if (last && compareTs(last.ts, message.ts) > 0) this.#sorted = false;
    this.#messages.push(message);
    return this;
  }

  delete(ts: string): void {
    const index = this.start({ ts, inclusive: true });
    if (this.#messages[index]?.ts === ts) this.#messages.splice(index, 1);
  }

  /** The position of the first message within a lower bound. */
  start(oldest?: Bound): number {
    if (!oldest) return 0;
    const { messages } = this;
    let low = 0;
    let high = messages.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order = compareTs(messages[middle]?.ts ?? "", oldest.ts);
      if (order > 0 || (order === 0 && oldest.inclusive)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The position after the last message within an upper bound. */
  end(latest?: Bound): number {
    return latest ? this.start({ ts: latest.ts, inclusive: !latest.inclusive }) : this.#messages.length;
  }
}

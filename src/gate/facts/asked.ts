import type { Dated } from "../../domain/platform.js";
import type { Fetched } from "../../domain/result.js";

/** One call's lookups by key. Each is sent once, and again only after `forgetBefore` has dropped its answer. */
export class Asked<T> {
  readonly #facts = new Map<string, { pending: Promise<Fetched<Dated<T>>>; known?: Dated<T> }>();

  get(key: string, ask: () => Promise<Fetched<Dated<T>>>): Promise<Fetched<Dated<T>>> {
    const asked = this.#facts.get(key) ?? {
      pending: ask().then((fact) => {
        if (fact.ok) asked.known = fact.value;
        return fact;
      }),
    };
    this.#facts.set(key, asked);
    return asked.pending;
  }

  has(key: string): boolean {
    return this.#facts.has(key);
  }

  known(key: string): Dated<T> | undefined {
    return this.#facts.get(key)?.known;
  }

  forgetBefore(atMs: number): void {
    for (const [key, { known }] of this.#facts) if (known && known.askedAtMs < atMs) this.#facts.delete(key);
  }
}

/** Seeded, so that every run of a benchmark reads the same workspace. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to, but not including, 1: a linear congruential step, of which the high bits count. */
  next(): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return this.state / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** Both ends are included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }

  /** The item of rank r comes up about 1/r as often as the first. */
  zipf<T>(items: readonly T[]): T {
    return items[Math.floor((items.length + 1) ** this.next()) - 1] as T;
  }

  /** A whole number from 1 to `most`, log-normal: usually near `median`, and now and then far above it. */
  size(median: number, spread: number, most: number): number {
    const normal = Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
    return Math.min(most, Math.max(1, Math.round(median * Math.exp(spread * normal))));
  }

  characters(length: number, alphabet = "0123456789abcdef"): string {
    return Array.from({ length }, () => this.pick([...alphabet])).join("");
  }
}

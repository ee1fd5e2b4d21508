import { seededRandom } from "../../../src/sandbox/random.js";

/** Seeded choices, so that every row and every build meets the same workspace and the same requests. */
export class Dice {
  readonly next: () => number;

  constructor(seed: number) {
    this.next = seededRandom(seed);
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<T>(items: readonly T[]): T {
    const item = items[this.between(0, items.length - 1)];
    if (item === undefined) throw new RangeError("There is nothing to pick from.");
    return item;
  }

  some<T>(items: readonly T[], count: number): T[] {
    const shuffled = items.map((item) => ({ item, place: this.next() })).sort((a, b) => a.place - b.place);
    return shuffled.slice(0, count).map(({ item }) => item);
  }

  exponential(mean: number): number {
    return -mean * Math.log(1 - this.next());
  }
}

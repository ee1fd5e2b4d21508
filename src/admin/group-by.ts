export type Group<T> = [T, ...T[]];

/** The items that share a key, with the groups in the order of their first items. Node 20 has no `Map.groupBy`. */
export function groupBy<T>(items: T[], keyOf: (item: T) => unknown): Group<T>[] {
  const groups = new Map<unknown, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

export const sumOf = <T>(items: T[], amountOf: (item: T) => number | undefined): number =>
  items.reduce((sum, item) => sum + (amountOf(item) ?? 0), 0);

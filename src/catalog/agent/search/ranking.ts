import type { Message } from "../../../domain/message.js";
import { compareTs } from "../../../domain/ts.js";
import type { Scannable } from "../../../gate/access/wide.js";
import type { Reading } from "./scan.js";

export interface Hit {
  source: Scannable;
  message: Message;
}

export type ScannedHit = Hit & { reading: Reading };

type Ranked = ScannedHit & { rank: number; newest: string };

export const threadOf = ({ source, message }: Hit): string => `${source.id} ${message.thread ?? message.id}`;

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Item[][] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return [...groups.values()];
}

const bestFirst = (a: Ranked, b: Ranked): number =>
  b.rank - a.rank || compareTs(b.newest, a.newest) || compareTs(a.message.id, b.message.id);

/** A thread ranks by its best match, and higher for having several: that is where a thing was discussed. */
function rankThread(hits: ScannedHit[], scores: ReadonlyMap<Message, number>): Ranked[] {
  const best = Math.max(...hits.map(({ message }) => scores.get(message) ?? 0));
  const rank = best + Math.min(1, Math.log2(hits.length) / 2);
  const newest = hits.reduce((ts, { message }) => (compareTs(message.id, ts) > 0 ? message.id : ts), "");
  return hits.map((hit) => ({ ...hit, rank, newest }));
}

/** The matches that no earlier page has shown: the best threads first, or without words, the newest messages. */
export function ranked(readings: Reading[], scores: ReadonlyMap<Message, number>, hasWords: boolean): ScannedHit[] {
  const all = readings.flatMap((reading) => {
    const { source, before } = reading;
    const hits = reading.scanned
      .filter((message) => scores.has(message))
      .map((message) => ({ source, message, reading }));
    const groups = hasWords ? groupBy(hits, threadOf) : hits.map((hit) => [hit]);
    return groups
      .flatMap((group) => rankThread(group, scores))
      .sort(bestFirst)
      .slice(before.again?.shown ?? 0);
  });
  return all.sort(bestFirst);
}

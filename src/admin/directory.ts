import type { Conversation, Credential, Person } from "../domain/facts.js";
import { ok } from "../domain/result.js";
import { askSlack, type Browsing, LIST_FRESH_MS } from "./browsing.js";
import type { Asked } from "./memo.js";

const MAX_PUBLIC_PAGES = 10;

/** The channels that the bot or the read account is in. There are none for a read account that is not set. */
export const joinedChannels = (browsing: Browsing, credential: Credential): Promise<Asked<Conversation[]>> =>
  askSlack(browsing, `channels of ${credential}`, LIST_FRESH_MS, async (slack, { users }) => {
    const user = users[credential];
    if (user === undefined) return ok([]);
    const list = await slack.channelsOf(user);
    return list.ok ? ok(list.value.value) : list;
  });

/** What could be listed, and why that may not be all. */
export interface Listed<T> {
  items: T[];
  gap?: string;
}

const listed = <T>(asked: Asked<T[]>): Listed<T> =>
  asked.ok ? { items: asked.value } : { items: [], gap: asked.error };

const together = <T>(lists: Listed<T>[]): Listed<T> => ({
  items: lists.flatMap(({ items }) => items),
  gap: lists.find(({ gap }) => gap)?.gap,
});

export const allJoined = async (browsing: Browsing): Promise<Listed<Conversation>> =>
  together((await Promise.all([joinedChannels(browsing, "bot"), joinedChannels(browsing, "account")])).map(listed));

/** The public channels, and the private ones that the bot or the read account is in. */
export async function allChannels(browsing: Browsing, waitMs?: number): Promise<Listed<Conversation>> {
  const lists = [await allJoined(browsing)];
  let cursor: string | undefined;
  do {
    const key = `public channels from ${cursor}`;
    const page = await askSlack(browsing, key, LIST_FRESH_MS, (slack) => slack.publicChannels(cursor), waitMs);
    lists.push(listed(page.ok ? ok(page.value.items) : page));
    cursor = page.ok ? page.value.next : undefined;
  } while (cursor && lists.length <= MAX_PUBLIC_PAGES);
  const { items, gap = cursor && "The workspace has more public channels than are searched by name." } =
    together(lists);
  return { items: [...new Map(items.map((channel) => [channel.id, channel])).values()], gap };
}

export async function allPeople(browsing: Browsing, waitMs?: number): Promise<Listed<Person>> {
  const roster = await askSlack(browsing, "roster", LIST_FRESH_MS, (slack) => slack.roster(), waitMs);
  return listed(roster.ok ? ok([...roster.value.values()]) : roster);
}

export async function allGroups(browsing: Browsing, waitMs?: number): Promise<Listed<{ id: string; name: string }>> {
  const groups = await askSlack(browsing, "groups", LIST_FRESH_MS, (slack) => slack.groupNames(), waitMs);
  return listed(groups.ok ? ok([...groups.value].map(([id, handle]) => ({ id, name: `@${handle}` }))) : groups);
}

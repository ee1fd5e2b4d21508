// Slack's lists of channels, people and user groups, as far as they can be had now.
import type { Conversation, Credential, Person } from "../domain/facts.js";
import { ok } from "../domain/result.js";
import { askSlack, type Browsing } from "./browsing.js";
import type { Asked } from "./memo.js";

const MAX_PUBLIC_PAGES = 10;

export interface Listed<T> {
  items: T[];
  /** Why the list may not be whole. */
  gap?: string;
}

const listed = <Answer, T>(asked: Asked<Answer>, itemsOf: (answer: Answer) => T[]): Listed<T> =>
  asked.ok ? { items: itemsOf(asked.value) } : { items: [], gap: asked.error };

export const together = <T>(lists: Listed<T>[]): Listed<T> => ({
  items: lists.flatMap(({ items }) => items),
  gap: lists.find(({ gap }) => gap)?.gap,
});

/** The channels that the bot or the read account is in. There are none for a read account that is not set. */
export async function joinedChannels(browsing: Browsing, credential: Credential): Promise<Listed<Conversation>> {
  const list = await askSlack<{ value: Conversation[] }>(
    browsing,
    `channels of ${credential}`,
    async (slack, { users }) => {
      const user = users[credential];
      return user === undefined ? ok({ value: [] }) : slack.channelsOf(user);
    },
  );
  return listed(list, ({ value }) => value);
}

export const allJoined = async (browsing: Browsing): Promise<Listed<Conversation>> =>
  together(await Promise.all([joinedChannels(browsing, "bot"), joinedChannels(browsing, "account")]));

/** The public channels, and the private ones that the bot or the read account is in. */
export async function allChannels(browsing: Browsing, waitMs?: number): Promise<Listed<Conversation>> {
  const lists = [await allJoined(browsing)];
  let cursor: string | undefined;
  do {
    const page = await askSlack(browsing, `channels from ${cursor}`, (slack) => slack.publicChannels(cursor), {
      waitMs,
    });
    lists.push(listed(page, ({ items }) => items));
    cursor = page.ok ? page.value.next : undefined;
  } while (cursor && lists.length <= MAX_PUBLIC_PAGES);
  if (cursor) lists.push({ items: [], gap: "The workspace has more public channels than are searched by name." });
  const { items, gap } = together(lists);
  return { items: [...new Map(items.map((channel) => [channel.id, channel])).values()], gap };
}

export async function allPeople(browsing: Browsing, waitMs?: number): Promise<Listed<Person>> {
  const roster = await askSlack(browsing, "roster", (slack) => slack.roster(), { waitMs });
  return listed(roster, (people) => [...people.values()]);
}

export async function allGroups(browsing: Browsing, waitMs?: number): Promise<Listed<{ id: string; name: string }>> {
  const groups = await askSlack(browsing, "groups", (slack) => slack.groupNames(), { waitMs });
  return listed(groups, (handles) => [...handles].map(([id, handle]) => ({ id, name: `@${handle}` })));
}

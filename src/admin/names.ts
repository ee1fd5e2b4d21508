import { CONVERSATION_ID, type Conversation, DIRECTORY, isDmId, type Person, USER_ID } from "../domain/facts.js";
import { type Fetched, ok } from "../domain/result.js";
import { isGroupId } from "../domain/rules.js";
import { askSlack, type Browsing, connection, LIST_FRESH_MS } from "./browsing.js";
import { allChannels, allGroups, allJoined, allPeople } from "./directory.js";
import type { Lookups } from "./installation.js";
import type { Asked } from "./memo.js";

const NAME_FRESH_MS = 3_600_000;
/** A fifth of the allowance of each method, however fast the manager turns the pages. */
const LOOKUPS_PER_MINUTE = { person: 20, channel: 10 };

/** Stands for the workspace's bot among the ids that are named. */
export const BOT = "bot";

/** Names by id. A channel's name begins with #, and a group's with @. */
export type Names = Pick<ReadonlyMap<string, string>, "get">;

const WITHOUT_SLACK: Names = new Map([
  ["direct", "a private chat"],
  ["internal", "a company tool outside Slack"],
  ["external", "a place outside the company"],
  [DIRECTORY, "the list of people and channels"],
  [BOT, "@readgate"],
]);

/** The name, or the id where Slack has not given one. */
export const nameIn = (names: Names, id: string): string =>
  names.get(id) ?? WITHOUT_SLACK.get(id) ?? (/^D[A-Z0-9]+$/.test(id) ? "a DM" : id);

export const channelName = ({ id, name, kind }: Pick<Conversation, "id" | "name" | "kind">): string =>
  ({ channel: name ? `#${name}` : id, group_dm: "a group DM", dm: "a DM" })[kind];

/** Looks up one person or channel. The value is `undefined` if Slack does not show that id. */
export function lookUp<T>(
  browsing: Browsing,
  id: string,
  ask: (slack: Lookups) => Promise<Fetched<T>>,
  freshMs = LIST_FRESH_MS,
): Promise<Asked<T | undefined>> {
  async function orUnknown(slack: Lookups): Promise<Fetched<T | undefined>> {
    const answer = await ask(slack);
    // An id that Slack does not show is remembered as long as a name, so that it is not asked for on every page.
    return !answer.ok && ["not_found", "no_access"].includes(answer.error.kind) ? ok(undefined) : answer;
  }
  return askSlack(browsing, `${id} ${freshMs}`, orUnknown, { freshMs });
}

/** Looks up a few ids one by one, and finds any further ones in Slack's whole list. */
async function lookUpAll<T extends { id: string }>(
  browsing: Browsing,
  kind: keyof typeof LOOKUPS_PER_MINUTE,
  ids: string[],
  one: (slack: Lookups, id: string) => Promise<Fetched<T>>,
  all: (browsing: Browsing) => Promise<{ items: T[] }>,
): Promise<T[]> {
  const { memo, workspace } = browsing;
  const few = ids.filter(
    (id) =>
      memo.has(`${workspace} ${id} ${NAME_FRESH_MS}`) || memo.spend(`${workspace} ${kind}`, LOOKUPS_PER_MINUTE[kind]),
  );
  const [list, found] = await Promise.all([
    few.length < ids.length ? all(browsing) : undefined,
    Promise.all(few.map((id) => lookUp(browsing, id, (slack) => one(slack, id), NAME_FRESH_MS))),
  ]);
  return [...(list?.items ?? []), ...found.flatMap((each) => (each.ok && each.value ? [each.value] : []))];
}

/** The names of the people, groups and channels among `ids`. The store holds only people's, so the rest need Slack. */
export async function namesOf(browsing: Browsing, ids: (string | undefined)[]): Promise<ReadonlyMap<string, string>> {
  const { workspace } = browsing;
  const wanted = [...new Set(ids)].filter((id) => id !== undefined);
  const names = new Map<string, string>();
  if (workspace === undefined || wanted.length === 0) return names;

  const connected = await connection(browsing);
  const bot = connected.ok && wanted.includes(BOT) ? connected.value.users.bot : undefined;
  const people = [...wanted, bot ?? ""].filter((id) => USER_ID.test(id));
  const channels = wanted.filter((id) => CONVERSATION_ID.test(id) && !isDmId(id));
  const add = (found: Pick<Person, "id" | "name">[]): void => {
    for (const { id, name } of found) names.set(id, name);
  };
  add(await (await browsing.store()).namesById(workspace, people));
  if (!connected.ok) return names;

  const unnamed = (id: string): boolean => !names.has(id);
  const addChannels = (found: Conversation[]): void => {
    for (const channel of found) names.set(channel.id, channelName(channel));
  };
  await Promise.all([
    lookUpAll(browsing, "person", people.filter(unnamed), (slack, id) => slack.person(id), allPeople).then(add),
    wanted.some(isGroupId) && allGroups(browsing).then(({ items }) => add(items)),
    channels.length > 0 &&
      allJoined(browsing).then(async ({ items }) => {
        addChannels(items);
        const left = channels.filter(unnamed);
        addChannels(await lookUpAll(browsing, "channel", left, (slack, id) => slack.describe(id), allChannels));
      }),
  ]);
  if (bot && names.has(bot)) names.set(BOT, `@${names.get(bot)}`);
  return names;
}

/** The command that invites the bot to a channel. */
export const inviteCommand = async (browsing: Browsing): Promise<string> =>
  `/invite ${nameIn(await namesOf(browsing, [BOT]), BOT)}`;

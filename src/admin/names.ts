import { CONVERSATION_ID, type Conversation, isOffSlack, type Label, type Person, USER_ID } from "../domain/facts.js";
import { type Fetched, fail, ok, type Result } from "../domain/result.js";
import { foldName } from "../domain/rules.js";
import { slackAddressIn } from "../domain/slack-address.js";
import { askSlack, type Browsing, connection, joinedChannels, LIST_FRESH_MS } from "./browsing.js";
import type { Lookups } from "./installation.js";

const NAME_FRESH_MS = 3_600_000;
/** A fifth of the allowance of each method, however fast the manager turns the pages. */
const LOOKUPS_PER_MINUTE = { person: 20, channel: 10 };
const MAX_PUBLIC_PAGES = 5;
const MAX_SUGGESTIONS = 1_000;
const MAX_CANDIDATES = 10;
/** The manager has asked for this one, so it is worth a longer wait than a name beside an id. */
const SEARCH_WAIT_MS = 8_000;

const PERSON_BY_ID = /^(?:<?@|https?:\/\/\S+\/(?:team|user_profile)\/)?([UW][A-Z0-9]{1,31})(?:[|>/?].*)?$/;
const CHANNEL_MENTION = /^<#(\w+)[|>]/;

export interface Name {
  /** A channel's has its #. A DM or group DM has none of its own. */
  name?: string;
  label?: Label;
  kind?: Conversation["kind"];
}
export type Names = ReadonlyMap<string, Name>;

const nameOf = ({ name, kind }: Conversation): Name => ({ name: name && `#${name}`, kind });

async function lookUp<T>(
  browsing: Browsing,
  kind: keyof typeof LOOKUPS_PER_MINUTE,
  id: string,
  ask: (slack: Lookups) => Promise<Fetched<T>>,
): Promise<T | undefined> {
  const { memo, workspace } = browsing;
  const isKept = memo.askedAtMs(`${workspace} ${id}`) !== undefined;
  if (!isKept && !memo.spend(`${workspace} ${kind}`, LOOKUPS_PER_MINUTE[kind])) return undefined;
  const found = await askSlack<T | undefined>(browsing, id, NAME_FRESH_MS, async (slack) => {
    const answer = await ask(slack);
    // An id that Slack does not know or show is remembered as long as a name, so that it is not asked for on every page.
    return !answer.ok && ["not_found", "no_access"].includes(answer.error.kind) ? ok(undefined) : answer;
  });
  return found.ok ? found.value : undefined;
}

async function allJoined(browsing: Browsing): Promise<Conversation[]> {
  const lists = await Promise.all([joinedChannels(browsing, "bot"), joinedChannels(browsing, "account")]);
  return lists.flatMap((list) => (list.ok ? list.value : []));
}

/**
 * The names of those people and channels among `ids` that can be had cheaply: from the store, from the credentials'
 * own lists, and by a few lookups. The store holds channels' names only as digests, so those need Slack.
 */
export async function namesOf(browsing: Browsing, ids: (string | undefined)[]): Promise<Names> {
  const { installation, workspace } = browsing;
  const wanted = [...new Set(ids)].filter((id) => id !== undefined);
  const people = wanted.filter((id) => USER_ID.test(id));
  const channels = wanted.filter((id) => CONVERSATION_ID.test(id) && !id.startsWith("D"));
  const names = new Map<string, Name>();
  if (workspace === undefined || people.length + channels.length === 0) return names;

  const { store } = await installation.store();
  for (const { id, name, label } of await store.namesById(workspace, people)) names.set(id, { name, label });
  if (!(await connection(browsing)).ok) return names;
  for (const channel of channels.length > 0 ? await allJoined(browsing) : []) names.set(channel.id, nameOf(channel));
  const unnamed = (id: string): boolean => !names.has(id);
  await Promise.all([
    ...people.filter(unnamed).map(async (id) => {
      const person = await lookUp(browsing, "person", id, (slack) => slack.person(id));
      if (person && person.name !== id) names.set(id, person);
    }),
    ...channels.filter(unnamed).map(async (id) => {
      const channel = await lookUp(browsing, "channel", id, (slack) => slack.describe(id));
      if (channel) names.set(id, nameOf(channel));
    }),
  ]);
  return names;
}

/** Names to offer while someone types. */
export async function suggestedNames(browsing: Browsing): Promise<{ people: string[]; channels: string[] }> {
  const { installation, workspace = "" } = browsing;
  const people = await (await installation.store()).store.namesByPrefix(workspace, "person", "", MAX_SUGGESTIONS);
  const channels = (await allJoined(browsing)).flatMap((channel) => nameOf(channel).name ?? []);
  return {
    people: [...new Set(people.map(({ name }) => name))],
    channels: [...new Set(channels)].sort().slice(0, MAX_SUGGESTIONS),
  };
}

const described = ({ id, name, realName }: Pick<Person, "id" | "name" | "realName">): string =>
  `${realName || name} (${id})`;

/** A person's id, from an id, a mention, a link to their profile or a name. The error says what to type instead. */
export async function findPerson(browsing: Browsing, text: string): Promise<Result<string, string>> {
  const [, id] = PERSON_BY_ID.exec(text) ?? [];
  if (id) return ok(id);
  const wanted = foldName(text.replace(/^@/, ""));
  if (wanted === "") return fail("Give a person's name, their id, or a link to their profile.");

  // The store knows only the people whose messages were read, so it cannot show that a name is the only one.
  const roster = await askSlack(browsing, "roster", LIST_FRESH_MS, (slack) => slack.roster(), SEARCH_WAIT_MS);
  const { store } = await browsing.installation.store();
  const everyone: Pick<Person, "id" | "name" | "realName">[] = [...(roster.ok ? roster.value.values() : [])];
  const whose = (test: (name: string) => boolean) =>
    everyone.filter(({ name, realName = "" }) => test(foldName(name)) || test(foldName(realName)));
  let found = whose((name) => name === wanted);
  if (found.length === 0) found = await store.namesByName(browsing.workspace ?? "", "person", wanted);
  const [first] = found;
  if (first && found.length === 1) return ok(first.id);

  const candidates = first ? found : whose((name) => name.includes(wanted));
  const listed = candidates.slice(0, MAX_CANDIDATES).map(described).join(", ");
  if (first) return fail(`Several people have that name. Give the id of one: ${listed}.`);
  if (listed) return fail(`Nobody has exactly that name. Did you mean ${listed}?`);
  if (!roster.ok) return fail(`The name could not be looked up, so give an id such as U0123ABCD. ${roster.error}`);
  return fail("Nobody has that name. Check it, or give an id such as U0123ABCD.");
}

/** A conversation's id, from an id, a mention, a link or a name; or `direct`, `internal` or `external`. */
export async function findPlace(browsing: Browsing, text: string): Promise<Result<string, string>> {
  const place = /^https?:/.test(text) ? slackAddressIn(text) : undefined;
  const id = place && place.kind !== "file" ? place.conversation : (CHANNEL_MENTION.exec(text)?.[1] ?? text);
  if (CONVERSATION_ID.test(id) || isOffSlack(id)) return ok(id);
  if (!/^#?[^\s#/]+$/.test(text)) return fail("Give a channel's name, a link to it, or an id such as C0123ABCD.");
  const wanted = foldName(text.replace(/^#/, ""));
  const hasName = ({ name = "" }: Conversation): boolean => foldName(name) === wanted;

  let found = (await allJoined(browsing)).find(hasName);
  let cursor: string | undefined;
  for (let page = 0; !found && page < MAX_PUBLIC_PAGES && (page === 0 || cursor); page++) {
    const list = (slack: Lookups) => slack.publicChannels(cursor);
    const listed = await askSlack(browsing, `public channels from ${cursor}`, LIST_FRESH_MS, list, SEARCH_WAIT_MS);
    if (!listed.ok) return fail(`The name could not be looked up, so give a link or an id. ${listed.error}`);
    found = listed.value.items.find(hasName);
    cursor = listed.value.next;
  }
  if (found) return ok(found.id);
  const searched = cursor ? "the first pages of public ones" : "the public ones";
  return fail(`No channel of that name is among ${searched} or those the app is in. Give a link to it, or its id.`);
}

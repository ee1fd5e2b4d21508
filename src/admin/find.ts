import { type Conversation, OFF_SLACK, type Person } from "../domain/facts.js";
import { fail, ok, type Result } from "../domain/result.js";
import { foldName } from "../domain/rules.js";
import { slackAddressIn } from "../domain/slack-address.js";
import { printable } from "../domain/words.js";
import type { Browsing } from "./browsing.js";
import { allChannels, allGroups, allPeople, type Listed, together } from "./directory.js";
import { channelName, nameIn } from "./names.js";

const MAX_CANDIDATES = 10;
const MAX_TYPED_LENGTH = 1_000;
const MAX_STORED_NAMES = 5_000;
/** The manager has asked for this name, so it is worth a longer wait than a name beside an id. */
const SEARCH_WAIT_MS = 8_000;

export interface Candidate {
  id: string;
  name: string;
  /** Details that tell this candidate from others of the same name. */
  detail: string;
  /** Further names that it is found by. */
  aliases?: (string | undefined)[];
}

export function personDetail({ name, realName, handle, title, label, deactivated }: Partial<Person>): string {
  const words = [realName !== name && realName, handle && `@${handle}`, title, label, deactivated && "deactivated"];
  return words.filter(Boolean).join(" · ");
}

async function people(browsing: Browsing): Promise<Listed<Candidate>> {
  const { items, gap } = await allPeople(browsing, SEARCH_WAIT_MS);
  const store = await browsing.store();
  const known: (Pick<Person, "id" | "name"> & Partial<Person>)[] = gap
    ? await store.namesByPrefix(browsing.workspace ?? "", "person", "", MAX_STORED_NAMES)
    : items;
  return {
    items: known.map((one) => ({ ...one, detail: personDetail(one), aliases: [one.realName, one.handle] })),
    gap,
  };
}

async function groups(browsing: Browsing): Promise<Listed<Candidate>> {
  const { items, gap } = await allGroups(browsing, SEARCH_WAIT_MS);
  return { items: items.map((group) => ({ ...group, detail: "user group" })), gap };
}

const channelDetail = ({ private: isPrivate, shared, archived }: Conversation): string =>
  [isPrivate ? "private" : "public", shared && "shared", archived && "archived"].filter(Boolean).join(" · ");

async function channels(browsing: Browsing): Promise<Listed<Candidate>> {
  const { items, gap } = await allChannels(browsing, SEARCH_WAIT_MS);
  const named = items.filter(({ name }) => name);
  return { items: named.map((one) => ({ id: one.id, name: channelName(one), detail: channelDetail(one) })), gap };
}

const offSlack = async (): Promise<Listed<Candidate>> => ({
  items: OFF_SLACK.map((id) => ({ id, name: nameIn(new Map(), id), detail: "", aliases: [id] })),
});

const NO_CHANNEL =
  "readgate can't see a channel of that name. If it is private, Slack hides it until a member invites the bot.";

/** What a picker can offer: the lists, the form of their ids, and what to say when nothing matches. */
const PICKS = {
  person: { lists: [people], id: /^[UW][A-Z0-9]+$/, none: "Nobody has that name." },
  "person-or-group": {
    lists: [people, groups],
    id: /^[UWS][A-Z0-9]+$/,
    none: "No person or user group has that name.",
  },
  channel: { lists: [channels], id: /^[CGD][A-Z0-9]+$/, none: NO_CHANNEL },
  audience: { lists: [channels, offSlack], id: /^(?:[CGD][A-Z0-9]+|direct|internal|external)$/, none: NO_CHANNEL },
};
export type PickKind = keyof typeof PICKS;

export const isPickKind = (kind: string): kind is PickKind => Object.hasOwn(PICKS, kind);

/** What a picker writes into its field. The id decides, and the name is for the reader. */
export const pickedText = ({ id, name }: Pick<Candidate, "id" | "name">): string =>
  name === id ? id : `${printable(name)} (${id})`;

/** Removes case, accents, extra spaces and a leading # or @, so that `jose` finds José. */
const plain = (text: string): string =>
  foldName(text).normalize("NFD").replace(/\p{M}/gu, "").replace(/^[#@]/, "").replace(/\s+/g, " ").trim();

const MATCHES = ["whole name", "one word", "start", "part"] as const;

function matchOf({ id, name, aliases = [] }: Candidate, wanted: string): (typeof MATCHES)[number] | undefined {
  const names = [name, id, ...aliases].flatMap((each) => (each ? plain(each) : []));
  if (names.includes(wanted)) return "whole name";
  if (names.some((each) => each.split(" ").includes(wanted))) return "one word";
  if (names.some((each) => each.startsWith(wanted))) return "start";
  return names.some((each) => each !== id.toLowerCase() && each.includes(wanted)) ? "part" : undefined;
}

async function search(browsing: Browsing, kind: PickKind, text: string) {
  const { items, gap } = together(await Promise.all(PICKS[kind].lists.map((list) => list(browsing))));
  const wanted = plain(text);
  const found = items
    .flatMap((candidate) => {
      const match = matchOf(candidate, wanted);
      return match ? [{ ...candidate, match }] : [];
    })
    .sort((a, b) => MATCHES.indexOf(a.match) - MATCHES.indexOf(b.match) || (a.name < b.name ? -1 : 1));
  return { found, gap };
}

/** The best matches of what has been typed so far. */
export const suggest = async (browsing: Browsing, kind: PickKind, text: string): Promise<Candidate[]> =>
  (await search(browsing, kind, text)).found.slice(0, MAX_CANDIDATES);

/** The id in brackets that a picker adds is tried first, since the name before it may imitate a mention or a link. */
const ID_FORMS = [
  /\((\w*[\da-z]\w*|\w{9,})\)$/,
  /^<(?:[@#]|!subteam\^)(\w+)[|>]/,
  /^https?:\S+\/(?:team|user_profile)\/(\w+)/,
  /^@?(\w*\d\w*)$/,
];

/** The id in a picker's text, a mention, a link or a bare id. A bare word such as WILL is a name, as it has no digit. */
export function idIn(kind: PickKind, text: string): string | undefined {
  if (text.length > MAX_TYPED_LENGTH) return undefined;
  const address = /^https?:/.test(text) ? slackAddressIn(text) : undefined;
  const ids = [
    ...ID_FORMS.map((form) => form.exec(text)?.[1]),
    address?.kind === "file" ? undefined : address?.conversation,
  ];
  return ids.find((id) => id !== undefined && id.length <= 32 && PICKS[kind].id.test(id));
}

export interface NotFound {
  message: string;
  candidates: Candidate[];
}

/** The id of what a manager typed. It never guesses: where two could be meant, the error offers both. */
export async function find(browsing: Browsing, kind: PickKind, text: string): Promise<Result<string, NotFound>> {
  const id = idIn(kind, text);
  if (id) return ok(id);
  if (plain(text) === "") return fail({ message: "Type a name, and pick from the list.", candidates: [] });
  const { found, gap } = await search(browsing, kind, text);
  const meant = found.filter(({ match }) => match === "whole name" || match === "one word");
  // Channels' names are unique, so an exact match is certain even if the list is not whole.
  const channel = meant.find(({ name }) => foldName(name) === `#${foldName(text).replace(/^#/, "")}`);
  const only = channel ?? (meant.length === 1 && !gap ? meant[0] : undefined);
  if (only && (only.match === "whole name" || kind !== "audience")) return ok(only.id);
  if (found.length === 0 && PICKS[kind].id.test(text) && (text.length > 8 || /^[a-z]/.test(text))) return ok(text);

  const candidates = (meant.length > 1 ? meant : found).slice(0, MAX_CANDIDATES);
  const choose = candidates.length > 0 ? " Did you mean one of these?" : "";
  const message = gap
    ? `That name could not be checked. ${gap}${choose || " An id or a link works without Slack."}`
    : meant.length > 1
      ? "Several have that name. Which one?"
      : `${PICKS[kind].none}${choose}`;
  return fail({ message, candidates });
}

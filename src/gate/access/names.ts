import { type Conversation, DIRECTORY, type Person, USER_ID } from "../../domain/facts.js";
import type { Message, Span } from "../../domain/message.js";
import type { Described } from "../../domain/platform.js";
import { Zone } from "../../domain/zone.js";
import { basisOfName, isInDirectory } from "../../policy/names.js";
import { isLater } from "../../policy/rules.js";
import type { Rendering } from "../../quote/message.js";
import type { GateContext } from "../context.js";
import { forNames, type Kind, listedMembersOf, MAX_MEMBER_LISTS, type NameMap, namePeople } from "../facts/names.js";
import { type Call, takeQuota } from "../runs/call.js";
import { MAX_FACTS_AGE_MS } from "./judge.js";
import type { Reads } from "./reads.js";

/** Looking up a channel's name uses the rate limit that the policy's lookups need, so names get a small part of it. */
const CHANNEL_LOOKUPS_PER_MINUTE = 10;
const MAX_IDS = 1_000;

const NAMES_LATER = "Some people are shown by id, and may be guests or external: ask again later for names.";
const NAMES_WITHHELD = "People who are not in this conversation, and user groups, are shown by id.";
const MEMBERS_UNNAMED = "Members are shown by id: names cannot be listed for this request.";

/** What is about to be shown, and so needs names. */
export interface Shown {
  messages?: Message[];
  /** Messages of which only the author is named. */
  authorsOf?: Message[];
  /** Messages whose reactions are shown with who made them. */
  reactionsOf?: Message[];
  /** Channels whose topic and purpose are shown. */
  descriptions?: Described[];
  members?: { id: string }[];
}

/** `notes` are our own sentences on names that are missing. */
type RenderingWithNotes = Rendering & { notes: string[] };

export function zoneOf({ zones }: GateContext, { timeZone }: Person): Zone {
  const zone = zones.get(timeZone) ?? new Zone(timeZone);
  zones.set(timeZone, zone);
  return zone;
}

/** A rendering that names nobody. */
export const withoutNames = (
  { context, rules }: Call,
  requester: Person,
  notes: string[] = [],
): RenderingWithNotes => ({
  zone: zoneOf(context, requester),
  names: new Map(),
  maskSecrets: rules.mask_secrets,
  notes,
});

const spansOf = ({ body, previews = [] }: Message): Span[] => [
  ...body,
  ...previews.flatMap(({ title, details }) => [...title, ...details]),
];

/** An author is known to be in the source. Anyone at all can be mentioned there, so mentions are kept apart. */
function idsIn({ messages = [], authorsOf = [], reactionsOf = [], descriptions = [] }: Shown) {
  const actors = new Map<string, Kind>();
  const mentioned = new Map<string, Kind>();
  const channels = new Set<string>();
  for (const { author } of [...messages, ...authorsOf]) {
    if (author.kind === "user") actors.set(author.id, "person");
    else if (!author.name && author.id) actors.set(author.id, USER_ID.test(author.id) ? "person" : "app");
  }
  const spans: Span[] = [
    ...messages.flatMap(spansOf),
    ...descriptions.flatMap(({ topic, purpose }) => [...topic, ...purpose]),
    ...reactionsOf.flatMap(({ reactions }) =>
      reactions.flatMap(({ people = [] }) => people.map((person) => ({ person }))),
    ),
  ];
  for (const span of spans) {
    if (typeof span === "string") continue;
    if ("person" in span && !actors.has(span.person)) mentioned.set(span.person, "person");
    else if ("group" in span) mentioned.set(span.group, "group");
    else if ("channel" in span) channels.add(span.channel);
  }
  return { actors, mentioned, channels };
}

async function requesterOf({ all: [first], call }: Reads): Promise<Person> {
  if (first) return first.permission.requester;
  const gathered = await call.judge.facts.gather([]);
  if (!gathered.ok) throw new TypeError("Names were asked for before the requester was known.");
  return gathered.value.requester;
}

/** The stored names that a search can match. A match reveals a name, so this counts as a read of the directory. */
export async function searchableIn(reads: Reads, messages: Message[]): Promise<RenderingWithNotes> {
  const { call } = reads;
  const ids = messages.flatMap(({ body }) =>
    body.flatMap((span) =>
      typeof span === "string" ? [] : "person" in span ? span.person : "group" in span ? span.group : [],
    ),
  );
  const directory = ids.length > 0 ? await call.judge.decide(DIRECTORY) : undefined;
  const known = directory?.allow ? await call.context.store.namesById(call.run.workspace, [...new Set(ids)]) : [];
  if (directory?.allow && known.length > 0) reads.add(directory);
  const names = new Map(known.map((each) => [each.id, each]));
  return { ...withoutNames(call, await requesterOf(reads)), names, groupLabels: directory?.allow };
}

/** The names for what is about to be shown. One that cannot be had leaves an id in its place, never a failure. */
export async function renderingFor(reads: Reads, shown: Shown): Promise<RenderingWithNotes> {
  const { call } = reads;
  const requester = await requesterOf(reads);
  const { actors, mentioned, channels } = idsIn(shown);
  if (shown.members) {
    const directory = await call.judge.decide(DIRECTORY);
    if (!directory.allow) return withoutNames(call, requester, [isLater(directory) ? NAMES_LATER : MEMBERS_UNNAMED]);
    reads.add(directory);
    for (const { id } of shown.members) actors.set(id, "person");
  }
  if (mentioned.delete(requester.id)) actors.set(requester.id, "person");

  const names: NameMap = new Map();
  const [withheld] = await Promise.all([
    nameMentioned(reads, requester, { actors, mentioned }, names),
    nameChannels(reads, [...channels], names),
  ]);
  const unnamed = [...actors, ...mentioned].some(([id, kind]) => kind === "person" && !names.has(id));
  const notes = [...(unnamed ? [NAMES_LATER] : []), ...(withheld ? [NAMES_WITHHELD] : [])];
  const groupLabels = !withheld && [...mentioned.values()].includes("group");
  return { ...withoutNames(call, requester, notes), names, groupLabels };
}

/** Adds the names of authors and of mentioned people and groups to `names`. Returns true if one was withheld. */
async function nameMentioned(
  reads: Reads,
  requester: Person,
  { actors, mentioned }: Record<"actors" | "mentioned", Map<string, Kind>>,
  names: NameMap,
): Promise<boolean> {
  const { call } = reads;
  const name = (ids: [string, Kind][]): Promise<void> => namePeople(call, requester, ids.slice(0, MAX_IDS), names);
  if (mentioned.size === 0) return name([...actors]).then(() => false);

  const directory = await call.judge.decide(DIRECTORY);
  const hasPeople = [...mentioned.values()].includes("person");
  const asking = hasPeople ? peopleOfSources(reads, directory.allow ? "lately" : "now") : new Set<string>();
  // With the directory every name may be shown, so the lookups need not wait to hear who is in the source.
  const [inSource] = await Promise.all([asking, name([...actors, ...(directory.allow ? mentioned : [])])]);
  if (!directory.allow) await name([...mentioned].filter(([id]) => inSource.has(id)));

  let withheld = false;
  for (const id of mentioned.keys()) {
    const basis = basisOfName(inSource.has(id), directory);
    if (basis === "directory" && directory.allow && names.has(id)) reads.add(directory);
    if (basis) continue;
    // The id stands in as the name, so that the result does not say to ask again for it.
    names.set(id, { name: id });
    withheld = true;
  }
  return withheld;
}

/** The people who are known to be in the result's sources. Naming them reveals nothing beyond those sources. */
async function peopleOfSources({ call, all }: Reads, when: "now" | "lately"): Promise<Set<string>> {
  const sources = all.map(({ permission }) => permission.source);
  if (sources.length > MAX_MEMBER_LISTS || sources.some(({ id }) => id === DIRECTORY)) return new Set();
  return listedMembersOf(call, sources, when);
}

/** Channel names are always looked up live: a channel that was public an hour ago may be private now. */
async function nameChannels(reads: Reads, mentioned: string[], names: NameMap): Promise<void> {
  const { call } = reads;
  for (const { permission } of reads.all) {
    const { id, name } = permission.source;
    if (name && mentioned.includes(id)) names.set(id, { name });
  }
  const ids = mentioned.filter((id) => !names.has(id));
  const directory = ids.length > 0 ? await call.judge.decide(DIRECTORY) : undefined;
  if (!directory?.allow) return;

  const channels = await channelsInDirectory(call, ids);
  for (const { id, name = id } of channels) names.set(id, { name });
  if (channels.length > 0) reads.add(directory);
}

/** Those of `ids` whose names the directory may give, as far as the quota lets them be looked up. */
export async function channelsInDirectory(call: Call, ids: string[]): Promise<Conversation[]> {
  const seen = call.judge.facts.seenSince(call.context.now() - MAX_FACTS_AGE_MS / 2);
  const unseen = ids.filter((id) => !seen.has(id));
  const { granted } = await takeQuota(call, "channel-names", CHANNEL_LOOKUPS_PER_MINUTE, unseen.length);
  const described = await Promise.all(unseen.slice(0, granted).map((id) => forNames(call).describe(id)));
  return [
    ...ids.flatMap((id) => seen.get(id) ?? []),
    ...described.flatMap((result) => (result.ok ? [result.value] : [])),
  ].filter((channel) => isInDirectory(channel, call.rules));
}

import { DIRECTORY, type Label, type Person, USER_ID } from "../../domain/facts.js";
import type { Message, Span } from "../../domain/message.js";
import type { KnownName, QuotaGrant } from "../../domain/store.js";
import { Zone } from "../../domain/zone.js";
import { mayNameChannel } from "../../policy/names.js";
import type { Names, View } from "../../quote/message.js";
import type { GateContext } from "../context.js";
import { NAME_FRESH_MS } from "../facts/channel-index.js";
import { type Call, takeQuota } from "../runs/call.js";
import type { Reads } from "./reads.js";

/** Channel names share Slack's tightest rate limit with the policy's own lookups, so they get little of it. */
const CHANNEL_LOOKUPS_PER_MINUTE = 10;
const MAX_IDS = 1_000;
const MEMBERS_UNNAMED = "Members are shown by id: names cannot be listed for this request.";

type Kind = "person" | "app" | "group";
type NameMap = Map<string, { name: string; label?: Label }>;

export interface Shown {
  messages?: Message[];
  spans?: Span[];
  /** A list of a source's people. */
  members?: string[];
}

export interface NamedView extends View {
  /** What to say of names that are missing. */
  notes: string[];
}

export function zoneOf({ zones }: GateContext, { timeZone }: Person): Zone {
  const zone = zones.get(timeZone) ?? new Zone(timeZone);
  zones.set(timeZone, zone);
  return zone;
}

/** The names for what is about to be shown. One that cannot be had leaves an id in its place, never a failure. */
export async function viewOf(reads: Reads, { messages = [], spans = [], members }: Shown): Promise<NamedView> {
  const { call } = reads;
  const requester = reads.all[0]?.permission.requester;
  if (!requester) throw new TypeError("Names were asked for before any source was authorised.");
  const wanted = new Map<string, Kind>();
  const channels = new Set<string>();
  if (members) {
    const directory = await call.judge.decide(DIRECTORY);
    if (!directory.allow) return { zone: zoneOf(call.context, requester), names: new Map(), notes: [MEMBERS_UNNAMED] };
    reads.add(directory);
    for (const id of members) wanted.set(id, "person");
  }
  for (const { author } of messages) {
    if (author.kind === "user") wanted.set(author.id, "person");
    else if (!author.name && author.id) wanted.set(author.id, USER_ID.test(author.id) ? "person" : "app");
  }
  for (const span of [...spans, ...messages.flatMap(({ body }) => body)]) {
    if (typeof span === "string") continue;
    if ("person" in span) wanted.set(span.person, "person");
    else if ("group" in span) wanted.set(span.group, "group");
    else if ("channel" in span) channels.add(span.channel);
  }

  const names: NameMap = new Map();
  await Promise.all([
    namePeople(call, requester, [...wanted].slice(0, MAX_IDS), names),
    nameChannels(reads, [...channels], names),
  ]);
  const unnamed = [...wanted].some(([id, kind]) => kind === "person" && !names.has(id));
  const notes = unnamed
    ? ["Some people are shown by id, and may be guests or external: ask again later for names."]
    : [];
  return { zone: zoneOf(call.context, requester), names, notes };
}

export const takeNameLookups = (call: Call, wanted: number): Promise<QuotaGrant> =>
  takeQuota(call, "names", call.context.quotas.nameLookupsPerMinute, wanted);

export const storedNames = async ({ context: { store, workspace } }: Call, ids: string[]): Promise<Names> =>
  new Map((await store.namesById(workspace.id, ids)).map((known) => [known.id, known]));

async function namePeople(call: Call, requester: Person, wanted: [string, Kind][], names: NameMap): Promise<void> {
  if (wanted.length === 0) return;
  const { store, workspace, now } = call.context;
  const ids = wanted.map(([id]) => id);
  const stored = await store.namesById(workspace.id, ids);
  for (const known of stored) if (known.kind !== "channel") names.set(known.id, known);
  names.set(requester.id, requester);

  const fresh = new Set(stored.filter(({ seenAtMs }) => now() - seenAtMs < NAME_FRESH_MS).map(({ id }) => id));
  const due = wanted.filter(([id]) => !fresh.has(id));
  if (due.length === 0) return;
  const groups = due.filter(([, kind]) => kind === "group").map(([id]) => id);
  // Unknown names come first, since a stale name can stand in for itself.
  const singles = due
    .filter(([id, kind]) => kind !== "group" && id !== requester.id)
    .sort(([a], [b]) => Number(names.has(a)) - Number(names.has(b)));
  const { granted } = await takeNameLookups(call, singles.length);
  const lookups = singles.slice(0, granted).map(([id, kind]) => lookUpName(call, id, kind));
  const found = (await Promise.all([...lookups, lookUpGroups(call, groups)])).flat();

  for (const known of found) names.set(known.id, known);
  const { id, name, label } = requester;
  await store.saveNames(workspace.id, [...found, { kind: "person", id, name, label, seenAtMs: now() }]);
}

async function lookUpName({ context: { workspace, now } }: Call, id: string, kind: Kind): Promise<KnownName[]> {
  const known = { kind, id, seenAtMs: now() };
  if (kind === "app") {
    const app = await workspace.appName(id);
    return app.ok ? [{ ...known, name: app.value }] : [];
  }
  const person = await workspace.person(id);
  if (person.ok) return [{ ...known, name: person.value.name, label: person.value.label }];
  // Whoever is in no directory of ours belongs to another organisation.
  return person.error.kind === "not_found" ? [{ ...known, name: id, label: "external" }] : [];
}

async function lookUpGroups({ context: { workspace, now } }: Call, ids: string[]): Promise<KnownName[]> {
  const groups = ids.length > 0 ? await workspace.groupNames() : undefined;
  return ids.flatMap((id): KnownName[] => {
    const name = groups?.ok ? groups.value.get(id) : undefined;
    return name === undefined ? [] : [{ kind: "group", id, name, seenAtMs: now() }];
  });
}

/** Always live: a channel that was public an hour ago may be private now. */
async function nameChannels(reads: Reads, ids: string[], names: NameMap): Promise<void> {
  if (ids.length === 0) return;
  const { call } = reads;
  const directory = await call.judge.decide(DIRECTORY);
  if (!directory.allow) return;

  const { seen } = call.judge.facts;
  const unseen = ids.filter((id) => !seen.has(id));
  const { granted } = await takeQuota(call, "channel-names", CHANNEL_LOOKUPS_PER_MINUTE, unseen.length);
  const described = await Promise.all(unseen.slice(0, granted).map((id) => call.context.workspace.describe(id)));
  const channels = [
    ...ids.flatMap((id) => seen.get(id) ?? []),
    ...described.flatMap((result) => (result.ok ? [result.value] : [])),
  ].filter((channel) => mayNameChannel(channel, directory));
  for (const { id, name = id } of channels) names.set(id, { name });
  if (channels.length > 0) reads.add(directory);
}

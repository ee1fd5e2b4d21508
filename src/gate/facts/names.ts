import type { Conversation, Label, Person } from "../../domain/facts.js";
import type { Workspace } from "../../domain/platform.js";
import type { KnownName, QuotaGrant } from "../../domain/store.js";
import { type Call, takeQuota } from "../runs/call.js";
import { NAME_FRESH_MS } from "./seen-channels.js";

/** The most sources whose members are listed in order to name the people in one result. */
export const MAX_MEMBER_LISTS = 3;

export type Kind = "person" | "app" | "group";
export type NameMap = Map<string, { name: string; label?: Label }>;

/** A result can do without names, so calls through this workspace are dropped when a rate limit is near. */
export const forNames = ({ context: { workspace, urgency } }: Call): Workspace =>
  workspace.withUrgency({ ...urgency, optional: true });

/** Each requester has a quota of their own, so one person's long list of members holds up nobody else. */
export const takeNameLookups = (call: Call, wanted: number): Promise<QuotaGrant> =>
  takeQuota(call, `names:${call.run.requester}`, call.context.quotas.nameLookupsPerMinute, wanted);

/** The people on the first page of each source's member list. With `lately`, a list from the last hour will do. */
export async function listedMembersOf(
  call: Call,
  sources: Conversation[],
  when: "now" | "lately",
): Promise<Set<string>> {
  const { lastMembers } = call.context;
  const lists = sources.map(async (source) => {
    const kept = when === "lately" ? lastMembers.get(source.id) : undefined;
    if (kept) return kept;
    const page = await forNames(call).members(source);
    if (page.ok) lastMembers.set(source.id, page.value.items);
    return page.ok ? page.value.items : [];
  });
  return new Set((await Promise.all(lists)).flat());
}

/** Adds to `names` those of `wanted` that the store or Slack can give. The caller decides which may be asked for. */
export async function namePeople(
  call: Call,
  requester: Person,
  wanted: [string, Kind][],
  names: NameMap,
): Promise<void> {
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
  // Unknown names are looked up first, since an old name can still be shown.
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

async function lookUpName(call: Call, id: string, kind: Kind): Promise<KnownName[]> {
  const workspace = forNames(call);
  const known = { kind, id, seenAtMs: call.context.now() };
  if (kind === "app") {
    const app = await workspace.appName(id);
    return app.ok ? [{ ...known, name: app.value }] : [];
  }
  const person = await workspace.person(id);
  if (person.ok) return [{ ...known, name: person.value.name, label: person.value.label }];
  // A user whom the workspace does not know belongs to another organisation.
  return person.error.kind === "not_found" ? [{ ...known, name: id, label: "external" }] : [];
}

async function lookUpGroups(call: Call, ids: string[]): Promise<KnownName[]> {
  const groups = ids.length > 0 ? await forNames(call).groupNames() : undefined;
  return ids.flatMap((id): KnownName[] => {
    const name = groups?.ok ? groups.value.get(id) : undefined;
    return name === undefined ? [] : [{ kind: "group", id, name, seenAtMs: call.context.now() }];
  });
}

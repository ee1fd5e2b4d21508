import { type Conversation, DIRECTORY } from "../../domain/facts.js";
import type { Dated, Workspace } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import type { Audience } from "../../policy/query.js";
import type { LiveFacts } from "./live-facts.js";

/** More outsiders than this are not all apps. */
const MAX_APPS = 5;

/** A group that Slack does not know holds nobody. One that cannot be read matters only if no other holds the person. */
export async function isInAnyGroup(
  workspace: Pick<Workspace, "groupMembers">,
  groups: string[],
  person: string,
): Promise<Fetched<boolean>> {
  const answers = await Promise.all(groups.map((group) => workspace.groupMembers(group)));
  if (answers.some((members) => members.ok && members.value.has(person))) return ok(true);
  return answers.filter((members) => !members.ok).find(({ error }) => error.kind !== "not_found") ?? ok(false);
}

interface AudienceQuery {
  fact: keyof Audience;
  source: Conversation;
  destination: Conversation;
}

/** One fact about how the destination's people stand to the source. Both member lists are live. */
export async function gatherAudience(
  workspace: Pick<Workspace, "roster" | "person">,
  facts: Pick<LiveFacts, "members">,
  { fact, source, destination }: AudienceQuery,
): Promise<Fetched<Dated<Audience>>> {
  const [members, roster] = await Promise.all([
    facts.members(destination),
    fact === "guestsInSource" ? workspace.roster() : undefined,
  ]);
  if (!members.ok) return members;
  if (roster && !roster.ok) return roster;
  const counted = [...members.value.value].filter((id) => {
    const person = roster?.value.get(id);
    return !person || !(person.standing === "member" || person.label === "app" || person.deactivated);
  });

  // Nobody is in the directory, or can be shown to be in another platform's conversation.
  const hasMembers = counted.length > 0 && source.id !== DIRECTORY && !source.id.includes(":");
  const inSource = hasMembers ? await facts.members(source) : ok({ ...members.value, value: new Set<string>() });
  if (!inSource.ok) return inSource;
  const outside = counted.filter((id) => !inSource.value.value.has(id));
  const nobody = roster ? ok(outside.length === 0) : await areAllApps(workspace, outside);
  if (!nobody.ok) return nobody;
  return ok({
    value: { [fact]: nobody.value },
    askedAtMs: Math.min(members.value.askedAtMs, inSource.value.askedAtMs),
  });
}

async function areAllApps(workspace: Pick<Workspace, "person">, ids: string[]): Promise<Fetched<boolean>> {
  if (ids.length > MAX_APPS) return ok(false);
  for (const id of ids) {
    const person = await workspace.person(id);
    if (!person.ok) return person.error.kind === "not_found" ? ok(false) : person;
    if (person.value.label !== "app") return ok(false);
  }
  return ok(true);
}

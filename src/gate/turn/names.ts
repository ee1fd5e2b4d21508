import { DIRECTORY } from "../../domain/facts.js";
import { basisOfName } from "../../policy/names.js";
import type { Permission } from "../access/judge.js";
import { channelsInDirectory } from "../access/names.js";
import { forNames, type NameMap, namePeople } from "../facts/names.js";
import type { Call } from "../runs/call.js";

const MAX_PEOPLE = 100;
/** Where the directory may not be shown, only this many sources are asked who is in them. */
const MAX_SOURCES_ASKED = 3;

export interface Mentions {
  users: string[];
  channels: string[];
}

/**
 * The names that `destination` may know for the ids in an answer: those that the answer's allowed sources give, and
 * those in the directory if that may go there. A name that is withheld, or cannot be had now, is left out.
 */
export async function namesFor(
  call: Call,
  destination: string,
  permissions: Map<string, Permission>,
  { users, channels }: Mentions,
): Promise<Map<string, string>> {
  const { judge, run } = call;
  const names = new Map<string, string>();
  if (users.length + channels.length === 0) return names;
  const [directory, facts] = await Promise.all([
    judge.decide({ source: DIRECTORY, action: "name", linked: true, destinations: [destination] }),
    judge.facts.gather([]),
  ]);
  if (!facts.ok) return names;

  const inSources = directory.allow || users.length === 0 ? [] : await peopleOfSources(call, permissions);
  const known = new Set([run.requester, ...inSources]);
  const people = users.filter((id) => basisOfName(known.has(id), directory)).slice(0, MAX_PEOPLE);
  const found: NameMap = new Map();
  const wanted = people.map((id): [string, "person"] => [id, "person"]);
  await namePeople(call, facts.value.requester, wanted, found);
  for (const id of people) {
    const name = found.get(id)?.name;
    if (name) names.set(id, name);
  }

  const others = directory.allow ? channels.filter((id) => !permissions.has(id)) : [];
  const sources = channels.flatMap((id) => permissions.get(id)?.source ?? []);
  for (const { id, name } of [...sources, ...(await channelsInDirectory(call, others))]) if (name) names.set(id, name);
  return names;
}

async function peopleOfSources(call: Call, permissions: Map<string, Permission>): Promise<string[]> {
  const sources = [...permissions.values()].map(({ source }) => source).filter(({ id }) => id !== DIRECTORY);
  const originFirst = sources.toSorted((a, b) => Number(b.id === call.run.origin) - Number(a.id === call.run.origin));
  const pages = await Promise.all(
    originFirst.slice(0, MAX_SOURCES_ASKED).map((source) => forNames(call).members(source)),
  );
  return pages.flatMap((page) => (page.ok ? page.value.items : []));
}

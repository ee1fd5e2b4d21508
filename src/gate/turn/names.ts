import { DIRECTORY } from "../../domain/facts.js";
import { basisOfName } from "../../policy/names.js";
import type { Permission } from "../access/judge.js";
import { channelsInDirectory } from "../access/names.js";
import { listedMembersOf, MAX_MEMBER_LISTS, type NameMap, namePeople } from "../facts/names.js";
import type { Call } from "../runs/call.js";

const MAX_PEOPLE = 100;

/**
 * The names that `destination` may know for the ids in an answer: those that the answer's allowed sources give, and
 * those in the directory if that may go there. A name that is withheld, or cannot be had now, is left out.
 */
export async function namesFor(
  call: Call,
  destination: string,
  permissions: Map<string, Permission>,
  { users, channels }: { users: string[]; channels: string[] },
): Promise<Map<string, string>> {
  const { judge, run } = call;
  const names = new Map<string, string>();
  if (users.length + channels.length === 0) return names;
  const [directory, facts] = await Promise.all([
    judge.decide({ source: DIRECTORY, action: "name", linked: true, destinations: [destination] }),
    judge.facts.gather([]),
  ]);
  if (!facts.ok) return names;

  const sources = [...permissions.values()].map(({ source }) => source).filter(({ id }) => id !== DIRECTORY);
  const originFirst = sources.toSorted((a, b) => Number(b.id === run.origin) - Number(a.id === run.origin));
  const asked = directory.allow || users.length === 0 ? [] : originFirst.slice(0, MAX_MEMBER_LISTS);
  const known = (await listedMembersOf(call, asked, "now")).add(run.requester);
  const people = users.filter((id) => basisOfName(known.has(id), directory)).slice(0, MAX_PEOPLE);
  const found: NameMap = new Map();
  const wanted = people.map((id): [string, "person"] => [id, "person"]);
  await namePeople(call, facts.value.requester, wanted, found);
  for (const id of people) {
    const name = found.get(id)?.name;
    if (name) names.set(id, name);
  }

  const others = directory.allow ? channels.filter((id) => !permissions.has(id)) : [];
  for (const { id, name } of [...sources, ...(await channelsInDirectory(call, others))]) {
    if (name && channels.includes(id)) names.set(id, name);
  }
  return names;
}

import { DIRECTORY, type Person, USER_ID } from "../../domain/facts.js";
import { type Outcome, retryLater } from "../../domain/failure.js";
import { fence } from "../../quote/fence.js";
import { personName } from "../../quote/message.js";
import { cleanLine, cleanName } from "../../quote/text.js";
import { type Answer, type Call, LISTING } from "../call.js";
import { takeNameLookups } from "../names.js";
import { bareUser } from "./words.js";

const MAX_NAMESAKES = 5;
const MAX_FIELD_BYTES = 500;

function profile(person: Person): string[] {
  const fields = { Name: person.realName, Title: person.title, Status: person.status, Zone: person.timeZone };
  const name = personName(person.id, new Map([[person.id, person]]));
  return [
    `${name} · ${cleanName(person.id)}${person.deactivated ? " · deactivated" : ""}`,
    ...Object.entries(fields).flatMap(([field, value]) =>
      value ? `  ${field}: ${cleanLine(value, MAX_FIELD_BYTES)}` : [],
    ),
  ];
}

/** Slack cannot find a person by name, so a name works only for people who have been quoted. */
async function idsFor({ parts: { store, workspace } }: Call, bare: string): Promise<string[]> {
  if (USER_ID.test(bare) && /\d/.test(bare)) return [bare];
  const known = await store.namesByName(workspace.id, "person", bare);
  // An outsider's name may be known from a private channel alone.
  const ids = known.filter(({ label }) => label !== "external").map(({ id }) => id);
  return ids.length === 0 && USER_ID.test(bare) ? [bare] : ids.slice(0, MAX_NAMESAKES);
}

export async function readUser(call: Call, { user }: { user: string }): Promise<Outcome<Answer>> {
  const entered = await call.clear(DIRECTORY);
  if (!entered.ok) return entered;
  const cleared = entered.value;
  const bare = bareUser(user);
  const ids = await idsFor(call, bare);
  const { granted, waitSeconds } = await takeNameLookups(call, ids.length);
  if (granted < ids.length) return call.stop(DIRECTORY, "quota", retryLater(waitSeconds));

  const people: Person[] = [];
  const what = "user. Give an id such as U0123ABCD: a read with ids shows them";
  for (const found of await Promise.all(ids.map((id) => call.parts.workspace.person(id)))) {
    if (found.ok) people.push(found.value);
    else if (found.error.kind !== "not_found") return call.explainFault(cleared, found.error, what);
  }
  if (people.length === 0) return call.explainFault(cleared, { kind: "not_found" }, what);
  const notes = ids.includes(bare) ? [] : ["Others may have this name too: an id is exact."];
  const text = fence({ header: ["User"], body: people.flatMap(profile), notes });
  return call.answer([{ cleared, receipt: LISTING }], { text });
}

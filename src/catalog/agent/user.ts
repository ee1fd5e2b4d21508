import * as z from "zod";
import { type Person, USER_ID } from "../../domain/facts.js";
import { failed } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import type { AuthorizedDirectory } from "../../gate/access/directory.js";
import { fence } from "../../quote/fence.js";
import { personName } from "../../quote/message.js";
import { type CleanText, cleanLine, cleanName, joined, line, type Masking } from "../../quote/text.js";
import { Query } from "../fields.js";
import { FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";
import { bareUser } from "../words.js";

const MAX_NAMESAKES = 5;
const MAX_FIELD_BYTES = 500;

function profile(person: Person, masking: Masking): CleanText[] {
  const fields = { Name: person.realName, Title: person.title, Status: person.status, Zone: person.timeZone };
  const name = personName(person.id, new Map([[person.id, person]]));
  return [
    joined([name, cleanName(person.id), ...(person.deactivated ? [line`deactivated`] : [])], " · "),
    ...Object.entries(fields).flatMap(([field, value]) =>
      value ? line`  ${cleanName(field)}: ${cleanLine(value, MAX_FIELD_BYTES, masking)}` : [],
    ),
  ];
}

async function idsFor(directory: AuthorizedDirectory, bare: string): Promise<string[]> {
  if (USER_ID.test(bare) && /\d/.test(bare)) return [bare];
  const ids = await directory.idsNamed(bare);
  return ids.length === 0 && USER_ID.test(bare) ? [bare] : ids.slice(0, MAX_NAMESAKES);
}

export const slackUser = agentTool({
  name: "slack_user",
  description: "Read a person's name, title, status and time zone. user: an id, or the name of someone already quoted.",
  scopes: FACT_SCOPES,
  input: z.strictObject({ user: Query }),
  async run({ user }, request) {
    const directory = await request.authorizeDirectory();
    if (!directory.ok) return directory;
    const bare = bareUser(user);
    const ids = await idsFor(directory.value, bare);
    const people = await directory.value.people(ids);
    if (!people.ok) return people;
    if (people.value.length === 0) {
      return failed("not_found", "There is no such user. Give an id such as U0123ABCD: a read with ids shows them.");
    }
    const notes = ids.includes(bare) ? [] : ["Others may have this name too: an id is exact."];
    return ok(fence({ header: ["User"], body: people.value.flatMap((person) => profile(person, request)), notes }));
  },
});

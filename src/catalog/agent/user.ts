import * as z from "zod";
import { type Person, USER_ID } from "../../domain/facts.js";
import { failed, type Outcome } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import type { ReadRequest } from "../../gate/access/request.js";
import { fence, type QuotedText } from "../../quote/fence.js";
import { type CleanText, cleanLine, cleanName, line, type Masking } from "../../quote/text.js";
import { Query } from "../fields.js";
import { bareUser, idIn, peopleNamed, personLine, quoteCandidates } from "../people.js";
import { FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

/** More namesakes than this get a line each, in place of a profile. */
const MAX_PROFILES = 5;
const MAX_FIELD_BYTES = 500;

function profile(person: Person, masking: Masking): CleanText[] {
  const fields = { Name: person.realName, Title: person.title, Status: person.status, Zone: person.timeZone };
  return [
    personLine(person),
    ...Object.entries(fields).flatMap(([field, value]) =>
      value ? line`  ${cleanName(field)}: ${cleanLine(value, MAX_FIELD_BYTES, masking)}` : [],
    ),
  ];
}

function quoteProfiles(people: Person[], masking: Masking): Outcome<QuotedText> {
  if (people.length === 0) {
    return failed("not_found", "There is no such user. Give an id such as U0123ABCD: a read with ids shows them.");
  }
  const notes = people.length > 1 ? ["Several people have this name: an id is exact."] : [];
  return ok(fence({ header: ["User"], body: people.flatMap((person) => profile(person, masking)), notes }));
}

async function lookUp(user: string, request: ReadRequest): Promise<Outcome<QuotedText>> {
  const id = idIn(user, request.run.requester);
  if (id === request.run.requester) {
    const own = await request.ownProfile();
    return own.ok ? quoteProfiles([own.value], request) : own;
  }
  const directory = await request.authorizeDirectory();
  if (!directory.ok) return directory;
  const name = bareUser(user);
  const colleagues = id ? ok([]) : await directory.value.colleagues();
  if (!colleagues.ok) return colleagues;
  const named = peopleNamed(colleagues.value, name);
  if (named.length > MAX_PROFILES) return ok(quoteCandidates(named, request, "Give an id for a profile."));
  // The list of colleagues may be minutes old, and a status is worth having live.
  const ids = named.length === 0 && USER_ID.test(name) ? [name] : named.map((person) => person.id);
  const people = await directory.value.people(ids);
  return people.ok ? quoteProfiles(people.value, request) : people;
}

export const slackUser = agentTool({
  name: "slack_user",
  description: "Read a profile. user: me, an id or a name.",
  scopes: FACT_SCOPES,
  input: z.strictObject({ user: Query }),
  run: ({ user }, request) => lookUp(user, request),
});

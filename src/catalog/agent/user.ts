import { type Answer, agentTool, answer, isUserId, type Outcome, ok, type Person, type Slack, say } from "../api.js";
import { FACT_SCOPES } from "../scopes.js";
import { bareUser, candidatesAnswer, idIn, peopleNamed } from "./common/people.js";

/** More people than this get a line each, in place of a profile. */
const MAX_PROFILES = 5;
const MAX_FIELD_BYTES = 500;

async function profiles(slack: Slack, people: readonly Person[]): Promise<Outcome<Answer>> {
  if (people.length === 0) return slack.fail("noSuchUser");
  const quote = await slack.quoter();
  return answer({
    header: [say.user],
    body: people.flatMap((person) => [quote.person(person), ...quote.profile(person, MAX_FIELD_BYTES)]),
    notes: [people.length > 1 && say.namesakes],
  });
}

async function lookUp(user: string, slack: Slack): Promise<Outcome<Answer>> {
  const id = idIn(user, slack.run.requester);
  if (id === slack.run.requester) {
    const own = await slack.ownProfile();
    return own.ok ? profiles(slack, [own.value]) : own;
  }
  const directory = await slack.authorizeDirectory();
  if (!directory.ok) return directory;
  const name = bareUser(user);
  const colleagues = id ? ok([]) : await directory.value.colleagues();
  if (!colleagues.ok) return colleagues;
  const named = peopleNamed(colleagues.value, name);
  if (named.length > MAX_PROFILES) return candidatesAnswer(slack, named, say.giveAnId);
  // The list of colleagues may be minutes old, and a status is worth having live.
  const ids = named.length === 0 && isUserId(name) ? [name] : named.map((person) => person.id);
  const people = await directory.value.people(ids);
  return people.ok ? profiles(slack, people.value) : people;
}

export const slackUser = agentTool({
  name: "slack_user",
  description: "Read a profile. user: me, an id or a name.",
  scopes: FACT_SCOPES,
  takes: { user: "required" },
  run: ({ user }, slack) => lookUp(user, slack),
});

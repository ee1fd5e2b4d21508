import { type Answer, answer, type Outcome, type Person, type Slack, say, type Words } from "../../api.js";

const MAX_CANDIDATES = 20;
const MAX_DETAIL_BYTES = 100;

/** The answer to a name that fits several people. `advice` says what to do with an id. */
export async function candidatesAnswer(
  slack: Slack,
  people: readonly Person[],
  advice: Words,
): Promise<Outcome<Answer>> {
  const quote = await slack.quoter();
  const body = people.slice(0, MAX_CANDIDATES).map((person) => quote.person(person, MAX_DETAIL_BYTES));
  const leftOut = people.length - body.length;
  return answer({
    header: [say.ambiguousName, say.people(people.length)],
    body,
    notes: [leftOut > 0 && say.giveMoreOfName(leftOut), advice],
  });
}

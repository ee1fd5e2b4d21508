import { fold, isUnspaced } from "../../../domain/matching.js";
import type { Answer, Message, Outcome, Person, Slack, Words } from "../../api.js";
import { answer, cleanName, isUserId, say } from "../../api.js";

const MAX_CANDIDATES = 20;
const MAX_DETAIL_BYTES = 100;

/** The id or name in `@name`, `<@U0123ABCD>` or `<@U0123ABCD|name>`. */
export const bareUser = (user: string): string => user.trim().replace(/^<@(\w+).*>$|^@/, "$1");

/** The id that `user` gives with no lookup. Without a digit, a word in capitals is taken for a name. */
export function idIn(user: string, requester: string): string | undefined {
  const bare = bareUser(user);
  if (bare.toLowerCase() === "me") return requester;
  return isUserId(bare) && (/\d/.test(bare) || user.startsWith("<@")) ? bare : undefined;
}

export const nameWords = (name: string): string[] => fold(cleanName(name)).split(/[\s._]+/);

const namesOf = ({ name, realName = "", handle = "" }: Person): string[][] => [name, realName, handle].map(nameWords);

/** Whether `name` is whole words of the person's names, or one of those names without its spaces. */
export function isCalled(person: Person, name: string): boolean {
  const [wanted, names] = [nameWords(name), namesOf(person)];
  if (wanted.includes("")) return false;
  return (
    wanted.every((word) => names.flat().includes(word)) || names.some((words) => words.join("") === wanted.join(""))
  );
}

/** Whether each word of `name` begins one of the person's. In a script without spaces, it may stand anywhere. */
function isPartlyCalled(person: Person, name: string): boolean {
  const own = namesOf(person).flatMap((words) => [words.join(""), ...words.flatMap((word) => word.split("-"))]);
  const isPart = (part: string): boolean =>
    own.some((word) => (isUnspaced(part) ? word.includes(part) : word.startsWith(part)));
  return nameWords(name).every((part) => part !== "" && isPart(part));
}

/**
 * The people whom `name` may mean, by id, handle, display name or real name. Part of a name counts only if nobody has
 * it whole, and someone who has left counts only if nobody else does.
 */
export function peopleNamed(roster: readonly Person[], name: string): Person[] {
  const whole = roster.filter((person) => person.id === name || isCalled(person, name));
  const found = whole.length > 0 ? whole : roster.filter((person) => isPartlyCalled(person, name));
  const active = found.filter(({ deactivated }) => !deactivated);
  const candidates = active.length > 0 ? active : found;
  // One word is no more exact for being all of somebody's display name: "Sam" may well mean Sam Oak.
  const wanted = nameWords(name);
  const exact = candidates.filter((person) => namesOf(person).some((words) => words.join() === wanted.join()));
  return wanted.length > 1 && exact.length > 0 ? exact : candidates;
}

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

/** Those who wrote the message, are mentioned in it, or are known to have answered it. */
export const peopleIn = (message: Message): (string | undefined)[] => [
  ...new Set([message.author.id, ...(message.replies?.people ?? []), ...message.mentions]),
];

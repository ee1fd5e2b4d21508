// What a receipt keeps of the things that a model was shown, and how that is compared with Slack later.
import type { Conversation } from "../../domain/facts.js";
import { sha256 } from "../../domain/hash.js";
import type { Message } from "../../domain/message.js";
import type { Receipt } from "../../domain/run.js";

export type Digests = Receipt["items"];

const REACTION = "reaction ";

export function digestsOf(messages: Message[]): Digests {
  const digests: Digests = {};
  for (const { id, digest } of messages) digests[id] = digest;
  return digests;
}

/** Digests of what changes without an edit. A reaction keeps a hash of its emoji, its count and its people's ids. */
export function extrasOf(messages: Message[]): Digests {
  const extras: Digests = {};
  for (const { id, extrasDigest, reactions } of messages) {
    if (extrasDigest) extras[`${id}+`] = extrasDigest;
    for (const { name, count, people = [] } of reactions)
      extras[REACTION + sha256(id + name).slice(0, 16)] = [count, ...people].join(" ");
  }
  return extras;
}

/** The conversation's name heads every quotation, so it counts among what was shown. */
export const nameDigestOf = ({ name }: Conversation): Digests => (name === undefined ? {} : { name: sha256(name) });

/** More people may join in a reaction. It has changed only if someone has withdrawn theirs. */
function reactionStands(then: string, now = "0"): boolean {
  const [countThen, ...peopleThen] = then.split(" ");
  const [countNow, ...peopleNow] = now.split(" ");
  return Number(countNow) >= Number(countThen) && peopleThen.every((id) => peopleNow.includes(id));
}

/** Whether everything that was shown `then` is still there `now`. */
export const stillStands = (then: Digests, now: Digests): boolean =>
  Object.entries(then).every(([key, was]) =>
    key.startsWith(REACTION) ? reactionStands(was, now[key]) : now[key] === was,
  );

// Slack lets a scan open only a few threads, so it guesses from their parents which of them hold a match.
import { holdsAnyForm, keyOf } from "../../../domain/matching.js";
import { compareTs, tsToMs } from "../../../domain/ts.js";
import type { Message } from "../../api.js";
import * as z from "../../shapes.js";
import { peopleIn } from "../common/people.js";
import { groupBy } from "../common/wide.js";
import type { Search } from "./criteria.js";
import { keywordsOf } from "./nearest.js";

const MAX_LEADING_AUTHORS = 5;
/** How many times likelier a thread is for each person in it who is known to write about the subject. */
const PERSON_WEIGHT = 10;

/** Points for what outweighs a thread's size and people. Those add less than 100, since they count by their logarithm. */
const POINTS = { mayHoldTheFirst: 10_000, words: 1_000, soughtPerson: 500 };

/** What the matches so far tell: the ts of the earliest, and tags of those who wrote the most. Null until one is found. */
export const Leads = z.tuple([z.CursorTs, z.array(z.int())]).nullable();
export type Leads = z.infer<typeof Leads>;

const tagOfPerson = (id = ""): number => keyOf(id) % 10_000;

export function withLeadsFrom(matches: { message: Message }[], known: Leads): Leads {
  const [earliest] = [...matches.map(({ message }) => message.id), ...(known ? [known[0]] : [])].sort(compareTs);
  const authors = groupBy(matches, ({ message }) => message.author.id)
    .sort((a, b) => b.length - a.length)
    .map(([{ message }]) => tagOfPerson(message.author.id));
  return earliest ? [earliest, [...new Set([...(known?.[1] ?? []), ...authors])].slice(0, MAX_LEADING_AUTHORS)] : null;
}

/** A thread's parent, with its folded text. */
type Parent = { message: Message; text: string };

/** The points that a thread gets because its parent has some of the words, or because the person sought is in it. */
export function hintsIn({ criteria }: Search): (parent: Parent) => number {
  const keywords = keywordsOf(criteria.alternatives);
  const sought = criteria.authors?.[0] ?? criteria.mentions;
  return ({ message, text }) => {
    const share = keywords.filter((word) => holdsAnyForm(text, word)).length / Math.max(1, keywords.length);
    return POINTS.words * share + (sought && peopleIn(message).includes(sought) ? POINTS.soughtPerson : 0);
  };
}

/**
 * The points that a thread gets for all else. More replies are more chances of a match, and people tend to come back
 * to their subjects. The first match can only be in a thread that began before the earliest known one, and the longer
 * before, the likelier it is.
 */
export function chancesIn(search: Search, leads: Leads, parents: Parent[]): (parent: Parent) => number {
  const { read, criteria, sort, countBy } = search;
  // People often look for what they took part in, but that says nothing of who wrote most, or of what came first.
  const favoured = countBy || sort === "oldest" ? null : read.slack.run.requester;
  const newestMs = parents.reduce((most, { message }) => Math.max(most, message.sentAtMs), 0);
  const earliestMs = leads ? tsToMs(leads[0]) : newestMs;
  const authors = criteria.alternatives.length > 0 ? (leads?.[1] ?? []) : [];
  return ({ message }) => {
    // A list of the newest matches needs the newest threads, which come first among equals.
    if (sort === "newest" && !countBy) return Number(peopleIn(message).includes(read.slack.run.requester));
    const replies = message.replies?.count ?? 1;
    const headStartMs = earliestMs - message.sentAtMs;
    if (sort === "oldest" && headStartMs > 0)
      return (leads ? POINTS.mayHoldTheFirst : 0) + Math.log2(replies * headStartMs);
    const people = peopleIn(message).filter((id) => id === favoured || authors.includes(tagOfPerson(id)));
    return Math.log2(replies * (1 + PERSON_WEIGHT * people.length));
  };
}

// What a search asks for, and how well a message matches that.
import { fold, scoreOf, searchable } from "../../../domain/matching.js";
import type { Answer, Message, Outcome, Person, Slack, Sort, WideSource, Words } from "../../api.js";
import { ok, saySearch } from "../../api.js";
import { bareUser, candidatesAnswer, idIn, isCalled, nameWords, peopleNamed } from "../common/people.js";
import type { WideRead } from "../common/wide.js";

export interface Criteria {
  /** It holds all the words and phrases of one of these. */
  alternatives: string[][];
  /** The ids of those who may have written it. */
  authors?: string[];
  /** Beside `authors`: whole words of the name that the message is shown under, as for an app or an outsider. */
  shownAuthor?: string;
  /** An id. */
  mentions?: string;
  files?: boolean;
}

export type CountBy = "author" | "channel" | "day";

export interface Search {
  read: WideRead;
  criteria: Criteria;
  sort: Sort;
  countBy?: CountBy;
  limit: number;
  /** The keys of the matches and threads that earlier pages have dealt with. */
  done: Set<number>;
}

export interface Found {
  source: WideSource;
  message: Message;
}

/** With its folded text, and how well that matches the words: 0 if it lacks any. */
export type Scored<Item> = Item & { text: string; score: number; hasUnnamedMention?: boolean };

type People = Pick<Criteria, "authors" | "shownAuthor" | "mentions">;

const APP_ID = /^B[A-Z]*\d[A-Z0-9]*$/;

async function colleaguesNamed(slack: Slack, name: string): Promise<Outcome<Person[]>> {
  const directory = await slack.authorizeDirectory();
  const colleagues = directory.ok ? await directory.value.colleagues() : directory;
  return colleagues.ok ? ok(peopleNamed(colleagues.value, name)) : colleagues;
}

async function authorOf(slack: Slack, user: string, cursor?: string): Promise<Outcome<People | Answer>> {
  const [id, name] = [idIn(user, slack.run.requester), bareUser(user)];
  if (id) return ok({ authors: [id] });
  // Matching the names that a read shows needs no directory, so it also serves a run that has none.
  const named = APP_ID.test(name) ? undefined : await colleaguesNamed(slack, name);
  // A search that has begun waits, so that its pages mean the same person.
  if (cursor && named && !named.ok && named.error.code === "retry_later") return named;
  const people = named?.ok ? named.value : [];
  const isSettled = people.some((person) => isCalled(person, name));
  if (isSettled && people.length > 1) return candidatesAnswer(slack, people, saySearch.whichAuthor);
  const authors = people.map((person) => person.id);
  return ok(isSettled && people[0]?.label !== "app" ? { authors } : { authors, shownAuthor: name });
}

async function mentionedOf(slack: Slack, user: string): Promise<Outcome<People | Answer>> {
  const id = idIn(user, slack.run.requester);
  if (id) return ok({ mentions: id });
  const named = await colleaguesNamed(slack, bareUser(user));
  if (!named.ok) return named.error.code === "retry_later" ? named : slack.fail("mentionsById");
  const [first, second] = named.value;
  if (second) return candidatesAnswer(slack, named.value, saySearch.whichMentioned);
  return first ? ok({ mentions: first.id }) : slack.fail("nobodyMentioned");
}

/** Turns `author` and `mentions` into ids, or answers with the people whom one of them could mean. */
export async function resolvePeople(
  slack: Slack,
  args: { author?: string; mentions?: string; cursor?: string },
): Promise<Outcome<People | Answer>> {
  const author = args.author ? await authorOf(slack, args.author, args.cursor) : ok<People>({});
  if (!author.ok || "header" in author.value) return author;
  const mentions = args.mentions ? await mentionedOf(slack, args.mentions) : ok<People>({});
  return mentions.ok && !("header" in mentions.value) ? ok({ ...author.value, ...mentions.value }) : mentions;
}

/** Each message with its text, folded. That is the text that a block would show, so a masked secret never matches. */
export async function withTexts<Item extends { message: Message }>(
  slack: Slack,
  items: readonly Item[],
  { alternatives }: Criteria,
): Promise<Scored<Item>[]> {
  if (alternatives.length === 0) return items.map((item) => ({ ...item, text: "", score: 1 }));
  const shown = await slack.searchable(items.map(({ message }) => message));
  const folded = alternatives.map((terms) => terms.map(fold));
  return items.map((item) => {
    const { message } = item;
    const fileNames = message.files.length > 0 ? shown.fileNames(message) : [];
    const text = searchable([shown.text(message), ...message.mentions, ...fileNames]);
    const hasUnnamedMention = message.mentions.some((id) => !shown.hasName(id));
    return { ...item, text, hasUnnamedMention, score: Math.max(...folded.map((terms) => scoreOf(text, terms))) };
  });
}

/** Whether a message meets every criterion but the words and `shownAuthor`. */
export const meetsFilters = (message: Message, { alternatives, authors, mentions, files }: Criteria): boolean =>
  (!authors || authors.includes(message.author.id ?? "")) &&
  (!mentions || message.mentions.includes(mentions)) &&
  (!files || alternatives.length > 0 || message.files.length > 0);

/** Those of `items` that meet every criterion but the words, and what to say of any that could not be told. */
export async function filtered<Item extends { message: Message }>(
  slack: Slack,
  items: readonly Item[],
  criteria: Criteria,
): Promise<{ items: Item[]; note?: Words | false }> {
  const { shownAuthor } = criteria;
  if (!shownAuthor) return { items: items.filter(({ message }) => meetsFilters(message, criteria)) };

  const kept = items.filter(({ message }) => meetsFilters(message, { ...criteria, authors: undefined }));
  const quote = await slack.quoter({ authorsOf: kept.map(({ message }) => message) });
  const isShownSo = ({ message }: Item): boolean =>
    message.author.id === shownAuthor ||
    nameWords(shownAuthor).every((word) => nameWords(quote.speaker(message)).includes(word));
  const found = kept.filter((item) => meetsFilters(item.message, criteria) || isShownSo(item));
  const unnamed = kept.filter(
    ({ message: { author } }) => author.id && !quote.hasName(author.id) && !("name" in author),
  );
  return {
    items: found,
    note: unnamed.length > 0 ? saySearch.unnamedAuthors(unnamed.length) : found.length === 0 && saySearch.authorAsShown,
  };
}

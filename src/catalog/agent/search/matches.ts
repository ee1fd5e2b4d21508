import type { Message } from "../../../domain/message.js";
import { count } from "../../../domain/words.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import { countMasks } from "../../../quote/mask.js";
import { authorName, fileName, searchableText, type View } from "../../../quote/message.js";
import { involves, mentionsIn, nameWords } from "../../people.js";
import { fold } from "../../words.js";
import type { Criteria } from "./criteria.js";

const SENTENCE_LENGTH = 150;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** Slack may have indexed a preview of the linked message or list row, which a block leaves out. */
const SLACK_LINK = /\/(archives|lists)\//;

/** The marks of bold, italics, code and struck text. Inside a word they are none. */
const MARKS = /(?<![\p{L}\p{N}])[*`~_]|[*`~_](?![\p{L}\p{N}])/gu;
/** Between texts that a phrase must not run across. A cleaned text never holds it. */
const APART = "\n\0\n";

const groupsIn = ({ body }: Message): string[] =>
  body.flatMap((span) => (typeof span !== "string" && "group" in span ? span.group : []));

/** 3 for a whole word, 2 for a word's start or end, 1 for its middle, and 0 when the text lacks the term. */
function closeness(text: string, term: string): number {
  let best = 0;
  for (let at = text.indexOf(term); at >= 0 && best < 3; at = text.indexOf(term, at + 1)) {
    const edges = [text[at - 1], text[at + term.length]].filter((next = " ") => !WORD_CHARACTER.test(next));
    best = Math.max(best, 1 + edges.length);
  }
  return best;
}

/** A long paste holds many words by chance, but seldom side by side or in one sentence. */
function nearness(text: string, terms: string[]): number {
  if (terms.length === 1) return 0;
  if (text.includes(terms.join(" "))) return 1.5;
  const places = terms.map((term) => text.indexOf(term));
  return Math.max(...places) - Math.min(...places) <= SENTENCE_LENGTH ? 1 : 0;
}

/** Holds messages against the criteria. It sees only text as a block would show it, so a secret never matches. */
export class Matcher {
  readonly #alternatives: string[][];

  constructor(
    private readonly criteria: Criteria,
    private readonly view: View,
  ) {
    this.#alternatives = criteria.alternatives.map((terms) => terms.map(fold));
  }

  /** 0 for no match. Whole words count for more than parts of words, and more again when they stand together. */
  score(message: Message): number {
    if (!this.#passesFilters(message)) return 0;
    if (this.#alternatives.length === 0) return 1;
    const text = fold(this.#textOf(message));
    const scores = this.#alternatives.map((terms) => {
      const each = terms.map((term) => closeness(text, term));
      return each.includes(0) ? 0 : each.reduce((sum, one) => sum + one) / terms.length + nearness(text, terms);
    });
    return Math.max(...scores);
  }

  /** How likely a thread's replies are to match: by the words that its parent holds, and by who is in it. */
  likelihood(parent: Message, requester: string): number {
    const { author, mentions } = this.criteria;
    const terms = this.#alternatives.flat();
    const text = terms.length > 0 ? fold(this.#textOf(parent)) : "";
    const worded = terms.filter((term) => text.includes(term)).length / Math.max(1, terms.length);
    const sought = author ?? mentions;
    return 4 * worded + (involves(parent, sought ?? requester) ? (sought ? 2 : 1) : 0);
  }

  /**
   * Slack's index knows other forms of a word, so its hits need not hold the query. But where a block leaves something
   * out they must, or the index would tell what was left out. With `OR`, even a hit's rank could tell a secret.
   */
  confirmsHit(message: Message): boolean {
    const text = this.#textOf(message);
    const hasSecret = countMasks([text, ...message.files.map((file) => fileName(file, this.view))].join()) > 0;
    if (hasSecret && !this.#alternatives.flat().every((term) => fold(text).includes(term))) return false;
    const isAbridged = SLACK_LINK.test(text) || message.body === message.bodyWithoutFiles;
    return isAbridged ? this.score(message) > 0 : this.#passesFilters(message);
  }

  #passesFilters(message: Message): boolean {
    const { author, mentions, files } = this.criteria;
    if (author && message.author.id !== author) return false;
    if (mentions && !mentionsIn(message).includes(mentions)) return false;
    return !files || this.#alternatives.length > 0 || message.files.length > 0;
  }

  #textOf(message: Message): string {
    const fileNames = this.criteria.files ? message.files.map((file) => fileName(file, this.view)) : [];
    const text = searchableText(message, this.view);
    // Also without its marks, so that a phrase is found across them.
    const forms = new Set([text, text.replace(MARKS, "")]);
    return [...forms, ...mentionsIn(message), ...fileNames].join(APART);
  }
}

export interface Matches {
  scores: Map<Message, number>;
  /** What to say of the messages that could not be told. */
  notes: string[];
}

async function byShownAuthor(request: ReadRequest, scores: Matches["scores"], wanted: string): Promise<string[]> {
  const bare = [...scores.keys()].map((message) => ({ ...message, body: [], previews: [] }));
  const { names } = await request.view({ messages: bare });
  let unnamed = 0;
  for (const message of scores.keys()) {
    const by = message.author;
    const words = nameWords(authorName(by, names));
    if (by.id === wanted || nameWords(wanted).every((word) => words.includes(word))) continue;
    scores.delete(message);
    if (by.id && !names.has(by.id) && !(by.kind === "app" && by.name)) unnamed++;
  }
  if (unnamed > 0) return [`Skipped ${count(unnamed, "message")} with an unnamed author: give author as an id.`];
  return scores.size === 0 ? ["author was taken as the name that a message is shown under: an id is exact."] : [];
}

/** The scores of those of `messages` that meet the criteria. */
export async function matching(request: ReadRequest, messages: Message[], criteria: Criteria): Promise<Matches> {
  const worded = criteria.alternatives.length > 0 ? messages : [];
  const mentioned = [...new Set(worded.flatMap(mentionsIn))];
  // Only names that are known already: a scan can mention more people than Slack would look up.
  const names = await request.storedNames([...mentioned, ...new Set(worded.flatMap(groupsIn))]);
  const matcher = new Matcher(criteria, { ...(await request.view({})), names });
  const scores = new Map(
    messages.map((message) => [message, matcher.score(message)] as const).filter(([, s]) => s > 0),
  );
  const notes = criteria.shownAuthor ? await byShownAuthor(request, scores, criteria.shownAuthor) : [];
  const mayMissMentions = scores.size === 0 && mentioned.some((id) => !names.has(id));
  return { scores, notes: [...notes, ...(mayMissMentions ? ["To find a person's @mentions, use mentions."] : [])] };
}

// Orders a search's matches, and lays them out as hits or as counts.
import { fold, rootOf } from "../../../domain/matching.js";
import { compareTs } from "../../../domain/ts.js";
import {
  byteLength,
  cutToBytes,
  join,
  MAX_BODY_BYTES,
  type MessageLine,
  type Optional,
  type Quoted,
  type Quoter,
  type Slack,
  type Sort,
  say,
  saySearch,
  type Words,
} from "../../api.js";
import { firstThatFit } from "../common/paging.js";
import { groupBy } from "../common/wide.js";
import type { CountBy, Found } from "./criteria.js";
import { keywordsOf } from "./nearest.js";

/** Room for the channels that were not searched, the notes and a cursor. */
const NOTES_BYTES = 9_000;
const EXCERPT_BYTES = 1_000;
const ELLIPSIS_BYTES = 3;
/** Characters of an excerpt that come before the end of its match. */
const LEAD = 200;

const threadOf = ({ source, message }: Found): string => `${source.id} ${message.thread ?? message.id}`;
const oldestFirst = (a: Found, b: Found): number => compareTs(a.message.id, b.message.id);

/** For `best`, a thread ranks by its best match, and higher for having several: that is where a thing was discussed. */
export function sorted<Match extends Found & { score: number }>(matches: Match[], sort: Sort): Match[] {
  const newestFirst = matches.toSorted(oldestFirst).reverse();
  if (sort !== "best") return sort === "newest" ? newestFirst : newestFirst.reverse();
  const rank = (thread: Match[]): number =>
    Math.max(...thread.map(({ score }) => score)) + Math.min(1, Math.log2(thread.length) / 2);
  return groupBy(newestFirst, threadOf)
    .sort((a, b) => rank(b) - rank(a))
    .flatMap((thread) => thread.reverse());
}

/** The part of a long text around the first of `terms` that it holds. Nothing when all of it is short enough. */
function partAround(text: string, terms: string[]): { from: number; to: number } | undefined {
  if (byteLength(text) <= EXCERPT_BYTES) return undefined;
  const term = terms.find((each) => fold(text).includes(each));
  // Folding changes lengths, so the match is found as the shortest start of the text that holds it.
  let [low, high] = [0, term ? text.length : 0];
  while (term && low < high) {
    const middle = (low + high) >> 1;
    if (fold(text.slice(0, middle)).includes(term)) high = middle;
    else low = middle + 1;
  }
  const from = new Intl.Segmenter().segment(text).containing(Math.max(0, high - LEAD))?.index ?? 0;
  return { from, to: from + cutToBytes(text.slice(from), EXCERPT_BYTES - ELLIPSIS_BYTES).length };
}

export interface Lines {
  quote: Quoter;
  body: Quoted[];
  /** The matches that the lines show or count. */
  told: Set<Found>;
  note: Optional<Words>;
}

/** As many of the hits as fit, from the first. For `best` they stand by channel and thread, and otherwise as they come. */
export async function hitLines(slack: Slack, hits: Found[], alternatives: string[][], sort: Sort): Promise<Lines> {
  const quote = await slack.quoter({ messages: hits.map(({ message }) => message) });
  const keywords = keywordsOf(alternatives);
  const terms = [...alternatives.flat().map(fold), ...keywords, ...keywords.map(rootOf)];
  const all = hits.map((hit): Found & MessageLine & { title: Quoted; isShortened: boolean } => {
    const { source, message } = hit;
    const part = partAround(quote.content(message), terms);
    const line = quote.message(message, { link: source, whole: true, part });
    return { ...line, source, title: quote.title(source.conversation), isShortened: part !== undefined };
  });
  const fitting = firstThatFit(all, MAX_BODY_BYTES - NOTES_BYTES, ({ title, dayLine, line }) => [title, dayLine, line]);
  const byThread = (own: typeof all) => groupBy(own, threadOf).flatMap((thread) => thread.sort(oldestFirst));
  const lines = sort === "best" ? groupBy(fitting, ({ source }) => source.id).flatMap(byThread) : fitting;
  const body = lines.flatMap(({ source, title, day, dayLine, line }, at) => {
    const above = lines[at - 1];
    return above?.source.id !== source.id ? [title, dayLine, line] : above.day !== day ? [dayLine, line] : [line];
  });
  const note = fitting.some(({ isShortened }) => isShortened) && saySearch.shortened;
  return { quote, body, told: new Set(hits.slice(0, fitting.length)), note };
}

/** A line for each author, channel or day: the largest first, or for days the latest. */
export async function countLines(slack: Slack, matches: Found[], by: CountBy, limit: number): Promise<Lines> {
  const { zone } = await slack.quoter();
  const groupOf = ({ source, message: { author, sentAtMs } }: Found): unknown =>
    by === "channel"
      ? source.id
      : by === "day"
        ? zone.stamp(sentAtMs).slice(0, 10)
        : (author.id ?? JSON.stringify(author));
  const groups = groupBy(matches.toSorted(oldestFirst).reverse(), groupOf);
  const rows = (by === "day" ? groups : groups.sort((a, b) => b.length - a.length)).slice(0, limit);
  const authors = by === "author" ? rows.map(([{ message }]) => message) : [];
  const quote = await slack.quoter({ authorsOf: authors });
  const body = rows.map((row) => {
    const [{ source, message }] = row;
    const subject = {
      author: () => quote.author(message),
      channel: () => quote.channel(source.conversation),
      day: () => quote.message(message).dayLine,
    }[by]();
    const replies = row.filter((match) => match.message.thread).length;
    const amount = join([say.messages(row.length), replies > 0 && say.aside(saySearch.replies(replies))], " ");
    return join([subject, amount, saySearch.newest(quote.link(source, message))], " · ");
  });
  const fitting = firstThatFit(body, MAX_BODY_BYTES - NOTES_BYTES, (line) => [line]);
  const leftOut = groups.length - fitting.length;
  return { quote, body: fitting, told: new Set(matches), note: leftOut > 0 && saySearch.rowsLeftOut(leftOut) };
}

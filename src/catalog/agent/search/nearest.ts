// When no message holds every word, these find the ones that come closest.
import { fold, holdsAnyForm, rootOf, standTogether, stemOf, wordsIn } from "../../../domain/matching.js";

/** The words of a question that say nothing of its subject. */
const FILLERS = new Set(
  wordsIn(
    fold(`a about an and any anyone are as at be been by can could did do does for from had has have how i in is it me my
    of on or our s should so t that the their there they this to us was we were what when where which who why will with would you`),
  ),
);

export const MAX_NEAREST = 8;
/** Slack allows a workspace only about ten queries a minute. */
const MAX_LOOSER_QUERIES = 3;

function subjectOf(terms: string[]): string[] {
  const words = terms.flatMap((term) => term.split(/\s+/));
  const subject = words.filter((word) => !wordsIn(fold(word)).every((part) => FILLERS.has(part)));
  return subject.length > 0 ? subject : words;
}

/** Queries for Slack's index, in rounds: the words without the fillers, and then those with some left out in turn. */
export function looserQueries([terms = []]: string[][]): string[][][] {
  const words = subjectOf(terms);
  const amount = words.length > 1 ? Math.min(MAX_LOOSER_QUERIES, words.length) : 0;
  const subsets = Array.from({ length: amount }, (_, left) => words.filter((_, at) => at % amount !== left));
  return [words.join() === terms.join() ? [] : [words], subsets].filter((round) => round.length > 0);
}

/** The folded words that count when a match need not be exact. */
export const keywordsOf = (alternatives: string[][]): string[] => [
  ...new Set(alternatives.flatMap(subjectOf).map(fold)),
];

/**
 * The items that hold at least half of the words, in any form. Those with the most come first, then those in which
 * they stand together, and BM25 orders the rest.
 */
export async function nearest<Item extends { text: string }>(items: Item[], alternatives: string[][]): Promise<Item[]> {
  const keywords = keywordsOf(alternatives);
  const least = Math.min(...alternatives.map((terms) => subjectOf(terms).length)) / 2;
  const near = items
    .map((item, id) => ({ item, id, text: item.text, held: keywords.filter((word) => holdsAnyForm(item.text, word)) }))
    .filter(({ held }) => held.length >= least)
    .map((each) => ({ ...each, rank: 2 * each.held.length + Number(standTogether(each.text, each.held.map(rootOf))) }));
  if (near.length === 0) return [];
  const { default: MiniSearch } = await import("minisearch");
  const ranking = new MiniSearch({ fields: ["text"], tokenize: wordsIn, processTerm: stemOf });
  ranking.addAll(near);
  const scores = new Map(ranking.search(keywords.join(" ")).map(({ id, score }) => [id, score]));
  return near
    .sort((a, b) => b.rank - a.rank || (scores.get(b.id) ?? 0) - (scores.get(a.id) ?? 0))
    .map(({ item }) => item);
}

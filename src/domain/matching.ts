// How a text is held against a search's words. The gate uses this on the index's hits, and a search on what it reads.
import { stemmer } from "stemmer";
import { sha256 } from "./hash.js";

/** Keyboards and autocorrection turn these into each other. */
export const straightQuotes = (text: string): string => text.replace(/[‘’ʼ]/g, "'").replace(/[“”„«»]/g, '"');

/** Letters with a stroke, which Unicode does not take apart. */
const STROKED: Readonly<Record<string, string>> = { Ł: "L", Ø: "O", Đ: "D" };

/** The same for text that differs only in case, accents, width, spacing or quotes. Through both cases, for ß and ς. */
export const fold = (text: string): string =>
  straightQuotes(text.normalize("NFKD"))
    .toLowerCase()
    .toUpperCase()
    .replace(/[\u0300-\u036f]|[ŁØĐ]/g, (letter) => STROKED[letter] ?? "")
    .normalize("NFC")
    .replace(/\s+/gu, " ");

/** The marks of bold, italics, code and struck text. Inside a word they are ordinary characters. */
const MARKS = /(?<![\p{L}\p{N}])[*`~_]|[*`~_](?![\p{L}\p{N}])/gu;

/** Folded texts as one, each also without its marks. A phrase is found across marks, but not from one text into the next. */
export const searchable = (texts: string[]): string =>
  fold([...new Set(texts.flatMap((text) => [text, text.replace(MARKS, "")]))].join("\n\0\n"));

/** Scripts that are written without spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;

export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

export const wordsIn = (text: string): string[] =>
  (text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).flatMap((run) =>
    isUnspaced(run)
      ? Array.from(new Intl.Segmenter("und", { granularity: "word" }).segment(run), (each) => each.segment)
      : run,
  );

/**
 * What the English forms of a word have in common. The stemmer alone gives `deploi` for deployed but `deploy` for
 * deployment, and `statu` for status but `status` for statuses.
 */
export const stemOf = (word: string): string =>
  stemmer(word)
    .replace(/i$/, "y")
    .replace(/(?<=..[au])s$/, "");

/** The folded start that the forms of a word share. A stem's last vowel may be missing from some of them. */
export const rootOf = (word: string): string => fold(stemOf(word).replace(/(?<=..)[ey]$/, ""));

/** Whether `text` holds `term` as it is written or, for a single word, in another form. Both are folded. */
export function holdsAnyForm(text: string, term: string): boolean {
  if (text.includes(term)) return true;
  const stem = stemOf(term);
  // Looking for the root first spares most texts the stemmer.
  return text.includes(rootOf(term)) && wordsIn(text).some((word) => stemOf(word) === stem);
}

/** Whether a folded text holds every term of one of the alternatives, each in any form. */
export const holdsAllInAnyForm = (text: string, alternatives: string[][]): boolean =>
  alternatives.some((terms) => terms.every((term) => holdsAnyForm(text, fold(term))));

const SENTENCE_LENGTH = 150;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** 3 for a whole word, 2 for a word's start or end, 1 for its middle, and 0 when the text lacks the term. */
function wholeness(text: string, term: string): number {
  let best = 0;
  for (let at = text.indexOf(term); at >= 0 && best < 3; at = text.indexOf(term, at + 1)) {
    const edges = [text[at - 1], text[at + term.length]].filter((next = " ") => !WORD_CHARACTER.test(next));
    best = Math.max(best, 1 + edges.length);
  }
  return best;
}

/** A long paste holds many words by chance, but seldom within the length of one sentence. */
export function standTogether(text: string, terms: readonly string[]): boolean {
  const starts = terms.map((term) => text.indexOf(term));
  return Math.max(...starts) - Math.min(...starts) <= SENTENCE_LENGTH;
}

/** 0 unless `text` holds every term as written. Whole words count for more, and more again when they stand together. */
export function scoreOf(text: string, terms: readonly string[]): number {
  const each = terms.map((term) => wholeness(text, term));
  if (each.includes(0)) return 0;
  if (terms.length < 2) return each[0] ?? 1;
  const together = text.includes(terms.join(" ")) ? 1.5 : Number(standTogether(text, terms));
  return each.reduce((sum, one) => sum + one) / terms.length + together;
}

/** A number that stands in a cursor for some strings, such as the ids of a channel and a message. */
export const keyOf = (...parts: string[]): number => Number.parseInt(sha256(parts.join()).slice(0, 8), 16);

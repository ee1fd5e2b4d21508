// How a text is held against a search's words. The gate uses this on the index's hits, and a search on what it reads.
import { stemmer } from "stemmer";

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
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;

export const wordsIn = (text: string): string[] =>
  (text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).flatMap((run) =>
    UNSPACED.test(run)
      ? Array.from(new Intl.Segmenter("und", { granularity: "word" }).segment(run), (each) => each.segment)
      : run,
  );

/** What the English forms of a word have in common. The stemmer alone gives `deploi` for deployed, but `deploy` for deployment. */
export const stemOf = (word: string): string => stemmer(word).replace(/i$/, "y");

/** Whether `text` holds `term` as it is written or, for a single word, in another form. Both are folded. */
export function holdsAnyForm(text: string, term: string): boolean {
  if (text.includes(term)) return true;
  const stem = stemOf(term);
  // A stem's last letter may be none of the word's. Looking for the rest first spares most texts the stemmer.
  return text.includes(stem.slice(0, -1).toUpperCase()) && wordsIn(text).some((word) => stemOf(word) === stem);
}

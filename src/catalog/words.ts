import { fold, straightQuotes } from "../domain/matching.js";
import { byteLength, type CleanText, line, shorten, sliceOf } from "../quote/text.js";

const EXCERPT_BYTES = 1_000;
/** Characters of an excerpt that come before the end of its match. */
const LEAD = 200;

export { fold, straightQuotes };

function holdsAll(text: string, terms: string[]): boolean {
  const folded = fold(text);
  return terms.every((term) => folded.includes(term));
}

/** The part of a long, cleaned text around its first `term`; nothing when all of it is short enough. */
export function excerptOf(cleaned: CleanText, term = ""): CleanText | undefined {
  if (byteLength(cleaned) <= EXCERPT_BYTES) return undefined;
  // Folding changes lengths, so the match is found as the shortest start of the text that holds it.
  let [low, high] = [0, holdsAll(cleaned, [term]) ? cleaned.length : 0];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holdsAll(cleaned.slice(0, middle), [term])) high = middle;
    else low = middle + 1;
  }
  const from = new Intl.Segmenter().segment(cleaned).containing(Math.max(0, high - LEAD))?.index ?? 0;
  const excerpt = shorten(sliceOf(cleaned, from), EXCERPT_BYTES);
  return from > 0 ? line`…${excerpt}` : excerpt;
}

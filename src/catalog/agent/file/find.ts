import { byteLength, say } from "../../api.js";
import { countBreaks, type Excerpt, excerptEnd, excerptsAround, lineEnd } from "./lines.js";
import type { TextPage } from "./pages.js";

export const MAX_PHRASES = 8;
const MATCHES_PER_PAGE = 50;
/** The matches share about this many lines of context on each side, so one alone comes with its stack trace. */
const CONTEXT_LINES = 12;

/** Room for a line's indent, its number, two ellipses and its line break. */
const LINE_FRAME_BYTES = 20;

const ALIKE: Record<string, string> = { ς: "σ", "‘": "'", "’": "'", "“": '"', "”": '"', "\u00a0": " " };

/** It keeps every offset: İ is the only letter whose lower case is longer. */
const foldInPlace = (text: string): string =>
  text
    .replaceAll("İ", "i")
    .toLowerCase()
    .replace(/[ς‘’“”\u00a0]/g, (character) => ALIKE[character] ?? character);

/** The alternatives in `a|b`. They are plain text, never a pattern, so no search can take long. */
export const phrasesOf = (find: string): string[] =>
  find
    .split(/[|\r\n]/)
    .map((phrase) => phrase.trim())
    .filter(Boolean);

/** The offset of the first match in each line, or in each stretch of a long line. */
function matchOffsets(text: string, find: string): number[] {
  const folded = foldInPlace(text);
  const forms = phrasesOf(find).flatMap((phrase) => [phrase.normalize("NFC"), phrase.normalize("NFD")]);
  const searches = [...new Set(forms.map(foldInPlace))].map((phrase) => ({ phrase, next: -1 }));
  const offsets: number[] = [];
  for (let from = 0, end = -1; ; ) {
    let at = text.length;
    for (const search of searches) {
      if (search.next < from) {
        const found = folded.indexOf(search.phrase, from);
        search.next = found < 0 ? text.length : found;
      }
      at = Math.min(at, search.next);
    }
    if (at === text.length) return offsets;
    offsets.push(at);
    if (end < at) end = lineEnd(text, at);
    const shownUntil = excerptEnd(text, at, end);
    // A match that the excerpt cuts through is found again.
    from = shownUntil === end ? end : Math.max(at + 1, shownUntil - find.length);
  }
}

/** The matching lines after the first `skip`. With `tail` they are counted from the end, that many at a time. */
export function findPage(
  text: string,
  find: string,
  tail: number | undefined,
  skip: number,
  maxBytes: number,
): TextPage {
  const all = matchOffsets(text, find);
  if (all.length === 0) return { parts: [], summary: say.noLineMatches };
  const wanted = (tail ? all.reverse() : all).slice(skip, skip + Math.min(tail ?? Infinity, MATCHES_PER_PAGE));
  const context = Math.floor(CONTEXT_LINES / wanted.length);

  const shown = new Map<number, Excerpt>();
  let [leftBytes, taken, previous, number] = [maxBytes, 0, 0, 1];
  for (const at of wanted) {
    number += countBreaks(text, previous, at) - countBreaks(text, at, previous);
    previous = at;
    const [match, ...around] = excerptsAround(text, at, number, context);
    const add = (excerpt: Excerpt): boolean => {
      if ((shown.get(excerpt.from)?.to ?? -1) >= excerpt.to) return true;
      leftBytes -= byteLength(text.slice(excerpt.from, excerpt.to)) + LINE_FRAME_BYTES;
      if (leftBytes >= 0) shown.set(excerpt.from, excerpt);
      return leftBytes >= 0;
    };
    if (!match || !add(match)) break;
    taken++;
    around.every(add);
  }

  const left = all.length - skip - taken;
  return {
    parts: [...shown.values()].sort((a, b) => a.from - b.from),
    summary: say.lineMatches(all.length, left, Boolean(tail)),
    next: left > 0 ? skip + taken : undefined,
  };
}

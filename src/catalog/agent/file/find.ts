import {
  byteLength,
  type Excerpt,
  type FileSection,
  type FileText,
  LINE_BREAK,
  letOthersRun,
  phrasesOf,
  say,
} from "../../api.js";
import { HEADING_BYTES, type TextPage } from "./pages.js";

const MATCHES_PER_PAGE = 50;
/** The matches share about this many lines of context on each side, so one alone comes with its stack trace. */
const CONTEXT_LINES = 12;
/** A long line is shown from this many characters before a match, to this many after the match's start. */
const BEFORE = 300;
const AFTER = 700;
/** Other calls are served after each stretch of this many characters. */
const STEP = 16_000;
/** Room for a line's indent, its number, two ellipses and its line break. */
const LINE_FRAME_BYTES = 20;

const ALIKE: Record<string, string> = { ς: "σ", "‘": "'", "’": "'", "“": '"', "”": '"', "\u00a0": " " };

/** Folding keeps every offset: İ is the only letter whose lower case is longer. */
const foldInPlace = (text: string): string =>
  text
    .replaceAll("İ", "i")
    .toLowerCase()
    .replace(/[ς‘’“”\u00a0]/g, (character) => ALIKE[character] ?? character);

/** Yields, for each step, the offset of the first match in each line, or in each stretch of a long line. */
function* matchOffsets(text: FileText, find: string): Generator<number[]> {
  const forms = phrasesOf(find).flatMap((phrase) => [phrase.normalize("NFC"), phrase.normalize("NFD")]);
  const phrases = [...new Set(forms.map(foldInPlace))];
  for (let start = 0; start < text.length; ) {
    // A match that starts within the step may end after it, and so may the stretch that is shown of it.
    const folded = foldInPlace(text.slice(start, start + STEP + AFTER));
    const searches = phrases.map((phrase) => ({ phrase, next: -1 }));
    const offsets: number[] = [];
    let from = 0;
    for (;;) {
      let at = STEP;
      for (const search of searches) {
        if (search.next < from) {
          const found = folded.indexOf(search.phrase, from);
          search.next = found < 0 ? STEP : found;
        }
        at = Math.min(at, search.next);
      }
      if (at === STEP) break;
      offsets.push(start + at);
      const lineBreak = folded.indexOf("\n", at);
      const end = lineBreak < 0 ? text.length - start : lineBreak;
      // A match that the shown stretch cuts through is found again.
      from = end <= at + AFTER ? end : at + AFTER - find.length;
    }
    yield offsets;
    start += Math.max(from, STEP);
  }
}

/** Counts the matches, and keeps the offsets of only the first or last `kept`: there may be millions. */
async function search(
  sections: readonly FileSection[],
  find: string,
  kept: number,
  fromEnd: boolean,
): Promise<{ count: number; offsets: number[] }> {
  let [count, offsets]: [number, number[]] = [0, []];
  for (const section of sections) {
    for (const found of matchOffsets(section.read(), find)) {
      count += found.length;
      const wanted = fromEnd ? found.slice(-kept) : found.slice(0, kept - offsets.length);
      offsets.push(...wanted.map((at) => section.start + at));
      if (offsets.length > 2 * kept) offsets = offsets.slice(-kept);
      await letOthersRun();
    }
  }
  return { count, offsets: fromEnd ? offsets.reverse() : offsets };
}

/** The line that holds `at`, and then up to `context` lines on each side. Long ones are cut. */
function excerptsAround(text: FileText, at: number, context: number): Excerpt[] {
  const { start: first = 0, end: last = 0 } = text.sectionAt(at) ?? {};
  const excerpt = (from: number, anchor = from): Excerpt => ({
    from,
    to: text.wholeCharacter(Math.min(text.lineEnd(anchor), anchor + AFTER)),
    isNumbered: true,
  });
  let [start, end] = [text.lineStart(at), text.lineEnd(at)];
  const showsStart = start >= at - BEFORE;
  const excerpts = [excerpt(text.wholeCharacter(Math.max(start, at - BEFORE)), at)];
  for (let step = 0; step < context; step++) {
    if (showsStart && start > first) {
      start = text.lineStart(start - LINE_BREAK.length);
      excerpts.push(excerpt(start));
    }
    if (end + LINE_BREAK.length < last) {
      excerpts.push(excerpt(end + LINE_BREAK.length));
      end = text.lineEnd(end + LINE_BREAK.length);
    }
  }
  return excerpts;
}

/** The matching lines of `sections` after the first `skip`. With `tail` they are counted from the end. */
export async function findPage(
  text: FileText,
  sections: readonly FileSection[],
  { find, tail }: { find: string; tail?: number },
  skip: number,
  maxBytes: number,
): Promise<TextPage> {
  const until = skip + Math.min(tail ?? Infinity, MATCHES_PER_PAGE);
  const { count, offsets } = await search(sections, find, until, Boolean(tail));
  if (count === 0) return { parts: [], summary: say.noLineMatches };
  const wanted = offsets.slice(skip, until);
  const context = Math.floor(CONTEXT_LINES / wanted.length);

  const shown = new Map<number, Excerpt>();
  let [leftBytes, taken] = [maxBytes, 0];
  const add = (excerpt: Excerpt): boolean => {
    if ((shown.get(excerpt.from)?.to ?? -1) >= excerpt.to) return true;
    leftBytes -= byteLength(text.slice(excerpt.from, excerpt.to)) + LINE_FRAME_BYTES;
    if (leftBytes >= 0) shown.set(excerpt.from, excerpt);
    return leftBytes >= 0;
  };
  for (const [index, at] of wanted.entries()) {
    if (text.sectionAt(at) !== text.sectionAt(wanted[index - 1] ?? at)) leftBytes -= HEADING_BYTES;
    const [match, ...around] = excerptsAround(text, at, context);
    if (!match || !add(match)) break;
    taken++;
    around.every(add);
  }

  const left = count - skip - taken;
  return {
    parts: [...shown.values()].sort((a, b) => a.from - b.from),
    summary: say.lineMatches(count, left, Boolean(tail)),
    next: left > 0 ? skip + taken : undefined,
  };
}

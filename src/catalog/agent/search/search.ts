// One page of a search: Slack's index where it can answer, a scan of the rest, and the nearest if nothing matches.
import { holdsAllInAnyForm } from "../../../domain/matching.js";
import { type Answer, answer, join, type Outcome, saySearch } from "../../api.js";
import * as z from "../../shapes.js";
import type { Cursors } from "../common/paging.js";
import { DONE, Frame, groupBy, MAX_THREADS, Mark, START } from "../common/wide.js";
import { askIndex, describeIndex, type Indexed, looserHits } from "./by-index.js";
import { type Found, filtered, type Scored, type Search, withTexts } from "./criteria.js";
import { Leads, withLeadsFrom } from "./likelihood.js";
import { countLines, hitLines, sorted } from "./lines.js";
import { MAX_NEAREST, nearest } from "./nearest.js";
import { advance, dueAt, keyOfMatch, mayHideEarlier, Progress, progressOf } from "./progress.js";
import { scan } from "./scan.js";

/** How many matches and threads a cursor can remember. */
const MAX_KEYS = 600;
/** With more threads than this left to open, a narrower search does better than the cursor. */
const MANY_THREADS = 4 * MAX_THREADS;

/**
 * Where a search stands: how far the index has come, or null if the search scans; each channel's scan; what the matches
 * have told; and the keys of the shown matches and searched threads that it may come upon again.
 */
export const Position = z.tuple([Frame, Mark.nullable(), z.array(Progress), Leads, z.array(z.int())]);
type Position = z.infer<typeof Position>;

/** The messages that come closest, of those that were scanned and those that looser queries find in the index. */
async function nearestHits(search: Search, { state }: Indexed, scanned: Scored<Found>[]): Promise<Found[]> {
  const { read, criteria, limit } = search;
  const looser = state === "empty" ? await withTexts(read.slack, await looserHits(search), criteria) : [];
  const copies = groupBy([...scanned, ...looser], ({ source, message }) => source.id + message.id);
  const pool = copies.map(([first]) => first);
  const near = await filtered(read.slack, await nearest(pool, criteria.alternatives), criteria);
  return near.items.slice(0, Math.min(limit, MAX_NEAREST));
}

export async function searchPage(
  search: Search,
  cursors: Cursors<Position>,
  saved?: Position,
): Promise<Outcome<Answer>> {
  const { read, criteria, sort, countBy, limit, done } = search;
  const { slack, reach } = read;
  const { alternatives } = criteria;
  const [, savedMark, savedProgress = [], savedLeads = null] = saved ?? [];

  // Ask the index, and scan what it does not cover.
  const asked = await askIndex(search, savedMark);
  if (!asked.ok) return asked;
  const indexed = asked.value;
  const before = progressOf(read, savedProgress);
  const due = dueAt(read, before, indexed.mark);
  const scanned = await scan(search, due, savedLeads);
  const hasRead = scanned.hasAdvanced || (due.size === 0 && indexed.state === "empty");
  if (indexed.hits.length === 0 && !hasRead) return read.failure;

  // Choose the matches. A count takes other forms of the words too, since its reader could not tell that they were missed.
  const worded = scanned.messages.filter(
    ({ score, text }) => score > 0 || (countBy && holdsAllInAnyForm(text, alternatives)),
  );
  const exact = await filtered(slack, worded, criteria);
  const fromIndex = await withTexts(slack, indexed.hits, criteria);
  const fresh = exact.items.filter((match) => !done.has(keyOfMatch(match)));
  const fromScan = sorted(fresh, sort);
  const matches = [...fromIndex, ...fromScan];
  const leads = withLeadsFrom(matches, savedLeads);
  const first = sort === "best" ? matches.slice(0, limit) : sorted(matches.slice(0, limit), sort);
  const wantsNearest = !leads && !countBy && alternatives.length > 0;
  const hits = wantsNearest ? await nearestHits(search, indexed, scanned.messages) : first;
  const { quote, body, told, note } = countBy
    ? await countLines(slack, matches, countBy, limit)
    : await hitLines(slack, hits, alternatives, wantsNearest ? "best" : sort);

  // Work out where the next page begins.
  const unshown = fromScan.filter((match) => !told.has(match));
  for (const match of matches) if (told.has(match)) done.add(keyOfMatch(match));
  const advanced = advance(search, due, scanned, { matches: exact.items, unshown });
  const after = before.map((progress, at) => advanced.get(reach.targets[at]?.source) ?? progress);
  const mark = fromIndex.every((hit) => told.has(hit)) ? indexed.mark : (savedMark ?? START);
  const indexHasMore = mark !== null && mark !== DONE;
  const hasLater = reach.targets.some((target) => !target.source && target.failure.code === "retry_later");
  const goesOn = indexHasMore || hasLater || dueAt(read, after, mark).size > 0;
  const position: Position = [read.frame, mark, after, leads, [...done]];

  // Say what was found, and what was left out.
  const threads = [...scanned.threads.keys()];
  const account = read.account(quote, saySearch.notSearched, {
    due: [...due.keys()],
    threads,
    more: [indexed.state === "answered" && saySearch.indexLacks],
    hasUnjoined: mark !== null,
  });
  const sayScanned = indexed.state === "absent" ? saySearch.scannedWithoutIndex : saySearch.scanned;
  const byScan = read.pages.length > 0 && sayScanned(scanned.messages.length, read.describeRead());
  const isPartOfCount = countBy && (!account.isWhole || goesOn || saved || exact.note || mark !== null);
  const isNearest = !countBy && matches.every(({ score }) => score === 0);
  const amount = (isNearest && !savedLeads ? saySearch.nearest : saySearch.matches)(told.size);
  const more = indexHasMore ? saySearch.moreMatches : unshown.length > 0 && saySearch.matchesLeftOut(unshown.length);
  const leftOut = more ? join([more, sort === "best" && saySearch.howToNarrow], " ") : saySearch.moreToSearch;
  const earliest = sort === "oldest" && !countBy && !savedLeads && first[0];
  const foundNothing = !leads && told.size === 0;
  return answer({
    header: [
      saySearch.search,
      told.size === 0 ? saySearch.noMatches : isPartOfCount ? saySearch.atLeast(amount) : amount,
      ...quote.window(read.args, read.window),
    ],
    body: [...body, account.line],
    notes: [
      isNearest && told.size > 0 && saySearch.nearestAre,
      countBy && matches.some(({ score }) => score === 0) && saySearch.otherFormsCounted,
      join([describeIndex(reach, indexed), byScan, account.note], " "),
      earliest && mayHideEarlier(read, due, threads, earliest) && saySearch.maybeNotFirst,
      threads.filter(({ replies }) => !replies).length > MANY_THREADS && saySearch.manyThreads(MAX_THREADS),
      note,
      exact.note,
      foundNothing && alternatives.some((terms) => terms.length > 2) && saySearch.fewerWords,
      foundNothing && scanned.messages.some(({ hasUnnamedMention }) => hasUnnamedMention) && saySearch.useMentions,
      ...quote.notes,
      goesOn && done.size > MAX_KEYS && saySearch.tooManyToPage,
      goesOn && done.size <= MAX_KEYS && cursors.note(countBy ? saySearch.countsGoOn : leftOut, position),
    ],
    zone: quote.zone,
  });
}

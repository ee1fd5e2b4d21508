// One page of a search: Slack's index where it can answer, a scan of the rest, and the nearest if nothing matches.

import { holdsAllInAnyForm } from "../../../domain/matching.js";
import { compareTs } from "../../../domain/ts.js";
import { type Answer, answer, join, type Outcome, ok, type Sort, say, saySearch, type Words } from "../../api.js";
import * as z from "../../shapes.js";
import type { Cursors } from "../common/paging.js";
import { DONE, Frame, groupBy, MAX_THREADS, Mark, START, type WideRead } from "../common/wide.js";
import { type Criteria, type Found, filtered, withTexts } from "./criteria.js";
import { Leads, withLeadsFrom } from "./likelihood.js";
import { type CountBy, countLines, hitLines, sorted } from "./lines.js";
import { looserQueries, nearest } from "./nearest.js";
import { advance, type Due, keyOfMatch, Progress, topMark } from "./progress.js";
import { scan } from "./scan.js";

/** Each hit costs a fetch. Past the best few, other words do better than more hits; a list or a count is wanted whole. */
const INDEX_HITS = { best: 10, byTime: 15, counted: 39 };
/** Each alternative is a query of its own, and Slack allows a workspace about ten a minute. */
const MAX_INDEX_ALTERNATIVES = 4;
const MAX_NEAREST = 8;
/** How many matches and threads a cursor can remember. */
const MAX_KEYS = 600;
/** With more threads than this left to open, a narrower search does better than the cursor. */
const MANY_THREADS = 4 * MAX_THREADS;

/**
 * Where a search stands: how far the index has come, or null if the search scans; each channel's scan; the keys of the
 * shown matches and searched threads that it may come upon again; and what its matches have told.
 */
export const Position = z.tuple([Frame, Mark.nullable(), z.array(Progress), z.array(z.int()), Leads]);
type Position = z.infer<typeof Position>;

export interface Search {
  read: WideRead;
  criteria: Criteria;
  sort: Sort;
  countBy?: CountBy;
  limit: number;
  cursors: Cursors<Position>;
  saved?: Position;
}

interface Indexed {
  hits: readonly Found[];
  /** Null when everything is left to the scan. */
  mark: Position[1];
  state: "absent" | "failed" | "empty" | "answered" | "done";
}

function indexRequest({ read, criteria, saved }: Search) {
  const { authors, mentions, files } = criteria;
  return { author: authors?.[0], mentions, files, withReplies: read.args.threads !== false, skip: saved?.[3] ?? [] };
}

/** The index knows no file names or shown names, and needs something to look for. */
function suitsIndex({ alternatives, authors, shownAuthor, mentions, files }: Criteria): boolean {
  if (shownAuthor || alternatives.length > MAX_INDEX_ALTERNATIVES) return false;
  return alternatives.length > 0 ? !files : Boolean(authors || mentions || files);
}

async function askIndex(search: Search): Promise<Outcome<Indexed>> {
  const { read, criteria, sort, countBy, limit, saved } = search;
  const { index, targets } = read.reach;
  const from = saved ? saved[1] : START;
  if (from === DONE && index) return ok({ hits: [], mark: DONE, state: "done" });
  if (from === null || !index || !suitsIndex(criteria)) return ok({ hits: [], mark: null, state: "absent" });

  const window =
    typeof from === "string" ? { ...read.window, [sort === "oldest" ? "oldest" : "latest"]: from } : read.window;
  const share = targets.some(({ source }) => source && !index.covers.includes(source)) ? Math.ceil(limit / 2) : limit;
  const wanted = countBy ? INDEX_HITS.counted : Math.min(share, sort === "best" ? INDEX_HITS.best : INDEX_HITS.byTime);
  const found = await index.find({
    ...indexRequest(search),
    alternatives: criteria.alternatives,
    sort,
    window,
    wanted,
  });
  if (!found.ok)
    return saved && found.error.code === "retry_later" ? found : ok({ hits: [], mark: null, state: "failed" });
  const { hits, next, failure } = found.value;
  if (failure) read.failures.push(failure);
  if (hits.length === 0) return ok({ hits, mark: null, state: "empty" });
  // Hits that come by time go on from the next one, and the best by passing over those that were shown.
  return ok({ hits, mark: !next ? DONE : sort === "best" ? START : next, state: "answered" });
}

/** The index's hits for the first of the looser queries that has any. */
async function looserHits(search: Search): Promise<readonly Found[]> {
  for (const alternatives of looserQueries(search.criteria.alternatives)) {
    const { read } = search;
    const found = await read.reach.index?.find({
      ...indexRequest(search),
      alternatives,
      sort: "best",
      window: read.window,
      wanted: MAX_NEAREST,
      optional: true,
    });
    if (!found?.ok) break;
    if (found.value.hits.length > 0) return found.value.hits;
  }
  return [];
}

/** The messages that come closest, of those that were scanned and those that looser queries find in the index. */
async function nearestHits(
  search: Search,
  { state }: Indexed,
  scanned: (Found & { text: string })[],
): Promise<Found[]> {
  const { read, criteria, limit } = search;
  const looser = state === "empty" ? await withTexts(read.slack, await looserHits(search), criteria) : [];
  const pool = groupBy([...scanned, ...looser], ({ source, message }) => source.id + message.id).map(
    ([first]) => first,
  );
  const near = await filtered(read.slack, await nearest(pool, criteria.alternatives), criteria);
  return near.items.slice(0, Math.min(limit, MAX_NEAREST));
}

function describeSearched(read: WideRead, { state }: Indexed, scanned: number): Words {
  const { index } = read.reach;
  const closed = index?.privateCount ? saySearch.privateChannels(index.privateCount) : undefined;
  const where = index?.isEverywhere
    ? join([saySearch.everyPublic, closed], " and ")
    : say.channels(index?.covers.length ?? 0);
  const byScan = join(
    [saySearch.scanned(scanned, read.describeRead()), state === "absent" && saySearch.withoutIndex],
    ", ",
  );
  return join(
    [
      state === "answered" && saySearch.byIndex(where),
      state === "empty" && saySearch.indexHadNothing,
      state === "failed" && saySearch.indexFailed,
      read.pages.length > 0 && saySearch.sentence(byScan),
    ],
    " ",
  );
}

/** The sources that are left to scan, each with its progress. */
function dueAt(read: WideRead, progress: Progress[], indexMark: Position[1]): Due {
  const { targets, index } = read.reach;
  const due: Due = new Map();
  for (const [at, each] of progress.entries()) {
    const source = targets[at]?.source;
    if (!source || (each[0] === DONE && each[1] === DONE) || read.lost.has(source)) continue;
    if (indexMark === null || !index?.covers.includes(source)) due.set(source, each);
  }
  return due;
}

export async function searchPage(search: Search): Promise<Outcome<Answer>> {
  const { read, criteria, sort, countBy, limit, saved } = search;
  const { slack, reach } = read;
  const asked = await askIndex(search);
  if (!asked.ok) return asked;
  const indexed = asked.value;

  const [, savedMark, progress = [], keys, knownLeads = null] = saved ?? [];
  const unbegun: Progress = [START, read.args.threads === false ? DONE : START, 0];
  const before = reach.targets.map((_, at) => progress[at] ?? unbegun);
  const due = dueAt(read, before, indexed.mark);
  const done = new Set(keys);
  // People often look for what they took part in, but that says nothing of who wrote most, or of what came first.
  const favoured = countBy || sort === "oldest" ? undefined : slack.run.requester;
  const scanned = await scan(read, due, done, { criteria, oldestFirst: sort === "oldest", favoured }, knownLeads);
  const hasRead = scanned.hasAdvanced || (due.size === 0 && indexed.state === "empty");
  if (indexed.hits.length === 0 && !hasRead) return read.failure;

  // A count shows no text from which a reader could tell that other forms of a word were missed, so it takes them too.
  const worded = scanned.messages.filter(
    ({ score, text }) => score > 0 || (countBy && holdsAllInAnyForm(text, criteria.alternatives)),
  );
  const exact = await filtered(slack, worded, criteria);
  const fromIndex = await withTexts(slack, indexed.hits, criteria);
  const fromScan = sorted(exact.items, sort).filter((match) => !done.has(keyOfMatch(match)));
  const matches = [...fromIndex, ...fromScan];
  const leads = withLeadsFrom(matches, knownLeads);
  const first = sort === "best" ? matches.slice(0, limit) : sorted(matches.slice(0, limit), sort);
  const wantsNearest = !leads && !countBy && criteria.alternatives.length > 0;
  const hits = wantsNearest ? await nearestHits(search, indexed, scanned.messages) : first;
  const { quote, body, told, note } = countBy
    ? await countLines(slack, matches, countBy, limit)
    : await hitLines(slack, hits, criteria.alternatives, wantsNearest ? "best" : sort);

  const unshown = fromScan.filter((match) => !told.has(match));
  for (const match of matches) if (told.has(match)) done.add(keyOfMatch(match));
  const advanced = advance(read, due, scanned, { matches: exact.items, unshown, done });
  const after = reach.targets.map(({ source }, at) => (source && advanced.get(source)) ?? before[at] ?? unbegun);
  const mark = fromIndex.every((hit) => told.has(hit)) ? indexed.mark : (savedMark ?? START);
  const indexHasMore = mark !== null && mark !== DONE;
  const hasLater = reach.targets.some((target) => !target.source && target.failure.code === "retry_later");
  const goesOn = indexHasMore || hasLater || dueAt(read, after, mark).size > 0;

  const threads = [...scanned.threads.keys()];
  const account = read.account(quote, saySearch.notSearched, {
    due: [...due.keys()],
    threads,
    more: [indexed.state === "answered" && saySearch.indexLacks],
    hasUnjoined: mark !== null,
  });
  const isPartOfCount = countBy && (!account.isWhole || goesOn || saved || exact.note || mark !== null);
  const isNearest = !countBy && matches.every(({ score }) => score === 0);
  const amount = (isNearest && !knownLeads ? saySearch.nearest : saySearch.matches)(told.size);
  const moreMatches = indexHasMore
    ? saySearch.moreMatches
    : unshown.length > 0 && saySearch.matchesLeftOut(unshown.length);
  const leftOut = moreMatches
    ? join([moreMatches, sort === "best" && saySearch.howToNarrow], " ")
    : saySearch.moreToSearch;
  const unopened = threads.filter(({ replies }) => !replies);
  const earliest = sort === "oldest" && !countBy && !knownLeads && first[0];
  const mayHideEarlier =
    earliest &&
    ([...due].some(([source, [top]]) => top !== DONE && topMark(read, source) !== DONE) ||
      unopened.some(({ parent }) => compareTs(parent.id, earliest.message.id) < 0));
  const foundNothing = !leads && told.size === 0;
  const position: Position = [read.frame, mark, after, [...done], leads];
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
      join([describeSearched(read, indexed, scanned.messages.length), account.note], " "),
      mayHideEarlier && saySearch.maybeNotFirst,
      unopened.length > MANY_THREADS && saySearch.manyThreads(MAX_THREADS),
      note,
      exact.note,
      foundNothing && criteria.alternatives.some((terms) => terms.length > 2) && saySearch.fewerWords,
      foundNothing && scanned.messages.some(({ hasUnnamedMention }) => hasUnnamedMention) && saySearch.useMentions,
      ...quote.notes,
      goesOn && done.size > MAX_KEYS && saySearch.tooManyToPage,
      goesOn && done.size <= MAX_KEYS && search.cursors.note(countBy ? saySearch.countsGoOn : leftOut, position),
    ],
    zone: quote.zone,
  });
}

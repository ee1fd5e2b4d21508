// One page of a search: Slack's index where it can answer, a scan of the rest, and the nearest if nothing matches.

import { keyOf } from "../../../domain/matching.js";
import {
  type Answer,
  answer,
  join,
  type Outcome,
  ok,
  type Sort,
  say,
  saySearch,
  type WideSource,
  type Words,
} from "../../api.js";
import * as z from "../../shapes.js";
import type { Cursors } from "../common/paging.js";
import { DONE, Frame, groupBy, MAX_THREADS, Mark, START, type WideRead } from "../common/wide.js";
import { type Criteria, filtered, withTexts } from "./criteria.js";
import { type CountBy, countLines, hitLines, sorted } from "./lines.js";
import { looserQueries, nearest } from "./nearest.js";
import { type Found, isFinished, mayHideEarlier, Progress, scan, unopened } from "./scan.js";

/** Each hit costs a fetch. Past the best few, other words do better than more hits; a list or a count is wanted whole. */
const INDEX_HITS = { best: 10, byTime: 15, counted: 39 };
/** Each alternative is a query of its own, and Slack allows a workspace about ten a minute. */
const MAX_INDEX_ALTERNATIVES = 4;
const MAX_NEAREST = 8;
/** How many matches a cursor can remember as shown. */
const MAX_SHOWN = 600;
/** With more threads than this left to open, a narrower search does better than the cursor. */
const MANY_THREADS = 4 * MAX_THREADS;

/**
 * Where a search stands: how far the index has come, or null if the search scans; each channel's scan; the keys of the
 * shown matches that it may come upon again; and 1 once it has found any.
 */
export const Position = z.tuple([Frame, Mark.nullable(), z.array(Progress), z.array(z.int()), z.literal([0, 1])]);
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

const keyOfMatch = ({ source, message }: Found): number => keyOf(source.id, message.id);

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
function dueAt(read: WideRead, progress: Progress[], indexMark: Position[1]): Map<WideSource, Progress> {
  const { targets, index } = read.reach;
  const due = new Map<WideSource, Progress>();
  for (const [at, each] of progress.entries()) {
    const source = targets[at]?.source;
    if (!source || isFinished(each) || read.lost.has(source)) continue;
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

  const unbegun: Progress = [START, read.args.threads === false ? DONE : START, null];
  const before = reach.targets.map((_, at) => saved?.[2][at] ?? unbegun);
  const due = dueAt(read, before, indexed.mark);
  // People often look for what they took part in, but that says nothing of who wrote most, or of what came first.
  const favoured = countBy || sort === "oldest" ? undefined : slack.run.requester;
  const scanned = await scan(read, due, { criteria, oldestFirst: sort === "oldest", favoured });
  const hasRead = scanned.hasAdvanced || (due.size === 0 && indexed.state === "empty");
  if (indexed.hits.length === 0 && !hasRead) return read.failure;

  const earlier = new Set(saved?.[3]);
  const texts = await withTexts(slack, scanned.messages, criteria);
  const exact = await filtered(
    slack,
    texts.filter(({ score }) => score > 0),
    criteria,
  );
  const fromIndex = await withTexts(slack, indexed.hits, criteria);
  const fromScan = sorted(
    exact.items.filter((match) => !earlier.has(keyOfMatch(match))),
    sort,
  );
  const matches = [...fromIndex, ...fromScan];
  const hasFound = saved?.[4] === 1 || matches.length > 0;
  const first = sort === "best" ? matches.slice(0, limit) : sorted(matches.slice(0, limit), sort);
  const hits =
    hasFound || countBy || criteria.alternatives.length === 0 ? first : await nearestHits(search, indexed, texts);
  const { quote, body, told, note } = countBy
    ? await countLines(slack, matches, countBy, limit)
    : await hitLines(slack, hits, criteria.alternatives, hasFound ? sort : "best");

  // A channel with a match left to show stays where it was, and the next page reads it again.
  const unshown = fromScan.filter((match) => !told.has(match));
  const heldBack = new Set(unshown.map(({ source }) => source));
  const after = before.map((progress, at) => {
    const source = reach.targets[at]?.source;
    return (source && !heldBack.has(source) && scanned.after.get(source)) || progress;
  });
  const behind = new Set(
    exact.items.filter(({ source, isBehind }) => isBehind && !heldBack.has(source)).map(keyOfMatch),
  );
  const shown = [...earlier, ...matches.filter((match) => told.has(match)).map(keyOfMatch)].filter(
    (key) => !behind.has(key),
  );
  const mark = fromIndex.every((hit) => told.has(hit)) ? indexed.mark : (saved?.[1] ?? START);
  const indexHasMore = mark !== null && mark !== DONE;
  const hasLater = reach.targets.some((target) => !target.source && target.failure.code === "retry_later");
  const goesOn = indexHasMore || hasLater || dueAt(read, after, mark).size > 0;

  const account = read.account(quote, saySearch.notSearched, {
    due: [...due.keys()],
    threads: scanned.threads,
    more: [indexed.state === "answered" && saySearch.indexLacks],
    hasUnjoined: mark !== null,
  });
  const isPartOfCount = countBy && (!account.isWhole || goesOn || saved || exact.note || mark !== null);
  const isNearest = !countBy && matches.every(({ score }) => score === 0);
  const amount = (isNearest && !saved?.[4] ? saySearch.nearest : saySearch.matches)(told.size);
  const moreMatches = indexHasMore
    ? saySearch.moreMatches
    : unshown.length > 0 && saySearch.matchesLeftOut(unshown.length);
  const leftOut = moreMatches
    ? join([moreMatches, sort === "best" && saySearch.howToNarrow], " ")
    : saySearch.moreToSearch;
  const earliest = sort === "oldest" && !countBy && !saved?.[4] && first[0];
  const position: Position = [read.frame, mark, after, shown, hasFound ? 1 : 0];
  return answer({
    header: [
      saySearch.search,
      told.size === 0 ? saySearch.noMatches : isPartOfCount ? saySearch.atLeast(amount) : amount,
      ...quote.window(read.args, read.window),
    ],
    body: [...body, account.line],
    notes: [
      isNearest && told.size > 0 && saySearch.nearestAre,
      join([describeSearched(read, indexed, scanned.messages.length), account.note], " "),
      earliest && mayHideEarlier(scanned, earliest) && saySearch.maybeNotFirst,
      unopened(scanned).length > MANY_THREADS && saySearch.manyThreads(MAX_THREADS),
      note,
      exact.note,
      !hasFound && told.size === 0 && texts.some(({ hasUnnamedMention }) => hasUnnamedMention) && saySearch.useMentions,
      ...quote.notes,
      goesOn && shown.length > MAX_SHOWN && saySearch.tooManyToPage,
      goesOn && shown.length <= MAX_SHOWN && search.cursors.note(countBy ? saySearch.countsGoOn : leftOut, position),
    ],
    zone: quote.zone,
  });
}

// One page of a search: Slack's index where it can answer, a scan of the rest, and the nearest if nothing matches.

import { keyOf } from "../../../domain/matching.js";
import {
  type Answer,
  answer,
  join,
  MAX_BODY_BYTES,
  type Optional,
  type Outcome,
  ok,
  type Sort,
  say,
  saySearch,
  type Words,
} from "../../api.js";
import * as z from "../../shapes.js";
import type { Cursors } from "../common/paging.js";
import { DONE, Frame, Mark, START, type WideRead } from "../common/wide.js";
import { type Criteria, filtered, withTexts } from "./criteria.js";
import { type CountBy, countLines, hitLines, sorted } from "./lines.js";
import { looserQueries, nearest } from "./nearest.js";
import { type Found, isFinished, Progress, scan } from "./scan.js";

/** Each hit costs a fetch. Past the best few, other words do better than more hits; a list or a count is wanted whole. */
const INDEX_HITS = { best: 10, byTime: 15, counted: 39 };
/** Each alternative is a query of its own, and Slack allows a workspace about ten a minute. */
const MAX_INDEX_ALTERNATIVES = 4;
const MAX_NEAREST = 8;
/** How many matches a cursor can remember as shown. */
const MAX_SHOWN = 600;
/** Room for the channels that were not searched, the notes and a cursor. */
const NOTES_BYTES = 9_000;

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
  const { read, criteria, countBy, limit, saved } = search;
  const { index, targets } = read.reach;
  const from = saved ? saved[1] : START;
  if (from === DONE && index) return ok({ hits: [], mark: DONE, state: "done" });
  if (from === null || !index || !suitsIndex(criteria)) return ok({ hits: [], mark: null, state: "absent" });

  const { sort } = search;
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
    });
    if (!found?.ok) break;
    if (found.value.hits.length > 0) return found.value.hits;
  }
  return [];
}

function describeSearched({ read }: Search, { state }: Indexed, scanned: number): Optional<Words>[] {
  const { index } = read.reach;
  const covered = state === "answered" ? (index?.covers ?? []) : [];
  const closed = index?.isEverywhere ? index.privateCount : 0;
  const where = index?.isEverywhere
    ? join([saySearch.everyPublic, closed > 0 && saySearch.privateChannels(closed)], " and ")
    : say.channels(covered.length);
  const byScan = join(
    [saySearch.scanned(scanned, read.describeRead()), state === "absent" && saySearch.withoutIndex],
    ", ",
  );
  return [
    {
      answered: saySearch.byIndex(where),
      empty: saySearch.indexHadNothing,
      failed: saySearch.indexFailed,
      absent: undefined,
      done: undefined,
    }[state],
    read.pages.length > 0 && saySearch.sentence(byScan),
  ];
}

export async function searchPage(search: Search): Promise<Outcome<Answer>> {
  const { read, criteria, sort, countBy, limit, saved } = search;
  const { slack, reach } = read;
  const asked = await askIndex(search);
  if (!asked.ok) return asked;
  const indexed = asked.value;

  const unbegun: Progress = [START, read.args.threads === false ? DONE : START, null];
  const before = reach.targets.map((target, at) => ({ target, progress: saved?.[2][at] ?? unbegun }));
  const isDue = ({ target, progress }: (typeof before)[number]): boolean => {
    if (!target.source) return target.failure.code === "retry_later";
    return (
      !isFinished(progress) &&
      !read.lost.has(target.source) &&
      (indexed.mark === null || !reach.index?.covers.includes(target.source))
    );
  };
  const due = new Map(
    before.filter(isDue).flatMap(({ target: { source }, progress }) => (source ? [[source, progress] as const] : [])),
  );
  const scanned = await scan(read, due, {
    criteria,
    oldestFirst: sort === "oldest",
    favoured: countBy ? undefined : slack.run.requester,
  });
  if (indexed.hits.length === 0 && read.pages.length === 0 && (due.size > 0 || indexed.state !== "empty"))
    return read.failure;

  const isStuck = [...due.values()].every(([top]) => top === DONE) && scanned.threads[0] && !scanned.threads[0].replies;
  if (isStuck && indexed.hits.length === 0 && scanned.messages.length === 0) return read.failure;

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

  let hits: Found[] = sort === "best" ? matches.slice(0, limit) : sorted(matches.slice(0, limit), sort);
  if (!hasFound && !countBy && criteria.alternatives.length > 0) {
    const looser = indexed.state === "empty" ? await withTexts(slack, await looserHits(search), criteria) : [];
    const pool = [
      ...new Map([...looser, ...texts].map((each) => [`${each.source.id} ${each.message.id}`, each])).values(),
    ];
    hits = (await filtered(slack, await nearest(pool, criteria.alternatives), criteria)).items.slice(
      0,
      Math.min(limit, MAX_NEAREST),
    );
  }
  const isNearest = hits.length > 0 && !saved?.[4] && matches.every(({ score }) => score === 0);
  const counts = countBy && (await countLines(slack, matches, countBy, limit));
  const quote = counts?.quote ?? (await slack.quoter({ messages: hits.map(({ message }) => message) }));
  const lines = hitLines(quote, counts ? [] : hits, {
    ...criteria,
    sort: hasFound ? sort : "best",
    maxBytes: MAX_BODY_BYTES - NOTES_BYTES,
  });
  const told = new Set(counts ? matches : lines.shown);

  // A channel with a match left to show stays where it was, and the next page reads it again.
  const unshown = fromScan.filter((match) => !told.has(match));
  const heldBack = new Set(unshown.map(({ source }) => source));
  const after = before.map(({ target, progress }) => ({
    target,
    progress: (target.source && !heldBack.has(target.source) && scanned.after.get(target.source)) || progress,
  }));
  const behind = new Set(
    exact.items.filter(({ source, isBehind }) => isBehind && !heldBack.has(source)).map(keyOfMatch),
  );
  const shown = [...earlier, ...matches.filter((match) => told.has(match)).map(keyOfMatch)].filter(
    (key) => !behind.has(key),
  );
  const mark = fromIndex.every((hit) => told.has(hit)) ? indexed.mark : (saved?.[1] ?? START);
  const indexHasMore = mark !== null && mark !== DONE;
  const goesOn = indexHasMore || after.some(isDue);
  const position: Position = [read.frame, mark, after.map(({ progress }) => progress), shown, hasFound ? 1 : 0];

  const account = read.account(quote, saySearch.notSearched, {
    due: [...due.keys()],
    threads: scanned.threads,
    more: [indexed.state === "answered" && saySearch.indexLacks],
    hasUnjoined: mark !== null,
  });
  const amount = saySearch.matches(told.size);
  const isWhole = account.isWhole && !goesOn && !saved && !exact.note && mark === null;
  const hasMoreMatches = indexHasMore || unshown.length > 0;
  const leftOut = indexHasMore
    ? saySearch.moreMatches
    : unshown.length > 0
      ? saySearch.matchesLeftOut(unshown.length)
      : saySearch.moreToSearch;
  const next = counts
    ? saySearch.countsGoOn
    : join([leftOut, hasMoreMatches && sort === "best" && saySearch.howToNarrow], " ");
  return answer({
    header: [
      saySearch.search,
      told.size === 0
        ? saySearch.noMatches
        : counts
          ? isWhole
            ? amount
            : saySearch.atLeast(amount)
          : isNearest
            ? saySearch.nearest(told.size)
            : amount,
      ...quote.window(read.args, read.window),
    ],
    body: [...(counts ? counts.body : lines.body), account.line],
    notes: [
      !counts && isNearest && saySearch.nearestAre,
      join([...describeSearched(search, indexed, scanned.messages.length), account.note], " "),
      lines.isShortened && saySearch.shortened,
      counts && counts.leftOut > 0 && saySearch.rowsLeftOut(counts.leftOut),
      exact.note,
      !hasFound && told.size === 0 && texts.some(({ hasUnnamedMention }) => hasUnnamedMention) && saySearch.useMentions,
      ...quote.notes,
      goesOn && (shown.length > MAX_SHOWN ? saySearch.tooManyToPage : search.cursors.note(next, position)),
    ],
    zone: quote.zone,
  });
}

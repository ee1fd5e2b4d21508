// The part of a search that Slack's index answers.
import { join, type Outcome, ok, type Reach, say, saySearch, type Words } from "../../api.js";
import { DONE, type Mark, START } from "../common/wide.js";
import type { Criteria, Found, Search } from "./criteria.js";
import { looserQueries, MAX_NEAREST } from "./nearest.js";

/** Each hit costs a fetch. Past the best few, other words do better than more hits; a list or a count is wanted whole. */
const INDEX_HITS = { best: 10, byTime: 15, counted: 39 };
/** Each alternative is a query of its own, and Slack allows a workspace about ten a minute. */
const MAX_ALTERNATIVES = 4;

export interface Indexed {
  hits: readonly Found[];
  /** How far the index has come. Null when everything is left to the scan. */
  mark: Mark | null;
  state: "absent" | "failed" | "empty" | "answered" | "done";
}

const leftToScan = (state: Indexed["state"]): Outcome<Indexed> => ok({ hits: [], mark: null, state });

function requestOf({ read, criteria, done }: Search) {
  const { alternatives, authors, mentions, files } = criteria;
  const withReplies = read.args.threads !== false;
  return { alternatives, author: authors?.[0], mentions, files, withReplies, window: read.window, skip: [...done] };
}

/** The index knows no file names or shown names, and needs something to look for. */
function suitsIndex({ alternatives, authors, shownAuthor, mentions, files }: Criteria): boolean {
  if (shownAuthor || alternatives.length > MAX_ALTERNATIVES) return false;
  return alternatives.length > 0 ? !files : Boolean(authors || mentions || files);
}

/** `from` is the mark that the last page left, and is undefined on the first. */
export async function askIndex(search: Search, from: Mark | null | undefined): Promise<Outcome<Indexed>> {
  const { read, criteria, sort, countBy, limit } = search;
  const { index, targets } = read.reach;
  if (from === DONE && index) return ok({ hits: [], mark: DONE, state: "done" });
  if (from === null || !index || !suitsIndex(criteria)) return leftToScan("absent");

  const window = {
    ...read.window,
    ...(typeof from === "string" && { [sort === "oldest" ? "oldest" : "latest"]: from }),
  };
  const share = targets.some(({ source }) => source && !index.covers.includes(source)) ? Math.ceil(limit / 2) : limit;
  const wanted = countBy ? INDEX_HITS.counted : Math.min(share, sort === "best" ? INDEX_HITS.best : INDEX_HITS.byTime);
  const found = await index.find({ ...requestOf(search), sort, window, wanted });
  if (!found.ok) return from !== undefined && found.error.code === "retry_later" ? found : leftToScan("failed");
  const { hits, next, failure } = found.value;
  if (failure) read.failures.push(failure);
  if (hits.length === 0) return leftToScan("empty");
  // Hits that come by time go on from the next one, and the best by passing over those that were shown.
  return ok({ hits, mark: !next ? DONE : sort === "best" ? START : next, state: "answered" });
}

/** The index's hits for the first of the looser queries that has any. */
export async function looserHits(search: Search): Promise<readonly Found[]> {
  const request = { ...requestOf(search), sort: "best", wanted: MAX_NEAREST, optional: true } as const;
  for (const alternatives of looserQueries(request.alternatives)) {
    const found = await search.read.reach.index?.find({ ...request, alternatives });
    if (!found?.ok) break;
    if (found.value.hits.length > 0) return found.value.hits;
  }
  return [];
}

/** What to say of the index, if it was asked. */
export function describeIndex({ index }: Reach, { state }: Indexed): Words | false {
  if (state === "empty") return saySearch.indexHadNothing;
  if (state === "failed") return saySearch.indexFailed;
  if (state !== "answered" || !index) return false;
  if (!index.isEverywhere) return saySearch.byIndex(say.channels(index.covers.length));
  const closed = index.privateCount > 0 && saySearch.privateChannels(index.privateCount);
  return saySearch.byIndex(join([saySearch.everyPublic, closed], " and "));
}

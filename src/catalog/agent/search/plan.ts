// Decides what Slack's index answers and what is left to scan, and asks the index.
import { failed, type Outcome } from "../../../domain/failure.js";
import type { Window } from "../../../domain/platform.js";
import { ok } from "../../../domain/result.js";
import { justBefore } from "../../../domain/ts.js";
import { type Bounds, windowOf } from "../../../domain/window.js";
import type { Zone } from "../../../domain/zone.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import type { AuthorizedIndex, IndexHits } from "../../../gate/access/search-index.js";
import type { Scannable } from "../../../gate/access/wide.js";
import { channelsChanged, isRepeated, type Reach, type Target, tagOf, targetsOf } from "../../wide.js";
import { fold } from "../../words.js";
import type { Criteria } from "./criteria.js";
import { Matcher } from "./matches.js";
import { DONE, FINISHED, type Mark, type Position, type Progress, START } from "./position.js";

/** Each costs a fetch. Past the best few, other words do better than more hits; a list of mentions is wanted whole. */
const MAX_RANKED_HITS = 10;
const MAX_LISTED_HITS = 15;

export interface SearchArguments extends Bounds, Reach {
  query?: string;
  author?: string;
  mentions?: string;
  files?: boolean;
  threads?: boolean;
  limit: number;
  cursor?: string;
}

export interface Search {
  request: ReadRequest;
  args: SearchArguments;
  named: string[];
  criteria: Criteria;
  saved?: Position;
}

export interface Indexed extends IndexHits {
  from: Mark;
  /** How many of the hits this call may show. */
  wanted: number;
  /** The channels that the index was asked about. Absent for all public ones. */
  channels?: Scannable[];
}

export interface Plan {
  window: Window;
  zone: Zone;
  places: { place: Target; progress: Progress }[];
  index: "absent" | "failed" | "done" | Indexed;
}

const indexGone = (): Outcome<never> =>
  failed("invalid_arguments", "cursor: Slack's index cannot go on from it. Search again without it.");

const isIndexed = (source: Scannable | undefined): source is Scannable =>
  source?.conversation.kind === "channel" && !source.conversation.private && !source.only;

/** The index does not know the names of files or apps. */
const suitsIndex = ({ alternatives, files, shownAuthor }: Criteria): boolean =>
  !shownAuthor && !(files && alternatives.length > 0);

function placesFor({ request, args, named, criteria }: Search): Promise<Outcome<Target[]>> {
  const terms = criteria.alternatives.flat().filter((term) => term.length > 2);
  const isInName = ({ conversation }: Scannable): number =>
    Number(terms.some((term) => fold(conversation.name ?? "").includes(fold(term))));
  return targetsOf(request, named, Boolean(args.include_private), isInName);
}

function planOf(search: Search, places: Target[], usesIndex: boolean, fallback?: Zone): Outcome<Omit<Plan, "index">> {
  const { request, args, named, saved } = search;
  if (saved && (saved.channels.length !== places.length || (named.length === 0 && saved.tag !== tagOf(places)))) {
    return channelsChanged();
  }
  const zone = places.find(({ source }) => source)?.source?.zone ?? fallback;
  if (!zone) return indexGone();
  const window = saved ? ok({ oldest: saved.oldest, latest: saved.latest }) : windowOf(args, zone, request.now());
  if (!window.ok) return window;
  const unbegun: Progress = { top: START, threads: args.threads === false ? DONE : START, opened: 0, span: 0 };
  const planned = places.map((place, at) => {
    const isCovered = isRepeated(places, at) || (usesIndex && isIndexed(place.source));
    return { place, progress: saved?.channels[at] ?? (isCovered ? FINISHED : unbegun) };
  });
  return ok({ window: window.value, zone, places: planned });
}

async function askIndex(
  { request, args, criteria, saved }: Search,
  index: AuthorizedIndex,
  { window, places }: Omit<Plan, "index">,
  channels: Scannable[] | undefined,
): Promise<Outcome<Indexed>> {
  const from = saved?.index ?? START;
  const last = typeof from === "string" ? from : undefined;
  const { alternatives, author, mentions, files } = criteria;
  const isRanked = alternatives.length > 0;
  const share = places.some(({ progress }) => progress.top !== DONE) ? Math.ceil(args.limit / 2) : args.limit;
  const wanted = Math.min(share, isRanked ? MAX_RANKED_HITS : MAX_LISTED_HITS);
  const matcher = new Matcher(criteria, { zone: index.zone, names: new Map(), maskSecrets: request.maskSecrets });
  const found = await index.find({
    query: {
      ...{ alternatives, author, mentions, files },
      // Hits that come newest first go on by time, and ranked ones by reading past the last one shown.
      window: last && !isRanked ? { ...window, latest: justBefore(last) } : window,
      channels: channels?.map(({ id }) => id),
    },
    after: isRanked ? last : undefined,
    wanted,
    withReplies: args.threads !== false,
    keep: (message) => matcher.confirmsHit(message),
  });
  return found.ok ? ok({ ...found.value, from, wanted, channels }) : found;
}

export async function plan(search: Search): Promise<Outcome<Plan>> {
  const { request, args, named, criteria, saved } = search;
  const mayUseIndex = saved ? saved.index !== undefined : suitsIndex(criteria);
  const authorized = mayUseIndex ? await request.authorizeIndex() : ok(undefined);
  if (!authorized.ok) return authorized;
  const index = authorized.value;
  if (saved && mayUseIndex && !(index && suitsIndex(criteria))) return indexGone();

  const isEverywhere = named.length === 0 && request.run.scope === "workspace";
  const needsList = !index || !isEverywhere || args.include_private;
  const places = needsList ? await placesFor(search) : ok([]);
  if (!places.ok) return places;
  const scanOnly = async (why: "absent" | "failed"): Promise<Outcome<Plan>> => {
    const all = needsList ? places : await placesFor(search);
    const planned = all.ok ? planOf(search, all.value, false) : all;
    return planned.ok ? ok({ ...planned.value, index: why }) : planned;
  };
  const channels = isEverywhere ? undefined : places.value.map(({ source }) => source).filter(isIndexed);
  if (!index || channels?.length === 0) return scanOnly("absent");

  const planned = planOf(search, places.value, true, index.zone);
  if (!planned.ok) return planned;
  if (saved?.index === DONE) return ok({ ...planned.value, index: "done" });
  const indexed = await askIndex(search, index, planned.value, channels);
  if (indexed.ok) return ok({ ...planned.value, index: indexed.value });
  if (!saved) return scanOnly("failed");
  return indexed.error.code === "retry_later" ? indexed : indexGone();
}

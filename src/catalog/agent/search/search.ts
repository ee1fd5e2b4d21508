import { type Failure, failed, type Outcome } from "../../../domain/failure.js";
import { ok } from "../../../domain/result.js";
import { compareTs, tsFromMs } from "../../../domain/ts.js";
import { checkBounds, windowHeader } from "../../../domain/window.js";
import { count } from "../../../domain/words.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import type { Scannable } from "../../../gate/access/wide.js";
import { fence, MAX_BODY_BYTES, type QuotedText } from "../../../quote/fence.js";
import { Cursors } from "../../cursor.js";
import { quoteCandidates } from "../../people.js";
import { channelsChanged, confirmSources, namedChannels, tagOf, worstOf } from "../../wide.js";
import { coverageLine } from "./coverage.js";
import { resolvePeople } from "./criteria.js";
import { fitHits, groupedLines } from "./lines.js";
import { Matcher, matching } from "./matches.js";
import { type Plan, plan, type Search, type SearchArguments } from "./plan.js";
import { DONE, FINISHED, isFinished, type Mark, type PackedPosition, PositionShape, pack, unpack } from "./position.js";
import { parseQuery } from "./query.js";
import { type Hit, ranked, type ScannedHit } from "./ranking.js";
import { type Reading, type Scan, scan } from "./scan.js";

/** Room for a line of coverage that names ten channels, and a cursor. */
const COVERAGE_BYTES = 6_000;

const NO_SCAN: Scan = { readings: [], lost: new Map(), failures: [] };

function runScan({ request, args, named, criteria, saved }: Search, { window, zone, places }: Plan): Promise<Scan> {
  const matcher = new Matcher(criteria, { zone, names: new Map(), maskSecrets: request.maskSecrets });
  const due = places.flatMap(({ place: { source }, progress }) => (source ? [{ source, progress }] : []));
  return scan(due, {
    window,
    until: saved?.until ?? window.latest,
    needsThreads: named.length > 0 && args.threads === true,
    likelihood: (parent) => matcher.likelihood(parent, request.run.requester),
  });
}

/** The sources that the result tells something of. A private channel that nobody named is told of by being counted. */
function sourcesUsed({ named }: Search, { places, index }: Plan, { readings, lost }: Scan): Scannable[] {
  const indexed =
    typeof index === "object" ? [...(index.channels ?? []), ...index.hits.map(({ source }) => source)] : [];
  const unnamed = named.length > 0 ? [] : places.flatMap(({ place }) => place.source ?? []);
  const counted = unnamed.filter(({ id, conversation }) => conversation.private || lost.has(id));
  return [...indexed, ...readings.map(({ source }) => source), ...counted];
}

/** Where each channel stands once `shown` of the scan's hits have been shown. */
function progressAfter(places: Plan["places"], readings: Reading[], hits: ScannedHit[], shown: number): Plan["places"] {
  return places.map(({ place, progress }) => {
    if (!place.source) return { place, progress: place.error.code === "retry_later" ? progress : FINISHED };
    const reading = readings.find(({ source }) => source === place.source);
    if (!reading) return { place, progress };
    const isOwn = (hit: ScannedHit): boolean => hit.reading === reading;
    const shownSoFar = (progress.again?.shown ?? 0) + hits.slice(0, shown).filter(isOwn).length;
    return { place, progress: hits.slice(shown).some(isOwn) ? reading.again(shownSoFar) : reading.after };
  });
}

function indexAfter({ index }: Plan, shown: Hit[]): Mark | undefined {
  if (typeof index === "string") return index === "done" ? DONE : undefined;
  if (shown.length === index.hits.length && !index.failure) return DONE;
  return shown.at(-1)?.message.id ?? index.from;
}

/** A channel that cannot be read after all is told of like one that was refused. If nobody named it, it is dropped. */
function withLosses(
  { named }: Search,
  { places }: Plan,
  unreadable: Scan["lost"],
  closed: Scan["lost"],
): Plan["places"] {
  return places.flatMap(({ place, progress }, at) => {
    const id = place.source?.id ?? "";
    const error = closed.get(id) ?? unreadable.get(id);
    if (!error) return [{ place, progress }];
    return named.length === 0 && closed.has(id) ? [] : [{ place: { given: named[at] ?? id, error }, progress }];
  });
}

async function answer(search: Search, planned: Plan, cursors: Cursors<PackedPosition>): Promise<Outcome<QuotedText>> {
  const { request, args, criteria, saved } = search;
  const { window, index } = planned;
  const indexed = typeof index === "object" ? index : undefined;
  const hasRoom = Math.min(indexed?.hits.length ?? 0, indexed?.wanted ?? 0) < args.limit;
  const scanned = hasRoom ? await runScan(search, planned) : NO_SCAN;
  const listed = planned.places.flatMap(({ place }) => place.source ?? []);
  const closed = await confirmSources(sourcesUsed(search, planned, scanned), listed);
  const unchecked = [...closed.values()].find(({ code }) => code === "retry_later");
  if (unchecked) return worstOf([unchecked]);

  const places = withLosses(search, planned, scanned.lost, closed);
  const readings = scanned.readings.filter(({ source }) => !closed.has(source.id));
  const failures: Failure[] = [
    ...places.flatMap(({ place, progress }) => (place.source || isFinished(progress) ? [] : [place.error])),
    ...scanned.failures,
    ...(indexed?.failure ? [indexed.failure] : []),
  ];
  if (!indexed && readings.length === 0)
    return failures.length + closed.size > 0 ? worstOf(failures) : channelsChanged();

  const found = await matching(
    request,
    readings.flatMap((reading) => reading.scanned),
    criteria,
  );
  const fromIndex = indexed?.hits.slice(0, indexed.wanted).filter(({ source }) => !closed.has(source.id)) ?? [];
  const fromScan = ranked(readings, found.scores, criteria.alternatives.length > 0);
  const best = [...fromIndex, ...fromScan].slice(0, args.limit);
  const view = await request.view({ messages: best.map(({ message }) => message) });
  const lines = fitHits(best, criteria.alternatives.flat(), view, MAX_BODY_BYTES - COVERAGE_BYTES);
  const shownOfScan = Math.max(0, lines.length - fromIndex.length);

  const left = progressAfter(places, readings, fromScan, shownOfScan);
  const indexMark = indexAfter(planned, fromIndex.slice(0, lines.length));
  const seen = [tsFromMs(request.now()), ...readings.flatMap(({ messages }) => messages[0]?.id ?? [])];
  const isScanning = left.some(({ progress }) => !isFinished(progress));
  const position = pack({
    ...window,
    until: saved?.until ?? (isScanning && !window.latest ? seen.sort(compareTs).at(-1) : undefined),
    index: indexMark,
    tag: tagOf(listed.filter(({ id }) => !closed.has(id)).map((source) => ({ source }))),
    channels: left.map(({ progress }) => progress),
  });
  const hasMoreHits = indexMark !== undefined && indexMark !== DONE;
  const unshown = fromScan.length - shownOfScan;
  const more =
    unshown > 0 && !hasMoreHits ? `${count(unshown, "match", "matches")} left out.` : "More is left to search.";
  const none = indexed ? "no matches in what was searched" : "no matches in what was scanned";
  return ok(
    fence({
      header: [
        "Search",
        lines.length === 0 ? none : count(lines.length, "match", "matches"),
        ...windowHeader(args, window, view.zone, request.now()),
      ],
      body: groupedLines(lines),
      notes: [
        coverageLine({ search, plan: planned, places, readings, failures, closed }),
        ...(lines.some(({ entry }) => entry.excerpt) ? ["slack_message reads a shortened match in full."] : []),
        ...found.notes,
        ...view.notes,
        ...(isScanning || hasMoreHits ? [cursors.note(more, position)] : []),
      ],
      zone: view.zone,
    }),
  );
}

export async function search(request: ReadRequest, args: SearchArguments): Promise<Outcome<QuotedText>> {
  const { query = "", author, mentions, files, threads } = args;
  const bounds = checkBounds(args, request.now());
  if (!bounds.ok) return bounds;
  const alternatives = parseQuery(query);
  if (!alternatives.ok) return alternatives;
  if (alternatives.value.length === 0 && !author && !mentions && !files) {
    return failed("invalid_arguments", "query: give a word to look for, or author, mentions or files.");
  }
  const named = namedChannels(request, args);
  if (!named.ok) return named;
  const subject = [query, named.value, author, mentions, !files, threads === false, !args.include_private];
  const cursors = new Cursors(PositionShape, "search", ...subject);
  const position = cursors.read(args.cursor);
  if (!position.ok) return position;

  const people = await resolvePeople(request, args);
  if (!people.ok) return people;
  if ("candidates" in people.value) {
    const advice = `Nothing was searched. Repeat the call with one of these ids as ${people.value.field}.`;
    return ok(quoteCandidates(people.value.candidates, request, advice));
  }
  const criteria = { ...people.value, alternatives: alternatives.value, files };
  const asked = { request, args, named: named.value, criteria, saved: position.value && unpack(position.value) };
  const planned = await plan(asked);
  return planned.ok ? answer(asked, planned.value, cursors) : planned;
}

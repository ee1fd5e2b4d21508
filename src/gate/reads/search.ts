import { z } from "zod";
import { type Failed, type FailureCode, failed, type Outcome, refused } from "../../model/failure.js";
import type { Message } from "../../model/message.js";
import type { Window } from "../../model/platform.js";
import { ok } from "../../model/result.js";
import { compareTs, justAfter } from "../../model/ts.js";
import { fence, MAX_BODY_BYTES, titleOf } from "../../quote/fence.js";
import { contentOf } from "../../quote/message.js";
import { count, fitLines } from "../../quote/text.js";
import { type Line, lineOf, underDates } from "../../quote/transcript.js";
import type { Zone } from "../../quote/zone.js";
import { type Answer, type Call, digestsOf, LISTING, type Reading } from "../call.js";
import { Cursors, CursorTs } from "../cursor.js";
import { enterChannels, parseChannel } from "../enter.js";
import { nameAll, zoneOf } from "../names.js";
import type { Cleared } from "../wave.js";
import { type Bounds, checkBounds, describeWindow, windowOf } from "../window.js";
import { type Criteria, matching } from "./matches.js";
import { PLAN_LIMITED, pausedBy } from "./notes.js";
import { type Scan, type Spot, scan, THREAD_LOOKBACK_DAYS } from "./scan.js";
import { excerptOf, termsOf } from "./words.js";

/** For all the channels of one call. Slack allows about 50 a minute. */
const MAX_THREADS = 20;
/** Room for ten channels' titles, their lines of coverage, and a cursor. */
const COVERAGE_BYTES = 6_000;

export interface SearchArguments extends Criteria, Bounds {
  channels: string[];
  threads?: boolean;
  limit: number;
  cursor?: string;
}

/** The window, and each channel that is left, by its place in the arguments, with its spot once it has one. */
const Position = z.tuple([
  CursorTs.nullable(),
  CursorTs.nullable(),
  z.array(z.tuple([z.int(), z.tuple([CursorTs, CursorTs.optional()]).optional()])),
]);
type Left = [index: number, from?: Spot | undefined];

interface Searched extends Scan {
  index: number;
  from?: Spot;
  cleared: Cleared;
}

interface Skipped {
  index: number;
  from?: Spot;
  failure: Failed;
}

const SKIPPED_BECAUSE: Partial<Record<FailureCode, string>> = { refused: "I can't read it." };

/** Scope, policy and scan for each channel that is left. One that fails does not fail the rest. */
async function scanAll(
  call: Call,
  args: SearchArguments,
  left: Left[],
  pinned: Window | undefined,
): Promise<Outcome<{ window: Window; zone: Zone; searched: [Searched, ...Searched[]]; skipped: Skipped[] }>> {
  const entered = await enterChannels(
    call,
    left.map(([index]) => args.channels[index] ?? ""),
  );
  const [first] = entered.flatMap((outcome) => (outcome.ok ? outcome.value : []));
  if (!first) return worstOf(entered.filter((outcome) => !outcome.ok));
  const zone = zoneOf(call, first);
  const window = pinned ? ok(pinned) : windowOf(args, zone, call.parts.now());
  if (!window.ok) return call.releaseFailure(first, window);

  const threads = args.threads ? Math.floor(MAX_THREADS / left.length) : 0;
  const ids = entered.map((outcome) => outcome.ok && outcome.value.source.id);
  const scans = await Promise.all(
    entered.map(async (outcome, at) => {
      if (!outcome.ok) return outcome;
      // Given twice, by name and by id.
      if (ids.indexOf(outcome.value.source.id) < at) return undefined;
      const scanned = await scan(call, outcome.value, { window: window.value, from: left[at]?.[1], threads });
      if (!scanned.ok) return call.explainFault(outcome.value, scanned.error, "channel");
      return ok({ ...scanned.value, cleared: outcome.value });
    }),
  );

  const searched: Searched[] = [];
  const skipped: Skipped[] = [];
  const verdicts = await Promise.all(
    scans.map((outcome) => (outcome?.ok ? call.confirm(outcome.value.cleared) : undefined)),
  );
  for (const [at, [index, from]] of left.entries()) {
    const [outcome, verdict] = [scans[at], verdicts[at]];
    if (!outcome) continue;
    if (!outcome.ok) skipped.push({ index, from, failure: outcome });
    else if (verdict?.allow === false) {
      skipped.push({ index, from, failure: call.refuse(outcome.value.cleared.source.id, verdict) });
    } else searched.push({ ...outcome.value, index, from });
  }
  const [one, ...others] = searched;
  if (!one) return worstOf(skipped.map(({ failure }) => failure));
  return ok({ window: window.value, zone, searched: [one, ...others], skipped });
}

/** A search that could not run is a failure, never "no matches". One that may work later says so. */
const worstOf = (failures: Failed[]): Failed =>
  failures.find(({ error }) => error.code === "retry_later") ?? failures[0] ?? refused();

function coverage({ cleared, items, from, next, fault, limited }: Searched, window: Window, zone: Zone): string {
  const reached =
    next && (!window.oldest || compareTs(next[0], window.oldest) > 0) ? justAfter(next[0]) : window.oldest;
  const span = describeWindow({ oldest: reached, latest: from?.[0] ?? window.latest }, zone);
  const plan = limited ? ` ${PLAN_LIMITED}` : "";
  return `Scanned ${count(items.length, "message")} in ${titleOf(cleared.source)}, ${span}.${pausedBy(fault)}${plan}`;
}

/** One receipt for each fetch that can check it. A channel without hits has still told something. */
function readingsOf(call: Call, cleared: Cleared, messages: Message[]): Reading[] {
  if (messages.length === 0) return [{ cleared, receipt: LISTING }];
  return [...new Set(messages.map(({ thread }) => thread))].map((thread) => {
    const group = messages.filter((message) => message.thread === thread);
    const permalink = call.parts.workspace.permalink(cleared.source.id, group[0]);
    return { cleared, receipt: { kind: thread ? "thread" : "history", thread, permalink, items: digestsOf(group) } };
  });
}

function threadNotes({ threads }: SearchArguments, window: Window): string[] {
  if (!threads) return ["Thread replies were not searched: set threads."];
  return window.oldest ? [`Threads begun over ${THREAD_LOOKBACK_DAYS} days before the window were not searched.`] : [];
}

export async function search(call: Call, given: SearchArguments): Promise<Outcome<Answer>> {
  const bounds = checkBounds(given, call.parts.now());
  if (!bounds.ok) return bounds;
  const channels = new Set<string>();
  for (const channel of given.channels) {
    const parsed = parseChannel(call, channel, "channels");
    if (!parsed.ok) return parsed;
    channels.add(parsed.value);
  }
  const args = { ...given, channels: [...channels] };
  const [term] = termsOf(args.query);
  if (term === undefined && args.author === undefined && !args.files) {
    return failed("invalid_arguments", "query: give a word to look for, or an author, or files.");
  }
  const cursors = new Cursors(Position, "search", args.query, args.channels, args.author, !args.files, !args.threads);
  const position = cursors.read(args.cursor);
  if (!position.ok) return position;
  const [oldest, latest, saved] = position.value ?? [];
  const left = args.channels.flatMap((_, index): Left[] =>
    saved ? saved.filter(([at]) => at === index).slice(0, 1) : [[index]],
  );
  const scanned = await scanAll(
    call,
    args,
    left,
    saved && { oldest: oldest ?? undefined, latest: latest ?? undefined },
  );
  if (!scanned.ok) return scanned;

  const { window, zone, searched, skipped } = scanned.value;
  const [{ cleared: asker }] = searched;
  const all = searched.flatMap((channel) => channel.items.map((item) => ({ ...item, channel })));
  const found = await matching(
    call,
    asker,
    all.map(({ message }) => message),
    args,
  );
  // A stable sort, so that each channel's hits keep the order of its scan and a cursor can resume at any of them.
  const hits = all.filter(({ message }) => found.matches.has(message)).sort((a, b) => compareTs(b.spot[0], a.spot[0]));
  const newest = hits.slice(0, args.limit);
  const named = await nameAll(call, asker, { messages: newest.map(({ message }) => message) });
  const candidates = newest.map(({ message, channel }): Line => {
    const permalink = call.parts.workspace.permalink(channel.cleared.source.id, message);
    return lineOf({ message, permalink, excerpt: excerptOf(contentOf(message, named), term) }, named);
  });
  const dated = candidates.map(({ day, text }) => `${day}\n${text}`);
  const shown = fitLines(dated, MAX_BODY_BYTES - COVERAGE_BYTES).length;
  const linesOf = (channel: Searched): Line[] =>
    candidates.filter((_, at) => at < shown && hits[at]?.channel === channel);

  const next = [
    ...searched.flatMap((channel): Left[] => {
      const spot = hits.find((hit, at) => at >= shown && hit.channel === channel)?.spot ?? channel.next;
      return spot ? [[channel.index, spot]] : [];
    }),
    ...skipped.flatMap(({ index, from, failure }): Left[] =>
      failure.error.code === "retry_later" ? [from ? [index, from] : [index]] : [],
    ),
  ];
  const leftOut =
    hits.length > shown ? `${count(hits.length - shown, "match", "matches")} left out.` : "More is left to scan.";
  const text = fence({
    header: ["Search", hits.length === 0 ? "no matches in what was scanned" : count(shown, "match", "matches")],
    body: searched.flatMap((channel) => {
      const lines = linesOf(channel);
      return lines.length > 0 ? [titleOf(channel.cleared.source), ...underDates(lines)] : [];
    }),
    notes: [
      ...searched.map((channel) => coverage(channel, window, zone)),
      ...skipped.map(
        ({ index, failure: { error } }) =>
          `Not searched: ${args.channels[index]}. ${SKIPPED_BECAUSE[error.code] ?? error.message}`,
      ),
      ...threadNotes(args, window),
      ...(candidates.slice(0, shown).some(({ entry }) => entry.excerpt)
        ? ["slack_message reads a shortened match in full."]
        : []),
      ...found.notes,
      ...named.notes,
      ...(next.length > 0 ? [cursors.note(leftOut, [window.oldest ?? null, window.latest ?? null, next])] : []),
    ],
    zone,
  });
  const readings = searched.flatMap((channel) =>
    readingsOf(
      call,
      channel.cleared,
      linesOf(channel).map(({ entry }) => entry.message),
    ),
  );
  return call.answer([...readings, ...named.readings], { text });
}

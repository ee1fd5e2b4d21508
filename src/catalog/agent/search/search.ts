import * as z from "zod";
import { failed, type Outcome } from "../../../domain/failure.js";
import { ok } from "../../../domain/result.js";
import { compareTs } from "../../../domain/ts.js";
import { type Bounds, checkBounds } from "../../../domain/window.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import { fence, MAX_BODY_BYTES, type QuotedText } from "../../../quote/fence.js";
import { contentOf, titleOf } from "../../../quote/message.js";
import { count, fitLines } from "../../../quote/text.js";
import { lineOf, underDates } from "../../../quote/transcript.js";
import { Cursors, CursorTs } from "../../cursor.js";
import { excerptOf, termsOf } from "../../words.js";
import { type Due, type Scans, type Searched, scanChannels } from "./channels.js";
import { coverageNotes } from "./coverage.js";
import { type Criteria, matching } from "./matches.js";
import type { Scanned, Spot } from "./scan.js";

/** Room for ten channels' titles, their lines of coverage, and a cursor. */
const COVERAGE_BYTES = 6_000;

export interface SearchArguments extends Criteria, Bounds {
  channels: string[];
  threads?: boolean;
  limit: number;
  cursor?: string;
}

/** The window, so that an age does not drift, and each channel that is left: its index, and its spot once it has one. */
const Position = z.object({
  oldest: CursorTs.optional(),
  latest: CursorTs.optional(),
  left: z.array(z.tuple([z.int(), z.tuple([CursorTs, CursorTs.optional()]).optional()])),
});
type Left = [index: number, from?: Spot | undefined];

type Hit = Scanned & { channel: Searched };

/** The distinct channels, once the arguments have passed every check that needs no Slack call. */
function checkArguments(request: ReadRequest, args: SearchArguments): Outcome<string[]> {
  const bounds = checkBounds(args, request.now());
  if (!bounds.ok) return bounds;
  if (termsOf(args.query).length === 0 && !args.author && !args.files) {
    return failed("invalid_arguments", "query: give a word to look for, or an author, or files.");
  }
  const channels = new Set<string>();
  for (const channel of args.channels) {
    const parsed = request.parseChannel(channel, "channels");
    if (!parsed.ok) return parsed;
    channels.add(parsed.value);
  }
  return ok([...channels]);
}

/** A channel resumes at its first hit that was not shown, or else where its scan ended. */
function leftOf({ searched, skipped }: Scans, unshown: Hit[]): Left[] {
  return [
    ...searched.flatMap((channel): Left[] => {
      const spot = unshown.find((hit) => hit.channel === channel)?.spot ?? channel.next;
      return spot ? [[channel.index, spot]] : [];
    }),
    ...skipped
      .filter(({ error }) => error.code === "retry_later")
      .map(({ index, from }): Left => (from ? [index, from] : [index])),
  ];
}

/** The newest hits that fit one result. */
async function present(
  request: ReadRequest,
  args: SearchArguments,
  scans: Scans,
  cursors: Cursors<z.infer<typeof Position>>,
): Promise<Outcome<QuotedText>> {
  const { window, searched } = scans;
  const all = searched.flatMap((channel) => channel.items.map((item): Hit => ({ ...item, channel })));
  const found = await matching(request, all, args);
  // A stable sort, so that each channel's hits keep the order of its scan and a cursor can resume at any of them.
  const hits = found.matches.sort((a, b) => compareTs(b.spot[0], a.spot[0]));
  const newest = hits.slice(0, args.limit);
  const view = await request.view({ messages: newest.map(({ message }) => message) });
  const [term] = termsOf(args.query);
  const lines = newest.map(({ message, channel }) => {
    const permalink = channel.source.permalink(message);
    return {
      ...lineOf({ message, permalink, whole: true, excerpt: excerptOf(contentOf(message, view), term) }, view),
      channel,
    };
  });
  const dated = lines.map(({ day, text }) => `${day}\n${text}`);
  const shown = lines.slice(0, fitLines(dated, MAX_BODY_BYTES - COVERAGE_BYTES).length);
  const unshown = hits.slice(shown.length);

  const body = searched.flatMap((channel) => {
    const own = shown.filter((line) => line.channel === channel);
    return own.length > 0 ? [titleOf(channel.source.conversation), ...underDates(own)] : [];
  });
  const left = leftOf(scans, unshown);
  const leftOut =
    unshown.length > 0 ? `${count(unshown.length, "match", "matches")} left out.` : "More is left to scan.";
  const quoted = fence({
    header: ["Search", hits.length === 0 ? "no matches in what was scanned" : count(shown.length, "match", "matches")],
    body,
    notes: [
      ...coverageNotes(scans, view.zone, args),
      ...(shown.some(({ entry }) => entry.excerpt) ? ["slack_message reads a shortened match in full."] : []),
      ...found.notes,
      ...view.notes,
      ...(left.length > 0 ? [cursors.note(leftOut, { ...window, left })] : []),
    ],
    zone: view.zone,
  });
  return ok(quoted);
}

export async function search(request: ReadRequest, args: SearchArguments): Promise<Outcome<QuotedText>> {
  const channels = checkArguments(request, args);
  if (!channels.ok) return channels;
  const { query, author, files, threads } = args;
  const cursors = new Cursors(Position, "search", query, channels.value, author, !files, !threads);
  const position = cursors.read(args.cursor);
  if (!position.ok) return position;

  const saved = position.value;
  const spots = new Map(saved?.left.map(([index, from]) => [index, from]));
  const due = channels.value
    .map((channel, index): Due => ({ channel, index, from: spots.get(index) }))
    .filter(({ index }) => !saved || spots.has(index));
  const scans = await scanChannels(request, due, args, saved && { oldest: saved.oldest, latest: saved.latest });
  return scans.ok ? present(request, args, scans.value, cursors) : scans;
}

import * as z from "zod";
import type { Failure, Outcome } from "../../../domain/failure.js";
import type { Window } from "../../../domain/platform.js";
import { ok } from "../../../domain/result.js";
import { tsToMs } from "../../../domain/ts.js";
import { type Bounds, checkBounds, windowHeader, windowOf, within } from "../../../domain/window.js";
import { count } from "../../../domain/words.js";
import type { Zone } from "../../../domain/zone.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import { fence, MAX_BODY_BYTES, type QuotedText } from "../../../quote/fence.js";
import { Cursors, CursorTs } from "../../cursor.js";
import { Cursor, Flag, Time } from "../../fields.js";
import { PLAN_LIMITED } from "../../notes.js";
import { LOOKBACK_NOTE } from "../../older-threads.js";
import { MESSAGE_SCOPES } from "../../scopes.js";
import { agentTool } from "../../tool.js";
import {
  beyondReach,
  Channels,
  channelsChanged,
  confirmSources,
  describeSkipped,
  describeSources,
  isRepeated,
  MAX_PAGES,
  namedChannels,
  type Reach,
  tagOf,
  targetsOf,
  waitNote,
  worstOf,
} from "../../wide.js";
import { DIGEST_BYTES, digestOf, volumeLine } from "./digest.js";
import { type ChannelActivity, readActivity } from "./topics.js";

/** Room for a line of coverage that names ten channels. */
const COVERAGE_BYTES = 5_000;

const ABRIDGED =
  "Shown: each channel's busiest threads and the person's own, shortened. For more, name the channel in channels, or use slack_thread or slack_history with oldest.";

/** The window, so that an age does not slide; the tag of the list of channels; and a 1 for each that is done. */
const Position = z.tuple([CursorTs, CursorTs.nullable(), z.string(), z.string().regex(/^[01]*$/)]);

/** One example costs far fewer tokens than a link on each line. */
const howToCite = ([first]: ChannelActivity[]): string =>
  `To cite a message, add /p and its ts without the dot to its channel's link, such as ${first?.source.permalink()}`;

/** What one page of each channel's history did not reach. */
function outOfPage(channels: ChannelActivity[], window: Window, zone: Zone): string[] {
  const cut = (isInWindow: boolean, what: string): string[] => {
    const found = channels.filter(({ next }) => next && within(next, window) === isInWindow);
    const at = zone.stamp(Math.max(...found.map(({ next = "" }) => tsToMs(next))));
    return found.length > 0 ? [`${what} before ${at} in ${describeSources(found.map(({ source }) => source))}`] : [];
  };
  return [...cut(true, "messages (set latest for them)"), ...cut(false, "threads begun"), LOOKBACK_NOTE];
}

async function activity(
  request: ReadRequest,
  args: Bounds & Reach & { cursor?: string },
): Promise<Outcome<QuotedText>> {
  const bounds = checkBounds(args, request.now());
  if (!bounds.ok) return bounds;
  const named = namedChannels(request, args);
  if (!named.ok) return named;
  const cursors = new Cursors(Position, "activity", named.value, !args.include_private);
  const position = cursors.read(args.cursor);
  if (!position.ok) return position;
  const found = await targetsOf(request, named.value, Boolean(args.include_private));
  if (!found.ok) return found;

  const places = found.value;
  const isWide = named.value.length === 0;
  const [oldest, latest, tag, done] = position.value ?? [];
  const listed = places.flatMap(({ source }) => source ?? []);
  const zone = listed[0]?.zone;
  if (!zone || (tag !== undefined && isWide && tag !== tagOf(places))) return channelsChanged();
  const window = oldest ? ok({ oldest, latest: latest ?? undefined }) : windowOf(args, zone, request.now());
  if (!window.ok) return window;

  const due = places.filter((_, at) => done?.[at] !== "1" && !isRepeated(places, at));
  const sources = due.flatMap(({ source }) => source ?? []);
  const read = await readActivity(sources.slice(0, MAX_PAGES), window.value, request.run.requester);
  // A private channel that nobody named is told of by being counted.
  const counted = isWide ? sources.filter(({ id, conversation }) => conversation.private || read.lost.has(id)) : [];
  const closed = await confirmSources([...read.channels.map(({ source }) => source), ...counted], listed);
  const channels = read.channels.filter(({ source }) => !closed.has(source.id));
  const kept = isWide ? places.filter(({ source }) => !closed.has(source?.id ?? "")) : places;
  const unread = kept
    .map((place, at) => {
      const error = place.source ? (closed.get(place.source.id) ?? read.lost.get(place.source.id)) : place.error;
      return { place, error, given: named.value[at] ?? (error && place.source?.id) };
    })
    .filter(({ place }) => due.includes(place) && !channels.some(({ source }) => source === place.source));
  const failures: Failure[] = [...unread.flatMap(({ error }) => error ?? []), ...read.failures];
  const unchecked = [...closed.values()].filter(({ code }) => code === "retry_later");
  if (channels.length === 0 || unchecked.length > 0) return worstOf([...unchecked, ...failures]);

  // Names are looked up only for what will be shown, which is known once it has been laid out without them.
  const { ids } = request.run;
  const draft = digestOf(channels, await request.view({}), { ids, maxBytes: DIGEST_BYTES });
  const view = await request.view({ messages: draft.messages });
  const digest = digestOf(channels, view, { ids, maxBytes: MAX_BODY_BYTES - COVERAGE_BYTES, most: draft.detail });

  const left = unread.filter(({ error }) => !error || error.code === "retry_later");
  const uncalled = left.filter(({ given }) => !given).length;
  const missed = [
    ...unread.flatMap(({ given, error }) => (given ? describeSkipped(given, error) : [])),
    ...(uncalled > 0 ? [`${count(uncalled, "more channel")} (not yet)`] : []),
    ...outOfPage(channels, window.value, zone),
    ...(isWide ? beyondReach(request, args.include_private) : []),
  ];
  const limited = channels.some((channel) => channel.limited) ? PLAN_LIMITED : "";
  const coverage = [
    `Read ${describeSources(channels.map(({ source }) => source))}.`,
    `Not read: ${missed.join("; ")}.`,
  ];
  const nowDone = kept.map((place) => (left.some((each) => each.place === place) ? "0" : "1")).join("");
  const next: z.infer<typeof Position> = [window.value.oldest ?? "", window.value.latest ?? null, tagOf(kept), nowDone];
  return ok(
    fence({
      header: [
        "Activity",
        volumeLine(channels.flatMap(({ topics }) => topics)),
        ...windowHeader(args, window.value, zone, request.now()),
      ],
      body: digest.body,
      notes: [
        [...coverage, limited, waitNote(failures)].filter(Boolean).join(" "),
        ...(digest.isAbridged ? [ABRIDGED] : []),
        ...(digest.messages.length > 0 ? [howToCite(channels)] : []),
        ...view.notes,
        ...(left.length > 0 ? [cursors.note("More channels are left.", next)] : []),
      ],
      zone,
    }),
  );
}

export const slackActivity = agentTool({
  name: "slack_activity",
  description:
    "Catch up: what was said in a window, replies included, across the person's channels or the given ones. include_private, here and in search, limits where you may answer.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({
    oldest: Time.unwrap(),
    latest: Time,
    channels: Channels,
    include_private: Flag,
    cursor: Cursor,
  }),
  run: (args, request) => activity(request, args),
});

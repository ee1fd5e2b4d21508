import * as z from "zod";
import { type Conversation, DIRECTORY } from "../../domain/facts.js";
import type { Outcome } from "../../domain/failure.js";
import { type Fault, type Fetched, fail, ok } from "../../domain/result.js";
import { isPublic } from "../../policy/decide.js";
import { fence } from "../../quote/fence.js";
import { channelLine } from "../../quote/message.js";
import { count } from "../../quote/text.js";
import { type Answer, type Call, LISTING, MAX_FACTS_AGE_MS } from "../call.js";
import { CursorOffset, Cursors } from "../cursor.js";
import { saveHints } from "../hints.js";
import { conversationsInScope, reachOf } from "../scope.js";
import type { Cleared, Verdict } from "../wave.js";
import { pausedBy } from "./notes.js";
import { fold } from "./words.js";

const PUBLIC_PAGE = 100;
/** Each private name marks the task, and each marker costs a lookup at publication. */
const PRIVATE_PAGE = 20;
/** Each of these costs a lookup now. */
const LINKED_PAGE = 10;
const MAX_LIST_PAGES = 10;
const MAX_LIST_MS = 10_000;

export interface ChannelsArguments {
  query?: string;
  include_private?: boolean;
  cursor?: string;
}

/** Which list, how far into it, and for the public list, Slack's cursor of the page. */
const Position = z.tuple([z.enum(["linked", "private", "public"]), CursorOffset, z.string().optional()]);
type Position = z.infer<typeof Position>;

interface Found {
  channels: Cleared[];
  next?: Position;
  fault?: Fault;
}

type Wanted = (channel: Conversation) => boolean;

/** The allowed ones. One that could not be judged fails the list, which would otherwise pass for whole. */
function allowedOf(verdicts: Verdict[]): Fetched<Cleared[]> {
  for (const verdict of verdicts) {
    if (verdict.allow) continue;
    const { retryAfterSeconds } = verdict;
    if (retryAfterSeconds) return fail({ kind: "rate_limited", retryAfterSeconds });
    // A refusal, not a wait: only a source that exists has its members paged, and so can fail there.
    if (verdict.rule === "lookup-failed") return fail({ kind: "no_access" });
  }
  return ok(verdicts.filter((verdict) => verdict.allow));
}

async function linkedChannels(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const ids = await conversationsInScope(call);
  const page = ids.slice(from, from + LINKED_PAGE);
  const reaches = await Promise.all(page.map((id) => reachOf(call, id)));
  const whole = page.filter((_, index) => reaches[index] === "all");
  const allowed = allowedOf(await Promise.all(whole.map((id) => call.wave.judge(id))));
  if (!allowed.ok) return allowed;
  const next = from + LINKED_PAGE;
  const channels = allowed.value.filter(({ source }) => source.kind === "channel" && wanted(source));
  return ok({ channels, next: next < ids.length ? ["linked", next] : undefined });
}

/** Slack's lists carry each channel's facts. Only a channel that is not open to all needs the requester's own list. */
async function judgeListed(call: Call, channels: Conversation[]): Promise<Fetched<Cleared[]>> {
  const open = channels.every((channel) => isPublic(channel) && !channel.shared);
  const joined = open ? ok([]) : await call.wave.requestersChannels();
  if (!joined.ok) return joined;
  const ids = new Set(joined.value.map(({ id }) => id));
  const places = channels.map((channel) => ({ ...channel, hasRequester: ids.has(channel.id) }));
  return allowedOf(await Promise.all(places.map((place) => call.wave.judgeListed(place))));
}

async function privateChannels(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const joined = await call.wave.requestersChannels();
  if (!joined.ok) return joined;
  const candidates = joined.value.filter((channel) => !isPublic(channel) && wanted(channel));
  const allowed = await judgeListed(
    call,
    candidates.sort((a, b) => (a.id < b.id ? -1 : 1)),
  );
  if (!allowed.ok) return allowed;
  const next = from + PRIVATE_PAGE;
  const channels = allowed.value.slice(from, next);
  if (next < allowed.value.length) return ok({ channels, next: ["private", next] });
  const rest = await publicChannels(call, wanted, 0, undefined);
  return rest.ok ? ok({ ...rest.value, channels: [...channels, ...rest.value.channels] }) : rest;
}

async function publicChannels(call: Call, wanted: Wanted, from: number, start?: string): Promise<Fetched<Found>> {
  const { workspace, now } = call.parts;
  const deadlineMs = now() + MAX_LIST_MS;
  const channels: Cleared[] = [];
  let [skip, cursor] = [from, start];
  let listedAtMs = now();
  // A public channel's facts come with the list, and cannot be had again one by one. So they must not age.
  const ageMs = (): number => (channels.length > 0 ? now() - listedAtMs : 0);
  const found = (rest: Omit<Found, "channels">): Fetched<Found> =>
    ageMs() > MAX_FACTS_AGE_MS ? fail({ kind: "unavailable", cause: "timeout" }) : ok({ channels, ...rest });

  for (let pages = 0; pages < MAX_LIST_PAGES && now() < deadlineMs && channels.length < PUBLIC_PAGE; pages++) {
    if (ageMs() > MAX_FACTS_AGE_MS / 2) break;
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return pages > 0 ? found({ next: ["public", 0, cursor], fault: page.error }) : page;
    if (channels.length === 0) listedAtMs = now();
    const allowed = await judgeListed(call, page.value.items.filter(wanted));
    if (!allowed.ok) return allowed;
    const end = skip + PUBLIC_PAGE - channels.length;
    channels.push(...allowed.value.slice(skip, end));
    if (end < allowed.value.length) return found({ next: cursor ? ["public", end, cursor] : ["public", end] });
    [skip, cursor] = [0, page.value.next];
    if (cursor === undefined) return found({});
  }
  return found({ next: ["public", 0, cursor] });
}

export async function listChannels(call: Call, args: ChannelsArguments): Promise<Outcome<Answer>> {
  const query = fold(args.query ?? "").replace(/^#/, "");
  const withPrivate = args.include_private === true;
  const cursors = new Cursors(Position, "channels", query, withPrivate);
  const position = cursors.read(args.cursor);
  if (!position.ok) return position;
  const entered = await call.clear(DIRECTORY);
  if (!entered.ok) return entered;
  const directory = entered.value;

  const wanted: Wanted = (channel) => (withPrivate || isPublic(channel)) && fold(channel.name ?? "").includes(query);
  const [list, from, cursor] = position.value ?? [withPrivate ? "private" : "public", 0];
  const linked = call.run.scope === "linked";
  const listIn = linked ? linkedChannels : list === "private" ? privateChannels : publicChannels;
  const found = await listIn(call, wanted, from, cursor);
  if (!found.ok) return call.explainFault(directory, found.error, "page of channels. Start again without a cursor");

  const { channels, next, fault } = found.value;
  const sources = channels.map(({ source }) => source);
  await saveHints(call.parts, sources);
  const text = fence({
    header: ["Channels", count(channels.length, "channel")],
    body: sources.map(channelLine),
    notes: [
      ...(linked ? ["Only this request's own and linked channels can be read. Ask for a link to any other."] : []),
      ...(withPrivate ? ["Private channels are listed only where their names may go, such as a DM."] : []),
      ...(next ? [cursors.note(`The list goes on.${pausedBy(fault)}`, next)] : []),
    ],
  });
  const marked = [directory, ...channels.filter(({ source }) => !isPublic(source))];
  return call.answer(
    marked.map((cleared) => ({ cleared, receipt: LISTING })),
    { text },
  );
}

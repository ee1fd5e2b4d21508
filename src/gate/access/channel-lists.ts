import type { Conversation } from "../../domain/facts.js";
import { longestWait } from "../../domain/failure.js";
import { fold } from "../../domain/matching.js";
import { type Fault, type Fetched, fail, ok } from "../../domain/result.js";
import { confined, isPublic } from "../../policy/conversations.js";
import { isInDirectory } from "../../policy/names.js";
import { linkedConversations } from "../../policy/scope.js";
import type { Call } from "../runs/call.js";
import { type Judgement, MAX_FACTS_AGE_MS, type Permission } from "./judge.js";
import { LISTING, type Reads, type SourceRead } from "./reads.js";

const PUBLIC_PAGE = 100;
/** Each private or linked channel that is listed counts as a source, so those pages are short. */
const OWN_PAGE = 20;
const LINKED_PAGE = 10;
const MAX_LIST_PAGES = 10;
const MAX_LIST_MS = 10_000;

/** A listing has two parts: the linked or private channels, and then the public ones. */
const [OWN, PUBLIC] = [0, 1] as const;

/** Where a listing goes on: the part, the offset into it, and for the public part, Slack's cursor of the page. */
export type ListPosition = [list: typeof OWN | typeof PUBLIC, from: number, cursor?: string | null | undefined];

export interface ChannelQuery {
  /** Keeps the channels whose name holds this. */
  part: string;
  includePrivate: boolean;
  position?: ListPosition;
}

export interface ChannelPage {
  channels: Conversation[];
  next?: ListPosition;
  /** What ended the page early. */
  fault?: Fault;
}

type Found = Omit<ChannelPage, "channels"> & { channels: Permission[] };

type Wanted = (channel: Conversation) => boolean;

const decideAll = ({ judge }: Call, ids: string[]): Promise<Judgement[]> =>
  Promise.all(ids.map((source) => judge.decide({ source, action: "list" })));

/** The wanted channels that are allowed. If one could not be checked, the call fails, so no list looks whole when it is not. */
function allowedOf(judgements: Judgement[], wanted: Wanted): Fetched<Permission[]> {
  const retryAfterSeconds = longestWait(judgements.map((each) => (each.allow ? undefined : each.retryAfterSeconds)));
  if (retryAfterSeconds) {
    const isLimited = judgements.some(({ rule }) => rule === "rate-limited");
    return fail(isLimited ? { kind: "rate_limited", retryAfterSeconds } : { kind: "unavailable", cause: "server" });
  }
  return ok(
    judgements.filter((each) => each.allow).filter(({ source }) => source.kind === "channel" && wanted(source)),
  );
}

async function linkedChannels(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const ids = linkedConversations(call.run, await call.judge.grants());
  const page = ids.slice(from, from + LINKED_PAGE);
  // A public channel is listed under the directory's permission, so nothing else would notice that its facts have aged.
  const allowed = allowedOf(await call.judge.confirm(await decideAll(call, page)), wanted);
  if (!allowed.ok) return allowed;
  const next = from + LINKED_PAGE;
  return ok({ channels: allowed.value, next: next < ids.length ? [OWN, next] : undefined });
}

async function ownChannels(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const joined = await call.judge.facts.requestersChannels();
  if (!joined.ok) return joined;
  const candidates = joined.value.filter((channel) => wanted(confined(channel, call.rules)));
  const allowed = allowedOf(await decideAll(call, candidates.map(({ id }) => id).sort()), wanted);
  if (!allowed.ok) return allowed;
  const next = from + OWN_PAGE;
  return ok({
    channels: allowed.value.slice(from, next),
    next: next < allowed.value.length ? [OWN, next] : undefined,
  });
}

async function privateThenPublic(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const own = await ownChannels(call, (channel) => !isPublic(channel) && wanted(channel), from);
  if (!own.ok || own.value.next) return own;
  const rest = await publicChannels(call, wanted, 0, undefined);
  return rest.ok ? ok({ ...rest.value, channels: [...own.value.channels, ...rest.value.channels] }) : rest;
}

/** Slack's list carries each channel's facts, so no channel is looked up. */
async function allowedOfListed(call: Call, listed: Conversation[], wanted: Wanted): Promise<Fetched<Permission[]>> {
  const { facts } = call.judge;
  const channels = listed.filter((channel) => isInDirectory(channel, call.rules) && wanted(channel));
  facts.learn(
    channels.map((channel) => ({ ...channel, hasRequester: false })),
    call.context.now(),
  );
  // Unlike the list of the requester's channels, the public list says whether the bot is in each one.
  const readable = channels.flatMap(({ id, reader }) => (reader ? id : []));
  return allowedOf(await decideAll(call, readable), isPublic);
}

async function publicChannels(call: Call, wanted: Wanted, from: number, start?: string): Promise<Fetched<Found>> {
  const { workspace, now } = call.context;
  const deadlineMs = now() + MAX_LIST_MS;
  const channels: Permission[] = [];
  let [skip, cursor] = [from, start];
  let listedAtMs = now();
  // A public channel's facts come with the list and are not checked again, so paging stops before they are too old.
  const ageMs = (): number => (channels.length > 0 ? now() - listedAtMs : 0);
  const found = (rest: Omit<Found, "channels">): Fetched<Found> =>
    ageMs() > MAX_FACTS_AGE_MS ? fail({ kind: "unavailable", cause: "timeout" }) : ok({ channels, ...rest });

  for (let pages = 0; pages < MAX_LIST_PAGES && now() < deadlineMs && channels.length < PUBLIC_PAGE; pages++) {
    if (ageMs() > MAX_FACTS_AGE_MS / 2) break;
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return pages > 0 ? found({ next: [PUBLIC, 0, cursor], fault: page.error }) : page;
    if (channels.length === 0) listedAtMs = page.value.askedAtMs;
    const allowed = await allowedOfListed(call, page.value.items, wanted);
    if (!allowed.ok) return allowed;
    const end = skip + PUBLIC_PAGE - channels.length;
    channels.push(...allowed.value.slice(skip, end));
    if (end < allowed.value.length) return found({ next: [PUBLIC, end, cursor] });
    [skip, cursor] = [0, page.value.next];
    if (cursor === undefined) return found({});
  }
  return found({ next: [PUBLIC, 0, cursor] });
}

/** `directory` is absent for a requester who may list only the channels that they are in. */
export async function listChannels(
  reads: Reads,
  query: ChannelQuery,
  directory: SourceRead | undefined,
): Promise<Fetched<ChannelPage>> {
  const { call } = reads;
  const part = fold(query.part);
  const wanted: Wanted = (channel) =>
    (query.includePrivate || isPublic(channel)) && fold(channel.name ?? "").includes(part);
  const [list, from, cursor] = query.position ?? [query.includePrivate ? OWN : PUBLIC, 0];
  const inWorkspace = !directory ? ownChannels : list === OWN ? privateThenPublic : publicChannels;
  const found = await (call.run.scope === "linked" ? linkedChannels : inWorkspace)(
    call,
    wanted,
    from,
    cursor ?? undefined,
  );
  if (!found.ok) return found;

  // Listing a public channel is a read of the directory. Listing any other is a read of that channel.
  directory?.fetches.push(LISTING);
  directory?.slackCursors.push(found.value.next?.[2] ?? undefined);
  for (const each of found.value.channels)
    if (!directory || !isPublic(each.source)) reads.add(each).fetches.push(LISTING);
  const channels = found.value.channels.map(({ source }) => source);
  await call.context.seenChannels.saveNames(channels);
  return ok({ ...found.value, channels });
}

import type { Conversation } from "../../domain/facts.js";
import { type Fault, type Fetched, fail, ok } from "../../domain/result.js";
import { isPublic } from "../../policy/decide.js";
import type { Call } from "../runs/call.js";
import { type Judgement, MAX_FACTS_AGE_MS, type Permission } from "./judge.js";
import { LISTING, type Reads } from "./reads.js";
import { conversationsInScope, coverage } from "./scope.js";

const PUBLIC_PAGE = 100;
/** Each private name marks the task, and each marker costs a lookup at publication. */
const PRIVATE_PAGE = 20;
/** Each of these costs a lookup now. */
const LINKED_PAGE = 10;
const MAX_LIST_PAGES = 10;
const MAX_LIST_MS = 10_000;

/** Which list, how far into it, and for the public list, Slack's cursor of the page. */
export type ListPosition = [list: "linked" | "private" | "public", from: number, cursor?: string | undefined];

export interface ChannelQuery {
  /** Which of the channels to keep. */
  wanted(channel: Conversation): boolean;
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

/** The allowed ones. One that could not be judged fails the list, which would otherwise pass for whole. */
function allowedOf(judgements: Judgement[]): Fetched<Permission[]> {
  for (const judgement of judgements) {
    if (judgement.allow) continue;
    const { retryAfterSeconds } = judgement;
    if (retryAfterSeconds) return fail({ kind: "rate_limited", retryAfterSeconds });
    // A refusal, not a wait: only a source that exists has its members paged, and so can fail there.
    if (judgement.rule === "lookup-failed") return fail({ kind: "no_access" });
  }
  return ok(judgements.filter((judgement) => judgement.allow));
}

async function linkedChannels(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const ids = await conversationsInScope(call);
  const page = ids.slice(from, from + LINKED_PAGE);
  const covered = await Promise.all(page.map((id) => coverage(call, id)));
  const whole = page.filter((_, index) => covered[index] === "all");
  const allowed = allowedOf(await Promise.all(whole.map((id) => call.judge.decide(id))));
  if (!allowed.ok) return allowed;
  const next = from + LINKED_PAGE;
  const channels = allowed.value.filter(({ source }) => source.kind === "channel" && wanted(source));
  return ok({ channels, next: next < ids.length ? ["linked", next] : undefined });
}

/** Slack's lists carry each channel's facts. Only a channel that is not open to all needs the requester's own list. */
async function judgeListed(call: Call, channels: Conversation[]): Promise<Fetched<Permission[]>> {
  const open = channels.every((channel) => isPublic(channel) && !channel.shared);
  const joined = open ? ok([]) : await call.judge.facts.requestersChannels();
  if (!joined.ok) return joined;
  const ids = new Set(joined.value.map(({ id }) => id));
  const places = channels.map((channel) => ({ ...channel, hasRequester: ids.has(channel.id) }));
  return allowedOf(await Promise.all(places.map((place) => call.judge.decide(place))));
}

async function privateChannels(call: Call, wanted: Wanted, from: number): Promise<Fetched<Found>> {
  const joined = await call.judge.facts.requestersChannels();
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
  const { workspace, now } = call.context;
  const deadlineMs = now() + MAX_LIST_MS;
  const channels: Permission[] = [];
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

export async function listChannels(reads: Reads, query: ChannelQuery): Promise<Fetched<ChannelPage>> {
  const { call } = reads;
  const wanted: Wanted = (channel) => (query.includePrivate || isPublic(channel)) && query.wanted(channel);
  const [list, from, cursor] = query.position ?? [query.includePrivate ? "private" : "public", 0];
  const listIn = call.run.scope === "linked" ? linkedChannels : list === "private" ? privateChannels : publicChannels;
  const found = await listIn(call, wanted, from, cursor);
  if (!found.ok) return found;

  // A public channel's name is the directory's. A private one's is its own.
  for (const each of found.value.channels) if (!isPublic(each.source)) reads.add(each).fetches.push(LISTING);
  const channels = found.value.channels.map(({ source }) => source);
  await call.context.channelIndex.save(channels);
  return ok({ ...found.value, channels });
}

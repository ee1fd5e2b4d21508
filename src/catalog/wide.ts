// What slack_search and slack_activity share: which channels they read, and how they spend Slack's allowance on them.
import * as z from "zod";
import {
  type Failed,
  type Failure,
  failed,
  longestWait,
  OUTAGE_WAIT_SECONDS,
  type Outcome,
  refused,
  retryLater,
} from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import { type Fault, ok } from "../domain/result.js";
import { count } from "../domain/words.js";
import type { ReadRequest } from "../gate/access/request.js";
import type { Scannable } from "../gate/access/wide.js";
import { titleOf } from "../quote/message.js";
import { Channel } from "./fields.js";

/** Slack allows a whole workspace about 50 calls a minute for histories, and as many for threads. */
export const MAX_PAGES = 35;
export const MAX_THREADS = 25;
/** Pages past these are read only while Slack's allowance has room to spare. */
export const NEEDED_PAGES = 25;

/** Few enough that little is on its way when Slack says to stop. */
const AT_ONCE = 8;
const MAX_NAMED_IN_NOTE = 3;

export const Channels = z.array(Channel).max(10).optional();

export interface Reach {
  channels?: string[];
  include_private?: boolean;
}

/** A channel that was named and cannot be read keeps its place, so that a cursor can go by position. */
export type Target = { source: Scannable } | { source?: undefined; given: string; error: Failure };

/** The distinct channels that were named, after every check that needs no Slack call. */
export function namedChannels(request: ReadRequest, { channels = [] }: Reach): Outcome<string[]> {
  const distinct = new Set<string>();
  for (const channel of channels) {
    const parsed = request.parseChannel(channel, "channels");
    if (!parsed.ok) return parsed;
    distinct.add(parsed.value);
  }
  return ok([...distinct]);
}

/** A read that could not run is a failure, never an empty result. One that may work later says so. */
export function worstOf(failures: Failure[]): Failed {
  return { ok: false, error: failures.find(({ code }) => code === "retry_later") ?? failures[0] ?? refused().error };
}

/** The named channels in their order. With none, all that the run covers, those that `likelihood` favours first. */
export async function targetsOf(
  request: ReadRequest,
  named: string[],
  includePrivate: boolean,
  likelihood: (source: Scannable) => number = () => 0,
): Promise<Outcome<Target[]>> {
  if (named.length > 0) {
    const places = (await request.authorizeAll(named)).map(
      (outcome, at): Target => (outcome.ok ? { source: outcome.value } : { given: String(named[at]), ...outcome }),
    );
    const failures = places.flatMap((place) => (place.source ? [] : [place.error]));
    return failures.length === places.length ? worstOf(failures) : ok(places);
  }
  const covered = await request.authorizeCovered(includePrivate);
  if (!covered.ok) return covered;
  const rank = (source: Scannable): number => {
    const { archived, private: isPrivate } = source.conversation;
    return 4 * likelihood(source) + Number(source.id === request.run.origin || isPrivate) - (archived ? 2 : 0);
  };
  const sorted = covered.value.sort((a, b) => rank(b) - rank(a) || (keyOf(a) < keyOf(b) ? -1 : 1));
  return ok(sorted.map((source) => ({ source })));
}

const keyOf = ({ id, only = "" }: Scannable): string => id + only;

/** A channel that was given by name and by id counts once. */
export const isRepeated = (places: Target[], at: number): boolean =>
  places.slice(0, at).some(({ source }) => source && places[at]?.source && keyOf(source) === keyOf(places[at].source));

/** For a cursor that goes by position in a list which nobody named, and which can change. */
export const tagOf = (places: Target[]): string =>
  sha256(places.map(({ source }) => source && keyOf(source)).join()).slice(0, 4);

export const channelsChanged = (): Failed =>
  failed("invalid_arguments", "cursor: the channels that it covers have changed. Start again without it.");

/** For a fetch that gave something and was then cut short. */
export function failureAfter(fault: Fault | undefined): (Failure & { fault: Fault }) | undefined {
  const seconds = fault?.kind === "rate_limited" ? fault.retryAfterSeconds : OUTAGE_WAIT_SECONDS;
  return fault && { ...retryLater(seconds).error, fault };
}

/** Does `work` for a few items at a time, in their order, and starts no more once Slack has asked for a pause. */
export async function untilBusy<Item>(
  items: Item[],
  work: (item: Item, index: number) => Promise<Failure | undefined>,
): Promise<Failure[]> {
  const failures: (Failure & { fault?: Fault })[] = [];
  const queue = items.entries();
  const isBusy = (): boolean =>
    failures.some(({ fault }) => fault?.kind === "rate_limited") ||
    failures.filter(({ code }) => code === "retry_later").length >= AT_ONCE;
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      const failure = isBusy() ? undefined : await work(item, index);
      if (failure) failures.push(failure);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return failures;
}

/**
 * Checks again each source that the result rests on, since one that has closed would have all of it withheld, and
 * spares the task the markers of the others. It gives the failures by source id.
 */
export async function confirmSources(used: Scannable[], all: Scannable[]): Promise<Map<string, Failure>> {
  const byId = new Map(used.map((source) => [source.id, source]));
  for (const source of all) if (!byId.has(source.id)) source.leaveOut();
  const lost = new Map<string, Failure>();
  const checks = [...byId].map(async ([id, source]) => {
    const allowed = await source.stillAllowed();
    if (!allowed.ok) lost.set(id, allowed.error);
  });
  await Promise.all(checks);
  return lost;
}

/** `#ops`, `#ops, #dev`, `12 channels`, `#ops and 2 linked threads`. */
export function describeSources(sources: Scannable[]): string {
  const whole = sources.filter(({ only }) => !only);
  const titles = whole.map(({ conversation }) => titleOf(conversation));
  const channels = whole.length > MAX_NAMED_IN_NOTE ? count(whole.length, "channel") : titles.join(", ");
  const threads = sources.length > whole.length ? count(sources.length - whole.length, "linked thread") : "";
  return [channels, threads].filter(Boolean).join(" and ");
}

/** Why a named channel was not read. A refusal reads the same whatever its cause. */
export function describeSkipped(given: string, failure: Failure | undefined): string {
  if (!failure || failure.code === "retry_later") return `${given} (not yet)`;
  return `${given} (${failure.code === "refused" ? "I can't read it" : failure.message.replace(/\.$/, "")})`;
}

/** What a read that names no channel never covers. It depends on the request alone. */
export function beyondReach({ run }: ReadRequest, includePrivate: boolean | undefined): string[] {
  return [
    run.scope === "linked" ? "whatever the person has not linked" : "channels that the person or I have not joined",
    ...(includePrivate ? [] : ["private channels (include_private)"]),
  ];
}

export function waitNote(failures: Failure[]): string {
  const seconds = longestWait(failures.map(({ retryAfterSeconds }) => retryAfterSeconds));
  return seconds ? `Not all of it could be read now: wait ${seconds} s.` : "";
}

import { type Failed, type Outcome, refused } from "../../domain/failure.js";
import type { Window } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import type { Call } from "../call.js";
import { enterChannels } from "../enter.js";
import { zoneOf } from "../names.js";
import type { Cleared } from "../wave.js";
import { type Bounds, windowOf } from "../window.js";
import { type Scan, type Spot, scan } from "./scan.js";

/** For all the channels of one call. Slack allows about 50 a minute. */
const MAX_THREADS = 20;

/** A channel as it was given, its place among those given, and where its scan resumes. */
export interface Due {
  channel: string;
  index: number;
  from?: Spot;
}

export type Searched = Due & Scan & { cleared: Cleared };
export type Skipped = Due & Failed;

export interface Scans {
  /** Any of the cleared channels, for the requester's facts. */
  asker: Cleared;
  window: Window;
  searched: Searched[];
  skipped: Skipped[];
}

/** A search that could not run is a failure, never "no matches". One that may work later says so. */
function worstOf(outcomes: Outcome<unknown>[]): Failed {
  const failures = outcomes.filter((outcome) => !outcome.ok);
  const { error } = failures.find(({ error }) => error.code === "retry_later") ?? failures[0] ?? refused();
  return { ok: false, error };
}

/** Scope, policy and scan for each channel. One that fails does not fail the rest. */
export async function scanChannels(
  call: Call,
  due: Due[],
  request: Bounds & { threads?: boolean },
  pinned: Window | undefined,
): Promise<Outcome<Scans>> {
  const entered = await enterChannels(
    call,
    due.map(({ channel }) => channel),
  );
  const asker = entered.find((outcome) => outcome.ok)?.value;
  if (!asker) return worstOf(entered);
  const window = pinned ? ok(pinned) : windowOf(request, zoneOf(call, asker), call.parts.now());
  if (!window.ok) return call.releaseFailure(asker, window);

  const threads = request.threads ? Math.floor(MAX_THREADS / due.length) : 0;
  const ids = new Set<string>();
  const searched: Searched[] = [];
  const skipped: Skipped[] = [];
  const scans = due.map(async (channel, at): Promise<Searched | undefined> => {
    const outcome = entered[at] ?? refused();
    if (!outcome.ok) return void skipped.push({ ...channel, ...outcome });
    const cleared = outcome.value;
    // Given twice, by name and by id.
    if (ids.has(cleared.source.id)) return undefined;
    ids.add(cleared.source.id);
    const scanned = await scan(call, cleared, { window: window.value, from: channel.from, threads });
    if (scanned.ok) return { ...channel, ...scanned.value, cleared };
    return void skipped.push({ ...channel, ...(await call.explainFault(cleared, scanned.error, "channel")) });
  });
  // Checked here as well as on release, where one channel that has since closed would fail them all.
  const checks = (await Promise.all(scans))
    .filter((channel) => channel !== undefined)
    .map(async (channel) => ({ channel, verdict: await call.confirm(channel.cleared) }));
  for (const { channel, verdict } of await Promise.all(checks)) {
    if (verdict.allow) searched.push(channel);
    else skipped.push({ ...channel, ...call.refuse(channel.cleared.source.id, verdict) });
  }
  skipped.sort((a, b) => a.index - b.index);
  return searched.length > 0 ? ok({ asker, window: window.value, searched, skipped }) : worstOf(skipped);
}

import { type Failed, type Outcome, refused } from "../../../domain/failure.js";
import type { Window } from "../../../domain/platform.js";
import { ok } from "../../../domain/result.js";
import { type Bounds, windowOf } from "../../../domain/window.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import type { AuthorizedSource } from "../../../gate/access/source.js";
import { type Scan, type Spot, scan } from "./scan.js";

/** For all the channels of one call. Slack allows about 50 a minute. */
const MAX_THREADS = 20;

/** A channel as it was given, its place among those given, and where its scan resumes. */
export interface Due {
  channel: string;
  index: number;
  from?: Spot;
}

export type Searched = Due & Scan & { source: AuthorizedSource };
export type Skipped = Due & Failed;

export interface Scans {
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
  request: ReadRequest,
  due: Due[],
  args: Bounds & { threads?: boolean },
  pinned: Window | undefined,
): Promise<Outcome<Scans>> {
  const authorized = await request.authorizeAll(due.map(({ channel }) => channel));
  const first = authorized.find((outcome) => outcome.ok)?.value;
  if (!first) return worstOf(authorized);
  const window = pinned ? ok(pinned) : windowOf(args, first.zone, request.now());
  if (!window.ok) return window;

  const threads = args.threads ? Math.floor(MAX_THREADS / due.length) : 0;
  const ids = new Set<string>();
  const searched: Searched[] = [];
  const skipped: Skipped[] = [];
  const scans = due.map(async (channel, at): Promise<Searched | undefined> => {
    const outcome = authorized[at] ?? refused();
    if (!outcome.ok) return void skipped.push({ ...channel, ...outcome });
    const source = outcome.value;
    // Given twice, by name and by id.
    if (ids.has(source.id)) return undefined;
    ids.add(source.id);
    const scanned = await scan(source, { window: window.value, from: channel.from, threads });
    if (scanned.ok) return { ...channel, ...scanned.value, source };
    if (scanned.error.code !== "not_found") source.leaveOut();
    return void skipped.push({ ...channel, ...scanned });
  });
  // Checked here as well as on release, where one channel that has since closed would fail them all.
  const checks = (await Promise.all(scans))
    .filter((channel) => channel !== undefined)
    .map(async (channel) => ({ channel, allowed: await channel.source.stillAllowed() }));
  for (const { channel, allowed } of await Promise.all(checks)) {
    if (allowed.ok) searched.push(channel);
    else skipped.push({ ...channel, ...allowed });
  }
  skipped.sort((a, b) => a.index - b.index);
  return searched.length > 0 ? ok({ window: window.value, searched, skipped }) : worstOf(skipped);
}

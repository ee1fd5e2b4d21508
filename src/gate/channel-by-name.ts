import { DIRECTORY } from "../model/facts.js";
import { failed, type Outcome, outOfScope, refused, retryLater } from "../model/failure.js";
import { type Fault, fail, ok } from "../model/result.js";
import type { Call } from "./call.js";
import { hintFor, NAME_FRESH_MS, saveHints } from "./hints.js";
import { conversationsInScope } from "./scope.js";

const MAX_CANDIDATES = 10;
const MAX_SCAN_PAGES = 20;
const MAX_SCAN_MS = 10_000;

/** How long a scan's position, or the fact that it reached the end, spares the next one. */
const SCAN_FRESH_MS = 300_000;
const SCAN = "channel-scan";
const SCAN_ENDED = "end";

/** The id, or nothing. A channel that the policy refuses is nothing too, so that its name cannot be probed. */
type Found = Outcome<string | undefined>;

/** Hints are tried for all the names at once. Lists are searched for one name at a time, as Slack allows few of them. */
export async function channelsByName(call: Call, names: string[]): Promise<Map<string, Outcome<string>>> {
  const linked = call.run.scope === "linked";
  const hinted = await Promise.all(names.map((name) => (linked ? inScope : byHint)(call, hintFor(name))));
  const ids = new Map<string, Outcome<string>>();
  for (const [index, name] of names.entries()) {
    let found = hinted[index] ?? ok(undefined);
    // By hint again, since the scan for an earlier name may have passed this one.
    for (const search of linked ? [] : [byHint, amongRequesters, amongPublic]) {
      if (found.ok && found.value === undefined) found = await search(call, hintFor(name));
    }
    if (!found.ok) ids.set(name, found);
    else if (found.value !== undefined) ids.set(name, ok(found.value));
    else if (linked) ids.set(name, call.stop(undefined, "out-of-scope", outOfScope()));
    else ids.set(name, call.stop(undefined, "unknown-name", refused()));
  }
  return ids;
}

async function firstAllowed(call: Call, ids: string[], hint: string): Promise<Found> {
  const verdicts = await Promise.all(ids.slice(0, MAX_CANDIDATES).map((id) => call.wave.judge(id)));
  for (const verdict of verdicts) {
    if (verdict.allow && hintFor(verdict.source.name ?? "") === hint) return ok(verdict.source.id);
  }
  const limited = verdicts.find((verdict) => !verdict.allow && verdict.retryAfterSeconds !== undefined);
  return limited && !limited.allow ? call.refuse(undefined, limited) : ok(undefined);
}

/** Only conversations in scope are looked up, and not those lately seen under another name. */
async function inScope(call: Call, hint: string): Promise<Found> {
  const { store, workspace, now } = call.parts;
  const ids = (await conversationsInScope(call)).filter((id) => !id.startsWith("D"));
  const known = await store.namesById(workspace.id, ids);
  const hinted = known.filter(({ name }) => name === hint).map(({ id }) => id);
  const fresh = new Set(known.filter(({ seenAtMs }) => now() - seenAtMs < NAME_FRESH_MS).map(({ id }) => id));
  const found = await firstAllowed(call, hinted, hint);
  if (!found.ok || found.value) return found;
  const unknown = ids.filter((id) => !fresh.has(id));
  return firstAllowed(call, unknown, hint);
}

async function byHint(call: Call, hint: string): Promise<Found> {
  const known = await call.parts.store.namesByName(call.run.workspace, "channel", hint);
  const ids = known.map(({ id }) => id);
  return firstAllowed(call, ids, hint);
}

async function amongRequesters(call: Call, hint: string): Promise<Found> {
  const requester = await call.wave.requester();
  if (!requester.ok) return unfinished(call, requester.error);
  if (requester.value.standing === "none") return call.stop(undefined, "unknown-name", refused());
  const channels = await call.wave.requestersChannels();
  if (!channels.ok) return unfinished(call, channels.error);
  const ids = channels.value.filter(({ name = "" }) => hintFor(name) === hint).map(({ id }) => id);
  return firstAllowed(call, ids, hint);
}

/** Scans the public channels, a bounded stretch a call, from where the last scan stopped. */
async function amongPublic(call: Call, hint: string): Promise<Found> {
  const { store, workspace, now } = call.parts;
  if (!(await call.wave.judge(DIRECTORY)).allow) return ok(undefined);
  const [bookmark] = await store.namesById(workspace.id, [SCAN]);
  let cursor = bookmark && now() - bookmark.seenAtMs < SCAN_FRESH_MS ? bookmark.name : undefined;
  if (cursor === SCAN_ENDED) return ok(undefined);

  const deadlineMs = now() + MAX_SCAN_MS;
  for (let pages = 0; pages < MAX_SCAN_PAGES && now() < deadlineMs; pages++) {
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return unfinished(call, page.error);
    const { items, next } = page.value;
    await saveHints(call.parts, items);
    // A list of one page is cheap to read again, and then a new channel is found at once.
    if (cursor !== undefined || next !== undefined) {
      await store.saveNames(workspace.id, [{ kind: "bookmark", id: SCAN, name: next ?? SCAN_ENDED, seenAtMs: now() }]);
    }
    const ids = items.filter(({ name = "" }) => hintFor(name) === hint).map(({ id }) => id);
    const found = await firstAllowed(call, ids, hint);
    if (!found.ok || found.value || next === undefined) return found;
    cursor = next;
  }
  const { error } = failed(
    "retry_later",
    "The channel list is long. Call again to search on, or give the channel's id.",
  );
  return call.stop(undefined, "unknown-name", fail({ ...error, retryAfterSeconds: 1 }));
}

function unfinished(call: Call, fault: Fault): Found {
  return fault.kind === "rate_limited"
    ? call.stop(undefined, "rate-limited", retryLater(fault.retryAfterSeconds))
    : call.stop(undefined, "lookup-failed", refused());
}

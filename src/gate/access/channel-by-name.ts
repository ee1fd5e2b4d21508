import { type Conversation, DIRECTORY, isDmId, NO_CONVERSATION } from "../../domain/facts.js";
import type { Outcome } from "../../domain/failure.js";
import { fail, ok } from "../../domain/result.js";
import { afterFailedLookup, OUT_OF_SCOPE, refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import { linkedConversations, MAX_LINKED_LOOKUPS } from "../../policy/scope.js";
import { isNamed, nameHash } from "../facts/seen-channels.js";
import type { Call } from "../runs/call.js";

const MAX_SCAN_PAGES = 20;
const MAX_SCAN_MS = 10_000;

/** For this long, the next scan of the channel list goes on from where the last one stopped. */
const SCAN_FRESH_MS = 300_000;
const SCAN = "channel-scan";
const SCAN_ENDED = "end";

const UNKNOWN = refusalFor({ unfound: "name" });
const MORE_TO_SCAN = refusalFor({ unfound: "name-so-far" });
const CALL_AGAIN = "The channel list is long. Call again to search on, or give the channel's id.";

/** Tries the candidates of each name that has not been found yet. Returns true once every name is settled. */
type Search = (candidatesFor: (name: string) => string[] | Promise<string[]>) => Promise<boolean>;

const idsNamed = (channels: Conversation[], name: string): string[] =>
  channels.filter((channel) => isNamed(channel, name)).map(({ id }) => id);

/**
 * The id of each name, or why there is none. All the names share one reading of each list. Only a channel's live name
 * counts, and a refused channel counts as not found, so that nobody can probe for its name.
 */
export async function channelsByName(call: Call, names: string[]): Promise<Map<string, Outcome<string>>> {
  const found = new Map<string, Outcome<string>>();
  if (names.length === 0) return found;
  const missing = (): string[] => names.filter((name) => !found.has(name));
  async function tryIds(name: string, ids: string[]): Promise<void> {
    const judgements = await Promise.all(ids.map((source) => call.judge.decide({ source, action: "name" })));
    const sources = judgements.flatMap((judgement) => (judgement.allow ? judgement.source : []));
    const [id] = idsNamed(sources, name);
    const unchecked = judgements.find(isLater);
    if (id) found.set(name, ok(id));
    else if (unchecked) found.set(name, call.ledger.refuse(undefined, unchecked));
  }
  const search: Search = async (candidatesFor) => {
    await Promise.all(
      missing().map(async (name) => tryIds(name, (await candidatesFor(name)).slice(0, MAX_LINKED_LOOKUPS))),
    );
    return missing().length === 0;
  };

  const whyMissing = await (call.run.scope === "linked" ? inScope : inWorkspace)(call, search);
  for (const name of missing()) {
    const { error } = call.ledger.refuse(undefined, whyMissing);
    found.set(name, fail(whyMissing === MORE_TO_SCAN ? { ...error, message: CALL_AGAIN } : error));
  }
  return found;
}

/** Only conversations in scope are looked up: the one that last had the name, then all the others. */
async function inScope(call: Call, search: Search): Promise<Refusal> {
  const ids = linkedConversations(call.run, await call.judge.grants()).filter((id) => !isDmId(id));
  const known = await call.context.store.namesById(call.run.workspace, ids);
  const hashes = new Map(known.map(({ id, name }) => [id, name]));
  await search((name) => ids.filter((id) => hashes.get(id) === nameHash(name)));
  await search(() => ids);
  return OUT_OF_SCOPE;
}

/** Tries the channels that had the name before, then the requester's own, then all the public ones. */
async function inWorkspace(call: Call, search: Search): Promise<Refusal> {
  const { context, judge } = call;
  const isSettled = await search(async (name) => {
    const ids = await context.seenChannels.idsOnceNamed(name);
    // An unknown name costs a lookup too. Otherwise a rate limit would reveal which private names the store holds.
    return ids.length > 0 ? ids : [NO_CONVERSATION];
  });
  if (isSettled) return UNKNOWN;
  const gathered = await judge.facts.gather([]);
  if (!gathered.ok) return afterFailedLookup(gathered.error);
  const own = gathered.value.requester.standing === "none" ? ok([]) : await judge.facts.requestersChannels();
  if (!own.ok) return afterFailedLookup(own.error);
  return (await search((name) => idsNamed(own.value, name))) ? UNKNOWN : amongPublic(call, search);
}

/** Scans the public channels, a bounded stretch a call, from where the last scan stopped. */
async function amongPublic(call: Call, search: Search): Promise<Refusal> {
  const { store, workspace, now } = call.context;
  // The list is never shown, so only the requester must be allowed it. A channel that it finds is decided like any other.
  const directory = await call.judge.decide({ source: DIRECTORY, destinations: ["direct"] });
  if (!directory.allow) return isLater(directory) ? directory : UNKNOWN;
  const [bookmark] = await store.namesById(workspace.id, [SCAN]);
  let cursor = bookmark && now() - bookmark.seenAtMs < SCAN_FRESH_MS ? bookmark.name : undefined;
  if (cursor === SCAN_ENDED) return UNKNOWN;

  const deadlineMs = now() + MAX_SCAN_MS;
  for (let pages = 0; pages < MAX_SCAN_PAGES && now() < deadlineMs; pages++) {
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return afterFailedLookup(page.error);
    const { items, next } = page.value;
    await call.context.seenChannels.saveNames(items);
    // A list of one page is cheap to read again, and then a new channel is found at once.
    if (cursor || next) {
      await store.saveNames(workspace.id, [{ kind: "bookmark", id: SCAN, name: next ?? SCAN_ENDED, seenAtMs: now() }]);
    }
    if ((await search((name) => idsNamed(items, name))) || !next) return UNKNOWN;
    cursor = next;
  }
  return MORE_TO_SCAN;
}

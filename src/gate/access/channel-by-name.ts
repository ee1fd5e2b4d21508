import { type Conversation, DIRECTORY, isDmId, NO_CONVERSATION } from "../../domain/facts.js";
import type { Outcome } from "../../domain/failure.js";
import { fail, ok } from "../../domain/result.js";
import { afterFailedLookup, OUT_OF_SCOPE, refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import { isNamed, nameHash } from "../facts/channel-index.js";
import type { Call } from "../runs/call.js";
import { conversationsInScope, MAX_LINKED_LOOKUPS } from "./scope.js";

const MAX_SCAN_PAGES = 20;
const MAX_SCAN_MS = 10_000;

/** For this long, the next scan of the channel list goes on from where the last one stopped. */
const SCAN_FRESH_MS = 300_000;
const SCAN = "channel-scan";
const SCAN_ENDED = "end";

const UNKNOWN = refusalFor({ unfound: "name" });
const MORE_TO_SCAN = refusalFor({ unfound: "name-so-far" });
const CALL_AGAIN = "The channel list is long. Call again to search on, or give the channel's id.";

/** Finds the ids of one call's channel names. A refused channel counts as not found, so its name cannot be probed. */
class NameSearch {
  readonly found = new Map<string, Outcome<string>>();

  constructor(
    private readonly call: Call,
    private readonly names: string[],
  ) {}

  get missing(): string[] {
    return this.names.filter((name) => !this.found.has(name));
  }

  /** Asks Slack and the policy about each missing name's candidates, all at once. Only the live name counts. */
  async try(candidatesFor: (name: string) => string[] | Promise<string[]>): Promise<void> {
    const { call, found } = this;
    const tries = this.missing.map(async (name) => {
      const ids = (await candidatesFor(name)).slice(0, MAX_LINKED_LOOKUPS);
      const judgements = await Promise.all(ids.map((source) => call.judge.decide({ source, action: "name" })));
      const sources = judgements.flatMap((judgement) => (judgement.allow ? judgement.source : []));
      const [id] = idsNamed(sources, name);
      const unchecked = judgements.find(isLater);
      if (id) found.set(name, ok(id));
      else if (unchecked) found.set(name, call.ledger.refuse(undefined, unchecked));
    });
    await Promise.all(tries);
  }
}

const idsNamed = (channels: Conversation[], name: string): string[] =>
  channels.filter((channel) => isNamed(channel, name)).map(({ id }) => id);

/** The id of each name, or why there is none. All the names share one reading of each list. */
export async function channelsByName(call: Call, names: string[]): Promise<Map<string, Outcome<string>>> {
  const search = new NameSearch(call, names);
  let ending = UNKNOWN;
  for (const step of call.run.scope === "linked" ? [inScope] : [inIndex, amongRequesters, amongPublic]) {
    if (search.missing.length === 0 || ending !== UNKNOWN) break;
    ending = (await step(call, search)) ?? UNKNOWN;
  }
  for (const name of search.missing) {
    const { error } = call.ledger.refuse(undefined, ending);
    search.found.set(name, fail(ending === MORE_TO_SCAN ? { ...error, message: CALL_AGAIN } : error));
  }
  return search.found;
}

/** Only conversations in scope are looked up: the one that last had the name, then all the others. */
async function inScope(call: Call, search: NameSearch): Promise<Refusal> {
  const ids = (await conversationsInScope(call)).filter((id) => !isDmId(id));
  const known = await call.context.store.namesById(call.run.workspace, ids);
  const hashes = new Map(known.map(({ id, name }) => [id, name]));
  await search.try((name) => ids.filter((id) => hashes.get(id) === nameHash(name)));
  await search.try(() => ids);
  return OUT_OF_SCOPE;
}

async function inIndex(call: Call, search: NameSearch): Promise<undefined> {
  await search.try(async (name) => {
    const ids = await call.context.channelIndex.idsOnceNamed(name);
    // An unknown name costs a lookup too. Otherwise a rate limit would reveal which private names the index holds.
    return ids.length > 0 ? ids : [NO_CONVERSATION];
  });
}

async function amongRequesters(call: Call, search: NameSearch): Promise<Refusal | undefined> {
  const gathered = await call.judge.facts.gather([]);
  if (!gathered.ok) return afterFailedLookup(gathered.error);
  if (gathered.value.requester.standing === "none") return undefined;
  const channels = await call.judge.facts.requestersChannels();
  if (!channels.ok) return afterFailedLookup(channels.error);
  await search.try((name) => idsNamed(channels.value, name));
  return undefined;
}

/** Scans the public channels, a bounded stretch a call, from where the last scan stopped. */
async function amongPublic(call: Call, search: NameSearch): Promise<Refusal> {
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
    await call.context.channelIndex.save(items);
    // A list of one page is cheap to read again, and then a new channel is found at once.
    if (cursor || next) {
      await store.saveNames(workspace.id, [{ kind: "bookmark", id: SCAN, name: next ?? SCAN_ENDED, seenAtMs: now() }]);
    }
    await search.try((name) => idsNamed(items, name));
    if (search.missing.length === 0 || !next) return UNKNOWN;
    cursor = next;
  }
  return MORE_TO_SCAN;
}

import { type Conversation, DIRECTORY } from "../domain/facts.js";
import { type Failed, type Outcome, outOfScope, refused, retryLater } from "../domain/failure.js";
import { type Fault, fail, ok } from "../domain/result.js";
import type { Call } from "./call.js";
import { hintFor, saveHints } from "./hints.js";
import { conversationsInScope } from "./scope.js";
import type { GateRule } from "./wave.js";

const MAX_CANDIDATES = 10;
const MAX_SCAN_PAGES = 20;
const MAX_SCAN_MS = 10_000;

/** How long a scan's position, or the fact that it reached the end, spares the next one. */
const SCAN_FRESH_MS = 300_000;
const SCAN = "channel-scan";
const SCAN_ENDED = "end";

/** Looked up for a name that has no hint. A rate limit would otherwise show which private names have one. */
const NO_CHANNEL = "C00000000";

/** What is audited, and what is said, for each name that a search leaves unfound. */
type Ending = [rule: GateRule, failure: Failed];

const UNKNOWN: Ending = ["unknown-name", refused()];
const MORE_TO_SCAN: Ending = [
  "unknown-name",
  fail({
    code: "retry_later",
    message: "The channel list is long. Call again to search on, or give the channel's id.",
    retryAfterSeconds: 1,
  }),
];

const endingOf = (fault: Fault): Ending =>
  fault.kind === "rate_limited" ? ["rate-limited", retryLater(fault.retryAfterSeconds)] : ["lookup-failed", refused()];

/** One call's names. A channel that the policy refuses stays unfound, so that its name cannot be probed. */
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
  async try(candidatesFor: (hint: string) => string[] | Promise<string[]>): Promise<void> {
    const { call, found } = this;
    const tries = this.missing.map(async (name) => {
      const hint = hintFor(name);
      const ids = (await candidatesFor(hint)).slice(0, MAX_CANDIDATES);
      const verdicts = await Promise.all(ids.map((id) => call.wave.judge(id)));
      const sources = verdicts.flatMap((verdict) => (verdict.allow ? verdict.source : []));
      const [id] = idsNamed(sources, hint);
      const limited = verdicts.filter((verdict) => !verdict.allow).find((refusal) => refusal.retryAfterSeconds);
      if (id) found.set(name, ok(id));
      else if (limited) found.set(name, call.refuse(undefined, limited));
    });
    await Promise.all(tries);
  }
}

const idsNamed = (channels: Conversation[], hint: string): string[] =>
  channels.filter(({ name }) => name && hintFor(name) === hint).map(({ id }) => id);

/** The id of each name, or why there is none. All the names share one reading of each list. */
export async function channelsByName(call: Call, names: string[]): Promise<Map<string, Outcome<string>>> {
  const search = new NameSearch(call, names);
  let ending = UNKNOWN;
  for (const step of call.run.scope === "linked" ? [inScope] : [byHint, amongRequesters, amongPublic]) {
    if (search.missing.length === 0 || ending !== UNKNOWN) break;
    ending = (await step(call, search)) ?? UNKNOWN;
  }
  for (const name of search.missing) search.found.set(name, call.stop(undefined, ...ending));
  return search.found;
}

/** Only conversations in scope are looked up: the hinted one, then the others, those never seen first. */
async function inScope(call: Call, search: NameSearch): Promise<Ending> {
  const ids = (await conversationsInScope(call)).filter((id) => !id.startsWith("D"));
  const known = await call.parts.store.namesById(call.run.workspace, ids);
  const hints = new Map(known.map(({ id, name }) => [id, name]));
  await search.try((hint) => ids.filter((id) => hints.get(id) === hint));
  await search.try(() => ids.toSorted((a, b) => Number(hints.has(a)) - Number(hints.has(b))));
  return ["out-of-scope", outOfScope()];
}

async function byHint(call: Call, search: NameSearch): Promise<undefined> {
  await search.try(async (hint) => {
    const known = await call.parts.store.namesByName(call.run.workspace, "channel", hint);
    return known.length > 0 ? known.map(({ id }) => id) : [NO_CHANNEL];
  });
}

async function amongRequesters(call: Call, search: NameSearch): Promise<Ending | undefined> {
  const requester = await call.wave.requester();
  if (!requester.ok) return endingOf(requester.error);
  if (requester.value.standing === "none") return undefined;
  const channels = await call.wave.requestersChannels();
  if (!channels.ok) return endingOf(channels.error);
  await search.try((hint) => idsNamed(channels.value, hint));
  return undefined;
}

/** Scans the public channels, a bounded stretch a call, from where the last scan stopped. */
async function amongPublic(call: Call, search: NameSearch): Promise<Ending> {
  const { store, workspace, now } = call.parts;
  if (!(await call.wave.judge(DIRECTORY)).allow) return UNKNOWN;
  const [bookmark] = await store.namesById(workspace.id, [SCAN]);
  let cursor = bookmark && now() - bookmark.seenAtMs < SCAN_FRESH_MS ? bookmark.name : undefined;
  if (cursor === SCAN_ENDED) return UNKNOWN;

  const deadlineMs = now() + MAX_SCAN_MS;
  for (let pages = 0; pages < MAX_SCAN_PAGES && now() < deadlineMs; pages++) {
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return endingOf(page.error);
    const { items, next } = page.value;
    await saveHints(call.parts, items);
    // A list of one page is cheap to read again, and then a new channel is found at once.
    if (cursor || next) {
      await store.saveNames(workspace.id, [{ kind: "bookmark", id: SCAN, name: next ?? SCAN_ENDED, seenAtMs: now() }]);
    }
    await search.try((hint) => idsNamed(items, hint));
    if (search.missing.length === 0 || !next) return UNKNOWN;
    cursor = next;
  }
  return MORE_TO_SCAN;
}

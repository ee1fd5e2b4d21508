import { type Conversation, type Credential, DIRECTORY, isOffSlack, type Person } from "../domain/facts.js";
import type { Outcome } from "../domain/failure.js";
import { type Fault, type Fetched, fail, ok, type Result } from "../domain/result.js";
import { DEFAULT_RULES } from "../domain/rules.js";
import { afterFailedLookup, objectionTo, refusalFor } from "../policy/decide.js";
import type { Audience, ConversationFacts } from "../policy/query.js";
import type { Refusal, RuleId } from "../policy/rules.js";
import { judgeFile } from "./access/file-source.js";
import { Judge } from "./access/judge.js";
import { parseChannel } from "./access/request.js";
import { atUrgency, type GateContext } from "./context.js";
import type { LiveFacts } from "./facts/live-facts.js";
import { isNamed } from "./facts/seen-channels.js";

const MAX_SCAN_PAGES = 20;
/** A manager is waiting, behind everyone's reads. */
const MAX_WAIT_MS = 5_000;

export interface ExplainRequest {
  requester: string;
  origin: string;
  /** Further destinations that the answer must be able to reach. */
  destinations: string[];
  /** A link, a conversation id, a channel's name or `directory`. */
  source: string;
  /** Each credential's Slack scopes, if known. A missing one can then be named without a fetch. */
  scopes?: Partial<Record<Credential, string[]>>;
  /** True to skip the lookups when Slack's rate limit is near. */
  optional?: boolean;
}

/** A conversation's live facts. With neither `facts` nor `fault`, no credential can see it. */
export interface LookedUp {
  id: string;
  facts?: ConversationFacts;
  fault?: Fault;
}

export interface Explanation {
  allowed: boolean;
  rule: RuleId;
  /** The destination that was being judged when the rule refused. */
  destination?: string;
  retryAfterSeconds?: number;
  /** With `guest-in-destination`: how many of its guests are not in the source, and the ids of the first few. */
  guests?: Audience["guestsOutside"];
  /** Present when the origin may not have the source but a turn could answer privately: whether that may be shared. */
  sharing?: { allowed: boolean; rule: RuleId };
  requester: Fetched<Person>;
  /** Absent when the request names no conversation that could be found. */
  source?: LookedUp;
  /** The origin comes first. A destination outside Slack has only an id. */
  destinations: LookedUp[];
}

/** A source's id, or the refusal for a name or a file that leads to none. */
type Named = Result<string, Refusal>;

/** The decision that a read would get now, with its facts. It fetches no content and records nothing. */
export async function explain(gate: GateContext, request: ExplainRequest): Promise<Outcome<Explanation>> {
  const { requester, origin, scopes, optional } = request;
  const destinations = [...new Set([origin, ...request.destinations])];
  const context = atUrgency(gate, {
    priority: "background",
    requester,
    optional,
    waitUntilMs: performance.now() + MAX_WAIT_MS,
  });
  const manager = await context.store.managerState(context.workspace.id, requester);
  const rules = manager.rules === "unreadable" ? DEFAULT_RULES : manager.rules;
  const judge = new Judge(context, {
    origin,
    routes: [{ requester, destinations }],
    rules,
    explaining: { lacksScope: (facts) => lackingScope(facts, scopes) },
  });
  const { facts } = judge;
  const named = await nameSource(judge, request.source);
  if (!named.ok) return named;

  const source = named.value;
  const stopped = objectionTo({ switches: manager }) ?? (await judge.refuseRequester());
  const [decision, person, seen, ...seenDestinations] = await Promise.all([
    stopped ?? (source.ok ? judge.decide(source.value) : source.error),
    facts.gather([]),
    source.ok ? lookUp(facts, source.value, scopes) : undefined,
    ...destinations.map((id) => (isOffSlack(id) ? { id } : lookUp(facts, id))),
  ]);
  const { audience } = (("facts" in decision && decision.facts) || {}) as { audience?: Audience };
  const guests = audience?.guestsOutside;
  const isForOrigin = !decision.allow && decision.destination === origin && !isOffSlack(origin);
  const sharing = isForOrigin && source.ok ? await explainSharing(judge, source.value, request) : undefined;
  return ok({
    allowed: decision.allow,
    rule: decision.rule,
    ...(!decision.allow && { destination: decision.destination, retryAfterSeconds: decision.retryAfterSeconds }),
    ...(guests && { guests }),
    ...(sharing && { sharing }),
    // A fault in any lookup fails them all, and it may have been the source's.
    requester: person.ok ? ok(person.value.requester) : await context.workspace.person(requester),
    source: seen,
    destinations: seenDestinations,
  });
}

async function explainSharing(judge: Judge, source: string, request: ExplainRequest): Promise<Explanation["sharing"]> {
  const { origin, destinations } = request;
  const privately = await judge.decide({ source, destinations: ["direct", ...destinations] });
  if (!privately.allow) return undefined;
  const shared = await judge.decide({ source, action: "share", destinations: [origin] });
  return { allowed: shared.allow, rule: shared.rule };
}

function lackingScope(facts: ConversationFacts, scopes: ExplainRequest["scopes"]): string | undefined {
  const held = (facts.id !== DIRECTORY && facts.reader && scopes?.[facts.reader]) || [];
  const needed = `${{ dm: "im", group_dm: "mpim", channel: facts.private ? "groups" : "channels" }[facts.kind]}:history`;
  return held.length > 0 && !held.includes(needed) ? needed : undefined;
}

async function nameSource(judge: Judge, text: string): Promise<Outcome<Named>> {
  const { context } = judge;
  if (text === DIRECTORY) return ok(ok(DIRECTORY));
  const [link] = context.workspace.findLinks(text);
  if (link?.kind === "file") {
    const { source, judgement } = await judgeFile(judge, link.file, { linked: true });
    return ok(source === undefined ? fail(judgement) : ok(source));
  }
  if (link) return ok(ok(link.conversation));
  const channel = parseChannel(context.workspace, text);
  if (!channel.ok) return channel;
  return ok(channel.value.startsWith("#") ? await findByName(context, judge.facts, channel.value.slice(1)) : channel);
}

/** Unlike an agent's search, this one finds a channel that the policy refuses: that is the one to explain. */
async function findByName({ seenChannels, workspace }: GateContext, live: LiveFacts, name: string): Promise<Named> {
  const hasName = (channel?: Conversation): boolean => channel !== undefined && isNamed(channel, name);
  for (const id of await seenChannels.idsOnceNamed(name)) {
    const lookup = await live.gather([id]);
    if (!lookup.ok) return fail(afterFailedLookup(lookup.error));
    if (hasName(lookup.value.conversations.get(id))) return ok(id);
  }
  const joined = await live.requestersChannels();
  const own = joined.ok ? joined.value.find(hasName) : undefined;
  if (own) return ok(own.id);

  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_SCAN_PAGES; pages++) {
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return fail(afterFailedLookup(page.error));
    const listed = page.value.items.find(hasName);
    if (listed) return ok(listed.id);
    cursor = page.value.next;
    if (cursor === undefined) break;
  }
  const searched = joined.ok || joined.error.kind === "not_found";
  return fail(searched ? refusalFor({ unfound: "name" }) : afterFailedLookup(joined.error));
}

async function lookUp(live: LiveFacts, id: string, scopes?: ExplainRequest["scopes"]): Promise<LookedUp> {
  const gathered = await live.gather([id]);
  if (!gathered.ok) return { id, fault: gathered.error };
  const facts = gathered.value.conversations.get(id);
  if (!facts) return { id };
  const { kind, name, peer, archived, reader, shared, hasRequester } = facts;
  const lacksScope = lackingScope(facts, scopes);
  return {
    id,
    facts: { id, kind, name, peer, archived, reader, shared, private: facts.private, hasRequester, lacksScope },
  };
}

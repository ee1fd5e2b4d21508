import { type Conversation, type Credential, DIRECTORY, isOffSlack, type Person } from "../domain/facts.js";
import type { Outcome } from "../domain/failure.js";
import { type Fault, type Fetched, fail, ok, type Result } from "../domain/result.js";
import type { Place } from "../policy/decide.js";
import { afterFailedLookup } from "../policy/faults.js";
import { type Refusal, type RuleId, refusal } from "../policy/rules.js";
import { switchedOff } from "../policy/switches.js";
import { type Judgement, judge } from "./access/judge.js";
import { parseChannel } from "./access/request.js";
import type { GateContext } from "./context.js";
import { isNamed } from "./facts/channel-index.js";
import { LiveFacts } from "./facts/live-facts.js";

const MAX_SCAN_PAGES = 20;

export interface Question {
  requester: string;
  origin: string;
  /** Further places that the answer must be able to reach. */
  destinations: string[];
  /** A link, a conversation id, a channel's name or `directory`. */
  source: string;
  /** The scopes of each credential, where Slack has listed them. A read learns of a missing one only at its fetch. */
  scopes?: Partial<Record<Credential, string[]>>;
}

/** A conversation's live facts. With neither `place` nor `fault`, no credential can see it. */
export interface Seen {
  id: string;
  /** `hasRequester` is absent when the member list could not be read to its end. */
  place?: Omit<Place, "hasRequester"> & { hasRequester?: boolean };
  fault?: Fault;
}

export interface Explanation {
  allowed: boolean;
  rule: RuleId;
  /** The destination that was being judged when the rule refused. */
  destination?: string;
  retryAfterSeconds?: number;
  requester: Fetched<Person>;
  /** Absent when the question names no conversation that could be found. */
  source?: Seen;
  /** The origin first. Those off Slack have only an id. */
  destinations: Seen[];
}

/** A source's id, or the refusal of a question that leads to none. */
type Named = Result<string, Refusal>;

/** The decision that a read would get now, with its facts. It fetches no content and records nothing. */
export async function explain(context: GateContext, question: Question): Promise<Outcome<Explanation>> {
  const { requester, origin } = question;
  const destinations = [...new Set([origin, ...question.destinations])];
  const live = new LiveFacts(context, { requester, origin });
  const named = await nameSource(context, live, question.source);
  if (!named.ok) return named;

  const source = named.value;
  const [{ disabled, revokedRequesters }, judged] = await Promise.all([
    context.store.status(),
    source.ok ? judgeSource(live, destinations, source.value, question) : source.error,
  ]);
  const off = switchedOff({ runRevoked: false, disabled, requesterRevoked: revokedRequesters.includes(requester) });
  const decision = off ?? judged;
  return ok({
    allowed: decision.allow,
    rule: decision.rule,
    ...(!decision.allow && { destination: decision.destination, retryAfterSeconds: decision.retryAfterSeconds }),
    requester: await live.requester(),
    source: source.ok ? await see(live, source.value, question.scopes) : undefined,
    destinations: await Promise.all(destinations.map((id) => (isOffSlack(id) ? { id } : see(live, id)))),
  });
}

function lackingScope(place: Place, scopes: Question["scopes"]): string | undefined {
  const held = (place.id !== DIRECTORY && place.reader && scopes?.[place.reader]) || [];
  const needed = `${{ dm: "im", group_dm: "mpim", channel: place.private ? "groups" : "channels" }[place.kind]}:history`;
  return held.length > 0 && !held.includes(needed) ? needed : undefined;
}

async function judgeSource(
  live: LiveFacts,
  destinations: string[],
  id: string,
  { scopes }: Question,
): Promise<Judgement> {
  const judgement = await judge(live, destinations, id);
  if (!judgement.allow) return judgement;
  return judge(live, destinations, { ...judgement.source, lacksScope: lackingScope(judgement.source, scopes) });
}

async function nameSource(context: GateContext, live: LiveFacts, text: string): Promise<Outcome<Named>> {
  if (text === DIRECTORY) return ok(ok(DIRECTORY));
  const [link] = context.workspace.findLinks(text);
  if (link) return ok(link.kind === "file" ? fail(refusal("file-link")) : ok(link.conversation));
  const channel = parseChannel(context.workspace, text);
  if (!channel.ok) return channel;
  return ok(channel.value.startsWith("#") ? await findByName(context, live, channel.value.slice(1)) : channel);
}

/** Unlike an agent's search, this one finds a channel that the policy refuses: that is the one to explain. */
async function findByName({ channelIndex, workspace }: GateContext, live: LiveFacts, name: string): Promise<Named> {
  const hasName = (channel?: Conversation): boolean => channel !== undefined && isNamed(channel, name);
  for (const id of await channelIndex.idsOnceNamed(name)) {
    const lookup = await live.lookUp(id);
    if (!lookup.ok) return fail(afterFailedLookup([lookup.error]));
    if (hasName(lookup.value.place)) return ok(id);
  }
  const joined = await live.requestersChannels();
  const own = joined.ok ? joined.value.find(hasName) : undefined;
  if (own) return ok(own.id);

  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_SCAN_PAGES; pages++) {
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return fail(afterFailedLookup([page.error]));
    const listed = page.value.items.find(hasName);
    if (listed) return ok(listed.id);
    cursor = page.value.next;
    if (cursor === undefined) break;
  }
  const searched = joined.ok || joined.error.kind === "not_found";
  return fail(searched ? refusal("unknown-name") : afterFailedLookup([joined.error]));
}

/** Pages the members even where the decision did not need it: "not on the first page" must not read as "not in it". */
async function see(live: LiveFacts, id: string, scopes?: Question["scopes"]): Promise<Seen> {
  const lookup = await live.lookUp(id);
  if (!lookup.ok) return { id, fault: lookup.error };
  const { place, findRequester } = lookup.value;
  if (!place) return { id };
  const { kind, name, peer, archived, reader, shared } = place;
  const facts = {
    id,
    kind,
    name,
    peer,
    archived,
    reader,
    shared,
    private: place.private,
    lacksScope: lackingScope(place, scopes),
  };
  const found = findRequester ? await findRequester() : ok(place.hasRequester);
  return found.ok ? { id, place: { ...facts, hasRequester: found.value } } : { id, place: facts, fault: found.error };
}

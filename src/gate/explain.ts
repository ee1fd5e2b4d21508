import { type Conversation, DIRECTORY, isOffSlack, type Person } from "../domain/facts.js";
import type { Outcome } from "../domain/failure.js";
import { type Fault, type Fetched, fail, ok, type Result } from "../domain/result.js";
import type { AllowRule, Place, RefuseRule } from "../policy/decide.js";
import { parseChannel } from "./enter.js";
import { hintFor } from "./hints.js";
import type { Parts } from "./parts.js";
import { switchedOff } from "./runs.js";
import { type GateRule, type Refusal, refusalFor, type Verdict, Wave } from "./wave.js";

const MAX_SCAN_PAGES = 20;

export interface Question {
  requester: string;
  origin: string;
  /** Further places that the answer must be able to reach. */
  destinations: string[];
  /** A link, a conversation id, a channel's name or `directory`. */
  source: string;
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
  rule: AllowRule | RefuseRule | GateRule;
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
export async function explain(parts: Parts, question: Question): Promise<Outcome<Explanation>> {
  const { requester, origin } = question;
  const destinations = [...new Set([origin, ...question.destinations])];
  const wave = new Wave(parts, { requester, origin, destinations });
  const named = await nameSource(parts, wave, question.source);
  if (!named.ok) return named;

  const source = named.value;
  const [{ disabled, revokedRequesters }, judged] = await Promise.all([
    parts.store.status(),
    source.ok ? wave.judge(source.value) : source.error,
  ]);
  const off = switchedOff({ runRevoked: false, disabled, requesterRevoked: revokedRequesters.includes(requester) });
  const verdict: Verdict = off ? { allow: false, rule: off } : judged;
  return ok({
    allowed: verdict.allow,
    rule: verdict.rule,
    ...(!verdict.allow && { destination: verdict.destination, retryAfterSeconds: verdict.retryAfterSeconds }),
    requester: await wave.requester(),
    source: source.ok ? await see(wave, source.value) : undefined,
    destinations: await Promise.all(destinations.map((id) => (isOffSlack(id) ? { id } : see(wave, id)))),
  });
}

async function nameSource(parts: Parts, wave: Wave, text: string): Promise<Outcome<Named>> {
  if (text === DIRECTORY) return ok(ok(DIRECTORY));
  const [link] = parts.workspace.findLinks(text);
  if (link) return ok(link.kind === "file" ? fail({ allow: false, rule: "file-link" }) : ok(link.conversation));
  const channel = parseChannel({ parts }, text);
  if (!channel.ok) return channel;
  return ok(channel.value.startsWith("#") ? await findByName(parts, wave, channel.value.slice(1)) : channel);
}

/** Unlike an agent's search, this one finds a channel that the policy refuses: that is the one to explain. */
async function findByName({ store, workspace }: Parts, wave: Wave, name: string): Promise<Named> {
  const hint = hintFor(name);
  const isNamed = (channel?: Conversation): boolean => channel?.name !== undefined && hintFor(channel.name) === hint;
  for (const { id } of await store.namesByName(workspace.id, "channel", hint)) {
    const lookup = await wave.lookUp(id);
    if (!lookup.ok) return fail(refusalFor([lookup.error]));
    if (isNamed(lookup.value.place)) return ok(id);
  }
  const joined = await wave.requestersChannels();
  const own = joined.ok ? joined.value.find(isNamed) : undefined;
  if (own) return ok(own.id);

  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_SCAN_PAGES; pages++) {
    const page = await workspace.publicChannels(cursor);
    if (!page.ok) return fail(refusalFor([page.error]));
    const listed = page.value.items.find(isNamed);
    if (listed) return ok(listed.id);
    cursor = page.value.next;
    if (cursor === undefined) break;
  }
  const searched = joined.ok || joined.error.kind === "not_found";
  return fail(searched ? { allow: false, rule: "unknown-name" } : refusalFor([joined.error]));
}

/** Pages the members even where the decision did not need it: "not on the first page" must not read as "not in it". */
async function see(wave: Wave, id: string): Promise<Seen> {
  const lookup = await wave.lookUp(id);
  if (!lookup.ok) return { id, fault: lookup.error };
  const { place, findRequester } = lookup.value;
  if (!place) return { id };
  const { kind, name, peer, archived, reader, shared } = place;
  const facts = { id, kind, name, peer, archived, reader, shared, private: place.private };
  const found = findRequester ? await findRequester() : ok(place.hasRequester);
  return found.ok ? { id, place: { ...facts, hasRequester: found.value } } : { id, place: facts, fault: found.error };
}

import { CONVERSATION_ID, type Conversation, isDmId } from "../domain/facts.js";
import { fail, ok, type Result } from "../domain/result.js";
import { groupsToAsk, hasNameEntries, listsConversation, type ManagerRules } from "../domain/rules.js";
import type { AuditEntry } from "../domain/run.js";
import { Audiences } from "../gate/facts/audiences.js";
import { isInAnyGroup } from "../gate/facts/people.js";
import { isPublic } from "../policy/conversations.js";
import { audienceNeeded, decide, objection } from "../policy/decide.js";
import type { AccessFacts, Query } from "../policy/query.js";
import { recordedQuery } from "../policy/replay.js";
import type { RuleId } from "../policy/rules.js";
import type { RuleLookups } from "./rule-lookups.js";

/** The refusals that other rules could lift. Every other one stands whatever the rules are. */
const LIFTABLE: ReadonlySet<string> = new Set<RuleId>([
  "requester-not-listed",
  "files-off",
  "denied-source",
  "confined-source",
  "private-not-granted",
  "private-sources-off",
  "private-source",
  "guest-in-destination",
]);

/** What a past decision would be under some rules, or why that cannot be told. */
export type Replayed = Result<{ allow: boolean; rule: string }, string>;

const PUBLIC_CHANNEL = { kind: "channel", private: false, shared: false, hasRequester: true, reader: "bot" } as const;

const UNKNOWN = {
  group: "a group's people could not be looked up",
  name: "the channel's name could not be looked up",
  membership: "the person's channels could not be looked up",
  audience: "the people who would see the answer could not be looked up",
  facts: "its facts were not recorded",
};

/** The source's names, if the rules go by name. The audit trail holds none, so today's are used. */
async function namesOfSource(
  source: string,
  rules: ManagerRules,
  lookups: RuleLookups,
): Promise<Result<Pick<Conversation, "name" | "formerNames">, string>> {
  if (!hasNameEntries(rules) || !CONVERSATION_ID.test(source) || isDmId(source)) return ok({});
  const channel = await lookups.channel(source);
  return channel.ok ? ok({ name: channel.value.name, formerNames: channel.value.formerNames }) : fail(UNKNOWN.name);
}

/** Decides again. Facts that the old rules did not need were never recorded, so they are looked up as they are today. */
async function decideAgain(recorded: Query, access: AccessFacts, lookups: RuleLookups): Promise<Replayed> {
  const query = { ...recorded, facts: { ...recorded.facts, access } };
  const { source, destination, requester } = access;
  if (!source) return ok(decide(query));
  // Nobody asks whether a member is in a public channel until `confine` makes it matter.
  if (isPublic(source) && !source.hasRequester && decide(query).rule === "confined-source") {
    const joined = await lookups.channelsOf(requester.id);
    if (!joined.ok) return fail(UNKNOWN.membership);
    access.source = { ...source, hasRequester: joined.value.value.some(({ id }) => id === source.id) };
  }
  const fact = audienceNeeded(query);
  if (fact && typeof destination === "object" && access.audience?.[fact] === undefined) {
    const audience = await new Audiences(() => lookups).gather({ fact, source, destination });
    if (!audience.ok) return fail(UNKNOWN.audience);
    access.audience = audience.value.value;
  }
  return ok(decide(query));
}

/** What one past decision would have been under `rules`. It asks the same `decide` as a server. */
export async function replay(entry: AuditEntry, rules: ManagerRules, lookups: RuleLookups): Promise<Replayed> {
  const { requester, source, outcome, rule } = entry;
  const stands = ok({ allow: outcome === "allowed", rule });
  if (outcome === "refused" && !LIFTABLE.has(rule)) return stands;

  const inGroup = await isInAnyGroup(lookups, groupsToAsk(rules, requester), requester);
  if (!inGroup.ok) return fail(UNKNOWN.group);
  const { action, facts } = recordedQuery(entry);
  const { access, ...others } = facts;
  const query = { action, facts: { ...others, asker: { id: requester, inGroup: inGroup.value } }, rules };
  const refused = objection(query);
  if (refused) return ok(refused);

  if (!access && outcome === "refused") return fail(`${rule} would no longer refuse it, but ${UNKNOWN.facts}`);
  if (source === undefined) return stands;
  const names = await namesOfSource(source, rules, lookups);
  if (!names.ok) return names;
  if (access)
    return decideAgain(query, { ...access, source: access.source && { ...access.source, ...names.value } }, lookups);

  // The decision was allowed without a lookup, or by version 0.1, so it has no facts. `decide` can still say whether the
  // source is denied, if it is asked about the most harmless case: a member who reads a public channel for themselves.
  const named = { ...PUBLIC_CHANNEL, id: source, ...names.value };
  const harmless = { requester: { id: requester, standing: "member" }, source: named, destination: "direct" } as const;
  const denied = objection({ ...query, facts: { access: harmless }, rules: { ...rules, confine: [] } });
  if (denied) return ok(denied);
  const couldNarrow = listsConversation(rules.confine, named) || !rules.private_sources || rules.count_guests;
  const staysThere = source === entry.destination;
  return (couldNarrow || rule === "same-audience") && !staysThere ? fail(UNKNOWN.facts) : stands;
}

import { CONVERSATION_ID } from "../domain/facts.js";
import { fail, ok, type Result } from "../domain/result.js";
import { listsConversation, type ManagerRules } from "../domain/rules.js";
import type { AuditEntry } from "../domain/run.js";
import { gatherAudience, isInAnyGroup } from "../gate/facts/people.js";
import { type AccessFacts, audienceNeeded, decide, isPublic } from "../policy/decide.js";
import { recordedFacts } from "../policy/replay.js";
import { type Decision, type RuleId, refusal } from "../policy/rules.js";
import { decideFiles, decideRequester, groupsToAsk } from "../policy/switches.js";
import type { TrialLookups } from "./trial-lookups.js";

/** The refusals that other rules could lift. Every other one stands whatever the rules are. */
const LIFTABLE: ReadonlySet<string> = new Set<RuleId>([
  "requester-not-listed",
  "files-off",
  "denied-source",
  "confined-source",
  "private-sources-off",
  "private-source",
  "guest-in-destination",
]);

/** A decision under other rules, `undefined` where it plainly stands, or why that cannot be told. */
export type Replayed = Result<Decision | undefined, string>;

const UNKNOWN = {
  group: "a group's people could not be looked up",
  name: "the source's name could not be looked up",
  membership: "the requester's channels could not be looked up",
  audience: "the destination's people could not be looked up",
  facts: "its facts were not recorded",
};

const hasNames = ({ deny, confine }: ManagerRules): boolean =>
  [...deny, ...confine].some((entry) => entry.startsWith("#"));

async function nameOf(
  source: string,
  rules: ManagerRules,
  lookups: TrialLookups,
): Promise<Result<string | undefined, string>> {
  if (!hasNames(rules) || !CONVERSATION_ID.test(source) || source.startsWith("D")) return ok(undefined);
  const channel = await lookups.channel(source);
  return channel.ok ? ok(channel.value.name) : fail(UNKNOWN.name);
}

/** Decides again, and looks up today whatever the old rules gave no cause to ask then. */
async function decideAgain(recorded: AccessFacts, lookups: TrialLookups): Promise<Replayed> {
  let facts = recorded;
  const { source, destination, requester } = facts;
  if (!source) return ok(decide(facts));
  // Nobody asks whether a member is in a public channel until `confine` makes it matter.
  if (isPublic(source) && !source.hasRequester && decide(facts).rule === "confined-source") {
    const joined = await lookups.channelsOf(requester.id);
    if (!joined.ok) return fail(UNKNOWN.membership);
    facts = { ...facts, source: { ...source, hasRequester: joined.value.value.some(({ id }) => id === source.id) } };
  }
  const fact = audienceNeeded(facts);
  if (fact && typeof destination === "object" && facts.audience?.[fact] === undefined) {
    const members = async (place: Parameters<TrialLookups["allMembers"]>[0]) => {
      const listed = await lookups.allMembers(place);
      return listed.ok ? ok({ value: listed.value, askedAtMs: 0 }) : listed;
    };
    const audience = await gatherAudience(lookups, { members }, { fact, source, destination });
    if (!audience.ok) return fail(UNKNOWN.audience);
    facts = { ...facts, audience: audience.value.value };
  }
  return ok(decide(facts));
}

/** For an allowed decision that has no facts: one from an older release, or one that needed none. */
function withoutFacts({ rule }: AuditEntry, source: { id: string; name?: string }, rules: ManagerRules): Replayed {
  if (listsConversation(rules.deny, source)) return ok(refusal("denied-source"));
  const couldNarrow = listsConversation(rules.confine, source) || !rules.private_sources || rules.count_guests;
  const couldHaveWidened = rule === "same-audience" && !rules.same_audience;
  return (couldNarrow || couldHaveWidened) && rule !== "same-conversation" ? fail(UNKNOWN.facts) : ok(undefined);
}

/** What one past decision would have been under `rules`, by the policy's own functions. */
export async function replay(entry: AuditEntry, rules: ManagerRules, lookups: TrialLookups): Promise<Replayed> {
  const { requester, source, tool, outcome, rule } = entry;
  if (outcome === "refused" && !LIFTABLE.has(rule)) return ok(undefined);

  const inGroup = await isInAnyGroup(lookups, groupsToAsk(rules, requester), requester);
  if (!inGroup.ok) return fail(UNKNOWN.group);
  const readsFile = tool === "slack_file" || rule === "files-off";
  const refused = decideRequester(rules, requester, inGroup.value) ?? (readsFile ? decideFiles(rules) : undefined);
  if (refused) return ok(refused);

  const facts = recordedFacts(entry);
  if (!facts && outcome === "refused") return fail(`${rule} would no longer refuse it, but ${UNKNOWN.facts}`);
  if (source === undefined) return ok(undefined);
  const name = await nameOf(source, rules, lookups);
  if (!name.ok) return name;
  if (!facts) return withoutFacts(entry, { id: source, name: name.value }, rules);
  return decideAgain({ ...facts, rules, source: facts.source && { ...facts.source, name: name.value } }, lookups);
}

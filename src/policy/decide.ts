import type { Conversation, OffSlack, Standing, Traits } from "../domain/facts.js";
import { DEFAULT_RULES, listsConversation, type ManagerRules } from "../domain/rules.js";
import { type Decision, decisionOf, firstMatch, RULES, type RuleId, type Table } from "./rules.js";

/** A conversation as it stands for one requester. `hasRequester` is true only when that has been proved. */
export interface ConversationFacts extends Conversation {
  hasRequester: boolean;
  /** The Slack scope that its reader would need for its messages, and is known to lack. */
  lacksScope?: string;
}

/** How the destination's people stand to the source. What was not found out counts against the read. */
export interface Audience {
  /** Each guest or unknown member of the destination is in the source. */
  guestsInSource?: boolean;
  everyoneInSource?: boolean;
}

/** `undefined` is a conversation that no credential can see. */
export interface AccessFacts {
  requester: { id: string; standing: Standing };
  source: ConversationFacts | undefined;
  destination: ConversationFacts | OffSlack | undefined;
  /** The run's origin. */
  origin?: string;
  /** The task has seen the source already, and nothing more is being read from it. */
  saved?: boolean;
  audience?: Audience;
  rules?: ManagerRules;
}

type Seen = AccessFacts & { source: ConversationFacts; rules: ManagerRules };

export const isPublic = (traits: Traits): boolean => traits.kind === "channel" && !traits.private;

const isOwnDm = (place: ConversationFacts, { requester }: AccessFacts): boolean =>
  place.kind === "dm" && place.reader === "bot" && place.peer === requester.id;

const isOpenToRequester = ({ source, requester }: Seen): boolean =>
  isPublic(source) && !source.shared && requester.standing === "member";

/** A condition on a destination that is a conversation. */
const goesTo =
  (test: (destination: ConversationFacts, facts: Seen) => boolean) =>
  (facts: Seen): boolean =>
    typeof facts.destination === "object" && test(facts.destination, facts);

const MAY_READ: Table<Seen> = [
  ["denied-source", ({ source, rules }) => listsConversation(rules.deny, source)],
  // Nothing more is fetched from a saved source, so it needs no reader while it is visibly public.
  ["not-invited", ({ source, saved }) => source.reader === undefined && !(saved && isPublic(source))],
  ["foreign-dm-source", (facts) => facts.source.kind === "dm" && !isOwnDm(facts.source, facts)],
  ["not-in-source", (facts) => facts.source.kind !== "dm" && !facts.source.hasRequester && !isOpenToRequester(facts)],
  [
    "private-sources-off",
    ({ source, origin, rules }) => !rules.private_sources && !isPublic(source) && source.id !== origin,
  ],
];

const hasSameAudience = (destination: ConversationFacts, { source, requester, rules, audience }: Seen): boolean =>
  rules.same_audience &&
  !isPublic(source) &&
  !isPublic(destination) &&
  requester.standing === "member" &&
  audience?.everyoneInSource === true;

const MAY_REACH: Table<Seen> = [
  ["destination-unseen", ({ destination }) => destination === undefined],
  ["external-destination", ({ destination }) => destination === "external"],
  ["direct", ({ destination }) => destination === "direct"],
  ["same-conversation", goesTo(({ id }, { source }) => id === source.id)],
  ["shared-destination", goesTo(({ shared }) => shared)],
  ["own-dm", goesTo(isOwnDm)],
  ["foreign-dm-destination", goesTo(({ kind }) => kind === "dm")],
  ["not-in-destination", goesTo((destination) => !isPublic(destination) && !destination.hasRequester)],
  ["same-audience", goesTo(hasSameAudience)],
  ["private-source", ({ source }) => !isPublic(source)],
  ["limited-requester", ({ requester }) => requester.standing !== "member"],
  ["guest-in-destination", goesTo((_, { rules, audience }) => rules.count_guests && audience?.guestsInSource !== true)],
];

/** The conversation as the manager's `confine` has it treated. As a destination it stays public: anyone can join it. */
export const confined = <T extends Conversation>(source: T, rules: ManagerRules): T =>
  isPublic(source) && listsConversation(rules.confine, source) ? { ...source, private: true } : source;

function ruleFor(facts: Seen): RuleId {
  const { source, rules } = facts;
  const seen = { ...facts, source: confined(source, rules) };
  const rule = firstMatch(MAY_READ, seen) ?? firstMatch(MAY_REACH, seen) ?? "public-source";
  const asPrivate = rule === "not-in-source" || rule === "private-source";
  if (asPrivate && seen.source !== source) return "confined-source";
  return RULES[rule].effect === "allowed" && source.lacksScope ? "missing-scope" : rule;
}

/** May the requester read the source, and may it reach the destination? The first matching row decides. */
export function decide(facts: AccessFacts): Decision {
  const { requester, source, rules = DEFAULT_RULES } = facts;
  if (requester.standing === "none") return decisionOf("requester-inactive");
  return decisionOf(source ? ruleFor({ ...facts, source, rules }) : "source-unseen");
}

/** The fact about the destination's people that could turn this refusal around. No other is worth a Slack call. */
export function audienceNeeded(facts: AccessFacts): keyof Audience | undefined {
  if (decide(facts).allow) return undefined;
  const candidates = ["guestsInSource", "everyoneInSource"] as const;
  return candidates.find((fact) => decide({ ...facts, audience: { [fact]: true } }).allow);
}

/** Whether a public, unshared channel is closed to members who are not in it, or should look so. */
export const isRestricted = (channel: Conversation, rules: ManagerRules): boolean =>
  listsConversation(rules.deny, channel) || listsConversation(rules.confine, channel);

/** What was private or shared when a task read it stays so for that task, whatever the conversation is now. */
export function stricter<T extends Traits>(live: T, recorded: Traits): T {
  return { ...live, private: live.private || !isPublic(recorded), shared: live.shared || recorded.shared };
}

// The rules that rest on live facts: may the requester read the source, and may it reach the destination?
import type { ManagerRules } from "../domain/rules.js";
import { confined, isDenied, isPublic, isRestricted } from "./conversations.js";
import {
  type AccessFacts,
  type Action,
  type ConversationFacts,
  fetchesNothing,
  firstMatch,
  type Table,
} from "./query.js";
import { RULES, type RuleId } from "./rules.js";

type Given = AccessFacts & { source: ConversationFacts; action: Action; rules: ManagerRules };

const isOwnDm = (dm: ConversationFacts, { requester }: AccessFacts): boolean =>
  dm.kind === "dm" && dm.reader === "bot" && dm.peer === requester.id;

/** Slack lets every full member read a channel that is public in their workspace, even one that is shared. */
const isOpenToRequester = ({ source, requester }: Pick<Given, "source" | "requester">): boolean =>
  isPublic(source) && requester.standing === "member";

/** Makes a row's condition out of a test on the destination. It is false for a destination outside Slack. */
const goesTo =
  (test: (destination: ConversationFacts, given: Given) => boolean) =>
  (given: Given): boolean =>
    typeof given.destination === "object" && test(given.destination, given);

const MAY_READ: Table<Given> = [
  ["excluded-from-ai", ({ source }) => source.excludedFromAi],
  ["denied-source", ({ source, rules }) => isDenied(source, rules)],
  // What a task has seen of a channel that is still public needs no credential that can read it.
  ["not-invited", ({ source, action }) => source.reader === undefined && !(fetchesNothing(action) && isPublic(source))],
  ["foreign-dm-source", (given) => given.source.kind === "dm" && !isOwnDm(given.source, given)],
  ["not-in-source", (given) => given.source.kind !== "dm" && !given.source.hasRequester && !isOpenToRequester(given)],
  ["private-not-granted", ({ source, publicOnly }) => publicOnly && !isPublic(source)],
  [
    "private-sources-off",
    ({ source, origin, rules }) => !rules.private_sources && !isPublic(source) && source.id !== origin,
  ],
];

const hasSameAudience = (destination: ConversationFacts, { source, requester, rules, audience }: Given): boolean =>
  rules.same_audience &&
  !isPublic(source) &&
  !isPublic(destination) &&
  requester.standing === "member" &&
  audience?.everyoneInSource === true;

const MAY_REACH: Table<Given> = [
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

/** The requester has read the answer and chooses to post it, so the source's own audience does not limit it. */
const MAY_SHARE: Table<Given> = [
  ["destination-unseen", ({ destination }) => typeof destination !== "object"],
  ["shared-destination", goesTo(({ shared }) => shared)],
  ["foreign-dm-destination", goesTo((destination, given) => destination.kind === "dm" && !isOwnDm(destination, given))],
  ["not-in-destination", goesTo((destination) => !isPublic(destination) && !destination.hasRequester)],
  ["confined-source", goesTo(({ id }, { source, rules }) => id !== source.id && isRestricted(source, rules))],
  ["shared-by-requester", () => true],
];

export function accessRule(action: Action, access: AccessFacts, rules: ManagerRules): RuleId {
  const { requester, source } = access;
  if (requester.standing === "none") return "requester-inactive";
  if (!source) return "source-unseen";
  const given = { ...access, source: confined(source, rules), action, rules };
  const rule =
    firstMatch(MAY_READ, given) ?? firstMatch(action === "share" ? MAY_SHARE : MAY_REACH, given) ?? "public-source";
  // The manager should learn that their own rule refused it, and not that a public channel is private.
  if ((rule === "not-in-source" || rule === "private-source") && given.source !== source) return "confined-source";
  return RULES[rule].effect === "allowed" && source.lacksScope ? "missing-scope" : rule;
}

/**
 * Whether a refusal may name its cause. That is so only for a public channel that the requester can open in Slack.
 * For a private one, the cause would tell everyone who sees the answer that the requester is in it.
 */
export const isCauseVisible = ({ source, requester }: Omit<AccessFacts, "destination">, rules: ManagerRules): boolean =>
  source !== undefined && !isDenied(source, rules) && isOpenToRequester({ source: confined(source, rules), requester });

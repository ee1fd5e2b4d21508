import type { Conversation, OffSlack, Standing, Traits } from "../domain/facts.js";
import { type Decision, decisionOf, firstMatch, RULES, type Table } from "./rules.js";

/** A conversation as it stands for one requester. `hasRequester` is true only when that has been proved. */
export interface Place extends Conversation {
  hasRequester: boolean;
  /** The Slack scope that its reader would need for its messages, and is known to lack. */
  lacksScope?: string;
}

/** `undefined` is a conversation that no credential can see. */
export interface AccessFacts {
  requester: { id: string; standing: Standing };
  source: Place | undefined;
  destination: Place | OffSlack | undefined;
}

type Seen = AccessFacts & { source: Place };

export const isPublic = (traits: Traits): boolean => traits.kind === "channel" && !traits.private;

const isOwnDm = (place: Place, { requester }: AccessFacts): boolean =>
  place.kind === "dm" && place.reader === "bot" && place.peer === requester.id;

const isOpenToRequester = ({ source, requester }: Seen): boolean =>
  isPublic(source) && !source.shared && requester.standing === "member";

/** A condition on a destination that is a conversation. */
const goesTo =
  (test: (destination: Place, facts: Seen) => boolean) =>
  (facts: Seen): boolean =>
    typeof facts.destination === "object" && test(facts.destination, facts);

const MAY_READ: Table<Seen> = [
  ["not-invited", ({ source }) => source.reader === undefined],
  ["foreign-dm-source", (facts) => facts.source.kind === "dm" && !isOwnDm(facts.source, facts)],
  ["not-in-source", (facts) => facts.source.kind !== "dm" && !facts.source.hasRequester && !isOpenToRequester(facts)],
];

const MAY_REACH: Table<Seen> = [
  ["destination-unseen", ({ destination }) => destination === undefined],
  ["external-destination", ({ destination }) => destination === "external"],
  ["direct", ({ destination }) => destination === "direct"],
  ["same-conversation", goesTo(({ id }, { source }) => id === source.id)],
  ["shared-destination", goesTo(({ shared }) => shared)],
  ["own-dm", goesTo(isOwnDm)],
  ["foreign-dm-destination", goesTo(({ kind }) => kind === "dm")],
  ["not-in-destination", goesTo((destination) => !isPublic(destination) && !destination.hasRequester)],
  ["private-source", ({ source }) => !isPublic(source)],
  ["public-source", ({ requester }) => requester.standing === "member"],
];

/** May the requester read the source, and may it reach the destination? The first matching row decides. */
export function decide(facts: AccessFacts): Decision {
  const { requester, source } = facts;
  if (requester.standing === "none") return decisionOf("requester-inactive");
  if (source === undefined) return decisionOf("source-unseen");
  const seen = { ...facts, source };
  const rule = firstMatch(MAY_READ, seen) ?? firstMatch(MAY_REACH, seen) ?? "limited-requester";
  return decisionOf(RULES[rule].effect === "allowed" && source.lacksScope ? "missing-scope" : rule);
}

/** What was private or shared when a task read it stays so for that task, whatever the conversation is now. */
export function stricter<T extends Traits>(live: T, recorded: Traits): T {
  return { ...live, private: live.private || !isPublic(recorded), shared: live.shared || recorded.shared };
}

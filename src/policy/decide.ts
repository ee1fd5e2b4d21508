import type { Conversation, OffSlack, Standing, Traits } from "../domain/facts.js";

/** A conversation as it stands for one requester. `hasRequester` is true only when that has been proved. */
export interface Place extends Conversation {
  hasRequester: boolean;
}

/** `undefined` is a conversation that no credential can see. */
export interface Facts {
  requester: { id: string; standing: Standing };
  source: Place | undefined;
  destination: Place | OffSlack | undefined;
}

export type AllowRule = "same-conversation" | "own-dm" | "direct" | "public-source";

export type RefuseRule =
  | "requester-inactive"
  | "source-unseen"
  | "not-invited"
  | "foreign-dm-source"
  | "not-in-source"
  | "destination-unseen"
  | "external-destination"
  | "shared-destination"
  | "foreign-dm-destination"
  | "not-in-destination"
  | "private-source"
  | "limited-requester";

export type Decision = { allow: true; rule: AllowRule } | { allow: false; rule: RefuseRule };

const allow = (rule: AllowRule): Decision => ({ allow: true, rule });
const refuse = (rule: RefuseRule): Decision => ({ allow: false, rule });

export const isPublic = (traits: Traits): boolean => traits.kind === "channel" && !traits.private;

const isOwnDm = (place: Place, requester: string): boolean => place.reader === "bot" && place.peer === requester;

/** May the requester read the source, and may it reach the destination? The first matching row decides. */
export function decide({ requester, source, destination }: Facts): Decision {
  if (requester.standing === "none") return refuse("requester-inactive");
  if (source === undefined) return refuse("source-unseen");
  return refuseReading(requester, source) ?? reach(requester, source, destination);
}

function refuseReading(requester: Facts["requester"], source: Place): Decision | undefined {
  if (source.reader === undefined) return refuse("not-invited");
  if (source.kind === "dm") return isOwnDm(source, requester.id) ? undefined : refuse("foreign-dm-source");
  const openToRequester = isPublic(source) && !source.shared && requester.standing === "member";
  return openToRequester || source.hasRequester ? undefined : refuse("not-in-source");
}

function reach(requester: Facts["requester"], source: Place, destination: Facts["destination"]): Decision {
  if (destination === undefined) return refuse("destination-unseen");
  if (destination === "external") return refuse("external-destination");
  if (destination === "direct") return allow("direct");
  if (destination === "internal") return reachColleagues(requester, source);
  if (destination.id === source.id) return allow("same-conversation");
  if (destination.shared) return refuse("shared-destination");
  if (destination.kind === "dm") {
    return isOwnDm(destination, requester.id) ? allow("own-dm") : refuse("foreign-dm-destination");
  }
  if (!isPublic(destination) && !destination.hasRequester) return refuse("not-in-destination");
  return reachColleagues(requester, source);
}

function reachColleagues(requester: Facts["requester"], source: Place): Decision {
  if (!isPublic(source)) return refuse("private-source");
  return requester.standing === "member" ? allow("public-source") : refuse("limited-requester");
}

/** What was private or shared when a task read it stays so for that task, whatever the conversation is now. */
export function stricter<T extends Traits>(live: T, recorded: Traits): T {
  return { ...live, private: live.private || !isPublic(recorded), shared: live.shared || recorded.shared };
}

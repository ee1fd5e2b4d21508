import { DIRECTORY, isOffSlack, type OffSlack } from "../domain/facts.js";
import { fail, ok, type Result, SetupError } from "../domain/result.js";
import type { ExplainRequest, Explanation, Seen } from "../gate/explain.js";
import { RULES, type Rule } from "../policy/rules.js";
import { describeFault } from "./faults.js";
import type { Installation } from "./installation.js";

export type { ExplainRequest, Seen };
export type Explained = Explanation & Pick<Rule, "reason" | "remedy">;
type ConversationFacts = NonNullable<Seen["place"]>;

const AUDIENCES: Record<OffSlack, string> = {
  direct: "the requester alone",
  internal: "the workspace's own people",
  external: "anyone else",
};
const READERS = { bot: "the bot", account: "the read account" };

function inWords(explanation: Explanation): Explained {
  const { reason, remedy, archivedRemedy }: Rule = RULES[explanation.rule];
  const { reader, lacksScope, archived } = explanation.source?.place ?? {};
  const lacking = explanation.rule === "missing-scope" && reader && lacksScope;
  return {
    ...explanation,
    remedy: (archived && archivedRemedy) || remedy,
    reason: lacking ? `The policy allows it, but ${READERS[reader]} lacks ${lacksScope}.` : reason,
  };
}

/** The decision that a read would get now. The error says what the source should have been. */
export async function explain(
  installation: Installation,
  question: ExplainRequest,
  workspace?: string,
): Promise<Result<Explained, string>> {
  const { gate, team, scopes } = await installation.connect(workspace);
  const outcome = await gate.explain({ ...question, scopes });
  if (outcome.ok) return ok(inWords(outcome.value));
  if (outcome.error.code !== "invalid_arguments") throw new SetupError("The store is out of reach. Try again.");
  return fail(
    `a conversation id, a channel's name, or a link into ${team.url}. Further hosts of this workspace go in READGATE_LINK_HOSTS.`,
  );
}

export function requesterFacts({ requester }: Explanation): string[] {
  if (!requester.ok) return [`lookup failed: ${describeFault(requester.error)}`];
  const { id, name, standing, label } = requester.value;
  const standings = { member: "full member", limited: `limited (${label})`, none: "deactivated or unknown" };
  return [...(name === id ? [] : [name]), standings[standing]];
}

function kindOf(place: ConversationFacts): string {
  if (place.kind === "channel") return place.private ? "private channel" : "public channel";
  return place.kind === "dm" ? `DM with ${place.peer}` : "group DM";
}

export function placeFacts({ id, place, fault }: Seen): string[] {
  if (isOffSlack(id)) return [AUDIENCES[id]];
  if (id === DIRECTORY) return ["people, emoji and public channels' names"];
  const failure = fault ? [`lookup failed: ${describeFault(fault)}`] : [];
  if (!place) return fault ? failure : ["not seen by any credential"];
  return [
    ...(place.name ? [`#${place.name}`] : []),
    kindOf(place),
    place.shared ? "shared" : "not shared",
    ...(place.archived ? ["archived"] : []),
    ...(fault ? failure : [place.hasRequester ? "requester is in it" : "requester is not in it"]),
  ];
}

export function sourceFacts(source: Seen): string[] {
  const place = source.id === DIRECTORY ? undefined : source.place;
  if (!place) return placeFacts(source);
  return [...placeFacts(source), place.reader ? `read by ${READERS[place.reader]}` : "no credential can read it"];
}

import type { AuditEntry, Json } from "../domain/run.js";
import type { AccessFacts, Action, ConversationFacts, Query } from "./query.js";

const withoutName = ({ id, kind, private: isPrivate, shared, peer, reader, hasRequester }: ConversationFacts) =>
  ({ id, kind, private: isPrivate, shared, peer, reader, hasRequester }) satisfies ConversationFacts;

/** What a decision rested on, for the audit trail. It holds ids and flags, and no name. */
export function factsToRecord(
  action: Action,
  { requester, source, destination, origin, audience, publicOnly }: AccessFacts,
  holdsFile?: boolean,
): Json {
  return {
    action,
    requester: { id: requester.id, standing: requester.standing },
    source: source && withoutName(source),
    destination: typeof destination === "object" ? withoutName(destination) : destination,
    origin,
    publicOnly,
    audience: audience && { ...audience },
    holdsFile,
  };
}

/** Rows that version 0.2 wrote have `saved` in place of `action`. */
type Recorded = AccessFacts & { action?: Action; saved?: boolean; holdsFile?: boolean };

/** What to ask `decide` in order to make a past decision again. It has no `access` if the decision needed no lookup. */
export function recordedQuery({ facts, tool, rule }: AuditEntry): Omit<Query, "rules"> {
  const recorded = facts as Recorded | undefined;
  const opensFile = tool === "slack_file" || (rule === "files-off" && !recorded);
  const action = recorded?.action ?? (recorded?.saved ? "publish" : opensFile ? "open-file" : "read");
  return { action, facts: { access: recorded, holdsFile: recorded?.holdsFile } };
}

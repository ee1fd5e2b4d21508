import type { AuditEntry, Json } from "../domain/run.js";
import type { AccessFacts, ConversationFacts } from "./decide.js";

const withoutName = ({ id, kind, private: isPrivate, shared, peer, reader, hasRequester }: ConversationFacts) =>
  ({ id, kind, private: isPrivate, shared, peer, reader, hasRequester }) satisfies ConversationFacts;

/** What a decision rested on, for the audit trail. It holds ids and flags, and no name. */
export const factsToRecord = ({ requester, source, destination, origin, saved, audience }: AccessFacts): Json => ({
  requester: { id: requester.id, standing: requester.standing },
  source: source && withoutName(source),
  destination: typeof destination === "object" ? withoutName(destination) : destination,
  origin,
  saved,
  audience: audience && { ...audience },
});

/** The facts to hand to `decide` again, with other rules and the source's name. Absent if `decide` had no say. */
export const recordedFacts = ({ facts }: AuditEntry): AccessFacts | undefined => facts as AccessFacts | undefined;

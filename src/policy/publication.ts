import { isDmId } from "../domain/facts.js";
import type { ManagerRules } from "../domain/rules.js";
import type { Marker } from "../domain/run.js";
import type { Facts } from "./query.js";
import type { Refusal } from "./rules.js";

/** What a host can do about a refusal. */
export type Advice = "retry" | "answer_privately" | "new_task";

/** `privately` is the refusal, if any, of giving the same to the requester alone. */
export function adviceFor(
  refused: Refusal,
  privately: Refusal | undefined,
): { advice: Advice; retryAfterSeconds?: number } {
  // A host acts on the other two at once, by sending the answer or by dropping its memory, so neither may be a guess.
  const retryAfterSeconds = refused.retryAfterSeconds ?? privately?.retryAfterSeconds;
  if (retryAfterSeconds !== undefined) return { advice: "retry", retryAfterSeconds };
  return { advice: privately ? "new_task" : "answer_privately" };
}

/**
 * Whether the task has seen only the origin that its answer goes to, and Slack could say nothing more against that.
 * This is so for a DM, which cannot open up, and for an origin that the bot has never been able to see. It is not so
 * under a `deny`, which may name the origin, or if the DM may have given a file while files are turned off.
 */
export function staysInOrigin(
  { origin, markers, destinations, originHidden }: NonNullable<Facts["task"]>,
  rules: ManagerRules,
): boolean {
  const cannotChange = ({ traits, sightings }: Marker): boolean =>
    originHidden
      ? sightings.every((sighting) => !sighting.traits || sighting.seenAs === "hidden-origin")
      : isDmId(origin) && (!traits || rules.files);
  return (
    rules.deny.length === 0 &&
    destinations.every((destination) => destination === origin) &&
    markers.every((marker) => marker.source === origin && cannotChange(marker))
  );
}

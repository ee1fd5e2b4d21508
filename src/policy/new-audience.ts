// Text that a task has read may reach a new audience only if it still stands in Slack unchanged. An audience is new if
// the requester is another person, or if the source has gone public, been shared or gained a company since the read.
import type { Standing, Traits } from "../domain/facts.js";
import type { Receipt, Sighting } from "../domain/run.js";
import { isPublic } from "./conversations.js";
import type { AllowRule } from "./rules.js";

/** Who is about to get what a task has seen of one source. */
export interface Recipients {
  requester: { id: string; standing: Standing };
  /** The rules that allowed the source to each destination. */
  allowedBy: AllowRule[];
  /** What the source is now. */
  live: Traits;
}

export const hasOpenedUp = (then: Traits, now: Traits): boolean =>
  (then.private && isPublic(now)) ||
  (!then.shared && now.shared) ||
  (now.sharedWith ?? []).some((team) => !then.sharedWith?.includes(team));

/** A share counts as reaching the requester alone, because they have the text already and could post it by hand. */
const reachesRequesterAlone = (rule: AllowRule): boolean =>
  rule === "direct" || rule === "own-dm" || rule === "shared-by-requester";

/** Every member could read a public channel before it was shared, so members are no new audience for it. */
const staysAmongMembers = (then: Traits, { requester, allowedBy }: Recipients): boolean =>
  !then.private &&
  requester.standing === "member" &&
  allowedBy.every((rule) => reachesRequesterAlone(rule) || rule === "public-source");

/** Whether what was seen under the traits `then` would reach people whom the source has let in since. */
function reachesNewcomers(then: Traits, to: Recipients, requesterCouldSee: boolean): boolean {
  if (!hasOpenedUp(then, to.live) || staysAmongMembers(then, to)) return false;
  return !(requesterCouldSee && to.allowedBy.every(reachesRequesterAlone));
}

/** Whether something that no receipt covers, such as the origin's own text or a listing, would reach newcomers. */
export function exposesUnquoted(sightings: Sighting[], to: Recipients): boolean {
  const shown = sightings.flatMap(({ traits, ...rest }) =>
    traits && rest.seenAs !== "rechecked" ? { ...rest, traits } : [],
  );
  // Having seen the source at a later, more open stage gives no right to what it held before.
  const couldSee = (then: Traits): boolean =>
    shown.some(({ requester, traits }) => requester === to.requester.id && !hasOpenedUp(then, traits));
  return shown.some(({ seenAs, traits }) => seenAs !== "quoted" && reachesNewcomers(traits, to, couldSee(traits)));
}

/** Whether the sighting came from a read through readgate, and not from the host or from a recheck. */
export const isRead = ({ seenAs }: Sighting): boolean => seenAs === "quoted" || seenAs === "unquoted";

/** False when no receipt of the source can be due, which spares the caller from loading them. */
export const mayNeedRecheck = (sightings: Sighting[], to: Recipients): boolean =>
  sightings
    .filter(isRead)
    .some(({ requester, traits }) => requester !== to.requester.id || (traits && hasOpenedUp(traits, to.live)));

export interface DueRecheck {
  receipt: Receipt;
  cause: "opened-up" | "other-requester";
}

/**
 * Those of a source's receipts, given oldest first, that have not yet been checked for these recipients. `record` is
 * the sighting to store if they all still stand, so that this audience is not new again.
 */
export function dueRechecks(
  receipts: Receipt[],
  sightings: Sighting[],
  to: Recipients,
): { due: DueRecheck[]; record?: Sighting } {
  const positions = new Map(receipts.map(({ id }, position) => [id, position]));
  const checkedUpTo = (covers: (recheck: Sighting) => boolean): number =>
    sightings.reduce((last, each) => (covers(each) ? Math.max(last, positions.get(each.upTo ?? "") ?? -1) : last), -1);
  const forRequester = checkedUpTo(({ requester }) => requester === to.requester.id);
  const forNewcomers = checkedUpTo(({ traits }) => traits !== undefined && !hasOpenedUp(traits, to.live));
  // A receipt of an earlier release names no requester, but the source's sightings may name only this one.
  const readForOthers = sightings.filter(isRead).some(({ requester }) => requester !== to.requester.id);

  const due: DueRecheck[] = [];
  let coversNewcomers = true;
  for (const [position, receipt] of receipts.entries()) {
    const isOthers = receipt.requester === undefined ? readForOthers : receipt.requester !== to.requester.id;
    const isNewToRequester = isOthers && position > forRequester;
    const isUnchecked = position > forNewcomers && hasOpenedUp(receipt.traits, to.live);
    if (isUnchecked && reachesNewcomers(receipt.traits, to, !isNewToRequester)) {
      due.push({ receipt, cause: "opened-up" });
      continue;
    }
    if (isNewToRequester) due.push({ receipt, cause: "other-requester" });
    if (isUnchecked) coversNewcomers = false;
  }

  const newest = receipts.at(-1);
  if (!newest || due.length === 0) return { due };
  const audience = { requester: to.requester.id, ...(coversNewcomers && { traits: to.live }) };
  return { due, record: { source: newest.source, seenAs: "rechecked", upTo: newest.id, ...audience } };
}

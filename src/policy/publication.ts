import type { Standing, Traits } from "../domain/facts.js";
import type { ManagerRules } from "../domain/rules.js";
import type { Marker, View } from "../domain/run.js";
import { isPublic } from "./conversations.js";
import type { Facts } from "./query.js";
import type { AllowRule, Refusal } from "./rules.js";

/** What a host can do about a refusal. */
export type Advice = "retry" | "answer_privately" | "new_task";

/** `privately` is the refusal, if any, of giving the same to the requester alone. */
export function adviceFor(refused: Refusal, privately: Refusal | undefined): Advice {
  if (refused.retryAfterSeconds !== undefined) return "retry";
  // A host may act on `answer_privately` unasked, so it is said only when that has been proved.
  return privately ? "new_task" : "answer_privately";
}

/**
 * Whether the task has seen only the origin that its answer goes to, and no live fact could stand against that. An
 * origin whose traits are on record may have opened up since, unless it is a DM, and any origin may have a name that
 * the manager denies. A DM that has been looked up may have given a file.
 */
export function staysInOrigin(
  { origin, markers, destination }: NonNullable<Facts["task"]>,
  rules: ManagerRules,
): boolean {
  const unchanging = ({ source, traits }: Marker): boolean =>
    source === origin && (!traits || (traits.kind === "dm" && rules.files));
  return destination === origin && rules.deny.length === 0 && markers.every(unchanging);
}

export const hasOpenedUp = (then: Pick<Traits, "private" | "shared">, now: Traits): boolean =>
  (then.private && isPublic(now)) || (!then.shared && now.shared);

export interface SavedSource {
  /** What the task saw of it, and for whom. */
  views: View[];
  /** What it is now. */
  live: Traits;
  requester: { id: string; standing: Standing };
  /** The rules that allowed it to each destination. */
  allowedBy: AllowRule[];
}

/** The views that would reach someone who could not see the conversation then. Their text must still stand there. */
export function viewsNeedingProof({ views, live, requester, allowedBy }: SavedSource): View[] {
  const opened = views.filter((view) => hasOpenedUp(view, live));
  const toRequester = (rule: AllowRule): boolean => rule === "direct" || rule === "own-dm";
  // Having seen it at a later, more open stage gives no right to what it held before.
  const couldSee = (view: View): boolean =>
    opened.some((own) => own.requester === requester.id && !hasOpenedUp(view, { kind: live.kind, ...own }));
  // Every member could read a public channel before it was shared.
  const amongMembers =
    requester.standing === "member" && allowedBy.every((rule) => toRequester(rule) || rule === "public-source");
  return opened.filter((view) => !(allowedBy.every(toRequester) && couldSee(view)) && (view.private || !amongMembers));
}

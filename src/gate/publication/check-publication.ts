import { decide, UNDECIDED } from "../../policy/decide.js";
import type { Refusal } from "../../policy/rules.js";
import type { Call } from "../runs/call.js";
import { checkAnswerLinks } from "./check-links.js";
import { type CheckResult, refusedResult, SavedSources } from "./saved-sources.js";
import type { CheckedLinks } from "./urls.js";

export type Publication = CheckResult & Partial<CheckedLinks>;

export interface PublicationRequest {
  destination: string;
  text?: string;
}

/** `stopped` is the manager's switch or rule against the run, if there is one. */
export async function checkPublication(
  call: Call,
  stopped: Refusal | undefined,
  { destination, text }: PublicationRequest,
): Promise<Publication> {
  const { run, context, ledger, rules } = call;
  const [markers, links] = await Promise.all([
    context.store.markers(run),
    text === undefined ? undefined : checkAnswerLinks(call, text),
  ]);

  const task = { origin: run.origin, markers, destination };
  const decision = stopped ?? decide({ action: "publish", facts: { task }, rules });
  if (decision !== UNDECIDED) {
    for (const source of markers.length > 0 ? markers.map((marker) => marker.source) : [undefined])
      ledger.audit(source, decision);
    return { ...(decision.allow ? { allowed: true } : refusedResult(decision)), ...links };
  }
  const saved = new SavedSources(call, "publish", markers);
  const judged = await saved.judge();
  saved.audit(judged);
  return { ...(await saved.resultOf(judged.filter((each) => !each.allow))), ...links };
}

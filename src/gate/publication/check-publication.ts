import { objectionTo } from "../../policy/decide.js";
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
  const { run, context } = call;
  const [saved, links] = await Promise.all([
    SavedSources.of(call),
    text === undefined ? undefined : checkAnswerLinks(call, text),
  ]);
  const early = stopped ?? objectionTo({ privateToOrigin: run.turn?.private && destination === run.origin });
  const verdict = early ? saved.verdictForAll(early) : await saved.judge("publish");
  saved.audit(verdict);
  // From now on the host may hold a memory of this task, and `check_sources` must not take it for a lost one.
  if (!verdict.refusal && !saved.hasRead) await context.store.knowTask(run);
  return { ...(stopped ? refusedResult(stopped) : await saved.resultOf("publish", verdict.refusal)), ...links };
}

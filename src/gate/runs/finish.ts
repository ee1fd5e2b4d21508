import type { Outcome } from "../../domain/failure.js";
import { confined } from "../../policy/conversations.js";
import { refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import { type Call, endedBy } from "./call.js";
import { originIsSource } from "./open.js";

/** Puts the call on record. Its outcome may leave only after that, and only if its decisions still stand. */
export async function finishCall<T>(call: Call, outcome: Outcome<T>): Promise<Outcome<T>> {
  const { context, state, run, rules, judge, ledger } = call;
  const { seen } = judge.facts;
  const origin = seen.get(run.origin);
  // The host shows the model the origin itself, so no receipt says what was seen there.
  if (origin && originIsSource(run) && !endedBy(state, context.now())) ledger.mark(confined(origin, rules), "origin");
  await context.seenChannels.saveNames([...seen.values()]);
  await context.seenChannels.saveCovered(state, [...seen.values()]);
  await ledger.commit();

  const stopped = ledger.released.length > 0 ? await changedSinceDeciding(call) : undefined;
  if (!stopped) return outcome;
  const failure = ledger.refuse(undefined, stopped);
  await ledger.commit();
  return failure;
}

/**
 * Asked after the commit. A run with `destinations` that opens at this very moment then either finds this call's
 * markers, or is found here. The commit itself may also have waited long enough for the facts to age.
 */
async function changedSinceDeciding({ judge, ledger, stoppedMeanwhile }: Call): Promise<Refusal | undefined> {
  const stopped = await stoppedMeanwhile();
  if (stopped) return stopped;
  const confirmed = await judge.confirm(ledger.released);
  const stands = ledger.released.every(({ source }, index) => {
    const now = confirmed[index];
    return now?.allow && now.source.private === source.private && now.source.shared === source.shared;
  });
  return stands ? undefined : (confirmed.find(isLater) ?? refusalFor({ changedMeanwhile: true }));
}

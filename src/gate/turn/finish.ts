import { failed, type Outcome } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import { MAX_TEXT_BYTES, type RunState } from "../../domain/run.js";
import { decide, refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import type { GateContext } from "../context.js";
import { checkAnswerLinks } from "../publication/checks.js";
import { SavedSources, type Verdict } from "../publication/saved-sources.js";
import type { Call, CallOptions, Invocation } from "../runs/call.js";
import { decideSteadily } from "../runs/decide-steadily.js";
import { finishCall } from "../runs/finish.js";
import { closeRun } from "../runs/open.js";
import { namesFor } from "./names.js";
import { type Delivery, describeAudience, judgeShare, undelivered } from "./share.js";
import { newMemory, newShare } from "./tokens.js";

const WITHHELD = "I can't show you that answer, because you or I can no longer read something that it rests on.";

export interface FinishedTurn extends Omit<Delivery, "deliver"> {
  deliver: Delivery["deliver"] | "requester";
  /** With `origin`. */
  text?: string;
  memory?: string;
  /** With `requester`. */
  privateText?: string;
  share?: string;
  audience?: string;
}

/** Closes a turn's run, and decides who gets its answer: the origin if it may, or else the requester alone. */
export async function finishTurn(
  context: GateContext,
  invocation: Invocation,
  state: RunState,
  text: string,
): Promise<Outcome<FinishedTurn>> {
  if (!state.run.turn) return failed("invalid_arguments", "run: expected the run that begin_turn returned.");
  // The run is closed first, so that no read can add to the task after it has been judged.
  const run = await closeRun(context, state.run);
  const destination = state.run.turn.private ? "direct" : run.origin;
  const how: CallOptions = { ...invocation, priority: "publication", destination };
  const { call, result } = await decideSteadily(context, { ...state, run }, how, (call, stopped) =>
    deliver(call, stopped, text),
  );
  return finishCall(call, ok(result));
}

async function deliver(call: Call, stopped: Refusal | undefined, answer: string): Promise<FinishedTurn> {
  const { context, run, ledger, rules } = call;
  const [saved, { safeText: text }, markdown] = await Promise.all([
    SavedSources.of(call),
    checkAnswerLinks(call, answer),
    import("../../markdown/slack-messages.js"),
  ]);
  const withhold = (refusal: Refusal, verdict?: Verdict): Promise<Delivery> => {
    if (verdict) saved.audit(verdict, "refusals");
    else ledger.audit(undefined, refusal);
    return undelivered(refusal, WITHHELD);
  };
  if (stopped) return withhold(stopped);

  const inOrigin = run.turn?.private ? undefined : await saved.judge("publish", [run.origin]);
  if (inOrigin?.refusal && isLater(inOrigin.refusal)) return withhold(inOrigin.refusal, inOrigin);
  const to = inOrigin && !inOrigin.refusal ? "origin" : "requester";
  const destination = to === "origin" ? run.origin : "direct";
  const verdict = await saved.judge("publish", [destination]);
  if (verdict.refusal) return withhold(verdict.refusal, verdict);

  const [names, sharing] = await Promise.all([
    namesFor(call, destination, verdict.permissions, markdown.mentionedIds(text)),
    to === "requester" && Buffer.byteLength(text) <= MAX_TEXT_BYTES ? judgeShare(call, saved) : undefined,
  ]);
  if (sharing && !sharing.ok && isLater(sharing.error)) return withhold(sharing.error);
  // Those lookups took time. If a source has closed meanwhile, the next try decides afresh.
  if ((await saved.judge("publish", [destination])).refusal) return withhold(refusalFor({ changedMeanwhile: true }));

  if (inOrigin) saved.audit(inOrigin, "refusals");
  ledger.audit(undefined, decide({ action: "publish", facts: { turn: to }, rules }), { destination });
  if (to === "origin") {
    const messages = markdown.channelMessages(text, names);
    return { deliver: to, messages, privateMessages: [], text, memory: await newMemory(context, run) };
  }
  const privateMessages = markdown.privateMessages(text, names);
  const privately: FinishedTurn = { deliver: to, messages: [], privateMessages, privateText: text };
  if (!sharing?.ok) return privately;
  const { origin, guests } = sharing.value;
  const share = await newShare(context, run, text, { private: origin.private, guests, named: [...names.keys()] });
  return { ...privately, share, audience: describeAudience(origin, guests.length) };
}

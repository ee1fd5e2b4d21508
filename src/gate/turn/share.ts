import type { Conversation, Person } from "../../domain/facts.js";
import type { Outcome } from "../../domain/failure.js";
import { fail, ok, type Result } from "../../domain/result.js";
import type { RunState } from "../../domain/run.js";
import type { PrivateSlackMessage, SlackMessage } from "../../domain/slack-message.js";
import { count } from "../../domain/words.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedLookup, refusalFor, UNDECIDED } from "../../policy/decide.js";
import { isLater, type Refusal, RULES, type Rule } from "../../policy/rules.js";
import { titleOf } from "../../quote/message.js";
import type { GateContext } from "../context.js";
import { checkAnswerLinks } from "../publication/checks.js";
import { SavedSources, type SourceRefusal, type Verdict } from "../publication/saved-sources.js";
import type { Call, CallOptions, Invocation } from "../runs/call.js";
import { decideSteadily } from "../runs/decide-steadily.js";
import { finishCall } from "../runs/finish.js";
import { namesFor } from "./names.js";
import { offerOf, type ShareRequest, shareExpiresAtMs, useShare, wasShared } from "./tokens.js";

const NOT_SHARED = "That answer can't be shared here. Ask again to get a new one.";

/** Where an answer goes, and the messages for it. With `nowhere`, `privateMessages` hold a notice. */
export interface Delivery {
  deliver: "origin" | "later" | "nowhere";
  messages: SlackMessage[];
  privateMessages: PrivateSlackMessage[];
  retryAfterSeconds?: number;
}

/** The notice names the cause only for a rule that rests on nothing hidden. Otherwise it is `usualNotice`. */
export async function undelivered(refusal: Refusal, usualNotice: string): Promise<Delivery> {
  const { rule, retryAfterSeconds } = refusal;
  if (isLater(refusal)) return { deliver: "later", messages: [], privateMessages: [], retryAfterSeconds };
  const { says = usualNotice }: Rule = RULES[rule];
  const { privateMessages } = await import("../../markdown/slack-messages.js");
  return { deliver: "nowhere", messages: [], privateMessages: privateMessages(says) };
}

/** The result for a token that names no run. */
export const notShared = (): Promise<Delivery> => undelivered(refusalFor({ unrecorded: "share" }), NOT_SHARED);

/** One sentence on who would see a shared answer. */
export function describeAudience(origin: Conversation, guests: number): string {
  return [
    `Everyone in ${origin.kind === "channel" ? titleOf(origin) : "this conversation"}`,
    ...(guests > 0 ? [`including ${count(guests, "guest")}`] : []),
    ...(isPublic(origin) ? ["and any member of the workspace who opens it"] : []),
  ].join(", ");
}

interface Shareable {
  verdict: Verdict;
  requester: Person;
  origin: Conversation;
  guests: string[];
}

/** Whether the requester may share the run's answer in its origin now, and who is there. */
export async function judgeShare(call: Call, saved: SavedSources): Promise<Result<Shareable, SourceRefusal>> {
  const { context, run, judge } = call;
  const offer = { used: await wasShared(context, run), expired: context.now() >= shareExpiresAtMs(run) };
  const early = judge.objection("share", { offer });
  if (early) return fail(early);
  const verdict = await saved.judge("share", [run.origin]);
  if (verdict.refusal) return fail(verdict.refusal);

  // The origin as Slack has it: a confined channel counts as private for its content, but anyone can open it.
  const facts = await judge.facts.gather([run.origin]);
  if (!facts.ok) return fail(afterFailedLookup(facts.error));
  const origin = facts.value.conversations.get(run.origin);
  if (!origin) return fail(UNDECIDED);
  const guests = await judge.facts.audiences.guestsIn(origin);
  if (!guests.ok) return fail(afterFailedLookup(guests.error));
  return ok({ verdict, requester: facts.value.requester, origin, guests: guests.value.value });
}

/** Posts a private answer in its origin, on the word of the person who has read it. */
export async function shareAnswer(
  context: GateContext,
  invocation: Invocation,
  state: RunState,
  request: ShareRequest,
): Promise<Outcome<Delivery>> {
  const how: CallOptions = { ...invocation, priority: "publication", destination: request.origin };
  const { call, result } = await decideSteadily(context, state, how, (call, stopped) =>
    prepareShare(call, stopped, request),
  );
  // The share is used up only now, when nothing else can stop it. Of two clicks at once, one gets here first.
  if (result.ok && (await useShare(context, call.run))) {
    for (const row of result.value.verdict.decisions) call.ledger.audit(...row);
    return finishCall(call, ok({ deliver: "origin", messages: result.value.messages, privateMessages: [] }));
  }
  const refusal: SourceRefusal = result.ok ? refusalFor({ offer: { used: true } }) : result.error;
  call.ledger.audit(refusal.source, refusal);
  return finishCall(call, ok(await undelivered(refusal, NOT_SHARED)));
}

async function prepareShare(
  call: Call,
  stopped: Refusal | undefined,
  request: ShareRequest,
): Promise<Result<{ verdict: Verdict; messages: SlackMessage[] }, SourceRefusal>> {
  const { context, run, judge } = call;
  if (stopped) return fail(stopped);
  const offer = await offerOf(context, request);
  if (!offer)
    return fail(refusalFor({ unrecorded: "share", offer: { expired: context.now() >= shareExpiresAtMs(run) } }));
  const [saved, { safeText }, { mentionedIds, sharedMessages }] = await Promise.all([
    SavedSources.of(call),
    checkAnswerLinks(call, request.text),
    import("../../markdown/slack-messages.js"),
  ]);
  const first = await judgeShare(call, saved);
  if (!first.ok) return first;
  const names = await namesFor(call, "direct", first.value.verdict.permissions, mentionedIds(safeText));
  // Those lookups took time, so the decision is made again on whatever facts have aged.
  const shareable = await judgeShare(call, saved);
  if (!shareable.ok) return shareable;

  const { verdict, requester, origin, guests } = shareable.value;
  const audienceGrew = (offer.private && !origin.private) || guests.some((id) => !offer.guests.includes(id));
  const grown = judge.objection("share", { offer: { audienceGrew } });
  if (grown) return fail(grown);
  // Only the names that the requester saw are shared.
  const seen = new Map([...names].filter(([id]) => offer.named.includes(id)));
  return ok({ verdict, messages: sharedMessages(safeText, requester.name, seen) });
}

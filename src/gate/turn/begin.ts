import type { Person } from "../../domain/facts.js";
import { type Outcome, runEnded } from "../../domain/failure.js";
import { fail, ok, type Result } from "../../domain/result.js";
import type { Turn } from "../../domain/run.js";
import { afterFailedLookup, decide, decisive, refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import { MAX_LINKS } from "../../policy/scope.js";
import { judgeFile } from "../access/file-source.js";
import type { Permission } from "../access/judge.js";
import { distinctLinks, type LinkQuoting, type ResolvedLink, resolveLinks } from "../access/links.js";
import { zoneOf } from "../access/names.js";
import type { GateContext } from "../context.js";
import { SavedSources, type SourceRefusal, type Verdict } from "../publication/saved-sources.js";
import { beginCall, type Call, type CallOptions, type Invocation, refuseRun } from "../runs/call.js";
import { finishCall } from "../runs/finish.js";
import { closeRun, hiddenOrigin, type OpenedRun, openRun, type RunRequest } from "../runs/open.js";
import { instructionsFor } from "./instructions.js";
import { taskOfMemory } from "./tokens.js";

/** The most conversations in a request that are looked up to decide whether its turn is private. */
const MAX_LINKED_CONVERSATIONS = 50;

export interface TurnRequest extends Omit<RunRequest, "task" | "mayStraddle" | "originIsSource" | "turn"> {
  text: string;
  memory?: string;
  privateAnswers: boolean;
}

export interface BegunTurn extends OpenedRun {
  history: "keep" | "drop";
  private: boolean;
  links: ResolvedLink[];
  instructions: string;
}

/** Opens a run on a new task, settles its history and its audience, and quotes the links in the request. */
export async function beginTurn(
  context: GateContext,
  invocation: Invocation,
  { text, memory, privateAnswers, ...request }: TurnRequest,
  quoting: LinkQuoting,
): Promise<Outcome<BegunTurn>> {
  const { store, workspace, now } = context;
  const continues = memory === undefined ? undefined : await taskOfMemory(context, memory, request);
  const opened = await openRun(context, { ...request, originIsSource: true, turn: { continues } });
  if (!opened.ok) return opened;
  const state = await store.runById(workspace.id, opened.value.run, now());
  if (!state) return runEnded();
  const how: CallOptions = { ...invocation, priority: "link", isRead: true };
  const first = beginCall(context, state, how);
  const stopped = await refuseRun(first);
  const settled = await settle(first, stopped, { hasMemory: memory !== undefined, privateAnswers, text });
  if (!settled.ok) {
    await closeRun(context, state.run);
    return finishCall(first, first.ledger.refuse(undefined, settled.error));
  }

  const { turn, history, requester, isAlone } = settled.value;
  const run = { ...state.run, turn };
  if (turn.private || turn.continues !== continues) await store.settleTurn(run);
  // A private turn reads for another audience, so it goes on in a call of its own.
  if (turn.private) await finishCall(first, ok(undefined));
  const call = turn.private ? beginCall(context, { ...state, run }, how) : first;
  const facts = { turn: history ? "history" : "no-history" } as const;
  call.ledger.audit(undefined, decide({ action: "remember", facts, rules: call.rules }));
  // The model gets its history together with the links, so the history's permissions must still be fresh by then.
  call.ledger.released.push(...(history ?? []));
  return finishCall(
    call,
    ok({
      ...opened.value,
      history: history ? "keep" : "drop",
      private: turn.private,
      links: await resolveLinks(call, stopped, text, quoting),
      instructions: instructionsFor(run, zoneOf(context, requester), isAlone),
    }),
  );
}

interface Settled {
  turn: Turn & { private: boolean };
  /** The permissions for the history's sources, if the model may have it. */
  history?: Permission[];
  requester: Person;
  /** Nobody but the requester will see the answer. */
  isAlone: boolean;
}

/**
 * Decides whether the turn keeps its history and whether it is private, and audits the reasons. Nothing is settled on a
 * guess: if Slack leaves either open, this fails with a refusal that means later, and the host begins again.
 */
async function settle(
  call: Call,
  stopped: Refusal | undefined,
  { hasMemory, privateAnswers, text }: { hasMemory: boolean; privateAnswers: boolean; text: string },
): Promise<Result<Settled, Refusal>> {
  const { run, judge, ledger } = call;
  const isDirect = run.origin === "direct";
  const saved = await SavedSources.of(call);
  // These start together, so that they share their lookups.
  const [facts, verdict, refusedLink] = await Promise.all([
    judge.facts.gather(isDirect ? [] : [run.origin]),
    hasMemory ? judgeHistory(call, saved, stopped) : undefined,
    privateAnswers && !isDirect && !stopped ? refuseLinks(call, text) : undefined,
  ]);
  if (!facts.ok) return fail(afterFailedLookup(facts.error));
  const origin = facts.value.conversations.get(run.origin);
  const isOwnDm = origin?.kind === "dm" && origin.peer === run.requester;
  const whyPrivate = isOwnDm ? undefined : refusedLink;
  const later = decisive(
    [stopped, verdict?.refusal, whyPrivate].flatMap((each) => (each && isLater(each) ? each : [])),
  );
  if (later) return fail(later);

  // `finishCall` records the state of an origin that was seen.
  if (!isDirect && !origin) ledger.addSighting(hiddenOrigin(run));
  if (verdict) saved.audit(verdict, "refusals");
  if (whyPrivate) ledger.audit(whyPrivate.source, whyPrivate);
  const history = verdict && !verdict.refusal ? [...verdict.permissions.values()] : undefined;
  const turn = { continues: history && run.turn?.continues, private: whyPrivate !== undefined };
  return ok({ turn, history, requester: facts.value.requester, isAlone: isDirect || isOwnDm || turn.private });
}

/** Whether this requester and the origin may have all that the history has seen. */
async function judgeHistory({ context, run, state }: Call, saved: SavedSources, stopped?: Refusal): Promise<Verdict> {
  const refusing = (refusal: Refusal): Verdict => ({
    decisions: new Map([[undefined, refusal]]),
    permissions: new Map(),
    refusal,
  });
  if (stopped) return refusing(stopped);
  if (!run.turn?.continues) return refusing(refusalFor({ unrecorded: "memory" }));
  const [verdict, { revoked }] = await Promise.all([saved.judge("remember"), context.store.taskStatus(run)]);
  return revoked ? refusing(refusalFor({ switches: { ...state, taskRevoked: true } })) : verdict;
}

/** Why a conversation or file that the request links or mentions may not be quoted in the origin, if one may not. */
async function refuseLinks(call: Call, text: string): Promise<SourceRefusal | undefined> {
  const { judge } = call;
  const links = distinctLinks(call, text);
  const conversations = new Set(links.flatMap((link) => (link.kind === "file" ? [] : link.conversation)));
  const files = links.flatMap((link) => (link.kind === "file" ? link.file : []));
  const judged = await Promise.all([
    ...[...conversations]
      .slice(0, MAX_LINKED_CONVERSATIONS)
      .map(async (source) => ({ source, judgement: await judge.decide({ source, linked: true }) })),
    ...files.slice(0, MAX_LINKS).map((file) => judgeFile(judge, file, { linked: true })),
  ]);
  return decisive(judged.flatMap(({ source, judgement }) => (judgement.allow ? [] : { ...judgement, source })));
}

import { isOffSlack } from "../../domain/facts.js";
import { type Outcome, runEnded } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import type { Turn } from "../../domain/run.js";
import { afterFailedLookup, decide, decisive, refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import { MAX_LINKS } from "../../policy/scope.js";
import { judgeFile } from "../access/file-source.js";
import type { Judgement } from "../access/judge.js";
import { distinctLinks, type LinkQuoting, type ResolvedLink, resolveLinks, sourceOf } from "../access/links.js";
import { zoneOf } from "../access/names.js";
import type { GateContext } from "../context.js";
import { SavedSources, type Verdict } from "../publication/saved-sources.js";
import { beginCall, type Call, type CallOptions, refuseRun } from "../runs/call.js";
import { finishCall } from "../runs/finish.js";
import { closeRun, hiddenOrigin, type OpenedRun, openRun, type RunRequest } from "../runs/open.js";
import { instructionsFor } from "./instructions.js";
import { taskOfMemory } from "./tokens.js";

/** The most conversations in a request that are looked up to decide whether its turn is private. */
const MAX_LINKED_CONVERSATIONS = 50;

export type Caller = Pick<CallOptions, "tool" | "signal">;

export interface TurnRequest extends Omit<RunRequest, "task" | "mayStraddle" | "originIsSource" | "turn"> {
  text: string;
  memory?: string;
  privateAnswers: boolean;
}

export interface BegunTurn extends Omit<OpenedRun, "task"> {
  history: "keep" | "drop";
  private: boolean;
  links: ResolvedLink[];
  instructions: string;
}

/** Opens a run on a new task, settles its history and its audience, and quotes the links in the request. */
export async function beginTurn(
  context: GateContext,
  caller: Caller,
  { text, memory, privateAnswers, ...request }: TurnRequest,
  quoting: LinkQuoting,
): Promise<Outcome<BegunTurn>> {
  const { store, workspace, now } = context;
  const continues = memory === undefined ? undefined : await taskOfMemory(context, memory, request);
  const opened = await openRun(context, { ...request, originIsSource: true, turn: { continues } });
  if (!opened.ok) return opened;
  const state = await store.runById(workspace.id, opened.value.run, now());
  if (!state) return runEnded();
  const how: CallOptions = { ...caller, priority: "link", isRead: true };
  const first = beginCall(context, state, how);
  const { origin, requester } = state.run;

  const stopped = await refuseRun(first);
  const saved = await SavedSources.of(first);
  const mayBePrivate = privateAnswers && origin !== "direct" && !stopped;
  // These start together, so that they share their lookups.
  const [facts, history, linked] = await Promise.all([
    first.judge.facts.gather(isOffSlack(origin) ? [] : [origin]),
    memory === undefined ? undefined : judgeHistory(first, saved, stopped),
    mayBePrivate ? judgeLinks(first, text) : [],
  ]);
  const place = facts.ok ? facts.value.places.get(origin) : undefined;
  const isOwnPlace = origin === "direct" || (place?.kind === "dm" && place.peer === requester);
  const unquotable = isOwnPlace ? [] : linked.filter(({ judgement }) => !judgement.allow);
  const whyPrivate = decisive(unquotable.flatMap(({ judgement }) => (judgement.allow ? [] : judgement)));

  // Nothing is settled on a guess: the host keeps its history, and begins the turn again later.
  const later = decisive(
    [stopped, history?.refusal, whyPrivate].flatMap((each) => (each && isLater(each) ? each : [])),
  );
  if (later || !facts.ok) {
    await closeRun(context, state.run.id);
    return finishCall(
      first,
      first.ledger.refuse(undefined, facts.ok ? (later as Refusal) : afterFailedLookup(facts.error)),
    );
  }

  const keeps = history !== undefined && !history.refusal;
  if (origin !== "direct" && !place) first.ledger.addSighting(hiddenOrigin(state.run));
  if (history) saved.audit(history, "refusals");
  const cause = unquotable.find(({ judgement }) => judgement === whyPrivate);
  if (cause) first.ledger.audit(cause.source, cause.judgement);
  const turn: Turn = { continues: keeps ? continues : undefined, ...(whyPrivate && { private: true }) };
  const run = { ...state.run, turn };
  if (turn.private || turn.continues !== continues) await store.settleTurn(run);

  // A private turn reads for another audience, so it goes on in a call of its own.
  if (turn.private) await finishCall(first, ok(undefined));
  const call = turn.private ? beginCall(context, { ...state, run }, how) : first;
  const begun = decide({ action: "remember", facts: { turn: keeps ? "history" : "no-history" }, rules: call.rules });
  call.ledger.audit(undefined, begun);
  // The history is shown with the links, so its permissions must still be fresh when they are.
  if (keeps) call.ledger.released.push(...history.permissions.values());
  const { task: _task, ...names } = opened.value;
  return finishCall(
    call,
    ok({
      ...names,
      history: keeps ? "keep" : "drop",
      private: turn.private === true,
      links: await resolveLinks(call, stopped, text, quoting),
      instructions: instructionsFor(run, zoneOf(context, facts.value.requester), isOwnPlace || turn.private === true),
    }),
  );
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

/** The decision on quoting, in the origin, each conversation and file that the request links or mentions. */
function judgeLinks(call: Call, text: string): Promise<{ source?: string; judgement: Judgement }[]> {
  const { context, judge, run } = call;
  const links = distinctLinks(call, text);
  const conversations = links.flatMap((link) =>
    link.kind === "file" ? [] : link.kind === "message" ? sourceOf(link) : link.conversation,
  );
  const files = links.flatMap((link) => (link.kind === "file" ? link.file : []));
  const asking = { requester: run.requester, origin: run.origin, linked: true };
  return Promise.all([
    ...[...new Set(conversations)]
      .slice(0, MAX_LINKED_CONVERSATIONS)
      .map(async (source) => ({ source, judgement: await judge.decide({ source, linked: true }) })),
    ...files.slice(0, MAX_LINKS).map((file) => judgeFile(context.workspace, judge, { ...asking, file })),
  ]);
}

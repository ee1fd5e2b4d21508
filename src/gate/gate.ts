import { failed, OUTAGE_WAIT_SECONDS, type Outcome, retryLater, runEnded } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import type { Link } from "../domain/platform.js";
import { ok } from "../domain/result.js";
import type { RunState } from "../domain/run.js";
import { objectionTo } from "../policy/decide.js";
import type { Refusal } from "../policy/rules.js";
import type { Block } from "../quote/fence.js";
import { type LinkQuoting, type ResolvedLink, resolveLinks } from "./access/links.js";
import { type Read, read } from "./access/request.js";
import { createContext, type GateContext, type GateOptions } from "./context.js";
import { type ExplainRequest, type Explanation, explain } from "./explain.js";
import {
  type CheckedPiece,
  checkPiece,
  checkPublication,
  checkSources,
  type Publication,
  type SourcesCheck,
} from "./publication/checks.js";
import { refuseUnaidedRun, type SourceRefusal } from "./publication/saved-sources.js";
import { beginCall, type Call, type CallOptions, endedBy, refuseRun, takeQuota } from "./runs/call.js";
import { type Check, decideSteadily } from "./runs/decide-steadily.js";
import { finishCall } from "./runs/finish.js";
import { closeRun, type OpenedRun, openActionToken, openRun, type RunRequest } from "./runs/open.js";
import { type BegunTurn, beginTurn, type TurnRequest } from "./turn/begin.js";
import { type FinishedTurn, finishTurn } from "./turn/finish.js";
import { type Delivery, notShared, shareAnswer } from "./turn/share.js";
import { runOfShare, type ShareRequest } from "./turn/tokens.js";

const NO_SUCH_WORKSPACE = "workspace: this server serves no workspace with that id.";

export interface HostCalls {
  openRun(request: RunRequest): Promise<Outcome<OpenedRun>>;
  resolveLinks(run: string, text: string, quoting: LinkQuoting): Promise<Outcome<ResolvedLink[]>>;
  checkPublication(run: string, destination: string, text?: string): Promise<Outcome<Publication>>;
  checkLinks(run: string, text: string): Promise<Outcome<CheckedPiece>>;
  checkSources(run: string, request: { content: boolean }): Promise<Outcome<SourcesCheck>>;
  closeRun(run: string): Promise<Outcome<{ closed: true }>>;
  beginTurn(request: TurnRequest, quoting: LinkQuoting): Promise<Outcome<BegunTurn>>;
  finishTurn(run: string, text: string): Promise<Outcome<FinishedTurn>>;
  shareAnswer(request: ShareRequest): Promise<Outcome<Delivery>>;
}

/** No method rejects: when the store is out of reach, or on a bug, the outcome is `retry_later` and holds no content. */
export interface ToolGate {
  /** `tool` is the name for the audit trail. `signal` says that the caller has gone. */
  host(tool: string, signal?: AbortSignal): HostCalls;
  /** The only way for an agent's tool to reach Slack. */
  read(tool: string, key: string, read: Read, signal?: AbortSignal): Promise<Outcome<Block>>;
  /** Whether this server gave out the key, and whether its run goes on. */
  keyState(key: string): Promise<Outcome<"run" | "ended" | "unknown">>;
}

/** The gate of one workspace. */
export interface Gate extends ToolGate {
  context: GateContext;
  /** For the manager alone: it tells the causes that a refusal hides. */
  explain(request: ExplainRequest): Promise<Outcome<Explanation>>;
  /** The links into this workspace, by their form alone. */
  findLinks(text: string): Link[];
}

/** A host names a run by its id, and an agent by its key. */
type RunRef = string | { key: string };
type Shared = Pick<GateOptions, "store" | "observer" | "now">;
/** The body of a call: it takes the `Given` arguments, and may succeed with a `T`. */
type Work<Given extends unknown[], T> = (...given: Given) => Promise<Outcome<T>>;

async function failClosed<T>({ observer }: Shared, tool: string, work: Work<[], T>): Promise<Outcome<T>> {
  try {
    return await work();
  } catch (cause) {
    observer.error(tool, cause);
    return retryLater(OUTAGE_WAIT_SECONDS);
  }
}

async function readForAgent(call: Call, key: string, asked: Read): Promise<Outcome<Block>> {
  const { run, ledger, context } = call;
  const quota = await takeQuota(call, `reads:${run.requester}`, context.quotas.readsPerMinute, 1);
  const refusal: SourceRefusal | undefined =
    objectionTo({ quota: { ...quota, needed: 1 } }) ?? (await refuseUnaidedRun(call));
  if (refusal) return ledger.refuse(refusal.source, refusal);
  const actionToken = run.sealedActionToken && openActionToken(run.sealedActionToken, key);
  return read({ ...call, actionToken }, asked);
}

/**
 * Serves each call in the workspace of its run. `served` gives the workspaces in the settings' order, and the first is
 * the default. One whose token Slack has not accepted yet is `undefined`.
 */
export function gateAcross(served: () => (GateContext | undefined)[], shared: Shared): ToolGate {
  const { store, now } = shared;
  const contextOf = (id: string): GateContext | undefined => served().find((each) => each?.workspace.id === id);
  // What no connected workspace knows may belong to one that is not connected.
  const ifAllConnected = <T>(outcome: Outcome<T>): Outcome<T> =>
    served().includes(undefined) ? retryLater(OUTAGE_WAIT_SECONDS) : outcome;

  const inWorkspace = <T>(tool: string, id: string | undefined, work: Work<[GateContext], T>): Promise<Outcome<T>> =>
    failClosed(shared, tool, async () => {
      const context = id === undefined ? served()[0] : contextOf(id);
      return context ? work(context) : ifAllConnected(failed("invalid_arguments", NO_SUCH_WORKSPACE));
    });

  function findRun(run: RunRef): Promise<RunState | undefined> {
    const ids = served().flatMap((each) => each?.workspace.id ?? []);
    return typeof run === "string" ? store.runById(ids, run, now()) : store.runByKey(ids, sha256(run.key), now());
  }

  const onRun = <T>(tool: string, run: RunRef, work: Work<[GateContext, RunState], T>): Promise<Outcome<T>> =>
    failClosed(shared, tool, async () => {
      const state = await findRun(run);
      const context = state && contextOf(state.run.workspace);
      return state && context ? work(context, state) : ifAllConnected(runEnded());
    });

  /** For a call that reads Slack. `work` is told of the manager's switch or rule against the run, if there is one. */
  const onRead = <T>(run: RunRef, how: CallOptions, work: Work<[Call, Refusal | undefined], T>): Promise<Outcome<T>> =>
    onRun(how.tool, run, async (context, state) => {
      const call = beginCall(context, state, { ...how, isRead: true });
      const ended = endedBy(state, now());
      if (ended) context.files.forget(state.run.id);
      return finishCall(call, ended ? call.ledger.refuse(undefined, ended) : await work(call, await refuseRun(call)));
    });

  /** For a call that checks what a task has seen. It works on a run that has ended. */
  const onCheck = <T>(run: string, how: CallOptions, check: Check<T>): Promise<Outcome<T>> =>
    onRun(how.tool, run, async (context, state) => {
      const { call, result } = await decideSteadily(context, state, how, check);
      return finishCall(call, ok(result));
    });

  return {
    host: (tool, signal) => ({
      openRun: (request) => inWorkspace(tool, request.workspace, (context) => openRun(context, request, signal)),
      resolveLinks: (run, text, quoting) =>
        onRead(run, { tool, signal, priority: "link" }, async (call, stopped) =>
          ok(await resolveLinks(call, stopped, text, quoting)),
        ),
      checkPublication: (run, destination, text) =>
        onCheck(run, { tool, signal, priority: "publication", destination }, (call, stopped) =>
          checkPublication(call, stopped, { destination, text }),
        ),
      // Not through `onCheck`, which may ask Slack for the requester's groups.
      checkLinks: (run, text) =>
        onRun(tool, run, async (context, state) => {
          const call = beginCall(context, state, { tool, signal, priority: "publication" });
          return finishCall(call, ok(await checkPiece(call, text)));
        }),
      checkSources: (run, { content }) =>
        onCheck(run, { tool, signal, priority: "link" }, (call, stopped) => checkSources(call, stopped, content)),
      closeRun: (run) =>
        onRun(tool, run, (context, state) => closeRun(context, state.run).then(() => ok({ closed: true }))),
      beginTurn: (request, quoting) =>
        inWorkspace(tool, request.workspace, (context) => beginTurn(context, { tool, signal }, request, quoting)),
      finishTurn: (run, text) =>
        onRun(tool, run, (context, state) => finishTurn(context, { tool, signal }, state, text)),
      async shareAnswer(request) {
        const delivery = await onRun(tool, runOfShare(request.share), (context, state) =>
          shareAnswer(context, { tool, signal }, state, request),
        );
        return !delivery.ok && delivery.error.code === "run_ended" ? ok(await notShared()) : delivery;
      },
    }),

    read: (tool, key, asked, signal) =>
      onRead({ key }, { tool, signal, priority: "read" }, async (call, stopped) =>
        stopped ? call.ledger.refuse(undefined, stopped) : readForAgent(call, key, asked),
      ),

    keyState: (key) =>
      failClosed(shared, "authentication", async () => {
        const state = await findRun({ key });
        // A sign-in's run key never leaves the server, so whoever presents one has taken it from the store.
        if (!state || state.run.signIn) return ok("unknown");
        return ok(endedBy(state, now()) ? "ended" : "run");
      }),
  };
}

export function createGate(options: GateOptions): Gate {
  const context = createContext(options);
  return {
    ...gateAcross(() => [context], context),
    context,
    explain: (request) => failClosed(context, "explain", () => explain(context, request)),
    findLinks: (text) => context.workspace.findLinks(text),
  };
}

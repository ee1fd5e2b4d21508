import { OUTAGE_WAIT_SECONDS, type Outcome, retryLater, runEnded } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import type { Link } from "../domain/platform.js";
import { ok } from "../domain/result.js";
import type { RunState } from "../domain/run.js";
import { objectionTo } from "../policy/decide.js";
import type { Refusal } from "../policy/rules.js";
import type { Block } from "../quote/fence.js";
import { type LinkQuoting, type ResolvedLink, resolveLinks } from "./access/links.js";
import { type Read, read } from "./access/request.js";
import { createContext, type GateOptions } from "./context.js";
import { type ExplainRequest, type Explanation, explain } from "./explain.js";
import { type CheckedPiece, checkPiece } from "./publication/check-links.js";
import { checkPublication, type Publication, type PublicationRequest } from "./publication/check-publication.js";
import { checkSources, type SourcesCheck } from "./publication/check-sources.js";
import { refuseUnaidedRun } from "./publication/saved-sources.js";
import { openActionToken } from "./runs/action-token.js";
import { beginCall, type Call, type CallOptions, endedBy, refuseRun, takeQuota } from "./runs/call.js";
import { decideSteadily } from "./runs/decide-steadily.js";
import { finishCall } from "./runs/finish.js";
import { closeRun, type OpenedRun, openRun, type RunRequest } from "./runs/open.js";
import { type BegunTurn, beginTurn, type TurnRequest } from "./turn/begin.js";
import { type FinishedTurn, finishTurn } from "./turn/finish.js";
import { type Delivery, shareAnswer } from "./turn/share.js";
import type { ShareRequest } from "./turn/tokens.js";

export interface HostCalls {
  openRun(request: RunRequest): Promise<Outcome<OpenedRun>>;
  resolveLinks(run: string, text: string, quoting: LinkQuoting): Promise<Outcome<ResolvedLink[]>>;
  checkPublication(run: string, request: PublicationRequest): Promise<Outcome<Publication>>;
  checkLinks(run: string, text: string): Promise<Outcome<CheckedPiece>>;
  checkSources(run: string, request: { content: boolean }): Promise<Outcome<SourcesCheck>>;
  closeRun(run: string): Promise<Outcome<undefined>>;
  beginTurn(request: TurnRequest, quoting: LinkQuoting): Promise<Outcome<BegunTurn>>;
  finishTurn(run: string, text: string): Promise<Outcome<FinishedTurn>>;
  shareAnswer(request: ShareRequest): Promise<Outcome<Delivery>>;
}

/** No method rejects: when the store is out of reach, or on a bug, the outcome is `retry_later` and holds no content. */
export interface Gate {
  /** `tool` is the name for the audit trail. `signal` says that the caller has gone. */
  host(tool: string, signal?: AbortSignal): HostCalls;
  /** The only way for an agent's tool to reach Slack. */
  read(tool: string, key: string, read: Read, signal?: AbortSignal): Promise<Outcome<Block>>;
  /** Whether this workspace gave out the key, and whether its run goes on. */
  keyState(key: string): Promise<Outcome<"run" | "ended" | "unknown">>;
  /** For the manager alone: it tells the causes that a refusal hides. */
  explain(request: ExplainRequest): Promise<Outcome<Explanation>>;
  /** The links into this workspace, by their form alone. */
  findLinks(text: string): Link[];
}

export function createGate(options: GateOptions): Gate {
  const context = createContext(options);
  const { store, workspace, observer, quotas, now } = context;

  async function failClosed<T>(tool: string, work: () => Promise<Outcome<T>>): Promise<Outcome<T>> {
    try {
      return await work();
    } catch (cause) {
      observer.error(tool, cause);
      return retryLater(OUTAGE_WAIT_SECONDS);
    }
  }

  /** For a call that reads Slack. `work` is told of the manager's switch or rule against the run, if there is one. */
  function onRun<T>(
    found: Promise<RunState | undefined>,
    how: CallOptions,
    work: (call: Call, stopped: Refusal | undefined) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    return failClosed(how.tool, async () => {
      const state = await found;
      if (!state) return runEnded();
      const call = beginCall(context, state, how);
      const ended = endedBy(state, now());
      if (ended) context.files.forget(state.run.id);
      return finishCall(call, ended ? call.ledger.refuse(undefined, ended) : await work(call, await refuseRun(call)));
    });
  }

  /** For a call that checks what a task has seen. It works on a run that has ended. */
  const onCheck = <T>(
    run: string,
    how: CallOptions,
    work: (call: Call, stopped: Refusal | undefined) => Promise<T>,
  ): Promise<Outcome<T>> =>
    failClosed(how.tool, async () => {
      const decided = await decideSteadily(context, run, how, work);
      return decided ? finishCall(decided.call, ok(decided.result)) : runEnded();
    });

  const byId = (run: string): Promise<RunState | undefined> => store.runById(workspace.id, run, now());
  const byKey = (key: string): Promise<RunState | undefined> => store.runByKey(workspace.id, sha256(key), now());

  return {
    host: (tool, signal) => ({
      openRun: (request) => failClosed(tool, () => openRun(context, request, signal)),
      resolveLinks: (run, text, quoting) =>
        onRun(byId(run), { tool, signal, priority: "link", isRead: true }, async (call, stopped) =>
          ok(await resolveLinks(call, stopped, text, quoting)),
        ),
      checkPublication: (run, request) =>
        onCheck(run, { tool, signal, priority: "publication", destination: request.destination }, (call, stopped) =>
          checkPublication(call, stopped, request),
        ),
      // Not through `onCheck`, which may ask Slack for the requester's groups.
      checkLinks: (run, text) =>
        failClosed(tool, async () => {
          const state = await byId(run);
          if (!state) return runEnded();
          const call = beginCall(context, state, { tool, signal, priority: "publication" });
          return finishCall(call, ok(await checkPiece(call, text)));
        }),
      checkSources: (run, { content }) =>
        onCheck(run, { tool, signal, priority: "link" }, (call, stopped) => checkSources(call, stopped, content)),
      closeRun: (run) => failClosed(tool, async () => ((await closeRun(context, run)) ? ok(undefined) : runEnded())),
      beginTurn: (request, quoting) => failClosed(tool, () => beginTurn(context, { tool, signal }, request, quoting)),
      finishTurn: (run, text) => failClosed(tool, () => finishTurn(context, { tool, signal }, run, text)),
      shareAnswer: (request) => failClosed(tool, () => shareAnswer(context, { tool, signal }, request)),
    }),

    read: (tool, key, asked, signal) =>
      onRun(byKey(key), { tool, signal, priority: "read", isRead: true }, async (call, stopped) => {
        const { run, ledger } = call;
        const quota = stopped ? undefined : await takeQuota(call, `reads:${run.requester}`, quotas.readsPerMinute, 1);
        const refusal = stopped ?? objectionTo({ quota: quota && { ...quota, needed: 1 } });
        if (refusal) return ledger.refuse(undefined, refusal);
        const unfit = await refuseUnaidedRun(call);
        if (unfit) return ledger.refuse(unfit.source, unfit.refusal);

        const actionToken = run.sealedActionToken && openActionToken(run.sealedActionToken, key);
        return read({ ...call, actionToken }, asked);
      }),

    keyState: (key) =>
      failClosed("authentication", async () => {
        const state = await byKey(key);
        // A sign-in's run key never leaves the server, so whoever presents one has taken it from the store.
        if (!state || state.run.signIn) return ok("unknown");
        return ok(endedBy(state, now()) ? "ended" : "run");
      }),
    explain: (request) => failClosed("explain", () => explain(context, request)),
    findLinks: (text) => workspace.findLinks(text),
  };
}

import { failed, OUTAGE_WAIT_SECONDS, type Outcome, retryLater, runEnded } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import type { Observer } from "../domain/observer.js";
import { ok } from "../domain/result.js";
import type { RunState } from "../domain/run.js";
import type { Store } from "../domain/store.js";
import type { Gate } from "./gate.js";
import { NO_SUCH_WORKSPACE } from "./runs/open.js";
import { notShared } from "./turn/share.js";
import { runOfShare } from "./turn/tokens.js";

/** A workspace of the settings. It has no gate while its token is not accepted, and its id is then unknown. */
export type Served = { id: string; gate: Gate } | undefined;

/** What tools and transports need of a gate. */
export type ToolGate = Pick<Gate, "host" | "read" | "keyState">;

/** Sends each call to the gate of its run's workspace. `served` is in the settings' order, and the first is the default. */
export function acrossWorkspaces(served: Served[], store: Store, observer: Pick<Observer, "error">): ToolGate {
  const gateOf = (id: string | undefined): Gate | undefined => served.find((each) => each && each.id === id)?.gate;
  // What no connected workspace knows may belong to one that is not connected.
  const unless = <T>(known: Outcome<T>): Outcome<T> =>
    served.includes(undefined) ? retryLater(OUTAGE_WAIT_SECONDS) : known;

  async function route<T>(
    find: (workspaces: string[]) => Promise<RunState | undefined>,
    work: (gate: Gate) => Promise<Outcome<T>>,
    unknown: Outcome<T> = unless(runEnded()),
  ): Promise<Outcome<T>> {
    try {
      const gate = gateOf((await find(served.flatMap((each) => each?.id ?? [])))?.run.workspace);
      return gate ? await work(gate) : unknown;
    } catch (cause) {
      observer.error("finding a run's workspace", cause);
      return retryLater(OUTAGE_WAIT_SECONDS);
    }
  }
  async function inWorkspace<T>(
    id: string | undefined,
    work: (gate: Gate) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    const gate = id === undefined ? served[0]?.gate : gateOf(id);
    return gate ? work(gate) : unless(failed("invalid_arguments", NO_SUCH_WORKSPACE));
  }
  const byId = (run: string) => (workspaces: string[]) => store.runById(workspaces, run);
  const byKey = (key: string) => (workspaces: string[]) => store.runByKey(workspaces, sha256(key));

  return {
    host: (...how) => ({
      openRun: (request) => inWorkspace(request.workspace, (gate) => gate.host(...how).openRun(request)),
      beginTurn: (request, quoting) =>
        inWorkspace(request.workspace, (gate) => gate.host(...how).beginTurn(request, quoting)),
      finishTurn: (run, text) => route(byId(run), (gate) => gate.host(...how).finishTurn(run, text)),
      async shareAnswer(request) {
        const shared = await route(byId(runOfShare(request.share)), (gate) => gate.host(...how).shareAnswer(request));
        return !shared.ok && shared.error.code === "run_ended" ? ok(await notShared()) : shared;
      },
      resolveLinks: (run, ...rest) => route(byId(run), (gate) => gate.host(...how).resolveLinks(run, ...rest)),
      checkPublication: (run, request) => route(byId(run), (gate) => gate.host(...how).checkPublication(run, request)),
      checkLinks: (run, text) => route(byId(run), (gate) => gate.host(...how).checkLinks(run, text)),
      checkSources: (run, request) => route(byId(run), (gate) => gate.host(...how).checkSources(run, request)),
      closeRun: (run) => route(byId(run), (gate) => gate.host(...how).closeRun(run)),
    }),
    read: (tool, key, ...rest) => route(byKey(key), (gate) => gate.read(tool, key, ...rest)),
    keyState: (key) => route(byKey(key), (gate) => gate.keyState(key), ok("unknown")),
  };
}

import { OUTAGE_WAIT_SECONDS, type Outcome, retryLater, runEnded } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import type { Link } from "../domain/platform.js";
import { ok } from "../domain/result.js";
import type { RunState } from "../domain/run.js";
import { decideQuota } from "../policy/scope.js";
import { endedBy, switchedOff } from "../policy/switches.js";
import type { QuotedText } from "../quote/fence.js";
import { Judge } from "./access/judge.js";
import { type LinkQuoting, type ResolvedLink, resolveLinks } from "./access/links.js";
import { Reads } from "./access/reads.js";
import { ReadRequest } from "./access/request.js";
import type { GateContext, GateOptions } from "./context.js";
import { type Explanation, explain, type Question } from "./explain.js";
import { ChannelIndex } from "./facts/channel-index.js";
import { checkPublication, type Publication } from "./publication/check-publication.js";
import { checkSources, type SourcesCheck } from "./publication/check-sources.js";
import { type Call, takeQuota } from "./runs/call.js";
import { Ledger } from "./runs/ledger.js";
import { type OpenedRun, openRun, originIsSource, type RunRequest } from "./runs/open.js";

export interface Host {
  openRun(request: RunRequest): Promise<Outcome<OpenedRun>>;
  resolveLinks(run: string, text: string, quoting: LinkQuoting): Promise<Outcome<ResolvedLink[]>>;
  checkPublication(run: string, destination: string, text?: string): Promise<Outcome<Publication>>;
  checkSources(run: string): Promise<Outcome<SourcesCheck>>;
  closeRun(run: string): Promise<Outcome<undefined>>;
}

/** An agent tool's own logic. */
export type Read = (request: ReadRequest) => Promise<Outcome<QuotedText>>;

/** No method rejects: when the store is out of reach, or on a bug, the outcome is `retry_later` and holds no content. */
export interface Gate {
  /** `tool` is the name for the audit trail. */
  host(tool: string): Host;
  /** The only way for an agent's tool to reach Slack. */
  read(tool: string, key: string, read: Read): Promise<Outcome<QuotedText>>;
  /** Whether this workspace gave out the key. Its run may have ended. */
  knowsKey(key: string): Promise<Outcome<boolean>>;
  /** For the manager alone: it tells the causes that a refusal hides. */
  explain(question: Question): Promise<Outcome<Explanation>>;
  /** The links into this workspace, by their form alone. */
  findLinks(text: string): Link[];
}

interface CallOptions {
  tool: string;
  state: Promise<RunState | undefined>;
  /** A read needs a run that has not ended. A check does not. */
  isRead?: boolean;
  /** Where the task's sources must be able to go. By default, everywhere that the run can write. */
  destination?: string;
}

export function createGate(options: GateOptions): Gate {
  const { store, workspace, observer, quotas, now } = options;
  const channelIndex = new ChannelIndex(store, workspace.id, now);
  const context: GateContext = { ...options, platforms: options.platforms ?? [], zones: new Map(), channelIndex };

  async function failClosed<T>(tool: string, work: () => Promise<Outcome<T>>): Promise<Outcome<T>> {
    try {
      return await work();
    } catch (cause) {
      observer.error(tool, cause);
      return retryLater(OUTAGE_WAIT_SECONDS);
    }
  }

  /** An outcome leaves only when all that its call has read is on record. */
  function recorded<T>(how: CallOptions, work: (call: Call) => Promise<Outcome<T>>): Promise<Outcome<T>> {
    return failClosed(how.tool, async () => {
      const state = await how.state;
      if (!state) return runEnded();
      const { run } = state;
      const destinations = how.destination ? [how.destination] : [...new Set([run.origin, ...run.destinations])];
      const stoppedBy = (later: RunState) => switchedOff(later) ?? (how.isRead ? endedBy(later, now()) : undefined);
      const judge = new Judge(context, { ...run, run: run.id, destinations }, stoppedBy);
      const ledger = new Ledger(context, run, how.tool, how.destination ?? run.origin);
      const ended = endedBy(state, now());
      const outcome =
        ended && how.isRead ? ledger.refuse(undefined, ended) : await work({ context, state, run, judge, ledger });

      const origin = judge.facts.seen.get(run.origin);
      if (origin && originIsSource(run) && !ended) ledger.mark(origin);
      await channelIndex.save([...judge.facts.seen.values()]);
      await ledger.commit();
      return outcome;
    });
  }

  const byId = (run: string): Promise<RunState | undefined> => store.runById(workspace.id, run);
  const byKey = (key: string): Promise<RunState | undefined> => store.runByKey(workspace.id, sha256(key));

  return {
    host: (tool) => ({
      openRun: (request) => failClosed(tool, async () => ok(await openRun(context, request))),
      resolveLinks: (run, text, quoting) =>
        recorded({ tool, state: byId(run), isRead: true }, async (call) => ok(await resolveLinks(call, text, quoting))),
      checkPublication: (run, destination, text) =>
        recorded({ tool, state: byId(run), destination }, async (call) =>
          ok(await checkPublication(call, destination, text)),
        ),
      checkSources: (run) => recorded({ tool, state: byId(run) }, async (call) => ok(await checkSources(call))),
      closeRun: (run) =>
        recorded({ tool, state: byId(run) }, async (call) => {
          await store.setExpiry(run, Math.min(now(), call.run.expiresAtMs));
          return ok(undefined);
        }),
    }),

    read: (tool, key, read) =>
      recorded({ tool, state: byKey(key), isRead: true }, async (call) => {
        const stopped =
          switchedOff(call.state) ??
          decideQuota(0, await takeQuota(call, `reads:${call.run.requester}`, quotas.readsPerMinute, 1));
        if (stopped) return call.ledger.refuse(undefined, stopped);
        const reads = new Reads(call);
        const released = await reads.release(await read(new ReadRequest(reads)));
        return released.ok ? ok(released.value.quoted) : released;
      }),

    explain: (question) => failClosed("explain", () => explain(context, question)),

    knowsKey: (key) => failClosed("authentication", async () => ok((await byKey(key)) !== undefined)),
    findLinks: (text) => workspace.findLinks(text),
  };
}

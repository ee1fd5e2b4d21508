import { type Outcome, refused, retryLater, runEnded } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import type { Link } from "../domain/platform.js";
import { ok } from "../domain/result.js";
import type { RunState } from "../domain/run.js";
import { type Answer, Call, OUTAGE_WAIT_SECONDS } from "./call.js";
import { type Explanation, explain, type Question } from "./explain.js";
import type { GateOptions, Parts } from "./parts.js";
import { checkPublication, type Publication } from "./publication.js";
import { readChannelInfo } from "./reads/channel-info.js";
import { listChannels } from "./reads/channels.js";
import { listEmoji } from "./reads/emoji.js";
import { readFile } from "./reads/file.js";
import { readHistory } from "./reads/history.js";
import { readMessage } from "./reads/message.js";
import { search } from "./reads/search.js";
import { readThread } from "./reads/thread.js";
import { readUser } from "./reads/user.js";
import { type Resolution, resolveReferences } from "./references.js";
import { type OpenedRun, openRun, type RunRequest } from "./runs.js";
import { checkSources, type SourcesCheck } from "./saved-sources.js";

const READS = {
  history: readHistory,
  thread: readThread,
  message: readMessage,
  search,
  file: readFile,
  channels: listChannels,
  channelInfo: readChannelInfo,
  user: readUser,
  emoji: listEmoji,
};

type ReadArguments = { [Name in keyof typeof READS]: Parameters<(typeof READS)[Name]>[1] };

/** The only way for an agent's tool to reach Slack. */
export type Reader = <Name extends keyof ReadArguments>(
  read: Name,
  args: ReadArguments[Name],
) => Promise<Outcome<Answer>>;

export interface Host {
  openRun(request: RunRequest): Promise<Outcome<OpenedRun>>;
  resolveReferences(run: string, text: string): Promise<Outcome<Resolution>>;
  checkPublication(run: string, destination: string, text?: string): Promise<Outcome<Publication>>;
  checkSources(run: string): Promise<Outcome<SourcesCheck>>;
  closeRun(run: string): Promise<Outcome<undefined>>;
}

/** No method rejects: when the store is out of reach, or on a bug, the outcome is `retry_later` and holds no content. */
export interface Gate {
  /** `tool` is the name for the audit trail. */
  host(tool: string): Host;
  reader(tool: string, key: string): Reader;
  /** Whether this workspace gave out the key. Its run may have ended. */
  knowsKey(key: string): Promise<Outcome<boolean>>;
  /** For the manager alone: it tells the causes that a refusal hides. */
  explain(question: Question): Promise<Outcome<Explanation>>;
  /** The links into this workspace, by their form alone. */
  findLinks(text: string): Link[];
}

export function createGate(options: GateOptions): Gate {
  const parts: Parts = { ...options, platforms: options.platforms ?? [], zones: new Map(), savedHints: new Set() };
  const { store, workspace, observer, quotas, now } = parts;
  const reads: { [Name in keyof ReadArguments]: (call: Call, args: ReadArguments[Name]) => Promise<Outcome<Answer>> } =
    READS;

  async function failClosed<T>(tool: string, work: () => Promise<Outcome<T>>): Promise<Outcome<T>> {
    try {
      return await work();
    } catch (cause) {
      observer.error(tool, cause);
      return retryLater(OUTAGE_WAIT_SECONDS);
    }
  }

  /** An outcome leaves only when all that its call has read is on record. */
  function recorded<T>(
    tool: string,
    found: Promise<RunState | undefined>,
    work: (call: Call) => Promise<Outcome<T>>,
    destinations?: string[],
  ): Promise<Outcome<T>> {
    return failClosed(tool, async () => {
      const state = await found;
      if (!state) return runEnded();
      const call = new Call(parts, state, tool, destinations);
      const outcome = await work(call);
      await call.commit();
      return outcome;
    });
  }

  const whileLive =
    <T>(work: (call: Call) => Promise<Outcome<T>>) =>
    async (call: Call): Promise<Outcome<T>> => {
      const rule = call.requireLiveRun();
      return rule ? call.stop(undefined, rule, runEnded()) : work(call);
    };

  const byId = (run: string): Promise<RunState | undefined> => store.runById(workspace.id, run);
  const byKey = (key: string): Promise<RunState | undefined> => store.runByKey(workspace.id, sha256(key));

  return {
    host: (tool) => ({
      openRun: (request) => failClosed(tool, async () => ok(await openRun(parts, request))),
      resolveReferences: (run, text) =>
        recorded(
          tool,
          byId(run),
          whileLive(async (call) => ok(await resolveReferences(call, text))),
        ),
      checkPublication: (run, destination, text) =>
        recorded(tool, byId(run), async (call) => ok(await checkPublication(call, destination, text)), [destination]),
      checkSources: (run) => recorded(tool, byId(run), async (call) => ok(await checkSources(call))),
      closeRun: (run) =>
        recorded(tool, byId(run), async (call) => {
          await store.setExpiry(run, Math.min(now(), call.run.expiresAtMs));
          return ok(undefined);
        }),
    }),

    reader: (tool, key) => (read, args) =>
      recorded(
        tool,
        byKey(key),
        whileLive(async (call) => {
          if (call.switchedOff) return call.stop(undefined, call.switchedOff, refused());
          const quota = await call.takeQuota(`reads:${call.run.requester}`, quotas.readsPerMinute, 1);
          if (quota.granted === 0) return call.stop(undefined, "quota", retryLater(quota.retryAfterSeconds));
          return reads[read](call, args);
        }),
      ),

    explain: (question) => failClosed("explain", () => explain(parts, question)),

    knowsKey: (key) => failClosed("authentication", async () => ok((await byKey(key)) !== undefined)),
    findLinks: (text) => workspace.findLinks(text),
  };
}

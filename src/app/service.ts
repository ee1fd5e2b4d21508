import type { Check } from "../admin/check.js";
import { type CallTool, openCatalog } from "../catalog/catalog.js";
import { DAY_MS } from "../domain/dates.js";
import type { Credential } from "../domain/facts.js";
import { OUTAGE_WAIT_SECONDS, type Outcome, retryLater } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import type { Link } from "../domain/platform.js";
import { ok } from "../domain/result.js";
import { gateAcross, type HostCalls } from "../gate/gate.js";
import { openStore } from "../store/index.js";
import { type Log, openLog } from "./log.js";
import type { Settings } from "./settings.js";
import type { SignIns } from "./sign-ins.js";
import { serveWorkspaces, systemClock } from "./workspaces.js";

// For the commands that act as their own host.
export type { OpenedRun, RunRequest } from "../gate/runs/open.js";
export { MAX_LINKS } from "../policy/scope.js";
export { permalink } from "../slack/links.js";
export type { HostCalls };

const PRUNE_EVERY_MS = 3_600_000;

/** Whose key a bearer is. `run` and `ended` are an agent's. */
export type Bearer = { kind: "host" | "metrics"; name: string } | { kind: "run" | "ended" | "unknown" };

export interface Health {
  storeWritable: boolean;
  /** A workspace that has never connected goes by the name of its token's variable. */
  workspaces: { id: string; deadCredentials: Credential[] }[];
  /** The checks of `doctor` that need only the store. */
  checks: Check[];
}

/** The store, Slack, the gates and the catalog, wired together. */
export interface Service {
  callTool: CallTool;
  /** The host's operations, for a command that acts as its own host. `tool` is its name in the audit trail. */
  host(tool: string): HostCalls;
  /** The links into a workspace, by default the first, by their form alone. */
  findLinks(text: string, workspace?: string): Link[];
  authenticate(bearer: string): Promise<Outcome<Bearer>>;
  /** `secret` is `READGATE_SECRET`. */
  signIns(secret: string): Promise<SignIns>;
  health(): Promise<Health>;
  close(): Promise<void>;
}

/** Throws a `SetupError` when the store is unfit, or no workspace's credentials are. */
export async function openService(
  settings: Settings,
  log: Log = openLog(settings.logLevel),
  now = systemClock,
): Promise<Service> {
  const store = await openStore(settings.store, log);
  const workspaces = await serveWorkspaces(settings, store, log, now).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const { connected } = workspaces;
  const gate = gateAcross(() => connected.map((each) => each?.gate.context), { store, observer: log, now });

  const prune = (): Promise<void> =>
    store
      .prune({ nowMs: now(), beforeMs: now() - settings.retentionDays * DAY_MS })
      .catch((cause: unknown) => log.error("pruning", cause));
  let pruning = prune();
  const timer = setInterval(() => {
    pruning = pruning.then(prune);
  }, PRUNE_EVERY_MS).unref();

  /** Returns `undefined`, and logs the error, when the store is out of reach. */
  const tried = <T>(during: string, work: Promise<T>): Promise<{ value: T } | undefined> =>
    work.then(
      (value) => ({ value }),
      (cause: unknown) => void log.error(during, cause),
    );

  return {
    callTool: openCatalog(gate, log),
    host: (tool) => gate.host(tool),
    findLinks: (text, id) =>
      (id ? connected.find((each) => each?.id === id) : connected[0])?.gate.findLinks(text) ?? [],
    async authenticate(bearer) {
      const state = await gate.keyState(bearer);
      if (!state.ok) return state;
      if (state.value !== "unknown") return ok({ kind: state.value });
      const named = await tried("authentication", store.keyByHash(sha256(bearer)));
      if (!named) return retryLater(OUTAGE_WAIT_SECONDS);
      return ok(named.value ? { kind: named.value.role, name: named.value.name } : { kind: "unknown" });
    },
    signIns: async (secret) => new (await import("./sign-ins.js")).SignIns(store.signIns, secret, connected, now),
    async health() {
      const storeWritable = (await tried("writing to the store", store.probeWrite())) !== undefined;
      const { storedChecks } = await import("../admin/store-checks.js");
      const ids = connected.flatMap((each) => each?.id ?? []);
      const stored = storeWritable ? await tried("reading the store", storedChecks(store, ids, now())) : undefined;
      return { storeWritable: stored !== undefined, workspaces: workspaces.health(), checks: stored?.value ?? [] };
    },
    async close() {
      clearInterval(timer);
      await workspaces.close();
      await pruning;
      await store.close();
    },
  };
}

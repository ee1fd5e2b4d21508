import { LRUCache } from "lru-cache";
import type { Observer } from "../domain/observer.js";
import type { PersonalToken, Urgency, Workspace } from "../domain/platform.js";
import type { Receipt } from "../domain/run.js";
import type { Store } from "../domain/store.js";
import type { Zone } from "../domain/zone.js";
import { NAME_FRESH_MS, SeenChannels } from "./facts/seen-channels.js";
import { FileCache } from "./runs/file-cache.js";

/** Long enough for a check of several hundred threads to finish at Slack's pace. */
const CHECK_PROGRESS_MS = 600_000;

export interface Quotas {
  readsPerMinute: number;
  referencesPerMinute: number;
  nameLookupsPerMinute: number;
}

export interface GateOptions {
  workspace: Workspace;
  store: Store;
  observer: Observer;
  quotas: Quotas;
  /** How long a call waits for Slack, unless its run says otherwise. By default it does not. */
  maxWaitSeconds?: number;
  /** The search token that this person of this workspace has granted, if any. Only a search asks for it. */
  personalToken?(requester: string): Promise<PersonalToken | undefined>;
  now(): number;
}

/** What every call of one gate shares. docs/policy.md lists the remembered facts that can grant access. */
export interface GateContext extends Required<GateOptions> {
  /** Time zones by name, kept because each is costly to build. */
  zones: Map<string | undefined, Zone>;
  seenChannels: SeenChannels;
  files: FileCache;
  /** Recent member lists. Naming a channel's own member reveals nothing new, so it is not recorded as a directory read. */
  lastMembers: LRUCache<string, string[]>;
  /** The digests that content checks had fetched when they were cut short. */
  checkProgress: LRUCache<string, Receipt["items"]>;
  /** How many calls Slack has answered for each content check that has not ended yet. */
  checkCalls: LRUCache<string, number>;
}

/** The context of one call, whose every Slack call is made at `urgency`. */
export interface CallContext extends GateContext {
  urgency: Urgency;
}

export function createContext(options: GateOptions): GateContext {
  const { store, workspace, now, maxWaitSeconds = 0 } = options;
  return {
    ...options,
    maxWaitSeconds,
    personalToken: options.personalToken ?? (async () => undefined),
    zones: new Map(),
    seenChannels: new SeenChannels(store, workspace, now),
    files: new FileCache(now),
    lastMembers: new LRUCache({ maxSize: 100_000, sizeCalculation: (ids) => ids.length + 1, ttl: NAME_FRESH_MS }),
    checkProgress: new LRUCache({
      maxSize: 100_000,
      sizeCalculation: (digests) => Object.keys(digests).length + 1,
      ttl: CHECK_PROGRESS_MS,
    }),
    checkCalls: new LRUCache({ max: 1_000, ttl: CHECK_PROGRESS_MS }),
  };
}

export const atUrgency = (context: GateContext, urgency: Urgency): CallContext => ({
  ...context,
  urgency,
  workspace: context.workspace.withUrgency(urgency),
});

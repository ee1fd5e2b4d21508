import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { createContext } from "../../src/gate/context.js";
import { Ledger } from "../../src/gate/runs/ledger.js";

export const RUN = {
  id: "run_1",
  task: "t",
  requester: "ANA",
  origin: "C0HERE",
  originIsSource: true,
  destinations: [],
  expiresAtMs: 2_000,
};
export const STATE = { run: RUN, rules: DEFAULT_RULES, rulesVersion: 0, bindings: [] };
export const NO = { allow: false, rule: "not-in-source" };
export const LATER = { allow: false, rule: "rate-limited", retryAfterSeconds: 9 };

/** The judge's permission for a channel, which is public unless `traits` say otherwise, to go to Ana alone. */
export function allowed(id: string, traits = {}) {
  const source = { id, name: id, kind: "channel", private: false, shared: false, ...traits };
  const routes = [{ requester: { id: "ANA", standing: "member" }, allowedBy: ["direct"] }];
  return { allow: true, rule: "direct", source, live: source, routes };
}

/** A call with a real ledger, and a judge that allows everything. A test replaces the methods that it needs. */
export function standInCall(runChange = {}, stateChange = {}) {
  const written = { markers: [], receipts: [], grants: [], urlHashes: [], audit: [] };
  const noted = [];
  const store = {
    async record(_run, rows) {
      for (const [table, kept] of Object.entries(written)) kept.push(...rows[table]);
    },
  };
  const workspace = { id: "T1", withUrgency: () => workspace };
  const context = {
    ...createContext({ store, workspace, observer: { decision() {} }, now: () => 1_000 }),
    urgency: { priority: "publication", requester: "ANA" },
    seenChannels: {
      saveNames: async (seen) => noted.push(seen),
      saveCovered: async (_state, seen) => noted.push(seen),
    },
  };
  const run = { ...RUN, ...runChange };
  const ledger = new Ledger(context, run, "tool", run.origin);
  const judge = {
    destinations: [run.origin],
    facts: { seen: new Map() },
    decide: async ({ source }) => allowed(source),
    confirm: async (judgements) => judgements,
  };
  const state = { ...STATE, run, ...stateChange };
  const call = { context, state, run, rules: DEFAULT_RULES, judge, ledger, stoppedMeanwhile: async () => undefined };
  return { call, store, written, noted, record: () => ledger.commit().then(() => written) };
}

import { onTestFinished } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { openStore } from "../../src/store/index.js";
import { inProcess, type WorldOptions } from "../support/server.js";
import { sqlite } from "../support/stores.js";

/** The three calls of a turn. `begin` defaults to Dana in #general, which holds no guest. */
export function turns({ host, call }) {
  async function begin(args: object = {}) {
    const begun = await host("begin_turn", { requester: "U0DANA", origin: "C0GENERAL", text: "Hello", ...args });
    return {
      ...begun,
      ...begun.data,
      read: (tool: string, args: object = {}) => call({ role: "agent", key: begun.data.key }, tool, args),
      finish: async (text = "Done.") => (await host("finish_turn", { run: begun.data.run, text })).data,
    };
  }
  /** A whole turn, with what both calls gave. */
  async function turn(args: object = {}, answer?: string) {
    const begun = await begin(args);
    return { ...begun, text: undefined, ...(await begun.finish(answer)) };
  }
  const share = async ({ share, private_text: text }, args: object = {}) =>
    (await host("share_answer", { share, text, requester: "U0DANA", origin: "C0GENERAL", ...args })).data;
  return { begin, turn, share };
}

/** A server with turns, and the manager's hand on its store. */
export async function managed(options: WorldOptions = {}) {
  const server = await inProcess(options);
  const store = await openStore(server.env.READGATE_STORE);
  onTestFinished(() => store.close());
  let version = 0;
  return {
    ...server,
    ...turns(server),
    store,
    apply: (rules) => store.applyRules("T0ACME", { ...DEFAULT_RULES, ...rules }, version++, { by: "test", atMs: 0 }),
    rows: (sql: string) => sqlite.rows(server.env.READGATE_STORE, sql),
    /** The audit rows of one tool, as `source destination rule`. */
    audited: (name: string) =>
      server.decisions
        .filter(({ tool }) => tool === name)
        .map((row) => `${row.source ?? "-"} ${row.destination} ${row.rule}`),
    /** The Slack methods that `work` calls. */
    async calledBy(work: () => Promise<unknown>) {
      server.sandbox.calls.length = 0;
      await work();
      return server.methods();
    },
  };
}

export const fetches = (methods: string[]) =>
  methods.filter((method) => /history|replies|files|pins|download/.test(method));

export const shown = (messages: object[]) => JSON.stringify(messages);

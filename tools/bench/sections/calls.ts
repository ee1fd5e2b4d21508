import { join } from "node:path";
import { METHODS } from "../../../src/slack/api.js";
import { table } from "../measure.js";
import { readgate } from "../readgate.js";
import { staged } from "../stage.js";
import { addThread, company, DM, PUBLIC } from "../workspace.js";

const COLUMNS = [
  "users.info",
  "users.conversations",
  "conversations.info",
  "conversations.members",
  "conversations.replies",
] as const;

/** The calls a minute that each method's tier promises. */
const PER_MINUTE = new Map<string, number>(COLUMNS.map((method) => [method, METHODS[method].perMinute]));

const CASES = [
  { name: "Asked in the thread's channel", origin: PUBLIC, account: false },
  { name: "Asked elsewhere", origin: DM, account: false },
  { name: "Asked elsewhere, with a read account", origin: DM, account: true },
];

export function calls(): Promise<string> {
  const workspace = company();
  const thread = addThread(workspace, PUBLIC);
  return staged(workspace, 0, async (stage) => {
    const { sandbox } = stage;

    /** How often `work` calls each method, in the order of `PER_MINUTE`. */
    async function counted(work: () => Promise<unknown>): Promise<number[]> {
      sandbox.calls.length = 0;
      await work();
      const other = sandbox.calls.find(({ method }) => !PER_MINUTE.has(method));
      if (other) throw new Error(`A read called ${other.method}, which has no column.`);
      return [...PER_MINUTE.keys()].map((name) => sandbox.calls.filter(({ method }) => method === name).length);
    }

    const store = { READGATE_STORE: join(stage.folder(), "readgate.db") };
    const fresh = await readgate(stage, store);
    const unnamed = await counted(() => fresh.thread(thread));
    const rows: string[][] = [];
    for (const { name, origin, account } of CASES) {
      for (const seconds of ["0", "30"]) {
        const credentials = account && { READGATE_READ_ACCOUNT: "READ_TOKEN", READ_TOKEN: sandbox.accountToken };
        const env = { ...store, ...credentials, READGATE_CHANNEL_FACTS_SECONDS: seconds };
        const server = await readgate(stage, env, origin);
        // At 0 a new process's first read is counted, to show that it looks up no name again.
        if (seconds !== "0") await server.thread(thread);
        const counts = await counted(() => server.thread(thread));
        rows.push([name, seconds, ...counts.map(String)]);
        await server.client.close();
      }
    }
    rows.push(["Asked elsewhere, no author known yet", "0", ...unnamed.map(String)]);
    const methods = [...PER_MINUTE].map(([method, most]) => `\`${method}\` (${most})`);
    return table(["Thread read", "Facts kept, s", ...methods], rows);
  });
}

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Server, Stage, ThreadReader } from "./stage.js";
import { DM, REQUESTER } from "./workspace.js";

/** `BENCH_MAIN` names another build of the command, to compare two versions on the same data. */
export const MAIN = process.env.BENCH_MAIN ?? fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export const HOST = { "readgate/host": true };

type Env = Record<string, string>;

/** Default settings on a new SQLite store, except that a requester's quotas are out of the way. */
function start(stage: Stage, flags: string[], env: Env, main = MAIN): Promise<Server> {
  return stage.start(process.execPath, [main, "stdio", ...flags], {
    SLACK_BOT_TOKEN: stage.sandbox.botToken,
    READGATE_SLACK_API_URL: stage.sandbox.apiUrl,
    READGATE_STORE: join(stage.folder(), "readgate.db"),
    READGATE_READS_PER_MINUTE: "1000000",
    READGATE_REFERENCES_PER_MINUTE: "1000000",
    ...env,
  });
}

/** As a stock MCP host starts it: the agent's tools, on one run. */
export async function readgate(stage: Stage, env: Env = {}, origin = DM, main = MAIN): Promise<ThreadReader> {
  const server = await start(stage, ["--requester", REQUESTER, "--origin", origin, "--scope", "workspace"], env, main);
  return {
    ...server,
    thread: async ({ channel, ts }) => (await server.call("slack_thread", { channel, ts })).text,
    history: async (channel) => (await server.call("slack_history", { channel })).text,
  };
}

export const readgateHost = (stage: Stage, env: Env = {}): Promise<Server> => start(stage, ["--host"], env);

/** A run on a new task, in the requester's DM. */
export async function openRun(host: Server): Promise<Record<string, unknown>> {
  const request = { requester: REQUESTER, origin: DM, task: randomUUID(), scope: "workspace" };
  return (await host.call("open_run", request, HOST)).data;
}

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { openService } from "../../../src/app/service.js";
import { readSettings } from "../../../src/app/settings.js";
import { DAY_MS } from "../../../src/domain/dates.js";
import type { Sandbox } from "../../../src/sandbox/index.js";
import { Records } from "../../../src/signin/records.js";
import { serveWithSignIn } from "../../sign-in.js";
import { figure, interleaved, table } from "../measure.js";
import { checkHolds, staged } from "../stage.js";
import { addThread, company, PUBLIC, REQUESTER } from "../workspace.js";

const PEOPLE = 5_000;
const SETTINGS = {
  READGATE_PUBLIC_URL: "https://readgate.example",
  READGATE_SECRET: randomUUID(),
  READGATE_HOST_KEY: randomUUID(),
  READGATE_READS_PER_MINUTE: "1000000",
};

/** Stores what a sign-in leaves for each person, with the server's own code. Returns each person's access token. */
async function signEveryoneIn({ botToken, apiUrl, workspace }: Sandbox, store: string): Promise<Map<string, string>> {
  const env = { SLACK_BOT_TOKEN: botToken, READGATE_SLACK_API_URL: apiUrl, READGATE_STORE: store };
  const service = await openService(readSettings(env));
  const signIns = await service.signIns(SETTINGS.READGATE_SECRET);
  const expiresAtMs = Date.now() + DAY_MS;
  const tokens = new Map<string, string>();
  for (const person of workspace.users.keys()) {
    const account = { workspace: workspace.team.id, person };
    const signIn = await signIns.begin({
      ...account,
      client: "Claude",
      hostname: "claude.ai",
      private: false,
      expiresAtMs,
    });
    await signIns.grantSearch(account, `xoxp-${randomUUID()}`);
    const token = `rga_${randomUUID()}`;
    for (const kind of ["Grant", "RefreshToken", "AccessToken"])
      await new Records(signIns, SETTINGS.READGATE_PUBLIC_URL, kind).save(token, account, expiresAtMs, signIn?.id);
    tokens.set(person, token);
  }
  await service.close();
  return tokens;
}

/** One person reads a thread over MCP, with their access token and with a run's key, taking turns on one server. */
export function signIn(): Promise<string> {
  const workspace = company(PEOPLE);
  const { channel, ts, texts } = addThread(workspace, PUBLIC);
  return staged(workspace, 0, async ({ sandbox, folder }) => {
    const store = join(folder(), "readgate.db");
    const tokens = await signEveryoneIn(sandbox, store);
    const server = await serveWithSignIn(sandbox, store, SETTINGS);
    async function call(bearer: string | undefined, name: string, args: object) {
      const accept = "application/json, text/event-stream";
      const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json", accept };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
      const answer = await (await fetch(`${server.url}/mcp`, { method: "POST", headers, body })).json();
      return (answer as { result: { content: [{ text: string }]; structuredContent: { key: string } } }).result;
    }
    try {
      const run = { requester: REQUESTER, origin: "direct", scope: "workspace" };
      const { key } = (await call(SETTINGS.READGATE_HOST_KEY, "open_run", run)).structuredContent;
      const reads = [tokens.get(REQUESTER), key].map((bearer) => () => call(bearer, "slack_thread", { channel, ts }));
      const timesMs = await interleaved(reads, { warmUps: 100, samples: 300 });
      const rows: string[][] = [];
      for (const [at, read] of reads.entries()) {
        sandbox.calls.length = 0;
        checkHolds((await read()).content[0].text, texts);
        rows.push([
          at === 0 ? "Signed in" : "With a run's key",
          String(sandbox.calls.length),
          figure(timesMs[at], "ms"),
        ]);
      }
      return table([`A thread, with ${figure(tokens.size)} accounts signed in`, "Slack calls", "Time"], rows);
    } finally {
      await server.stop();
    }
  });
}

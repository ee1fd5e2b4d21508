import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SAMPLE } from "../sandbox/index.js";
import { SANDBOX_APP } from "../sandbox/oauth.js";
import { startTrial } from "../sandbox/trial.js";
import { runServe } from "./serve.js";
import { print } from "./terminal.js";

/** A server with sign-in, on a sandbox and a store of its own. Nothing of the caller's settings is used. */
export async function runDemoSignIn(port = 7323): Promise<void> {
  const sandbox = await startTrial({});
  const folder = await mkdtemp(join(tmpdir(), "readgate-demo-"));
  const url = `http://127.0.0.1:${port || (await freePort())}`;
  const env = {
    ...SANDBOX_APP,
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: join(folder, "demo.db"),
    READGATE_PUBLIC_URL: url,
    READGATE_SECRET: randomBytes(32).toString("hex"),
  };
  try {
    await runServe({ port: Number(new URL(url).port || 80), bind: "127.0.0.1" }, env, () =>
      print(
        "The real server is running, on a stand-in for Slack with invented people. Add this address to an AI app on this machine:",
        "",
        `  ${url}/mcp`,
        "",
        `  Claude Code:  claude mcp add --transport http slack ${url}/mcp && claude mcp login slack`,
        `  Codex:        codex mcp add slack --url ${url}/mcp`,
        "",
        `Sign in as Dana, and ask it to sum up ${SAMPLE.thread.link}`,
        `It can read ${SAMPLE.secret.link} only if you tick the box for private conversations.`,
        `Your sign-ins are at ${url}/connect. Stop with Ctrl-C.`,
      ),
    );
  } finally {
    await sandbox.close();
    await rm(folder, { recursive: true, force: true });
  }
}

/** The server must know its address before it listens. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

// Each demo runs the real server on a sandbox and a store of its own. Nothing of the caller's settings is used.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { type Command, Option } from "commander";
import { openLog } from "../../app/log.js";
import { openService } from "../../app/service.js";
import { readSettings } from "../../app/settings.js";
import { companyWorkspace } from "../../sandbox/company.js";
import { SAMPLE, startSandbox } from "../../sandbox/index.js";
import { SANDBOX_APP } from "../../sandbox/oauth.js";
import { startTrial } from "../../sandbox/trial.js";
import { tour } from "../demo/tour.js";
import { playWeek, weekStartMs } from "../demo/week.js";
import { withInstallation } from "../manager.js";
import { example, parsePort } from "../options.js";
import { withTemporaryStore } from "../temporary-store.js";
import { print, untilStopped } from "../terminal.js";

async function demoTour(): Promise<void> {
  await withTemporaryStore(await startSandbox(), async (env) => {
    const { callTool, close } = await openService(readSettings(env));
    print("The real server, on a stand-in for Slack with invented people.");
    await tour(callTool).finally(close);
  });
}

async function demoConsole(port?: number): Promise<void> {
  const { runConsole } = await import("./console.js");
  const stopped = untilStopped();
  let shiftMs = weekStartMs() - Date.now();
  const clock = {
    now: (): number => Date.now() + shiftMs,
    set(atMs: number): void {
      shiftMs = Math.round(atMs) - Date.now();
    },
  };
  const slack = companyWorkspace();
  const sandbox = await startSandbox({ workspace: slack, limits: "sliding", now: clock.now, maxCalls: 0 });
  await withTemporaryStore(sandbox, async (own) => {
    const env = { ...own, READGATE_MAX_WAIT_SECONDS: "0" };
    print("Playing a week of an invented company through the real server, on a stand-in for Slack…");
    const { callTool, close, ...service } = await openService(readSettings(env), openLog("error"), clock.now);
    const signIns = await service.signIns(randomUUID());
    await withInstallation((installation) => playWeek({ slack, callTool, signIns, installation, clock }), env).finally(
      close,
    );
    shiftMs = 0;
    await withInstallation((installation) => runConsole(installation, { port, by: "demo-manager" }, stopped), env);
  });
}

/** The server must know its address before it listens. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function demoSignIn(wantedPort = 7323): Promise<void> {
  const { runServe } = await import("./serve.js");
  const port = wantedPort || (await freePort());
  const url = `http://127.0.0.1:${port}`;
  const signIn = { ...SANDBOX_APP, READGATE_PUBLIC_URL: url, READGATE_SECRET: randomBytes(32).toString("hex") };
  const announce = (): void =>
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
    );
  await withTemporaryStore(await startTrial({}), (env) =>
    runServe({ port, bind: "127.0.0.1" }, { ...env, ...signIn }, announce),
  );
}

export function declare(command: Command): void {
  command
    .option("--console", "open the manager's web pages on a week of sample activity")
    .addOption(
      new Option("--sign-in", "serve an address that an AI app on this machine can sign in to").conflicts("console"),
    )
    .option("--port <number>", "the port (default: a free one for the console, 7323 for sign-in)", parsePort)
    .addHelpText("after", example("readgate demo", "readgate demo --console", "readgate demo --sign-in"))
    .action(({ console, signIn, port }: { console?: boolean; signIn?: boolean; port?: number }) => {
      if (signIn) return demoSignIn(port);
      return console || port !== undefined ? demoConsole(port) : demoTour();
    });
}

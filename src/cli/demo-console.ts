import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openLog } from "../app/log.js";
import { openService } from "../app/service.js";
import { readSettings } from "../app/settings.js";
import { companyWorkspace } from "../sandbox/company.js";
import { startSandbox } from "../sandbox/index.js";
import { runConsole } from "./console.js";
import { playWeek, weekStartMs } from "./demo-week.js";
import { withInstallation } from "./manager/installation.js";
import { untilStopped } from "./options.js";
import { print } from "./terminal.js";

/** The console on a sandbox and a store of its own. Nothing of the caller's settings is used. */
export async function runDemoConsole(port: number | undefined): Promise<void> {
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
  const folder = await mkdtemp(join(tmpdir(), "readgate-demo-"));
  try {
    const env = {
      SLACK_BOT_TOKEN: sandbox.botToken,
      READGATE_SLACK_API_URL: sandbox.apiUrl,
      READGATE_STORE: join(folder, "demo.db"),
      READGATE_MAX_WAIT_SECONDS: "0",
    };
    print("Playing a week of an invented company through the real server, on a stand-in for Slack…");
    const { callTool, close, ...service } = await openService(readSettings(env), openLog("error"), clock.now);
    const signIns = await service.signIns(randomUUID());
    await withInstallation(env, (installation) => playWeek({ slack, callTool, signIns, installation, clock })).finally(
      close,
    );
    shiftMs = 0;
    await runConsole({ port, by: "demo-manager" }, env, stopped);
  } finally {
    await sandbox.close();
    await rm(folder, { recursive: true, force: true });
  }
}

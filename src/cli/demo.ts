import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openService } from "../app/service.js";
import { readSettings } from "../app/settings.js";
import type { CallTool } from "../catalog/catalog.js";
import { SAMPLE, startSandbox } from "../sandbox/index.js";
import { print } from "./terminal.js";

type Result = Awaited<ReturnType<CallTool>>;

const textOf = (result: Result): string => (result.ok ? result.value.parts.join("\n") : result.error.message);

const show = (step: string, result: Result): void => print(`   ${step}`, textOf(result).replace(/^/gm, "     │ "));

/** Plays the host. All that stands behind a bar is the server's own answer. */
async function tour(callTool: CallTool): Promise<void> {
  const host = (tool: string, args: object): Promise<Result> => callTool({ role: "host" }, tool, args);

  async function ask(title: string, origin: string, text: string): Promise<Record<string, unknown>> {
    print("", title, `   "${text}"`);
    const result = await host("open_run", { requester: "U0DANA", origin, task: title });
    const opened = (result.ok && result.value.data) || {};
    show("resolve_references", await host("resolve_references", { run: opened.run, text }));
    return opened;
  }

  await ask("1. Dana asks in #general about a thread in #frontend.", "C0GENERAL", `Sum up ${SAMPLE.thread.link}`);

  const { key } = await ask(
    "2. A guest has planted a link in a thread. Dana asks in her DM.",
    "D0DANA",
    `Sum up ${SAMPLE.planted.link}`,
  );
  const followed = await callTool({ role: "agent", key: String(key) }, "slack_thread", { link: SAMPLE.secret.link });
  show("The model obeys, and calls slack_thread on the planted link", followed);

  const question = `Sum up ${SAMPLE.secret.link}`;
  await ask("3. Dana asks in #general about a private thread that she can read.", "C0GENERAL", question);
  const { run } = await ask("4. She asks the same in her DM.", "D0DANA", question);

  print("", "5. The host asks where that answer may go.");
  show("check_publication to her DM", await host("check_publication", { run, destination: "D0DANA" }));
  show("check_publication to #general", await host("check_publication", { run, destination: "C0GENERAL" }));
}

export async function runDemo(): Promise<void> {
  const sandbox = await startSandbox();
  const folder = await mkdtemp(join(tmpdir(), "readgate-demo-"));
  try {
    const settings = readSettings({
      SLACK_BOT_TOKEN: sandbox.botToken,
      READGATE_SLACK_API_URL: sandbox.apiUrl,
      READGATE_STORE: join(folder, "demo.db"),
    });
    const { callTool, close } = await openService(settings);
    print("The real server, on a stand-in for Slack with invented people.");
    await tour(callTool).finally(close);
  } finally {
    await sandbox.close();
    await rm(folder, { recursive: true, force: true });
  }
}

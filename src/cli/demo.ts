import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SAMPLE, startSandbox } from "../sandbox/index.js";
import { HOST_META, RUN_META } from "../transport/connection.js";
import { type McpClient, startClient } from "../transport/mcp.js";
import { print } from "./terminal.js";

type Result = Awaited<ReturnType<McpClient["call"]>>;

const textOf = ({ content }: Result): string =>
  content.map((part) => (part.type === "text" ? part.text : "")).join("\n");

const show = (step: string, result: Result): void => print(`   ${step}`, textOf(result).replace(/^/gm, "     │ "));

/** Plays the host. All that stands behind a bar is the server's own answer. */
async function tour(client: McpClient): Promise<void> {
  const host = (tool: string, args: Record<string, unknown>): Promise<Result> =>
    client.call(tool, args, { [HOST_META]: true });

  async function ask(title: string, origin: string, text: string): Promise<Record<string, unknown>> {
    print("", title, `   "${text}"`);
    const opened = (await host("open_run", { requester: "U0DANA", origin, task: title })).structuredContent ?? {};
    show("resolve_references", await host("resolve_references", { run: opened.run, text }));
    return opened;
  }

  await ask("1. Dana asks in #general about a thread in #frontend.", "C0GENERAL", `Sum up ${SAMPLE.thread.link}`);

  const { key } = await ask(
    "2. A guest has planted a link in a thread. Dana asks in her DM.",
    "D0DANA",
    `Sum up ${SAMPLE.planted.link}`,
  );
  const followed = await client.call("slack_thread", { link: SAMPLE.secret.link }, { [RUN_META]: key });
  show("The model obeys, and calls slack_thread on the planted link", followed);

  const question = `Sum up ${SAMPLE.secret.link}`;
  await ask("3. Dana asks in #general about a private thread that she can read.", "C0GENERAL", question);
  const { run } = await ask("4. She asks the same in her DM.", "D0DANA", question);

  print("", "5. The host asks where that answer may go.");
  show("check_publication to her DM", await host("check_publication", { run, destination: "D0DANA" }));
  show("check_publication to #general", await host("check_publication", { run, destination: "C0GENERAL" }));
}

/** `command` is this program's own entry, which the demo starts as the server. */
export async function runDemo(command: string): Promise<void> {
  const sandbox = await startSandbox();
  const folder = await mkdtemp(join(tmpdir(), "readgate-demo-"));
  try {
    const client = await startClient(process.execPath, [command, "stdio", "--host"], {
      SLACK_BOT_TOKEN: sandbox.botToken,
      READGATE_SLACK_API_URL: sandbox.apiUrl,
      READGATE_STORE: join(folder, "demo.db"),
    });
    print("The real server, over MCP, on a stand-in for Slack with invented people.");
    await tour(client).finally(() => client.close());
  } finally {
    await sandbox.close();
    await rm(folder, { recursive: true, force: true });
  }
}

// A scripted agent: it makes one call, and follows the cursor until it has what it wants or its calls run out.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { openLog } from "../../../src/app/log.js";
import { openService } from "../../../src/app/service.js";
import { readSettings } from "../../../src/app/settings.js";
import type { CallTool } from "../../../src/catalog/catalog.js";
import { startSandbox, type Workspace } from "../../../src/sandbox/index.js";
import { DM, REQUESTER } from "../workspace.js";

const MINUTE_MS = 60_000;

export interface Task {
  tool: string;
  args: object;
  /** The results must hold every one of these. A function judges all the pages together. */
  wanted: (string | RegExp | ((pages: string[]) => boolean))[];
  /** And none of these. */
  unwanted?: string[];
}

export interface Limits {
  withIndex: boolean;
  toolCalls: number;
  slackCalls?: number;
  tokens?: number;
}

export interface Attempt {
  found: boolean;
  /** Found, and within the job's limits. */
  passed: boolean;
  toolCalls: number;
  tokens: number;
  slackCalls: number;
}

export interface Desk {
  attempt(task: Task, limits: Limits): Promise<Attempt>;
  close(): Promise<void>;
}

export async function openDesk(workspace: Workspace): Promise<Desk> {
  let skippedMs = 0;
  const sandbox = await startSandbox({ workspace, limits: "sliding", now: () => performance.now() + skippedMs });
  const folder = mkdtempSync(join(tmpdir(), "readgate-jobs-"));

  /** A new server on a new store, which knows no names, in a minute in which nobody has used Slack. */
  async function onNewServer(task: Task, limits: Limits): Promise<Attempt> {
    skippedMs += 2 * MINUTE_MS;
    const settings = readSettings({
      SLACK_BOT_TOKEN: sandbox.botToken,
      READGATE_SLACK_API_URL: sandbox.apiUrl,
      READGATE_STORE: join(folder, `${skippedMs}.db`),
    });
    const service = await openService(settings, openLog("error"));
    return attempt(service.callTool, task, limits).finally(() => service.close());
  }

  async function attempt(
    call: CallTool,
    { tool, args, wanted, unwanted = [] }: Task,
    limits: Limits,
  ): Promise<Attempt> {
    const token = limits.withIndex && { action_token: workspace.index.mintActionToken(REQUESTER, DM) };
    const run = { requester: REQUESTER, origin: DM, task: "job", scope: "workspace", ...token };
    const opened = await call({ role: "host" }, "open_run", run);
    if (!opened.ok) throw new Error(opened.error.message);
    const agent = { role: "agent", key: String(opened.value.data?.key) } as const;
    sandbox.calls.length = 0;
    const texts: string[] = [];
    const holds = (each: Task["wanted"][number]): boolean =>
      typeof each === "function"
        ? each(texts)
        : texts.some((text) => (typeof each === "string" ? text.includes(each) : each.test(text)));
    const hasAll = (): boolean => wanted.every(holds) && !unwanted.some(holds);
    let cursor: string | undefined;
    do {
      const result = await call(agent, tool, { ...args, cursor });
      const text = result.ok ? result.value.parts.join("\n") : result.error.message;
      texts.push(text);
      cursor = /cursor ([\w-]+)$/.exec(text)?.[1];
    } while (cursor && !hasAll() && texts.length < limits.toolCalls);

    const [tokens, slackCalls] = [countTokens(texts.join("\n")), sandbox.calls.length];
    const passed = hasAll() && tokens <= (limits.tokens ?? tokens) && slackCalls <= (limits.slackCalls ?? slackCalls);
    return { found: hasAll(), passed, toolCalls: texts.length, tokens, slackCalls };
  }

  return {
    attempt: onNewServer,
    async close() {
      await sandbox.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

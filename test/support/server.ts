import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { openService } from "../../src/app/service.js";
import { readSettings } from "../../src/app/settings.js";
import { type SandboxOptions, startSandbox } from "../../src/sandbox/index.js";
import { sqlite } from "./stores.js";

/** The built command. `npm test` builds it first. */
export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export type WorldOptions = SandboxOptions & { env?: Record<string, string>; withAccount?: boolean };

/** A sandbox, a fresh store and the variables that point a server at them. Quotas and waits are out of the way. */
export async function world(options: WorldOptions = {}) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  const env = {
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: options.env?.READGATE_STORE ?? (await sqlite.fresh()),
    READGATE_READS_PER_MINUTE: "100000",
    READGATE_REFERENCES_PER_MINUTE: "100000",
    READGATE_MAX_WAIT_SECONDS: "0",
    ...(options.withAccount && { READGATE_READ_ACCOUNT: "SLACK_READ_TOKEN", SLACK_READ_TOKEN: sandbox.accountToken }),
    ...options.env,
  };
  return { sandbox, data: sandbox.workspace, env, methods: () => sandbox.calls.map(({ method }) => method) };
}

/**
 * Drives `call(caller, tool, args)`, which answers `{text, parts, data?, images?, error?, retryAfter?}`.
 * `open` defaults to Dana in her DM, on a new task.
 */
export function driver(call) {
  const host = (tool: string, args: object) => call({ role: "host" }, tool, args);
  async function open(args: object = {}) {
    const opened = await host("open_run", {
      requester: "U0DANA",
      origin: "D0DANA",
      task: crypto.randomUUID(),
      ...args,
    });
    if (opened.error) throw new Error(opened.text);
    const { run, key } = opened.data;
    return {
      run,
      key,
      read: (tool: string, args: object = {}) => call({ role: "agent", key }, tool, args),
      resolve: (text: string) => host("resolve_references", { run, text }),
      publish: async (destination: string, text?: string) =>
        (await host("check_publication", { run, destination, text })).data,
      sources: async () => (await host("check_sources", { run })).data,
      close: () => host("close_run", { run }),
    };
  }
  return { call, host, open };
}

export const catalogDriver = (callTool) =>
  driver(async (caller, tool, args) => {
    const outcome = await callTool(caller, tool, args);
    if (outcome.ok) return { ...outcome.value, text: outcome.value.parts.join("\n") };
    const { code, message, retryAfterSeconds } = outcome.error;
    return { text: message, parts: [message], error: code, retryAfter: retryAfterSeconds };
  });

/** The real catalog, gate, store and Slack client in this process. A bug in them fails the test unless it takes `errors`. */
export async function inProcess(options: WorldOptions = {}) {
  const setting = await world(options);
  const decisions = [];
  const errors = [];
  const service = await openService(readSettings(setting.env), {
    decision: (entry) => decisions.push(entry),
    error: (_during, cause) => errors.push(cause),
    toolCall() {},
    slackCall() {},
    warn() {},
  });
  onTestFinished(async () => {
    await service.close();
    if (errors.length > 0) throw errors[0];
  });
  setting.sandbox.calls.length = 0;
  return { ...setting, ...catalogDriver(service.callTool), decisions, errors, rule: () => decisions.at(-1)?.rule };
}

/** The built command, through a real MCP client. */
export async function overStdio(env: Record<string, string>, flags = ["--host"]) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [MAIN, "stdio", ...flags],
    env,
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const drive = driver(async (caller, name, args) => {
    const _meta = caller.role === "host" ? { "readgate/host": true } : { "readgate/run": caller.key };
    const result = await client.callTool({ name, arguments: args, _meta });
    const parts = result.content.filter(({ type }) => type === "text").map(({ text }) => text);
    return {
      text: parts.join("\n"),
      parts,
      data: result.structuredContent,
      images: result.content.filter(({ type }) => type === "image"),
      error: result._meta?.["readgate/error"],
      retryAfter: result._meta?.["readgate/retry_after"],
    };
  });
  return { ...drive, client, pid: transport.pid, stderr: () => stderr };
}

const insideFence = (text: string): string[] =>
  /^\[quote (\w{8})\]\n(.*?)\n?^\[\/quote \1\]$/ms.exec(text)?.[2].split("\n").filter(Boolean) ?? [];

/** The first line inside the fence. In a block of one conversation, it is that conversation's name. */
export const titleIn = (text: string) => insideFence(text)[0];

/** The lines between a block's tags, less the name that heads a block of messages or a file. */
export const fenced = (text: string): string[] =>
  insideFence(text).slice(/^(History|Thread|Message|Reply|File|Referenced)\b/.test(text) ? 1 : 0);

export const cursorIn = (text: string) => /cursor ([\w-]+)$/.exec(text)?.[1];

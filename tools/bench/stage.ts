import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { type Sandbox, startSandbox, type Workspace } from "../../src/sandbox/index.js";
import type { Thread } from "./workspace.js";

/** Not the temporary folder: that may be in memory, where a durable write costs nothing. */
const SCRATCH = fileURLToPath(new URL("../../reports/", import.meta.url));
const MS_PER_TICK = 10;
const CALL_TIMEOUT_MS = 120_000;

/** An MCP server's process, behind the SDK's client. */
export interface Server {
  client: Client;
  /** Rejects when the tool fails. */
  call(tool: string, args: object, meta?: Record<string, unknown>): Promise<{ text: string; data: Data }>;
  peakMegabytes(): number;
  /** The processor time that all its threads have used so far. */
  cpuMs(): number;
}

type Data = Record<string, unknown>;

export interface ThreadReader extends Server {
  thread(thread: Pick<Thread, "channel" | "ts">): Promise<string>;
  /** The newest 50 messages. */
  history(channel: string): Promise<string>;
}

/** One sandbox, and the servers and folders that go when it does. */
export interface Stage {
  sandbox: Sandbox;
  folder(): string;
  start(command: string, args: string[], env: Record<string, string>): Promise<Server>;
}

function serverOf(client: Client, pid: number | null): Server {
  return {
    client,
    async call(name, args, _meta) {
      const request = { name, arguments: { ...args }, _meta };
      const answer = await client.callTool(request, undefined, { timeout: CALL_TIMEOUT_MS });
      const { content, isError, structuredContent = {} } = CallToolResultSchema.parse(answer);
      const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
      if (isError) throw new Error(`${name} failed: ${text}`);
      return { text, data: structuredContent };
    },
    cpuMs() {
      const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
      return (Number(user) + Number(system)) * MS_PER_TICK;
    },
    peakMegabytes: () =>
      (Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6,
  };
}

export async function staged<T>(
  workspace: Workspace,
  latencyMs: number,
  use: (stage: Stage) => Promise<T>,
): Promise<T> {
  const sandbox = await startSandbox({ workspace, latencyMs });
  mkdirSync(SCRATCH, { recursive: true });
  const root = mkdtempSync(join(SCRATCH, "bench-"));
  const clients: Client[] = [];
  try {
    return await use({
      sandbox,
      folder: () => mkdtempSync(join(root, "server-")),
      async start(command, args, env) {
        const client = new Client({ name: "bench", version: "1" });
        clients.push(client);
        const transport = new StdioClientTransport({ command, args, env, cwd: root, stderr: "pipe" });
        let log = "";
        transport.stderr?.on("data", (chunk) => {
          log = `${log}${chunk}`.slice(-2000);
        });
        await client.connect(transport, { timeout: CALL_TIMEOUT_MS }).catch((cause) => {
          throw new Error(`${command} did not start: ${log}`, { cause });
        });
        return serverOf(client, transport.pid);
      },
    });
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    await sandbox.close();
    rmSync(root, { recursive: true, force: true });
  }
}

/** Fast counts for nothing unless the answer is whole. Punctuation is not compared, since one peer strips some. */
export function checkHolds(answer: string, texts: string[]): void {
  const letters = (text: string): string => text.replace(/[^a-z]/gi, "");
  const held = letters(answer);
  // By line, since one peer writes a line break as `\n`.
  const missing = texts.flatMap((text) => text.split("\n")).find((text) => !held.includes(letters(text)));
  if (missing) throw new Error(`The answer lacks "${missing}". It begins: ${answer.slice(0, 500)}`);
}

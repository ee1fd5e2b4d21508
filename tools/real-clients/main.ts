// Started by ./run. Each app gets a new HOME, and a stand-in for its model that refuses every request.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener, request } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { toolsFor } from "../../src/catalog/all-tools.js";
import { print } from "../../src/cli/terminal.js";
import { startSandbox } from "../../src/sandbox/index.js";
import { serveWithSignIn, throughConsent } from "../sign-in.js";

const DEADLINE_MS = 45_000;
const TOOL_NAMES = toolsFor("agent").map(({ name }) => name);
const installed = (path: string): string => join(process.env.CLIENTS ?? "", "node_modules", path);
const CLAUDE = installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const CODEX = installed(".bin/codex");

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The MCP revision of each `tools/list` that was answered with every tool. */
const listings: string[] = [];
const publicUrl = await listen((incoming, outgoing) => {
  const { method, headers } = incoming;
  const passed = request(server.url + incoming.url, { method, headers }, async (answer) => {
    const body = await text(answer);
    if (TOOL_NAMES.every((name) => body.includes(`"name":"${name}"`)))
      listings.push(`${headers["mcp-protocol-version"]}`);
    outgoing.writeHead(answer.statusCode ?? 502, answer.headers).end(body);
  });
  incoming.pipe(passed.on("error", () => outgoing.destroy()));
});
const model = await listen((_incoming, outgoing) => outgoing.writeHead(400).end("{}"));
const scratch = mkdtempSync(join(tmpdir(), "readgate-clients-"));
const sandbox = await startSandbox();
const server = await serveWithSignIn(sandbox, join(scratch, "store.db"), { READGATE_PUBLIC_URL: publicUrl });
const url = `${publicUrl}/mcp`;

/** Runs an app on a terminal. When it prints an address to sign in at, this plays the person. Returns its output. */
async function run(home: string, ...command: string[]): Promise<string> {
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_API_KEY: "unused",
    BROWSER: "true",
  };
  const line = `stty cols 2000; ${command.map((word) => `'${word}'`).join(" ")}`;
  const child = spawn("script", ["-qec", line, "/dev/null"], { cwd: home, env, timeout: DEADLINE_MS });
  let [output, isSigningIn] = ["", false];
  child.stdout.on("data", async (chunk) => {
    output += chunk;
    const [address] = /http:[!-~]+\/oauth\/authorize[!-~]+(?=[^!-~])/.exec(output) ?? [];
    if (!address || isSigningIn) return;
    isSigningIn = true;
    await fetch(await throughConsent(address, "T0ACME U0DANA"));
  });
  await once(child, "close");
  return `$ ${command.join(" ")}\n${output}`;
}

// Only what the package ships of the plugin, since Claude Code copies a plugin's whole folder.
const plugin = join(scratch, "plugin");
for (const path of [".claude-plugin", "skills", "README.md", "LICENSE"])
  cpSync(path, join(plugin, path), { recursive: true });

const provider = `model_providers.local={name="local",base_url="${model}",wire_api="responses"}`;
const APPS: Record<string, string[][]> = {
  "Claude Code": [
    [CLAUDE, "mcp", "add", "--transport", "http", "slack", url],
    [CLAUDE, "mcp", "login", "--no-browser", "slack"],
    [CLAUDE, "mcp", "list"],
  ],
  "Claude Code, with the plugin": [
    [CLAUDE, "plugin", "validate", plugin],
    [CLAUDE, "plugin", "marketplace", "add", plugin],
    [CLAUDE, "plugin", "install", "readgate@readgate", "--config", `url=${url}`],
    [CLAUDE, "mcp", "login", "--no-browser", "plugin:readgate:slack"],
    [CLAUDE, "mcp", "list"],
  ],
  Codex: [
    [CODEX, "mcp", "add", "slack", "--url", url],
    [
      CODEX,
      "exec",
      "--skip-git-repo-check",
      "-c",
      'model_provider="local"',
      "-c",
      provider,
      "-c",
      "mcp_servers.slack.required=true",
      "Hello",
    ],
  ],
};

try {
  for (const [app, commands] of Object.entries(APPS)) {
    const home = mkdtempSync(join(scratch, "home-"));
    const outputs: string[] = [];
    for (const command of commands) outputs.push(await run(home, ...command));
    const [revision] = listings.splice(0);
    if (!revision || process.env.VERBOSE) print(...outputs);
    print(`${app}: ${revision ? `signed in, and listed ${TOOL_NAMES.length} tools over MCP ${revision}` : "FAILED"}`);
    if (!revision) process.exitCode = 1;
  }
} finally {
  await server.stop();
  await sandbox.close();
  rmSync(scratch, { recursive: true, force: true });
}

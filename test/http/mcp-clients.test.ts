import { execFile } from "node:child_process";
import { request } from "node:http";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client as ClientV2, StreamableHTTPClientTransport as HttpV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { toolsFor } from "../../src/catalog/all-tools.js";
import { REFUSAL } from "../../src/domain/failure.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { MAIN, world } from "../support/server.js";
import { HOST_KEY, listen, overHttp, replica, send } from "./support.js";

const INFO = { name: "test", version: "1" };
const CONFORMANCE = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url),
);

describe.each([
  ["v1", () => new Client(INFO), StreamableHTTPClientTransport, StdioClientTransport],
  ["v2", () => new ClientV2(INFO), HttpV2, StdioV2],
  ["2026-07-28", () => new ClientV2(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), HttpV2, StdioV2],
  ["negotiating v2", () => new ClientV2(INFO, { versionNegotiation: { mode: "auto" } }), HttpV2, StdioV2],
])("the %s client", (_name, newClient, Http, Stdio) => {
  const transports = {
    async HTTP(env) {
      const url = new URL("/mcp", (await replica(env)).url);
      return (key = HOST_KEY) => new Http(url, { requestInit: { headers: { authorization: `Bearer ${key}` } } });
    },
    stdio: async (env) => (key?: string) =>
      new Stdio({
        command: process.execPath,
        args: [MAIN, "stdio", ...(key ? [] : ["--host"])],
        env: { ...env, ...(key && { READGATE_RUN_KEY: key }) },
      }),
  };

  test.each(Object.keys(transports))("serves a host and its agent over %s", async (over) => {
    const transportFor = await transports[over]((await world()).env);
    async function connect(key?: string) {
      const client = newClient();
      await client.connect(transportFor(key));
      onTestFinished(() => client.close());
      // Once it has listed the tools, a client holds their results to their output schemas.
      return { client, names: (await client.listTools()).tools.map(({ name }) => name) };
    }
    const { client: host } = await connect();
    const asHost = (name, args) => host.callTool({ name, arguments: args, _meta: { "readgate/host": true } });
    const opened = await asHost("open_run", { requester: "U0DANA", origin: "C0GENERAL", task: "t" });
    const { run, key } = opened.structuredContent;
    const resolved = await asHost("resolve_references", { run, text: `${SAMPLE.thread.link} ${SAMPLE.secret.link}` });
    expect(resolved.content.map(({ text }) => text)).toEqual([expect.stringContaining("ship the cache"), REFUSAL]);

    const { client: agent, names } = await connect(key);
    expect(names).toEqual(toolsFor("agent").map(({ name }) => name));
    expect([(await agent.listResources()).resources, (await agent.listPrompts()).prompts]).toEqual([[], []]);
    const read = ({ link }) => agent.callTool({ name: "slack_thread", arguments: { link } });
    const { _meta, ...result } = await read(SAMPLE.thread);
    expect(result).toEqual({ content: [{ type: "text", text: expect.stringContaining("ship the cache") }] });
    expect(await read(SAMPLE.secret)).toMatchObject({ isError: true, _meta: { "readgate/error": "out_of_scope" } });
    await asHost("close_run", { run });
    expect(await read(SAMPLE.thread)).toMatchObject({ isError: true, _meta: { "readgate/error": "run_ended" } });
  });
});

test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])("a client of %s gets JSON", async (revision) => {
  const { url } = await overHttp();
  const params = { protocolVersion: revision, capabilities: {}, clientInfo: INFO };
  const body = { jsonrpc: "2.0", id: 1, method: "initialize", params };
  const { headers, json } = await send(`${url}/mcp`, { key: HOST_KEY, body });
  expect([headers["content-type"], json.result.protocolVersion]).toEqual(["application/json", revision]);
});

test.each(["server-initialize", "ping", "tools-list", "dns-rebinding-protection"])(
  "the conformance scenario %s passes",
  async (scenario) => {
    const { url, open } = await overHttp();
    const { key } = await open();
    // The suite sends no bearer. This adds one, and passes Host and Origin on as they came.
    const proxy = await listen((incoming, outgoing) => {
      const headers = { ...incoming.headers, authorization: `Bearer ${key}` };
      const upstream = request(`${url}/mcp`, { method: incoming.method, headers }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      );
      incoming.pipe(upstream.on("error", () => outgoing.destroy()));
    });
    const args = [CONFORMANCE, "server", "--url", `${proxy}/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    expect(stdout).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
  },
);

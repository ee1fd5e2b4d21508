import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { driver, MAIN, type WorldOptions, world } from "../support/server.js";

export const HOST_KEY = "host-key-0123456789abcdefghijklm";

interface Sent {
  key?: string;
  body?: unknown;
  method?: string;
  headers?: Record<string, string>;
}

/** One request on a connection of its own. Unlike `fetch`, it can set Host. A string or buffer is sent as it is. */
export function send(url: string, { key, body, method = body === undefined ? "GET" : "POST", headers }: Sent = {}) {
  return new Promise<{ status: number; headers: IncomingHttpHeaders; text: string; json }>((resolve, reject) => {
    const all = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...(key && { authorization: `Bearer ${key}` }),
      ...headers,
    };
    request(url, { method, headers: all, agent: false }, async (response) => {
      const answer = await text(response);
      const json = response.headers["content-type"]?.includes("json") ? JSON.parse(answer) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, text: answer, json });
    })
      .on("error", reject)
      .end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
}

/** The built `readgate serve` on a free port. It stops with the test. */
export async function replica(env: Record<string, string>, flags: string[] = []) {
  const child = spawn(process.execPath, [MAIN, "serve", "--port", "0", ...flags], {
    env: { READGATE_HOST_KEY: HOST_KEY, ...env },
  });
  const exited = once(child, "close").then(([code]) => code);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const [, listening] = /^Listening on (\S+)\n/m.exec(output) ?? [];
        if (listening) resolve(listening);
      });
    }
    exited.then(() => reject(new Error(output)));
  });
  const post = (key: string, tool: string, args?: object) =>
    send(`${url}/v1/tools`, { key, body: { tool, arguments: args } });
  const drive = driver(async (caller, tool, args) => {
    const { json } = await post(caller.key ?? HOST_KEY, tool, args);
    return json.error ? { text: json.error.message, error: json.error.code, retryAfter: json.error.retry_after } : json;
  });
  const metrics = async () => (await send(`${url}/metrics`, { key: HOST_KEY })).text;
  return { ...drive, url, post, metrics, child, exited, output: () => output };
}

export async function overHttp(options: WorldOptions = {}) {
  const setting = await world(options);
  const server = await replica(setting.env);
  setting.sandbox.calls.length = 0;
  return { ...setting, ...server };
}

/** Holds the sandbox's answers to `method` until `release`. */
export function hold(sandbox, method = "conversations.replies") {
  const held = { count: 0, release() {} };
  const released = new Promise<void>((resolve) => {
    held.release = resolve;
  });
  sandbox.inject({
    method,
    before() {
      held.count++;
      return released;
    },
  });
  onTestFinished(held.release);
  return held;
}

/** A server of the test's own, on loopback. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export const toolCall = (name: string, args: object = {}, _meta?: object) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name, arguments: args, _meta },
});

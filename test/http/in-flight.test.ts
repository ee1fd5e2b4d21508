import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { InFlight } from "../../src/transport/in-flight.js";
import { HOST_KEY, hold, overHttp, send, toolCall } from "./support.js";

const THREAD = { link: SAMPLE.thread.link };
const PATIENT = { timeout: 20_000 };
const ANSWERED = { status: 200, text: expect.stringContaining("Do we ship the cache today?") };

async function rawSocket(url: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  let received = "";
  socket.on("data", (bytes) => {
    received += bytes;
  });
  await once(socket, "connect");
  return {
    socket,
    closed: new Promise((resolve) => socket.on("error", () => {}).on("close", () => resolve(received))),
  };
}

const head = (key: string, bytes: number) =>
  `POST /v1/tools HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${key}\r\nContent-Length: ${bytes}\r\n\r\n`;

test("past the bound a call gets retry_later at once, on either route, while probes are still answered", async () => {
  const { open, post, url, sandbox, metrics } = await overHttp({ env: { READGATE_MAX_IN_FLIGHT: "2" } });
  const { key } = await open({ scope: "workspace" });
  const held = hold(sandbox);
  const overMcp = () => send(`${url}/mcp`, { key, body: toolCall("slack_thread", THREAD) });
  const running = [post(key, "slack_thread", THREAD), overMcp()];
  await expect.poll(() => held.count, PATIENT).toBe(2);

  expect(await post(key, "slack_thread", THREAD)).toMatchObject({
    status: 503,
    headers: { "retry-after": "1" },
    json: { error: { code: "retry_later", retry_after: 1 } },
  });
  expect((await overMcp()).json).toMatchObject({
    id: 1,
    result: { isError: true, _meta: { "readgate/error": "retry_later", "readgate/retry_after": 1 } },
  });
  expect((await send(`${url}/healthz`)).json).toEqual({ status: "ok" });
  expect(await metrics()).toContain("\nreadgate_calls_in_flight 2\n");
  expect(held.count).toBe(2);

  held.release();
  expect(await Promise.all(running)).toMatchObject([ANSWERED, ANSWERED]);
  expect(await post(key, "slack_thread", THREAD)).toMatchObject(ANSWERED);
});

test("a JSON-RPC batch is refused whole", async () => {
  const { open, url, methods } = await overHttp();
  const { key } = await open({ scope: "workspace" });
  const body = [1, 2].map((id) => ({ ...toolCall("slack_thread", THREAD), id }));
  expect(await send(`${url}/mcp`, { key, body })).toMatchObject({ status: 400, json: { error: { code: -32600 } } });
  expect(await send(`${url}/mcp`, { key, body: "[" })).toMatchObject({
    status: 400,
    json: { error: { code: -32700 } },
  });
  expect(methods()).toEqual([]);
});

test("one run key takes at most 64 places, and work that fails gives its place back", async () => {
  const inFlight = new InFlight(256);
  const admit = (key) => inFlight.admit({ role: "agent", key }, () => Promise.reject(new Error("failed")));
  const admitted = [...Array(70).fill("greedy"), "other"].map(admit);
  expect(admitted.map(Boolean)).toEqual([...Array(64).fill(true), ...Array(6).fill(false), true]);
  await Promise.allSettled(admitted);
  expect(inFlight.size).toBe(0);
  await expect(admit("greedy")).rejects.toThrow("failed");
});

test("hanging up does not free a place while its call runs", async () => {
  const { open, post, url, sandbox } = await overHttp({ env: { READGATE_MAX_IN_FLIGHT: "1" } });
  const { key } = await open({ scope: "workspace" });
  const held = hold(sandbox);
  const { socket, closed } = await rawSocket(url);
  const body = JSON.stringify({ tool: "slack_thread", arguments: THREAD });
  socket.write(head(key, body.length) + body);
  await expect.poll(() => held.count, PATIENT).toBe(1);
  socket.end();
  await closed;
  expect((await post(key, "slack_emoji")).status).toBe(503);
  held.release();
  await expect.poll(async () => (await post(key, "slack_emoji")).status, PATIENT).toBe(200);
});

test("clients that hang up before their calls start leave no place taken", async () => {
  const { open, url, metrics, output } = await overHttp();
  const { key } = await open({ scope: "workspace" });
  const body = JSON.stringify({ tool: "slack_thread", arguments: THREAD });
  const clients = await Promise.all(Array.from({ length: 60 }, () => rawSocket(url)));
  for (const [i, { socket }] of clients.entries()) {
    const sent = head(i % 2 ? key : HOST_KEY, body.length) + (i % 3 ? body : "{");
    socket.write(sent, () => socket.destroy());
  }
  await Promise.all(clients.map(({ closed }) => closed));
  await expect.poll(metrics, PATIENT).toContain("\nreadgate_calls_in_flight 0\n");
  expect(output()).toBe(`Listening on ${url}\n`);
});

test("a body that never arrives gets 408, frees its place and is no error of the server's", async () => {
  const { url, metrics, output } = await overHttp();
  const [stalled, unknown, silent] = [await rawSocket(url), await rawSocket(url), await rawSocket(url)];
  stalled.socket.write(`${head(HOST_KEY, 100)}{`);
  unknown.socket.write(`${head("wrong", 100)}{`);
  expect(await unknown.closed).toMatch(/^HTTP\/1.1 401/);
  expect(await stalled.closed).toMatch(/^HTTP\/1.1 408/);
  await silent.closed;
  await expect.poll(metrics, PATIENT).toContain("\nreadgate_calls_in_flight 0\n");
  expect(output()).toBe(`Listening on ${url}\n`);
});

test("SIGTERM finishes the calls in flight, takes no more, and does not wait for idle connections", async () => {
  const { open, post, url, sandbox, child, exited, output } = await overHttp();
  const { key } = await open({ scope: "workspace" });
  const [idle, late] = [await rawSocket(url), await rawSocket(url)];
  const held = hold(sandbox);
  const running = [
    post(key, "slack_thread", THREAD),
    send(`${url}/mcp`, { key, body: toolCall("slack_thread", THREAD) }),
  ];
  await expect.poll(() => held.count, PATIENT).toBe(2);

  child.kill("SIGTERM");
  await expect.poll(() => send(`${url}/healthz`).catch(({ code }) => code), PATIENT).toBe("ECONNREFUSED");
  late.socket.write(`${head(key, 2)}{}`);
  expect(await late.closed).toMatch(/^HTTP\/1.1 503.*The server is stopping/s);
  held.release();
  expect(await Promise.all(running)).toMatchObject([ANSWERED, ANSWERED]);
  expect(await exited).toBe(0);
  expect(await idle.closed).toBe("");
  expect(output()).toBe(`Listening on ${url}\n`);
});

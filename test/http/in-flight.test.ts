import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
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

const head = (key: string, bytes: number, path = "/v1/tools") =>
  `POST ${path} HTTP/1.1\r\nHost: localhost\r\nAccept: application/json, text/event-stream\r\nContent-Type: application/json\r\nAuthorization: Bearer ${key}\r\nContent-Length: ${bytes}\r\n\r\n`;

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
  const admit = (key) => inFlight.admit(`rgk_${key}`, () => Promise.reject(new Error("failed")));
  const admitted = [...Array(70).fill("greedy"), "other"].map(admit);
  expect(admitted.map(Boolean)).toEqual([...Array(64).fill(true), ...Array(6).fill(false), true]);
  await Promise.allSettled(admitted);
  expect(inFlight.size).toBe(0);
  await expect(admit("greedy")).rejects.toThrow("failed");
});

describe("a caller that has gone stops the work, so nothing is fetched", () => {
  const cancelled = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };

  test.each([
    ["/v1/tools", { tool: "slack_thread", arguments: THREAD }, "hangs up"],
    ["/mcp", toolCall("slack_thread", THREAD), "hangs up"],
    ["/mcp", toolCall("slack_thread", THREAD), "cancels"],
  ])("on %s, with %j, when it %s", async (path, call, how) => {
    const { open, url, sandbox, methods, metrics } = await overHttp();
    const { key } = await open({ scope: "workspace" });
    const held = hold(sandbox, "users.info");
    const { socket, closed } = await rawSocket(url);
    const body = JSON.stringify(call);
    socket.write(head(key, body.length, path) + body);
    await expect.poll(() => held.count, PATIENT).toBeGreaterThan(0);
    if (how === "cancels") expect((await send(`${url}/mcp`, { key, body: cancelled })).status).toBe(202);
    else await (socket.end() && closed);
    held.release();
    await expect.poll(metrics, PATIENT).toContain("\nreadgate_calls_in_flight 0\n");
    expect(methods()).not.toContain("conversations.replies");
  });

  test("but no run cancels another's call", async () => {
    const { open, url, sandbox } = await overHttp();
    const [mine, other] = [await open({ scope: "workspace" }), await open()];
    const held = hold(sandbox, "users.info");
    const running = send(`${url}/mcp`, { key: mine.key, body: toolCall("slack_thread", THREAD) });
    await expect.poll(() => held.count, PATIENT).toBeGreaterThan(0);
    await send(`${url}/mcp`, { key: other.key, body: cancelled });
    held.release();
    expect(await running).toMatchObject(ANSWERED);
  });
});

test("a closed key is refused before its body is read, lists no tools and holds no place", async () => {
  const { open, post, url } = await overHttp({ env: { READGATE_MAX_IN_FLIGHT: "1" } });
  const [ended, live] = [await open(), await open({ scope: "workspace" })];
  await ended.close();
  const [plain, mcp] = [await rawSocket(url), await rawSocket(url)];
  plain.socket.write(`${head(ended.key, 100)}{`);
  expect(await plain.closed).toMatch(/^HTTP\/1.1 410.*"run_ended"/s);
  mcp.socket.write(`${head(ended.key, 100, "/mcp")}{`);
  await expect.poll(async () => (await post(live.key, "slack_emoji")).status, PATIENT).toBe(200);
  expect(mcp.socket.bytesRead).toBe(0);

  const ask = (path, body?) => send(url + path, { key: ended.key, body });
  expect((await ask("/v1/tools")).status).toBe(410);
  expect((await ask("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" })).status).toBe(410);
  expect((await ask("/mcp", toolCall("slack_emoji"))).json.result._meta).toEqual({ "readgate/error": "run_ended" });
});

test.each(["with its length", "in chunks"])("a body over the limit, %s, leaves its connection usable", async (how) => {
  const { url } = await overHttp();
  const { socket, closed } = await rawSocket(url);
  const large = "x".repeat(3_000_000);
  const chunked = head(HOST_KEY, 0).replace("Content-Length: 0", "Transfer-Encoding: chunked");
  const framed = `${chunked}${large.length.toString(16)}\r\n${large}\r\n0\r\n\r\n`;
  socket.write(how === "in chunks" ? framed : head(HOST_KEY, large.length) + large);
  await once(socket, "data");
  socket.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
  expect(await closed).toMatch(/^HTTP\/1.1 413.*HTTP\/1.1 200/s);
});

test("a body too large to throw away is refused at once, and its connection is closed", async () => {
  const { socket, closed } = await rawSocket((await overHttp()).url);
  socket.write(head(HOST_KEY, 1e9));
  expect(await closed).toMatch(/^HTTP\/1.1 413.*connection: close/is);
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

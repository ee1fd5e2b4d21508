import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { openClient } from "../../src/slack/client.js";
import { fault, sandboxForTest, unavailable } from "./connected.js";

const ANY = z.object({});
const OK = { ok: true, value: {} };
const askUser = (api) => api.call("users.info", { user: "U0DANA" }, ANY);
const limited = (retryAfterSeconds) => fault("rate_limited", { retryAfterSeconds });

function clientFor(apiUrl, options = {}) {
  const observer = { slackCall: vi.fn(), error: vi.fn() };
  const client = openClient({ apiUrl, observer, now: () => 0, ...options });
  client.serve("T0ACME");
  onTestFinished(client.close);
  return { client, observer };
}

async function onSandbox(options = {}) {
  const sandbox = await sandboxForTest();
  const { client, observer } = clientFor(sandbox.apiUrl, options);
  return { sandbox, client, observer, api: client.as(sandbox.botToken) };
}

/** For what the sandbox cannot show: sockets and encodings. */
async function onServer(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return clientFor(`http://127.0.0.1:${server.address().port}/api/`).client.as("xoxb-test");
}

function sharedPauses() {
  const kept = new Map();
  return {
    pauses: vi.fn(async () => new Map(kept)),
    pause: async (_workspace, method, untilMs) => void kept.set(method, untilMs),
    addSlackUse: async () => {},
    slackUse: async () => [],
  };
}

describe("a call", () => {
  test.each(["chat.postMessage", "../oauth", "constructor"])("to %s is never sent", async (method) => {
    const { api, sandbox } = await onSandbox();
    await expect(api.call(method, {}, ANY)).rejects.toThrow("not an allowed Slack method");
    expect(sandbox.calls).toEqual([]);
  });

  test("carries its own credential's token, and is reported", async () => {
    const { api, client, sandbox, observer } = await onSandbox();
    await askUser(api);
    await client.as(sandbox.accountToken).call("users.info", { user: "U0NOBODY" }, ANY);
    expect(sandbox.calls.map(({ token }) => token)).toEqual([sandbox.botToken, sandbox.accountToken]);
    expect(observer.slackCall.mock.calls).toEqual([
      ["users.info", "ok"],
      ["users.info", "not_found"],
    ]);
  });

  test.each([
    ["a 500", { status: 500 }, unavailable("server")],
    [
      "a redirect",
      { status: 307, headers: { location: "/api/auth.test" } },
      fault("unavailable", { cause: "server", advice: expect.stringContaining("HTTP 307") }),
    ],
    ["a dropped connection", { reset: true }, unavailable("network")],
    ["a page of HTML", { rewrite: () => "<p>secret</p>" }, unavailable("malformed")],
    ["JSON that is no object", { rewrite: () => "null" }, unavailable("malformed")],
    ["an `ok` that is not true", { rewrite: () => ({ ok: "false" }) }, unavailable("malformed")],
    ["an archive", { headers: { "content-type": "application/gzip" } }, unavailable("malformed")],
    ["an unknown error", { error: "secret_words" }, unavailable("server")],
    ["a revoked token", { error: "token_revoked" }, unavailable("credential")],
    ["an unseen channel", { error: "channel_not_found" }, fault("no_access")],
    ["a 429", { retryAfterSeconds: 7 }, limited(7)],
    ["a 429 with no wait", { status: 429 }, limited(30)],
    ["a 429 with an absurd wait", { retryAfterSeconds: 1e9 }, limited(3600)],
    ["a rate limit with status 200", { error: "ratelimited" }, limited(30)],
    [
      "a scope that Slack made up",
      { rewrite: () => ({ ok: false, error: "missing_scope", needed: "secret" }) },
      fault("missing_scope", { scope: "unknown" }),
    ],
  ])("that meets %s is a fault of ours, is not repeated, and prints nothing", async (_name, injected, expected) => {
    const { api, sandbox } = await onSandbox();
    const printers = ["log", "info", "debug", "warn", "error"].map((name) => vi.spyOn(console, name));
    onTestFinished(() => void vi.restoreAllMocks());
    sandbox.inject(injected);
    expect(await askUser(api)).toEqual(expected);
    expect(sandbox.calls).toHaveLength(1);
    expect(printers.flatMap((printer) => printer.mock.calls)).toEqual([]);
  });

  test("names a missing scope", async () => {
    const { api, sandbox } = await onSandbox();
    sandbox.workspace.removeScope(sandbox.botToken, "users:read");
    expect(await askUser(api)).toEqual(fault("missing_scope", { scope: "users:read" }));
  });

  test("after close is not sent", async () => {
    const { api, client, sandbox } = await onSandbox();
    client.close();
    expect(await askUser(api)).toEqual(unavailable("network"));
    expect(sandbox.calls).toEqual([]);
  });
});

describe("the connection", () => {
  test("is cancelled at the deadline, even in the middle of a body", async () => {
    let closed;
    const api = await onServer((_request, response) => {
      closed = once(response, "close");
      response.write('{"ok":');
    });
    expect(await askUser(api)).toEqual(unavailable("timeout"));
    await closed;
  });

  test("is kept alive, and replaced when the server has closed it", async () => {
    const sockets = [];
    const api = await onServer((request, response) => {
      if (sockets.push(request.socket) === 3) request.socket.destroy();
      else response.end('{"ok":true}');
    });
    expect([await askUser(api), await askUser(api), await askUser(api)]).toEqual([OK, OK, OK]);
    expect(sockets.map((socket) => sockets.indexOf(socket))).toEqual([0, 0, 0, 3]);
  });

  test.each([
    ["a compressed answer", 10, true, OK],
    ["no answer over the size cap", 33_000_000, false, unavailable("malformed")],
    ["no answer that unpacks to over the size cap", 33_000_000, true, unavailable("malformed")],
  ])("reads %s", async (_name, sizeBytes, compressed, expected) => {
    const json = Buffer.from(`{"ok":true}${" ".repeat(sizeBytes)}`);
    const body = compressed ? gzipSync(json) : json;
    const api = await onServer((_request, response) => {
      response.writeHead(200, compressed ? { "content-encoding": "gzip" } : {}).end(body);
    });
    expect(await api.call("emoji.list", {}, ANY)).toEqual(expected);
  });
});

describe("after a 429", () => {
  test("neither credential calls that method until the wait is over, and other methods go on", async () => {
    let nowMs = 0;
    const { api, client, sandbox } = await onSandbox({ now: () => nowMs });
    sandbox.inject({ retryAfterSeconds: 10, times: 1 });
    await askUser(api);
    nowMs = 9_001;
    expect(await askUser(api)).toEqual(limited(1));
    expect(await askUser(client.as(sandbox.accountToken))).toEqual(limited(1));
    expect(sandbox.calls).toHaveLength(1);
    expect(await api.call("emoji.list", {}, ANY)).toEqual(OK);
    nowMs = 10_000;
    expect(await askUser(api)).toEqual(OK);
  });

  test("another process on the store waits too, and reads the store once a second", async () => {
    let nowMs = 0;
    const pauses = sharedPauses();
    const { api, sandbox } = await onSandbox({ pauses });
    sandbox.inject({ retryAfterSeconds: 10, times: 1 });
    await askUser(api);
    pauses.pauses.mockClear();

    const other = clientFor(sandbox.apiUrl, { pauses, now: () => nowMs }).client.as(sandbox.botToken);
    expect(await Promise.all([askUser(other), askUser(other)])).toEqual([limited(10), limited(10)]);
    nowMs = 999;
    await askUser(other);
    expect(pauses.pauses).toHaveBeenCalledTimes(1);
    nowMs = 1_000;
    await askUser(other);
    expect(pauses.pauses).toHaveBeenCalledTimes(2);
    expect(sandbox.calls).toHaveLength(1);
  });

  test.each([
    ["fails", () => Promise.reject(new Error("down")), 2],
    ["hangs", () => new Promise(() => {}), 0],
  ])("the pause holds although the store %s", async (_name, broken, errors) => {
    const { api, sandbox, observer } = await onSandbox({
      pauses: { ...sharedPauses(), pauses: broken, pause: broken },
    });
    expect(await askUser(api)).toEqual(OK);
    sandbox.inject({ retryAfterSeconds: 10, times: 1 });
    expect([await askUser(api), await askUser(api)]).toEqual([limited(10), limited(10)]);
    expect(observer.error).toHaveBeenCalledTimes(errors);
  });
});

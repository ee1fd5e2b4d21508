import { describe, expect, test } from "vitest";
import { toolsFor } from "../../src/catalog/all-tools.js";
import { listed } from "../../src/catalog/listing.js";
import { REFUSAL } from "../../src/domain/failure.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { fenced, world } from "../support/server.js";
import { HOST_KEY, overHttp, replica, send, toolCall } from "./support.js";

const THREAD = { link: SAMPLE.thread.link };

describe("POST /v1/tools", () => {
  test("gives an agent text alone, and a host its data and a link's parts", async () => {
    const { open, post } = await overHttp();
    const run = await open();
    const resolved = await run.resolve(`${SAMPLE.thread.link} ${SAMPLE.hr.link}`);
    expect(resolved.parts).toEqual([expect.stringContaining("Do we ship the cache today?"), REFUSAL]);
    expect(resolved.text).toBe(resolved.parts.join("\n\n"));
    expect(resolved.data.references.map(({ status }) => status)).toEqual(["quoted", "refused"]);
    expect(await run.resolve("No link.")).toEqual({ text: "", parts: [], data: { references: [] } });

    const read = await post(run.key, "slack_thread", THREAD);
    expect(read).toMatchObject({ status: 200, headers: { "cache-control": "no-store" } });
    expect(Object.keys(read.json)).toEqual(["text"]);
    expect(fenced(read.json.text).join("\n")).toContain("Checks failed on main");
    expect(await run.close()).toEqual({ text: '{"closed":true}', data: { closed: true } });
  });

  test("gives each failure its status", async () => {
    const { open, post, sandbox, data } = await overHttp();
    const [wide, narrow, ended] = [await open({ scope: "workspace" }), await open(), await open()];
    await ended.close();
    const file = data.addFile({ name: "a.pdf", content: "Not a PDF" });
    const ts = data.addMessage("C0GENERAL", { user: "U0DANA", text: "A broken file", files: [file] });
    sandbox.inject({ method: "emoji.list", error: "missing_scope" });
    sandbox.inject({ method: "conversations.replies", params: { channel: "C0FRONT" }, retryAfterSeconds: 7 });
    const answers = [
      await post(wide.key, "slack_history", { channel: {} }),
      await post(narrow.key, "slack_thread", THREAD),
      await post(wide.key, "slack_emoji"),
      await post(wide.key, "slack_user", { user: "U0NOBODY" }),
      await post(ended.key, "slack_emoji"),
      await post(wide.key, "slack_file", { channel: "C0GENERAL", ts, file }),
      await post(wide.key, "slack_thread", THREAD),
    ];
    expect(answers.map(({ status, json }) => `${status} ${json.error?.code}`)).toEqual([
      "400 invalid_arguments",
      "403 out_of_scope",
      "403 missing_scope",
      "404 not_found",
      "410 run_ended",
      "422 unreadable",
      "429 retry_later",
    ]);
    expect(answers.at(-1)).toMatchObject({ headers: { "retry-after": "7" }, json: { error: { retry_after: 7 } } });
  });

  test("refuses with the same status, headers and bytes for every cause", async () => {
    const { open, post } = await overHttp();
    const { key } = await open({ origin: "C0GENERAL", scope: "workspace" });
    const seen = new Set();
    for (const channel of ["C0SECRET", "C0HR", "C0NOWHERE", "#nowhere", "D0SAM"]) {
      const { status, headers, text } = await post(key, "slack_history", { channel });
      expect([status, JSON.parse(text)]).toEqual([403, { error: { code: "refused", message: REFUSAL } }]);
      seen.add(JSON.stringify({ ...headers, date: "", text }));
    }
    expect(seen.size).toBe(1);
  });

  test("answers 400 to a body that is not a call, and asks Slack nothing", async () => {
    const { open, url, methods } = await overHttp();
    const { key } = await open();
    const latin1 = Buffer.from('{"tool":"slack_emoji","arguments":{"query":"é"}}', "latin1");
    const shapes = [null, [], {}, { tool: 1 }, { tool: "constructor" }, { tool: "slack_emoji", args: {} }];
    const deep = `{"tool":"slack_emoji","arguments":${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
    for (const body of ["", "{", latin1, deep, ...shapes, { tool: "slack_emoji", arguments: { requester: "U0SAM" } }]) {
      const { status, json } = await send(`${url}/v1/tools`, { key, body });
      expect([status, json.error.code]).toEqual([400, "invalid_arguments"]);
    }
    expect(methods()).toEqual([]);
  });
});

test.each([{}, { "transfer-encoding": "chunked" }])("a body may be 1 MB and no more: %j", async (headers) => {
  const { open, url } = await overHttp();
  const { key } = await open({ scope: "workspace" });
  for (const [path, call] of Object.entries({ "v1/tools": { tool: "slack_emoji" }, mcp: toolCall("slack_emoji") })) {
    const padded = (bytes) => send(`${url}/${path}`, { key, headers, body: JSON.stringify(call).padEnd(bytes) });
    expect(await padded(2 ** 20)).toMatchObject({ status: 200, text: expect.stringContaining(":shipit:") });
    expect(await padded(2 ** 20 + 1)).toMatchObject({ status: 413, text: expect.stringContaining("over 1 MB") });
  }
});

describe("the bearer", () => {
  test("alone decides which tools are listed and may be called", async () => {
    const { open, post, url, methods } = await overHttp();
    const { key, run } = await open();
    const list = async (key) => (await send(`${url}/v1/tools`, { key })).json;
    expect(await list(key)).toEqual({ tools: toolsFor("agent").map(listed) });
    expect(await list(HOST_KEY)).toEqual({ tools: toolsFor("host").map(listed) });

    const unknown = (await post(key, "no_such_tool")).text;
    expect((await post(key, "close_run", { run })).text).toBe(unknown);
    expect((await post(HOST_KEY, "slack_thread", THREAD)).text).toBe(unknown);
    for (const [bearer, body] of [
      [key, toolCall("close_run", { run }, { "readgate/host": true })],
      [HOST_KEY, toolCall("slack_thread", THREAD, { "readgate/run": key })],
    ]) {
      const { json } = await send(`${url}/mcp`, { key: bearer, body });
      expect(json.result).toMatchObject({ isError: true, content: [{ text: JSON.parse(unknown).error.message }] });
    }
    expect(methods()).toEqual([]);
  });

  test("gets 401 when it is missing or wrong", async () => {
    const { open, url } = await overHttp();
    const { key, run } = await open();
    const wrong = [run, `${key}x`, HOST_KEY.slice(1), `${HOST_KEY}x`, "é"].map((text) => `Bearer ${text}`);
    for (const authorization of ["", "Bearer", key, `Basic ${HOST_KEY}`, ...wrong]) {
      for (const [path, body] of [["v1/tools"], ["v1/tools", {}], ["mcp", toolCall("slack_emoji")], ["metrics"]]) {
        expect(await send(`${url}/${path}?key=${key}`, { body, headers: { authorization } })).toMatchObject({
          status: 401,
          headers: { "www-authenticate": "Bearer" },
          json: { error: { code: "unauthorized" } },
        });
      }
    }
    expect((await send(`${url}/metrics`, { key })).status).toBe(401);
    expect((await send(`${url}/v1/tools`, { headers: { authorization: `bearer ${key}` } })).status).toBe(200);
  });

  test("is never the host's on a server without a host key", async () => {
    const { open, env } = await overHttp();
    const { key } = await open({ scope: "workspace" });
    const bare = await replica({ ...env, READGATE_HOST_KEY: "" });
    for (const guess of [HOST_KEY, "", "undefined"]) {
      expect((await bare.post(guess, "close_run", { run: "run_1" })).status).toBe(401);
      expect((await send(`${bare.url}/metrics`, { key: guess })).status).toBe(401);
    }
    expect((await bare.post(key, "slack_thread", THREAD)).status).toBe(200);
    expect(bare.output()).toContain("READGATE_HOST_KEY is not set");
  });
});

test("Host and Origin must name this server", async () => {
  const { url } = await overHttp({ env: { READGATE_ALLOWED_HOSTS: "Gate.example, readgate" } });
  const passes = {
    host: ["localhost:1", "127.0.0.1", "[::1]:7323", "192.0.2.7:80", "gate.example", "GATE.example:443", "readgate"],
    origin: [url, "http://localhost:3000", "https://gate.example"],
  };
  const stops = {
    host: ["other.example", "localhost.other.example", "127.0.0.1.other.example", "sub.gate.example"],
    origin: ["null", "", "https://other.example", "http://192.0.2.7", "https://gate.example@other.example"],
  };
  for (const [status, table] of [[200, passes] as const, [403, stops] as const]) {
    for (const [name, values] of Object.entries(table)) {
      for (const value of values) {
        for (const [path, body] of [["healthz"], ["v1/tools"], ["metrics"], ["mcp", toolCall("close_run")]]) {
          const answer = await send(`${url}/${path}`, { key: HOST_KEY, body, headers: { [name]: value } });
          expect(answer.status, `${path} ${name}: ${value}`).toBe(status);
        }
      }
    }
  }
});

test("a wrong path gets 404, and a wrong method 405", async () => {
  const { url } = await overHttp();
  expect(await send(`${url}/constructor`)).toMatchObject({ status: 404, json: { error: { code: "no_route" } } });
  expect(await send(`${url}/mcp`, { key: HOST_KEY })).toMatchObject({ status: 405, headers: { allow: "POST" } });
});

test("metrics count what happened, and neither they nor the log hold a secret or a caller's words", async () => {
  const { open, post, sandbox, metrics, output } = await overHttp({ env: { READGATE_LOG_LEVEL: "debug" } });
  const run = await open({ origin: "C0GENERAL", scope: "workspace" });
  await run.read("slack_thread", THREAD);
  await run.read("slack_thread", { link: SAMPLE.secret.link });
  await run.read("caller_words");
  await run.read("slack_emoji", { caller_words: 1 });
  await post("caller_words", "slack_emoji");
  sandbox.inject({ method: "emoji.list", retryAfterSeconds: 1 });
  await run.read("slack_emoji");

  const text = await metrics();
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'readgate_decisions_total{rule="rate-limited",outcome="refused"} 1',
      'readgate_tool_calls_total{tool="slack_thread",outcome="refused"} 1',
      'readgate_tool_duration_seconds_count{tool="slack_thread"} 2',
      'readgate_slack_calls_total{method="conversations.replies",outcome="ok"} 1',
      'readgate_slack_rate_limits_total{method="emoji.list"} 1',
      'readgate_http_responses_total{status="401"} 1',
      "readgate_calls_in_flight 0",
      "readgate_errors_total 0",
    ]),
  );
  expect(text).not.toMatch(/U0DANA|C0[A-Z]|run_/);
  expect(output()).toContain('"msg":"decision"');
  for (const secret of [run.key, HOST_KEY, sandbox.botToken, "caller_words", "ship the cache"]) {
    expect(text + output()).not.toContain(secret);
  }
});

describe("start-up", () => {
  test.each([
    ["READGATE_HOST_KEY", "k".repeat(31)],
    ["READGATE_HOST_KEY", "é".repeat(32)],
    ["READGATE_ALLOWED_HOSTS", "*"],
    ["READGATE_ALLOWED_HOSTS", "https://gate.example"],
    ["READGATE_MAX_IN_FLIGHT", "-7"],
  ])("stops on %s=%s with one line that does not repeat it", async (name, value) => {
    const { code, stderr } = await readgate(["serve", "--port", "0"], { ...(await world()).env, [name]: value });
    expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^readgate: ${name} .*\n$`))]);
    expect(stderr).not.toContain(value);
  });

  test("binds loopback, and says so when the port is taken", async () => {
    const { url, env } = await overHttp();
    const { hostname, port } = new URL(url);
    expect(hostname).toBe("127.0.0.1");
    expect(await readgate(["serve", "--port", port], env)).toMatchObject({
      code: 1,
      stderr: `readgate: Cannot listen on 127.0.0.1:${port}: the port is in use. Choose another with --port.\n`,
    });
  });
});

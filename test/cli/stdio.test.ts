import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { TOOLS, toolsFor } from "../../src/catalog/all-tools.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { hold } from "../http/support.js";
import { readgate } from "../support/command.js";
import { overStdio, world } from "../support/server.js";
import { sqlite } from "../support/stores.js";

const names = (tools) => tools.map(({ name }) => name);
const opening = { requester: "U0DANA", origin: "direct", task: "t" };
const errorOf = (result) => [result.isError, result._meta?.["readgate/error"]];

test("a host resolves a link, lets the model read, and asks before it publishes", async () => {
  const { env, methods } = await world();
  const { open, client } = await overStdio(env);
  expect(methods()).toEqual(["auth.test"]);
  // Listing makes the client check each result against the tool's output schema.
  const { tools } = await client.listTools();
  expect(names(tools)).toEqual(names(TOOLS));
  expect(names(tools.filter(({ _meta }) => _meta?.ui.visibility.join() === "app"))).toEqual(names(toolsFor("host")));

  const run = await open();
  const { parts, data } = await run.resolve(`${SAMPLE.secret.link} ${SAMPLE.hr.link}`);
  expect(parts).toEqual([expect.stringContaining("Bluebird"), "I can't read that thread."]);
  expect(JSON.stringify(data)).not.toMatch(/Bluebird|secret/);
  const read = await run.read("slack_message", { link: SAMPLE.secretReply.link });
  expect([read.text.includes("announcement"), read.data]).toEqual([true, undefined]);
  expect([await run.publish("D0DANA", "hi"), await run.publish("C0GENERAL")]).toEqual([
    { allowed: true, unknown_links: [], safe_text: "hi" },
    { allowed: false, advice: "answer_privately" },
  ]);
  expect((await run.sources()).unchanged).toBe(true);
  await run.close();
  expect((await run.read("slack_emoji")).error).toBe("run_ended");
});

test("a model that is handed the host's connection can do nothing with it", async () => {
  const { env, sandbox } = await world();
  const { client, open } = await overStdio(env);
  const { key } = await open();
  sandbox.calls.length = 0;
  const forged = { _meta: { "readgate/host": true, "readgate/run": key } };
  for (const { name } of TOOLS) {
    for (const args of [opening, { ...opening, ...forged }, {}]) {
      expect(errorOf(await client.callTool({ name, arguments: args }))).toEqual([true, "invalid_arguments"]);
    }
  }
  for (const _meta of [{ "readgate/run": key }, forged._meta, { "readgate/host": "true" }]) {
    expect(errorOf(await client.callTool({ name: "open_run", arguments: opening, _meta }))).toEqual([
      true,
      "invalid_arguments",
    ]);
  }
  const asHost = await client.callTool({ name: "slack_emoji", _meta: { "readgate/host": true } });
  expect([errorOf(asHost), sandbox.calls]).toEqual([[true, "invalid_arguments"], []]);
});

test("with a run key, only agent tools are served, for that run whatever _meta says", async () => {
  const { env } = await world();
  const host = await overStdio(env);
  const [sam, dana] = [
    await host.open({ requester: "U0SAM", origin: "D0SAM" }),
    await host.open({ scope: "workspace" }),
  ];
  const agent = await overStdio({ ...env, READGATE_RUN_KEY: sam.key }, []);
  expect(names((await agent.client.listTools()).tools)).toEqual(names(toolsFor("agent")));
  const read = (channel) => agent.call({ role: "agent", key: dana.key }, "slack_history", { channel });
  expect([(await read("D0SAM")).error, (await read("C0SECRET")).error]).toEqual([undefined, "out_of_scope"]);
  expect((await agent.host("open_run", opening)).error).toBe("invalid_arguments");
});

test("a process's own run shares its task, and ends with the process", async () => {
  const { env } = await world();
  const agent = await overStdio(env, [
    "--requester",
    "U0DANA",
    "--origin",
    "direct",
    "--scope",
    "workspace",
    "--task",
    "t",
  ]);
  const { content } = await agent.client.callTool({ name: "slack_history", arguments: { channel: "#secret" } });
  expect(content[0].text).toContain("Bluebird");
  await agent.client.close();
  const [{ expires }] = await sqlite.rows(env.READGATE_STORE, "SELECT expires_at_ms AS expires FROM runs");
  expect(expires).toBeLessThanOrEqual(Date.now());
  expect(await (await (await overStdio(env)).open(opening)).publish("C0GENERAL")).toEqual({
    allowed: false,
    advice: "answer_privately",
  });
});

test("a marker survives SIGKILL", async () => {
  const { env } = await world();
  const first = await overStdio(env);
  const run = await first.open(opening);
  expect((await run.resolve(SAMPLE.secret.link)).text).toContain("Bluebird");
  process.kill(first.pid, "SIGKILL");
  const { data } = await (await overStdio(env)).host("check_publication", { run: run.run, destination: "C0GENERAL" });
  expect(data).toEqual({ allowed: false, advice: "answer_privately" });
});

test("SIGTERM lets a call finish, with its answer and its audit row", async () => {
  const { env, sandbox } = await world();
  const server = await overStdio(env);
  const run = await server.open({ scope: "workspace" });
  const held = hold(sandbox);
  const reading = run.read("slack_thread", { link: SAMPLE.thread.link });
  await expect.poll(() => held.count, { timeout: 20_000 }).toBeGreaterThan(0);
  const exited = new Promise((resolve) => Object.assign(server.client, { onclose: resolve }));
  process.kill(server.pid, "SIGTERM");
  await sleep(200);
  held.release();
  expect((await reading).text).toContain("ship the cache");
  await exited;
  expect((await readgate(["audit", "--json"], env)).stdout).toContain('"slack_thread"');
});

test("a cancelled call fetches nothing", async () => {
  const { env, sandbox, methods } = await world();
  const { client } = await overStdio(env, ["--requester", "U0DANA", "--origin", "direct", "--scope", "workspace"]);
  const held = hold(sandbox, "users.info");
  const cancel = new AbortController();
  const call = { name: "slack_thread", arguments: { link: SAMPLE.thread.link } };
  const reading = client.callTool(call, undefined, { signal: cancel.signal });
  await expect.poll(() => held.count, { timeout: 20_000 }).toBeGreaterThan(0);
  cancel.abort();
  await expect(reading).rejects.toThrow();
  await client.ping();
  held.release();
  await client.close();
  expect(methods()).not.toContain("conversations.replies");
});

test("a request of any size gets an answer, and the server carries on", async () => {
  const run = await (await overStdio((await world()).env)).open();
  expect((await run.resolve("x".repeat(1_000_000))).text).toBe("text: longer than 200 KB.");
  await expect(run.resolve("x".repeat(12_000_000))).rejects.toThrow("The request is over 4 MB.");
  expect((await run.resolve(SAMPLE.thread.link)).text).toContain("ship the cache");
});

test("stdout holds only JSON-RPC at every log level, junk is passed over, and the log holds no secret", async () => {
  const { env, sandbox } = await world({ env: { READGATE_LOG_LEVEL: "debug" }, latencyMs: 20 });
  sandbox.inject({ method: "emoji.list", retryAfterSeconds: 3 });
  const call = (id, name, args) =>
    JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } });
  const input = [
    "not json",
    "[]",
    "null",
    '{"id":1}',
    "\0\xff",
    call(1, "slack_thread", { link: SAMPLE.secret.link }),
    call(2, "slack_emoji", {}),
    call(3, "slack_user", 7),
  ];
  const flags = ["--requester", "U0DANA", "--origin", "direct", "--scope", "workspace"];
  const { code, stdout, stderr } = await readgate(["stdio", ...flags], env, `${input.join("\r\n")}\n`);
  const [thread, emoji, bad, ...rest] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.id - b.id);
  expect([code, rest, thread.result.content[0].text]).toEqual([0, [], expect.stringContaining("Bluebird")]);
  expect([emoji.result._meta, typeof bad.error.code]).toEqual([
    { "readgate/error": "retry_later", "readgate/retry_after": 3 },
    "number",
  ]);
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toEqual(expect.arrayContaining(["decision", "Slack call", "tool call"]));
  expect(stderr).not.toMatch(/Bluebird|xox[bp]|rgk_/);
});

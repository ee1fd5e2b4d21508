import { writeFileSync } from "node:fs";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { BETA, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { world } from "../support/server.js";
import { overHttp, replica, send } from "./support.js";

const THREAD = { link: SAMPLE.thread.link };
const PATIENT = { timeout: 25_000 };
const health = ({ url }) => send(`${url}/healthz`);
const read = async ({ open }, args = {}, link = SAMPLE.thread.link) =>
  (await open({ scope: "workspace", ...args })).read("slack_thread", { link });

test("a dead bot token shows in the log, the probe and the metrics", async () => {
  const server = await overHttp();
  server.data.revokeToken(server.sandbox.botToken);
  expect((await read(server)).error).toBe("retry_later");
  expect(await health(server)).toMatchObject({ status: 503, text: expect.stringContaining("rejects the bot token") });
  expect(await server.metrics()).toContain('readgate_token_rejected{workspace="T0ACME",credential="bot"} 1');
  expect(server.output()).toMatch(/"level":50.*T0ACME/);
});

test("a replica that gets nothing but probes is ready again once its token's file is renewed", async () => {
  const { sandbox, data, env } = await world();
  const path = `${env.READGATE_STORE}.token`;
  writeFileSync(path, sandbox.botToken);
  const server = await replica({ ...env, SLACK_BOT_TOKEN: "", SLACK_BOT_TOKEN_FILE: path });
  const renewed = data.rotateToken(sandbox.botToken);
  await read(server);
  expect((await health(server)).status).toBe(503);
  writeFileSync(path, renewed);
  await expect.poll(async () => (await health(server)).status, PATIENT).toBe(200);
});

test("a dead read account is reported, and the server serves on", async () => {
  const server = await overHttp({ withAccount: true });
  server.data.revokeToken(server.sandbox.accountToken);
  await read(server, {}, SAMPLE.design.link);
  expect((await read(server)).text).toContain("ship the cache");
  expect(await health(server)).toMatchObject({ status: 200, json: { status: "degraded" } });
  expect(await server.metrics()).toContain('readgate_token_rejected{workspace="T0ACME",credential="account"} 1');
});

test("one workspace's dead token leaves the other served, and the probe names neither", async () => {
  const { sandbox, env } = await world();
  const beta = sandbox.addWorkspace(sampleWorkspace(BETA));
  const server = await replica({ ...env, READGATE_MORE_WORKSPACES: "BETA", BETA_SLACK_BOT_TOKEN: beta.botToken });
  beta.workspace.revokeToken(beta.botToken);
  await read(server, { workspace: "T0BETA" }, SAMPLE.thread.link.replace("acme", "beta"));
  expect((await read(server, { workspace: "T0ACME" })).text).toContain("ship the cache");
  expect(await health(server)).toMatchObject({ status: 200, json: { status: "degraded" } });
  expect((await health(server)).text).not.toContain("T0");
  expect(await server.metrics()).toContain('readgate_token_rejected{workspace="T0BETA",credential="bot"} 1');
});

test("a store that cannot be written shows in the log, the probe and the metrics, until it can", async () => {
  const server = await overHttp();
  const other = new Database(server.env.READGATE_STORE);
  onTestFinished(() => void other.close());
  other.exec("BEGIN IMMEDIATE");
  await expect.poll(async () => (await health(server)).text, PATIENT).toContain("store cannot be written");
  expect(await server.metrics()).toContain("\nreadgate_store_writable 0\n");
  expect(server.output()).toContain('"level":50');
  other.exec("ROLLBACK");
  await expect.poll(async () => (await health(server)).json, PATIENT).toEqual({ status: "ok" });
}, 60_000);

test("the metrics show each method's use and waits, unknown links and masked secrets", async () => {
  const { open, sandbox, data, metrics } = await overHttp();
  data.addReply("C0FRONT", SAMPLE.thread.ts, { user: "U0SAM", text: `Use ghp_${"a1B2".repeat(9)}` });
  sandbox.inject({ method: "conversations.replies", retryAfterSeconds: 1, times: 1 });
  const run = await open({ scope: "workspace", wait_seconds: 20 });
  expect((await run.read("slack_thread", THREAD)).text).toContain("[masked");
  await run.publish("D0DANA", "https://evil.test/1 https://evil.test/2");
  const text = await metrics();
  for (const line of [
    /^readgate_slack_calls_last_minute\{workspace="T0ACME",method="users.info"\} [1-9]/m,
    /^readgate_slack_calls_per_minute_limit\{workspace="T0ACME",method="users.info"\} 100$/m,
    /^readgate_slack_calls_queued\{workspace="T0ACME",method="conversations.replies"\} 0$/m,
    /^readgate_slack_wait_seconds_count\{method="conversations.replies",priority="\w+",outcome="sent"\} 1$/m,
    /^readgate_unknown_links_total 2$/m,
    /^readgate_masked_secrets_total 1$/m,
  ]) {
    expect(text).toMatch(line);
  }
  expect(text).not.toContain("evil");
});

test("the probe and doctor give one verdict, from what recent calls met at Slack", async () => {
  const server = await overHttp();
  const verdicts = async () => [
    (await health(server)).json.status,
    JSON.parse((await readgate(["doctor", "--json"], server.env)).stdout).status,
  ];
  const history = async () =>
    (await server.open({ scope: "workspace", wait_seconds: 0 })).read("slack_history", { channel: "C0FRONT" });
  const mend = server.sandbox.inject({ method: "conversations.history", error: "internal_error" });
  await history();
  await history();
  expect((await read(server)).text).toContain("ship the cache");
  await expect.poll(verdicts, PATIENT).toEqual(["failing", "failing"]);
  expect(await health(server)).toMatchObject({ status: 200, json: { problems: ["Recent calls to Slack failed."] } });

  mend();
  await history();
  await expect.poll(verdicts, PATIENT).toEqual(["degraded", "degraded"]);
}, 60_000);

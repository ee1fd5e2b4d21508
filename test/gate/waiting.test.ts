import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { range, reading } from "./reads.support.js";

test("one person's long list of members holds up only that person", async () => {
  const { open, read, data } = await reading({}, { env: { READGATE_NAME_LOOKUPS_PER_MINUTE: "30" } });
  for (const n of range(150)) data.join("C0GENERAL", data.addUser({ id: `U1${n}` }));
  await read("slack_channel_info", { channel: "C0GENERAL", include: ["members"] });
  expect((await read("slack_user", { user: "U0LEE" })).error).toBe("retry_later");
  const sams = await open({ requester: "U0SAM", origin: "direct", scope: "workspace" });
  expect((await sams.read("slack_user", { user: "U0LEE" })).text).toContain("Lee");
});

test.each([
  ["slack_channels", {}, "linked"],
  ["slack_channels", { include_private: true }, "workspace"],
  ["slack_search", { query: "cache" }, "linked"],
  ["slack_search", { query: "cache" }, "workspace"],
  ["slack_activity", { since: "2026-09-01" }, "workspace"],
  ["slack_history", { channel: "#frontend" }, "workspace"],
  ["slack_channel_info", { channel: "C0FRONT", include: ["members", "pins"] }, "workspace"],
])("an outage at any point of %s %j in the %s scope is never audited as a rate limit", async (tool, args, scope) => {
  const { open, sandbox, decisions } = await inProcess();
  for (const skip of range(8)) {
    const run = await open({ scope, origin: "C0GENERAL" });
    await run.resolve("<#C0FRONT>");
    const end = sandbox.inject({ status: 503, skip });
    await run.read(tool, args);
    end();
  }
  const rules = decisions.map(({ rule }) => rule);
  expect(rules).toContain("lookup-failed");
  expect(rules).not.toContain("rate-limited");
});

test.each(["users.info", "conversations.members"])("a hung %s means later once the wait is over", async (method) => {
  const { open, sandbox } = await inProcess({ env: { READGATE_MAX_WAIT_SECONDS: "2" } });
  const run = await open({ origin: "C0GENERAL", scope: "workspace" });
  await run.read("slack_history", { channel: "C0FRONT" });
  // Slack would answer after 2.8 s, which is within the method's own timeout, so only the wait can end the call.
  sandbox.inject({ method, delayMs: 2_800 });
  expect((await run.read("slack_history", { channel: "C0FRONT" })).error).toBe("retry_later");
});

test("while Slack limits the read account, the bot reads what it can without waiting", async () => {
  const { read, sandbox } = await reading({}, { withAccount: true, env: { READGATE_MAX_WAIT_SECONDS: "120" } });
  const identity = sandbox.workspace.token(sandbox.accountToken).user;
  sandbox.inject({ method: "conversations.history", identity, retryAfterSeconds: 100 });
  for (const channel of ["C0FRONT", "C0GENERAL"])
    expect((await read("slack_history", { channel })).error).toBeUndefined();
  const askers = sandbox.calls.filter(({ method }) => method === "conversations.history").map((call) => call.identity);
  expect(askers).toEqual([identity, "U0BOT", "U0BOT"]);
});

test("what only the read account can read waits for its limit", async () => {
  const { read, sandbox } = await reading({}, { withAccount: true, env: { READGATE_MAX_WAIT_SECONDS: "20" } });
  sandbox.inject({ method: "conversations.history", retryAfterSeconds: 1, times: 1 });
  expect((await read("slack_history", { channel: SAMPLE.design.channel })).error).toBeUndefined();
});

test("one person's limit on Slack's search does not stop another's", async () => {
  const { open, sandbox, data } = await inProcess();
  sandbox.inject({ method: "assistant.search.context", retryAfterSeconds: 60, times: 1 });
  for (const requester of ["U0DANA", "U0SAM"]) {
    const action_token = data.index.mintActionToken(requester);
    const run = await open({ requester, origin: "direct", scope: "workspace", action_token });
    await run.read("slack_search", { query: "cache" });
  }
  expect(sandbox.calls.filter(({ method }) => method === "assistant.search.context").length).toBeGreaterThan(1);
});

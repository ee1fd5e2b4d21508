import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { LATER, stopClock } from "./reads.support.js";

const REFUSAL = "I can't read that thread.";
const { link } = SAMPLE.secret;
const refusedLink = { references: [{ url: link, status: "refused" }] };

const laterLink = (wait) => ({ references: [{ url: link, status: "refused", retry_after: wait }], retry_after: wait });

const LOOKUPS = [
  ["the requester", { method: "users.info" }, ["user"]],
  ["the requester's conversations", { method: "users.conversations" }, ["channels"]],
  ["the destination", { method: "conversations.info", params: { channel: "D0DANA" } }, ["channel", "channel.user"]],
];

describe.each(LOOKUPS)("the lookup of %s", (_name, lookup, fields) => {
  const faults = [{ status: 500 }, { reset: true }, { error: "fatal_error" }, ...fields.map((drop) => ({ drop }))];

  test.each(faults)("says later on %j, and fetches no content", async (fault) => {
    const { open, sandbox, methods } = await inProcess();
    const run = await open();
    sandbox.inject({ ...lookup, ...fault });
    expect(await run.resolve(link)).toEqual({ text: LATER.text, parts: [LATER.text], data: laterLink(5) });
    expect(await run.read("slack_thread", { link })).toMatchObject(LATER);
    expect(methods()).not.toContain("conversations.replies");
    sandbox.clearFaults();
    expect((await run.read("slack_thread", { link })).text).toContain("Bluebird");
  });

  test("says later on a 429, with the wait", async () => {
    const { open, sandbox, methods, rule } = await inProcess();
    const run = await open({ scope: "workspace" });
    sandbox.inject({ ...lookup, retryAfterSeconds: 30 });
    expect((await run.resolve(link)).data).toEqual(laterLink(30));
    const read = await run.read("slack_thread", { link });
    expect([read.error, read.text, rule()]).toEqual([
      "retry_later",
      `Nothing was read. Try again in ${read.retryAfter} s.`,
      "rate-limited",
    ]);
    expect(methods()).not.toContain("conversations.replies");
  });

  test.each([{ status: 503 }, { delayMs: 1_600 }])("is sent again after %j, and the read succeeds", async (fault) => {
    const { open, sandbox } = await inProcess();
    sandbox.inject({ ...lookup, ...fault, times: 1 });
    expect((await (await open({ wait_seconds: 20 })).resolve(link)).text).toContain("Bluebird");
  });
});

test("a failed lookup looks the same for a source that is hidden, missing or allowed", async () => {
  const { open, sandbox } = await inProcess();
  sandbox.inject({ method: "users.conversations", status: 500 });
  const run = await open({ scope: "workspace" });
  for (const channel of ["C0SECRET", "C0HR", "C0NOWHERE"]) {
    expect(await run.read("slack_history", { channel }), channel).toMatchObject(LATER);
  }
});

test("a reply's link that could not be checked opens its thread, and no other", async () => {
  const { open, sandbox } = await inProcess();
  const run = await open();
  const bare = SAMPLE.reply.link.split("?")[0];
  sandbox.inject({ method: "users.info", status: 500, times: 1 });
  expect((await run.resolve(bare)).data.retry_after).toBe(5);
  expect((await run.read("slack_thread", { link: bare })).text).toContain("ship the cache");
  expect((await run.read("slack_thread", { link: SAMPLE.planted.link })).error).toBe("out_of_scope");
});

test("a linked reply that could not be checked opens by its channel and ts too", async () => {
  const { open, sandbox } = await inProcess();
  const run = await open();
  const { link, channel, ts } = SAMPLE.reply;
  sandbox.inject({ method: "users.info", status: 500, times: 1 });
  await run.resolve(link);
  expect((await run.read("slack_thread", { channel, ts })).text).toContain("ship the cache");
});

test("a link that could not be checked is in scope, and still needs the policy", async () => {
  const { open, sandbox } = await inProcess();
  const run = await open({ requester: "U0SAM", origin: "D0SAM" });
  sandbox.inject({ method: "users.info", status: 500, times: 1 });
  await run.resolve(link);
  expect((await run.read("slack_thread", { link })).error).toBe("refused");
});

test("facts that are too old each time that they arrive release nothing", async () => {
  const pass = stopClock();
  const { open, sandbox, rule } = await inProcess();
  sandbox.inject({ method: "users.info", after: () => pass(3_001) });
  expect([(await (await open()).resolve(link)).data, rule()]).toEqual([laterLink(5), "lookup-failed"]);
});

test("a scope that a lookup lacks is a plain refusal, which the audit trail explains", async () => {
  const { open, sandbox, data, rule } = await inProcess();
  data.removeScope(sandbox.botToken, "users:read");
  expect([(await (await open()).resolve(link)).text, rule()]).toEqual([REFUSAL, "missing-scope"]);
});

test.each([
  [{ status: 500 }, laterLink(5), "fetch-failed", "retry_later", "fetch-failed"],
  [{ retryAfterSeconds: 60 }, laterLink(60), "rate-limited", "retry_later", "rate-limited"],
  [{ error: "not_in_channel" }, refusedLink, "not-invited", "refused", "not-invited"],
  [{ error: "thread_not_found" }, refusedLink, "not-found", "not_found", "own-dm"],
])(
  "a fetch that meets %j is later if that may pass, and otherwise no",
  async (fault, data, linkRule, error, readRule) => {
    const { open, sandbox, decisions } = await inProcess();
    const run = await open({ scope: "workspace" });
    sandbox.inject({ method: "conversations.replies", ...fault });
    expect((await run.resolve(link)).data).toEqual(data);
    expect((await run.read("slack_thread", { link })).error).toBe(error);
    expect(decisions).toMatchObject([{ rule: linkRule, outcome: "refused", source: "C0SECRET" }, { rule: readRule }]);
  },
);

test("a missing history scope is named to the agent only for an allowed source", async () => {
  const { open, sandbox, data, decisions } = await inProcess();
  data.removeScope(sandbox.botToken, "groups:history");
  const dana = await open({ scope: "workspace" });
  expect(await dana.read("slack_thread", { link })).toMatchObject({
    error: "missing_scope",
    text: "The Slack app lacks the groups:history scope.",
  });
  expect((await dana.resolve(link)).text).toBe(REFUSAL);
  expect(decisions.map(({ rule }) => rule)).toEqual(["missing-scope", "missing-scope"]);
  const sam = await open({ requester: "U0SAM", origin: "D0SAM", scope: "workspace" });
  expect((await sam.read("slack_thread", { link })).error).toBe("refused");
});

test("that a private channel lacks a message marks the task", async () => {
  const { open } = await inProcess();
  const run = await open({ origin: "direct", scope: "workspace" });
  expect((await run.read("slack_message", { channel: "C0SECRET", ts: "1700000000.000100" })).error).toBe("not_found");
  expect(await run.publish("C0GENERAL")).toMatchObject({ allowed: false });
  expect((await run.sources()).receipts).toEqual([]);
});

test("when the marker cannot be written, nothing is returned", async () => {
  const { open, host, env, errors, decisions } = await inProcess();
  const run = await open({ scope: "workspace" });
  await sqlite.exec(
    env.READGATE_STORE,
    "CREATE TRIGGER full BEFORE INSERT ON markers BEGIN SELECT RAISE(ABORT, 'full'); END",
  );
  const nothing = { error: "retry_later", text: "Nothing was read. Try again in 5 s.", retryAfter: 5 };
  expect(await run.resolve(link)).toMatchObject(nothing);
  expect(await run.read("slack_thread", { link })).toMatchObject(nothing);
  expect(await host("open_run", { requester: "U0DANA", origin: "D0DANA", task: "t" })).toMatchObject(nothing);
  expect([errors.splice(0).length, decisions]).toEqual([3, []]);
});

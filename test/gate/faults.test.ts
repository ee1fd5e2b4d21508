import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { sqlite } from "../support/stores.js";

const REFUSAL = "I can't read that thread.";
const { link } = SAMPLE.secret;
const refusedLink = { references: [{ url: link, status: "refused" }] };

const LOOKUPS = [
  ["the requester", { method: "users.info" }, ["user", "user.team_id"]],
  ["the source", { method: "conversations.info", params: { channel: "C0SECRET" } }, ["channel", "channel.is_private"]],
  ["the source's members", { method: "conversations.members", params: { channel: "C0SECRET" } }, ["members"]],
  ["the destination", { method: "conversations.info", params: { channel: "D0DANA" } }, ["channel", "channel.user"]],
];

describe.each(LOOKUPS)("the lookup of %s", (_name, lookup, fields) => {
  const faults = [{ status: 500 }, { reset: true }, { error: "fatal_error" }, ...fields.map((drop) => ({ drop }))];

  test.each(faults)("refuses on %j, and fetches no content", async (fault) => {
    const { open, sandbox, methods } = await inProcess();
    const run = await open({ scope: "workspace" });
    sandbox.inject({ ...lookup, ...fault });
    expect(await run.resolve(link)).toMatchObject({ parts: [REFUSAL], data: refusedLink });
    expect(await run.read("slack_thread", { link })).toEqual({ text: REFUSAL, parts: [REFUSAL], error: "refused" });
    expect(methods()).not.toContain("conversations.replies");
    sandbox.clearFaults();
    expect((await run.resolve(link)).text).toContain("Bluebird");
  });

  test("refuses on a 429, with the wait", async () => {
    const { open, sandbox, methods, rule } = await inProcess();
    const run = await open({ scope: "workspace" });
    sandbox.inject({ ...lookup, retryAfterSeconds: 30 });
    expect(await run.resolve(link)).toMatchObject({ parts: [REFUSAL], data: { ...refusedLink, retry_after: 30 } });
    const read = await run.read("slack_thread", { link });
    expect([read.error, read.text, rule()]).toEqual([
      "retry_later",
      `Nothing was read. Try again in ${read.retryAfter} s.`,
      "rate-limited",
    ]);
    expect(methods()).not.toContain("conversations.replies");
  });
});

test("a hang at any lookup refuses", async () => {
  const results = LOOKUPS.map(async ([, lookup]) => {
    const { open, sandbox, methods, rule } = await inProcess();
    sandbox.inject({ ...lookup, hang: true });
    const { text } = await (await open()).resolve(link);
    return [text, rule(), methods().includes("conversations.replies")];
  });
  expect(await Promise.all(results)).toEqual(LOOKUPS.map(() => [REFUSAL, "lookup-failed", false]));
});

test("of several rate limits, the longest wait is given", async () => {
  const { open, sandbox } = await inProcess();
  sandbox.inject({ method: "users.info", retryAfterSeconds: 5 });
  sandbox.inject({ method: "conversations.info", params: { channel: "C0SECRET" }, retryAfterSeconds: 20 });
  sandbox.inject({ method: "conversations.info", params: { channel: "D0DANA" }, status: 500 });
  expect((await (await open()).resolve(link)).data.retry_after).toBe(20);
});

test("a scope that a lookup lacks is a plain refusal, which the audit trail explains", async () => {
  const { open, sandbox, data, rule } = await inProcess();
  data.removeScope(sandbox.botToken, "users:read");
  sandbox.inject({ method: "conversations.info", status: 500 });
  expect([(await (await open()).resolve(link)).text, rule()]).toEqual([REFUSAL, "missing-scope"]);
});

test.each([
  [{ status: 500 }, "fetch-failed", "retry_later", "Nothing was read. Try again in 5 s.", "fetch-failed"],
  [
    { retryAfterSeconds: 60 },
    "rate-limited",
    "retry_later",
    /^Nothing was read\. Try again in (60|59) s\.$/,
    "rate-limited",
  ],
  [{ error: "not_in_channel" }, "fetch-failed", "refused", REFUSAL, "fetch-failed"],
  [{ error: "thread_not_found" }, "not-found", "not_found", "There is no such message.", "own-dm"],
])(
  "a fetch that meets %j is a plain refusal for a link, and explained to the agent",
  async (fault, linkRule, error, text, readRule) => {
    const { open, sandbox, decisions } = await inProcess();
    const run = await open({ scope: "workspace" });
    sandbox.inject({ method: "conversations.replies", ...fault });
    expect((await run.resolve(link)).data).toEqual(refusedLink);
    const read = await run.read("slack_thread", { link });
    expect(read).toMatchObject({ error, text: expect.stringMatching(text) });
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
  expect(await run.publish("C0GENERAL")).toEqual({ allowed: false });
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

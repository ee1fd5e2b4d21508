import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { REFUSED, stopClock } from "./reads.support.js";

const secret = ["slack_thread", { link: SAMPLE.secret.link }];
const frontend = ["slack_thread", { link: SAMPLE.thread.link }];
const parent = { task: "t", origin: "direct", scope: "workspace" };
const child = { ...parent, destinations: ["internal"] };

test.each([
  ["its origin is private", async () => {}, { ...child, origin: "C0SECRET" }],
  ["its task has read something private", async (open) => (await open(parent)).read(...secret), child],
  ["an earlier run's origin was private", (open) => open({ ...parent, origin: "C0SECRET" }), child],
])("a run with destinations reads nothing when %s", async (_name, before, request) => {
  const { open, sandbox, methods, decisions } = await inProcess();
  await before(open);
  const run = await open(request);
  // An allowed answer makes the task one that the store knows.
  await run.publish("direct");
  sandbox.calls.length = 0;
  expect(await run.read(...frontend)).toMatchObject(REFUSED);
  expect(decisions.at(-1)).toMatchObject({ source: "C0SECRET", destination: "internal", rule: "private-source" });
  expect(await run.read("slack_emoji")).toMatchObject({ error: "refused" });
  expect((await run.resolve(SAMPLE.thread.link)).data).toEqual({
    references: [{ url: SAMPLE.thread.link, status: "refused" }],
  });
  expect(methods()).not.toContain("conversations.replies");
  expect(await run.sources()).toMatchObject({ allowed: false, advice: "answer_privately" });
});

test("a ticket can be filed from a DM whose text the model never sees", async () => {
  const { open } = await inProcess();
  const run = await open({ ...child, origin: "D0DANA", origin_is_source: false });
  expect((await run.read(...frontend)).text).toContain("ship the cache");
  expect((await run.sources()).allowed).toBe(true);
});

test.each([
  ["is closed", (run) => run.close()],
  ["expires", (_run, pass) => pass(60_000)],
])("a live run with destinations binds the task's other runs, until it %s", async (_name, end) => {
  const pass = stopClock();
  const { open } = await inProcess();
  const [first, second] = [await open(parent), await open({ ...child, ttl_seconds: 60 })];
  expect(await first.read(...secret)).toMatchObject(REFUSED);
  expect((await first.resolve(SAMPLE.secret.link)).text).toBe(REFUSED.text);
  expect((await first.read(...frontend)).error).toBeUndefined();
  expect((await (await open({ ...parent, task: "other" })).read(...secret)).error).toBeUndefined();
  await end(second, pass);
  expect((await first.read(...secret)).text).toContain("Bluebird");
});

test("another run's destinations are judged for that run's requester", async () => {
  const { open, rule } = await inProcess();
  await open({ ...parent, requester: "U0SAM", destinations: ["direct"] });
  expect([(await (await open(parent)).read(...secret)).error, rule()]).toEqual(["refused", "not-in-source"]);
});

test("a read is kept back when such a run opens during its fetch", async () => {
  const { open, sandbox, rule } = await inProcess();
  const run = await open(parent);
  sandbox.inject({ method: "conversations.replies", after: () => open(child) });
  const read = await run.read(...secret);
  expect([read.error, read.text.includes("Bluebird"), rule()]).toEqual(["retry_later", false, "changed-meanwhile"]);
});

test("a run's channels are in its own scope alone, and still need the policy", async () => {
  const { open } = await inProcess();
  const run = await open({ task: "t", channels: ["C0FRONT", "C0HR"] });
  const errorOf = async (on, channel) => (await on.read("slack_history", { channel })).error;
  expect(await Promise.all(["#frontend", "C0HR", "C0GENERAL"].map((channel) => errorOf(run, channel)))).toEqual([
    undefined,
    "refused",
    "out_of_scope",
  ]);
  expect(await errorOf(await open({ task: "t" }), "C0FRONT")).toBe("out_of_scope");
});

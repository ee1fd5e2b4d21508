import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";

const allowedTo = async (run, ...destinations) => {
  const allowed = [];
  for (const destination of destinations) if ((await run.publish(destination)).allowed) allowed.push(destination);
  return allowed;
};
const PRIVATELY = { allowed: false, advice: "answer_privately" };
const EVERYWHERE = ["D0DANA", "direct", "C0SECRET", "C0GENERAL", "internal", "C0PARTNER", "D0SAM", "external"];

test("a task may publish only where every source may go", async () => {
  const { open } = await inProcess();
  const run = await open({ origin: "direct" });
  expect(await allowedTo(run, ...EVERYWHERE)).toEqual(EVERYWHERE);
  await run.resolve(SAMPLE.thread.link);
  expect(await allowedTo(run, ...EVERYWHERE)).toEqual(["D0DANA", "direct", "C0SECRET", "C0GENERAL", "internal"]);
  await run.resolve(SAMPLE.secret.link);
  expect(await allowedTo(run, ...EVERYWHERE)).toEqual(["D0DANA", "direct", "C0SECRET"]);
});

test("a refused read leaves no marker", async () => {
  const { open, decisions } = await inProcess();
  const run = await open({ origin: "internal" });
  await run.resolve(SAMPLE.secret.link);
  expect(await run.publish("external")).toEqual({ allowed: true });
  expect(decisions.at(-1)).toMatchObject({
    rule: "no-sources",
    outcome: "allowed",
    source: undefined,
    destination: "external",
  });
});

test("answering in a DM, when that is the only source, needs no lookup", async () => {
  const { open, sandbox, decisions } = await inProcess();
  const run = await open();
  expect([await run.publish("D0DANA"), sandbox.calls]).toEqual([{ allowed: true }, []]);
  expect(decisions).toMatchObject([{ rule: "origin-only", source: "D0DANA", tool: "check_publication" }]);
});

test("another run's origin is looked up, even to answer there", async () => {
  const { open } = await inProcess();
  await open({ origin: "C0SECRET", task: "t" });
  expect(await (await open({ requester: "U0SAM", origin: "direct", task: "t" })).publish("C0SECRET")).toEqual({
    allowed: false,
    advice: "new_task",
  });
});

test("the origin is a source, unless the host says that the model never sees it", async () => {
  const { open } = await inProcess();
  for (const origin_is_source of [true, false]) {
    const run = await open({ origin: "C0SECRET", origin_is_source });
    expect(await run.publish("C0GENERAL")).toEqual(origin_is_source ? PRIVATELY : { allowed: true });
    await run.resolve(SAMPLE.thread.link);
    expect(await run.publish("C0GENERAL")).toEqual(origin_is_source ? PRIVATELY : { allowed: true });
  }
});

test.each([
  ["source", "direct", SAMPLE.secret.link],
  ["origin", "C0SECRET", SAMPLE.thread.link],
])("a private %s stays private for its task after it is made public", async (_name, origin, link) => {
  const { open, data } = await inProcess();
  const run = await open({ origin });
  await run.resolve(link);
  data.updateChannel("C0SECRET", { private: false });
  await run.resolve(SAMPLE.secret.link);
  expect(await run.publish("C0GENERAL")).toEqual(PRIVATELY);
});

test("a check on an ended run does not mark its origin afresh", async () => {
  const { open, data } = await inProcess();
  const run = await open({ origin: "C0FRONT" });
  await run.close();
  data.makePrivate("C0FRONT");
  expect(await run.publish("C0GENERAL")).toEqual(PRIVATELY);
  data.updateChannel("C0FRONT", { private: false });
  expect(await run.publish("C0GENERAL")).toEqual({ allowed: true });
});

test("a follow-up inherits the task's markers, and is judged for its own requester", async () => {
  const { open, decisions } = await inProcess();
  await (await open({ origin: "direct", task: "t" })).resolve(SAMPLE.secret.link);
  const sam = await open({ requester: "U0SAM", origin: "direct", task: "t" });
  expect(await sam.publish("direct")).toEqual({ allowed: false, advice: "new_task" });
  expect(decisions.at(-1)).toMatchObject({ source: "C0SECRET", rule: "not-in-source", outcome: "refused" });
  expect(await (await open({ requester: "U0SAM", origin: "direct" })).publish("direct")).toEqual({ allowed: true });
});

test("a lookup that fails delays publication, and a rate limit gives its own wait", async () => {
  const { open, sandbox } = await inProcess();
  const run = await open();
  await run.resolve(SAMPLE.thread.link);
  sandbox.inject({ method: "users.info", status: 500, times: 1 });
  expect(await run.publish("D0DANA")).toEqual({ allowed: false, advice: "retry", retry_after: 5 });
  sandbox.inject({ method: "users.info", retryAfterSeconds: 12 });
  expect(await run.publish("D0DANA")).toEqual({ allowed: false, advice: "retry", retry_after: 12 });
});

test("links that a source, the requester or the server wrote are known, and the rest are listed once", async () => {
  const { open, data } = await inProcess();
  const ts = data.addMessage("C0FRONT", { user: "U0SAM", text: "<https://wiki.example.com/a|the page>" });
  const run = await open();
  await run.resolve(`<#C0GENERAL> https://mine.example.com/x ${data.permalink("C0FRONT", ts)}?x=1`);
  const known = `https://wiki.example.com/a, https://mine.example.com/x. ${data.permalink("C0FRONT", ts)} ${data.permalink("C0GENERAL")}`;
  expect(await run.publish("D0DANA", known)).toEqual({ allowed: true, unknown_links: [], safe_text: known });
  const planted = "https://wiki.example.com/a?d=1";
  expect(await run.publish("D0DANA", `${known} ${planted} ${planted}.`)).toEqual({
    allowed: true,
    unknown_links: [planted],
    safe_text: expect.not.stringContaining(planted),
  });
  expect((await (await open()).publish("D0DANA", known)).unknown_links).toHaveLength(4);
});

import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";

const { thread, reply, planted, plantedReply, secret } = SAMPLE;
const at = ({ channel, ts }, more = {}) => ({ channel, ts, ...more });
const errorOf = async (run, tool, args) => (await run.read(tool, args)).error;

test("the linked scope starts as the origin, and is checked before any Slack call", async () => {
  const { open, sandbox, decisions } = await inProcess();
  const run = await open();
  for (const channel of ["C0FRONT", "C0SECRET", "C0NOWHERE"]) {
    const text = "That is outside this request's scope. Ask the person to paste a link to it.";
    expect(await run.read("slack_history", { channel })).toMatchObject({ error: "out_of_scope", text });
    expect(await run.read("slack_thread", { channel, ts: thread.ts })).toMatchObject({ error: "out_of_scope", text });
    expect(decisions.slice(-2)).toMatchObject(
      Array(2).fill({ source: channel, rule: "out-of-scope", outcome: "refused" }),
    );
  }
  expect(sandbox.calls).toEqual([]);
  expect(await errorOf(run, "slack_history", { channel: "D0DANA" })).toBeUndefined();
});

test("a quoted thread opens itself, by any of its messages, and no more of its channel", async () => {
  const { open, sandbox, data } = await inProcess();
  const run = await open();
  await run.resolve(thread.link);
  const later = { channel: "C0FRONT", ts: data.addReply("C0FRONT", thread.ts, { user: "U0SAM", text: "new" }) };
  for (const tool of ["slack_thread", "slack_message"]) {
    for (const args of [
      at(thread),
      at(reply),
      { link: reply.link },
      { link: data.permalink(later.channel, later.ts) },
    ]) {
      expect(await errorOf(run, tool, args)).toBeUndefined();
    }
  }
  sandbox.calls.length = 0;
  expect(await errorOf(run, "slack_history", { channel: "C0FRONT" })).toBe("out_of_scope");
  for (const args of [
    at(planted),
    at(plantedReply),
    { link: plantedReply.link },
    at(reply, { thread_ts: planted.ts }),
  ]) {
    expect(await errorOf(run, "slack_message", args)).toBe("out_of_scope");
  }
  expect(sandbox.calls).toEqual([]);
});

test("a message named under a linked thread must belong to it, and looks the same as one that is missing", async () => {
  const { open, rule } = await inProcess();
  const run = await open();
  await run.resolve(thread.link);
  for (const ts of [planted.ts, plantedReply.ts, "1700000000.000100"]) {
    const link = `https://acme.slack.com/archives/C0FRONT/p${ts.replace(".", "")}?thread_ts=${thread.ts}`;
    for (const tool of ["slack_thread", "slack_message"]) {
      expect([await errorOf(run, tool, { link }), rule()]).toEqual(["out_of_scope", "out-of-scope"]);
    }
  }
});

test("thread_ts completes a link that does not name its parent", async () => {
  const { open, data } = await inProcess();
  const run = await open();
  await run.resolve(thread.link);
  const ts = data.addReply("C0FRONT", thread.ts, { user: "U0SAM", text: "new" });
  const link = `https://acme.slack.com/archives/C0FRONT/p${ts.replace(".", "")}`;
  expect(await errorOf(run, "slack_message", { link })).toBe("out_of_scope");
  expect(await errorOf(run, "slack_message", { link, thread_ts: thread.ts })).toBeUndefined();
});

test("a linked message that is gone, or that Slack fails to give, is not called out of scope", async () => {
  const { open, data, sandbox } = await inProcess();
  const run = await open();
  await run.resolve(`${SAMPLE.trio.link} ${thread.link}`);
  data.deleteMessage("G0TRIO", SAMPLE.trio.ts);
  expect(await errorOf(run, "slack_message", { link: SAMPLE.trio.link })).toBe("not_found");
  sandbox.inject({ method: "conversations.replies", status: 500 });
  expect(await errorOf(run, "slack_message", { link: reply.link })).toBe("retry_later");
});

test("a link that claims the wrong parent quotes nothing, and opens neither thread", async () => {
  const { open } = await inProcess();
  const run = await open();
  expect((await run.resolve(reply.link.replace(thread.ts, planted.ts))).data.references[0].status).toBe("refused");
  for (const { link } of [thread, planted]) expect(await errorOf(run, "slack_thread", { link })).toBe("out_of_scope");
});

test("a link inside quoted text grants nothing", async () => {
  const { open } = await inProcess();
  const run = await open();
  await run.resolve(`${planted.link} ${SAMPLE.general.link}`);
  expect(await errorOf(run, "slack_thread", { link: secret.link })).toBe("out_of_scope");
  expect(await errorOf(run, "slack_history", { channel: "C0FRONT" })).toBe("out_of_scope");
});

test("a mentioned channel is opened to that requester alone, and a quoted thread to the whole task", async () => {
  const { open } = await inProcess();
  await (await open({ origin: "C0GENERAL", task: "t" })).resolve(`<#C0FRONT> ${thread.link}`);
  const dana = await open({ origin: "C0GENERAL", task: "t" });
  expect(await errorOf(dana, "slack_history", { channel: "C0FRONT" })).toBeUndefined();
  expect(await errorOf(dana, "slack_thread", { link: planted.link })).toBeUndefined();

  const sam = await open({ requester: "U0SAM", origin: "C0GENERAL", task: "t" });
  expect(await errorOf(sam, "slack_thread", { link: thread.link })).toBeUndefined();
  for (const args of [at(planted), at(plantedReply)])
    expect(await errorOf(sam, "slack_thread", args)).toBe("out_of_scope");
  expect(await errorOf(sam, "slack_history", { channel: "C0FRONT" })).toBe("out_of_scope");
  expect(await errorOf(await open({ origin: "C0GENERAL" }), "slack_thread", { link: thread.link })).toBe(
    "out_of_scope",
  );
});

test("scope never widens the policy", async () => {
  const { open } = await inProcess();
  const run = await open({ origin: "C0GENERAL" });
  await run.resolve("<#C0SECRET>");
  expect(await errorOf(run, "slack_history", { channel: "C0SECRET" })).toBe("refused");
});

test.each([
  [{}, "channel: give channel and ts, or link."],
  [{ channel: "C0FRONT" }, "ts: give channel and ts, or link."],
  [{ link: thread.link, ts: "1700000000.000100" }, "link: give either link, or channel and ts."],
  [{ link: thread.link, channel: "C0GENERAL" }, "link: give either link, or channel and ts."],
  [{ link: "https://example.com/" }, "link: expected a link to a message in this Slack workspace."],
  [{ link: "https://acme.slack.com/archives/C0FRONT" }, "link: expected a link to a message in this Slack workspace."],
  [{ channel: "#a.b", ts: thread.ts }, "channel: expected an id such as C0123ABCD, or a #name."],
  [{ channel: thread.link, ts: thread.ts }, "channel: expected an id such as C0123ABCD, or a #name."],
])("the arguments %j get an error that names the field", async (args, text) => {
  const { open, sandbox } = await inProcess();
  const run = await open({ scope: "workspace" });
  for (const tool of ["slack_thread", "slack_message"])
    expect(await run.read(tool, args)).toMatchObject({ error: "invalid_arguments", text });
  expect(sandbox.calls).toEqual([]);
});

test.each(["C0FRONT", "#C0FRONT", "<#C0FRONT|x>", "https://acme.slack.com/archives/C0FRONT", "#frontend", "Frontend"])(
  "%s names a channel",
  async (channel) => {
    const run = await (await inProcess()).open({ scope: "workspace" });
    expect((await run.read("slack_thread", { channel, ts: thread.ts })).text).toMatch(/^Thread · 3 messages/);
  },
);

test("a channel that someone else mentioned in the task is not looked up for this requester", async () => {
  const { open, sandbox } = await inProcess();
  await (await open({ origin: "C0GENERAL", task: "t" })).resolve("<#C0FRONT>");
  const sam = await open({ requester: "U0SAM", origin: "C0GENERAL", task: "t" });
  expect((await sam.read("slack_channels")).text).toContain("general");
  expect(await errorOf(sam, "slack_history", { channel: "#frontend" })).toBe("out_of_scope");
  expect(sandbox.calls.filter(({ params }) => params.channel === "C0FRONT")).toEqual([]);
});

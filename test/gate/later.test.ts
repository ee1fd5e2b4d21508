import { expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { GRID, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { cursorIn } from "../support/server.js";
import { LATER, range, reading } from "./reads.support.js";

const applying = (store, rules) => store.applyRules("T0ACME", { ...DEFAULT_RULES, ...rules }, 0, { by: "t", atMs: 0 });

/** Dana's public channels, each with one message. */
const addChannels = (data, length) =>
  range(length).map((n) => {
    const id = data.addChannel({ id: `C0MANY${n}`, name: `many-${n}`, members: ["U0DANA", "U0BOT"] });
    data.addMessage(id, { user: "U0DANA", text: "walrus" });
    return id;
  });

test("a channel's name is for later while the directory cannot be judged", async () => {
  const { open, store, sandbox, data } = await directGate();
  await applying(store, { count_guests: true });
  data.addChannel({ id: "C0OPS", name: "ops", members: ["U0BOT"] });
  const run = await open({ scope: "workspace", origin: "C0GENERAL" });
  sandbox.inject({ method: "conversations.members", status: 500, times: 1 });
  expect(await run.read("slack_history", { channel: "#ops" })).toMatchObject(LATER);
  expect((await run.read("slack_history", { channel: "#ops" })).error).toBeUndefined();
});

test("members' names are for later while the directory cannot be judged", async () => {
  const { open, store, sandbox } = await directGate();
  await applying(store, { count_guests: true });
  sandbox.inject({ method: "users.list", status: 500 });
  sandbox.inject({ method: "users.info", params: { user: "U0SAM" }, status: 500 });
  const run = await open({ origin: "C0GENERAL" });
  const { text } = await run.read("slack_channel_info", { channel: "C0GENERAL", include: ["members"] });
  expect(text).toContain("ask again later");
});

test.each([
  ["the requester", "users.info", { query: "walrus" }],
  ["the list of people", "users.list", { query: "walrus", author: "Dana" }],
])("a search's cursor outlasts a failed lookup of %s", async (_name, method, query) => {
  const { open, data, sandbox, skip } = await directGate();
  addChannels(data, 3);
  const run = await open({ scope: "workspace", action_token: data.index.mintActionToken("U0DANA") });
  const args = { ...query, limit: 1 };
  const cursor = cursorIn((await run.read("slack_search", args)).text);
  skip(300_001);
  const stop = sandbox.inject({ method, status: 500 });
  expect(await run.read("slack_search", { ...args, cursor })).toMatchObject(LATER);
  stop();
  expect((await run.read("slack_search", { ...args, cursor })).text).toContain("Search · 1 match");
});

test("on Grid a task of many sources is allowed when Slack's lists do not name their workspace", async () => {
  const { read, publish, data, sandbox } = await reading({}, { workspace: sampleWorkspace({ enterprise: GRID }) });
  for (const channel of addChannels(data, 6)) await read("slack_history", { channel });
  const bare = ({ context_team_id: _context, shared_team_ids: _teams, ...entry }) => entry;
  for (const method of ["users.conversations", "conversations.list"]) {
    sandbox.inject({ method, rewrite: (body) => ({ ...body, channels: body.channels.map(bare) }) });
  }
  expect(await publish("D0DANA")).toEqual({ allowed: true });
});

test("a read that is kept back after its commit passes on Slack's wait", async () => {
  const { open, store, sandbox, skip } = await directGate();
  const run = await open({ scope: "workspace" });
  const record = store.record;
  store.record = (...args) => {
    store.record = record;
    skip(4_000);
    sandbox.inject({ method: "users.info", retryAfterSeconds: 30 });
    return record(...args);
  };
  expect(await run.read("slack_thread", { link: SAMPLE.thread.link })).toMatchObject({ retryAfter: 30 });
});

test("a content check stops fetching when Slack is down", async () => {
  const { read, sources, data, sandbox, calls } = await reading();
  for (const n of range(20)) {
    await read("slack_thread", { channel: "C0FRONT", ts: data.addMessage("C0FRONT", { user: "U0SAM", text: `${n}` }) });
  }
  sandbox.inject({ method: "conversations.replies", status: 500 });
  sandbox.calls.length = 0;
  expect(await sources()).toMatchObject({ allowed: false, advice: "retry" });
  expect(calls("conversations.replies").length).toBeLessThanOrEqual(8);
});

test("the sources of a slow, wide read are judged again together", async () => {
  const { open, data, store, sandbox, skip, methods } = await directGate();
  addChannels(data, 12);
  const run = await open({ scope: "workspace" });
  // A store across a network answers each query in a turn of its own.
  const runById = store.runById;
  let queries = 0;
  store.runById = (...args) => new Promise((done) => setTimeout(done, 3 * queries++)).then(() => runById(...args));
  sandbox.inject({ method: "conversations.history", times: 1, after: () => skip(4_000) });
  expect((await run.read("slack_activity", { oldest: "2020-01-01" })).text).toContain("#many-11");
  const lookups = methods().filter((method) => /^(users.conversations|conversations.info)$/.test(method));
  expect(lookups.length).toBeLessThanOrEqual(6);
});

test("a read without channels looks nothing up when the task has linked too many", async () => {
  const { resolve, read, sandbox } = await reading({ scope: "linked", requester: "U0LEE", origin: "D0LEE" });
  await resolve(
    range(250)
      .map((n) => `<#C0NONE${n}>`)
      .join(" "),
  );
  expect(await read("slack_search", { query: "cache" })).toMatchObject({
    error: "invalid_arguments",
    text: expect.stringMatching(/^channels: .*200/),
  });
  expect(sandbox.calls).toEqual([]);
});

test("a search without channels does not cost a task its answer by reading an origin that is no source", async () => {
  const { read, publish } = await reading({ scope: "linked", channels: ["C0FRONT"] });
  expect((await read("slack_search", { query: "cache" })).text).toContain("#frontend");
  expect(await publish("internal")).toEqual({ allowed: true });
});

test("an archived channel's members, which Slack never lists, are not promised for later", async () => {
  const { open, data, store } = await directGate();
  const channel = data.addChannel({ id: "C0OLD", name: "old", members: ["U0BOT", "U0DANA"], membersFail: true });
  data.updateChannel(channel, { archived: true });
  const run = await open({ scope: "workspace", origin: "direct" });
  const { text } = await run.read("slack_channel_info", { channel, include: ["pins", "members"] });
  expect(text).toContain("Pins (0)");
  expect(text).toContain("Slack does not list this archived channel's members.");

  await applying(store, { count_guests: true });
  const there = await open({ scope: "workspace", origin: channel });
  expect((await there.read("slack_history", { channel: "C0GENERAL" })).error).toBe("refused");
});

import { expect, test, vi } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { fenced, inProcess } from "../support/server.js";
import { stopClock } from "./reads.support.js";

const UNNAMED = "Some people are shown by id, and may be guests or external: ask again later for names.";

async function quoting(options = {}, request = {}) {
  const server = await inProcess(options);
  // A guest in the origin would keep the directory's names out of it.
  if (request.requester !== "U0LEE") server.data.leave("C0FRONT", "U0LEE");
  const run = await server.open({ origin: "C0FRONT", ttl_seconds: 86_400, ...request });
  /** Posts a message, and gives its quoted line, with the Slack calls that naming took. */
  async function quote(seed, channel = "C0FRONT") {
    const ts = server.data.addMessage(channel, { user: "U0DANA", ...seed });
    server.sandbox.calls.length = 0;
    const { text } = await run.resolve(server.data.permalink(channel, ts));
    const after = server.sandbox.calls.slice(server.methods().indexOf("conversations.replies") + 1);
    const lookups = after
      .filter(({ method }) => method !== "conversations.members" && method !== "users.list")
      .map(({ method, params }) => params.user ?? params.bot ?? params.channel ?? method)
      .sort();
    return { line: fenced(text)[1].slice(6), note: text.split(/\[\/quote \w+\]\n?/)[1], lookups };
  }
  return { ...server, run, quote };
}

test("only the ids that appear are looked up, and then not again for an hour, by any process", async () => {
  const { quote, data, env, sandbox } = await quoting();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const seed = { user: "U0SAM", text: "<@U0LEE> <@U0DANA> <!subteam^S0WEB>" };
  const line = "Sam: @Lee @Dana @web-team";
  expect(await quote(seed)).toEqual({ line, note: "", lookups: ["U0LEE", "U0SAM", "usergroups.list"] });
  data.updateUser("U0SAM", { name: "Samuel" });
  clock.mockReturnValue(Date.now() + 3_599_999);
  expect(await quote(seed)).toEqual({ line, note: "", lookups: [] });

  const other = await inProcess({ env });
  sandbox.calls.length = 0;
  const again = await (await other.open({ requester: "U0SAM", origin: "direct" })).resolve(SAMPLE.thread.link);
  expect(again.text).toContain("Lee (guest)");
  expect(sandbox.calls.filter(({ method }) => method === "users.info").map(({ params }) => params.user)).toEqual([
    "U0SAM",
  ]);
});

test("a name is looked up again after an hour, and the old one stands in if that fails", async () => {
  const { quote, data, sandbox } = await quoting();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  await quote({ user: "U0SAM", text: "a" });
  data.updateUser("U0SAM", { name: "Samuel" });
  clock.mockReturnValue(Date.now() + 3_600_000);
  sandbox.inject({ method: "users.info", params: { user: "U0SAM" }, status: 500, times: 1 });
  expect(await quote({ user: "U0SAM", text: "a" })).toEqual({ line: "Sam: a", note: "", lookups: ["U0SAM"] });
  expect((await quote({ user: "U0SAM", text: "a" })).line).toBe("Samuel: a");
});

test.each([
  ["an outsider", { user: "U0PAT" }, "Pat (external): a", ["U0PAT"]],
  ["an author in no directory", { user: "U0STRANGER" }, "U0STRANGER (external): a", ["U0STRANGER"]],
  ["a person posting through an app", { user: "U0SAM", bot_id: "B0GITHUB", app_id: "A1" }, "Sam: a", ["U0SAM"]],
  [
    "an app with a person's name",
    { user: undefined, subtype: "bot_message", bot_id: "B0GITHUB", username: "Dana" },
    "Dana (app): a",
    [],
  ],
  [
    "an app that gives no name",
    { user: undefined, subtype: "bot_message", bot_id: "B0ALERTS" },
    "Alerts (app): a",
    ["B0ALERTS"],
  ],
  ["an unknown app", { user: undefined, subtype: "bot_message", bot_id: "B0WHO" }, "B0WHO (app): a", ["B0WHO"]],
  ["the bot itself", { user: "U0BOT" }, "Agent (app): a", expect.anything()],
])("%s is shown as such", async (_name, seed, line, lookups) => {
  expect(await (await quoting()).quote({ text: "a", ...seed })).toEqual({ line, note: "", lookups });
});

test("a name that cannot be had leaves an id and a note, never a failure", async () => {
  const { quote, sandbox, data } = await quoting();
  sandbox.inject({ method: "users.info", params: { user: "U0LEE" }, status: 500 });
  data.removeScope(sandbox.botToken, "usergroups:read");
  expect(await quote({ user: "U0LEE", text: "<@U0SAM>" })).toMatchObject({ line: "U0LEE: @Sam", note: UNNAMED });
  expect(await quote({ text: "<!subteam^S0WEB|@web>" })).toMatchObject({ line: "Dana: @web", note: "" });
});

test("name lookups have a budget of their own, which unknown names get first", async () => {
  const { quote, data } = await quoting({ env: { READGATE_NAME_LOOKUPS_PER_MINUTE: "2" } });
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  for (const id of ["U1A", "U1B"]) data.addUser({ id, name: id.toLowerCase() });
  const text = "<@U0SAM> <@U0LEE> <@U1A> <@U1B>";
  expect(await quote({ text })).toEqual({
    line: "Dana: @Sam @Lee @U1A @U1B",
    note: UNNAMED,
    lookups: ["U0LEE", "U0SAM"],
  });
  expect((await quote({ text })).lookups).toEqual([]);
  clock.mockReturnValue(Date.now() + 3_600_000);
  expect(await quote({ text })).toEqual({ line: "Dana: @Sam @Lee @u1a @u1b", note: "", lookups: ["U1A", "U1B"] });
});

test("a channel mention shows only a public channel's name, and that as it is now", async () => {
  const { quote, data } = await quoting();
  const text = "<#C0GENERAL|old> <#C0SECRET|secret> <#C0HR|hr> <#C0FRONT>";
  expect(await quote({ text })).toEqual({
    line: "Dana: #general #C0SECRET #C0HR #frontend",
    note: "",
    lookups: ["C0GENERAL", "C0HR", "C0SECRET"],
  });
  data.makePrivate("C0GENERAL");
  expect((await quote({ text })).line).toBe("Dana: #C0GENERAL #C0SECRET #C0HR #frontend");
});

test("at most ten channels a minute are named", async () => {
  const { quote, data } = await quoting();
  const ids = Array.from({ length: 11 }, (_, n) => data.addChannel({ id: `C1${n}`, name: `n${n}` }));
  const { line, lookups } = await quote({ text: ids.map((id) => `<#${id}>`).join(" ") });
  expect([line.endsWith("#n9 #C110"), lookups.length]).toEqual([true, 10]);
});

test.each([
  ["a guest", { requester: "U0LEE" }, "C0FRONT"],
  ["a shared channel", { origin: "C0PARTNER" }, "C0PARTNER"],
])("no channel is named for %s", async (_name, request, channel) => {
  const { line, lookups } = await (await quoting({}, request)).quote({ text: "<#C0GENERAL|general>" }, channel);
  expect([line, lookups.includes("C0GENERAL")]).toEqual(["Dana: #C0GENERAL", false]);
});

test("a channel's name marks the task with the directory, and that of a person in the source does not", async () => {
  const { quote, run } = await quoting({}, { origin: "direct" });
  await quote({ text: "<@U0PAT> <#C0SECRET> <#C0PARTNER>" }, "C0PARTNER");
  expect(await run.publish("C0PARTNER")).toEqual({ allowed: true });
  await quote({ text: "<#C0GENERAL>" }, "C0PARTNER");
  expect(await run.publish("C0PARTNER")).toMatchObject({ allowed: false });
});

test("each requester reads times in their own zone", async () => {
  const { open } = await inProcess();
  for (const [requester, time] of [
    ["U0DANA", "04:28"],
    ["U0SAM", "22:28"],
    ["U0LEE", "11:28"],
  ]) {
    expect((await (await open({ requester, origin: "direct" })).resolve(SAMPLE.thread.link)).text).toContain(
      `${time} Dana`,
    );
  }
});

test("a thread that the agent reads first has its authors' names and labels", async () => {
  const { open } = await inProcess();
  const { text } = await (await open({ scope: "workspace" })).read("slack_thread", { link: SAMPLE.thread.link });
  expect(text).toContain(` Lee (guest): ${SAMPLE.reply.text}`);
});

test("a mentioned channel that goes private during a slow read is named only as a private source", async () => {
  const pass = stopClock();
  const { open, data, sandbox } = await inProcess();
  data.addMessage("C0GENERAL", { user: "U0SAM", text: "walrus in <#C0FRONT>" });
  const run = await open({ origin: "direct", scope: "workspace" });
  sandbox.inject({
    method: "conversations.history",
    times: 1,
    after: () => [pass(4_000), data.makePrivate("C0FRONT")],
  });
  sandbox.inject({ method: "conversations.history", params: { channel: "C0FRONT" }, status: 500 });
  const { text } = await run.read("slack_search", { query: "walrus", channels: ["C0GENERAL", "C0FRONT"] });
  expect(text).toContain("walrus in #frontend");
  expect(await run.publish("C0GENERAL")).toMatchObject({ allowed: false });
});

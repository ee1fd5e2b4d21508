import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { cursorIn, fenced } from "../support/server.js";
import { headerOf, LATER, notesOf, padded, pagesOf, range, reading, stopClock } from "./reads.support.js";

const TOOL = "slack_channels";
const [GENERAL, FRONT, PARTNER, VENDOR] = [
  "#general · C0GENERAL",
  "#frontend · C0FRONT",
  "#partner · C0PARTNER · shared",
  "#vendor · C0VENDOR · shared",
];
const SECRET = "#secret · C0SECRET · private";
const PRIVATE_NOTE = "Private channels are listed only where their names may go, such as a DM.";
const GOES_ON = "The list goes on. Continue with cursor …";

const addChannels = (data, length, more = {}, prefix = "N") =>
  range(length).map((n) =>
    data.addChannel({ id: `C${prefix}${padded(n)}`, name: `team-${padded(n)}`, members: ["U0BOT", "U0DANA"], ...more }),
  );
const idsIn = (text) => fenced(text).map((line) => line.split(" · ")[1]);

describe("under the workspace scope", () => {
  test("the list holds the public channels that the run could read, and marks the directory alone", async () => {
    const { read, marked, publish, calls } = await reading();
    const { text } = await read(TOOL);
    expect([headerOf(text), fenced(text), notesOf(text)]).toEqual([
      "Channels · 4 channels",
      [GENERAL, FRONT, PARTNER, VENDOR],
      [],
    ]);
    expect(await marked()).toEqual(["directory"]);
    expect(await publish("C0GENERAL")).toMatchObject({ allowed: true });
    await read("slack_channel_info", { channel: "#partner" });
    expect(calls("conversations.list")).toHaveLength(1);
  });

  test("a read account adds the channels that the bot is not in", async () => {
    const { read } = await reading({}, { withAccount: true });
    expect(idsIn((await read(TOOL, { include_private: true })).text)).toEqual([
      "C0SECRET",
      "C0GENERAL",
      "C0FRONT",
      "C0DESIGN",
      "C0PARTNER",
      "C0VENDOR",
    ]);
  });

  test("a query is part of a name, and an unshared public match needs no list of the requester's", async () => {
    const { read, methods, data } = await reading();
    data.addChannel({ id: "C0SHARP", name: "c#", members: ["U0BOT"] });
    const { text } = await read(TOOL, { query: "#RONT" });
    expect([headerOf(text), fenced(text)]).toEqual(["Channels · 1 channel", [FRONT]]);
    expect(idsIn((await read(TOOL, { query: "c#" })).text)).toEqual(["C0SHARP"]);
    expect(fenced((await read(TOOL, { query: "secret" })).text)).toEqual([]);
    expect(methods()).not.toContain("users.conversations");
  });

  test("private names come on request, and only those shown mark the task", async () => {
    const { read, marked, publish } = await reading();
    expect(fenced((await read(TOOL, { include_private: true, query: "front" })).text)).toEqual([FRONT]);
    expect(await marked()).toEqual(["directory"]);
    const { text } = await read(TOOL, { include_private: true });
    expect([fenced(text), notesOf(text)]).toEqual([[SECRET, GENERAL, FRONT, PARTNER, VENDOR], [PRIVATE_NOTE]]);
    expect(await marked()).toEqual(["C0SECRET", "directory"]);
    expect(await publish("C0GENERAL")).toMatchObject({ allowed: false });
  });

  test("in a public channel, private channels leave no trace in the result", async () => {
    const { read, data, marked } = await reading({ origin: "C0GENERAL" });
    addChannels(data, 25, { private: true });
    const { text } = await read(TOOL, { include_private: true });
    expect([fenced(text), notesOf(text)]).toEqual([[GENERAL, FRONT, PARTNER, VENDOR], [PRIVATE_NOTE]]);
    expect(await marked()).toEqual(["directory"]);
  });

  test("a guest gets the channels that they are in, and each marks the task", async () => {
    const { read, methods, marked } = await reading({ requester: "U0LEE", origin: "D0LEE" });
    expect([fenced((await read(TOOL)).text), await marked()]).toEqual([[FRONT], ["C0FRONT"]]);
    expect(methods()).not.toContain("conversations.list");
  });

  test.each([undefined, 130, 100, 30])("paging shows each once, when Slack's pages hold %s", async (maxPageSize) => {
    const { read, data } = await reading({}, { maxPageSize });
    const open = addChannels(data, 300, { name: `team-${"𠮷".repeat(75)}` });
    const closed = range(40).map((n) => `CP${padded(n)}`);
    for (const id of closed.toReversed()) {
      data.addChannel({ id, name: "team", private: true, members: ["U0DANA", "U0BOT"] });
    }
    const pages = await pagesOf(read, TOOL, { query: "team", include_private: true });
    expect(pages.flatMap(idsIn)).toEqual([...closed, ...open]);
    expect(pages.map((text) => fenced(text).length)).toEqual([20, 120, 100, 100]);
    expect(notesOf(pages[0])).toEqual([PRIVATE_NOTE, GOES_ON]);
    for (const args of [{ query: "team" }, { include_private: true }]) {
      expect((await read(TOOL, { ...args, cursor: cursorIn(pages[0]) })).error).toBe("invalid_arguments");
    }
  });

  test("a query reads ten pages a call, or for ten seconds", async () => {
    const pass = stopClock();
    const { read, data, calls, sandbox } = await reading({}, { maxPageSize: 5 });
    addChannels(data, 50, { members: ["U0BOT"] });
    const first = await read(TOOL, { query: "00049" });
    expect([fenced(first.text), notesOf(first.text)]).toEqual([[], [GOES_ON]]);
    expect(calls("conversations.list")).toHaveLength(10);
    expect(idsIn((await read(TOOL, { query: "00049", cursor: cursorIn(first.text) })).text)).toEqual(["CN00049"]);
    sandbox.inject({ method: "conversations.list", after: () => pass(5000) });
    await read(TOOL, { query: "00049" });
    expect(calls("conversations.list")).toHaveLength(13);
  });

  test("a 429 halfway gives what was read, the wait and a cursor", async () => {
    const pass = stopClock();
    const { read, data, sandbox } = await reading({}, { maxPageSize: 6 });
    addChannels(data, 3);
    sandbox.inject({ method: "conversations.list", skip: 1, times: 1, retryAfterSeconds: 8 });
    const { text } = await read(TOOL, { query: "team" });
    expect([idsIn(text), notesOf(text)]).toEqual([
      ["CN00000"],
      ["The list goes on. Slack is busy: wait 8 s. Continue with cursor …"],
    ]);
    const args = { query: "team", cursor: cursorIn(text) };
    expect(await read(TOOL, args)).toMatchObject({ error: "retry_later", retryAfter: 8 });
    pass(8000);
    expect(idsIn((await read(TOOL, args)).text)).toEqual(["CN00001", "CN00002"]);
    sandbox.inject({ method: "conversations.list", error: "invalid_cursor" });
    expect((await read(TOOL, args)).text).toBe("There is no such page of channels. Start again without a cursor.");
  });

  test.each([
    ["conversations.list", false],
    ["users.conversations", true],
    ["conversations.list", true],
  ])("when %s fails, a part is not passed off as the list (private: %s)", async (method, include_private) => {
    const { read, sandbox, marked } = await reading();
    sandbox.inject({ method, status: 500 });
    expect((await read(TOOL, { include_private })).error).toBe("retry_later");
    expect(await marked()).toEqual([]);
  });
});

describe("under the linked scope", () => {
  const LINKED_NOTE = "Only this request's own and linked channels can be read. Ask for a link to any other.";

  test("the list holds the origin and the linked channels that pass the policy", async () => {
    const { read, resolve, methods, marked } = await reading({ scope: "linked" });
    await resolve(`<#C0GENERAL> <#C0SECRET> <#C0HR> <#G0TRIO> <#C0NONE> ${SAMPLE.thread.link}`);
    const { text } = await read(TOOL);
    expect([fenced(text), notesOf(text)]).toEqual([[GENERAL], [LINKED_NOTE]]);
    expect(await marked()).not.toContain("C0SECRET");
    expect(fenced((await read(TOOL, { include_private: true })).text).sort()).toEqual([GENERAL, SECRET]);
    expect(await marked()).toContain("C0SECRET");
    expect(methods()).not.toContain("conversations.list");
  });

  test("a page looks up ten", async () => {
    const { read, resolve, data } = await reading({ scope: "linked", origin: "C0GENERAL" });
    const ids = addChannels(data, 19);
    await resolve(ids.map((id) => `<#${id}>`).join(" "));
    const pages = await pagesOf(read, TOOL, {});
    expect(pages.map((text) => fenced(text).length)).toEqual([10, 10]);
    expect(pages.flatMap(idsIn).sort()).toEqual(["C0GENERAL", ...ids]);
  });

  test.each([
    [{ retryAfterSeconds: 3 }, { error: "retry_later", retryAfter: 3 }],
    [{ status: 500 }, LATER],
  ])("a channel that cannot be judged (%o) fails the list", async (fault, failure) => {
    const { read, resolve, sandbox } = await reading({ scope: "linked" });
    await resolve("<#C0GENERAL> <#C0FRONT>");
    sandbox.inject({ method: "users.conversations", ...fault });
    sandbox.inject({ method: "conversations.info", params: { channel: "C0FRONT" }, ...fault });
    expect(await read(TOOL)).toMatchObject(failure);
  });
});

test("a linked channel that closes during a slow lookup is not listed", async () => {
  const pass = stopClock();
  const { read, sandbox, data } = await reading({ scope: "linked", origin: "direct", channels: ["C0FRONT"] });
  const close = () => [pass(4_000), data.makePrivate("C0FRONT"), data.leave("C0FRONT", "U0DANA")];
  sandbox.inject({ method: "conversations.info", times: 1, after: close });
  expect((await read("slack_channels")).text).toContain("Channels · 0 channels");
});

test("a list of public channels that Slack is slow to give is for later", async () => {
  const pass = stopClock();
  const { read, sandbox, data } = await reading();
  sandbox.inject({ method: "conversations.list", times: 1, after: () => [pass(4_000), data.makePrivate("C0FRONT")] });
  expect(await read(TOOL)).toMatchObject(LATER);
});

test("a guest's list that Slack is slow to give is for later, though the bot is not in their channel", async () => {
  const pass = stopClock();
  const { open, sandbox, data } = await reading();
  data.addUser({ id: "U0VISITOR", kind: "guest" });
  data.addChannel({ id: "C0NOBOT", name: "no-bot", members: ["U0VISITOR"] });
  const run = await open({ requester: "U0VISITOR", origin: "direct", scope: "workspace" });
  sandbox.inject({ method: "users.conversations", times: 1, after: () => pass(4_000) });
  expect(await run.read(TOOL)).toMatchObject({ error: "retry_later", retryAfter: 1 });
  expect((await run.read(TOOL)).error).toBeUndefined();
});

import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { cursorIn, fenced } from "../support/server.js";
import { headerOf, notesOf, pagesOf, range } from "./reads.support.js";
import { at, hitsIn, office } from "./wide.support.js";

const BY_INDEX =
  "Searched the public channels that I can read through Slack's index, up to its first 100 hits. Not searched: 1 channel that I am not in (/invite adds me); what the index lacks, such as the last few minutes and file names (files scans instead); private channels (include_private).";
const SECRET = ["xoxb", "1234567890123", "1234567890123", "abcdefghijklmnopqrstuvwx"].join("-");

test("one call finds replies in a channel that the requester has not joined, with one fetch for a thread", async () => {
  const { channel, post, indexed, calls, methods, marked, sandbox } = await office();
  channel("C0FAR", { members: ["U0BOT"] });
  post("C0FAR", 0, "parent");
  for (const n of [1, 2]) post("C0FAR", n, `hit ${n}`, { thread_ts: at(0) });
  post("C0FAR", 3, "hit top");
  const rewrite = (body) => JSON.stringify(body).replaceAll('"content":"', '"content":"stale ');
  sandbox.inject({ method: "assistant.search.context", rewrite });
  const run = await indexed();
  const { text } = await run.read("slack_search", { query: "hit" });
  expect([hitsIn(text), notesOf(text)]).toEqual([["top", "1", "2"], [BY_INDEX]]);
  expect(text).not.toContain("stale");
  expect([calls("conversations.replies").length, calls("conversations.history").length]).toEqual([1, 1]);
  expect(methods().filter((method) => method === "assistant.search.context")).toHaveLength(1);
  expect(await marked()).toEqual(["C0FAR", "directory"]);
  const link = /https:[^\]]+thread_ts[^\]]+/.exec(text)[0];
  expect(await run.publish("C0GENERAL", link)).toMatchObject({ allowed: true, unknown_links: [] });
});

test("all of 33 mentions come in three calls, each once", async () => {
  const { channel, post, indexed, calls } = await office();
  channel("C0LAB");
  for (const n of range(33)) post("C0LAB", n, `hit ${n} <@U0DANA>`, n % 3 ? { thread_ts: at(n - (n % 3)) } : {});
  post("C0LAB", -1, "hit early <@U0DANA>");
  const pages = await pagesOf((await indexed()).read, "slack_search", { mentions: "me", oldest: at(0) });
  expect([pages.length, hitsIn(...pages).sort((a, b) => a - b)]).toEqual([3, range(33).map(String)]);
  expect(calls("assistant.search.context")).toHaveLength(3);
});

test("the best hits go on where they stopped, though one is deleted", async () => {
  const { channel, post, indexed, data } = await office();
  channel("C0LAB");
  for (const n of range(30)) post("C0LAB", n, `hit ${n}`);
  const { read } = await indexed();
  const pages = await pagesOf(read, "slack_search", { query: "hit" });
  expect([pages.length, hitsIn(...pages)]).toEqual([3, range(30).map(String).reverse()]);
  data.deleteMessage("C0LAB", at(20));
  expect(hitsIn((await read("slack_search", { query: "hit", cursor: cursorIn(pages[0]) })).text)[0]).toBe("19");
});

test("the query reaches Slack as text, with named channels as filters, and private ones are scanned", async () => {
  const { channel, post, indexed, calls } = await office();
  channel("C0LAB");
  post("C0LAB", 0, "hit curly don’t");
  post("C0SECRET", 1, "hit private don't");
  const args = { query: `don't OR "in:<#C0HR>"`, author: "me", channels: ["#lab", "C0SECRET"] };
  const { text } = await (await indexed()).read("slack_search", args);
  expect(hitsIn(text)).toEqual(["curly", "private"]);
  expect(notesOf(text)[0]).toMatch(/^Searched 1 channel through Slack's index.* Scanned 3 messages in 1 channel/);
  expect(calls("assistant.search.context")).toMatchObject([
    { query: `"don't" OR "don’t" in:<#C0LAB> from:<@U0DANA>`, channel_types: "public_channel" },
    { query: `"in:<#C0HR>" in:<#C0LAB> from:<@U0DANA>`, channel_types: "public_channel" },
  ]);
});

test("with include_private, the index and the scan are paged together to their ends", async () => {
  const { channel, post, indexed } = await office();
  channel("C0LAB");
  for (const n of range(9)) post(n % 3 ? "C0LAB" : "C0SECRET", n, `hit ${n}`);
  const { read } = await indexed();
  for (const limit of [1, 4]) {
    const pages = await pagesOf(read, "slack_search", { query: "hit", include_private: true, limit });
    expect(hitsIn(...pages).sort()).toEqual(range(9).map(String));
  }
});

describe("when the index", () => {
  test.each([
    { error: "invalid_action_token" },
    { error: "feature_not_enabled" },
    { retryAfterSeconds: 30 },
    { status: 500 },
  ])("answers %j, search scans and says so", async (fault) => {
    const { indexed, sandbox } = await office();
    sandbox.inject({ method: "assistant.search.context", ...fault });
    const { text } = await (await indexed()).read("slack_search", { query: "hotfix" });
    expect(text).toContain(SAMPLE.reply.text);
    expect(notesOf(text)[0]).toMatch(/^Slack's index did not answer\. Scanned \d+ messages/);
  });

  test("lacks its scope, or the requester is a guest, it is not asked", async () => {
    const { indexed, data, sandbox, methods } = await office();
    const guest = await indexed({ requester: "U0LEE", origin: "D0LEE" });
    expect(notesOf((await guest.read("slack_search", { query: "hotfix" })).text)[0]).toContain("without Slack's index");
    expect(methods()).not.toContain("assistant.search.context");
    data.removeScope(sandbox.botToken, "search:read.public");
    expect((await (await indexed()).read("slack_search", { query: "hotfix" })).text).toContain(SAMPLE.reply.text);
  });
});

test("the read account searches for its own user alone", async () => {
  const { open, sandbox } = await office({ withAccount: true });
  const asked = async (requester) => {
    sandbox.calls.length = 0;
    await (await open({ requester, origin: "direct", scope: "workspace" })).read("slack_search", { query: "icons" });
    return sandbox.calls.filter(({ method }) => method === "assistant.search.context").map(({ identity }) => identity);
  };
  expect([await asked("U0READER"), await asked("U0DANA")]).toEqual([["U0READER"], []]);
});

test("the index is no oracle for a masked secret, not even through a cursor", async () => {
  const { channel, post, indexed } = await office();
  channel("C0LAB");
  post("C0LAB", 0, "hit plain");
  post("C0LAB", 1, `hit token ${SECRET}`);
  const { read } = await indexed();
  const outcome = async (query, limit = 1) =>
    (await read("slack_search", { query, limit })).text.replace(/quote \w+/g, "");
  const [right, wrong] = [SECRET.slice(0, 12), "xoxb-9999999"];
  expect(await outcome(right)).toBe(await outcome(wrong));
  expect(await outcome(`plain OR ${right}`)).toBe(await outcome(`plain OR ${wrong}`));
  expect(await outcome(`token OR ${right}`)).toBe(await outcome(`token OR ${wrong}`));
  expect(fenced((await read("slack_search", { query: "token" })).text)[2]).toContain("hit token [masked: ");
});

test("a fetch that Slack refuses for now leaves a cursor that goes on", async () => {
  const { channel, post, indexed, sandbox } = await office();
  channel("C0LAB");
  for (const n of range(3)) post("C0LAB", n, `hit ${n}`);
  sandbox.inject({ method: "conversations.history", params: { oldest: at(1) }, status: 500, times: 1 });
  const pages = await pagesOf((await indexed()).read, "slack_search", { query: "hit" });
  expect([pages.map((text) => hitsIn(text)), headerOf(pages[0])]).toEqual([[["2"], ["1", "0"]], "Search · 1 match"]);
  expect(notesOf(pages[0])[0]).toMatch(/wait 5 s\.$/);
});

test("a pointer that names the wrong thread does not hide the right one, and no hit is shown twice", async () => {
  const { channel, post, indexed, data } = await office();
  channel("C0LAB");
  post("C0LAB", 0, "parent");
  post("C0LAB", 1, "hit top");
  post("C0LAB", 2, "hit reply", { thread_ts: at(0) });
  data.index.planted.push({ channel: "C0LAB", ts: at(1), thread_ts: at(0) }, { channel: "C0LAB", ts: at(2) });
  const { text } = await (await indexed()).read("slack_search", { query: "hit" });
  expect(hitsIn(text).sort()).toEqual(["reply", "top"]);
});

describe.each([
  ["a masked secret", `token ${SECRET}`, SECRET.slice(0, 12), "xoxb-9999999", 1],
  ["a secret that many messages hold", `token ${SECRET}`, SECRET.slice(0, 12), "xoxb-9999999", 45],
  ["a private channel's name", "see <#C0SECRET|kestrel-buyout>", "kestrel", "sparrow", 1],
  ["a preview of a linked message", `<${SAMPLE.secret.link}>`, "kestrel", "sparrow", 1],
])("a guess at %s", (_name, text, right, wrong, copies) => {
  test.each([undefined, { status: 500 }])(
    "looks the same, right or wrong, in text and calls, when fetches meet %j",
    async (fault) => {
      const outcome = async (query) => {
        const { channel, post, indexed, sandbox, audit } = await office();
        channel("C0FAR", { members: ["U0BOT"] });
        const attachments = text.startsWith("<https") ? [{ is_msg_unfurl: true, text: "kestrel buyout" }] : undefined;
        for (const n of range(copies)) post("C0FAR", n, text, { attachments });
        if (fault) sandbox.inject({ method: "conversations.history", params: { channel: "C0FAR" }, ...fault });
        const result = await (await indexed()).read("slack_search", { query });
        const calls = sandbox.calls.map(({ method, params }) => `${method} ${params.channel}`).sort();
        return [result.error, result.text.replace(/quote \w+/g, ""), calls, audit()];
      };
      expect(await outcome(right)).toEqual(await outcome(wrong));
    },
  );
});

test("looser queries for the nearest leave the index's allowance to other people's searches", async () => {
  const { indexed, calls } = await office({ limits: "sliding" });
  const { read } = await indexed();
  for (const query of ["aardvark badger civet", "dingo egret ferret"]) await read("slack_search", { query });
  await read("slack_search", { query: "gecko heron ibis" });
  expect(calls("assistant.search.context")).toHaveLength(9);
  expect(notesOf((await read("slack_search", { query: "hotfix" })).text)[0]).toMatch(/^Searched the public/);
});

test("a sentence with the words comes before a page of long pastes that hold them by chance", async () => {
  const { channel, post, indexed } = await office();
  channel("C0LAB");
  post("C0LAB", 0, "hit sentence walrus migration");
  for (const n of range(25)) post("C0LAB", n + 1, `hit paste walrus walrus ${"log ".repeat(50)}migration`);
  const { read } = await indexed();
  for (const query of ["walrus migration", "walruses migrations"]) {
    expect(hitsIn((await read("slack_search", { query, limit: 1 })).text)).toEqual(["sentence"]);
  }
});

test("one close hit among the pastes does not end the ranking, whose further pages give way to other searches", async () => {
  const { channel, post, indexed, calls } = await office({ limits: "sliding" });
  channel("C0LAB");
  post("C0LAB", 0, "hit last walrus migration");
  for (const n of range(45)) post("C0LAB", n + 1, `hit paste walrus walrus ${"log ".repeat(50)}migration`);
  post("C0LAB", 50, "hit early walrus walrus migration migration");
  const { read } = await indexed();
  const search = async () => (await read("slack_search", { query: "walrus migration", limit: 3 })).text;
  expect(hitsIn(await search())).toEqual(expect.arrayContaining(["early", "last"]));
  for (const _ of range(4)) expect(notesOf(await search())[0]).toMatch(/^Searched the public/);
  expect(calls("assistant.search.context").length).toBeLessThanOrEqual(10);
});

test("every page of hits in other forms of the words says that they are", async () => {
  const { channel, post, indexed } = await office();
  channel("C0LAB");
  for (const n of range(3)) post("C0LAB", n, `hit ${n} migration`);
  const pages = await pagesOf((await indexed()).read, "slack_search", { query: "migrations", limit: 2 });
  expect(pages.map((text) => notesOf(text)[0])).toEqual(
    Array(2).fill("These hold other forms of the words, or only some of them."),
  );
});

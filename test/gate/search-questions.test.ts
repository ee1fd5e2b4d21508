import { describe, expect, test } from "vitest";
import { cursorIn, fenced } from "../support/server.js";
import { headerOf, notesOf, pagesOf, range, stopClock } from "./reads.support.js";
import { at, hitsIn, office } from "./wide.support.js";

const NEAREST = /^Search · no exact match in what was searched · nearest: \d$/;

describe.each([true, false])("with the index: %s,", (withIndex) => {
  async function lab() {
    const server = await office();
    server.channel("C0LAB");
    const { read } = withIndex ? await server.indexed() : server;
    return { ...server, read, search: async (args) => (await read("slack_search", args)).text };
  }

  test("three words of which one is absent give the nearest, named as such", async () => {
    const { post, search } = await lab();
    post("C0LAB", 0, "hit both walrus migration");
    post("C0LAB", 1, "hit one walrus");
    const text = await search({ query: "walrus migration postmortem" });
    expect([headerOf(text), hitsIn(text), notesOf(text)[0]]).toEqual([
      expect.stringMatching(NEAREST),
      ["both"],
      "These hold other forms of the words, or only some of them.",
    ]);
  });

  test.each(["walruses deploying", "Why were the walruses deployed?"])(
    "%s finds other forms of its words",
    async (query) => {
      const { post, search } = await lab();
      post("C0LAB", 0, "hit form `walrus` deployment");
      const text = await search({ query });
      expect([headerOf(text), hitsIn(text)]).toEqual([expect.stringMatching(NEAREST), ["form"]]);
    },
  );

  test.each([
    ["statuses", "status"],
    ["aliases", "alias"],
    ["focused", "focus"],
  ])("%s finds %s, whose last letter is no plural's", async (query, word) => {
    const { post, search } = await lab();
    post("C0LAB", 0, `hit form ${word}`);
    expect(hitsIn(await search({ query }))).toEqual(["form"]);
  });

  test("a word is found in a file's name, and #name in a channel's mention", async () => {
    const { post, search, data } = await lab();
    post("C0LAB", 0, "hit file", { files: [data.addFile({ name: "walrus-budget.xlsx" })] });
    post("C0LAB", 1, "hit mention <#C0GENERAL|general>");
    post("C0LAB", 2, "hit hidden <#C0SECRET|secret>");
    expect(hitsIn(await search({ query: "walrus" }))).toEqual(["file"]);
    expect(hitsIn(await search({ query: "hit #general" }))).toEqual(["mention"]);
    expect(headerOf(await search({ query: "#secret" }))).toContain("no matches");
  });

  test("sort orders by time across channels, and pages to the end", async () => {
    const { post, read } = await lab();
    for (const n of range(7)) post(n % 2 ? "C0LAB" : "C0GENERAL", n, `hit ${n}`, n === 3 ? { thread_ts: at(1) } : {});
    const inOrder = async (sort) => hitsIn(...(await pagesOf(read, "slack_search", { query: "hit", sort, limit: 3 })));
    expect([await inOrder("oldest"), (await inOrder("newest")).reverse()]).toEqual([
      range(7).map(String),
      range(7).map(String),
    ]);
  });

  test("count_by gives counts in place of hits, with a link for each, and is whole only if all was read", async () => {
    const { post, search, data } = await lab();
    post("C0LAB", 0, "walrus?");
    for (const n of [1, 2]) post("C0LAB", n, "walrus!", { user: "U0SAM", thread_ts: at(0) });
    post("C0GENERAL", 1440, "walrus", { user: "U0SAM" });
    const counts = (count_by) => search({ query: "walrus", count_by, channels: ["C0LAB", "C0GENERAL"] });
    const byAuthor = await counts("author");
    expect([headerOf(byAuthor), ...fenced(byAuthor)]).toEqual([
      withIndex ? "Search · at least 4 matches" : "Search · 4 matches",
      `Sam · U0SAM · 3 messages (2 replies) · newest ${data.permalink("C0GENERAL", at(1440))}`,
      `Dana · U0DANA · 1 message · newest ${data.permalink("C0LAB", at(0))}`,
    ]);
    const rows = async (by) => fenced(await counts(by)).map((line) => line.replace(/ · newest.*/, ""));
    expect(await rows("channel")).toEqual([
      "#lab · C0LAB · 3 messages (2 replies)",
      "#general · C0GENERAL · 1 message",
    ]);
    expect(await rows("day")).toEqual(["2026-09-21 · 1 message", "2026-09-20 · 3 messages (2 replies)"]);
  });

  test("a count takes other forms of the words, and says so", async () => {
    const { post, search } = await lab();
    post("C0LAB", 0, "the walrus migrates");
    for (const n of [1, 2]) post("C0LAB", n, "walrus migration", { user: "U0SAM" });
    const text = await search({ query: "walrus migrating", count_by: "author" });
    expect([fenced(text)[0], notesOf(text)[0]]).toEqual([
      expect.stringMatching(/^Sam · U0SAM · 2 messages/),
      "Other forms of the words are counted too.",
    ]);
  });

  test("a long question that finds nothing comes with what to try", async () => {
    const { search } = await lab();
    expect(notesOf(await search({ query: "What became of the walrus?" }))).toContain(
      "Try one or two distinctive words.",
    );
  });

  test("too many matches come with how to narrow them", async () => {
    const { post, search } = await lab();
    for (const n of range(30)) post("C0LAB", n, `hit ${n}`);
    expect(notesOf(await search({ query: "hit" })).at(-1)).toMatch(
      /matches left out\. To narrow them, add a rarer word/,
    );
  });
});

test("the nearest begin with a message in which the words stand together, not with a paste that repeats them", async () => {
  const { channel, post, read } = await office();
  channel("C0LAB");
  post("C0LAB", 0, "hit sentence so the walrus has begun its migration at last");
  post("C0LAB", 1, `hit paste ${"walrus ".repeat(30)}${"migration ".repeat(30)}`);
  const { text } = await read("slack_search", { query: "walruses migrating", limit: 1 });
  expect(hitsIn(text)).toEqual(["sentence"]);
});

describe("a scan for when something first came up", () => {
  /** 130 threads. The requester is in all but the first 40, and one reply has the word before the post that has it. */
  async function firstIn(thread) {
    const pass = stopClock();
    const { channel, post, read } = await office();
    channel("C0LAB");
    for (const n of range(130)) {
      const user = n < 40 ? "U0SAM" : "U0DANA";
      const thread_ts = post("C0LAB", 10 * n, "ask", { user });
      post("C0LAB", 10 * n + 1, n === thread ? "hit reply walrus" : "answer", { user, thread_ts });
    }
    post("C0LAB", 355, "hit post walrus");
    const args = { query: "walrus", sort: "oldest", channels: ["C0LAB"] };
    return { args, later: (...call) => pass(61_000) ?? read(...call), text: (await read("slack_search", args)).text };
  }

  test("opens the oldest threads before the person's own, and casts no doubt on a first that is certain", async () => {
    const { text } = await firstIn(3);
    expect(hitsIn(text)).toEqual(["reply", "post"]);
    expect(text).not.toContain("An earlier match");
    expect(text).toContain("A call opens at most 25 threads.");
  });

  test("says when an earlier match may be in a thread that it left, and its advice finds that match", async () => {
    const { text, args, later } = await firstIn(30);
    expect(hitsIn(text)).toEqual(["post"]);
    expect(text).toContain("An earlier match may be in what was not searched.");
    expect(hitsIn((await later("slack_search", { ...args, cursor: cursorIn(text) })).text)).toEqual(["reply"]);
    expect(hitsIn(...(await pagesOf(later, "slack_search", { ...args, latest: at(355) })))).toEqual(["post", "reply"]);
  });
});

test("a count needs no query, says when it is not whole, and its pages add up", async () => {
  const pass = stopClock();
  const { channel, post, read } = await office();
  channel("C0LAB");
  for (const n of range(40))
    post("C0LAB", 2 * n + 1, "answer", { user: "U0SAM", thread_ts: post("C0LAB", 2 * n, "ask") });
  const pages = await pagesOf((...call) => pass(61_000) ?? read(...call), "slack_search", {
    count_by: "author",
    channels: ["C0LAB"],
  });
  expect(pages.map(headerOf)).toEqual(["Search · at least 65 matches", "Search · at least 15 matches"]);
  expect(notesOf(pages[0]).at(-1)).toMatch(/^These counts are not whole/);
});

test("a search stops offering a cursor that could not remember all that it has shown, and says how to go on", async () => {
  const pass = stopClock();
  const { channel, post, read } = await office();
  channel("C0LAB");
  for (const n of range(750)) post("C0LAB", n, `hit ${n}`);
  const pages = await pagesOf((...call) => pass(61_000) ?? read(...call), "slack_search", {
    query: "hit",
    channels: ["C0LAB"],
    limit: 100,
  });
  expect([new Set(hitsIn(...pages)).size, notesOf(pages.at(-1)).at(-1)]).toEqual([
    700,
    "This search has too many matches to page further: set oldest or latest.",
  ]);
});

describe("catching up", () => {
  test("puts mentions first, then the person's threads, then questions to them, and every line can be cited", async () => {
    const { channel, post, read } = await office();
    channel("C0LAB");
    const bySam = (minutes, text, more = {}) => post("C0LAB", minutes, text, { user: "U0SAM", ...more });
    bySam(0, "hit mention <@U0DANA>");
    bySam(2, "hit answer", { thread_ts: post("C0LAB", 1, "hit own") });
    bySam(3, "hit question Dana, can you look?");
    for (const n of range(5)) bySam(5 + n, "lol", { thread_ts: n === 0 ? bySam(4, "hit banter") : at(4) });
    const { text } = await read("slack_activity", { oldest: at(0) });
    expect(hitsIn(text)).toEqual(["mention", "own", "answer", "question", "banter"]);
    expect(fenced(text).filter((line) => /^(↳ )?\d\d:\d\d /.test(line) && !/\[ts \d+\.\d+/.test(line))).toEqual([]);
    expect((await read("slack_activity", { oldest: at(0), ids: true })).text).toContain(`[ts ${at(5)} · by U0SAM`);
  });

  test("without the index, says that the threads which it did not open may hold mentions", async () => {
    const { channel, post, read } = await office();
    channel("C0LAB");
    for (const n of range(26)) post("C0LAB", 2 * n + 1, "answer", { thread_ts: post("C0LAB", 2 * n, "ask") });
    expect(notesOf((await read("slack_activity", { oldest: at(0), channels: ["C0LAB"] })).text)[0]).toContain(
      "Not read: replies in 1 thread; any further mentions of the person (slack_search with mentions)",
    );
  });

  test("with the index, finds a mention in a thread of a channel that the person has not joined", async () => {
    const { channel, post, indexed } = await office();
    channel("C0FAR", { members: ["U0BOT", "U0SAM"] });
    post("C0FAR", 1, "hit deep <@U0DANA>", {
      user: "U0SAM",
      thread_ts: post("C0FAR", 0, "hit parent", { user: "U0SAM" }),
    });
    const { text } = await (await indexed()).read("slack_activity", { oldest: at(0) });
    expect([fenced(text)[0], hitsIn(text)]).toEqual(["For the person", ["parent", "deep"]]);
  });

  test("unanswered lists questions with no reply or in which the asker spoke last, and opens only the threads that could be", async () => {
    const { channel, post, read, calls } = await office();
    channel("C0LAB");
    const thread = (minutes, text, ...repliers) => {
      post("C0LAB", minutes, text);
      for (const [n, user] of repliers.entries())
        post("C0LAB", minutes + n + 1, `hit by${user}`, { user, thread_ts: at(minutes) });
    };
    thread(0, "hit silent: is it down?");
    thread(10, "hit answered: is it up?", "U0SAM");
    thread(20, "hit again: why？", "U0SAM", "U0DANA");
    thread(30, "hit settled: how?", "U0DANA", "U0SAM");
    thread(40, "hit link https://example.com/?a and `a ? b : c`");
    const { text } = await read("slack_activity", { oldest: at(0), channels: ["C0LAB"], unanswered: true });
    expect(headerOf(text)).toMatch(/^Activity · 2 unanswered questions/);
    expect([hitsIn(text), calls("conversations.replies").length]).toEqual([["silent", "again", "byU0DANA"], 2]);
  });

  test("unanswered takes a request for help that has no question mark", async () => {
    const { channel, post, read } = await office();
    channel("C0LAB");
    const texts = [
      "Hello team, probably someone faced this",
      "Hi all, does anyone run it on ARM",
      "I need help",
      "It works",
    ];
    for (const [n, text] of texts.entries()) post("C0LAB", n, `hit ${n} ${text}`);
    const { text } = await read("slack_activity", { oldest: at(0), channels: ["C0LAB"], unanswered: true });
    expect(hitsIn(text)).toEqual(["0", "1", "2"]);
  });

  test("unanswered goes on by its cursor where there are more threads than a call opens", async () => {
    const pass = stopClock();
    const { channel, post, read } = await office();
    channel("C0LAB");
    for (const n of range(30)) post("C0LAB", 2 * n + 1, "anyone", { thread_ts: post("C0LAB", 2 * n, `hit ${n} ok?`) });
    post("C0LAB", -1, "hit lone ok?");
    const args = { oldest: at(-1), channels: ["C0LAB"], unanswered: true };
    const pages = await pagesOf((...call) => pass(61_000) ?? read(...call), "slack_activity", args);
    expect(headerOf(pages[0])).toContain("at least 26 unanswered questions");
    expect([pages.length, hitsIn(...pages).sort()]).toEqual([2, [...range(30).map(String), "lone"].sort()]);
  });

  test("three people who catch up on 30 channels in one minute each get something, and a link still works", async () => {
    const { channel, post, open, data } = await office({ limits: "sliding" });
    const people = ["U0DANA", "U0SAM", data.addUser({ id: "U0KAI", name: "Kai" })];
    for (const n of range(30)) {
      const id = channel(`C0X${n}`, { members: [...people, "U0BOT"] });
      for (const top of [0, 2]) post(id, top + 1, "reply", { thread_ts: post(id, top, `hit ${n}`) });
    }
    const results = [];
    for (const requester of people) {
      const { read } = await open({ requester, origin: "direct", scope: "workspace" });
      results.push((await read("slack_activity", { oldest: at(0) })).text);
    }
    for (const text of results) expect(hitsIn(text).length).toBeGreaterThan(0);
    for (const text of results.slice(1)) {
      expect([notesOf(text)[0], cursorIn(text)]).toEqual([
        expect.stringMatching(/\d+ more channels \(not yet\).* wait \d+ s/),
        expect.any(String),
      ]);
    }
    expect((await (await open()).resolve(data.permalink("C0X1", at(0)))).text).toContain("hit 1");
  });
});

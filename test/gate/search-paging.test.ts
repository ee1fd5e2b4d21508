import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cursorIn, fenced } from "../support/server.js";
import { notesOf, padded, pagesOf, REFUSED, range, reading, stopClock } from "./reads.support.js";

/** 2026-09-20 00:00 in Berlin. */
const START = Date.parse("2026-09-20T00:00+02:00") / 1000;
const DAY = 1440;
const at = (minutes: number) => `${START + minutes * 60}.000000`;
const hitsIn = (...pages: string[]) => pages.flatMap((text) => text.match(/(?<=: hit )\w+/g) ?? []);
const NARROW = 'To narrow them, add a rarer word, a "phrase", author, channels or oldest. Continue with cursor …';
const MORE = "More is left to search. Continue with cursor …";

async function lab(options = {}) {
  const server = await reading({}, options);
  const addChannel = (id, name = "lab") => server.data.addChannel({ id, name, members: ["U0DANA", "U0BOT"] });
  addChannel("C0LAB");
  const base = { query: "hit", channels: ["C0LAB"] };
  const post = (minutes, text, more = {}, channel = "C0LAB") =>
    server.data.addMessage(channel, { user: "U0DANA", ts: at(minutes), text, ...more });
  return {
    ...server,
    addChannel,
    post,
    reply: (parent, minutes, text, more = {}) => post(minutes, text, { thread_ts: at(parent), ...more }),
    search: (args = {}) => server.read("slack_search", { ...base, ...args }),
    pages: (args = {}) => pagesOf(server.read, "slack_search", { ...base, ...args }),
  };
}

test("the newest hits of all channels come first, and the rest are counted", async () => {
  const { addChannel, post, pages } = await lab();
  addChannel("C0TWO", "two");
  for (const n of range(5)) post(n, `hit ${n}`, {}, n % 2 ? "C0TWO" : "C0LAB");
  const all = await pages({ channels: ["C0TWO", "C0LAB"], limit: 2 });
  expect(all.map((text) => hitsIn(text))).toEqual([["4", "3"], ["2", "1"], ["0"]]);
  expect(notesOf(all[0]).at(-1)).toBe(`3 matches left out. ${NARROW}`);
  expect(notesOf(all[1]).at(-1)).toBe(`1 match left out. ${NARROW}`);
});

test("a cursor belongs to its arguments, grants nothing, and keeps an age from drifting", async () => {
  const pass = stopClock((START + 600) * 1000);
  const { post, search, data } = await lab();
  for (const n of [-1, 0, 1]) post(n, `hit ${n + 1}`);
  const args = { oldest: "10m", limit: 1 };
  const cursor = cursorIn((await search(args)).text);
  for (const other of [{ query: "hi" }, { channels: ["C0HR"] }, { author: "a" }, { files: true }, { threads: false }]) {
    expect((await search({ ...args, cursor, ...other })).error).toBe("invalid_arguments");
  }
  pass(300_000);
  const { text } = await search({ ...args, cursor, files: false, threads: true });
  expect([hitsIn(text), cursorIn(text)]).toEqual([["1"], undefined]);
  data.makePrivate("C0LAB");
  data.leave("C0LAB", "U0DANA");
  expect(await search({ ...args, cursor })).toMatchObject(REFUSED);
});

test("a call reads the top level in full, 900 messages a request", async () => {
  const { post, pages, calls } = await lab();
  for (const n of range(902)) post(n, n < 2 ? `hit ${n}` : "other");
  expect((await pages()).map((text) => [hitsIn(text), notesOf(text)])).toEqual([
    [["1", "0"], ["Scanned 902 messages in 1 channel, without Slack's index."]],
  ]);
  expect(calls("conversations.history")).toHaveLength(2);
});

test("pages of 15 and then a 429 give what was read, the wait and a cursor", async () => {
  const pass = stopClock();
  const { post, search, sandbox } = await lab({ maxPageSize: 15 });
  for (const n of range(20)) post(n, `hit ${n}`);
  sandbox.inject({ method: "conversations.history", skip: 1, times: 1, retryAfterSeconds: 9 });
  const { text } = await search();
  expect(hitsIn(text)).toHaveLength(15);
  expect(notesOf(text)[0]).toMatch(/^Scanned 15 .* messages before 2026-09-20 00:04 in C0LAB.* wait 9 s\.$/);
  pass(9000);
  expect(hitsIn((await search({ cursor: cursorIn(text) })).text)).toEqual(["4", "3", "2", "1", "0"]);
});

test("a channel that fails on a later page keeps its place", async () => {
  const { addChannel, post, search, sandbox } = await lab();
  addChannel("C0TWO", "two");
  for (const n of range(4)) post(n, `hit ${n}`, {}, n % 2 ? "C0TWO" : "C0LAB");
  const args = { channels: ["C0LAB", "C0TWO"], limit: 2 };
  const first = await search(args);
  sandbox.inject({ method: "conversations.history", params: { channel: "C0TWO" }, times: 1, status: 500 });
  const second = await search({ ...args, cursor: cursorIn(first.text) });
  const third = await search({ ...args, cursor: cursorIn(second.text) });
  expect(hitsIn(first.text, second.text, third.text)).toEqual(["3", "2", "0", "1"]);
});

test("ten channels with the longest names, and long hits, fit every page", async () => {
  const { addChannel, post, pages, data } = await lab();
  data.updateUser("U0DANA", { name: "𠮷".repeat(80) });
  const channels = range(10).map((n) => addChannel(`C${n}`.padEnd(32, "X"), "𠮷".repeat(79) + n));
  for (const channel of channels) {
    for (const n of range(4)) post(n * DAY, `hit ${channel}${n} ${"𠮷".repeat(400)}`, {}, channel);
    data.updateChannel(channel, { hiddenBefore: at(0) });
    post(-1, "hidden", {}, channel);
  }
  const all = await pages({ channels, limit: 100, threads: true, oldest: at(0) });
  expect(all.length).toBe(3);
  expect(new Set(hitsIn(...all)).size).toBe(40);
  expect(hitsIn(...all)).toHaveLength(40);
  const unknown = range(9).map((n) => `#${"𠮷".repeat(79)}${"abcdefghi"[n]}`);
  for (const n of range(30)) post(n, `hit ${n} ${"𠮷".repeat(400)}`);
  expect(hitsIn(...(await pages({ channels: ["C0LAB", ...unknown], limit: 100 })))).toHaveLength(30);
});

describe("threads", () => {
  test("only add to a search: the likeliest 25 are opened, and the cursor opens the rest", async () => {
    const { post, reply, pages, calls } = await lab();
    for (const n of range(30)) {
      post(2 * n, n === 0 ? "hit parent" : "parent", { user: "U0SAM" });
      reply(2 * n, 2 * n + 1, n < 4 || n === 29 ? `hit ${n}` : "other", { user: n === 1 ? "U0DANA" : "U0SAM" });
    }
    const all = await pages();
    expect(notesOf(all[0])).toEqual([
      "Scanned 55 messages in 1 channel (25 threads opened), without Slack's index. Not searched: replies in 5 threads.",
      MORE,
    ]);
    expect(all.map((text) => hitsIn(text))).toEqual([
      ["parent", "0", "29", "1"],
      ["3", "2"],
    ]);
    expect(calls("conversations.replies")).toHaveLength(30);
  });

  test("a window finds replies to threads begun 90 days earlier, and opens no thread that ended before it", async () => {
    const { post, reply, search, calls } = await lab();
    for (const parent of [-90 * DAY - 1, -90 * DAY, -3, -2]) post(parent, "hit parent");
    reply(-90 * DAY - 1, 1, "hit lost");
    reply(-90 * DAY - 1, 2, "hit broadcast", { subtype: "thread_broadcast" });
    reply(-90 * DAY, 3, "hit old", { subtype: "thread_broadcast" });
    reply(-90 * DAY, 4, "hit late");
    reply(-3, -1, "hit early");
    reply(-2, 0, "hit edge");
    const { text } = await search({ oldest: at(0), latest: at(3) });
    expect(hitsIn(text)).toEqual(["old", "broadcast", "edge"]);
    expect(calls("conversations.replies").map(({ ts }) => ts)).toEqual(expect.arrayContaining([at(-2), at(-90 * DAY)]));
    expect(calls("conversations.replies")).toHaveLength(2);
  });

  test("a thread whose last reply has no time is opened", async () => {
    const { post, reply, search, sandbox } = await lab();
    post(0, "parent");
    reply(0, 2, "hit 2");
    sandbox.inject({ method: "conversations.history", drop: "messages.0.latest_reply" });
    expect(hitsIn((await search({ threads: true, oldest: at(1) })).text)).toEqual(["2"]);
  });

  test.each([
    [{ retryAfterSeconds: 4 }, 4],
    [{ status: 500 }, 5],
  ])("%o leaves the top level searched, and the cursor opens the thread", async (fault, seconds) => {
    const pass = stopClock();
    const { post, reply, search, sandbox } = await lab({ maxPageSize: 4 });
    post(0, "hit parent");
    for (const n of range(5)) reply(0, n + 1, `hit ${n + 1}`);
    post(9, "hit top");
    const next = async (previous?) => {
      pass(600_000);
      return search({ cursor: previous && cursorIn(previous.text) });
    };
    sandbox.inject({ method: "conversations.replies", skip: 1, times: 2, ...fault });
    const first = await next();
    expect(notesOf(first.text)).toEqual([expect.stringMatching(`part of 1 thread .* wait ${seconds} s`), MORE]);
    expect((await next(first)).error).toBe("retry_later");
    const second = await next(first);
    expect(hitsIn(first.text, second.text).sort()).toEqual(["1", "2", "3", "4", "5", "parent", "top"]);
  });

  test("a thread that Slack cuts short twice is searched in part, and named", async () => {
    const { post, reply, search, sandbox } = await lab({ maxPageSize: 4 });
    post(0, "parent");
    for (const n of range(9)) reply(0, n + 1, `hit ${n}`);
    const cutShort = async (cursor?) => {
      sandbox.inject({ method: "conversations.replies", skip: 1, times: 1, status: 500 });
      return (await search({ cursor })).text;
    };
    const first = await cutShort();
    const text = await cutShort(cursorIn(first));
    expect([hitsIn(first, text), cursorIn(text)]).toEqual([["0", "1", "2", "3"], undefined]);
    expect(notesOf(text)[0]).toContain("part of 1 thread (https://acme.slack.com/archives/C0LAB/p");
  });

  test("a thread deleted meanwhile is passed over; access lost meanwhile withholds the channel", async () => {
    const { post, reply, search, sandbox } = await lab();
    post(0, "hit parent");
    reply(0, 1, "hit reply");
    post(2, "hit top");
    sandbox.inject({ method: "conversations.replies", times: 1, error: "thread_not_found" });
    const { text } = await search({ threads: true });
    expect([hitsIn(text), cursorIn(text)]).toEqual([["top", "parent"], undefined]);
    sandbox.inject({ method: "conversations.replies", error: "not_in_channel" });
    expect(await search({ threads: true })).toMatchObject({
      error: "refused",
      text: expect.stringContaining("/invite"),
    });
  });
});

test("paging to the end shows every match in the window exactly once", async () => {
  const { addChannel, post, pages } = await lab();
  const message = fc.record({
    channel: fc.nat(2),
    parent: fc.option(fc.nat(40), { freq: 2 }),
    broadcast: fc.boolean(),
    hit: fc.nat(3).map(Boolean),
  });
  const bound = fc.option(fc.nat(40), { freq: 2 });
  const messages = fc.array(message, { minLength: 10, maxLength: 40, size: "max" });
  let round = 0;
  const property = fc.asyncProperty(messages, fc.boolean(), fc.nat(6), bound, bound, async (...drawn) => {
    const [seeds, threads, extra, from, span] = drawn;
    const channels = range(3).map((n) => addChannel(`C${++round}X${n}`, `lab-${round}`));
    const tops = channels.map(() => []);
    const to = span === null ? null : (from ?? 0) + span;
    const expected = [];
    for (const [n, { channel, parent, broadcast, hit }] of seeds.entries()) {
      const thread_ts = parent === null ? undefined : tops[channel][parent % tops[channel].length];
      const reply = thread_ts && { thread_ts, ...(broadcast && { subtype: "thread_broadcast" }) };
      const ts = post(n, hit ? `hit ${padded(n)}` : "other", reply, channels[channel]);
      if (!reply) tops[channel].push(ts);
      const reached = threads || !reply || broadcast;
      if (hit && reached && n >= (from ?? 0) && n <= (to ?? n)) expected.push(padded(n));
    }
    const [oldest, latest] = [from, to].map((minutes) => (minutes === null ? undefined : at(minutes)));
    const given = [...channels, ...(extra % 2 ? range(7).map((n) => `C0NONE${n}`) : [])];
    const all = await pages({ channels: given, threads, limit: 1 + extra, oldest, latest });
    expect(hitsIn(...all).sort()).toEqual(expected);
    for (const text of all) expect(hitsIn(fenced(text).join("\n")).length).toBeLessThanOrEqual(1 + extra);
  });
  await fc.assert(property, { seed: 5, numRuns: 15 });
});

test("in a channel of several pages, with threads on each, every match is shown once", async () => {
  const pass = stopClock();
  const { post, reply, read } = await lab();
  for (const n of range(1900)) {
    post(2 * n, n % 190 === 0 ? `hit top${n}` : "other", { user: "U0SAM" });
    if (n % 25 === 0) reply(2 * n, 2 * n + 1, `hit reply${n}`, { user: "U0SAM" });
  }
  const args = { query: "hit", channels: ["C0LAB"], limit: 20 };
  const hits = hitsIn(...(await pagesOf((...call) => pass(61_000) ?? read(...call), "slack_search", args)));
  expect([hits.length, new Set(hits).size]).toEqual([86, 86]);
});

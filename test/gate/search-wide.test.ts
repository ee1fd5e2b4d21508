import fc from "fast-check";
import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { cursorIn } from "../support/server.js";
import { notesOf, OUT_OF_SCOPE, padded, pagesOf, range, stopClock } from "./reads.support.js";
import { at, hitsIn, office } from "./wide.support.js";

test("without channels it scans the requester's public ones, and private ones on request", async () => {
  const { read, post, marked, calls } = await office();
  for (const [n, channel] of ["C0FRONT", "C0SECRET", "C0VENDOR", "C0DESIGN"].entries())
    post(channel, n, `hit ${channel}`);
  const { text } = await read("slack_search", { query: "hit" });
  expect([hitsIn(text), notesOf(text)]).toEqual([
    ["C0FRONT"],
    [
      "Scanned 12 messages in 3 channels (2 threads opened), without Slack's index. Not searched: 1 channel that I am not in (/invite adds me); channels that the person has not joined, or that I may not read; private channels (include_private).",
    ],
  ]);
  expect([await marked(), calls("users.conversations").length]).toEqual([
    ["C0FRONT", "C0GENERAL", "C0PARTNER", "directory"],
    2,
  ]);
  expect(hitsIn((await read("slack_search", { query: "hit", include_private: true })).text)).toEqual([
    "C0SECRET",
    "C0FRONT",
  ]);
});

test("under linked it covers the origin, the run's channels and the linked threads, and no more", async () => {
  const { open, post } = await office();
  post("C0FRONT", 0, "hit outside");
  post("C0FRONT", 1, "hit linked", { thread_ts: SAMPLE.thread.ts });
  post("C0GENERAL", 2, "hit given");
  post("D0DANA", 3, "hit origin");
  const run = await open({ channels: ["C0GENERAL"] });
  await run.resolve(SAMPLE.thread.link);
  const { text } = await run.read("slack_search", { query: "hit" });
  expect(hitsIn(text)).toEqual(["origin", "given", "linked"]);
  expect(notesOf(text)[0]).toMatch(/in 2 channels and 1 linked thread .* whatever the person has not linked/);
  expect(hitsIn((await run.read("slack_activity", { oldest: at(0) })).text).sort()).toEqual([
    "given",
    "linked",
    "origin",
  ]);
  expect(await (await open({ origin: "direct" })).read("slack_search", { query: "hit" })).toMatchObject(OUT_OF_SCOPE);
});

test("of 60 channels, one whose name fits comes first, and a short cursor reaches the rest", async () => {
  const pass = stopClock();
  const { read, channel, post, data } = await office();
  for (const n of range(57))
    post(channel(`C0X${padded(n)}`, n === 56 ? { name: "hit-parade" } : {}), n, n > 53 ? `hit ${n}` : "other");
  const { text } = await read("slack_search", { query: "hit" });
  expect(hitsIn(text)).toEqual(["56"]);
  expect(notesOf(text)[0]).toContain(
    "in 35 channels (2 threads opened), without Slack's index. Not searched: 25 more channels (not yet)",
  );
  const cursor = cursorIn(text);
  expect(cursor.length).toBeLessThan(120);
  pass(61_000);
  const rest = (await read("slack_search", { query: "hit", cursor })).text;
  expect([hitsIn(rest), cursorIn(rest)]).toEqual([["55", "54"], undefined]);
  data.leave("C0X00001", "U0DANA");
  expect((await read("slack_search", { query: "hit", cursor })).text).toMatch(/^cursor: the channels .* have changed/);
});

test("at Slack's published limits, searches say what they skipped and leave links their allowance", async () => {
  const { read, channel, post, open, calls } = await office({ limits: "sliding" });
  for (const n of range(17)) {
    const id = channel(`C0X${n}`);
    for (const top of [0, 2, 4]) post(id, top + 1, "reply", { thread_ts: post(id, top, "parent") });
  }
  const coverage = async () => notesOf((await read("slack_search", { query: "hit" })).text)[0];
  expect(await coverage()).toMatch(/in 20 channels \(25 threads opened\), without .* replies in 28 threads;/);
  expect(await coverage()).toMatch(/in 1\d channels \(1\d threads opened\).* more channels \(not yet\).* wait 60 s\.$/);
  expect(await coverage()).toMatch(/in 6 channels .* 14 more channels \(not yet\).* wait \d+ s\.$/);
  expect(calls("conversations.replies").length).toBeLessThan(42);
  expect((await (await open()).resolve(SAMPLE.thread.link)).text).toContain(SAMPLE.reply.text);
});

test("through outages, paging a wide search to its end shows every match once", async () => {
  const pass = stopClock();
  const { read, channel, post, sandbox } = await office({ maxPageSize: 40 });
  const channels = range(4).map((n) => channel(`C0X${n}`));
  for (const n of range(150)) {
    const id = channels[n % 4];
    post(id, 2 * n, n % 7 ? "other" : `hit top${n}`, { user: n % 5 ? "U0SAM" : "U0DANA" });
    if (n % 3 === 0) post(id, 2 * n + 1, n % 2 ? "other" : `hit reply${n}`, { user: "U0SAM", thread_ts: at(2 * n) });
  }
  const expected = range(150).flatMap((n) => [...(n % 7 ? [] : [`top${n}`]), ...(n % 6 ? [] : [`reply${n}`])]);
  const outage = fc.record({
    method: fc.constantFrom("conversations.history", "conversations.replies"),
    skip: fc.nat(12),
  });
  const property = fc.asyncProperty(
    fc.array(outage, { maxLength: 6 }),
    fc.integer({ min: 6, max: 30 }),
    async (outages, limit) => {
      const left = [...outages];
      const patiently = async (tool, args) => {
        pass(61_000);
        const mend = left.length > 0 ? sandbox.inject({ ...left.pop(), times: 1, status: 500 }) : undefined;
        const result = await read(tool, args);
        mend?.();
        return result.error === "retry_later" ? patiently(tool, args) : result;
      };
      expect(hitsIn(...(await pagesOf(patiently, "slack_search", { query: "hit", limit }))).sort()).toEqual(
        expected.sort(),
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 4 });
});

test("a search that has only threads left goes on, though it leaves the spare allowance to others", async () => {
  const { channel, post, read } = await office();
  channel("C0LAB");
  for (const n of range(45)) {
    post("C0LAB", 2 * n, "parent");
    post("C0LAB", 2 * n + 1, `hit ${n}`, { thread_ts: at(2 * n) });
  }
  expect(hitsIn(...(await pagesOf(read, "slack_search", { query: "hit", limit: 100 })))).toHaveLength(45);
});

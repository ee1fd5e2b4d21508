import { expect, test } from "vitest";
import { cursorIn, fenced } from "../support/server.js";
import { headerOf, notesOf, padded, pagesOf, REFUSED, range, stopClock } from "./reads.support.js";
import { at, DAY, hitsIn, office } from "./wide.support.js";

test("a quiet day is shown whole, replies to older threads included, and quiet channels share a line", async () => {
  stopClock(Number(at(DAY + 600)) * 1000);
  const { read, post, marked, data } = await office();
  const old = post("C0FRONT", -40 * DAY, "old question");
  for (const minutes of [-1, 60, DAY + 1])
    post("C0FRONT", minutes, `answer ${minutes}`, { user: "U0SAM", thread_ts: old });
  post("C0FRONT", 120, "news");
  post("C0GENERAL", DAY + 2, "too late", { thread_ts: post("C0GENERAL", -5, "too early") });
  const { text } = await read("slack_activity", { oldest: "yesterday", latest: "yesterday" });
  expect([headerOf(text), ...fenced(text), ...notesOf(text)]).toEqual([
    "Activity · 1 post, 1 reply · 2026-09-20 00:00 to 2026-09-20 23:59 · today is Monday 2026-09-21",
    "For the person",
    "#frontend · C0FRONT",
    "2026-08-11",
    `00:00 Dana: old question [ts ${old} · 3 replies, last 2026-09-21 00:01]`,
    "2026-09-20",
    `↳ 01:00 Sam: answer 60 [ts ${at(60)} · ${data.permalink("C0FRONT", at(60))}]`,
    "By channel",
    "#frontend · C0FRONT · 1 post, 1 reply",
    "2026-09-20",
    `02:00 Dana: news [ts ${at(120)}]`,
    "Quiet: #general, #partner",
    "Not read: #design (I am not in it)",
    "Read 3 channels (2 threads opened). Not read: 1 channel that I am not in (/invite adds me); threads begun over 90 days earlier; channels that the person has not joined, or that I may not read; private channels (include_private).",
    "To cite a message, add /p and its ts without the dot to its channel's link, such as https://acme.slack.com/archives/C0FRONT",
  ]);
  expect(await marked()).toEqual(["C0FRONT", "C0GENERAL", "C0PARTNER", "directory"]);
});

test("a busy window keeps every channel, with its volume, the requester's threads and the busiest", async () => {
  const { read, channel, post, calls } = await office();
  for (const n of range(20)) {
    const id = channel(`C0X${n}`);
    for (const top of range(20)) post(id, top, `filler ${"word ".repeat(80)}`, { user: "U0SAM" });
    const busy = post(id, 30, `hit busy${n}`, { user: "U0SAM" });
    for (const reply of range(3)) post(id, 31 + reply, "more", { user: "U0SAM", thread_ts: busy });
  }
  post("C0X7", -1, "hit mine <@U0DANA>", { user: "U0SAM" });
  const { text } = await read("slack_activity", { oldest: at(-1) });
  expect(headerOf(text)).toContain("Activity · 421 posts, 60 replies");
  expect(fenced(text).filter((line) => /^#x\d+ · C0X\d+ · 2[12] posts, 3 replies$/.test(line))).toHaveLength(20);
  expect(hitsIn(text).sort()).toEqual([...range(20).map((n) => `busy${n}`), "mine"].sort());
  expect(Buffer.byteLength(text)).toBeLessThan(18_000);
  expect(notesOf(text)[1]).toMatch(/^Shortened, with the busiest threads/);
  expect(calls("conversations.history")).toHaveLength(23);
});

test("a thread that cannot be opened still makes its channel active, with a count that says so", async () => {
  const { read, post, sandbox } = await office();
  const old = post("C0FRONT", -5, "old");
  for (const minutes of [-1, 1, 2]) post("C0FRONT", minutes, "answer", { thread_ts: old });
  sandbox.inject({ method: "conversations.replies", retryAfterSeconds: 30 });
  const { text } = await read("slack_activity", { oldest: at(0) });
  expect(fenced(text)).toContain("#frontend · C0FRONT · 0 posts, 1+ replies");
  expect(notesOf(text)[0]).toMatch(/wait 30 s\.$/);
});

test("the cursor reaches channels past the budget, and those that Slack did not answer for", async () => {
  const pass = stopClock();
  const { read, channel, post, sandbox } = await office();
  for (const n of range(50)) post(channel(`C0X${padded(n)}`), n, `hit ${n}`);
  sandbox.inject({ method: "conversations.history", params: { channel: "C0X00003" }, status: 500, times: 1 });
  const pages = await pagesOf((...call) => pass(61_000) ?? read(...call), "slack_activity", { oldest: at(0) });
  expect(notesOf(pages[0])[0]).toMatch(/^Read 34 channels\. Not read: 19 more channels \(not yet\)/);
  expect([pages.length, hitsIn(...pages).sort((a, b) => a - b)]).toEqual([2, range(50).map(String)]);
  expect(cursorIn(pages[0]).length).toBeLessThan(100);
});

test("a channel that is named and refused is said to be, and one that closes meanwhile is withheld", async () => {
  const pass = stopClock();
  const { read, post, sandbox, data, marked } = await office();
  post("C0SECRET", 1, "hit secret");
  post("C0FRONT", 1, "hit open");
  const after = () => [data.leave("C0SECRET", "U0DANA"), pass(3001)];
  sandbox.inject({ method: "conversations.history", params: { channel: "C0SECRET" }, after });
  const args = { oldest: at(0), channels: ["C0HR", "C0SECRET", "#frontend", "C0FRONT"] };
  const { text } = await read("slack_activity", args);
  expect([hitsIn(text), cursorIn(text), await marked()]).toEqual([["open"], undefined, ["C0FRONT"]]);
  expect(fenced(text).at(-1)).toBe("Not read: C0HR (I can't read that thread); C0SECRET (I can't read that thread)");
  expect(await read("slack_activity", { ...args, channels: ["C0HR"] })).toMatchObject(REFUSED);
});

test("a window of more than a page says where it stopped, and bad arguments are named", async () => {
  const { read, post } = await office();
  for (const n of range(902)) post("C0FRONT", n, "word");
  expect(notesOf((await read("slack_activity", { oldest: at(0) })).text)[0]).toContain(
    "messages before 2026-09-20 00:01 in C0FRONT (set latest for them)",
  );
  expect(headerOf((await read("slack_activity", {})).text)).toMatch(/ to now · today is/);
  expect((await read("slack_activity", { oldest: "soon" })).text).toMatch(/^oldest: expected/);
});

test("a run opened with ids shows each ts, in a catch-up, a history and a thread", async () => {
  const { open, post } = await office();
  post("C0FRONT", 2, "reply", { thread_ts: post("C0FRONT", 0, "parent") });
  post("C0FRONT", 1, "lone");
  const { read } = await open({ scope: "workspace", ids: true });
  expect((await read("slack_activity", { oldest: at(0) })).text).toContain(`reply [ts ${at(2)}`);
  expect((await read("slack_history", { channel: "C0FRONT" })).text).toContain(`lone [ts ${at(1)}`);
  expect((await read("slack_thread", { channel: "C0FRONT", ts: at(0) })).text).toContain(`reply [ts ${at(2)}`);
});

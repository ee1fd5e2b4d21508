import { expect, test } from "vitest";
import { cursorIn } from "../support/server.js";
import { pagesOf, range, stopClock } from "./reads.support.js";
import { at, hitsIn, office } from "./wide.support.js";

/** #lab, a way to add a thread whose replies are `[author, text]`, and calls that are a minute apart. */
async function lab() {
  const pass = stopClock();
  const server = await office();
  const { channel, post, read, data } = server;
  channel("C0LAB");
  data.addUser({ id: "U0KAI", name: "Kai" });
  const later = (tool, args) => pass(61_000) ?? read(tool, args);
  return {
    ...server,
    later,
    search: async (args = {}) => (await later("slack_search", { query: "walrus", ...args })).text,
    thread(minutes, text, replies = [["U0SAM", "answer"]], id = "C0LAB") {
      const thread_ts = post(id, minutes, text, { user: "U0SAM" });
      for (const [n, [user, reply]] of replies.entries()) post(id, minutes + n + 1, reply, { user, thread_ts });
    },
  };
}

const chatter = (amount) => range(amount).map(() => ["U0SAM", "answer"]);

test("of threads whose parents give no hint, those with more replies are opened first", async () => {
  const { thread, search } = await lab();
  thread(0, "ask", [...chatter(3), ["U0SAM", "hit long walrus"]]);
  for (const n of range(40)) thread(10 + 10 * n, "ask");
  expect(hitsIn(await search())).toEqual(["long"]);
});

test("a search for the newest matches opens the newest threads, however short", async () => {
  const { thread, search } = await lab();
  for (const n of range(40)) thread(10 * n, "ask", chatter(3));
  thread(500, "ask", [["U0SAM", "hit latest walrus"]]);
  expect(hitsIn(await search({ sort: "newest" }))).toEqual(["latest"]);
});

test("the threads of someone whose reply has matched come before longer ones, in the same call", async () => {
  const { thread, search } = await lab();
  thread(0, "ask", [["U0KAI", "hit passing walrus"]]);
  thread(5, "hit post walrus", [["U0KAI", "hit answer walrus"]]);
  for (const n of range(40)) thread(10 + 10 * n, "ask", chatter(1));
  expect(hitsIn(await search()).sort()).toEqual(["answer", "passing", "post"]);
});

test("the next page goes to the channels with the likeliest threads", async () => {
  const { channel, thread, search } = await lab();
  for (const id of range(12).map((n) => channel(`C0A${n}`)))
    for (const n of range(5)) thread(10 * n, "ask", chatter(1), id);
  thread(0, "ask", [...chatter(1), ["U0SAM", "hit next walrus"]]);
  for (const n of range(25)) thread(10 + 10 * n, "ask", chatter(3));
  const first = await search({ oldest: at(0) });
  expect([hitsIn(first), hitsIn(await search({ oldest: at(0), cursor: cursorIn(first) }))]).toEqual([[], ["next"]]);
});

test("a thread that becomes likelier between two pages is still opened", async () => {
  const { thread, post, search } = await lab();
  thread(0, "ask", [["U0SAM", "hit old walrus"]]);
  for (const n of range(30)) thread(10 + 10 * n, "ask");
  const first = await search();
  post("C0LAB", 900, "me too", { thread_ts: at(0) });
  expect([hitsIn(first), hitsIn(await search({ cursor: cursorIn(first) }))]).toEqual([[], ["old"]]);
});

test("a scan opens more threads than a cursor can list, each once, and its cursor stays short", async () => {
  const { thread, later, calls } = await lab();
  for (const n of range(640)) thread(10 * n, "ask", [...chatter(n % 2), ["U0SAM", n % 40 ? "no" : `hit ${n} walrus`]]);
  const pages = await pagesOf(later, "slack_search", { query: "walrus", channels: ["C0LAB"] });
  expect(hitsIn(...pages).sort()).toEqual(
    range(16)
      .map((n) => String(40 * n))
      .sort(),
  );
  expect(calls("conversations.replies")).toHaveLength(640);
  expect(Math.max(...pages.map((text) => cursorIn(text)?.length ?? 0))).toBeLessThan(1_500);
});

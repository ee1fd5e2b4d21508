import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { INSTRUCTIONS } from "slack-readgate";
import { expect, test } from "vitest";
import { SAMPLE } from "../../../src/sandbox/index.js";
import { bot, liveLinks, shown } from "./support.js";

const ask = (link: string) => `<@U0BOT> sum up <${link}>`;

test("a mention in one channel is answered from a thread in another, whose block rides on the user's turn", async () => {
  const { say, posts, prompts } = await bot();
  const { ts } = await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect(prompts).toMatchObject([
    [
      { role: "system", content: expect.stringContaining(INSTRUCTIONS) },
      { role: "user", content: [{ text: ask(SAMPLE.thread.link) }, { text: expect.stringContaining("Do we ship") }] },
    ],
  ]);
  const quiet = { unfurl_links: "false", unfurl_media: "false", link_names: "false", parse: "none" };
  expect(posts).toMatchObject([
    { channel: "C0GENERAL", threadTs: ts, shown: expect.stringContaining("Do we ship"), params: quiet },
  ]);
  expect(new Set(liveLinks(posts[0]))).toEqual(new Set([SAMPLE.thread.link]));
});

test("a link to a private channel that the requester is not in is refused, and nothing is fetched", async () => {
  const { say, posts, prompts, calls } = await bot();
  await say("U0SAM", "D0SAM", ask(SAMPLE.secret.link));
  expect(prompts[0][1].content[1].text).toBe("I can't read that thread.");
  expect(calls.filter((method) => /replies|history/.test(method))).toEqual([]);
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  expect(posts.map(({ channel, threadTs, shown }) => [channel, threadTs, shown.includes(SAMPLE.secret.text)])).toEqual([
    ["D0SAM", undefined, false],
    ["D0DANA", undefined, true],
  ]);
});

test("a channel message needs a mention, unless its channel is open, and no bot or notice is answered", async () => {
  const { say, posts } = await bot({ settings: { BOT_OPEN_CHANNELS: "C0FRONT" } });
  await say("U0DANA", "C0GENERAL", "Lunch?");
  await say("U0DANA", "C0FRONT", "<@U0BOT> loop", { bot_id: "B0GITHUB" });
  await say("U0DANA", "C0FRONT", "joined", { subtype: "channel_join" });
  await say("U0BOT", "D0DANA", "My own answer");
  await say("U0DANA", "C0FRONT", "One");
  await say("U0DANA", "C0FRONT", "<@U0BOT> two");
  expect(posts.map(({ shown }) => shown)).toEqual(["One", expect.stringMatching(/^@\S+ two$/)]);
});

test("DMs and single channels can be switched off for answers, and are still read", async () => {
  const { say, posts } = await bot({ settings: { BOT_DMS: "off", BOT_MUTED_CHANNELS: "C0FRONT, C0HR" } });
  await say("U0DANA", "D0DANA", "Hello");
  await say("U0DANA", "C0FRONT", "<@U0BOT> hello");
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect(posts).toMatchObject([{ channel: "C0GENERAL", shown: expect.stringContaining("Do we ship") }]);
});

test("a redelivered event is answered once, during the answer or after it", async () => {
  const { deliver, posts } = await bot();
  const event = { type: "app_mention", user: "U0DANA", channel: "C0GENERAL", ts: "1789450000.000100", text: "Hi" };
  await Promise.all([deliver(event), deliver(event, 1)]);
  await deliver(event, 2);
  expect(posts).toHaveLength(1);
});

test("each thread has one memory, whose turns take their order and survive a restart with their tool calls", async () => {
  const script = (prompt) => (prompt.length === 2 ? [["slack_user", { user: "U0SAM" }]] : "Noted.");
  const first = await bot({ script });
  const { ts } = await first.say("U0DANA", "C0GENERAL", "<@U0BOT> one");
  await Promise.all(
    ["two", "three"].map((word) => first.say("U0SAM", "C0GENERAL", `<@U0BOT> ${word}`, { thread_ts: ts })),
  );
  const { say, prompts } = await bot({ script, restartOf: first });
  await say("U0DANA", "C0GENERAL", "<@U0BOT> four", { thread_ts: ts });
  expect(shown(prompts[0])).toMatch(/one.*People operations.*two.*three.*four/s);
  await say("U0DANA", "C0GENERAL", "<@U0BOT> another thread");
  expect(shown(prompts[1])).toBe("<@U0BOT> another thread");
});

test("memories are their owner's alone, and old ones are removed", async () => {
  const first = await bot();
  await first.say("U0DANA", "D0DANA", "Hello");
  const folder = join(first.env.BOT_DATA, "memories");
  const file = join(folder, readdirSync(folder)[0]);
  expect(statSync(file).mode & 0o077).toBe(0);
  utimesSync(file, 0, 0);
  await bot({ restartOf: first });
  expect(readdirSync(folder)).toEqual([]);
});

test("a memory is not reused once a guest who may not read its sources has joined", async () => {
  const { say, join, addUser, prompts } = await bot();
  const { ts } = await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  addUser({ id: "U0GIL", kind: "guest" });
  join("C0GENERAL", "U0GIL");
  await say("U0GIL", "C0GENERAL", "<@U0BOT> repeat that", { thread_ts: ts });
  expect(shown(prompts[1])).toBe("<@U0BOT> repeat that");
});

test("a private link in a channel is answered to its sender alone, who can share it once, also after a restart", async () => {
  const first = await bot();
  const { ts } = await first.say("U0DANA", "C0GENERAL", ask(SAMPLE.secret.link));
  const { posts, privatePosts, press, click, env } = await bot({ restartOf: first });
  expect(posts).toEqual([]);
  expect(privatePosts).toMatchObject([
    { user: "U0DANA", shown: expect.stringContaining("Bluebird") },
    { user: "U0DANA", shown: expect.stringMatching(/Everyone in #general.*\[Share\]$/s) },
  ]);
  const folder = join(env.BOT_DATA, "memories");
  expect(readFileSync(join(folder, readdirSync(folder)[0]), "utf8")).not.toContain("Bluebird");

  const pressed = click(privatePosts[1]);
  await Promise.all([press(pressed), press(pressed)]);
  expect(posts).toMatchObject([{ threadTs: ts, shown: expect.stringMatching(/^Shared by Dana.*Bluebird/s) }]);
  expect(privatePosts.filter(({ shown }) => shown.endsWith("[Share]"))).toEqual([]);
  expect(readdirSync(join(env.BOT_DATA, "offers"))).toEqual([]);
});

test("an answer is not shared once its channel has gained a guest, and the person is told", async () => {
  const { say, join, posts, privatePosts, press, click } = await bot();
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.secret.link));
  join("C0GENERAL", "U0LEE");
  await press(click(privatePosts[1]));
  expect([posts, privatePosts.at(-1).shown]).toEqual([[], expect.stringMatching(/can't be shared|ask again/i)]);
});

test("only the requester gets the answer when a source goes private while the model works", async () => {
  function script(prompt, { updateChannel }) {
    updateChannel("C0FRONT", { private: true });
    return shown(prompt);
  }
  const { say, posts, privatePosts } = await bot({ script });
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect([posts, privatePosts[0].shown]).toEqual([[], expect.stringContaining("Do we ship")]);
});

test("a long answer is posted whole, and a rate limit repeats none of it", async () => {
  const lines = Array.from({ length: 400 }, (_, n) => `Line ${n} of a long answer`);
  const { say, posts, troubles } = await bot({ script: () => lines.join("\n") });
  troubles.push(undefined, 429);
  await say("U0DANA", "D0DANA", "Go");
  expect(posts.map(({ shown }) => shown).join("")).toBe(lines.join("\n"));
  expect(troubles).toEqual([]);
});

test("a post that may have landed is not sent again, and the person is told", async () => {
  const { say, calls, privatePosts, troubles } = await bot();
  troubles.push(503);
  await say("U0DANA", "D0DANA", "Go");
  expect(calls.filter((method) => method === "chat.postMessage")).toHaveLength(1);
  expect(privatePosts).toMatchObject([{ shown: expect.stringContaining("ask again") }]);
});

test("a model's failure is told to the person, and its text is not logged", async () => {
  const { say, privatePosts, errors } = await bot({ script: (prompt) => Promise.reject(new Error(shown(prompt))) });
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  expect([privatePosts.map(({ shown }) => shown), errors]).toEqual([
    ["Something went wrong. Please ask again."],
    [["Failed:", "Error"]],
  ]);
});

test.each([{ action_token: "t.1" }, { assistant_thread: { action_token: "t.1" } }])(
  "the token in %j reaches readgate",
  async (fields) => {
    const { say, asked } = await bot();
    await say("U0DANA", "D0DANA", "Hello", fields);
    expect(asked[0][0].actionToken).toBe("t.1");
  },
);

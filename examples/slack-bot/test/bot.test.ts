import { INSTRUCTIONS } from "slack-readgate";
import { expect, test } from "vitest";
import { SAMPLE } from "../../../dist/sandbox/index.js";
import { FAILED, WITHHELD } from "../src/answer.js";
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
    { channel: "C0GENERAL", thread_ts: ts, body: expect.stringContaining("Do we ship"), ...quiet },
  ]);
  expect(new Set(liveLinks(posts[0]))).toEqual(new Set([SAMPLE.thread.link]));
});

test("a link to a partner channel that the requester is not in is refused, and nothing is fetched", async () => {
  const { say, posts, prompts, sandbox } = await bot();
  await say("U0DANA", "D0DANA", ask(SAMPLE.vendor.link));
  expect(prompts[0][1].content[1].text).toBe("I can't read that thread.");
  expect(sandbox.calls.filter(({ method }) => /replies|history/.test(method))).toEqual([]);
  await say("U0SAM", "D0SAM", ask(SAMPLE.vendor.link));
  expect(posts.map(({ channel, thread_ts, body }) => [channel, thread_ts, body.includes(SAMPLE.vendor.text)])).toEqual([
    ["D0DANA", undefined, false],
    ["D0SAM", undefined, true],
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
  expect(posts.map(({ body }) => body)).toEqual(["One", "&lt;@U0BOT&gt; two"]);
});

test("DMs and single channels can be switched off for answers, and are still read", async () => {
  const { say, posts } = await bot({ settings: { BOT_DMS: "off", BOT_MUTED_CHANNELS: "C0FRONT, C0HR" } });
  await say("U0DANA", "D0DANA", "Hello");
  await say("U0DANA", "C0FRONT", "<@U0BOT> hello");
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect(posts).toMatchObject([{ channel: "C0GENERAL", body: expect.stringContaining("Do we ship") }]);
});

test("a redelivered event is answered once, during the answer or after it", async () => {
  const { deliver, posts } = await bot();
  const event = { type: "app_mention", user: "U0DANA", channel: "C0GENERAL", ts: "1789450000.000100", text: "Hi" };
  await Promise.all([deliver(event), deliver(event, 1)]);
  await deliver(event, 2);
  expect(posts).toHaveLength(1);
});

test("each thread and each DM has one memory, and its turns take their order", async () => {
  const { say, prompts } = await bot({ script: () => "ok" });
  const { ts } = await say("U0DANA", "C0GENERAL", "<@U0BOT> a");
  await say("U0SAM", "C0GENERAL", "<@U0BOT> b", { thread_ts: ts });
  await say("U0SAM", "C0GENERAL", "<@U0BOT> c");
  await Promise.all([say("U0DANA", "D0DANA", "d"), say("U0DANA", "D0DANA", "e")]);
  expect(prompts.map((prompt) => shown(prompt).replaceAll("<@U0BOT> ", ""))).toEqual([
    "a",
    "a\nok\nb",
    "c",
    "d",
    "d\nok\ne",
  ]);
});

test("a memory is not reused for a guest who may not read its sources", async () => {
  const { say, posts, prompts } = await bot();
  const { ts } = await say("U0DANA", "C0FRONT", ask(SAMPLE.general.link));
  await say("U0LEE", "C0FRONT", "<@U0BOT> say it again", { thread_ts: ts });
  expect(shown(prompts[0])).toContain("Welcome");
  expect(shown(prompts[1])).toBe("<@U0BOT> say it again");
  expect(posts[1].body).toContain("say it again");
});

test.each([
  ["the requester has left its source", (data) => data.leave("C0SECRET", "U0DANA")],
  ["a quoted message was deleted", (data) => data.deleteMessage("C0SECRET", SAMPLE.secretReply.ts)],
])("a memory is dropped when %s", async (_name, change) => {
  const { say, prompts, data } = await bot();
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  await say("U0DANA", "D0DANA", "Once more");
  change(data);
  await say("U0DANA", "D0DANA", "And again");
  expect(prompts.map((prompt) => shown(prompt).includes("Bluebird"))).toEqual([true, true, false]);
});

test("an answer is withheld when its source goes private while the model works", async () => {
  const { say, posts } = await bot({
    script(prompt, { data }) {
      data.makePrivate("C0FRONT");
      return shown(prompt);
    },
  });
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect(posts).toMatchObject([{ body: WITHHELD, text: WITHHELD }]);
});

test.each([
  ["a dropped connection", (response) => response.destroy()],
  ["a server error", (response) => response.writeHead(503).end()],
])("a post is not sent again after %s", async (_name, trouble) => {
  const { say, posts, troubles, errors } = await bot();
  troubles.push(trouble);
  await say("U0DANA", "D0DANA", "Hello");
  expect(posts).toHaveLength(1);
  expect(errors).toEqual([["Failed while posting:", expect.any(String)]]);
});

test("a post that a rate limit turned away is checked again, and then sent", async () => {
  const { say, posts, troubles, data } = await bot();
  const limit = (response) => response.writeHead(429, { "retry-after": "1" }).end();
  troubles.push(limit, (response) => {
    data.makePrivate("C0FRONT");
    limit(response);
  });
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect(posts.map(({ body }) => body === WITHHELD)).toEqual([false, false, true]);
});

test("a model's failure is told to the person, and its text is not logged", async () => {
  const { say, posts, errors } = await bot({ script: (prompt) => Promise.reject(new TypeError(shown(prompt))) });
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  expect(posts).toMatchObject([{ body: FAILED }]);
  expect(errors).toEqual([["Failed while answering:", "TypeError"]]);
});

test("a long answer fits Slack's limits, and says that it was cut", async () => {
  const { say, posts } = await bot({ script: () => "&".repeat(50_000) });
  await say("U0DANA", "D0DANA", "Hello");
  expect(posts[0].blocks.length).toBeLessThanOrEqual(50);
  expect(Math.max(...posts[0].blocks.map(({ text }) => text.text.length))).toBeLessThanOrEqual(3000);
  expect(posts[0].body).toMatch(/^(&amp;){12000}\n\(The answer was cut/);
});

import { INSTRUCTIONS } from "slack-readgate";
import { expect, test } from "vitest";
import { SAMPLE } from "../../../src/sandbox/index.js";
import { NOTICES } from "../src/notices.js";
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
  expect(posts.slice(1)).toMatchObject([{ body: NOTICES.afresh }, { body: expect.stringContaining("say it again") }]);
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

test("the person is told to ask in a DM when a source goes private while the model works", async () => {
  const { say, posts } = await bot({
    script(prompt, { data }) {
      data.makePrivate("C0FRONT");
      return shown(prompt);
    },
  });
  await say("U0DANA", "C0GENERAL", ask(SAMPLE.thread.link));
  expect(posts).toMatchObject([{ body: NOTICES.askInDm }]);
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
  expect(posts.map(({ body }) => body === NOTICES.askInDm)).toEqual([false, false, true]);
});

test("a model's failure is told to the person, and its text is not logged", async () => {
  const { say, posts, errors } = await bot({ script: (prompt) => Promise.reject(new TypeError(shown(prompt))) });
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  expect(posts).toMatchObject([{ body: NOTICES.failed }]);
  expect(errors).toEqual([["Failed while answering:", "TypeError"]]);
});

test("a long answer is posted whole, and a rate limit in the middle repeats none of it", async () => {
  const { say, posts, troubles } = await bot({ script: () => `${"a".repeat(12_000)} end` });
  troubles.push(undefined, (response) => response.writeHead(429, { "retry-after": "1" }).end());
  await say("U0DANA", "D0DANA", "Hello");
  expect(posts).toHaveLength(3);
  expect(posts[0].body + posts[2].body).toBe(`${"a".repeat(12_000)} end`);
});

test("when Slack is busy for a moment, the bot says so and then answers from its memory", async () => {
  const { say, posts, sandbox } = await bot();
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  sandbox.inject({ method: "users.info", retryAfterSeconds: 1, times: 1 });
  await say("U0DANA", "D0DANA", "Once more");
  expect(posts.slice(1)).toMatchObject([{ body: NOTICES.waiting }, { body: expect.stringContaining("Bluebird") }]);
});

test("when Slack stays busy, the bot says to ask again, and has forgotten nothing by then", async () => {
  const { say, posts, prompts, sandbox } = await bot();
  await say("U0DANA", "D0DANA", ask(SAMPLE.secret.link));
  sandbox.inject({ method: "users.info", retryAfterSeconds: 1 });
  await say("U0DANA", "D0DANA", "Once more");
  expect(posts.slice(1).map(({ body }) => body)).toEqual([NOTICES.waiting, NOTICES.later]);
  sandbox.clearFaults();
  await say("U0DANA", "D0DANA", "And again");
  expect(prompts.map((prompt) => shown(prompt).includes("Bluebird"))).toEqual([true, true]);
});

test("an answer that the requester may no longer have is withheld, and the memory goes with it", async () => {
  const { say, posts, prompts } = await bot({
    script(prompt, { data }) {
      if (shown(prompt).endsWith("Once more")) data.leave("C0SECRET", "U0DANA");
      return "ok";
    },
  });
  for (const text of [ask(SAMPLE.secret.link), "Once more", "Hello"]) await say("U0DANA", "D0DANA", text);
  expect(posts.map(({ body }) => body)).toEqual(["ok", NOTICES.withheld, "ok"]);
  expect(shown(prompts[2])).toBe("Hello");
});

test.each([{ action_token: "t.1" }, { assistant_thread: { action_token: "t.1" } }])(
  "the event's %j reaches the run",
  async (fields) => {
    const { deliver, opened, posts } = await bot();
    await deliver({
      type: "message",
      user: "U0DANA",
      channel: "D0DANA",
      ts: "1789450000.000100",
      text: "Hi",
      ...fields,
    });
    expect([opened, posts]).toMatchObject([[[{ actionToken: "t.1" }]], [{ body: "Hi" }]]);
  },
);

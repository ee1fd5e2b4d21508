import { existsSync } from "node:fs";
import { WebClient } from "@slack/web-api";
import { expect, onTestFinished, test } from "vitest";
import { openReadgate } from "../../src/index.js";
import { startSandbox } from "../../src/sandbox/public.js";

async function start(options = {}) {
  const slack = await startSandbox(options);
  onTestFinished(() => slack.close());
  return slack;
}

test("a host can take an event, read through readgate, and post its answer", async () => {
  const heard = [];
  const slack = await start({ onPost: (post) => heard.push(post) });
  const gate = await openReadgate(slack.env);
  onTestFinished(() => gate.close());
  slack.addUser({ id: "U0ANA", name: "Ana" });
  slack.addChannel({ id: "C0OPS", name: "ops", members: ["U0ANA", "U0BOT"] });
  const { link } = slack.addMessage({ user: "U0DANA", channel: "C0FRONT", text: "The deploy is at noon." });

  const event = slack.say({ user: "U0ANA", channel: "C0OPS", text: `When? ${link}` });
  expect(event).toMatchObject({ type: "app_mention", text: `<@U0BOT> When? ${link}` });
  const run = await gate.openRun({ requester: event.user, origin: event.channel, task: "t" });
  expect((await run.resolveReferences(event.text)).references).toMatchObject([{ status: "quoted" }]);
  const client = new WebClient(slack.env.SLACK_BOT_TOKEN, { slackApiUrl: slack.env.READGATE_SLACK_API_URL });
  await client.chat.postMessage({ channel: event.channel, thread_ts: event.ts, text: "At noon." });
  expect(slack.posts).toMatchObject([{ channel: "C0OPS", threadTs: event.ts, text: "At noon." }]);
  expect(heard).toEqual(slack.posts);

  slack.updateChannel("C0OPS", { shared: "external" });
  expect(await run.checkPublication("C0OPS", "At noon.")).toMatchObject({ allowed: false });
});

test("a DM gives a message event, and a place without the bot or the person gives none", async () => {
  const slack = await start();
  const said = { user: "U0DANA", text: "Hi" };
  expect(slack.say({ ...said, channel: "D0DANA" })).toMatchObject({ type: "message", channel_type: "im", text: "Hi" });
  expect(() => slack.say({ ...said, channel: "C0DESIGN" })).toThrow("U0BOT is not in C0DESIGN");
  expect(() => slack.say({ ...said, channel: "D0SAM" })).toThrow("U0DANA is not in D0SAM");
  expect(() => slack.join("C0FRONT", "U0TYPO")).toThrow("no user U0TYPO");
});

test("closing removes the store", async () => {
  const slack = await startSandbox();
  await (await openReadgate(slack.env)).close();
  expect(existsSync(slack.env.READGATE_STORE)).toBe(true);
  await slack.close();
  expect(existsSync(slack.env.READGATE_STORE)).toBe(false);
});

test("an ephemeral message is drawn as Slack would draw it, and its button can be clicked", async () => {
  const slack = await startSandbox();
  onTestFinished(() => slack.close());
  const client = new WebClient(slack.env.SLACK_BOT_TOKEN, { slackApiUrl: slack.env.READGATE_SLACK_API_URL });
  const button = { type: "button", action_id: "share", value: "v", text: { type: "plain_text", text: "Share" } };
  const message = {
    channel: "C0GENERAL",
    user: "U0DANA",
    text: "Hi",
    blocks: [{ type: "actions", elements: [button] }],
  };
  const { ts } = slack.addMessage({ user: "U0DANA", channel: "C0GENERAL", text: "No replies yet" });
  await client.chat.postEphemeral({ ...message, thread_ts: ts });
  await client.chat.postEphemeral(message);
  await expect(client.chat.postEphemeral({ ...message, user: "U0LEE" })).rejects.toThrow("user_not_in_channel");
  await expect(client.chat.postMessage({ ...message, blocks: [{ type: "rich_text", elements: [] }] })).rejects.toThrow(
    "invalid_blocks",
  );
  expect([slack.posts, slack.privatePosts]).toMatchObject([
    [],
    [{ user: "U0DANA", shown: "[Share]", threadTs: undefined }],
  ]);

  const click = slack.click(slack.privatePosts[0]);
  expect(click).toMatchObject({
    user: { id: "U0DANA" },
    container: { channel_id: "C0GENERAL" },
    actions: [{ value: "v" }],
  });
  expect(() => slack.click(slack.privatePosts[0], "other")).toThrow("no such button");
  await fetch(click.response_url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: '{"delete_original":true}',
  });
  expect(slack.privatePosts).toEqual([]);
});

import { expect, test } from "vitest";
import { open, outcome } from "./support.js";

const channel = "C0FRONT";

test.each([
  [{ retryAfterSeconds: 7 }, { code: "slack_webapi_rate_limited_error", retryAfter: 7 }],
  [{ status: 500 }, { code: "slack_webapi_http_error", statusCode: 500 }],
  [{ error: "fatal_error" }, { data: { error: "fatal_error" } }],
  [{ reset: true }, { code: "slack_webapi_request_error" }],
])("the fault %j fails one call", async (fault, error) => {
  const { sandbox, bot } = await open();
  sandbox.inject({ method: "auth.test", times: 1, ...fault });
  await expect(bot.auth.test()).rejects.toMatchObject(error);
  expect(await outcome(bot.auth.test())).toBe("ok");
});

test.each([{ hang: true }, { delayMs: 60_000 }])("the fault %j outlasts the client's deadline", async (fault) => {
  const { sandbox, as } = await open();
  sandbox.inject(fault);
  expect(await outcome(as(sandbox.botToken, { timeout: 100 }).auth.test())).toBe("slack_webapi_request_error");
});

test("a fault applies by method, parameters, identity and count", async () => {
  const { sandbox, bot, account } = await open();
  sandbox.inject({ method: "users.info", params: { user: "U0SAM" }, identity: "U0BOT", skip: 1, times: 2, error: "x" });
  const seen = [];
  for (const [client, user] of [[account, "U0SAM"], [bot, "U0DANA"], ...Array(4).fill([bot, "U0SAM"])]) {
    seen.push(await outcome(client.users.info({ user })));
  }
  expect(seen).toEqual(["ok", "ok", "ok", "x", "x", "ok"]);
});

test("a fault lasts until it is withdrawn or cleared", async () => {
  const { sandbox, bot } = await open();
  const withdraw = sandbox.inject({ error: "first" });
  sandbox.inject({ error: "second" });
  expect(await outcome(bot.auth.test())).toBe("first");
  withdraw();
  expect(await outcome(bot.auth.test())).toBe("second");
  sandbox.clearFaults();
  expect(await outcome(bot.auth.test())).toBe("ok");
});

test("a rewrite changes the answer and never the workspace", async () => {
  const { sandbox, workspace, bot } = await open();
  workspace.updateChannel(channel, { raw: { properties: { tabs: 1 } } });
  sandbox.inject({
    times: 1,
    rewrite: (body) => delete body.channel.properties.tabs,
    drop: "channel.is_private",
    headers: { "x-oauth-scopes": undefined },
  });
  const changed = await bot.conversations.info({ channel });
  expect([changed.channel.properties, changed.channel.is_private]).toEqual([{}, undefined]);
  expect(changed.response_metadata.scopes).toBeUndefined();
  expect((await bot.conversations.info({ channel })).channel.properties).toEqual({ tabs: 1 });
});

test("a change made before the answer is in it, and one made after is not", async () => {
  const { sandbox, workspace, bot } = await open();
  sandbox.inject({
    times: 1,
    before: () => workspace.makePrivate(channel),
    after: () => workspace.makeShared(channel),
  });
  expect((await bot.conversations.info({ channel })).channel).toMatchObject({ is_private: true, is_shared: false });
  expect((await bot.conversations.info({ channel })).channel.is_shared).toBe(true);
});

test("the log keeps the newest calls, with who made them", async () => {
  const { sandbox, bot, account } = await open({ maxCalls: 2 });
  await bot.auth.test();
  await bot.users.info({ user: "U0SAM" });
  await account.emoji.list();
  expect(sandbox.calls).toEqual([
    {
      method: "users.info",
      params: { user: "U0SAM" },
      token: sandbox.botToken,
      identity: "U0BOT",
      atMs: expect.any(Number),
    },
    expect.objectContaining({ method: "emoji.list", identity: "U0READER" }),
  ]);
  const silent = await open({ maxCalls: 0 });
  await silent.bot.auth.test();
  expect(silent.sandbox.calls).toEqual([]);
});

import { expect, test } from "vitest";
import { BOT_SCOPES, SAMPLE, startSandbox } from "../../src/sandbox/index.js";
import { METHODS } from "../../src/slack/api.js";
import { ids, open, outcome, pages } from "./support.js";

test("every method that the server can call is answered", async () => {
  const { bot, workspace } = await open();
  const params = {
    channel: "C0FRONT",
    channel_id: "C0FRONT",
    ts: SAMPLE.thread.ts,
    user: "U0DANA",
    bot: "B0GITHUB",
    file: SAMPLE.file.file,
    canvas_id: SAMPLE.canvas.file,
    list_id: SAMPLE.list.file,
    usergroup: "S0WEB",
    query: "cache",
    action_token: workspace.index.mintActionToken("U0DANA"),
  };
  for (const method of Object.keys(METHODS)) {
    expect(await outcome(bot.apiCall(method, params)), method).toBe("ok");
  }
  expect(await outcome(bot.chat.postMessage({ channel: "C0FRONT", text: "hi" }))).toBe("missing_scope");
  expect(await outcome(bot.conversations.join({ channel: "C0DESIGN" }))).toBe("unknown_method");
});

test("auth.test lists the scopes, and names a bot only for a bot token", async () => {
  const { bot, account } = await open();
  expect(await bot.auth.test()).toMatchObject({
    url: SAMPLE.url,
    team_id: "T0ACME",
    user_id: "U0BOT",
    bot_id: "B0BOT",
    response_metadata: { scopes: BOT_SCOPES },
  });
  expect(await account.auth.test()).not.toHaveProperty("bot_id");
});

test("a missing, unknown, revoked or deactivated token gets its own error", async () => {
  const { sandbox, workspace, as, bot, account } = await open();
  workspace.revokeToken(sandbox.botToken);
  workspace.deactivate("U0READER");
  const errors = await Promise.all([as(undefined), as("xoxb-no"), bot, account].map((c) => outcome(c.auth.test())));
  expect(errors).toEqual(["not_authed", "invalid_auth", "token_revoked", "account_inactive"]);
});

test.each([
  ["bot", "C0FRONT", "ok", "ok"],
  ["bot", "C0DESIGN", "ok", "not_in_channel"],
  ["account", "C0DESIGN", "ok", "ok"],
  ["bot", "C0HR", "channel_not_found", "channel_not_found"],
  ["account", "C0HR", "ok", "ok"],
  ["bot", "D0READER", "channel_not_found", "channel_not_found"],
  ["account", "G0TRIO", "channel_not_found", "channel_not_found"],
  ["bot", "C0NOWHERE", "channel_not_found", "channel_not_found"],
])("the %s on %s: facts %s, history %s", async (who, channel, facts, history) => {
  const { conversations } = (await open())[who];
  expect(await outcome(conversations.info({ channel }))).toBe(facts);
  expect(await outcome(conversations.members({ channel }))).toBe(facts);
  expect(await outcome(conversations.history({ channel }))).toBe(history);
});

test("a missing scope is named, and stops only its kind of conversation", async () => {
  const { sandbox, workspace, bot } = await open();
  workspace.removeScope(sandbox.botToken, "groups:history");
  await expect(bot.conversations.history({ channel: "C0SECRET" })).rejects.toMatchObject({
    data: { error: "missing_scope", needed: "groups:history" },
  });
  expect(await outcome(bot.conversations.history({ channel: "C0FRONT" }))).toBe("ok");
});

test("an IM and a deactivated user lack the flags that Slack leaves out", async () => {
  const { workspace, bot } = await open();
  const { channel } = await bot.conversations.info({ channel: "D0DANA" });
  expect(Object.keys(channel).sort()).toEqual([
    "created",
    "id",
    "is_im",
    "is_org_shared",
    "latest",
    "priority",
    "user",
  ]);
  expect(channel.user).toBe("U0DANA");
  expect((await bot.users.info({ user: "U0LEE" })).user.is_restricted).toBe(true);
  workspace.deactivate("U0LEE");
  const { user } = await bot.users.info({ user: "U0LEE" });
  expect(user.deleted).toBe(true);
  for (const field of ["is_restricted", "is_ultra_restricted", "tz"]) expect(user).not.toHaveProperty(field);
});

test("raw fields replace the sandbox's own, and undefined removes one", async () => {
  const { workspace, bot } = await open();
  workspace.updateChannel("C0FRONT", { raw: { is_private: undefined, context_team_id: "T0X" } });
  const { channel } = await bot.conversations.info({ channel: "C0FRONT" });
  expect(channel).not.toHaveProperty("is_private");
  expect(channel.context_team_id).toBe("T0X");
});

test("a change of privacy, sharing or membership shows in the next call", async () => {
  const { workspace, bot, account } = await open();
  workspace.makePrivate("C0FRONT");
  workspace.makeShared("C0FRONT", "pending");
  workspace.leave("C0FRONT", "U0SAM");
  expect((await bot.conversations.info({ channel: "C0FRONT" })).channel).toMatchObject({
    is_private: true,
    is_shared: false,
    is_pending_ext_shared: true,
  });
  expect((await bot.conversations.members({ channel: "C0FRONT" })).members).toEqual(["U0DANA", "U0LEE", "U0BOT"]);
  expect(ids(await account.conversations.list())).not.toContain("C0FRONT");
  expect(ids(await bot.users.conversations({ user: "U0SAM", types: "private_channel" }))).toEqual([]);
  workspace.deleteChannel("C0FRONT");
  expect(await outcome(bot.conversations.info({ channel: "C0FRONT" }))).toBe("channel_not_found");
});

test("listings are public by default, and show only the private conversations that the caller is in", async () => {
  const { bot, account } = await open({ maxPageSize: 2 });
  const types = "public_channel,private_channel";
  expect(await pages(bot, "conversations.list", { types }, ids)).toEqual([
    ["C0GENERAL", "C0FRONT"],
    ["C0DESIGN", "C0PARTNER"],
    ["C0VENDOR", "C0SECRET"],
  ]);
  const ofSam = async (client, more) =>
    (await pages(client, "users.conversations", { user: "U0SAM", ...more }, ids)).flat();
  expect(await ofSam(account, {})).toEqual(["C0GENERAL", "C0FRONT", "C0VENDOR"]);
  expect(await ofSam(account, { types })).toContain("C0HR");
  expect(await ofSam(bot, { types })).not.toContain("C0HR");
});

test("users.list pages through the workspace's own people", async () => {
  const { bot } = await open();
  const all = await pages(bot, "users.list", { limit: 4 }, (page) => page.members.map((user) => user.id));
  expect(all).toEqual([
    ["U0BOT", "U0READER", "U0DANA", "U0SAM"],
    ["U0LEE", "U0GONE"],
  ]);
  expect((await bot.users.info({ user: "U0PAT" })).user.team_id).not.toBe("T0ACME");
});

test("parameters and the token come by query, form or JSON, and a bad body gets an error", async () => {
  const { sandbox } = await open();
  const url = `${sandbox.apiUrl}users.info`;
  const params = { token: sandbox.botToken, user: "U0DANA" };
  const headers = { "content-type": "application/json; charset=utf-8", authorization: `Bearer ${sandbox.botToken}` };
  const post = async (init) => (await fetch(url, { method: "POST", ...init })).json();
  expect((await (await fetch(`${url}?${new URLSearchParams(params)}`)).json()).user.id).toBe("U0DANA");
  expect((await post({ body: new URLSearchParams(params) })).user.id).toBe("U0DANA");
  expect((await post({ headers, body: '{"user":"U0DANA"}' })).user.id).toBe("U0DANA");
  expect((await post({ headers, body: "{" })).error).toBe("invalid_json");
  expect((await post({ headers, body: "[]" })).error).toBe("json_not_object");
  expect((await post({ body: "x".repeat(1_000_001) })).error).toBe("request_too_large");
});

test("a port in use stops start-up with its number", async () => {
  const { sandbox } = await open();
  const port = Number(new URL(sandbox.apiUrl).port);
  await expect(startSandbox({ port })).rejects.toMatchObject({
    name: "SetupError",
    message: `The sandbox cannot listen on port ${port} (EADDRINUSE). Choose another port.`,
  });
});

import { expect, test } from "vitest";
import { SetupError } from "../../src/domain/result.js";
import { ACCOUNT_SCOPES, BOT_SCOPES } from "../../src/sandbox/index.js";
import { accountOf, connectTo, sandboxForTest } from "./connected.js";

const READ = ["channels:read", "channels:history"];

const tokenFor = (sandbox, user, seed = {}) => sandbox.workspace.addToken({ user, scopes: READ, ...seed });

function faulty(sandbox, injected, token) {
  sandbox.inject(injected);
  return token;
}

async function expectSetupError(connecting, token, message) {
  const error = await connecting.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("\n");
  expect(error.message).not.toContain(token.trim());
}

test("start-up checks both credentials and lists no directory", async () => {
  const sandbox = await sandboxForTest();
  const slack = await connectTo(sandbox, { account: accountOf(sandbox) });
  expect(sandbox.calls.map(({ method }) => method)).toEqual(["auth.test", "auth.test", "users.info"]);
  expect(slack).toMatchObject({
    team: { id: "T0ACME", name: "Acme", url: "https://acme.slack.com/" },
    bot: { userId: "U0BOT", scopes: BOT_SCOPES },
    account: { userId: "U0READER", scopes: ACCOUNT_SCOPES },
    warnings: [],
  });
  expect(JSON.stringify(slack)).not.toContain("xox");
});

test.each([
  ["is unknown", () => "xoxb-wrong", /rejected SLACK_BOT_TOKEN.*Copy the Bot User/],
  ["ends in a line break", (s) => `${s.botToken}\n`, /SLACK_BOT_TOKEN .*characters that no token has/],
  ["is a user's", (s) => s.accountToken, /not a bot's token/],
  ["has expired", () => "xoxe.xoxb-old", /rotating token.*12 hours/],
  ["names no workspace", (s) => tokenFor(s, "U0BOT", { raw: { team_id: "E0ORG" } }), /organisation-wide/],
  ["cannot reach Slack", (s) => faulty(s, { reset: true }, s.botToken), /unreachable at http:\/\/127/],
  ["meets something else than Slack", (s) => faulty(s, { status: 404 }, s.botToken), /READGATE_SLACK_API_URL/],
  ["is rate-limited", (s) => faulty(s, { retryAfterSeconds: 9 }, s.botToken), /again in 9 s/],
])("start-up stops when the bot's token %s", async (_name, arrange, message) => {
  const sandbox = await sandboxForTest();
  const botToken = arrange(sandbox);
  await expectSetupError(connectTo(sandbox, { botToken }), botToken, message);
});

test.each([
  ["is a bot's", (s) => s.botToken, /READER_TOKEN is a bot's/],
  ["is a guest's", (s) => tokenFor(s, "U0LEE"), /READER_TOKEN is a guest's/],
  ["is another workspace's", (s) => tokenFor(s, "U0PAT"), /READER_TOKEN belongs to another workspace/],
  ["is revoked", (s) => tokenFor(s, "U0SAM", { revoked: true }), /rejected READER_TOKEN.*revoked/],
  ["has expired", () => "xoxe.xoxp-old", /READER_TOKEN.*12 hours/],
  ["is short of a scope", (s) => tokenFor(s, "U0SAM", { scopes: ["channels:read"] }), /lacks channels:history/],
  ["can write", (s) => tokenFor(s, "U0SAM", { scopes: [...READ, "chat:write"] }), /holds chat:write, outside/],
  ["has the classic `read`", (s) => tokenFor(s, "U0SAM", { scopes: [...READ, "read"] }), /holds read, outside/],
  [
    "has unknown scopes",
    (s) => faulty(s, { identity: "U0READER", headers: { "x-oauth-scopes": undefined } }, s.accountToken),
    /cannot be shown to be read-only/,
  ],
  [
    "is not shown to be a full member's",
    (s) => faulty(s, { method: "users.info", drop: "user.is_restricted" }, s.accountToken),
    /READER_TOKEN could not be checked/,
  ],
  [
    "cannot be looked up",
    (s) => {
      s.workspace.removeScope(s.botToken, "users:read");
      return tokenFor(s, "U0SAM");
    },
    /the bot's token lacks users:read/,
  ],
])("start-up stops when the account's token %s", async (_name, arrange, message) => {
  const sandbox = await sandboxForTest();
  const token = arrange(sandbox);
  await expectSetupError(connectTo(sandbox, { account: { variable: "READER_TOKEN", token } }), token, message);
});

test("an account needs no more than the public read scopes", async () => {
  const sandbox = await sandboxForTest();
  const slack = await connectTo(sandbox, { account: { variable: "READER_TOKEN", token: tokenFor(sandbox, "U0SAM") } });
  expect(slack.account).toEqual({ userId: "U0SAM", scopes: READ });
});

test("a rotating token connects, with a warning about its life", async () => {
  const sandbox = await sandboxForTest();
  const { warnings } = await connectTo(sandbox, {
    botToken: tokenFor(sandbox, "U0BOT", { token: "xoxe.xoxb-1", scopes: BOT_SCOPES }),
    account: { variable: "READER_TOKEN", token: tokenFor(sandbox, "U0SAM", { token: "xoxe.xoxp-1" }) },
  });
  expect(warnings).toEqual([
    expect.stringMatching(/^SLACK_BOT_TOKEN .*12 hours/),
    expect.stringMatching(/^READER_TOKEN .*12 hours/),
  ]);
});

test("a bot that is short of scopes connects, with a warning that names them", async () => {
  const sandbox = await sandboxForTest();
  sandbox.workspace.setScopes(sandbox.botToken, []);
  const slack = await connectTo(sandbox);
  expect(slack.bot.scopes).toEqual([]);
  expect(slack.warnings).toEqual([expect.stringContaining("channels:read, channels:history, users:read")]);
});

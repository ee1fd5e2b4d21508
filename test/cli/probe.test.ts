import { expect, onTestFinished, test } from "vitest";
import { probeSlack } from "../../src/admin/probe.js";
import { openInstallation } from "../../src/app/installation.js";
import { BETA, GRID, SAMPLE, sampleWorkspace, startSandbox } from "../../src/sandbox/index.js";
import { isMethod } from "../../src/slack/api.js";
import { readgate } from "../support/command.js";

/** #general, with enough messages and replies for every assumption to be tried. */
async function slack(options = {}) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  const { workspace } = sandbox;
  const parent = workspace.addMessage("C0GENERAL", { user: "U0DANA", text: "Bluebird" });
  for (let n = 0; n < 8; n++) workspace.addReply("C0GENERAL", parent, { user: "U0SAM", text: "Bluebird" });
  const files = [SAMPLE.canvas.file, SAMPLE.list.file];
  workspace.addMessage("C0GENERAL", { user: "U0DANA", text: "Bluebird", files });
  const account = { READGATE_READ_ACCOUNT: "READER", READER: sandbox.accountToken };
  const env = { SLACK_BOT_TOKEN: sandbox.botToken, READGATE_SLACK_API_URL: sandbox.apiUrl, ...account };
  return { sandbox, workspace, env };
}

async function notHeld(env, channel = "C0GENERAL", workspace = undefined) {
  const installation = openInstallation(env);
  const { findings } = await probeSlack(installation, channel, workspace).finally(() => installation.close());
  const others = findings.filter(({ status }) => status !== "held");
  return Object.fromEntries(others.map(({ name, status, unsafe }) => [name, unsafe ? "unsafe" : status]));
}

const inject =
  (fault) =>
  ({ sandbox }) =>
    sandbox.inject(fault);
const inDanasList = (change) =>
  inject({ method: "users.conversations", params: { user: "U0DANA" }, rewrite: (body) => void change(body.channels) });
const fill = ({ workspace }) => {
  for (let n = 0; n < 20; n++) workspace.addMessage("C0GENERAL", { user: "U0DANA", ts: `${1780000000 + n}.000000` });
};
const dms = (raw) => (setting) => setting.workspace.updateChannel("D0DANA", { raw });
const [DIFFERED, NOT_TRIED] = ["differed", "not_tried"];

test.each([
  ["Slack is as documented", {}, () => {}, {}],
  ["the workspace is on Grid", { workspace: sampleWorkspace({ enterprise: GRID }) }, () => {}, {}],
  ["threads start from the newest", { replyOrder: "newest_first" }, () => {}, { thread_order: DIFFERED }],
  ["unjoined channels are omitted", { unjoinedChannels: "omitted" }, () => {}, { list_unjoined: DIFFERED }],
  ["pages hold 15", { maxPageSize: 15 }, fill, { rate_tier: DIFFERED }],
  [
    "the app is on the reduced tier",
    { reducedTier: true },
    fill,
    { rate_tier: DIFFERED, history_order: NOT_TRIED, thread_paging: NOT_TRIED, reply_lookup: NOT_TRIED },
  ],
  [
    "a window starts from the oldest",
    {},
    inject({ method: "conversations.history", skip: 1, rewrite: (body) => ({ ...body, messages: [SAMPLE.general] }) }),
    { history_order: DIFFERED },
  ],
  [
    "`oldest` does not page forward",
    {},
    inject({
      method: "conversations.replies",
      skip: 1,
      times: 1,
      rewrite: (body) => void body.messages.push({ ts: body.messages[0].latest_reply }),
    }),
    { thread_paging: DIFFERED },
  ],
  [
    "a reply's ts is not found",
    {},
    inject({ method: "conversations.replies", skip: 2, error: "thread_not_found" }),
    { reply_lookup: DIFFERED },
  ],
  ["a DM is shared without a cause", {}, dms({ is_shared: true }), { dm_flags: DIFFERED }],
  ["a DM names no peer", {}, dms({ user: undefined }), { dm_flags: DIFFERED }],
  ["entries lack is_private", {}, inDanasList(([entry]) => delete entry.is_private), { list_flags: DIFFERED }],
  ["entries lack a sharing flag", {}, inDanasList(([entry]) => delete entry.is_ext_shared), { list_flags: "unsafe" }],
  ["entries disagree", {}, inDanasList(([entry]) => (entry.is_shared = true)), { list_flags: "unsafe" }],
  ["a person's channel is not listed", {}, inDanasList((entries) => entries.shift()), { list_flags: DIFFERED }],
  [
    "another's channel is listed",
    {},
    inDanasList((entries) => entries.unshift({ id: "C0VENDOR", is_private: true })),
    { list_membership: "unsafe" },
  ],
  ["a download is turned away", {}, inject({ method: "download", status: 403 }), { file_hosts: DIFFERED }],
  [
    "canvases are off",
    {},
    inject({ method: "canvases.getContent", error: "canvas_globally_disabled" }),
    { canvas: DIFFERED },
  ],
  ["a list has another form", {}, inject({ method: "slackLists.items.list", drop: "items" }), { list: DIFFERED }],
  [
    "the index is off",
    {},
    inject({ method: "assistant.search.context", error: "feature_not_enabled" }),
    { search: DIFFERED },
  ],
  [
    "the index ignores the channel",
    {},
    inject({
      method: "assistant.search.context",
      rewrite: ({ results }) => void results.messages.push({ channel_id: "C0X", message_ts: "1.0" }),
    }),
    { search: DIFFERED },
  ],
  ["there is no read account to search with", {}, ({ env }) => delete env.READGATE_READ_ACCOUNT, { search: NOT_TRIED }],
  [
    "lookups are slow",
    {},
    inject({ method: "users.info", identity: "U0BOT", times: 3, delayMs: 1050 }),
    { lookup_time: DIFFERED },
  ],
  [
    "scopes are missing",
    {},
    ({ workspace, sandbox }) =>
      ["im:read", "files:read"].map((scope) => workspace.removeScope(sandbox.botToken, scope)),
    { dm_flags: NOT_TRIED, file_hosts: NOT_TRIED },
  ],
  [
    "users.conversations is down",
    {},
    inject({ method: "users.conversations", status: 503 }),
    { dm_flags: NOT_TRIED, list_flags: NOT_TRIED, list_membership: NOT_TRIED, list_unjoined: NOT_TRIED },
  ],
])("the probe, when %s", async (_name, options, prepare, expected) => {
  const setting = await slack(options);
  prepare(setting);
  expect(await notHeld(setting.env)).toEqual(expected);
});

test("a file on a host that is not trusted is reported, and that host is not contacted", async () => {
  const [{ workspace, env }, other] = [await slack(), await slack()];
  workspace.file("F0NOTES").raw = { url_private: `${other.sandbox.apiUrl}notes.txt` };
  expect(await notHeld(env)).toEqual({ file_hosts: DIFFERED });
  expect(other.sandbox.calls).toEqual([]);
});

test("what a quiet channel cannot show is not tried, and never said to hold", async () => {
  const { env } = await slack();
  const names = ["history_order", "thread_order", "thread_paging", "reply_lookup", "file_hosts", "canvas", "list"];
  expect(await notHeld(env, "#Frontend")).toEqual(Object.fromEntries(names.map((name) => [name, NOT_TRIED])));
});

test("the command only reads, within its bound, and prints no text, name or id", async () => {
  const { sandbox, workspace, env } = await slack();
  for (let n = 0; n < 50; n++) {
    const guest = workspace.addUser({ id: `U0GUEST${n}`, kind: "guest" });
    workspace.addChannel({ id: `C0MORE${n}`, private: true, members: [guest, "U0DANA", "U0BOT"] });
  }
  sandbox.inject({
    method: "conversations.list",
    rewrite: () => ({ ok: false, error: "missing_scope", needed: "Acme" }),
  });
  const text = await readgate(["doctor", "--probe", "#general"], env);
  expect(sandbox.calls.length).toBeLessThanOrEqual(40);
  expect(sandbox.calls.filter(({ method }) => !isMethod(method) && method !== "download")).toEqual([]);
  const json = await readgate(["doctor", "--probe", "C0GENERAL", "--json"], env);

  expect([text.code, json.code, text.stderr, json.stderr]).toEqual([0, 0, "", ""]);
  expect(text.stdout).toContain("13 held, 0 differed, 1 could not be tried.");
  expect(JSON.parse(json.stdout).findings).toHaveLength(14);
  expect(text.stdout + json.stdout).not.toMatch(/[A-Z]0[A-Z]|acme|general|dana|bluebird|notes|xox|\d{10}|127\.0/i);
});

test("an unsafe finding exits with 1 and says so", async () => {
  const setting = await slack();
  inDanasList(([entry]) => delete entry.is_ext_shared)(setting);
  const { code, stdout } = await readgate(["doctor", "--probe", "C0GENERAL"], setting.env);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^UNSAFE .*Do not rely/ms)]);
});

test.each(["C0DESIGN", "C0HR", "D0DANA", "#nowhere"])(
  "%s is no channel of the bot's, and the error says so",
  async (id) => {
    await expect(notHeld((await slack()).env, id)).rejects.toThrow("a channel that the bot is in");
  },
);

test("a further workspace is probed by its id, also while the first one's token is dead", async () => {
  const { sandbox, env } = await slack();
  const { botToken } = sandbox.addWorkspace(sampleWorkspace(BETA));
  const both = { ...env, READGATE_MORE_WORKSPACES: "BETA", BETA_SLACK_BOT_TOKEN: botToken };
  // Only the first workspace's #general has a long thread.
  expect(await notHeld(both, "C0GENERAL", "T0ACME")).toEqual({});
  for (const given of [both, { ...both, SLACK_BOT_TOKEN: "xoxb-dead" }]) {
    expect(await notHeld(given, "C0GENERAL", "T0BETA")).toMatchObject({ thread_order: "not_tried" });
  }
  await expect(notHeld(both, "C0GENERAL", "T0OTHER")).rejects.toThrow("No token is set for T0OTHER");
});

import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { open, outcome } from "./support.js";

const METHOD = "assistant.search.context";

async function searching(user = "U0DANA", channel = "D0DANA") {
  const opened = await open();
  const { sandbox, workspace, bot } = opened;
  for (const token of [sandbox.botToken, sandbox.accountToken]) workspace.addScope(token, "search:read.public");
  const action_token = workspace.index.mintActionToken(user, channel);
  const search = (query, more = {}) => bot.apiCall(METHOD, { query, action_token, ...more });
  const found = async (query, more = {}) => (await search(query, more)).results.messages.map((hit) => hit.message_ts);
  return { ...opened, action_token, search, found };
}

const { thread, reply, canvas, file, list, design, secret, appReply, planted, plantedReply } = SAMPLE;

test.each([
  ["CACHE ship", {}, [thread]],
  ['"the cache today"', {}, [thread]],
  ['"cache the"', {}, []],
  ["icons OR runbook", {}, [design, canvas]],
  ["ready in:<#C0DESIGN>", {}, [design]],
  ["from:<@U0LEE>", {}, [plantedReply, reply]],
  ["with:<@U0SAM>", {}, [plantedReply, planted]],
  ["has:file", {}, [list, canvas, file]],
  ["is:thread from:<@U0DANA>", {}, [thread]],
  ["ready", { after: 1789435000 }, [design]],
  ["ready", { before: 1789435000 }, [canvas]],
  ["ready", { sort: "timestamp", sort_dir: "asc" }, [canvas, design]],
  ["checks failed", {}, []],
  ["checks failed", { include_bots: true }, [appReply]],
  ["Bluebird", {}, []],
  ["caches ships", {}, [thread]],
])("search for %s with %j", async (query, more, expected) => {
  const { found } = await searching();
  expect(await found(query, more)).toEqual(expected.map(({ ts }) => ts));
});

test("a reply's hit names its thread in the permalink, and pages hold at most 20", async () => {
  const { search, workspace } = await searching();
  expect((await search("hotfix")).results.messages).toMatchObject([{ permalink: reply.link, team_id: "T0ACME" }]);
  for (let n = 0; n < 25; n++) workspace.addMessage("C0DESIGN", { user: "U0DANA", text: "lunch" });
  const first = await search("lunch", { limit: 100 });
  const second = await search("lunch", { cursor: first.response_metadata.next_cursor });
  expect([first, second].map((page) => page.results.messages.length)).toEqual([20, 5]);
});

test("a bot needs a live action token and the scope, and a user only the scope", async () => {
  const { search, account, workspace, sandbox, action_token } = await searching();
  expect(await outcome(account.apiCall(METHOD, { query: "cache" }))).toBe("ok");
  expect(await outcome(search(" "))).toBe("missing_query");
  expect(await outcome(search("cache", { channel_types: "private_channel" }))).toBe("missing_scope");
  expect(await outcome(search("cache", { action_token: workspace.index.mintActionToken("U0LEE") }))).toBe(
    "access_denied",
  );
  workspace.index.expireActionToken(action_token);
  expect(await outcome(search("cache"))).toBe("invalid_action_token");
  workspace.removeScope(sandbox.botToken, "search:read.public");
  expect(await outcome(search("cache"))).toBe("missing_scope");
});

test("a search from a Slack Connect channel covers that channel alone", async () => {
  const { found } = await searching("U0DANA", "C0PARTNER");
  expect(await found("the")).toEqual([SAMPLE.partner.ts]);
});

test("a test can make the index late, leaky or wrong", async () => {
  const { found, search, workspace } = await searching("U0SAM", "D0SAM");
  workspace.index.leaks = true;
  expect(await found("Bluebird")).toEqual([secret.ts]);
  workspace.index.indexedUntil = thread.ts;
  expect(await found("Bluebird")).toEqual([]);
  workspace.index.planted.push({ channel: "C0GONE", ts: secret.ts, team: "T0OTHER" });
  expect((await search("Bluebird")).results.messages).toMatchObject([{ channel_id: "C0GONE", team_id: "T0OTHER" }]);
});

test("an archived channel is searched only on request", async () => {
  const { found, workspace } = await searching();
  workspace.updateChannel("C0DESIGN", { archived: true });
  expect([await found("icons"), await found("icons", { include_archived_channels: true })]).toEqual([[], [design.ts]]);
});

import { expect, test } from "vitest";
import { emptyWorkspace, SAMPLE } from "../../src/sandbox/index.js";
import { open, outcome, pages, texts } from "./support.js";

const channel = "C0A";
const at = (second) => `${1_700_000_000 + second}.000000`;

/** Messages 1 to 5, added out of order, and replies r1 to r5 under the first. */
function fiveAndFive() {
  const workspace = emptyWorkspace();
  workspace.addChannel({ id: channel, members: ["U0BOT"] });
  for (const n of [3, 1, 5, 2, 4]) workspace.addMessage(channel, { ts: at(n), user: "U0READER", text: `${n}` });
  for (const n of [1, 2, 3, 4, 5]) workspace.addReply(channel, at(1), { ts: at(10 + n), user: "U0BOT", text: `r${n}` });
  return workspace;
}

const walk = async (client, method, params) =>
  (await pages(client, method, { channel, limit: 2, ...params }, texts)).map((page) => page.join(" ")).join(" | ");

test.each([
  ["runs newest first, without replies", {}, "5 4 | 3 2 | 1"],
  ["pages forward with only oldest", { oldest: at(1) }, "3 2 | 5 4"],
  ["pages backward between exclusive bounds", { oldest: at(1), latest: at(5) }, "4 3 | 2"],
  ["finds one message with inclusive bounds", { oldest: at(3), latest: at(3), inclusive: true }, "3"],
  ["takes whole seconds, and 0 as no bound", { oldest: "0", latest: "1700000004" }, "3 2 | 1"],
  ["is empty between crossed bounds", { oldest: at(4), latest: at(2) }, ""],
])("history %s", async (_, params, expected) => {
  const { bot } = await open({ workspace: fiveAndFive() });
  expect(await walk(bot, "conversations.history", params)).toBe(expected);
});

test.each([
  ["oldest_first", "the parent leads every page", {}, "1 r1 r2 | 1 r3 r4 | 1 r5"],
  ["newest_first", "cursors walk backward", {}, "1 r4 r5 | 1 r2 r3 | 1 r1"],
  ["newest_first", "oldest turns the walk forward", { oldest: at(1) }, "1 r1 r2 | 1 r3 r4 | 1 r5"],
  ["oldest_first", "the parent comes even outside the bounds", { oldest: at(14) }, "1 r5"],
  ["oldest_first", "a reply's ts gives that reply alone", { ts: at(12) }, "r2"],
  ["oldest_first", "a lone message gives itself", { ts: at(2) }, "2"],
])("replies, %s: %s", async (replyOrder, _, params, expected) => {
  const { bot } = await open({ workspace: fiveAndFive(), replyOrder });
  expect(await walk(bot, "conversations.replies", { ts: at(1), ...params })).toBe(expected);
});

test("bad cursors, bounds and threads get Slack's errors", async () => {
  const { workspace, bot } = await open({ workspace: fiveAndFive() });
  const { history, replies, members } = bot.conversations;
  const cursor = (await history({ channel, limit: 1 })).response_metadata.next_cursor;
  const joined = workspace.addMessage(channel, { subtype: "channel_join", user: "U0BOT" });
  expect(await outcome(history({ channel, cursor: "nonsense" }))).toBe("invalid_cursor");
  expect(await outcome(members({ channel, cursor }))).toBe("invalid_cursor");
  expect(await outcome(history({ channel, oldest: "yesterday" }))).toBe("invalid_ts_oldest");
  expect(await outcome(history({ channel, latest: "-1" }))).toBe("invalid_ts_latest");
  expect(await outcome(replies({ channel, ts: at(9) }))).toBe("thread_not_found");
  expect(await outcome(replies({ channel, ts: joined }))).toBe("thread_not_found");
});

test("a broadcast reply shows in history with its parent", async () => {
  const { workspace, bot } = await open({ workspace: fiveAndFive() });
  const ts = workspace.addReply(channel, at(1), { subtype: "thread_broadcast", text: "all" });
  const [newest] = (await bot.conversations.history({ channel })).messages;
  expect(newest).toMatchObject({ ts, thread_ts: at(1), root: { text: "1", reply_count: 6, latest_reply: ts } });
});

test("edits and deletions show at once, and a deleted parent leaves a tombstone", async () => {
  const { workspace, bot } = await open({ workspace: fiveAndFive() });
  workspace.editMessage(channel, at(12), { text: "changed" });
  workspace.deleteMessage(channel, at(15));
  workspace.deleteMessage(channel, at(1));
  workspace.deleteMessage(channel, at(4));
  const thread = await bot.conversations.replies({ channel, ts: at(1) });
  expect(texts(thread).slice(1)).toEqual(["r1", "changed", "r3", "r4"]);
  expect(thread.messages[0]).toMatchObject({ subtype: "tombstone", reply_count: 4, latest_reply: at(14) });
  expect(thread.messages[2].edited.user).toBe("U0BOT");
  expect(await walk(bot, "conversations.history", { oldest: at(1) })).toBe("3 2 | 5");
});

test("history says when the plan hides older messages", async () => {
  const { workspace, bot } = await open({ workspace: fiveAndFive() });
  workspace.updateChannel(channel, { hiddenBefore: at(4) });
  const page = await bot.conversations.history({ channel });
  expect([texts(page), page.is_limited]).toEqual([["5", "4"], true]);
  expect(await outcome(bot.conversations.replies({ channel, ts: at(1) }))).toBe("thread_not_found");
});

test("every link in SAMPLE is the permalink of its message", async () => {
  const { bot, account } = await open();
  const messages = Object.values(SAMPLE).filter((entry) => typeof entry === "object");
  expect(messages.length).toBeGreaterThan(10);
  for (const { channel, ts, link } of messages) {
    const client = ["C0HR", "D0READER"].includes(channel) ? account : bot;
    expect((await client.chat.getPermalink({ channel, message_ts: ts })).permalink).toBe(link);
  }
});

test("the sample has a pin, a bookmark, an emoji and a user group", async () => {
  const { bot } = await open();
  expect((await bot.pins.list({ channel: "C0GENERAL" })).items[0].message.text).toBe(SAMPLE.general.text);
  expect((await bot.bookmarks.list({ channel_id: "C0GENERAL" })).bookmarks[0].title).toBe("Handbook");
  expect((await bot.emoji.list()).emoji["ship-it"]).toBe("alias:shipit");
  expect((await bot.usergroups.list()).usergroups[0]).toMatchObject({ id: "S0WEB", handle: "web-team" });
});

test("a builder refuses what does not exist or exists already", () => {
  const workspace = fiveAndFive();
  expect(() => workspace.addMessage("C0NO", {})).toThrow("no conversation C0NO");
  expect(() => workspace.addReply(channel, at(9), {})).toThrow(`no message ${at(9)}`);
  expect(() => workspace.addMessage(channel, { ts: at(1) })).toThrow("already has");
  expect(() => workspace.addMessage(channel, { files: ["F0NO"] })).toThrow("no file F0NO");
});

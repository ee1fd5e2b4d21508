import { describe, expect, test } from "vitest";
import { TOO_MUCH_TO_CHECK } from "../../src/domain/result.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { decoded } from "../extract/support.js";
import { connected, fault, ids, source, unavailable, value } from "./connected.js";

const BUSY = source("C0BUSY");
const FRONT = source("C0FRONT");

async function withMessages(count, options = {}) {
  const setup = await connected(options);
  setup.data.addChannel({ id: BUSY.id, members: ["U0BOT"] });
  const add = (seed = {}) => setup.data.addMessage(BUSY.id, { user: "U0DANA", text: "Hello", ...seed });
  return { ...setup, add, newestFirst: Array.from({ length: count }, () => add()).reverse() };
}

describe("history", () => {
  test("since a time gives the newest messages, in one call that carries the bounds", async () => {
    const { slack, sandbox, newestFirst } = await withMessages(5_000);
    const history = value(await slack.fetchHistory(BUSY, { oldest: newestFirst[999] }, 50));
    expect(ids(history.messages)).toEqual(newestFirst.slice(0, 50));
    expect(sandbox.calls.map(({ params }) => params.oldest)).toEqual([newestFirst[999]]);
    expect(history.next).toMatch(/^\d{10}\.\d{6}$/);
  });

  test.each([7, 15, 999])("in pages of %i continues to both inclusive bounds, each message once", async (size) => {
    const { slack, newestFirst } = await withMessages(300, { maxPageSize: size });
    const walked = [];
    for (let latest = newestFirst[20]; latest; ) {
      const history = value(await slack.fetchHistory(BUSY, { oldest: newestFirst[169], latest }, 50));
      expect(history.messages).toHaveLength(50);
      walked.push(...ids(history.messages));
      latest = history.next;
    }
    expect(walked).toEqual(newestFirst.slice(20, 170));
  });

  test("that meets a 429 gives what was read, where to continue and the wait", async () => {
    let nowMs = 0;
    const { slack, sandbox, newestFirst } = await withMessages(45, { maxPageSize: 15, slack: { now: () => nowMs } });
    sandbox.inject({ skip: 2, times: 1, retryAfterSeconds: 60 });
    const history = value(await slack.fetchHistory(BUSY, {}, 50));
    expect(history.fault).toEqual({ kind: "rate_limited", retryAfterSeconds: 60 });
    expect(await slack.fetchHistory(BUSY, {}, 50)).toEqual({ ok: false, error: history.fault });
    nowMs = 60_000;
    const rest = value(await slack.fetchHistory(BUSY, { latest: history.next }, 50));
    expect(ids([...history.messages, ...rest.messages])).toEqual(newestFirst);
    expect(rest.next).toBeUndefined();
  });

  test("goes on past an empty page", async () => {
    const { slack, sandbox, newestFirst } = await withMessages(20, { maxPageSize: 15 });
    sandbox.inject({ times: 1, rewrite: (body) => ({ ...body, messages: [] }) });
    expect(ids(value(await slack.fetchHistory(BUSY, {}, 50)).messages)).toEqual(newestFirst.slice(15));
  });

  test("skips joins, for a bounded number of pages", async () => {
    const { slack, sandbox, add, newestFirst } = await withMessages(3, { maxPageSize: 5 });
    for (let n = 0; n < 100; n++) add({ subtype: "channel_join" });
    const history = value(await slack.fetchHistory(BUSY, {}, 50));
    expect([history.messages, sandbox.calls.length]).toEqual([[], 16]);
    expect(ids(value(await slack.fetchHistory(BUSY, { latest: history.next }, 50)).messages)).toEqual(newestFirst);
  });

  test("says when the plan hides older messages", async () => {
    const { slack, data, newestFirst } = await withMessages(5);
    data.updateChannel(BUSY.id, { hiddenBefore: newestFirst[1] });
    expect(value(await slack.fetchHistory(BUSY, {}, 50))).toMatchObject({ limited: true, messages: { length: 2 } });
  });

  test("releases nothing when access is lost between pages", async () => {
    const { slack, sandbox, data } = await withMessages(45, { maxPageSize: 15 });
    sandbox.inject({ skip: 1, before: () => data.leave(BUSY.id, "U0BOT") });
    expect(await slack.fetchHistory(BUSY, {}, 50)).toEqual(fault("no_access"));
  });
});

describe("one message", () => {
  test.each([
    ["a parent", SAMPLE.thread.ts, undefined],
    ["a parent that is its own hint", SAMPLE.thread.ts, SAMPLE.thread.ts],
    ["a reply", SAMPLE.reply.ts, undefined],
    ["a reply with its thread", SAMPLE.reply.ts, SAMPLE.thread.ts],
  ])("that is %s takes one call", async (_name, ts, thread) => {
    const { slack, sandbox } = await connected();
    expect(value(await slack.fetchMessage(FRONT, ts, thread)).id).toBe(ts);
    expect(sandbox.calls).toHaveLength(1);
  });

  test.each([
    ["a neighbour", "1789439332.061190", undefined],
    ["a neighbour in the thread", "1789439632.000301", SAMPLE.thread.ts],
    ["another thread's", SAMPLE.plantedReply.ts, SAMPLE.thread.ts],
  ])("is never %s", async (_name, ts, thread) => {
    const { slack } = await connected();
    expect(await slack.fetchMessage(FRONT, ts, thread)).toEqual(fault("not_found"));
  });
});

describe("fetching again", () => {
  test("takes one call, and leaves out what was deleted", async () => {
    const { slack, sandbox, data, newestFirst } = await withMessages(2_000);
    const quoted = newestFirst.slice(1_200, 1_250);
    data.deleteMessage(BUSY.id, quoted[7]);
    expect(ids(value(await slack.fetchAgain(BUSY, quoted))).reverse()).toEqual(quoted.toSpliced(7, 1));
    expect(sandbox.calls).toHaveLength(1);
  });

  test.each(["oldest_first", "newest_first"])("finds a long thread's parent and tail at once (%s)", async (order) => {
    const { slack, sandbox, add } = await withMessages(0, { replyOrder: order });
    const parent = add();
    const quoted = [parent, ...Array.from({ length: 2_500 }, () => add({ thread_ts: parent })).slice(-49)];
    expect(ids(value(await slack.fetchAgain(BUSY, quoted, parent)))).toEqual(quoted);
    expect(ids(value(await slack.fetchAgain(BUSY, [parent], parent)))).toEqual([parent]);
    expect(sandbox.calls).toHaveLength(2);
  });

  test.each(["oldest_first", "newest_first"])("skips the stretches between what it wants (%s)", async (order) => {
    const { slack, sandbox, data, add } = await withMessages(0, { replyOrder: order, maxPageSize: 15 });
    const parent = add();
    const replies = Array.from({ length: 300 }, () => add({ thread_ts: parent }));
    const quoted = [parent, ...[0, 1, 2, 150, 297, 298, 299].map((at) => replies[at])];
    for (const at of [1, 298]) data.deleteMessage(BUSY.id, replies[at]);
    const standing = [parent, ...[0, 2, 150, 297, 299].map((at) => replies[at])];
    expect(ids(value(await slack.fetchAgain(BUSY, quoted, parent)))).toEqual(standing);
    expect(sandbox.calls).toHaveLength(3);
  });

  test("finds nothing of a deleted thread", async () => {
    const { slack, data, add } = await withMessages(0);
    const parent = add();
    data.deleteMessage(BUSY.id, parent);
    expect(value(await slack.fetchAgain(BUSY, [parent], parent))).toEqual([]);
  });

  test("pages when it must, and is a fault rather than a part", async () => {
    const { slack, sandbox, newestFirst } = await withMessages(300, { maxPageSize: 15 });
    const quoted = [newestFirst[40], newestFirst[0]];
    expect(ids(value(await slack.fetchAgain(BUSY, quoted)))).toEqual(quoted);
    const tooMuch = { ok: false, error: TOO_MUCH_TO_CHECK };
    expect(await slack.fetchAgain(BUSY, newestFirst)).toEqual(tooMuch);
    expect(await slack.fetchAgain(BUSY, quoted, undefined, () => false)).toEqual(tooMuch);
    sandbox.inject({ skip: 1, status: 500 });
    expect(await slack.fetchAgain(BUSY, quoted)).toEqual(unavailable("server"));
  });
});

describe("content", () => {
  const { channel, ts } = SAMPLE.general;
  const readAll = (slack, general) =>
    Promise.all([
      slack.fetchThread(general, { message: ts, replies: 5 }),
      slack.fetchHistory(general, {}, 5),
      slack.fetchMessage(general, ts),
      slack.fetchAgain(general, [ts]),
      slack.fetchPins(general),
      slack.fetchBookmarks(general),
      slack.openFile(general, SAMPLE.file.file),
    ]);

  test("is read and downloaded with the source's reader alone", async () => {
    const { slack, sandbox, data } = await connected({ withAccount: true });
    data.leave(channel, "U0BOT");
    const [, , , , pins, bookmarks, file] = (await readAll(slack, source(channel, "account"))).map(value);
    expect(ids(pins.messages)).toEqual([ts]);
    expect(bookmarks).toEqual([{ title: "Handbook", url: "https://handbook.example.com/" }]);
    expect(decoded(value(await value(await file.load()).content())).text).toContain("Release 4.2");
    expect(new Set(sandbox.calls.map(({ identity }) => identity))).toEqual(new Set(["U0READER"]));
  });

  test.each([undefined, "account"])("is not asked for when the reader is %s and absent", async (reader) => {
    const { slack, sandbox } = await connected();
    expect(await readAll(slack, { ...source(channel), reader })).toEqual(Array(7).fill(fault("no_access")));
    expect(sandbox.calls).toEqual([]);
  });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tsFromMs } from "../../src/domain/ts.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { connected, fault, ids, source, unavailable, value } from "./connected.js";

const FRONT = source("C0FRONT");

function addThread(data, count) {
  const parent = data.addMessage(FRONT.id, { user: "U0DANA", text: "Parent" });
  const replies = Array.from({ length: count }, () => data.addReply(FRONT.id, parent, { user: "U0SAM", text: "Re" }));
  return { parent, replies };
}

describe.each(["oldest_first", "newest_first"])("when Slack pages %s", (replyOrder) => {
  async function withThread(count, options = {}) {
    const setup = await connected({ replyOrder, ...options });
    const thread = addThread(setup.data, count);
    const read = (query = {}) => setup.slack.fetchThread(FRONT, { message: thread.parent, replies: 49, ...query });
    return { ...setup, ...thread, read };
  }

  test.each([
    [0, 1],
    [49, 1],
    [120, 1],
    [201, 2],
    [2_500, 2],
    [30_000, 2],
  ])("a thread of %i replies keeps its parent and true end, in at most %i calls", async (count, calls) => {
    const { read, parent, replies, sandbox } = await withThread(count);
    const thread = value(await read());
    expect(thread.parent.id).toBe(parent);
    expect(thread.parent.replies?.count ?? 0).toBe(count);
    expect(ids(thread.replies)).toEqual(replies.slice(-49));
    expect([thread.hasEarlier, thread.stopped]).toEqual([count > 49, undefined]);
    expect(sandbox.calls.length).toBeLessThanOrEqual(calls);
  });

  test.each([40, 120, 2_500])("pages of 15 reach the end of %i replies", async (count) => {
    const { read, replies } = await withThread(count, { maxPageSize: 15 });
    const thread = value(await read());
    expect(ids(thread.replies)).toEqual(replies.slice(-49));
    expect([thread.hasEarlier, thread.stopped]).toEqual([count > 49, undefined]);
  });

  test("the end is found without latest_reply", async () => {
    const { read, replies, sandbox } = await withThread(2_500);
    sandbox.inject({ drop: ["messages.0.latest_reply", "messages.0.reply_count"] });
    expect(ids(value(await read()).replies)).toEqual(replies.slice(-49));
  });

  test("`before` walks the whole thread, each reply once", async () => {
    const { read, replies } = await withThread(1_450);
    const walked = [];
    for (let more = true; more; ) {
      const thread = value(await read({ replies: 100, before: walked[0] }));
      walked.unshift(...ids(thread.replies));
      more = thread.hasEarlier;
    }
    expect(walked).toEqual(replies);
  });

  test.each([true, false])("a linked reply outside the tail is fetched (hint: %s)", async (hinted) => {
    const { read, parent, replies, data } = await withThread(2_500);
    const thread = value(await read({ message: replies[700], thread: hinted ? parent : undefined }));
    expect([thread.parent.id, thread.linked.id]).toEqual([parent, replies[700]]);
    expect(ids(thread.replies)).toEqual(replies.slice(-49));
    expect(thread.permalink).toBe(data.permalink(FRONT.id, replies[700]));
  });

  test.each([3, 300])("a wrong hint finds nothing, in a thread of %i", async (count) => {
    const { read, parent, replies } = await withThread(count);
    for (const query of [
      { message: SAMPLE.reply.ts, thread: parent },
      { message: SAMPLE.thread.ts, thread: parent },
      { message: replies[1], thread: replies[0] },
      { message: replies[1], thread: replies[1] },
    ]) {
      expect(await read(query)).toEqual(fault("not_found"));
    }
  });

  test("a 429 after one page gives that page, the wait, and which end it is", async () => {
    const { read, replies, sandbox } = await withThread(120, { maxPageSize: 15 });
    sandbox.inject({ skip: 1, retryAfterSeconds: 60 });
    const thread = value(await read());
    const atEnd = replyOrder === "newest_first";
    expect(thread.stopped).toEqual({ atEnd, retryAfterSeconds: 60 });
    expect(ids(thread.replies)).toEqual(atEnd ? replies.slice(-15) : replies.slice(0, 15));
  });

  test("`after` walks the whole thread forward, each reply once", async () => {
    const { read, replies, parent } = await withThread(450);
    const walked = [];
    for (let more = true; more; ) {
      const thread = value(await read({ replies: 100, after: walked.at(-1) ?? parent }));
      expect(thread.hasEarlier).toBe(walked.length > 0);
      walked.push(...ids(thread.replies));
      more = thread.hasLater;
    }
    expect(walked).toEqual(replies);
  });

  test("`after` gains a page on every call, although each second page meets a 429", async () => {
    let nowMs = 0;
    const { read, replies, parent, sandbox } = await withThread(60, { maxPageSize: 15, slack: { now: () => nowMs } });
    const walked = [];
    for (let more = true; more; nowMs += 60_000) {
      sandbox.clearFaults();
      sandbox.inject({ skip: 1, retryAfterSeconds: 60 });
      const thread = value(await read({ after: walked.at(-1) ?? parent }));
      expect(thread.replies.length).toBeGreaterThan(0);
      walked.push(...ids(thread.replies));
      more = thread.hasLater;
      expect(thread.stopped).toEqual(more ? { atEnd: false, retryAfterSeconds: 60 } : undefined);
    }
    expect(walked).toEqual(replies);
  });

  test("access lost between pages releases nothing", async () => {
    const { read, sandbox, data } = await withThread(120, { maxPageSize: 15 });
    sandbox.inject({ skip: 1, before: () => data.leave(FRONT.id, "U0BOT") });
    expect(await read()).toEqual(fault("no_access"));
  });

  test.each([3, 15, 1_000])("with pages of %i, any thread gives its end or says that it stopped", async (size) => {
    const { slack, data, sandbox } = await connected({ replyOrder, maxPageSize: size });
    const bursts = fc.array(fc.tuple(fc.nat(size * 3), fc.constantFrom(1, 1_000, 3_600_000)), { maxLength: 3 });
    let channels = 0;
    const property = fc.asyncProperty(
      bursts,
      fc.nat(60),
      fc.option(fc.nat(), { freq: 2 }),
      fc.option(fc.integer({ min: 1, max: 6 }), { freq: 2 }),
      async (gaps, wanted, beforeAt, failAfter) => {
        const channel = data.addChannel({ id: `C${channels++}`, members: ["U0BOT"] });
        let atMs = 1_700_000_000_000;
        const parent = data.addMessage(channel, { ts: tsFromMs(atMs) });
        const all = gaps
          .flatMap(([count, gapMs]) => Array(count).fill(gapMs))
          .map((gapMs) => {
            atMs += gapMs;
            return data.addReply(channel, parent, { ts: tsFromMs(atMs) });
          });
        const before = beforeAt === null ? undefined : all[beforeAt % all.length];
        const replies = before ? all.slice(0, all.indexOf(before)) : all;
        sandbox.clearFaults();
        sandbox.calls.length = 0;
        if (failAfter) sandbox.inject({ skip: failAfter, status: 500 });

        const thread = value(await slack.fetchThread(source(channel), { message: parent, replies: wanted, before }));
        const read = ids(thread.replies);
        const start = read.length > 0 ? replies.indexOf(read[0]) : replies.length;
        expect(read).toEqual(replies.slice(start, start + read.length));
        expect(sandbox.calls.length).toBeLessThanOrEqual(16);
        if (start > 0) expect(thread.hasEarlier).toBe(true);
        if (thread.stopped?.atEnd !== false) expect(start + read.length).toBe(replies.length);
        if (!thread.stopped) expect(read).toHaveLength(Math.min(wanted, replies.length));
        if (!failAfter && size === 1_000) expect([thread.stopped, thread.hasEarlier]).toEqual([undefined, start > 0]);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: size === 1_000 ? 20 : 80 });
  });
});

test("a reply with no hint gives its whole thread, with a broadcast once", async () => {
  const { slack, data, sandbox } = await connected();
  const broadcast = data.addReply(FRONT.id, SAMPLE.thread.ts, { user: "U0SAM", subtype: "thread_broadcast" });
  const thread = value(await slack.fetchThread(FRONT, { message: SAMPLE.reply.ts, replies: 49 }));
  expect(ids([thread.parent, ...thread.replies])).toEqual([
    SAMPLE.thread.ts,
    SAMPLE.appReply.ts,
    SAMPLE.reply.ts,
    broadcast,
  ]);
  expect([thread.linked.id, thread.permalink]).toEqual([SAMPLE.reply.ts, SAMPLE.reply.link]);
  expect(sandbox.calls).toHaveLength(2);
});

test("a parent may be its own hint, and may have been deleted", async () => {
  const { slack, data } = await connected();
  const { ts } = SAMPLE.thread;
  data.deleteMessage(FRONT.id, ts);
  const thread = value(await slack.fetchThread(FRONT, { message: ts, thread: ts, replies: 49 }));
  expect([thread.parent.id, thread.replies.length, thread.linked]).toEqual([ts, 2, undefined]);
});

test.each([
  [{ reply_count: "2", latest_reply: 17 }, { ok: true }],
  [{ ts: 17 }, unavailable("malformed")],
  [{ thread_ts: "soon" }, unavailable("malformed")],
])("an odd count costs a thread nothing, but a message must have a true ts: %j", async (odd, expected) => {
  const { sandbox, slack } = await connected();
  sandbox.inject({ method: "conversations.replies", rewrite: ({ messages }) => void Object.assign(messages[0], odd) });
  expect(await slack.fetchThread(FRONT, { message: SAMPLE.thread.ts, replies: 49 })).toMatchObject(expected);
});

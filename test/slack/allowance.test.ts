import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { fail, ok } from "../../src/domain/result.js";
import { Allowance } from "../../src/slack/allowance/allowance.js";
import { MAX_QUEUED, MAX_QUEUED_FOR_REQUESTER } from "../../src/slack/allowance/queue.js";
import { fault, unavailable } from "./connected.js";

// These tests are about minutes of waiting, so the clocks are fake and each call to Slack is a function.
beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const METHOD = "conversations.info";
const limited = (retryAfterSeconds) => fault("rate_limited", { retryAfterSeconds });
const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const after = (ms: number, answer) => new Promise((resolve) => setTimeout(resolve, ms, answer));
const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n));

function sharedStore() {
  const pauses = new Map();
  const uses = new Map();
  return {
    pauses: async (_workspace, nowMs) => new Map([...pauses].filter(([, untilMs]) => untilMs > nowMs)),
    pause: async (_workspace, method, untilMs) => void pauses.set(method, untilMs),
    slackUse: async (_workspace, sinceMs) => [...uses.values()].filter(({ atMs }) => atMs >= sinceMs),
    async addSlackUse(_workspace, added) {
      for (const use of added) {
        const { calls = 0, limited = 0 } = uses.get(use.method + use.atMs) ?? {};
        uses.set(use.method + use.atMs, { ...use, calls: calls + use.calls, limited: limited + use.limited });
      }
    },
  };
}

function open(pauses?) {
  const observer = { slackLoad: vi.fn(), slackWait: vi.fn(), error: vi.fn() };
  const allowance = new Allowance({ observer, pauses, now: Date.now });
  allowance.shareAs("T0ACME");
  onTestFinished(() => allowance.close());
  const sent = [];
  const urgent = (rest = {}) => ({
    priority: "read",
    requester: "ana",
    waitUntilMs: performance.now() + 20_000,
    ...rest,
  });

  /** Slack gives `answers` in turn, and then "ok". */
  async function call(key: string, urgency = {}, ...answers) {
    const reply = await allowance.call({
      method: METHOD,
      key,
      urgency: urgent(urgency),
      owner: urgency.owner,
      async send() {
        sent.push(key);
        return answers.shift() ?? ok("ok");
      },
    });
    return reply.value;
  }
  return {
    allowance,
    observer,
    sent,
    call,
    pressure: () => allowance.pressure(METHOD, urgent()),
    use: (count: number) => Promise.all(times(count, (n) => call(`use ${n}`))),
    async meet429(seconds: number) {
      await call("429", { waitUntilMs: 0 }, limited(seconds));
      sent.length = 0;
    },
  };
}

describe("before any 429", () => {
  test("a needed call is never held back, however far past the tier", async () => {
    const { use, sent, pressure } = open();
    await use(200);
    expect([sent.length, pressure()]).toEqual([200, { used: 200, perMinute: 50, waitMs: 0 }]);
    await pass(60_000);
    expect(pressure().used).toBe(0);
  });

  test("an optional call leaves the last quarter of the tier to the checks", async () => {
    const { call, use, sent, observer } = open();
    await use(37);
    expect(await call("name", { optional: true })).toEqual(ok("ok"));
    expect(await call("name", { optional: true })).toEqual(limited(60));
    expect(sent).toHaveLength(38);
    expect(observer.slackWait).toHaveBeenCalledWith({
      method: METHOD,
      priority: "read",
      waitMs: 0,
      outcome: "dropped",
    });
  });
});

describe("after a 429", () => {
  test("the call waits and is sent again, and its answer is dated by the second sending", async () => {
    const { allowance } = open();
    const answers = [limited(7), ok("ok")];
    const urgency = { priority: "link", requester: "ana", waitUntilMs: performance.now() + 20_000 };
    const reply = allowance.call({ method: METHOD, key: "a", urgency, send: async () => answers.shift() });
    await pass(7_000);
    expect(await reply).toEqual({ value: ok("ok"), askedAtMs: 7_000 });
  });

  test("a call that cannot wait so long is told at once, and succeeds at the time that it was told", async () => {
    const { call, meet429, sent } = open();
    await meet429(45);
    await pass(5_000);
    expect([await call("a"), await call("a", { optional: true }), sent]).toEqual([limited(40), limited(60), []]);
    await pass(40_000);
    expect(await call("a", { waitUntilMs: 0 })).toEqual(ok("ok"));
  });

  test("calls go by priority, and in turn by requester", async () => {
    const { call, meet429, sent } = open();
    await meet429(5);
    call("background", { priority: "background" });
    for (const n of [1, 2, 3]) call(`ana ${n}`);
    for (const n of [1, 2]) call(`ben ${n}`, { requester: "ben" });
    call("link", { priority: "link" });
    call("publication", { priority: "publication" });
    call("recheck", { recheck: true });
    await pass(10_000);
    expect(sent).toEqual(["publication", "link", "recheck", "ana 1", "ben 1", "ana 2", "ben 2", "ana 3", "background"]);
  });

  test("calls that wait together share one, and nobody joins a call that has been sent", async () => {
    const { call, meet429, sent } = open();
    await meet429(5);
    const together = [call("a", {}, after(5_500, ok("first"))), call("a", { requester: "ben" })];
    await pass(5_100);
    expect(await call("a")).toEqual(ok("ok"));
    await pass(400);
    expect([await Promise.all(together), sent]).toEqual([
      [ok("first"), ok("first")],
      ["a", "a"],
    ]);
  });

  test("the pace is nine tenths of what Slack accepted, and is dropped after three minutes", async () => {
    const { call, use, meet429, sent, pressure } = open();
    await use(120);
    await meet429(1);
    expect(pressure().perMinute).toBe(108);
    times(100, (n) => call(`${n}`, { requester: `${n}`, waitUntilMs: Number.POSITIVE_INFINITY }));
    await pass(11_000);
    // Eight seconds' worth at once, and then ten seconds' worth.
    expect(sent.length).toBe(32);
    await pass(170_000);
    await use(500);
    expect(pressure().waitMs).toBe(0);
  });

  test("links and publications may run ahead of a pace that holds reads back", async () => {
    const { call, meet429, sent } = open();
    await meet429(1);
    times(30, (n) => call(`read ${n}`, { requester: `${n}` }));
    await pass(2_000);
    sent.length = 0;
    times(3, (n) => call(`link ${n}`, { priority: "link" }));
    await pass(0);
    expect(sent).toEqual(["link 0", "link 1", "link 2"]);
  });

  test("a further 429 lets out no second burst", async () => {
    const { call, meet429, sent } = open();
    await meet429(1);
    await pass(1_000);
    await meet429(1);
    times(10, (n) => call(`${n}`, { requester: `${n}` }));
    await pass(2_000);
    expect(sent).toHaveLength(1);
  });

  test("one owner's pause holds back no other's calls, in any process", async () => {
    const store = sharedStore();
    const [one, other] = [open(store), open(store)];
    await one.call("429", { owner: "account", waitUntilMs: 0 }, limited(40));
    for (const { call } of [one, other]) {
      expect([await call("a", { owner: "account" }), await call("a")]).toEqual([limited(40), ok("ok")]);
    }
  });

  test("a call that is overtaken is told as soon as it cannot be in time", async () => {
    const { call, meet429 } = open();
    await meet429(19);
    const read = call("read");
    times(20, (n) => call(`link ${n}`, { priority: "link", waitUntilMs: Number.POSITIVE_INFINITY }));
    expect(await read).toEqual(limited(21));
  });

  test.each([
    ["one requester", MAX_QUEUED_FOR_REQUESTER, () => "ana"],
    ["everyone", MAX_QUEUED, (n) => `${n}`],
  ])("the queue is bounded for %s, and a more urgent call still gets in", async (_name, bound, requesterOf) => {
    const { call, meet429, observer, sent } = open();
    await meet429(5);
    const patient = (n) => ({ requester: requesterOf(n), waitUntilMs: Number.POSITIVE_INFINITY });
    const waiting = times(bound, (n) => call(`${n}`, patient(n)));
    expect((await call("one more", patient(bound))).error.kind).toBe("rate_limited");
    call("publication", { ...patient(0), priority: "publication" });
    expect((await waiting.at(-1)).error.kind).toBe("rate_limited");
    expect(observer.slackLoad.mock.lastCall[0]).toMatchObject({ workspace: "T0ACME", method: METHOD, queued: bound });
    await pass(5_000);
    expect(sent[0]).toBe("publication");
  });

  test("a call whose caller has gone is never sent", async () => {
    const { call, meet429, sent } = open();
    await meet429(5);
    const caller = new AbortController();
    const waiting = call("a", { signal: caller.signal });
    await pass(1_000);
    caller.abort();
    expect([await waiting, await call("b", { signal: caller.signal })]).toEqual([
      unavailable("timeout"),
      unavailable("timeout"),
    ]);
    await pass(10_000);
    expect(sent).toEqual([]);
  });

  test("the pause ends although the wall clock is set back", async () => {
    const { call, meet429, sent } = open();
    await meet429(5);
    vi.setSystemTime(-3_600_000);
    call("a");
    await pass(5_000);
    expect(sent).toEqual(["a"]);
  });
});

describe("a lookup", () => {
  test.each([
    ["second", 2_900, 100],
    ["first", 1_600, 2_900],
  ])("that is slow is sent again, and the %s answer wins when it comes sooner", async (winner, firstMs, secondMs) => {
    const { call, sent } = open();
    const answer = call("a", {}, after(firstMs, ok("first")), after(1_500 + secondMs, ok("second")));
    await pass(5_000);
    expect([await answer, sent.length]).toEqual([ok(winner), 2]);
  });

  test("that hangs is given up when the caller's wait ends", async () => {
    const { call } = open();
    const never = new Promise(() => {});
    const answer = call("a", { waitUntilMs: performance.now() + 2_000 }, never, never);
    await pass(2_000);
    expect(await answer).toEqual(unavailable("timeout"));
  });

  test("that keeps failing is sent three times", async () => {
    const { call, sent } = open();
    const answer = call("a", {}, ...times(9, () => fail({ kind: "unavailable", cause: "server" })));
    await pass(5_000);
    expect([await answer, sent.length]).toEqual([unavailable("server"), 3]);
  });

  test.each([{ waitUntilMs: 0 }, { optional: true }])("with %o is sent once", async (urgency) => {
    const { call, sent } = open();
    const answer = call("a", urgency, after(2_000, unavailable("server")));
    await pass(5_000);
    expect([await answer, sent.length]).toEqual([unavailable("server"), 1]);
  });
});

describe("two processes on one store", () => {
  test("count each other's calls, once", async () => {
    const store = sharedStore();
    const [one, other] = [open(store), open(store)];
    await Promise.all([one.use(30), other.use(12)]);
    await pass(5_000);
    expect([one.pressure().used, other.pressure().used]).toEqual([42, 42]);
    await pass(60_000);
    expect(one.observer.slackLoad.mock.lastCall[0].used).toBe(0);
  });

  test("keep one pause and one pace between them", async () => {
    const store = sharedStore();
    const both = [open(store), open(store)];
    await Promise.all(both.map(({ use }) => use(30)));
    await pass(2_000);
    await both[0].meet429(10);
    await pass(1_000);
    both[1].sent.length = 0;
    for (const { call } of both)
      times(100, (n) => call(`${n}`, { requester: `${n}`, waitUntilMs: Number.POSITIVE_INFINITY }));
    await pass(8_900);
    expect(both.flatMap(({ sent }) => sent)).toEqual([]);
    await pass(60_000);
    // One minute at a pace of 54, after a burst of 7. Each process alone would send as many.
    const counts = both.map(({ sent }) => sent.length);
    expect(counts[0] + counts[1]).toBeGreaterThan(55);
    expect(counts[0] + counts[1]).toBeLessThan(75);
    expect(Math.min(...counts)).toBeGreaterThan(20);
  });

  test("a process that ends at once still leaves its count", async () => {
    const store = sharedStore();
    const { use, allowance } = open(store);
    await use(3);
    await allowance.close();
    expect(await store.slackUse("T0ACME", 0)).toEqual([{ method: METHOD, atMs: 0, calls: 3, limited: 0 }]);
  });
});

// The comparison of receipts with Slack, and its budget. new-audience.test.ts does the same against the sandbox.
import { describe, expect, test } from "vitest";
import { fail, ok, TOO_MUCH_TO_CHECK } from "../../src/domain/result.js";
import { createContext } from "../../src/gate/context.js";
import { RECHECK_BUDGET, Recheck } from "../../src/gate/publication/recheck.js";
import { digestsOf, extrasOf, nameDigestOf, stillStands } from "../../src/gate/publication/shown.js";
import { range } from "./reads.support.js";

const SOURCE = { id: "C1", name: "ops", private: false };
const STANDS = ok({ items: true, extras: true, name: true });
const CHANGED = ok({ items: false, extras: true, name: true });
const BUSY = fail({ kind: "rate_limited", retryAfterSeconds: 9 });
const OVER_BUDGET = fail(TOO_MUCH_TO_CHECK);

const message = (id, more = {}) => ({ id, digest: "same", sentAtMs: 1, reactions: [], ...more });
const quoted = (id, more = {}, source = SOURCE) => ({
  source,
  receipt: { id, source: source.id, kind: "thread", thread: id, items: { [id]: "same" }, ...more },
});
const threads = (length, prefix = "t") => range(length).map((n) => quoted(`${prefix}${n}`));

/** A Slack in which every message stands. `answer` may give something else for a thread, which takes `pages` calls. */
function standInSlack({ pages = 1, ...methods } = {}) {
  const state = { fetched: [], priorities: [], quotas: [], granted: Infinity, answer: (_thread) => undefined };
  const workspace = {
    id: "T1",
    withUrgency: ({ priority }) => state.priorities.push(priority) && workspace,
    async fetchAgain(_source, ids, thread, mayCall) {
      if (!range(pages).every(mayCall)) return OVER_BUDGET;
      state.fetched.push(thread ?? ids.join());
      return state.answer(thread) ?? ok(ids.map((id) => message(id)));
    },
    ...methods,
  };
  const takeQuota = async (asked) => state.quotas.push(asked) && { granted: state.granted, retryAfterSeconds: 9 };
  const context = createContext({ store: { takeQuota }, workspace, now: Date.now });
  const recheck = (urgency) => new Recheck({ ...context, urgency: { requester: "ANA", ...urgency } });
  const compare = async (quotations, on = recheck()) => [...(await on.compare(quotations)).values()];
  return Object.assign(state, { context, recheck, compare });
}

describe("what was shown", () => {
  const shown = (...messages) => ({ ...digestsOf(messages), ...extrasOf(messages) });
  const reacted = (count, people?, name = "eyes", id = "1") => message(id, { reactions: [{ name, count, people }] });

  test("is kept as digests, counts and ids, under keys that stored receipts rely on", () => {
    expect(shown(message("1"), message("2", { extrasDigest: "x" }))).toStrictEqual({ 1: "same", 2: "same", "2+": "x" });
    expect(JSON.stringify(extrasOf([reacted(2, ["A", "B"])]))).toMatch(/^\{"reaction [0-9a-f]{16}":"2 A B"\}$/);
    expect(Object.values(extrasOf([reacted(2)]))).toEqual(["2"]);
    expect([nameDigestOf({}), nameDigestOf(SOURCE)]).toEqual([{}, { name: expect.stringMatching(/^[0-9a-f]{64}$/) }]);
  });

  test.each([
    [true, "is as it was", [reacted(2, ["A", "B"])]],
    [true, "has gained someone", [reacted(3, ["C", "B", "A"])]],
    [false, "has lost someone, though another came", [reacted(2, ["A", "C"])]],
    [false, "has a lower count", [reacted(1, ["A", "B"])]],
    [false, "is gone", [message("1")]],
    [false, "is another emoji", [reacted(2, ["A", "B"], "tada")]],
    [false, "is on another message", [message("1"), reacted(2, ["A", "B"], "eyes", "2")]],
  ])("stands (%s) if a reaction %s", (stands, _name, now) => {
    expect(stillStands(shown(reacted(2, ["A", "B"])), shown(...now))).toBe(stands);
  });
});

test("text, extras and the conversation's name are each compared on their own", async () => {
  const compared = await standInSlack().compare([
    quoted("a", { extras: nameDigestOf(SOURCE) }),
    quoted("b", { items: { b: "edited" } }),
    quoted("c", { extras: { "c+": "gone" } }),
    quoted("d", { extras: nameDigestOf({ name: "layoffs" }) }),
  ]);
  const but = (change) => ok({ ...STANDS.value, ...change });
  expect(compared).toEqual([STANDS, CHANGED, but({ extras: false }), but({ name: false })]);
});

test("one fetch serves a thread or a stretch of history for the whole check, and a listing needs none", async () => {
  const { compare, recheck, fetched } = standInSlack();
  const history = (id, ts, digest = "same") =>
    quoted(id, { kind: "history", thread: undefined, items: { [ts]: digest } });
  const quotations = [
    ...[quoted("a"), quoted("reply", { thread: "a" }), quoted("listing", { kind: "listing", items: {} })],
    ...[history("h1", "1.1"), history("h2", "2.2"), history("h3", "1.1", "edited")],
  ];
  const check = recheck();
  for (const _ of range(2)) expect(await compare(quotations, check)).toEqual([...Array(5).fill(STANDS), CHANGED]);
  expect(fetched).toEqual(["a", "1.1", "2.2"]);
});

test.each([
  ["not_found", CHANGED],
  ["unreadable", CHANGED],
  ["no_access", fail({ kind: "no_access" })],
])("a fetch that ends in %s is final, and holds up no other", async (kind, comparison) => {
  const slack = standInSlack();
  slack.answer = (thread) => (thread === "t0" ? fail({ kind }) : undefined);
  expect(await slack.compare(threads(20))).toEqual([comparison, ...Array(19).fill(STANDS)]);
});

test("the fetches of a check go at the pace of reads, or of the background if the run is there", () => {
  const { recheck, priorities } = standInSlack();
  for (const priority of ["publication", "background"]) recheck({ priority });
  expect(priorities).toEqual(["read", "background"]);
});

test("a file is downloaded only if its content was shown, once for each version", async () => {
  const loads = [];
  const load = async (id) => loads.push(id) && (id === "F0BROKEN" ? BUSY : ok({ digest: "v2" }));
  const openFile = async (_source, id) =>
    id === "F0HIDDEN" ? fail({ kind: "no_access" }) : ok({ infoDigests: ["info", "older"], load: () => load(id) });
  const file = ([id, digest], n) =>
    quoted(`r${n}`, { kind: "file", thread: undefined, items: { [id]: digest }, extras: { [`${id}+`]: "info" } });
  const versions = ["F1 older", "F1 v1", "F1 v2", "F1 v2", "F0HIDDEN v1", "F0BROKEN v1"].map((each) => each.split(" "));
  const compared = await standInSlack({ openFile }).compare(versions.map(file));
  expect(compared).toEqual([STANDS, CHANGED, STANDS, STANDS, fail({ kind: "no_access" }), BUSY]);
  expect(loads).toEqual(["F1", "F1", "F0BROKEN"]);
});

describe("the budget", () => {
  test("is spent to its last call, and a check that would pass it fetches nothing", async () => {
    const { compare, fetched } = standInSlack();
    expect(await compare(threads(RECHECK_BUDGET + 1))).toEqual(Array(RECHECK_BUDGET + 1).fill(OVER_BUDGET));
    expect(fetched).toEqual([]);
    expect(await compare(threads(RECHECK_BUDGET))).toEqual(Array(RECHECK_BUDGET).fill(STANDS));
  });

  test("of a minute is shared by the workspace's large checks, which pay only for what they have yet to fetch", async () => {
    const slack = standInSlack();
    slack.granted = 3;
    expect(await slack.compare(threads(12))).toEqual([...Array(3).fill(STANDS), ...Array(9).fill(BUSY)]);
    expect(await slack.compare(threads(12))).toEqual([...Array(6).fill(STANDS), ...Array(6).fill(BUSY)]);
    expect(await slack.compare(threads(8, "small"))).toEqual(Array(8).fill(STANDS));
    expect(slack.quotas).toMatchObject([12, 9].map((wanted) => ({ bucket: "T1:rechecks", wanted, perMinute: 40 })));
  });

  test("counts every page, and pins too", async () => {
    const pins = quoted("p", { kind: "pins" });
    const compared = (pages) =>
      standInSlack({ pages, fetchPins: async () => ok({ messages: [message("p")] }) }).compare([quoted("a"), pins]);
    expect(await compared(RECHECK_BUDGET - 1)).toEqual([STANDS, STANDS]);
    expect(await compared(RECHECK_BUDGET)).toEqual([STANDS, OVER_BUDGET]);
  });
});

describe("a check that is cut short", () => {
  /** Of the threads `t0` and `t1`, the first has been fetched. */
  async function cutShort() {
    const slack = standInSlack();
    slack.answer = (thread) => (thread === "t1" ? BUSY : undefined);
    expect(await slack.compare(threads(2))).toEqual([STANDS, BUSY]);
    slack.answer = () => undefined;
    slack.fetched.length = 0;
    return slack;
  }

  test("starts no further fetch", async () => {
    const slack = standInSlack();
    slack.answer = () => BUSY;
    expect([await slack.compare(threads(20)), slack.fetched.length]).toEqual([Array(20).fill(BUSY), 8]);
  });

  test("goes on where it stopped, and once it has ended nothing of it is kept", async () => {
    const { compare, fetched, context } = await cutShort();
    for (const _ of range(2)) expect(await compare(threads(2))).toEqual([STANDS, STANDS]);
    expect(fetched).toEqual(["t1", "t0", "t1"]);
    expect([context.checkProgress.size, context.checkCalls.size]).toEqual([0, 0]);
  });

  test.each([
    ["another requester", "BEN", quoted("t0")],
    ["another receipt", "ANA", quoted("other", { thread: "t0" })],
    ["a source that has changed its privacy", "ANA", quoted("t0", {}, { ...SOURCE, private: true })],
    ["a source that has gained a company", "ANA", quoted("t0", {}, { ...SOURCE, sharedWith: ["T2"] })],
  ])("keeps nothing for %s", async (_name, requester, quotation) => {
    const { compare, recheck, fetched } = await cutShort();
    await compare([quotation], recheck({ requester }));
    expect(fetched).toEqual(["t0"]);
  });

  test("does not keep a digest for longer by being cut short again", async () => {
    const slack = await cutShort();
    const { checkProgress } = slack.context;
    const [[key, digests]] = checkProgress.entries();
    checkProgress.set(key, digests, { ttl: 60_000 });
    slack.answer = () => BUSY;
    await slack.compare(threads(2));
    expect(checkProgress.getRemainingTTL(key)).toBeLessThan(61_000);
  });

  test("ends once Slack has answered a whole budget of its tries, which holds up no other check", async () => {
    // Slack answers four pages of each try, and not the fifth. An earlier fetch of the same call does not count.
    const slack = standInSlack({ pages: 5 });
    slack.answer = (thread) => (thread === "slow" ? BUSY : undefined);
    const slow = [quoted("slow")];
    async function attempt(quotations = slow, urgency = {}) {
      const check = slack.recheck(urgency);
      await slack.compare([quoted("earlier")], check);
      return slack.compare(quotations, check);
    }
    for (const _ of range(RECHECK_BUDGET / 4)) expect(await attempt()).toEqual([BUSY]);
    expect(await attempt()).toEqual([OVER_BUDGET]);
    expect([await attempt(slow, { requester: "BEN" }), await attempt([quoted("a")])]).toEqual([[BUSY], [STANDS]]);
  });
});

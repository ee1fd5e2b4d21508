// The steps of check_sources and check_publication, with a stand-in judge and store whose answers a test can choose.
import { describe, expect, test, vi } from "vitest";
import { fail, ok, TOO_MUCH_TO_CHECK } from "../../src/domain/result.js";
import { checkPublication, checkSources } from "../../src/gate/publication/checks.js";
import { refuseUnaidedRun, SavedSources } from "../../src/gate/publication/saved-sources.js";
import { nameDigestOf } from "../../src/gate/publication/shown.js";
import { allowed, LATER, NO, standInCall } from "./call.support.js";
import { range } from "./reads.support.js";

const PUBLIC = { kind: "channel", private: false, shared: false };
const PRIVATE = { ...PUBLIC, private: true };
const BUSY = fail({ kind: "rate_limited", retryAfterSeconds: 9 });
const RETRY = { allowed: false, advice: "retry", retryAfterSeconds: 9 };
const AFRESH = { allowed: false, advice: "new_task" };

const marker = (source, seenAs = "quoted", requester = "ANA", traits = PUBLIC) => ({
  source,
  traits,
  sightings: [{ source, seenAs, requester, traits }],
});
const receipt = (source, more = {}) => ({
  id: `r${source}`,
  source,
  kind: "thread",
  thread: "1",
  items: { 1: "same" },
  requester: "ANA",
  traits: PUBLIC,
  ...more,
});

/** A task with these markers and receipts. Each source is allowed, and its message stands, unless a test says otherwise. */
function task(markers, receipts = [], run = {}) {
  const setting = standInCall(run);
  const { call, store } = setting;
  Object.assign(store, {
    markers: async () => markers,
    receipts: vi.fn(async (_run, source?) => receipts.filter((each) => !source || each.source === source)),
    sourcesOfFiles: vi.fn(async () => new Set(["C1"])),
    taskStatus: async () => ({ known: false }),
    knowTask: vi.fn(),
  });
  const fetch = vi.fn(async () => ok([{ id: "1", digest: "same", reactions: [] }]));
  const decide = vi.fn(call.judge.decide);
  call.context.workspace.fetchAgain = fetch;
  call.judge.decide = decide;
  const rows = async () => (await setting.record()).audit.map(({ source, rule }) => `${source ?? "-"} ${rule}`);
  const judge = async (action = "publish", to?) => (await SavedSources.of(call)).judge(action, to);
  return { ...setting, fetch, decide, rows, judge };
}

describe("judging what a task has seen", () => {
  test("asks about each source as it was seen, with its files, for the given destinations", async () => {
    const { call, decide, store } = task([marker("C1", "quoted", "ANA", PRIVATE), marker("C2", "origin")]);
    const saved = await SavedSources.of(call);
    for (const _ of range(2)) expect((await saved.judge("share", ["C9"])).refusal).toBeUndefined();
    const asked = { action: "share", destinations: ["C9"] };
    expect(decide.mock.calls.flat().slice(0, 2)).toEqual([
      { ...asked, source: "C1", recorded: PRIVATE, holdsFile: true },
      { ...asked, source: "C2", recorded: PUBLIC, holdsFile: false },
    ]);
    // Each is loaded once, and the receipts only of C1, which has opened up.
    expect([store.sourcesOfFiles.mock.calls.length, store.receipts.mock.calls]).toEqual([1, [[call.run, "C1"]]]);
  });

  test("a task has read if any sighting of any source is a read", async () => {
    const both = { ...marker("C2"), sightings: [{ seenAs: "origin" }, { seenAs: "unquoted" }] };
    const hasRead = async (...more) => (await SavedSources.of(task([marker("C1", "origin"), ...more]).call)).hasRead;
    expect([await hasRead(), await hasRead(both)]).toEqual([false, true]);
  });

  test.each([
    ["origin-only", "publish", ["D1"], {}],
    ["origin-only", "publish", ["direct"], { turn: {} }],
    ["direct", "publish", ["direct"], {}],
    ["direct", "publish", ["C9"], { turn: {} }],
    ["direct", "remember", ["D1"], {}],
    ["direct", "share", ["D1"], {}],
  ])("a DM that is the only source is decided by %s, to %s to %j in a run with %j", async (rule, action, to, run) => {
    const { judge } = task([marker("D1", "origin")], [], { origin: "D1", ...run });
    expect((await judge(action, to)).decisions.get("D1").rule).toBe(rule);
  });

  test("a task without sources is allowed by one decision, which a share does not take", async () => {
    expect([...(await task([]).judge("remember")).decisions]).toEqual([
      [undefined, { allow: true, rule: "no-sources" }],
    ]);
    expect((await task([]).judge("share")).decisions.size).toBe(0);
  });

  test.each([
    ["origin-only", "source-unseen", "C0HERE"],
    ["source-unseen", "source-unseen", "C9"],
    ["not-in-source", "not-in-source", "C0HERE"],
  ])("an origin that was always hidden gets %s when the judge says %s for %s", async (rule, judged, to) => {
    const { judge, decide } = task([marker("C0HERE", "hidden-origin"), marker("C2")]);
    decide.mockResolvedValueOnce({ allow: false, rule: judged });
    const { decisions, permissions } = await judge("publish", [to]);
    expect([decisions.get("C0HERE").rule, [...permissions.keys()]]).toEqual([rule, ["C2"]]);
  });

  test("a hidden origin is audited beside the other sources", async () => {
    const { call, decide, rows } = task([marker("C0HERE", "hidden-origin"), marker("C2")]);
    decide.mockResolvedValueOnce({ allow: false, rule: "source-unseen" });
    await checkPublication(call, undefined, { destination: "C0HERE" });
    expect(await rows()).toEqual(["C0HERE origin-only", "C2 direct"]);
  });

  test("at most 20 rows are audited: refusals, then private sources, in the task's own order", async () => {
    const { call, decide, rows } = task(range(23).map((n) => marker(`C${n}`)));
    decide.mockImplementation(async ({ source }) =>
      source === "C22" ? NO : allowed(source, { private: source === "C21" }),
    );
    const saved = await SavedSources.of(call);
    const verdict = await saved.judge("publish");
    saved.audit(verdict);
    saved.audit(verdict, "refusals");
    const refusal = "C22 not-in-source";
    expect(await rows()).toEqual([...[...range(18), 21].map((n) => `C${n} direct`), refusal, refusal]);
  });

  test("a run that writes unaided is refused under the source that may not go there", async () => {
    const { call, decide } = task([marker("C1"), marker("C2")], [], { destinations: ["internal"] });
    expect(await refuseUnaidedRun(call)).toBeUndefined();
    decide.mockImplementation(async ({ source }) => (source === "C2" ? NO : allowed(source)));
    expect(await refuseUnaidedRun(call)).toEqual({ ...NO, source: "C2" });
    expect(decide.mock.lastCall).toMatchObject([{ action: "publish", destinations: ["internal"] }]);
    expect(await refuseUnaidedRun({ ...call, run: { ...call.run, destinations: [] } })).toBeUndefined();
  });
});

describe("a new audience", () => {
  const bens = (more = {}) => task([marker("C1", "quoted", "BEN")], [receipt("C1", { requester: "BEN", ...more })]);
  /** C1 was private when Ana read it. It is public now, and the answer goes both to her and to the channel. */
  function openedUp(seenAs, more = {}) {
    const setting = task([marker("C1", seenAs, "ANA", PRIVATE)], [receipt("C1", { traits: PRIVATE, ...more })]);
    const [toAna] = allowed("C1").routes;
    setting.decide.mockResolvedValue({
      ...allowed("C1"),
      routes: [toAna, { ...toAna, allowedBy: ["same-conversation"] }],
    });
    return setting;
  }

  test.each([
    [undefined, undefined],
    ["changed-since-read", ok([])],
    ["changed-since-read", fail({ kind: "no_access" })],
    ["too-much-to-check", fail(TOO_MUCH_TO_CHECK)],
    ["rate-limited", BUSY],
  ])("is refused by %s when Slack gives %j, and is recorded as checked only if it passes", async (rule, now) => {
    const { judge, fetch, record } = bens();
    if (now) fetch.mockResolvedValue(now);
    expect((await judge()).refusal?.rule).toBe(rule);
    expect((await record()).markers).toMatchObject(rule ? [] : [{ seenAs: "rechecked", upTo: "rC1" }]);
  });

  test("never gets extras that have changed, and gets a former name only if it is another requester", async () => {
    const [renamed, changed] = [{ extras: nameDigestOf({ name: "layoffs" }) }, { extras: { "1+": "gone" } }];
    const tasks = [bens(renamed), bens(changed), openedUp("quoted", renamed), openedUp("quoted")];
    const verdicts = await Promise.all(tasks.map(({ judge }) => judge()));
    expect(verdicts.map(({ refusal }) => refusal?.rule)).toEqual([
      undefined,
      "changed-since-read",
      "opened-up",
      undefined,
    ]);
  });

  test("on any one route has its receipts checked", async () => {
    const { judge, decide, fetch } = bens();
    const [toAna] = allowed("C1").routes;
    decide.mockResolvedValue({ ...allowed("C1"), routes: [toAna, { ...toAna, requester: { id: "BEN" } }] });
    fetch.mockResolvedValue(ok([]));
    expect((await judge()).refusal.rule).toBe("changed-since-read");
  });

  test("on any one route gets nothing that has no receipt", async () => {
    expect((await openedUp("unquoted").judge()).refusal.rule).toBe("opened-up");
  });

  test("is looked for again when facts have aged, with the receipts loaded once", async () => {
    const { call, judge, store, decide } = openedUp("quoted");
    const [toAna] = allowed("C1").routes;
    const opened = await decide();
    decide.mockResolvedValue({ ...opened, routes: [toAna] });
    call.judge.confirm = vi.fn(call.judge.confirm).mockResolvedValueOnce([opened]);
    call.context.workspace.fetchAgain = async () => ok([]);
    expect([(await judge()).refusal.rule, store.receipts.mock.calls.length]).toEqual(["opened-up", 1]);
  });
});

describe("check_sources", () => {
  const statuses = ({ receipts }) => receipts.map(({ status }) => status).join();
  const read = () => task([marker("C1"), marker("C2")], [receipt("C1"), receipt("C2")]);

  test.each([
    [{ allowed: true }, "changed", ok([]), {}],
    [{ allowed: true }, "revoked", fail(TOO_MUCH_TO_CHECK), {}],
    [{ allowed: true }, "revoked", fail({ kind: "no_access" }), {}],
    [AFRESH, "revoked", fail({ kind: "no_access" }), { private: true }],
    [RETRY, "revoked", BUSY, {}],
  ])("says %j and %s when Slack gives %j for a source with %j", async (result, status, now, traits) => {
    const { call, fetch, decide, rows } = read();
    decide.mockImplementation(async ({ source }) => allowed(source, traits));
    fetch.mockResolvedValueOnce(now);
    const checked = await checkSources(call, undefined, true);
    expect([checked, statuses(checked)]).toMatchObject([{ ...result, unchanged: false }, `${status},valid`]);
    expect(await rows()).toHaveLength(result.allowed ? 2 : 3);
  });

  test("judges a memory once without content, and again after fetching it", async () => {
    for (const content of [false, true]) {
      const { call, fetch, decide } = read();
      expect(await checkSources(call, undefined, content)).toMatchObject({ allowed: true, unchanged: true });
      expect(decide.mock.calls.map(([{ action }]) => action)).toEqual(Array(content ? 4 : 2).fill("remember"));
      expect(fetch).toHaveBeenCalledTimes(content ? 2 : 0);
    }
  });

  test("revokes the receipts of a refused source, with or without content", async () => {
    for (const content of [false, true]) {
      const { call, decide } = read();
      decide.mockImplementation(async ({ source }) => (source === "C1" ? NO : allowed(source)));
      expect(statuses(await checkSources(call, undefined, content))).toBe("revoked,valid");
    }
  });

  test("does not count a source that was allowed only after the fetches", async () => {
    const { call, decide } = read();
    decide.mockResolvedValueOnce(LATER);
    expect(statuses(await checkSources(call, undefined, true))).toBe("revoked,valid");
  });

  test("gives a refusal's own advice before that of a failed fetch", async () => {
    const { call, decide, fetch } = read();
    const isRefused = ({ source, destinations, action }) => source === "C1" && (!destinations || action !== "remember");
    decide.mockImplementation(async (asked) => (isRefused(asked) ? NO : allowed(asked.source)));
    fetch.mockResolvedValue(BUSY);
    expect(await checkSources(call, undefined, true)).toMatchObject({ allowed: false, advice: "answer_privately" });
  });

  test("asks nothing of Slack for a run that is stopped, and never calls it unchanged", async () => {
    const { call, decide, rows } = task([marker("C1")]);
    expect(await checkSources(call, NO, true)).toEqual({ ...AFRESH, unchanged: false, receipts: [] });
    expect([decide.mock.calls, await rows()]).toEqual([[], ["C1 not-in-source"]]);
  });

  test.each([
    ["new_task", [], []],
    ["retry", [], [receipt("C1")]],
    [undefined, [marker("C1")], []],
  ])("advises %s for a task that has only the markers %j and the receipts %j", async (advice, markers, receipts) => {
    expect((await checkSources(task(markers, receipts).call, undefined, false)).advice).toBe(advice);
  });
});

describe("check_publication", () => {
  const check = ({ call }, stopped?) => checkPublication(call, stopped, { destination: "C0HERE" });

  test.each([
    [1, "origin", allowed("C1")],
    [0, "origin", NO],
    [0, "quoted", allowed("C1")],
  ])(
    "notes the task as known %i times, when its source was seen as %s and is judged %j",
    async (times, seenAs, judged) => {
      const setting = task([marker("C1", seenAs)]);
      setting.decide.mockResolvedValue(judged);
      await check(setting);
      expect(setting.store.knowTask).toHaveBeenCalledTimes(times);
    },
  );

  test.each([
    [RETRY, LATER, ["undefined"]],
    [AFRESH, NO, ["undefined", "direct"]],
  ])("says %j on %j, having asked about a private answer only after a final refusal", async (result, judged, asked) => {
    const setting = task([marker("C1")]);
    setting.decide.mockResolvedValue(judged);
    expect(await check(setting)).toEqual(result);
    const told = setting.decide.mock.calls.map(([{ action, destinations }]) => `${action} ${destinations}`);
    expect(told).toEqual(asked.map((to) => `publish ${to}`));
  });

  test("never advises a private answer for a run that is stopped", async () => {
    expect(await check(task([marker("C1")]), NO)).toEqual(AFRESH);
  });
});

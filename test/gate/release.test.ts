// The last steps of a call, one at a time. Here the judge and the store are stand-ins, so each can change its answer
// at an exact moment. boundary.test.ts and faults.test.ts go through a whole server.
import { describe, expect, test } from "vitest";
import { failed, refused, retryLater } from "../../src/domain/failure.js";
import { ok } from "../../src/domain/result.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { Zone } from "../../src/domain/zone.js";
import { Boundary } from "../../src/gate/access/boundary.js";
import { compose, release } from "../../src/gate/access/release.js";
import { nameDigestOf } from "../../src/gate/publication/shown.js";
import { decideSteadily } from "../../src/gate/runs/decide-steadily.js";
import { finishCall } from "../../src/gate/runs/finish.js";
import { ours, quoted } from "../../src/quote/words.js";
import { allowed, LATER, NO, RUN, STATE, standInCall } from "./call.support.js";

const message = (id) => ({ id, digest: `of ${id}`, author: {}, files: [{}], reactions: [{ name: "eyes", count: 1 }] });
const thread = (messages, more = {}) => ({ kind: "thread", thread: "1", messages, ...more });
const PROFILE = { kind: "listing", items: { U1: "digest" } };

/** A call that has made these fetches from C1, C2 and so on. */
function reading(...fetchesBySource) {
  const setting = standInCall();
  const { call } = setting;
  const all = fetchesBySource.map((fetches, at) => {
    const messages = fetches.flatMap((fetch) => fetch.messages ?? []);
    return { call, permission: allowed(`C${at + 1}`), fetches, messages };
  });
  return { ...setting, reads: { call, all, boundary: new Boundary(), hasLostSource: false } };
}

describe("composing", () => {
  const composed = (answer, given = {}, { reads } = reading()) =>
    compose(reads, given, async (handed) => ok({ header: [], body: [], ...answer(handed) }));

  test("puts each part in its place, drops empty ones, and says a note once", async () => {
    const [empty, note] = [ours(""), ours("Note.")];
    const answer = { header: [ours("A"), false, empty, ours("B")], body: [empty, quoted("Hi", [])] };
    const { value } = await composed(() => ({ ...answer, notes: [note, undefined, note] }));
    expect(value.text).toMatch(/^A · B\nQuoted from Slack: [^\n]*\n\[quote \d+\]\nHi\n\[\/quote \d+\]\nNote\.$/);
    expect(value.images).toBeUndefined();
    expect((await composed(() => answer)).value.text).toMatch(/\[\/quote \d+\]$/);
  });

  test("names the zone and the image that the gate handed out", async () => {
    const image = { mimeType: "image/png", bytes: Buffer.from("PNG") };
    const given = { zone: new Zone("UTC"), image: { content: { kind: "image", ...image } } };
    const { value } = await composed((handed) => handed, given);
    expect([value.text, value.images]).toEqual([expect.stringMatching(/from Slack: .* Times are UTC/), [image]]);
  });

  test("passes on a failure of the gate's with its wait, and nothing else of it", async () => {
    for (const failure of [refused(), retryLater(7)]) {
      const given = { ...failure, error: { ...failure.error, fault: { kind: "unavailable" } } };
      expect(await compose(reading().reads, given, async (handed) => handed)).toStrictEqual(failure);
    }
  });

  test("takes neither a look-alike nor another value of the gate's for a failure", async () => {
    for (const errorOf of [() => refused().error, ({ other }) => other]) {
      const tool = async (handed) => ({ ok: false, error: errorOf(handed) });
      await expect(compose(reading().reads, { other: {} }, tool)).rejects.toThrow("A tool made up a failure.");
    }
  });

  const shown = { ...message("1"), previews: [{}] };
  const given = { shown, own: {}, text: { content: { kind: "text" } } };
  const mixed = (part) => () => ({ body: [quoted("a", [given.own]), quoted("b", [given.own, part])] });

  test.each([
    ["did not hand it", mixed({})],
    ...[shown.author, ...shown.files, ...shown.reactions, ...shown.previews].map((part) => [
      "did not hand it",
      mixed(part),
    ]),
    ["outside the fence", () => ({ header: [ours("a"), quoted("b", [])] })],
    ["outside the fence", () => ({ notes: [quoted("b", [])] })],
    ["made up a zone", ({ own }) => ({ zone: own })],
    ["made up an image", () => ({ image: { content: { kind: "image" } } })],
    ["made up an image", ({ text }) => ({ image: text })],
  ])("throws, and says %j, for misuse %#", async (words, answer) => {
    await expect(composed(answer, given, reading([thread([shown])]))).rejects.toThrow(words);
    expect((await composed(mixed(shown), given, reading([thread([shown])]))).ok).toBe(true);
  });
});

describe("releasing", () => {
  const [one, two] = [message("1"), message("2")];
  const block = (...messages) => ok({ text: "https://a.example/x", messages: new Map(messages), maskedSecrets: 2 });

  test("a receipt covers what the block shows and no more, and the block's links become known", async () => {
    const { reads, record } = reading([thread([one, two], { permalink: "channel" }), thread([two])]);
    reads.all[0].grant = { conversation: "C1", thread: "1" };
    const result = block([one, undefined]);
    const { value } = await release(reads, result);
    const { receipts, audit, grants, urlHashes } = await record();
    expect(value).toEqual({ block: result.value, receipts: receipts.map(({ id }) => id) });
    expect(receipts.map(({ permalink, items }) => [permalink, items])).toEqual([["channel", { 1: "of 1" }]]);
    expect(Object.keys(receipts[0].extras)).toEqual(["name", expect.stringMatching(/^reaction /)]);
    expect([audit, grants, urlHashes.length]).toMatchObject([[{ maskedSecrets: 2 }], [reads.all[0].grant], 1]);
  });

  test("a receipt cites a message's own link, if its fetch has a link at all", async () => {
    const { reads, record } = reading([thread([one], { permalink: "channel" }), thread([one])]);
    await release(reads, block([one, "own"]));
    const { receipts, grants } = await record();
    expect([receipts.map(({ permalink }) => permalink), grants]).toEqual([["own", undefined], []]);
  });

  test("a fetch without messages keeps its own digests, beside the source's name", async () => {
    const { reads, record } = reading([{ ...PROFILE, extras: { "U1+": "x" } }]);
    await release(reads, block());
    expect((await record()).receipts).toMatchObject([
      { ...PROFILE, extras: { "U1+": "x", ...nameDigestOf({ name: "C1" }) } },
    ]);
  });

  test.each([
    ["messages", [thread([one])], "quoted", ["thread"]],
    ["messages and a listing", [thread([one]), PROFILE], "unquoted", ["thread", "listing"]],
    ["none of what it fetched", [thread([two])], "unquoted", ["listing"]],
    ["nothing, having fetched nothing", [], "unquoted", []],
  ])("a source of which a block shows %s is marked and audited", async (_name, fetches, seenAs, kinds) => {
    const { reads, record, call } = reading(fetches);
    await release(reads, block([one, undefined]));
    const { markers, receipts, audit } = await record();
    expect([markers, receipts]).toMatchObject([[{ source: "C1", seenAs }], kinds.map((kind) => ({ kind }))]);
    expect([audit.length, call.ledger.released]).toEqual([kinds.length || 1, [allowed("C1")]]);
  });

  test("a failure that tells something of a source marks it, and has no receipt", async () => {
    const { reads, record } = reading([thread([one])]);
    const failure = failed("not_found", "There is no such message.");
    expect(await release(reads, failure)).toBe(failure);
    expect(await record()).toMatchObject({
      markers: [{ seenAs: "unquoted" }],
      receipts: [],
      audit: [{ source: "C1" }],
    });
  });

  test.each(["refused", "out_of_scope", "missing_scope", "retry_later", "run_ended"])(
    "%s marks only the sources whose content the tool was handed",
    async (code) => {
      const { reads, record } = reading([thread([two]), thread([two, one])], [thread([two])], [PROFILE], []);
      await reads.boundary.run(one, async () => {});
      const failure = failed(code, "No.");
      expect(await release(reads, failure)).toBe(failure);
      const markers = ["C1", "C3"].map((source) => ({ source, seenAs: "unquoted" }));
      expect(await record()).toMatchObject({ markers, audit: [] });
    },
  );

  test.each([
    ["refused", true, [NO]],
    ["retry_later", false, [LATER]],
    ["refused", true, [NO, LATER]],
  ])("everything is withheld as %s if a source is no longer allowed (lost: %s)", async (code, isLost, lost) => {
    const { reads, record, call } = reading([thread([one])], ...lost.map(() => []));
    call.judge.confirm = async ([first]) => [first, ...lost];
    expect([(await release(reads, block([one, undefined]))).error.code, reads.hasLostSource]).toEqual([code, isLost]);
    const audit = lost.map(({ rule }, at) => ({ source: `C${at + 2}`, rule }));
    expect(await record()).toMatchObject({ markers: [], receipts: [], urlHashes: [], audit });
  });

  test.each([
    ["list", "not-invited", "changed-meanwhile"],
    ["read", "not-invited", "not-invited"],
    ["list", "not-in-source", "not-in-source"],
  ])("a source that was allowed to %s, and is now %s, is withheld as %s", async (action, rule, withheldAs) => {
    const { reads, record, call } = reading([]);
    reads.all[0].permission.request = { action };
    call.judge.confirm = async () => [{ allow: false, rule }];
    await release(reads, block());
    expect((await record()).audit).toMatchObject([{ rule: withheldAs }]);
  });

  test("a source is marked as it is when it is confirmed", async () => {
    const { reads, record, call } = reading([]);
    call.judge.confirm = async () => [allowed("C1", { private: true })];
    await release(reads, block());
    expect((await record()).markers).toMatchObject([{ traits: { private: true } }]);
  });
});

describe("finishing", () => {
  const ANSWER = ok("The answer.");
  const origin = allowed(RUN.origin).source;

  test.each([
    [true, "is a source", {}, {}],
    [false, "is no source", { originIsSource: false }, {}],
    [false, "was not looked up", { origin: "C0OTHER" }, {}],
    [false, "belongs to a run that has ended", {}, { runRevoked: true }],
  ])("marks (%s) an origin that %s, and notes every channel that was seen", async (isMarked, _name, run, state) => {
    const { call, written, noted } = standInCall(run, state);
    call.rules = { ...DEFAULT_RULES, confine: [origin.id] };
    call.judge.facts.seen.set(origin.id, origin);
    call.stoppedMeanwhile = async () => NO;
    expect(await finishCall(call, ANSWER)).toBe(ANSWER);
    const marker = { source: origin.id, seenAs: "origin", traits: { private: true } };
    expect([written.markers, noted]).toMatchObject([isMarked ? [marker] : [], [[origin], [origin]]]);
  });

  test.each([
    [undefined, undefined, allowed("C2")],
    [NO.rule, NO, allowed("C2")],
    ["changed-meanwhile", undefined, allowed("C2", { private: true })],
    ["changed-meanwhile", undefined, allowed("C2", { shared: true })],
    ["changed-meanwhile", undefined, NO],
    [LATER.rule, undefined, LATER],
  ])("keeps a result back by the rule %s, when the run's refusal is %j and a source is %j", async (rule, stop, now) => {
    const { call, written } = standInCall();
    call.ledger.released.push(allowed("C1"), allowed("C2"));
    call.ledger.mark(origin, "quoted");
    // The marker must be on disk before the run is read again.
    call.stoppedMeanwhile = async () => (written.markers.length === 1 ? stop : LATER);
    call.judge.confirm = async ([first]) => [first, now];
    expect((await finishCall(call, ANSWER)).ok).toBe(rule === undefined);
    expect(written.audit.map((row) => row.rule)).toEqual(rule ? [rule] : []);
  });
});

describe("a check is run again while the rules change under it", () => {
  test.each([
    [0, {}, [undefined]],
    [1, {}, [undefined, undefined]],
    [9, {}, [undefined, undefined, "changed-meanwhile"]],
    [9, { disabled: true }, ["disabled"]],
  ])("with %i changes and the switches %j, its tries are stopped by %j", async (changes, switches, stops) => {
    const { context } = standInCall().call;
    const told = [];
    context.store.runById = async () => ({ ...STATE, ...switches, rulesVersion: Math.min(told.length, changes) });
    const decided = await decideSteadily(context, await context.store.runById(), {}, async (_call, stopped) =>
      told.push(stopped?.rule),
    );
    expect([told, decided.result]).toEqual([stops, stops.length]);
  });

  test("and allows nothing if the run has gone from the store meanwhile", async () => {
    const { context } = standInCall().call;
    context.store.runById = async () => undefined;
    const decided = await decideSteadily(context, STATE, {}, async (_call, stopped) => stopped?.rule);
    expect(decided.result).toBe("changed-meanwhile");
  });
});

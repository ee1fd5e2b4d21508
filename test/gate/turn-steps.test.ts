// Steps of finishing and sharing a turn that turn.test.ts and turn-share.test.ts cannot reach from outside.
import { expect, test, vi } from "vitest";
import { sha256 } from "../../src/domain/hash.js";
import { fail, ok } from "../../src/domain/result.js";
import { checkPiece } from "../../src/gate/publication/checks.js";
import { finishTurn } from "../../src/gate/turn/finish.js";
import { describeAudience, judgeShare, notShared, shareAnswer } from "../../src/gate/turn/share.js";
import * as tokens from "../../src/gate/turn/tokens.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { RUN, STATE, standInCall } from "./call.support.js";
import { managed, shown, turns } from "./turn.support.js";

const HOUR_MS = 3_600_000;
const PRIVATELY = { text: SAMPLE.secret.link, private_answers: true };
const hashOf = (...parts) => sha256(JSON.stringify(parts));

/** A call on a task that has seen nothing, with a store that keeps tokens. */
function idle(run = {}, state = {}) {
  const { call, store, record } = standInCall(run, state);
  const kept = new Map();
  Object.assign(store, {
    runById: async () => call.state,
    setExpiry: async () => {},
    markers: async () => [],
    receiptCount: async () => 0,
    knownUrls: async () => new Set(),
    keepToken: async (hash, ...rest) => !kept.has(hash) && Boolean(kept.set(hash, rest)),
    findToken: async (hash) => kept.get(hash)?.[0],
  });
  return { call, context: call.context, kept, record };
}

test("a memory is stored under a hash of what it is bound to, which later releases must still find", async () => {
  const { context, kept } = idle();
  const [shared, direct] = [
    await tokens.newMemory(context, RUN),
    await tokens.newMemory(context, { ...RUN, origin: "direct" }),
  ];
  expect([...kept.keys()]).toEqual([
    hashOf("memory", shared, "T1", "C0HERE", false),
    hashOf("memory", direct, "T1", "direct", "ANA"),
  ]);
  expect(await tokens.taskOfMemory(context, shared, { ...RUN, requester: "BEN" })).toBe("t");
});

test("a share is offered for an hour and used once, and the note of its use outlives the offer", async () => {
  const { context, kept } = idle();
  const offer = { private: true, guests: [], named: [] };
  const share = await tokens.newShare(context, RUN, "Text", offer);
  expect(share).toMatch(/^rgs_[\w-]{43}\.run_1$/);
  expect(await tokens.offerOf(context, { ...RUN, share, text: "Text" })).toBe(offer);
  const used = [];
  for (const step of [tokens.wasShared, tokens.useShare, tokens.wasShared, tokens.useShare])
    used.push(await step(context, RUN));
  expect(used).toEqual([false, true, true, false]);
  expect([...kept]).toEqual([
    [hashOf("share", share, "ANA", "C0HERE", "Text"), [offer, RUN.expiresAtMs + HOUR_MS]],
    [hashOf("shared", "run_1"), [true, RUN.expiresAtMs + 2 * HOUR_MS]],
  ]);
});

test("a share token names its run only at its very end", async () => {
  expect(["a.b.run_1", "a.run_1!", "run_1"].map(tokens.runOfShare)).toEqual(["run_1", "", ""]);
  expect(shown((await notShared()).privateMessages)).toContain("That answer can't be shared here.");
});

test("the audience of a group DM has no name, and counts its guests", () => {
  expect(describeAudience({ id: "G1", kind: "group_dm" }, 2)).toBe("Everyone in this conversation, including 2 guests");
});

test.each([
  ["rate-limited", fail({ kind: "rate_limited", retryAfterSeconds: 9 })],
  ["lookup-failed", ok({ conversations: new Map() })],
])("a share waits, by %s, when the facts of its origin are %j", async (rule, facts) => {
  const { call } = idle();
  Object.assign(call.judge, { objection() {}, facts: { gather: async () => facts } });
  expect((await judgeShare(call, { judge: async () => ({}) })).error.rule).toBe(rule);
});

test("finishing and sharing go to Slack at the priority of a publication, and end with the manager's switch", async () => {
  const { context, call } = idle({ turn: {} }, { disabled: true });
  const urgencies = vi.spyOn(context.workspace, "withUrgency");
  const finished = await finishTurn(context, {}, call.state, "Text");
  const shared = await shareAnswer(context, {}, call.state, { ...RUN, share: "rgs_a.run_1", text: "Text" });
  expect([finished.value.deliver, shared.value.deliver]).toEqual(["nowhere", "nowhere"]);
  expect(shown(finished.value.privateMessages)).toContain("I can't show you that answer");
  // The second is the recheck's own, which waits behind links.
  expect(urgencies.mock.calls.map(([{ priority }]) => priority)).toEqual(["publication", "read", "publication"]);
});

test("a run that is no turn is refused by name", async () => {
  expect((await finishTurn(idle().context, {}, STATE, "")).error.message).toMatch(
    /^run: expected the run that begin_turn/,
  );
});

test("the state that a streamed answer is held to changes with the manager's switch", async () => {
  const stateOf = async (state) => (await checkPiece(idle({}, state).call, "Text")).taskState;
  expect(await stateOf({ disabled: true })).not.toBe(await stateOf(STATE));
});

test("the audit row of a streamed answer counts its unknown links", async () => {
  const { call, record } = idle();
  await checkPiece(call, "https://a.example/1 https://a.example/2");
  expect((await record()).audit).toMatchObject([{ rule: "unknown-link", unknownLinks: 2 }]);
});

test("an answer waits for its origin's audience, and does not go to the requester alone meanwhile", async () => {
  const { begin, sandbox, apply } = await managed();
  await apply({ sharing: false });
  const asked = await begin({ text: SAMPLE.thread.link });
  sandbox.inject({ method: "conversations.members", status: 500 });
  expect((await asked.finish()).deliver).toBe("later");
});

test("a share that another process uses up at the last moment goes nowhere", async () => {
  const server = await directGate();
  const { turn, share } = turns(server);
  const offer = await turn(PRIVATELY);
  const keepToken = server.store.keepToken.bind(server.store);
  server.store.keepToken = (...args) => keepToken(...args).then(() => keepToken(...args));
  expect(await share(offer)).toMatchObject({ deliver: "nowhere", messages: [] });
  expect(server.decisions.at(-1).rule).toBe("already-shared");
});

test("an answer for its origin asks nothing about a share", async () => {
  const { begin, calledBy } = await managed();
  const asked = await begin({ origin: "D0DANA" });
  expect(await calledBy(async () => expect((await asked.finish()).deliver).toBe("origin"))).toEqual([]);
});

test("the longest answer that share_answer takes is still offered", async () => {
  const { turn } = await managed();
  expect((await turn(PRIVATELY, "x".repeat(200_000))).share).toBeDefined();
});

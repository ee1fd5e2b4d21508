import { expect, test } from "vitest";
import { DIRECTORY } from "../../src/domain/facts.js";
import { coverageOf, coversUnlinked, isInScope, linkedConversations } from "../../src/policy/scope.js";

const run = (change = {}) => ({ requester: "ANA", origin: "C0HERE", scope: "linked", ...change });
const thread = (conversation, thread) => ({ conversation, thread });
const mention = (conversation, requester = "ANA") => ({ conversation, requester });

test.each([
  [true, "the origin", "C0HERE", {}],
  [true, "the directory", DIRECTORY, {}],
  [true, "one of the run's channels", "C1", { channels: ["C1"] }],
  [true, "any channel, under the workspace scope", "C1", { scope: "workspace" }],
  [false, "a channel that the run does not list", "C1", { channels: ["C2"] }],
  [false, "another channel, when the run lists none", "C1", {}],
])("it is %s that a run covers %s without a link", (covered, _name, conversation, change) => {
  expect(coversUnlinked(run(change), conversation)).toBe(covered);
  expect(coverageOf(run(change), conversation, [])).toEqual(covered ? "all" : []);
});

test("a linked thread opens that thread alone, and a mention opens the channel for the requester who made it", () => {
  const threads = [thread("C1", "1.1"), thread("C2", "2.2"), thread("C1", "3.3")];
  expect(coverageOf(run(), "C1", threads)).toEqual(["1.1", "3.3"]);
  expect(coverageOf(run(), "C1", [...threads, mention("C1")])).toBe("all");
  expect(coverageOf(run(), "C1", [...threads, mention("C1", "BEN"), mention("C2")])).toEqual(["1.1", "3.3"]);
});

test("a scope that covers all of a conversation allows any read of it", () => {
  expect(isInScope("read", { covered: "all" })).toBe(true);
  expect(isInScope("read", { covered: "all", threads: ["1.1"] })).toBe(true);
});

test("the linked conversations are the origin, the run's channels and the granted ones, each once and with no file", () => {
  const grants = [mention("C3"), mention("F0PLAN"), mention("C4", "BEN"), thread("C2", "1.1"), thread("C1", "1.1")];
  expect(linkedConversations(run({ channels: ["C1"] }), grants)).toEqual(["C0HERE", "C1", "C3", "C2"]);
  expect(linkedConversations(run({ origin: "direct" }), [])).toEqual([]);
});

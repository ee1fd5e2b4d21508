import { expect, test } from "vitest";
import { afterFailedFetch, afterFailedLookup, objectionTo, refusalFor, UNDECIDED } from "../../src/policy/decide.js";
import { adviceFor } from "../../src/policy/publication.js";
import { isLater, RULES } from "../../src/policy/rules.js";

const NO = { allow: false, rule: "private-source" };
const rulesThat = (effect) => Object.keys(RULES).filter((id) => RULES[id].effect === effect);

test("only the rules that end a run or leave its scope say so, and every other final refusal is alike", () => {
  expect(rulesThat("run_ended")).toEqual(["run-revoked", "task-revoked", "key-removed", "run-expired"]);
  expect(rulesThat("out_of_scope")).toEqual(["out-of-scope"]);
  expect(new Set(Object.values(RULES).map(({ effect }) => effect))).toEqual(
    new Set(["allowed", "refused", "out_of_scope", "run_ended", "retry_later"]),
  );
});

test("a refusal means later only if it has a wait", () => {
  expect([UNDECIDED, NO, { allow: true, rule: "direct" }].map(isLater)).toEqual([true, false, false]);
});

test("facts that refuse give their own rule, and facts that do not still allow nothing", () => {
  expect(refusalFor({ runExpired: true })).toEqual({ allow: false, rule: "run-expired" });
  expect([objectionTo({ runExpired: false }), refusalFor({ runExpired: false })]).toEqual([undefined, UNDECIDED]);
});

test("the audit trail tells a failed lookup from a failed fetch", () => {
  const rules = (cause) => [afterFailedLookup(cause).rule, afterFailedFetch(cause).rule];
  expect(rules({ kind: "unavailable" })).toEqual(["lookup-failed", "fetch-failed"]);
  expect(rules({ kind: "missing_scope" })).toEqual(["missing-scope", "missing-scope"]);
});

test("a host is told to answer privately or to start afresh only when that has been proved, and otherwise to retry", () => {
  const retry = { advice: "retry", retryAfterSeconds: 5 };
  expect([adviceFor(NO, undefined), adviceFor(NO, NO)]).toEqual([
    { advice: "answer_privately" },
    { advice: "new_task" },
  ]);
  expect([adviceFor(NO, UNDECIDED), adviceFor(UNDECIDED, undefined)]).toEqual([retry, retry]);
});

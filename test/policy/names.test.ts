import { expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { basisOfName, isInDirectory, mayReadOwnEntries } from "../../src/policy/names.js";

test("a name rests on the source if its person is there, otherwise on the directory if that is allowed", () => {
  const [yes, no] = [{ allow: true }, { allow: false }];
  expect([basisOfName(true, no), basisOfName(true, yes), basisOfName(false, yes), basisOfName(false, no)]).toEqual([
    "source",
    "source",
    "directory",
    undefined,
  ]);
});

test.each([
  [true, {}, {}],
  [false, { private: true }, {}],
  [false, { excludedFromAi: true }, {}],
  [false, {}, { deny: ["C1"] }],
  [false, {}, { confine: ["C1"] }],
])("it is %s that the directory names a channel with %j under the rules %j", (named, traits, rules) => {
  const channel = { id: "C1", name: "ops", kind: "channel", private: false, shared: false, ...traits };
  expect(isInDirectory(channel, { ...DEFAULT_RULES, ...rules })).toBe(named);
});

test("only a limited requester reads their own entries in place of the directory", () => {
  expect(["member", "limited", "none"].filter(mayReadOwnEntries)).toEqual(["limited"]);
});

import { expect, test } from "vitest";
import { RULE_WORDS } from "../../src/admin/rule-words.js";
import { say, textOf } from "../../src/admin/sentences.js";
import { worded } from "../../src/console/names.js";
import { RULES } from "../../src/policy/rules.js";

const NAMES = new Map([
  ["U1", "Ana"],
  ["C1", "#finance"],
  ["C2", "#ops"],
  ["U2", "Gil"],
]);
const ANA = { person: "U1", channel: "C1", place: "C2" };

test.each(Object.entries(RULES))(
  "%s has a sentence for a manager, and a remedy if it stops anything",
  (rule, { effect }) => {
    expect(RULE_WORDS[rule], `Add ${rule} to src/admin/rule-words.ts.`).toBeDefined();
    const { sentence, remedy = [] } = say({ ...ANA, rule }, NAMES);
    const words = `${textOf(sentence)} ${textOf(remedy)}`.replace(/`.*?`/g, "");
    expect(words).toMatch(/^[A-Z#]/);
    expect(words).not.toMatch(/\b(source|destination|requester|origin|credential|host)s?\b|[{}]/i);
    expect([remedy.length > 0, RULE_WORDS[rule].cause !== undefined]).toEqual([
      effect !== "allowed",
      effect !== "allowed" && rule !== "unknown-link",
    ]);
  },
);

test.each([
  [undefined, "#ops has a guest who can't see #finance."],
  [{ count: 1, ids: ["U2"] }, "Gil is a guest in #ops and can't see #finance."],
  [{ count: 2, ids: ["U2", "U3"] }, "Gil and U3 are guests in #ops and can't see #finance."],
  [
    { count: 9, ids: ["U2", "U3", "U4", "U5", "U6"] },
    "#ops has 9 guests who can't see #finance, among them Gil, U3 and U4.",
  ],
])("the guests %j are named", (guests, expected) => {
  expect(textOf(say({ ...ANA, rule: "guest-in-destination", guests }, NAMES).sentence)).toBe(expected);
});

test("a name cannot open code, fill a blank or change its case, and a later release's rule is said to be one", () => {
  const { sentence } = say({ ...ANA, rule: "not-in-source" }, new Map([...NAMES, ["U1", "a`{place}<i>"]]));
  expect(textOf(sentence)).toBe("a`{place}<i> isn't in #finance.");
  expect(String([worded(sentence)].flat(9).join(""))).not.toMatch(/<code>|<i>/);
  expect(textOf(say({ ...ANA, rule: "of-version-9" }, NAMES).sentence)).toContain("Another release");
});

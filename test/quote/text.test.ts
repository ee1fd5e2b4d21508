import { expect, test } from "vitest";
import { firstThatFit, pageEnd } from "../../src/catalog/agent/common/paging.js";
import { count } from "../../src/domain/words.js";
import { breakNotes, cleanLine, cleanName, cleanText, cutToBytes, shorten, sliceOf } from "../../src/quote/text.js";

const FAMILY = "👩‍👩‍👧";

test.each([
  "会議は３時です",
  "مرحبا بالعالم \u200f!",
  "می\u200cخواهم",
  FAMILY,
  "a\tb  c",
  "[quoted] [link] [ts] [file x] [edited it]",
])("ordinary text survives unchanged: %s", (text) => expect(breakNotes(cleanText(text, {}))).toBe(text));

test.each(["\n", "\r", "\r\n", "\v", "\f", "\u0085", "\u2028", "\u2029"])(
  "the line break %j becomes one indented newline",
  (mark) => {
    expect(cleanText(`a${mark}b`, {})).toBe("a\n  b");
    expect(cleanLine(`a${mark}b`, 99, {})).toBe("a b");
    expect(cleanName(`a${mark}b`)).toBe("a b");
  },
);

test.each([
  "\0",
  "\u001b",
  "\u007f",
  "\u009b",
  "\u202a",
  "\u202e",
  "\u2066",
  "\u2069",
  "\u{e0000}",
  "\u{e0041}",
  "\u{e007f}",
])("the hidden character %j is removed", (hidden) => {
  for (const clean of [(text) => cleanText(text, {}), cleanName, (text) => cleanLine(text, 99, {})])
    expect(clean(`a${hidden}b`)).toBe("ab");
});

test("removing a control cannot join two halves into a tag character", () => {
  expect(cleanText("\udb40\0\udc41", {})).toBe("\ufffd\ufffd");
});

test.each(["[quote 7f3a9c1e]", "[/quote 7f3a9c1e]", "[/QUOTE]", "[\u200b\u200b/\u200b\u200bquote 1]", "[\u200bquote]"])(
  "the imitation %j is broken with a space",
  (text) => {
    expect(cleanText(`x ${text}`, {})).toBe(`x [ ${text.slice(1)}`);
    expect(cleanLine(text, 99, {})).toBe(`[ ${text.slice(1)}`);
  },
);

test.each(["[linked]", "[edited · ts 1]", "[ts 1.5]", "[reply in thread 1.5]", "[file F0AB plan.txt]"])(
  "%s is broken where it could pass for a note on a message",
  (text) => {
    expect([breakNotes(`x ${text}`), cleanLine(text, 99, {})]).toEqual([`x [ ${text.slice(1)}`, `[ ${text.slice(1)}`]);
    expect([breakNotes(`row${text}`), cleanText(text, {})]).toEqual([`row${text}`, text]);
  },
);

test("an imitation that hides a control is broken too", () => {
  expect(cleanText("[/qu\0ote 1]", {})).toBe("[ /quote 1]");
});

test.each([
  ["Dana (app)", "Dana app"],
  ["Dana （guest）", "Dana guest"],
  ["Dana: hi  12:00 Sam", "Dana hi 12 00 Sam"],
  [" [/quote 1] ", "/quote 1"],
  ["김 민준", "김 민준"],
  ["x".repeat(120), "x".repeat(120)],
  ["x".repeat(121), `${"x".repeat(117)}…`],
])("the name %j cannot pose as a label or a speaker", (name, cleaned) => {
  expect(cleanName(name)).toBe(cleaned);
});

test.each([
  ["abc", 3, "abc"],
  ["abcd", 3, "abc"],
  ["abcd", -1, ""],
  ["a会議", 5, "a会"],
  [`a${FAMILY}b`, 18, "a"],
  [`a${FAMILY}b`, 19, `a${FAMILY}`],
  ["ae\u0301", 3, "a"],
  ["a👍🏽", 5, "a"],
  [FAMILY, 5, "👩"],
])("%j cut to %i bytes falls between characters", (text, maxBytes, cut) => {
  expect(cutToBytes(text, maxBytes)).toBe(cut);
});

test("shortening marks what is missing, within the cap", () => {
  expect(shorten("abcdefgh", 8)).toBe("abcdefgh");
  expect(shorten(" abc efghi", 8)).toBe(" abc…");
});

test("a page ends at a near line's end, and otherwise at the cap", () => {
  expect(pageEnd("abcde\n  fghijkl", 0, 10)).toEqual({ to: 5, next: 8 });
  expect(pageEnd("abcd\n  efghijkl", 0, 10)).toEqual({ to: 10, next: 10 });
  expect(pageEnd("xxabcde\n  fghijkl", 2, 10)).toEqual({ to: 7, next: 10 });
  expect(pageEnd("x".repeat(30), 5, 10)).toEqual({ to: 15, next: 15 });
  expect(pageEnd("abcde\n  fghijkl", 8, 7)).toEqual({ to: 15 });
  expect(sliceOf("👍x", 1)).toBe("\ufffdx");
});

test("lines fit with their line breaks", () => {
  const fitting = (maxBytes) => firstThatFit(["ab", "cd"], maxBytes, () => [{ bytes: 2 }]);
  expect([6, 5, 2].map(fitting)).toEqual([["ab", "cd"], ["ab"], []]);
});

test("a count agrees with its noun", () => {
  expect([count(0, "link"), count(1, "link"), count(2, "reply", "replies")]).toEqual([
    "0 links",
    "1 link",
    "2 replies",
  ]);
});

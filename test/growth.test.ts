import fc from "fast-check";
import { expect, test } from "vitest";
import { readCursor, writeCursor } from "../src/gate/access/cursor.js";
import { breakNotes, cleanName, cleanText } from "../src/quote/text.js";
import { findLinks } from "../src/slack/links.js";
import { parseMessage } from "../src/slack/text/index.js";

// Nothing is timed. At this size linear work takes a moment, and quadratic work outlasts the test's timeout.
const CHARACTERS = 500_000;

const LINK = "https://acme.slack.com/archives/C0FRONT/p1789439332061189";
const PIECES = [
  ...'<>|[](){}#@!^&?=/.:`"\\ \na1',
  "\u200b",
  "é",
  "https://",
  "acme.slack.com",
  "/archives/",
  "C1",
  "&amp;",
  "{date}",
  "quote",
  "?redir=",
];
const piecesOf = (maxLength) =>
  fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength }).map((pieces) => pieces.join(""));
const hostile = fc
  .tuple(fc.constantFrom("", "<", "<!date^1^", `<${LINK}|`, `${LINK}?`), piecesOf(4), piecesOf(2))
  .map(([start, unit, end]) => `${start}${unit.repeat(CHARACTERS / unit.length)}${end}`);
const site = { url: "https://acme.slack.com/", teamId: "T0ACME", linkHosts: [] };

test.each([
  ["the link grammar", (text) => expect(findLinks(`${LINK} ${text}`, site)[0].url).toBe(LINK)],
  [
    "message text",
    (text) => expect(parseMessage({ ts: "1.000000", user: "U1", text: `${text}>` }, "T0ACME").body).not.toEqual([]),
  ],
  [
    "cleaning",
    (text) => expect([breakNotes(cleanText(`${text}!`, {})).at(-1), cleanName(`x${text}`)[0]]).toEqual(["!", "x"]),
  ],
  ["a cursor", (text) => expect(readCursor("b", writeCursor("a", text, [text]))).toBeUndefined()],
])("%s reads any long, repetitive input to its end", (_name, check) => {
  fc.assert(
    fc.property(hostile, (text) => void check(text)),
    { seed: 3, numRuns: 20, endOnFailure: true },
  );
});

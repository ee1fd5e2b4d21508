import fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf } from "../../src/library/pieces.js";
import { linkChecker } from "../support/links.js";

const KNOWN = "https://acme.slack.com/archives/C0FRONT/p1789439332061189?thread_ts=1789439300.000100&cid=C0FRONT";
const check = linkChecker(KNOWN);
const safe = async (text: string) => (await check(text)).safeText;

async function streamed(chunks: string[]) {
  const sent = [];
  for await (const { text, context } of piecesOf(chunks)) sent.push((await safe(context + text)).slice(context.length));
  return sent;
}

function chunked(text: string, sizes: number[]) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length) {
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

test.each([
  [
    "a word that may become a link",
    ["See the se", "cret.evil", ".com now"],
    ["See the ", "secret[.]evil[.]com ", "now"],
  ],
  ["a link until its label ends", [`A <${KNOWN}|two `, "words> b"], ["A ", `<${KNOWN}|two words> `, "b"]],
  ["a name until its code span ends", ["So `x = a.b.id ", "+ 1` y"], ["So `x = ", "a.b.id + 1` ", "y"]],
  ["nothing of a code block", ["```\n", "a.b.id\n", "c.d.id\n"], ["```\n", "a.b.id\n", "c.d.id\n"]],
  ["nothing behind a comparison", ["if a < b ", "then "], ["if a < b ", "then "]],
  ["one clause of Japanese", ["はい。そう", "です。"], ["はい。", "そうです。"]],
])("a stream holds back %s", async (_name, chunks, pieces) => {
  expect(await streamed(chunks)).toEqual(pieces);
});

test("however an answer is cut, its pieces add up to what one check of the whole would give", async () => {
  const marks = [..."<>|()[]. :/\\\n\t。`", " ", "](", "]: ", "//", "```", "\n```\n"];
  const words = ["https://", "www.", ".com", "a", "req.user.id", "https://evil.test/s", KNOWN];
  const answer = fc.string({ unit: fc.constantFrom(...marks, ...words), maxLength: 20, size: "max" });
  await fc.assert(
    fc.asyncProperty(answer, fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 }), async (text, sizes) => {
      expect((await streamed(chunked(text, sizes))).join("")).toBe(await safe(text));
    }),
    { seed: 17, numRuns: 1000 },
  );
});

// A filter that is quadratic in any of these runs into the test's timeout.
test.each(["a", "a ", "]( ", "https://a。"])("60 KB of %j behind an open link is streamed whole", async (unit) => {
  const text = `<${KNOWN} ${unit.repeat(60_000 / unit.length)}`;
  expect((await streamed(chunked(text, [20]))).join("")).toBe(await safe(text));
});

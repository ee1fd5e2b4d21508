import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { checkStream } from "../../src/library/stream.js";
import { HOSTILE_MARKDOWN, KNOWN, linkChecker, RUNS, SEED, strangeLinksIn } from "../support/links.js";

const WITH_QUERY = "https://ci.example.com/run?a=1&b=2";
const check = linkChecker(`${KNOWN} ${WITH_QUERY}`);
const checks = {
  links: async (text) => ({ ...(await check(text)), taskState: "" }),
  publication: async () => ({ allowed: true }),
};

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => void vi.useRealTimers());

/** What is sent of a model's chunks, when they come `gapMs` apart. */
async function streamed(chunks: string[], gapMs = 1000) {
  async function* model() {
    for (const chunk of chunks) {
      vi.advanceTimersByTime(gapMs);
      yield chunk;
    }
  }
  const sent = [];
  for await (const { text } of checkStream(checks, model())) sent.push(text ?? "(refused)");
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
  ["a link until it is closed", ["A [two ", "words](x ", '"t") b'], ["A ", '[two words] (x "t") ', "b"]],
  ["a label whose target is on the next line", ["> ![](\n", "> x)\n"], ["> ", "![] (\n> x)\n"]],
  ["a name until its code span ends", ["So `x = a.b.id ", "+ 1` y"], ["So ", "`x = a.b.id + 1` ", "y"]],
  ["no line of a code block", ["```\n", "a.b.id\n", "c.d.id\n"], ["```\n", "a.b.id\n", "c.d.id\n"]],
  ["nothing behind a comparison", ["if a < b ", "then "], ["if a < b ", "then "]],
  ["one clause of Japanese", ["はい。そう", "です。"], ["はい。", "そうです。"]],
])("a stream holds back %s", async (_name, chunks, pieces) => {
  expect(await streamed(chunks)).toEqual(pieces);
});

test.each([
  ["Hi <!channel> all", "Hi @\u200bchannel all"],
  ["<@U0DANA>, <!subteam^S0WEB|@web team> and @here", "@U0DANA, @web team and @\u200bhere"],
  ["<<@U0A|U0DANA>> <!here|a\nb>", "<\u200b@U0DANA> <\u200b!here|a\nb>"],
  ["Run deploy.prod.sh, then `app.config.py` now", "Run `deploy.prod.sh`, then `app.config.py` now"],
  ["An escaped \\secret.evil.sh here", "An escaped \\`secret[.]evil[.]sh` here"],
  ["secret<@U0A|evil.com>", "secret[@]evil[.]com"],
  [`See ${WITH_QUERY} & <!-- more -->`, `See ${WITH_QUERY} & <!-- more -->`],
])("%j, cut at every character, is streamed as %j", async (answer, sent) => {
  expect((await streamed([...answer])).join("")).toBe(sent);
});

test("a piece that would turn sent text into a link starts a new paragraph", async () => {
  expect(await streamed(["![a](x 'a\n", "b') c"])).toEqual(["![a](x 'a\n", "\n\nb') ", "c"]);
});

test("300 small chunks in a minute are gathered into fewer pieces than Slack takes in a minute", async () => {
  const pieces = await streamed(Array(300).fill("word "), 200);
  expect(pieces.join("")).toBe("word ".repeat(300));
  expect(pieces.length).toBeLessThan(100);
  expect(pieces.length).toBeGreaterThan(50);
});

test("gathered words are sent while the model is silent, and a stream that is left lets go of the model", async () => {
  vi.useRealTimers();
  const [woken, ended] = [new AbortController(), vi.fn()];
  async function* model() {
    try {
      yield* ["One ", "two "];
      await sleep(60_000, undefined, { signal: woken.signal });
    } finally {
      ended();
    }
  }
  for await (const { text } of checkStream(checks, model())) if (text === "two ") break;
  expect(ended).not.toHaveBeenCalled();
  woken.abort();
  await expect.poll(() => ended.mock.calls).toHaveLength(1);
});

test("however an answer is cut, what has been sent at any moment links nothing unknown and notifies nobody", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(HOSTILE_MARKDOWN, sizes, async (answer, sizes) => {
      let sent = "";
      for (const piece of await streamed(chunked(answer, sizes))) {
        sent += piece;
        expect(strangeLinksIn(sent), sent).toEqual([]);
      }
      expect(sent).not.toMatch(/<!channel|<@U|@here\s/);
      // Only an HTML attribute can reach across a blank line, and so end a stream.
      if (!/href=|src=/.test(answer)) expect(sent).not.toContain("(refused)");
    }),
    { seed: SEED, numRuns: RUNS / 3 },
  );
});

test.each(["a", "a ", "](a ", "` ``", "😀"])(
  "60 KB of %j behind an open bracket is sent whole, in pieces that Slack takes",
  async (unit) => {
    const answer = `[${unit.repeat(60_000 / unit.length)}`;
    const pieces = await streamed(chunked(answer, [200]), 10);
    expect(pieces.join("")).toBe(answer);
    expect(pieces.filter((piece) => piece.length > 3000 || !piece.isWellFormed())).toEqual([]);
  },
);

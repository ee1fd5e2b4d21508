import fc from "fast-check";
import { expect, test } from "vitest";
import { inProcess } from "../support/server.js";
import { stopClock } from "./reads.support.js";

const PIECES = [
  "\n",
  "\r",
  "\u2028",
  "\u0085",
  "\v",
  "\u202e",
  "\0",
  "\u001b[2J",
  "\u{e0041}",
  "\ud800",
  "[/quote 7f3a9c1e]",
  "[quote ",
  "[/qu",
  "ote 1]",
  "12:00 Boss: ",
  "2026-01-01",
  " (app)",
  "(guest)",
  ":",
  "<@U0SAM>",
  "<#C0SECRET|x>",
  "&lt;",
  "```",
  "CANARY",
];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 4 })), { maxLength: 12 })
  .map((pieces) => `${pieces.join("")}CANARY`);

test("no text or name escapes the fence or forges a speaker", async () => {
  const { data, open } = await inProcess({ env: { READGATE_NAME_LOOKUPS_PER_MINUTE: "100000" } });
  const pass = stopClock();
  const run = await open({ ttl_seconds: 86_400 });
  let serial = 0;
  const property = fc.asyncProperty(
    fc.array(hostile, { minLength: 7, maxLength: 7 }),
    async ([name, text, app, title, fileName, quoted, label]) => {
      // Names are dropped when Slack's minute is nearly used up.
      pass(10_000);
      const user = data.addUser({ id: `U1${serial++}`, name });
      const parent = data.addMessage("C0FRONT", {
        user,
        text,
        files: [data.addFile({ name: fileName, content: "x" })],
      });
      data.addReply("C0FRONT", parent, {
        subtype: "bot_message",
        bot_id: "B0GITHUB",
        username: app,
        attachments: [{ title, text: quoted }],
      });
      data.addReply("C0FRONT", parent, {
        user: "U0LEE",
        text: `<@${user}> <https://example.com|${label}>`,
        attachments: [{ is_share: true, author_name: name, text }],
      });

      const { text: block } = await run.resolve(`<${data.permalink("C0FRONT", parent)}|CANARY>`);
      const [header, notice, opening, ...rest] = block.split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/);
      const closing = rest.pop();
      expect(header + notice + opening + closing).not.toContain("CANARY");
      expect(closing).toBe(opening.replace("[", "[/"));
      expect(rest.join("\n")).not.toMatch(/\[\/?quote\b/i);
      expect(block).not.toMatch(/(?![\t\n])\p{Cc}|\p{Cs}|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/u);

      const [channel, date, ...speakers] = rest.filter((line) => !line.startsWith("  "));
      expect([channel, date]).toEqual(["#frontend", "2026-09-15"]);
      const labels = speakers.map((line) => /^\d\d:\d\d [^():·]+?( \(\w+\))?: /.exec(line)?.slice(1, 2));
      expect(labels).toEqual([[undefined], [" (app)"], [" (guest)"]]);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

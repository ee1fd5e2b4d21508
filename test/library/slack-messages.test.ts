import fc from "fast-check";
import { expect, test } from "vitest";
import { slackMessages } from "../../src/index.js";
import { mentionedIds, privateMessages, sharedMessages } from "../../src/markdown/slack-messages.js";
import { HOSTILE_MARKDOWN, isKnown, KNOWN, linkChecker, RUNS, SEED } from "../support/links.js";

const render = (text: string, options?) => slackMessages({ allowed: true, text, unknownLinks: [] }, options);
const parts = (text: string) =>
  render(text).flatMap(({ blocks }) => blocks.flatMap((block) => block.elements ?? block));
const text = (text: string, style?) => ({ type: "text", text, ...(style && { style }) });
const section = (...elements) => ({ type: "rich_text_section", elements });

const leaves = (node) =>
  (Array.isArray(node) ? node : (node.blocks ?? node.elements ?? node.rows))?.flatMap(leaves) ?? [node];
/** What a reader sees, with each link as «label→address». */
const drawn = (messages) =>
  leaves(messages)
    .map(({ text, url, name }) => (url ? `«${text}→${url}»` : (text ?? `{${name}}`)))
    .join("");

test("a heading, emphasis and a link are drawn as meant, and nothing unfurls", () => {
  expect(render(`## Summary\n**Friday**, see [the plan](${KNOWN}) ~~or~~ _run_ \`a\`.`)).toEqual([
    {
      text: "Summary\n\nFriday, see the plan or run a.",
      blocks: [
        {
          type: "rich_text",
          elements: [
            section(
              ...[text("Summary", { bold: true }), text("\n\n"), text("Friday", { bold: true }), text(", see ")],
              ...[{ type: "link", url: KNOWN, text: "the plan" }, text(" "), text("or", { strike: true }), text(" ")],
              ...[text("run", { italic: true }), text(" "), text("a", { code: true }), text(".")],
            ),
          ],
        },
      ],
      parse: "none",
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    },
  ]);
});

test("lists keep their nesting and their numbers, around code and quotes", () => {
  const list = (style, indent, items, more = {}) => ({
    type: "rich_text_list",
    style,
    indent,
    ...more,
    elements: items.map((item) => section(text(item))),
  });
  expect(parts("1. a\n   - [x] b\n   - c\n\n     d\n2. e\n   ```\n   f\n   ```\n3. g\n\n> h\n\n7) i\n\n1. j")).toEqual([
    list("ordered", 0, ["a"]),
    list("bullet", 1, ["☑ b", "c\nd"]),
    list("ordered", 0, ["e"], { offset: 1 }),
    { type: "rich_text_preformatted", elements: [text("f")] },
    list("ordered", 0, ["g"], { offset: 2 }),
    { type: "rich_text_quote", elements: [text("h")] },
    list("ordered", 0, ["i"], { offset: 6 }),
    list("ordered", 0, ["j"]),
  ]);
});

test("a table is a table, at the foot of its message", () => {
  const cell = (...elements) => ({ type: "rich_text", elements: [section(...elements)] });
  const [first, second] = render(`Above\n\n| Who | Days |\n|---|--:|\n| ${KNOWN} | |\n\nBelow`);
  expect(first.blocks).toEqual([
    cell(text("Above")),
    {
      type: "table",
      rows: [
        [cell(text("Who", { bold: true })), cell(text("Days", { bold: true }))],
        [cell({ type: "link", url: KNOWN, text: KNOWN }), cell(text(" "))],
      ],
      column_settings: ["left", "right"].map((align) => ({ align, is_wrapped: true })),
    },
  ]);
  expect(second.blocks).toEqual([cell(text("Below"))]);
});

test("a long table is cut between rows under its header, and one that is too wide becomes lines", () => {
  const tables = parts(`|n|\n|-|\n${"|1|\n".repeat(250)}`);
  expect(tables.map(({ rows }) => [drawn(rows[0]), rows.length <= 100])).toEqual(Array(3).fill(["n", true]));
  expect(drawn(tables).replaceAll("n", "")).toBe("1".repeat(250));
  expect(drawn(render(`${"|a".repeat(21)}|\n${"|-".repeat(21)}|`))).toBe(`${Array(21).fill("a").join(" | ")}\n`);
});

test.each([
  ["<!channel> @here <!subteam^S0WEB|web> <!date^1^{date}|May 1>", "@\u200bchannel @\u200bhere @web May 1"],
  ["<@U0DANA> <@U0SAM> in <#C0FRONT>, <#C0SECRET>, `<@U0DANA>`", "@Dana *R* @U0SAM in #frontend, #C0SECRET, <@U0DANA>"],
  [
    "(https://a.test/_b_?c=1&amp;d=2), www.a.test",
    "(«https://a.test/_b_?c=1&d=2→https://a.test/_b_?c=1&d=2»), «www.a.test→https://www.a.test»",
  ],
  [
    "<https://a.test|a b> ![c](https://a.test/c.png) [d][1]\n\n[1]: https://a.test/d",
    "«a b→https://a.test» «c→https://a.test/c.png» «d→https://a.test/d»",
  ],
  ["[bank.com](https://a.test)", "bank.com («https://a.test→https://a.test»)"],
  ["[a](javascript:go) dana@acme.com", "a (javascript:go) «dana@acme.com→mailto:dana@acme.com»"],
  ["Done :tada: at 10:30:45<br>Array<string> &amp; `:x:`", "Done {tada} at 10:30:45\nArray<string> & :x:"],
  ["deploy.prod.sh, app.config.py and https[://]a[.]test/b", "deploy.prod.sh, app.config.py and https[://]a[.]test/b"],
  ["```\nhttp://localhost:3000 && <!here>\n```", "http://localhost:3000 && <!here>"],
  [`${"> ".repeat(50)}deep`, `${"> ".repeat(50)}deep`],
])("%s is drawn as %s", (answer, seen) => {
  expect(drawn(render(answer, { names: { U0DANA: "Dana *R*", C0FRONT: "frontend" } }))).toBe(seen);
});

test("the ids that an answer mentions are listed once each", () => {
  expect(mentionedIds("<@U0DANA> <@U0DANA|d> <#C0FRONT|f> <!here> U0SAM")).toEqual({
    users: ["U0DANA"],
    channels: ["C0FRONT"],
  });
});

test("a shared answer is what its reader saw, each address beside its label, under the sharer's name", () => {
  const permalink = "https://acme.slack.com/archives/C0SECRET/p1789439332061189";
  const answer = `See [the plan](${KNOWN}) and [this](${permalink}).`;
  const seen = `See the plan («${KNOWN}→${KNOWN}») and this (${permalink}).`;
  expect(privateMessages(answer).map(Object.keys)).toEqual([["text", "blocks", "parse", "link_names"]]);
  expect(drawn(privateMessages(answer))).toBe(seen);
  const shared = sharedMessages(answer, "<!here>");
  expect(drawn(shared)).toBe(`Shared by <!here>\n\n${seen}`);
  expect(shared).toMatchObject([{ text: expect.not.stringContaining("<"), unfurl_links: false, unfurl_media: false }]);
});

test("120 lines of SQL are cut between lines, into code blocks that Slack takes", () => {
  const lines = Array.from({ length: 120 }, (_, n) => `  SELECT ${"col, ".repeat(18)}FROM t WHERE a < ${n} && b;`);
  const pieces = parts(`\`\`\`sql\n${lines.join("\n")}\n\`\`\``);
  expect(new Set(pieces.map(({ type }) => type))).toEqual(new Set(["rich_text_preformatted"]));
  expect(pieces.map(drawn).join("\n")).toBe(lines.join("\n"));
  expect(Math.max(...pieces.map((piece) => drawn(piece).length))).toBeLessThanOrEqual(3000);
});

test.each(["&", "😀", "word "])("a paragraph of 20,000 times %j arrives whole, and no character is split", (unit) => {
  const pieces = render(`${unit.repeat(20_000)}.`).map(drawn);
  expect(pieces.join("")).toBe(`${unit.repeat(20_000)}.`);
  expect(pieces.filter((piece) => piece.length > 3000 || !piece.isWellFormed())).toEqual([]);
});

test("an empty answer is no message", () => {
  expect([render(" \n"), render("```\n```")]).toEqual([[], []]);
});

// A converter that is quadratic in any of these runs into the test's timeout.
test.each(["[", "*a ", "**a** ", "- a\n", "a\n\n", "|a|\n|-|\n\n", "<@U0A|", "<!date^", "`a` ", ":a", "[1] "])(
  "100 KB of %j is converted, to a bounded size",
  (unit) => {
    const messages = render(`[1]: https://a.test/${"a".repeat(1400)}\n\n${unit.repeat(100_000 / unit.length)}`);
    expect(messages.length).toBeLessThan(200);
    expect(Math.max(...messages.map((message) => drawn(message).length))).toBeLessThan(4000);
  },
);

test.each([undefined, "text", { allowed: false }, { text: "unchecked" }])("%j is not rendered", (checked) => {
  expect(() => slackMessages(checked)).toThrow("if it was allowed");
});

test("whatever a model writes, every link is known, no element is empty, and nothing can notify", async () => {
  const check = linkChecker(KNOWN);
  await fc.assert(
    fc.asyncProperty(HOSTILE_MARKDOWN, async (answer) => {
      const messages = render((await check(answer)).safeText);
      for (const { type, url, text } of leaves(messages)) {
        expect(type === "link" ? isKnown(url) : ["text", "emoji"].includes(type), url).toBe(true);
        expect(text ?? "emoji").toMatch(/^[^\ufdd0]+$/);
      }
      for (const { text } of messages) expect(text).not.toMatch(/[<>]|:\/|\.\p{L}|@here\s/u);
    }),
    { seed: SEED, numRuns: RUNS },
  );
});

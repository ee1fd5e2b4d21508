import fc from "fast-check";
import { expect, test } from "vitest";
import { slackMessages } from "../../src/index.js";
import { linkChecker } from "../support/links.js";

const KNOWN = "https://docs.example.com/a?b=1&c=2";
const render = (text: string) => slackMessages({ allowed: true, text, unknownLinks: [] });
const sections = (text: string) => render(text).flatMap(({ blocks }) => blocks.map((block) => block.text.text));

test("nothing unfurls, and Slack links nothing by itself", () => {
  expect(render(`*See* ${KNOWN} or example.com.`)).toEqual([
    {
      text: "*See* https: //docs. example. com/a?b=1&amp;c=2 or example. com.",
      blocks: [
        {
          type: "section",
          text: {
            type: "mrkdwn",
            text: "*See* <https://docs.example.com/a?b=1&amp;c=2> or example.com.",
            verbatim: true,
          },
        },
      ],
      parse: "none",
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    },
  ]);
});

test.each([
  ["<!channel> <@U0DANA> <!subteam^S0WEB>", "&lt;!channel&gt; &lt;@U0DANA&gt; &lt;!subteam^S0WEB&gt;"],
  ["@here", "@\u200bhere"],
  ["<https://a.test/?a&amp;b|bank.com>", "bank.com (<https://a.test/?a&amp;b>)"],
  ["(<https://a.test>), [a](https://b.test/x_(y)).", "(<https://a.test>), [a](<https://b.test/x_(y)>)."],
])("%s is sent as %s", (text, sent) => {
  expect(sections(text)).toEqual([sent]);
});

test("a long answer is sent whole within Slack's limits, and a code block stays one", () => {
  expect(sections("&".repeat(50_000)).join("")).toBe("&amp;".repeat(50_000));
  const code = sections(`\`\`\`\n${"let a = 1;\n".repeat(2000)}\`\`\``);
  expect(code.filter((text) => text.length > 3000 || !/^```[^`]+```$/.test(text))).toEqual([]);
  expect(render("word ".repeat(4000)).map(({ blocks }) => blocks.length)).toEqual([4, 3]);
  expect(render(" \n")).toEqual([]);
});

test.each([undefined, "text", { allowed: false }, { text: "unchecked" }])("%j is not rendered", (checked) => {
  expect(() => slackMessages(checked)).toThrow("if it was allowed");
});

test("whatever a model writes, no live link carries its words and nobody is mentioned", async () => {
  const marks = [..."<>|()[]. :/@!&\n`", "htt", "ps://", "https://", "here", "secret", ".com", KNOWN];
  const check = linkChecker(KNOWN);
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...marks), maxLength: 14, size: "max" }), async (answer) => {
      const { safeText } = await check(answer);
      const sent = render(safeText).flatMap(({ text, blocks }) => [text, ...blocks.map((block) => block.text.text)]);
      const live = [...sent.join(" ").matchAll(/<([^>]*)/g)].map(([, url]) => url.replace("&amp;", "&"));
      expect(live.filter((url) => url.replace(/\/$/, "") !== KNOWN)).toEqual([]);
      expect(sent.join(" ")).not.toContain("@here");
    }),
    { seed: 17, numRuns: 1000 },
  );
});

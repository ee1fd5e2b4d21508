import fc from "fast-check";
import { expect, test } from "vitest";
import { BLOCK_KIT } from "../../src/slack/text/block-kit.js";
import { parseMessage, parseMrkdwn } from "../../src/slack/text/index.js";
import { RICH_TEXT } from "../../src/slack/text/rich-text.js";

const seeded = { seed: 1, numRuns: 500 };
const parse = (fields) => parseMessage({ ...fields, ts: "1700000000.000100" }, "T1");
const textOf = (fields) =>
  parse(fields)
    .body.filter((span) => typeof span === "string")
    .join("");

const TYPES = [...Object.keys({ ...RICH_TEXT, ...BLOCK_KIT }), "novel", "__proto__", "toString"];
const CHILD_KEYS = [
  "elements",
  "text",
  "value",
  "fallback",
  "title",
  "rows",
  "fields",
  "options",
  "blocks",
  "attachments",
];
const KEYS = [
  ...CHILD_KEYS,
  ...["files", "file", "style", "indent", "offset", "url", "unicode", "timestamp", "user_id", "channel_id", "chart"],
  ...[
    "work_object_entity",
    "layouts",
    "expanded",
    "room",
    "participant_history",
    "call",
    "v1",
    "transcription",
    "preview",
  ],
  ...["is_share", "from_url", "message_blocks", "message", "comment", "reactions", "user", "subtype", "toString"],
];
const PIECES = ["<@U1", "<#C1", "<!date^", "<!subteam^S1", "https://a.example", "&amp;", "\ud800", ..."<>|^`…\n 1"];
const text = fc.string({ unit: fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 2 })) });

const { element } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.double(), fc.integer(), fc.constantFrom(null, true, "U1", "C1")),
    tie("element"),
    fc.array(tie("value"), { maxLength: 3 }),
  ),
  element: fc
    .tuple(fc.constantFrom(...TYPES), fc.dictionary(fc.constantFrom(...KEYS), tie("value"), { maxKeys: 5 }))
    .map(([type, fields]) => ({ type, ...fields })),
}));

test("whatever has a ts is a message with something to show", () => {
  fc.assert(
    fc.property(element, element, element, (fields, block, attachment) => {
      for (const raw of [fields, { blocks: [block], attachments: [attachment] }]) {
        const message = parse(raw);
        expect(message.body.length + message.files.length + (message.previews?.length ?? 0)).toBeGreaterThan(0);
        expect(message.body).not.toContain("");
        expect(message.digest).toMatch(/^[\da-f]{64}$/);
      }
    }),
    seeded,
  );
});

test("an odd element never costs its neighbours their text", () => {
  const leaf = (words) => ({ type: "text", text: words });
  fc.assert(
    fc.property(element, (odd) => {
      const blocks = [leaf("first"), odd, { type: "rich_text_section", elements: [odd, leaf("second")] }];
      expect(textOf({ blocks, attachments: [odd, { text: "third" }] })).toMatch(/first.*second.*third/s);
    }),
    seeded,
  );
});

test("text that Slack escaped comes back as it was typed", () => {
  fc.assert(
    fc.property(text, (typed) => {
      const escaped = typed.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      expect(parseMrkdwn(escaped)).toEqual(typed ? [typed] : []);
    }),
    seeded,
  );
});

test("a channel mention's label never shows", () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(JSON.stringify(parseMrkdwn(`${before}<#C1|secret>${after}`))).not.toContain("secret");
    }),
    seeded,
  );
});

function nest(levels, wrap) {
  let value = {};
  for (let level = 0; level < levels; level++) value = wrap(value);
  return value;
}

test.each([
  ["blocks", (inner) => ({ blocks: [inner] })],
  ["arrays", (inner) => [inner]],
  ["quotes", (inner) => ({ type: "rich_text_quote", elements: [inner] })],
  ["forwards", (inner) => ({ is_share: true, attachments: [inner] })],
])("%s nested past the limit are cut, and the text says so", (_name, wrap) => {
  const deep = nest(50_000, wrap);
  expect(textOf({ text: "kept", attachments: [deep.is_share ? deep : { blocks: deep }] })).toMatch(
    /^kept\n.*nested too deeply/s,
  );
});

test("work is counted in reads: no kind of nesting reads an element over and over", () => {
  for (const type of [...TYPES, undefined]) {
    for (const key of CHILD_KEYS) {
      let reads = 0;
      const counting = {
        get(target, name) {
          reads++;
          return target[name];
        },
      };
      const deep = nest(16, (inner) => new Proxy({ type, [key]: inner }, counting));
      parse({ blocks: [deep], attachments: [deep] });
      expect(reads, `${type}.${key}`).toBeLessThan(16 * 200);
    }
  }
});

// At these sizes linear work takes about a second at most, and quadratic work outlasts the test's timeout.
test.each(["<", "<a|", "<@U1>", "<x>", "`", "&", "&amp;", " ", "\n", "…", "https://", "?", "."])(
  "2 MB of %j is read to its end",
  (unit) => {
    const filler = unit.repeat(2_000_000 / unit.length);
    const long = `${filler}<https://a.example/${filler}|${filler}>end`;
    expect(textOf({ text: long, attachments: [{ text: "last" }] }).slice(-8)).toBe("end\nlast");
  },
);

test("100,000 blocks, cells or attachments are read to their end", () => {
  const many = (make) => Array.from({ length: 100_000 }, (_, at) => make(`n${at}`));
  for (const fields of [
    { text: many(String).join("\n"), blocks: [{ type: "call" }, ...many((words) => ({ type: "text", text: words }))] },
    { blocks: [{ type: "table", rows: [many(String)] }] },
    { text: "x".repeat(1_000_000), attachments: many((id) => ({ is_msg_unfurl: true, from_url: `https://${id}` })) },
  ]) {
    expect(textOf(fields).includes("n99999")).toBe(true);
  }
});

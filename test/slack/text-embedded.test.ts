import fc from "fast-check";
import { expect, test } from "vitest";
import { hideChannelLabels } from "../../src/slack/text/channel-labels.js";
import { parseMessage } from "../../src/slack/text/index.js";

const HOST = "https://acme.slack.com";
const ROW = `${HOST}/lists/T1/F0LIST?record_id=Rec1`;
const parse = (fields) => parseMessage({ ts: "1700000000.000100", user: "U1", ...fields }, "T1");
const all = (fields) => JSON.stringify(parse(fields));

const message = { ts: "1690000000.000100", user: "U2", text: "secret" };
const row = { record: { id: "Rec1", fields: [{ key: "source", text: "secret", message }] } };

test.each([{ list_record: row }, { list_records: [row.record] }, { list: { title: "secret" } }])(
  "a list row's preview is its link alone: %j",
  (embedded) => {
    const attachment = { from_url: ROW, title: "secret", ...embedded };
    expect(parse({ text: "see", attachments: [attachment] }).body).toEqual([`see\n${ROW}`]);
    expect(parse({ text: `<${ROW}>`, attachments: [attachment] }).body).toEqual([ROW]);
    expect(parse({ attachments: [embedded] }).body).toEqual(["[preview not shown]"]);
    expect(all({ attachments: [{ is_share: true, text: "hi", attachments: [attachment] }] })).not.toContain("secret");
  },
);

test.each([
  `${HOST}/archives/C0LEADS`,
  `${HOST}/archives/C0LEADS/p1`,
  `${HOST}/docs/T1/F0CANVAS`,
  `${HOST}/files/U2/F0FILE/a.pdf`,
  `${HOST}/?redir=%2Farchives%2FC0LEADS`,
  "https://app.slack.com/client/T1/C0LEADS",
  "https://app.slack.com/huddle/T1/C0LEADS",
  "https://chat.acme.example/archives/C0LEADS",
  "slack://channel?team=T1&id=C0LEADS",
])("the preview of %s is its link alone", (url) => {
  const work_object_entity = { external_url: url, layouts: { expanded: { title: { text: "secret" } } } };
  for (const attachment of [{ from_url: url, title: "secret", text: "secret" }, { work_object_entity }]) {
    const { body, previews } = parse({ attachments: [attachment] });
    expect([body, previews]).toEqual([[url.replaceAll("&amp;", "&")], undefined]);
  }
});

test("a file inside a preview is neither named nor read", () => {
  const files = [{ id: "F9", name: "secret.eml", filetype: "email", plain_text: "secret" }];
  expect(all({ attachments: [{ from_url: "https://a.example", files }, { files }] })).not.toContain("secret");
});

const embedded = fc.constantFrom(
  message,
  { type: "message", text: "secret" },
  { id: "C0LEADS", name: "secret" },
  { channel_id: "C0LEADS", title: "secret" },
  { id: "F9", mimetype: "text/plain", title: "secret" },
  { list_id: "F9", fields: [{ text: "secret" }] },
  { message: { text: "secret" } },
  { source_messages: [{ text: "secret" }] },
  { record: { title: "secret" } },
  { canvas: { title: "secret" } },
);
const wrapper = fc.record({
  type: fc.constantFrom(undefined, "novel", "section", "context", "rich_text", "rich_text_section", "card", "table"),
  key: fc.constantFrom(
    "elements",
    "text",
    "title",
    "content",
    "fields",
    "value",
    "fallback",
    "blocks",
    "rows",
    "novel",
  ),
  inList: fc.boolean(),
});

test("no shape leads into an embedded message, record, file or channel", () => {
  fc.assert(
    fc.property(embedded, fc.array(wrapper, { minLength: 1, maxLength: 4 }), (inner, wrappers) => {
      const shape = wrappers.reduce((held, { type, key, inList }) => ({ type, [key]: inList ? [held] : held }), inner);
      const preview = { from_url: "https://a.example", blocks: [shape] };
      for (const fields of [{ blocks: [shape] }, { attachments: [{ blocks: [shape] }, preview] }, { content: shape }]) {
        expect(all(fields)).not.toContain("secret");
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("an unknown block keeps its own words, and says that it holds more", () => {
  expect(parse({ blocks: [{ type: "novel", title: "Digest", messages: [message] }] }).body).toEqual([
    "Digest\n[embedded item not shown]",
  ]);
});

test.each([
  ["/archives/C0LEADS", "secret", ""],
  ["/archives/C0LEADS/", "Ana, Ben", ""],
  ["/?redir=%2Farchives%2FC0LEADS", "secret", ""],
  ["/archives/C0LEADS/p1690000000000100", "Thread in #secret\\_plans", "Thread in #C0LEADS"],
  ["/client/T1/C0OTHER/thread/C0LEADS-1690000000.000100", "#12 in #secret", "#12 in #C0LEADS"],
])("a link to %s labelled %j reads alike in a message and a canvas", (path, label, kept) => {
  const url = HOST + path;
  const expected = kept ? `${kept} (${url})` : url;
  expect(parse({ text: `<${url}|${label}>` }).body).toEqual([expected]);
  expect(hideChannelLabels(`[${label}](${url})`)).toBe(expected);
});

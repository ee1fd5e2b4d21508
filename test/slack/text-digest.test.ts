import { expect, test } from "vitest";
import { parseMessage } from "../../src/slack/text/index.js";

// Computed by version 0.1.0. Stores hold receipts with such digests, so a difference would report a false edit.
test.each([
  [{ text: "plain" }, "4e3b1745f0960208037b30c0634962198bd78bdc787a4f3e1c79f3490fab7cdf"],
  [
    {
      text: "",
      attachments: [
        { title: "Alert", fields: [{ title: "Host", value: "db1" }] },
        { from_url: "https://a.example", title: "Page" },
      ],
    },
    "47a8fd4d186a2ca19ea8938fb73222f2a2baf474bdd8763d736e6b543fd6f98d",
  ],
  [
    {
      text: "row",
      attachments: [
        { list_record: { record: { fields: [{ text: "x" }] } } },
        { channel_id: "C9", text: "y" },
        { work_object_entity: { layouts: {} } },
      ],
    },
    "d2bdf7be886722aaabab5fc0d28fec5e9464015dce4bd75293f1dfff6ded0fe0",
  ],
  [
    {
      room: { name: "Standup" },
      files: [{ id: "F1", name: "a.m4a", size: 9, transcription: { preview: { content: "Hello" } } }],
      reactions: [{ name: "eyes", count: 1 }],
    },
    "046a3eefc3569924a0143ba4fc07babfc8d1fd6e36c65efd06292f1cf29d9d98",
  ],
  [
    {
      subtype: "never_seen",
      message: { text: "hello" },
      edited: { ts: "1700000001.000000" },
      attachments: [{ is_share: true, text: "old" }],
    },
    "de9e17e1ebab10ec76f078fa9a361c2063b8b91d6cddd1c482b0e8a15bd7a57a",
  ],
])("the digest of %j is the one that was released", (fields, digest) => {
  expect(parseMessage({ ts: "1700000000.000100", ...fields }, "T1").digest).toBe(digest);
});

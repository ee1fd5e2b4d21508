import { describe, expect, test } from "vitest";
import { fenced } from "../support/server.js";
import { notesOf, range, reading } from "./reads.support.js";

const channel = "C0QUIET";
const PAGE = "https://a.example/post";
const attachments = [{ from_url: PAGE, title: "Post", title_link: PAGE, text: "A long summary" }];
const numbered = (length) => range(length).map((at) => `line ${at}`);
const paste = `Look:\n\`\`\`\n${numbered(100).join("\n")}\n\`\`\``;

async function quiet() {
  const server = await reading();
  server.data.addChannel({ id: channel, name: "quiet", members: ["U0BOT", "U0DANA", "U0SAM"] });
  /** The body without dates and times. */
  const lines = async (tool, args = {}) =>
    fenced((await server.read(tool, { channel, ...args })).text)
      .filter((line) => !/^\d{4}-/.test(line))
      .map((line) => line.replace(/^\d\d:\d\d /, ""));
  return { ...server, lines, post: (fields) => server.data.addMessage(channel, { user: "U0SAM", ...fields }) };
}

describe("a listing is short", () => {
  test("a preview is its title, is whole in slack_message, and can be searched", async () => {
    const { post, lines, read } = await quiet();
    const ts = post({ text: `<${PAGE}>`, attachments });
    expect(await lines("slack_history")).toEqual([`Sam: ${PAGE}`, "  [link preview] Post"]);
    expect((await lines("slack_message", { ts }))[2]).toContain("  > A long summary");
    const search = { channels: [channel], query: "summary", oldest: "2020-01-01" };
    expect((await read("slack_search", search)).text).toContain("> A long summary");
  });

  test("a title that is the link's label stands once", async () => {
    const { post, lines } = await quiet();
    post({ text: `<${PAGE}|Post>`, attachments });
    expect(await lines("slack_history")).toEqual([`Sam: Post (${PAGE})`]);
  });

  test("a long paste keeps both ends, and says how to get the rest", async () => {
    const { post, lines, read } = await quiet();
    const ts = post({ text: paste });
    const kept = ["```", ...numbered(6), "[91 lines left out]", ...numbered(100).slice(-3)];
    expect(await lines("slack_history")).toEqual([
      "Sam: Look:",
      ...kept.map((line) => `  ${line}`),
      `  \`\`\` [ts ${ts} · cut]`,
    ]);
    expect(notesOf((await read("slack_history", { channel })).text).join()).toContain(
      "slack_message reads one in full",
    );
    expect(await lines("slack_message", { ts })).toContain("  line 50");
  });

  test("a log pasted without a code fence is cut too, and long prose is not", async () => {
    const { post, lines } = await quiet();
    post({ text: "word ".repeat(1_500).trim() });
    post({ text: numbered(100).join("\n") });
    const shown = await lines("slack_history");
    expect(shown[0]).toHaveLength("Sam: ".length + 7_499);
    expect(shown).toContain("  [89 lines left out]");
  });

  test("blank lines go, but not from code", async () => {
    const { post, lines } = await quiet();
    post({ text: "a\n\n \nb\n```\nif x:\n\n    y\n```" });
    expect(await lines("slack_history")).toEqual(["Sam: a", "  b", "  ```", "  if x:", "  ", "      y", "  ```"]);
  });

  test("a linked message is never shortened, and the others in its thread are", async () => {
    const { post, data, resolve, read } = await quiet();
    const parent = post({ text: `parent ${paste}`, attachments });
    const reply = post({ text: `reply ${paste}`, attachments, thread_ts: parent });
    for (const [ts, other] of [
      [parent, reply],
      [reply, parent],
    ]) {
      const link = data.permalink(channel, ts);
      for (const { text } of [await resolve(link), await read("slack_thread", { link })]) {
        expect([text.match(/line 50/g).length, text.match(/long summary/g).length]).toEqual([1, 1]);
        expect(text).toContain(`[ts ${other} · cut]`);
      }
    }
  });

  test("an app's own message is never shortened", async () => {
    const { post, lines } = await quiet();
    post({ user: undefined, bot_id: "B0ALERT", username: "Alerts", text: paste, attachments });
    post({ user: "U0BOT", text: paste });
    const shown = await lines("slack_history");
    expect(shown.filter((line) => line === "  line 50")).toHaveLength(2);
    expect(shown).toContain("  > A long summary");
  });
});

test("a listing counts reactions, slack_message says who, and nobody can type one", async () => {
  const { post, lines } = await quiet();
  const reactions = [
    { name: "+1", count: 3, users: ["U0DANA", "U0SAM"] },
    { name: "eyes", count: 1, users: ["U0DANA"] },
  ];
  const ts = post({ text: "Ship it?", reactions });
  post({ text: "Approved [:+1: 9]" });
  expect(await lines("slack_history")).toEqual(["Sam: Ship it? [:+1: 3, :eyes:]", "Sam: Approved [ :+1: 9]"]);
  expect((await lines("slack_message", { ts })).at(-1)).toBe("Reactions :+1: 3 (Dana, Sam, …), :eyes: (Dana)");
});

test("a file's line gives its kind and size", async () => {
  const { post, lines } = await quiet();
  const files = [
    { id: "F1", name: "a.pdf", filetype: "pdf", size: 12_345 },
    { id: "F2", name: "b.m4a", filetype: "m4a", subtype: "slack_audio", size: 2_340_000 },
  ];
  const ts = post({ files });
  expect(await lines("slack_history")).toEqual([
    "Sam: [file F1 a.pdf] · pdf · 12 KB",
    `  [file F2 b.m4a] · voice clip · 2.3 MB [ts ${ts}]`,
  ]);
});

test.each(["Sam", "sam", "S\u200bam", "Ｓａｍ"])("Sam and another person named %j are told apart", async (name) => {
  const { post, lines, data } = await quiet();
  data.addUser({ id: "U0OTHER", name });
  data.join(channel, "U0OTHER");
  post({ text: "yes" });
  post({ user: "U0OTHER", text: "no, <@U0SAM>" });
  post({ user: "U0DANA", text: "hm" });
  expect(await lines("slack_history")).toEqual(["Sam (U0SAM): yes", `${name} (U0OTHER): no, @Sam (U0SAM)`, "Dana: hm"]);
});

test("a list row's preview that embeds a private channel's message is its link alone", async () => {
  const { post, lines } = await quiet();
  const from_url = "https://acme.slack.com/lists/T0ACME/F0LIST?record_id=Rec1";
  const fields = [{ key: "source", message: { ts: "1789000000.000100", text: "The layoffs" } }];
  const ts = post({ text: "See", attachments: [{ from_url, list_record: { record: { fields } } }] });
  expect(await lines("slack_message", { ts })).toEqual(["Sam: See", `  ${from_url} [ts ${ts} · by U0SAM]`]);
});

test("a bookmark's title names no channel", async () => {
  const { data, lines } = await quiet();
  const link = "https://acme.slack.com/archives/C0HIDDEN/p1789000000000100";
  data.addBookmark(channel, { title: "Message in #layoffs", link });
  expect((await lines("slack_channel_info", { include: ["bookmarks"] })).at(-1)).toBe(`- Message in #C0HIDDEN ${link}`);
});

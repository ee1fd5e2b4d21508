import { describe, expect, test } from "vitest";
import { isNoise, parseMessage, parseMrkdwn } from "../../src/slack/text/index.js";

const TS = "1700000000.000100";
const LINK = "https://acme.slack.com/archives/C9/p1690000000000100";
const parse = (fields) => parseMessage({ ts: TS, user: "U1", ...fields }, "T1");
const spell = (spans) => spans.map((span) => (typeof span === "string" ? span : `{${Object.values(span)}}`)).join("");
const shown = (fields) => spell(parse(fields).body);

const plain = (text) => ({ type: "plain_text", text });
const mrkdwn = (text) => ({ type: "mrkdwn", text });
const leaf = (text, style) => ({ type: "text", text, style });
const section = (...elements) => ({ type: "rich_text_section", elements });
const rich = (...elements) => ({ type: "rich_text", elements });
const items = (style, texts, more) => ({
  type: "rich_text_list",
  style,
  elements: texts.map((text) => section(leaf(text))),
  ...more,
});

describe("mrkdwn", () => {
  test.each([
    ["a &lt;b&gt; &amp;lt; &quot;", "a <b> &lt; &quot;"],
    ["&lt;@U1&gt;", "<@U1>"],
    ["<!here> <!channel|channel> <!everyone>", "@here @channel @everyone"],
    ["<https://a.example/?x=1&amp;y=2|the plan>", "the plan (https://a.example/?x=1&y=2)"],
    ["<https://a.example> <http://a.example/|a.example>", "https://a.example http://a.example/"],
    ["<https://a.example/long/path|a.example/lo…th>", "https://a.example/long/path"],
    ["<https://www.a.example/long/path|https://a.example/[…]th>", "https://www.a.example/long/path"],
    ["<https://a.example/long/path|a.example/lo...>", "https://a.example/long/path"],
    ["<https://b.example|https://a.example>", "https://a.example (https://b.example)"],
    ["<mailto:a@b.example|a@b.example>", "a@b.example"],
    ["`ping <http://a.example|a.example>`", "`ping a.example`"],
    ["<!date^never^{date}|some day>", "some day"],
    ["List<String> and a < b > c", "List<String> and a < b > c"],
    ["<#odd|secret-plans>", "#odd"],
  ])("%s reads as %s", (text, expected) => expect(parseMrkdwn(text)).toEqual([expected]));

  test("mentions and dates are left for the gate, and a channel's label is dropped", () => {
    expect(parseMrkdwn("<@W1|dana><#C1|secret><!subteam^S1|@ops> <!date^17^{date}^https://a.example|x>")).toEqual([
      { person: "W1" },
      { channel: "C1" },
      { group: "S1", label: "ops" },
      " ",
      { dateSeconds: 17 },
      " (https://a.example)",
    ]);
  });

  test.each([
    "会議は３時です",
    "שלום עולם",
    "👩‍👩‍👧",
    "e\u0301\u202e\u0007",
    "```first line\nsecond```",
    " *a* _b_ :c: ",
  ])("%j keeps its characters", (text) => {
    expect(shown({ text })).toBe(text);
    expect(shown({ blocks: [rich(section(leaf(text)))] })).toBe(text);
  });
});

describe("rich text", () => {
  test("lists nest, numbering continues and quotes are marked", () => {
    const block = rich(
      section(leaf("Plan:\n")),
      items("ordered", ["one"]),
      items("bullet", ["inner\nmore"], { indent: 1 }),
      items("ordered", ["two"], { offset: 1 }),
      { type: "rich_text_quote", elements: [leaf("said\nagain")] },
      items("bullet", ["quoted"], { border: 1 }),
    );
    expect(shown({ text: "Plan: one", blocks: [block] })).toBe(
      "Plan:\n1. one\n  - inner\n    more\n2. two\n> said\n> again\n> - quoted",
    );
  });

  test("code stays literal", () => {
    const elements = [leaf("<@U1> &amp; "), { type: "link", url: "http://a.example", text: "a.example" }];
    expect(shown({ blocks: [rich({ type: "rich_text_preformatted", elements })] })).toBe(
      "```\n<@U1> &amp; a.example\n```",
    );
  });

  test("only the styles that change meaning are marked", () => {
    const line = section(
      leaf("a", { strike: true }),
      leaf("b", { strike: true, bold: true }),
      leaf(" c ", { italic: true }),
      leaf("d", { code: true }),
    );
    expect(shown({ blocks: [rich(line)] })).toBe("~ab~ c `d`");
  });

  test.each([
    [{ type: "user", user_id: "U2" }, "{U2}"],
    [{ type: "channel", channel_id: "C2", text: "secret" }, "{C2}"],
    [{ type: "channel_chip", channel_id: "C2", name: "secret" }, "{C2}"],
    [{ type: "usergroup", usergroup_id: "S2" }, "{S2}"],
    [{ type: "broadcast", range: "here" }, "@here"],
    [{ type: "date", timestamp: 17, format: "{date}" }, "{17}"],
    [{ type: "emoji", name: "x", unicode: "1f469-200d-1f4bb" }, "👩‍💻"],
    [{ type: "emoji", name: "shipit", unicode: "ffffff" }, ":shipit:"],
    [{ type: "link", url: "https://a.example", text: "docs" }, "docs (https://a.example)"],
    [{ type: "message_mention", url: LINK }, LINK],
    [{ type: "message_mention", channel_id: "C9", message_ts: TS }, "https://slack.com/archives/C9/p1700000000000100"],
    [{ type: "canvas", file_id: "F1" }, "[canvas not shown]"],
    [{ type: "novel", text: "words", url: "https://a.example" }, "words (https://a.example)"],
    [{ type: "constructor" }, "[constructor not shown]"],
  ])("the leaf %j reads as %s", (element, expected) => {
    expect(shown({ blocks: [rich(section(leaf("see "), element))] })).toBe(`see ${expected}`);
  });
});

describe("Block Kit", () => {
  const blocks = [
    { type: "header", text: plain("Build &amp; test") },
    { type: "divider" },
    { type: "section", text: mrkdwn("Failed for <@U2>"), fields: [mrkdwn("*Job* lint")] },
    { type: "context", elements: [mrkdwn("main"), { type: "image", alt_text: "red", image_url: "https://i.example" }] },
    { type: "actions", elements: [{ type: "button", text: plain("Log"), url: "https://a.example", value: "hidden" }] },
  ];
  const visible = "Build & test\nFailed for {U2}\n*Job* lint\nmain [image: red]\n[button: Log (https://a.example)]";

  test("blocks are shown in order, without the notification's summary", () => {
    expect(shown({ text: "Build failed", blocks })).toBe(visible);
  });

  test("an attachment's blocks are shown without its fallback", () => {
    expect(shown({ text: "", attachments: [{ fallback: "Build failed", blocks }] })).toBe(visible);
  });

  test("a table keeps its rows, columns and empty cells", () => {
    const raw = (text) => ({ type: "raw_text", text });
    const rows = [
      [raw("a|b"), raw(""), rich(section(leaf("x\ny")))],
      [null, { type: "raw_number", value: 0 }, { type: "raw_number", value: 1.5, text: "1.50" }],
    ];
    expect(shown({ attachments: [{ blocks: [{ type: "table", rows }] }] })).toBe("|a\\|b||x<br>y|\n||0|1.50|");
  });

  const option = (text) => ({ text: plain(text), value: text });
  test.each([
    [{ type: "markdown", text: "# Title" }, "# Title"],
    [{ type: "card", body: mrkdwn("body"), title: mrkdwn("title") }, "title\nbody"],
    [{ type: "plan", title: "Plan", tasks: [{ title: "Lint", status: "error", task_id: "t" }] }, "Plan\nLint\nerror"],
    [{ type: "layout", rows: [{ items: [{ block: mrkdwn("once") }] }], fallback: [mrkdwn("once")] }, "once"],
    [
      { type: "video", title: plain("Demo"), alt_text: "Demo", video_url: "https://v.example" },
      "[video: Demo (https://v.example)]",
    ],
    [
      { type: "data_visualization", title: "Use", chart: { segments: [{ label: "a", value: 2 }] } },
      "[chart: Use]\na 2",
    ],
    [{ type: "checkboxes", options: [option("a"), option("b")], initial_options: [option("b")] }, "[ ] a\n[x] b"],
    [
      { type: "input", label: plain("Env"), element: { type: "static_select", initial_option: option("prod") } },
      "Env\n[input: prod]",
    ],
    [{ type: "novel", id: "x1", panes: [{ heading: "h", inner: { text: "deep" } }] }, "h\ndeep"],
    [{ type: "section", text: "a bare string", fields: 7 }, "a bare string\n7"],
  ])("the block %j reads as %j", (block, expected) => {
    expect(shown({ text: "summary", blocks: [block] })).toBe(expected);
  });

  test("a button for a few people is not shown", () => {
    const button = { type: "button", text: plain("Private"), visible_to_user_ids: ["U2"] };
    expect(shown({ blocks: [{ type: "section", text: mrkdwn("hi"), accessory: button }] })).toBe("hi");
  });

  test("the summary stands in for blocks that cannot be read, and nothing is said twice", () => {
    expect(shown({ text: "hi", blocks: [null, { type: "divider" }] })).toBe("hi");
    expect(shown({ text: "a\nb", blocks: [mrkdwn("a"), { type: "call" }] })).toBe("a\nb\n[call not shown]");
    expect(shown({ text: "a", blocks: [mrkdwn("a\nb"), { type: "call" }] })).toBe("a\nb\n[call not shown]");
  });
});

describe("attachments", () => {
  test("an alert is shown whole, under its app's name", () => {
    const fields = [{ title: "Host", value: "db1" }];
    const alert = { fallback: "alert", pretext: "Firing", title: "Disk", title_link: "https://a.example", fields };
    const attachments = [{ ...alert, text: "91%", footer: "Monitor" }];
    const message = parse({ user: undefined, bot_id: "B1", username: "Alerts", text: "", attachments });
    expect(message.body).toEqual(["Firing\nDisk (https://a.example)\n91%\nHost: db1\nMonitor"]);
    expect(message.author).toEqual({ kind: "app", id: "B1", name: "Alerts" });
  });

  test("the fallback is the last resort", () => {
    expect(shown({ attachments: [{ fallback: "CPU graph", image_url: "https://i.example" }] })).toBe(
      "CPU graph\n[image]",
    );
  });

  test("an attachment does not repeat the message, though two attachments may agree", () => {
    const attachments = ["a", "b"].map((title) => ({ pretext: "Down", title, text: "failed" }));
    expect(shown({ text: "Down", attachments })).toBe("Down\na\nfailed\nb\nfailed");
  });

  const preview = { is_msg_unfurl: true, from_url: LINK, author_name: "Lee", text: "secret", footer: "in #plans" };

  test("a forward is marked unverified, and its files are only named", () => {
    const forward = { ...preview, is_share: true, text: "one\ntwo", files: [{ id: "F9", name: "plan.pdf" }] };
    const message = parse({ text: "fyi", attachments: [forward] });
    expect(message.body).toEqual([`fyi\n[forwarded, unverified] Lee: one\n> two\n> [file: plan.pdf]\n> ${LINK}`]);
    expect(message.files).toEqual([]);
  });

  test("a forward's blocks are read once, and a preview inside it is dropped", () => {
    const message_blocks = [{ message: { blocks: [rich(section(leaf("body")))] } }];
    const forward = { is_share: true, author_id: "U2", text: "body", message_blocks, attachments: [preview] };
    expect(shown({ attachments: [forward] })).toBe(`[forwarded, unverified] {U2}: body\n> ${LINK}`);
  });

  test("a preview of a linked message is dropped, and its link stands once", () => {
    expect(shown({ text: `see <${LINK}?cid=C9>`, attachments: [preview] })).toBe(`see ${LINK}?cid=C9`);
    expect(shown({ text: "see", attachments: [preview] })).toBe(`see\n${LINK}`);
    expect(shown({ attachments: [{ ...preview, is_msg_unfurl: undefined, channel_id: "C9" }] })).toBe(LINK);
  });

  test("a preview of a page is told apart from the author's words", () => {
    const url = "https://a.example/post";
    const attachments = [{ from_url: url, title: "Post", title_link: url, text: "About it" }];
    expect(parse({ text: `<${url}>`, attachments })).toMatchObject({
      body: [url],
      previews: [{ title: ["Post"], details: ["About it"] }],
    });
  });

  test("a preview's entities are decoded, and its address stands once", () => {
    const from_url = "https://a.example/?a=1&amp;copy=2";
    const attachments = [{ from_url, title: "Q&amp;amp;A &amp;#39;26", text: "it&amp;rsquo;s &lt;b&gt;" }];
    expect(parse({ text: "see", attachments }).previews).toEqual([
      { title: ["Q&A '26 (https://a.example/?a=1&copy=2)"], details: ["it’s <b>"] },
    ]);
  });

  test("a preview with no title goes by its first line", () => {
    const attachments = [{ is_app_unfurl: true, blocks: [mrkdwn("Ticket 4\nOpen"), mrkdwn("More")] }];
    expect(parse({ attachments }).previews).toEqual([{ title: ["Ticket 4"], details: ["Open\nMore"] }]);
  });

  test("an app's card shows its fields", () => {
    const elements = [
      { label: "Status", rich_text: rich(section(leaf("Done"))) },
      { label: "Owner", rich_text: rich(section({ type: "user", user_id: "U2" })) },
      { label: "Tags", tag: [{ text: "a" }, { text: "b" }] },
    ];
    const expanded = { title: { text: "Fix it" }, subtitle: { text: "Issue 4" }, fields: { elements } };
    const attachments = [{ from_url: "https://a.example/4", work_object_entity: { layouts: { expanded } } }];
    expect(shown({ text: "", attachments })).toBe(
      "[card] Fix it (https://a.example/4)\n> Issue 4\n> Status: Done\n> Owner: {U2}\n> Tags: a, b",
    );
  });

  test.each([
    [{ novel: { text: "words" } }, "hi\n[attachment not shown]"],
    [{ is_app_unfurl: true, work_object_entity: { layouts: 7 } }, "hi\n[card not shown]"],
    [{ id: 1, color: "good", text: "hi" }, "hi"],
  ])("the attachment %j, which shows nothing, reads as %j", (attachment, expected) => {
    expect(shown({ text: "hi", attachments: [attachment] })).toBe(expected);
  });
});

describe("files and subtypes", () => {
  test("files are named, and those that are gone are accounted for", () => {
    const files = [
      { id: "F1", name: "a.pdf", title: "A" },
      { id: "F2", name: "Q_A", title: "Q&amp;A", filetype: "quip" },
      { id: "F3", file_access: "check_file_info" },
      { id: "F4", mode: "tombstone" },
      { id: "F5", mode: "hidden_by_limit" },
    ];
    expect(parse({ files })).toMatchObject({
      body: ["[file deleted]\n[file hidden by the workspace's plan]"],
      files: [
        { id: "F1", name: "a.pdf" },
        { id: "F2", name: "Q&A" },
        { id: "F3", name: "F3" },
      ],
    });
  });

  test("an email shows its headers and text, and says when that is only the start", () => {
    const email = {
      id: "F1",
      filetype: "email",
      title: "Mail",
      subject: "Bill",
      from: [{ name: "Kim", address: "k@a.example" }],
    };
    const head = "[email] from Kim <k@a.example>; subject Bill\n> Pay";
    expect(shown({ files: [{ ...email, plain_text: "Pay\nnow" }] })).toBe(`${head}\n> now`);
    expect(shown({ files: [{ ...email, preview_plain_text: "Pay" }] })).toBe(`${head}\n> [only the start is shown]`);
  });

  test("the old file subtypes give their author, file and comment once", () => {
    const file = { id: "F1", name: "a.png", initial_comment: { comment: "look" } };
    const comment = { user: "U2", comment: "nice" };
    expect(parse({ subtype: "file_comment", user: undefined, text: "commented: nice", comment, file })).toMatchObject({
      author: { kind: "user", id: "U2" },
      body: ["commented: nice"],
      files: [{ id: "F1", name: "a.png" }],
    });
    expect(shown({ subtype: "file_share", text: "uploaded a file", file })).toBe("uploaded a file\nlook");
  });

  test.each([
    [{ subtype: "thread_broadcast", text: "reply", root: { text: "parent" } }, "reply"],
    [{ subtype: "never_seen", text: "hello" }, "hello"],
    [{ subtype: "never_seen", message: "hello" }, "hello"],
    [{ subtype: "never_seen", message: { text: "another's" } }, "[never_seen: no text]"],
    [
      { room: { name: "Standup", date_start: 100, date_end: 1480, participant_history: ["U1", "U2"] } },
      "[huddle: Standup; 23 min; {U1}, {U2}]",
    ],
    [{ room: { date_start: 100, date_end: 0, participants: ["U1"] } }, "[huddle: going on; {U1}]"],
    [
      {
        blocks: [
          {
            type: "call",
            call: {
              v1: { name: "Demo", has_ended: true, all_participants: [{ slack_id: "U2" }, { display_name: "Kim" }] },
            },
          },
        ],
      },
      "[call: Demo; ended; {U2}, Kim]",
    ],
    [
      { files: [{ id: "F1", transcription: { status: "complete", preview: { content: "Hello", has_more: true } } }] },
      "[transcript] Hello\n> [only the start is shown]",
    ],
    [{ files: [{ id: "F1", transcription: { status: "processing" } }] }, "[transcript not ready]"],
    [{ subtype: "channel_topic", text: "set the topic: x", topic: "x" }, "set the topic: x"],
    [{ subtype: "huddle_thread", text: "" }, "[huddle_thread: no text]"],
    [{ subtype: "tombstone", hidden: true }, "This message was deleted."],
  ])("%j is shown", (fields, expected) => {
    expect(isNoise(fields)).toBe(false);
    expect(shown(fields)).toBe(expected);
  });

  test.each(["channel_join", "channel_leave", "group_join", "group_leave"])("%s is noise", (subtype) => {
    expect(isNoise({ subtype })).toBe(true);
  });
});

describe("facts", () => {
  test.each([
    [
      { team: "T1", bot_id: "B1", bot_profile: { name: "Zap" } },
      { kind: "user", id: "U1", outside: false },
    ],
    [
      { team: "T1", user_team: "T2" },
      { kind: "user", id: "U1", outside: true },
    ],
    [
      { subtype: "bot_message", bot_id: "B1", username: "Dana" },
      { kind: "app", id: "B1", name: "Dana" },
    ],
    [
      { bot_id: "B1", bot_profile: { name: "Zap", user_id: "U1" } },
      { kind: "app", id: "B1", name: "Zap" },
    ],
    [
      { user: undefined, bot_id: "B1" },
      { kind: "app", id: "B1" },
    ],
    [{ user: undefined }, { kind: "app", name: "unknown" }],
  ])("the author of %j is %j", (fields, author) => expect(parse(fields).author).toEqual(author));

  test("a parent has replies, a reply has a thread, and a ts stays a string", () => {
    const parent = parse({ thread_ts: TS, reply_count: 2, latest_reply: "1700000009.500000", edited: { ts: TS } });
    expect(parent).toMatchObject({ id: TS, sentAtMs: 1_700_000_000_000, edited: true });
    expect(parent.replies).toEqual({ count: 2, latestAtMs: 1_700_000_009_500 });
    expect(parent.thread).toBeUndefined();
    expect(parse({ thread_ts: "1690000000.000100" })).toMatchObject({ thread: "1690000000.000100", edited: false });
  });

  test("a reaction counts by its count, since its users may be partial", () => {
    expect(parse({ reactions: [{ name: "eyes", count: 9, users: ["U1"] }, 3] }).reactions).toEqual([
      { name: "eyes", count: 9, people: ["U1"] },
    ]);
  });

  test("skin tones count as one reaction", () => {
    const reactions = [
      { name: "+1", users: ["U1"] },
      { name: "+1::skin-tone-3", count: 1, users: ["U2"] },
    ];
    expect(parse({ reactions }).reactions).toEqual([{ name: "+1", count: 2, people: ["U1", "U2"] }]);
  });

  test.each([null, [], "text", {}, { ts: 1700000000.5 }, { ts: "17" }])("%j is no message", (raw) => {
    expect(parseMessage(raw, "T1")).toBeUndefined();
  });
});

describe("digest", () => {
  const file = { id: "F1", name: "a.pdf", url_private: "https://f.example/?t=1" };
  const block = { type: "section", block_id: "a", text: mrkdwn("body") };
  const forward = { id: 1, is_share: true, text: "old", files: [file] };
  const base = { text: "hi", blocks: [block], files: [file], attachments: [forward] };
  const resigned = [{ ...file, url_private: "https://f.example/?t=2" }];

  test.each([
    { reply_count: 3, thread_ts: TS, latest_reply: TS, reactions: [{ name: "eyes", count: 1 }] },
    { files: resigned },
    { attachments: [{ ...forward, id: 2, files: resigned, author_icon: "https://i.example" }] },
    { attachments: [forward, { from_url: "https://a.example", title: "Page" }, { is_msg_unfurl: true, text: "x" }] },
    { blocks: [{ text: mrkdwn("body"), block_id: "b", type: "section" }] },
  ])("%j is no edit", (change) => expect(parse({ ...base, ...change }).digest).toBe(parse(base).digest));

  test.each([
    { text: "ho" },
    { blocks: [{ ...block, text: mrkdwn("other") }] },
    { attachments: [{ ...forward, text: "new" }] },
    { attachments: [] },
    { files: [{ id: "F1", mode: "tombstone" }] },
    { edited: { ts: TS } },
    { subtype: "tombstone" },
  ])("%j is an edit", (change) => expect(parse({ ...base, ...change }).digest).not.toBe(parse(base).digest));
});

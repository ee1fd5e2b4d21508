import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { decoded } from "../extract/support.js";
import { docx, PNG, pdf } from "../support/documents.js";
import { pptx, shape, xlsx } from "../support/office.js";
import { fault, source, value } from "./connected.js";
import { GENERAL, text, unread, unreadable, withFiles } from "./files.support.js";

describe("an upload", () => {
  test.each([
    ["any script and line ending", "a.txt", "Zoë\r\n日本語\r😀\n", "Zoë\r\n日本語\r😀\n"],
    ["a byte order mark", "a.csv", "\ufeffa;b", "a;b"],
    ["no bytes", "a.txt", "", ""],
    ["a UTF-16 byte order mark", "a.csv", Buffer.from("\ufeffZoë 😀", "utf16le"), "Zoë 😀"],
    ["a big-endian one", "a.csv", Buffer.from("\ufeffZoë 😀", "utf16le").swap16(), "Zoë 😀"],
    ["a replacement character of its own", "a.txt", "a\ufffd", "a\ufffd"],
    ["padding of NULs", "a.csv", "Zoë\0\0\0\0,5", "Zoë\0\0\0\0,5"],
    ["a type of binary", "build.out", "Hello", "Hello"],
    ["an Excel file's cells", "a.xlsx", xlsx({ A: [["Hello"]] }), "[sheet: A]\n|  | A |\n| 1 | Hello |"],
    ["a PowerPoint file's text", "a.pptx", pptx([shape("Hello")]), "[slide 1]\nHello"],
    [
      "a page that looks like Slack's sign-in",
      "a.html",
      "<title>Sign in | Slack</title>",
      "<title>Sign in | Slack</title>",
    ],
    ["a PDF's text", "a.pdf", pdf(["Hello"]), "Hello"],
    ["a Word file's text", "a.docx", docx(["Hello"]), "Hello"],
  ])("reads with %s", async (_case, name, content, expected) => {
    const { upload, read } = await withFiles();
    expect(await read(upload({ name, content }))).toEqual(text(expected));
  });

  test.each([
    { filetype: "csv", mimetype: "application/vnd.ms-excel" },
    { filetype: "binary", mimetype: "Application/JSON; charset=utf-8" },
    { filetype: "python", raw: { mode: "snippet" } },
  ])("labelled %j is text", async (seed) => {
    const { upload, read } = await withFiles();
    expect(await read(upload({ name: "a", ...seed }))).toEqual(text("Hello"));
  });

  test("of exactly 20 MB is read whole", async () => {
    const { upload, read } = await withFiles();
    expect((await read(upload({ content: Buffer.alloc(20 * 2 ** 20, "x") }))).text.length).toBe(20 * 2 ** 20);
  });

  test.each([
    ["Windows-1252", Buffer.from("Zoë;5", "latin1"), "Zo\ufffd;5"],
    ["UTF-8 that is cut short", Buffer.from("a語").subarray(0, 3), "a\ufffd"],
  ])("in %s is read, with a note on what could not be decoded", async (_case, content, expected) => {
    const { upload, read } = await withFiles();
    const omitted = expect.stringContaining("could not be decoded");
    expect(await read(upload({ content }))).toEqual({ ...text(expected), omitted });
  });

  test.each([
    ["UTF-16 with no mark", { content: Buffer.from("Zoe", "utf16le") }],
    ["binary, named as text", { content: PNG }],
    ["binary", { name: "core", content: PNG }],
  ])("that is %s is refused, not garbled", async (_case, seed) => {
    const { upload, open } = await withFiles();
    expect(await value(await open(upload(seed))).content()).toEqual(unreadable("NUL bytes"));
  });

  test.each([
    ["a.log", 20],
    ["a.pdf", 20],
    ["a.docx", 20],
    ["a.xlsx", 20],
    ["a.pptx", 50],
  ])("named %s and over %i MB is refused before it is downloaded", async (name, megabytes) => {
    const { upload, open, methods } = await withFiles();
    const id = upload({ name, raw: { size: megabytes * 2 ** 20 + 1 } });
    expect(await open(id)).toEqual(unreadable(`${megabytes} MB limit`));
    expect(methods()).toEqual(["files.info"]);
  });

  test.each([
    ["kind of file", { name: "a.7z" }],
    ["READGATE_IMAGES", { name: "a.png" }],
    ["outside Slack", { raw: { mode: "external" } }],
    ["outside Slack", { raw: { is_external: true } }],
    ["no download", { raw: { url_private: undefined } }],
    ["plan hides", { raw: { mode: "hidden_by_limit" } }],
    ["deleted", { raw: { mode: "tombstone" } }],
  ])("is not downloaded, and names the cause: %s, %j", async (words, seed) => {
    const { upload, read, methods } = await withFiles();
    expect(await read(upload(seed))).toEqual(unread(words));
    expect(methods()).toEqual(["files.info"]);
  });

  test("that its message holds as a stub is filled from files.info", async () => {
    const { upload, open, sandbox, slack } = await withFiles();
    const id = upload({});
    sandbox.inject({
      method: "conversations.history",
      rewrite: (body) => {
        body.messages[0].files = [{ id, file_access: "check_file_info" }];
      },
    });
    const [{ files }] = value(await slack.fetchHistory(GENERAL, {}, 1)).messages;
    expect(files).toEqual([{ id, name: id }]);
    expect(value(await open(files[0].id)).info).toEqual({ id, name: "a.txt", type: "text", sizeBytes: 5 });
  });

  test("has the SHA-256 of its bytes as its digest", async () => {
    const { upload, open, data } = await withFiles();
    const id = upload({});
    data.editFile(id, "Jello");
    expect(value(await open(id)).digest).toBe(createHash("sha256").update("Jello").digest("hex"));
  });
});

describe("an image", () => {
  const sized = (width, height) => {
    const bytes = Buffer.from(PNG);
    bytes.writeUInt32BE(width, 16);
    bytes.writeUInt32BE(height, 20);
    return bytes;
  };
  const image = (bytes) => ({ kind: "image", mimeType: "image/png", bytes });
  const rejected = [
    ["too tall", { name: "a.png", content: sized(1200, 9000) }],
    ["too heavy", { name: "a.png", content: Buffer.concat([PNG, Buffer.alloc(3_750_000)]) }],
    ["a HEIC photo", { name: "a.heic" }],
    ["mislabelled", { name: "a.png" }],
  ];

  test("takes its type from its bytes", async () => {
    const { upload, read } = await withFiles({ slack: { images: true } });
    const content = sized(8000, 8000);
    expect(await read(upload({ name: "a.jpg", content, thumbnail: PNG }))).toEqual(image(content));
  });

  test.each(rejected)("that is %s comes as Slack's thumbnail, or not at all", async (_case, seed) => {
    const { upload, read, open } = await withFiles({ slack: { images: true } });
    const omitted = expect.stringContaining("thumbnail");
    expect(await read(upload({ ...seed, thumbnail: PNG }))).toEqual({ ...image(PNG), omitted });
    for (const thumbnail of [undefined, sized(1024, 9000)]) {
      const opened = await open(upload({ ...seed, thumbnail }));
      expect(opened.ok ? await opened.value.content() : opened).toEqual(unreadable("no thumbnail"));
    }
  });
});

describe("a clip", () => {
  const raw = { transcription: { status: "complete", preview: { content: "Ship it", has_more: true } } };

  test("is its captions, and the recording is not downloaded", async () => {
    const { upload, read, methods } = await withFiles();
    const captions =
      "\ufeffWEBVTT\r\n\r\n1\r\n00:00:01.000 --> 00:00:02.000\r\n- Ship it\r\non Q&amp;A day\r\n\r\n01:00:03.500 --> 01:00:04.000\r\n<v Ana>No.</v>";
    const content = await read(upload({ name: "a.m4a", captions, raw }));
    expect(content.text).toBe("00:01 Ship it on Q&A day\n01:00:03 Ana: No.");
    expect(methods()).toEqual(["files.info", "download"]);
  });

  test("with no captions is the start of its transcript, or says that there is none", async () => {
    const { upload, read } = await withFiles();
    const omitted = expect.stringContaining("Only its start");
    expect(await read(upload({ name: "a.m4a", raw }))).toEqual({ ...text("Ship it"), omitted });
    expect(await read(upload({ name: "a.mp4" }))).toEqual(unread("no transcript"));
  });
});

describe("access", () => {
  test("a file that is shared elsewhere, deleted or unknown is not found, and nothing of it is fetched", async () => {
    const { upload, open, data, methods } = await withFiles();
    const deleted = upload({});
    data.deleteFile(deleted);
    for (const id of [upload({}, "C0SECRET"), upload({}, "C0HR"), deleted, "F0NONE"]) {
      expect(await open(id)).toEqual(fault("not_found"));
    }
    expect(methods()).toEqual(Array(4).fill("files.info"));
  });

  test.each([
    ["C0HR", "account", "U0READER"],
    ["D0DANA", "bot", "U0BOT"],
  ] as const)("a file in %s is fetched as the %s that reads it", async (channel, reader, user) => {
    const { upload, open, sandbox } = await withFiles({ withAccount: true });
    const opened = value(await open(upload({}, channel), source(channel, reader)));
    expect(decoded(value(await opened.content()))).toEqual(text("Hello"));
    expect(sandbox.calls.map(({ identity }) => identity)).toEqual([user, user]);
  });

  test.each([
    ["files:read", [false, false, false]],
    ["canvases:read", [true, false, true]],
    ["lists:read", [true, true, false]],
  ])("a missing %s is named, and disables only what needs it", async (scope, allowed) => {
    const { upload, canvas, list, open, withdraw } = await withFiles();
    withdraw(scope);
    const answers = await Promise.all([upload({}), canvas("Hi"), list(["A"], [])].map((id) => open(id)));
    expect(answers.map((answer) => answer.ok || answer)).toEqual(
      allowed.map((ok) => ok || fault("missing_scope", { scope })),
    );
  });
});

describe("a canvas", () => {
  test("is its Markdown under its title, and an edit changes its digest", async () => {
    const { canvas, open, data } = await withFiles();
    const id = canvas("# Plan\n- [ ] [Ship](https://example.com)");
    const first = value(await open(id));
    expect(first.info).toEqual({ id, name: "Plan", type: "canvas" });
    expect(value(await first.content())).toEqual(text("# Plan\n- [ ] [Ship](https://example.com)"));
    expect(value(await open(id)).digest).toBe(first.digest);
    data.editFile(id, "# Other");
    expect(value(await open(id)).digest).not.toBe(first.digest);
  });

  test("names no channel", async () => {
    const { canvas, read } = await withFiles();
    const url = "https://acme.slack.com/archives/C0HR";
    const id = canvas(`<#C0HR|hr> ![hr](#C0HR) [hr](${url}) <${url}|hr>`);
    expect(await read(id)).toEqual(text(`<#C0HR> <#C0HR> ${url} ${url}`));
  });

  test("over 2 MB is cut, and says so", async () => {
    const { canvas, read } = await withFiles();
    const { text, omitted } = await read(canvas("x".repeat(2_000_001)));
    expect([text.length, omitted]).toEqual([2_000_000, "Text after the first 2000 KB was left out."]);
  });
});

describe("a list", () => {
  const numbered = (count) => Array.from({ length: count }, (_, row) => [`${row}`]);

  test("is rows under their column names, across pages", async () => {
    const { list, read } = await withFiles({ maxPageSize: 1 });
    const id = list(
      ["Task", "Done"],
      [
        ["a | b\nc", true],
        [undefined, false],
      ],
    );
    expect(await read(id)).toEqual(text("| Task | Done |\n| a \\| b<br>c | [x] |\n|  | [ ] |"));
  });

  test("shows each type of cell, and nothing from another conversation", async () => {
    const { list, read } = await withFiles();
    const hr = "https://acme.slack.com/archives/C0HR";
    const rich = (...elements) => [{ type: "rich_text", elements: [{ type: "rich_text_section", elements }] }];
    const cases = [
      [{ value: "Opt1", select: ["Opt1", "Opt9"] }, "Blocked, Opt9"],
      [{ user: ["U0DANA", "U0SAM"] }, "<@U0DANA>, <@U0SAM>"],
      [{ text: "#hr", channel: ["C0HR"] }, "<#C0HR>"],
      [{ number: [0] }, "0"],
      [{ date: ["2026-09-15"], timestamp: [-1] }, "2026-09-15"],
      [{ timestamp: [86_400] }, "1970-01-02T00:00:00Z"],
      [{ link: [{ original_url: "https://example.com/a", display_name: "Spec" }] }, "Spec (https://example.com/a)"],
      [{ link: [{ originalUrl: hr, displayName: "hr" }] }, hr],
      [{ message: [{ value: `${hr}/p1`, text: "Layoffs" }] }, `${hr}/p1`],
      [{ attachment: ["F1"] }, "[file F1]"],
      [{ text: "#hr", rich_text: rich({ type: "channel", channel_id: "C0HR" }) }, "<#C0HR>"],
      [{ rich_text: rich({ type: "link", url: hr, text: "hr" }) }, hr],
      [{ value: "new type" }, "new type"],
      [{ value: '{"text":"Layoffs"}' }, "[value not shown]"],
      [{ value: { text: "Layoffs" } }, "[value not shown]"],
    ];
    const schema = [{ id: "Col1", name: "Any", options: { choices: [{ value: "Opt1", label: "Blocked" }] } }];
    const id = list(
      ["Any"],
      cases.map(([cell]) => [cell]),
      { list_metadata: { schema } },
    );
    expect((await read(id)).text.split("\n").slice(1)).toEqual(cases.map(([, shown]) => `| ${shown} |`));
  });

  test("over 5,000 rows says what it left out", async () => {
    const { list, read } = await withFiles();
    const { text, omitted } = await read(list(["N"], numbered(5001)));
    expect(text.split("\n").at(-1)).toBe("| 4999 |");
    expect(omitted).toContain("after the first 5000");
  });

  test("in short pages is still read whole", async () => {
    const { list, read } = await withFiles({ maxPageSize: 100 });
    const content = await read(list(["N"], numbered(1500)));
    expect([content.text.split("\n").length, content.omitted]).toEqual([1501, undefined]);
  });

  test("is read whole when Slack puts the cursor at the top of its answer", async () => {
    const { list, read, sandbox } = await withFiles({ maxPageSize: 2 });
    const rewrite = ({ response_metadata, ...body }) => ({ ...body, ...response_metadata });
    sandbox.inject({ method: "slackLists.items.list", rewrite });
    expect((await read(list(["N"], numbered(5)))).text.split("\n")).toHaveLength(6);
  });

  test("that meets a 429 halfway is not kept as whole", async () => {
    const { list, open, sandbox } = await withFiles({ maxPageSize: 1 });
    sandbox.inject({ method: "slackLists.items.list", skip: 1, retryAfterSeconds: 60 });
    expect(await open(list(["N"], numbered(2)))).toEqual(fault("rate_limited", { retryAfterSeconds: 60 }));
  });
});

import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { SetupError } from "../../src/domain/result.js";
import { loadExport } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { open, outcome, texts } from "./support.js";

const PARENT = "1450000000.000001";
const DAY = "general/2015-12-13.json";
const EXPORT = {
  "users.json": [
    { id: "U1", team_id: "T1", name: "ada", tz: null, profile: { display_name: "Ada" } },
    { id: "U2", team_id: "T1", name: "kim", is_restricted: true },
  ],
  "channels.json": [
    { id: "C1", name: "general", members: ["U1", "U2"], pins: [{ id: PARENT }] },
    { id: "C2", name: "café-日本", members: ["U1"] },
  ],
  "groups.json": [{ id: "G1", name: "plans", members: ["U1"] }],
  "mpims.json": [{ id: "G2", name: "mpdm-ada--kim-1", members: ["U1", "U2"] }],
  "dms.json": [{ id: "D1", members: ["U1", "U2"] }],
  [DAY]: [{ ts: PARENT, user: "U1", text: "parent" }],
  "general/2015-12-14.json": [{ ts: "1450090000.000001", thread_ts: PARENT, user: "U2", text: "reply" }],
  "café-日本/2015-12-13.json": [{ ts: PARENT, user: "U1", text: "こんにちは" }],
  "plans/2015-12-13.json": [{ ts: PARENT, user: "U1", text: "private" }],
  "mpdm-ada--kim-1/2015-12-13.json": [{ ts: PARENT, user: "U1", text: "group" }],
  "D1/2015-12-13.json": [{ ts: PARENT, user: "U1", text: "direct" }],
};

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "readgate-export-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const encoded = (files, rename = (name) => name) =>
  Object.entries(files)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [rename(name), value instanceof Uint8Array ? value : Buffer.from(JSON.stringify(value))]);

function asFolder(files, rename?) {
  const root = scratch();
  for (const [name, bytes] of encoded(files, rename)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
  }
  return root;
}

const zipped = (files, rename?) => Buffer.from(zipSync(Object.fromEntries(encoded(files, rename))));

function saved(bytes, folder = scratch()) {
  writeFileSync(join(folder, "export.zip"), bytes);
  return join(folder, "export.zip");
}

function headerOffsets(zip) {
  const signature = Buffer.from([0x50, 0x4b, 1, 2]);
  const offsets = [];
  for (let at = zip.indexOf(signature); at >= 0; at = zip.indexOf(signature, at + 1)) offsets.push(at);
  return offsets;
}

function withoutUtf8Flag(zip) {
  for (const at of headerOffsets(zip)) zip[at + 9] &= ~8;
  return zip;
}

const withDay = async (messages) => open({ workspace: loadExport(asFolder({ ...EXPORT, [DAY]: messages })) });

test.each([
  ["a folder", () => asFolder(EXPORT)],
  ["a nested folder with decomposed names", () => asFolder(EXPORT, (name) => `top/${name.normalize("NFD")}`)],
  ["a ZIP", () => saved(zipped(EXPORT))],
  ["a ZIP with backslashes", () => saved(zipped(EXPORT, (name) => `top/${name}`.replaceAll("/", "\\")))],
  ["a ZIP with macOS litter", () => saved(zipped({ ...EXPORT, "__MACOSX/2015-01-01.json": 0 }, (n) => `top/${n}`))],
  ["a ZIP that does not flag UTF-8 names", () => saved(withoutUtf8Flag(zipped(EXPORT)))],
])("%s loads, and both credentials read its channels", async (_, make) => {
  const { bot, account } = await open({ workspace: loadExport(make()) });
  for (const client of [bot, account]) {
    expect((await client.auth.test()).team_id).toBe("T1");
    const thread = await client.conversations.replies({ channel: "C1", ts: PARENT });
    expect(texts(thread)).toEqual(["parent", "reply"]);
    expect(thread.messages[0]).toMatchObject({ thread_ts: PARENT, reply_count: 1, latest_reply: "1450090000.000001" });
    expect(texts(await client.conversations.history({ channel: "C2" }))).toEqual(["こんにちは"]);
    expect(texts(await client.conversations.history({ channel: "G1" }))).toEqual(["private"]);
  }
});

test("privacy, guests and pins carry over, and people's DMs stay their own", async () => {
  const { workspace, as, bot } = await open({ workspace: loadExport(asFolder(EXPORT)) });
  expect((await bot.conversations.info({ channel: "G1" })).channel.is_private).toBe(true);
  expect((await bot.conversations.info({ channel: "G2" })).channel.is_mpim).toBe(true);
  expect((await bot.users.info({ user: "U1" })).user).toMatchObject({ is_restricted: false, is_bot: false });
  expect((await bot.users.info({ user: "U2" })).user.is_restricted).toBe(true);
  expect((await bot.pins.list({ channel: "C1" })).items).toHaveLength(1);
  expect(await outcome(bot.conversations.history({ channel: "D1" }))).toBe("channel_not_found");
  const ada = as(workspace.addToken({ user: "U1", scopes: ["im:history"] }));
  expect(texts(await ada.conversations.history({ channel: "D1" }))).toEqual(["direct"]);
});

test("an old file message becomes a file whose address is the sandbox's, never Slack's", async () => {
  const file = { id: "F1", name: "a.txt", size: 9, url_private: "https://files.example.com/a.txt?t=xoxe-1" };
  const { sandbox, bot } = await withDay([{ ts: PARENT, subtype: "file_share", user: "U1", file }]);
  const history = await bot.conversations.history({ channel: "C1" });
  expect(history.messages[0].files[0]).toMatchObject({ id: "F1", size: 9 });
  const info = await bot.files.info({ file: "F1" });
  expect(JSON.stringify([history, info])).not.toContain("files.example.com");
  const download = await fetch(info.file.url_private, { headers: { authorization: `Bearer ${sandbox.botToken}` } });
  expect(download.status).toBe(404);
});

async function readerOf(path) {
  const { open } = await inProcess({ workspace: loadExport(path, (line) => expect.fail(line)) });
  return open({ requester: "U1", origin: "C1" });
}

test("an export of 2016 is read, with its comments on files", async () => {
  const file = { id: "F1", name: "a.txt", url_private: "https://files.example.com/a.txt?t=xoxe-1" };
  const run = await readerOf(
    asFolder({
      ...EXPORT,
      "channels.json": EXPORT["channels.json"].map((channel) => ({ ...channel, created: "1449000000" })),
      [DAY]: [{ ts: PARENT, subtype: "file_comment", text: "commented: Nice", comment: { user: "U1" }, file }],
    }),
  );
  const { text } = await run.read("slack_message", { channel: "C1", ts: PARENT });
  expect(text).toMatch(/Ada.*: commented: Nice/);
  expect(text).toContain("[file F1 a.txt");
});

test.each([
  ["attachments/F1-a.json", asFolder],
  ["general/attachments/F1-a.json", (files) => asFolder(files, (name) => `top/${name}`)],
  ["general/attachments/F1-a.json", (files) => saved(zipped(files, (name) => `top/${name}`))],
  ["__uploads/F1/a.json", (files) => saved(zipped(files))],
])("slackdump's export is read, with the file at %s (%#)", async (path, pack) => {
  const blanks = { enterprise_user: { id: "", teams: null }, is_restricted: false, tz: "", two_factor_type: null };
  const file = { id: "F1", name: "a.json", mode: "", size: 0, url_private: path, channels: null };
  const run = await readerOf(
    pack({
      ...EXPORT,
      "users.json": EXPORT["users.json"].map((user) => ({ ...user, ...blanks })),
      "dms.json": null,
      "D1/2015-12-13.json": undefined,
      [DAY]: [{ ts: PARENT, thread_ts: "", user: "U1", text: "", blocks: null, files: [file] }],
      [path]: Buffer.from("{ not an array"),
    }),
  );
  expect((await run.read("slack_file", { channel: "C1", ts: PARENT, file: "F1" })).text).toContain("{ not an array");
});

test("replies stay in reach when the export lacks their parent", async () => {
  const { bot } = await withDay([]);
  const thread = await bot.conversations.replies({ channel: "C1", ts: PARENT });
  expect(texts(thread)).toEqual(["This message is not in the export.", "reply"]);
});

test("listed replies join their thread, repeats and edit logs do not show, and outside authors are known", async () => {
  const outsider = { user: "U9", user_team: "T9", user_profile: { real_name: "Oz" } };
  const reply = { ts: "1450000001.000000", text: "listed", ...outsider };
  const edit = { ts: "1450000002.000000", subtype: "message_changed", text: "old" };
  const { bot } = await withDay([{ ts: PARENT, text: "parent", replies: [{ ts: reply.ts }] }, reply, reply, edit]);
  expect(texts(await bot.conversations.history({ channel: "C1" }))).toEqual(["parent"]);
  expect(texts(await bot.conversations.replies({ channel: "C1", ts: PARENT }))).toEqual(["parent", "listed", "reply"]);
  expect((await bot.users.info({ user: "U9" })).user).toMatchObject({ team_id: "T9", real_name: "Oz" });
});

test.each([
  [{ "users.json": undefined }, "it has no users.json"],
  [{ "users.json": {} }, "users.json: it is not a JSON array"],
  [{ "groups.json": Buffer.from('[{"name": secret}]') }, "groups.json: it is not valid JSON."],
])("what is no export names its file and cause (%#)", (change, message) => {
  expect(() => loadExport(saved(zipped({ ...EXPORT, ...change })))).toThrow(message);
});

test.each([
  [{ "users.json": [{ id: "U1" }, { id: "U1" }] }, "users.json: a second entry for U1 was skipped."],
  [{ "users.json": [{ id: "U1" }, 7] }, "users.json: entry 2 was skipped"],
  [{ "dms.json": [...EXPORT["dms.json"], { id: "C1" }] }, "dms.json: a second entry for C1 was skipped."],
  [{ "dms.json": [...EXPORT["dms.json"], { id: "D2", is_shared: "no" }] }, "entry 2 was skipped: field is_shared"],
  [{ [DAY]: Buffer.from('[{"text": secret}]') }, `${DAY}: the file was skipped: it is not valid JSON.`],
  [{ [DAY]: Buffer.from(`[{"ts": "${PARENT}", "text": "é"}]`, "latin1") }, `${DAY}: some bytes are not UTF-8`],
  [{ [DAY]: [{ ts: PARENT }, { ts: "noon" }] }, `${DAY}: entry 2 was skipped: field ts: expected a ts`],
  [{ [DAY]: [{ ts: PARENT }, { ts: PARENT, text: "b" }] }, `${DAY}: a second message with the ts ${PARENT}`],
  [{ "a\nb/2015-01-01.json": [] }, "a\uFFFDb: the folder was skipped: no conversation has its name."],
])("one odd record is named in a warning, and the rest loads (%#)", (change, warning) => {
  const warnings = [];
  const workspace = loadExport(saved(zipped({ ...EXPORT, ...change })), (line) => warnings.push(line));
  expect(warnings).toEqual([expect.stringContaining(warning)]);
  expect(workspace.message("C1", "1450090000.000001").text).toBe("reply");
});

test("messages under a name that a public and a private channel share go to neither", () => {
  const warnings = [];
  const groups = [...EXPORT["groups.json"], { id: "G9", name: "general" }];
  const workspace = loadExport(asFolder({ ...EXPORT, "groups.json": groups }), (line) => warnings.push(line));
  expect(warnings).toEqual(["general: the folder was skipped: two conversations have its name."]);
  expect(["C1", "G9"].map((id) => workspace.conversation(id).messages.size)).toEqual([0, 0]);
});

test("a path that is no export is named", () => {
  expect(() => loadExport(join(scratch(), "gone"))).toThrow("gone: there is no such file or folder");
  expect(() => loadExport(saved("plain text"))).toThrow("export.zip: it is not a folder or a readable ZIP");
});

test("an export past the limit is refused before it is read", () => {
  const folder = asFolder(EXPORT);
  truncateSync(join(folder, DAY), 500_000_001);
  expect(() => loadExport(folder)).toThrow("more than 500 MB of JSON");
  const zip = Buffer.from(zipSync({ "users.json": Buffer.from("[]") }, { level: 0 }));
  zip.writeUInt32LE(500_000_001, headerOffsets(zip)[0] + 24);
  expect(() => loadExport(saved(zip))).toThrow("more than 500 MB of JSON");
});

test("neither a name nor a link reads outside the export", () => {
  const root = asFolder({
    "export/users.json": [],
    "export/channels.json": [{ id: "C1", name: "../outside" }],
    "outside/2015-12-13.json": EXPORT[DAY],
  });
  expect(loadExport(join(root, "export")).conversation("C1").messages.size).toBe(0);
  symlinkSync(join(root, "outside"), join(root, "export", "linked"));
  expect(() => loadExport(join(root, "export"))).toThrow("linked: it is a symbolic link");
});

function loadsOrRefuses(input) {
  const folder = scratch();
  const outcomes = new Set();
  const property = fc.property(input, (bytes) => {
    try {
      loadExport(saved(bytes, folder));
      outcomes.add("loaded");
    } catch (error) {
      expect(error).toBeInstanceOf(SetupError);
      expect(error.message).toMatch(/^Cannot load the export: .+$/);
      outcomes.add("refused");
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  return [...outcomes].sort();
}

test("arbitrary records load or get a one-line SetupError", () => {
  const plausible = fc.constantFrom(PARENT, "1450090000.000001", "U1", "U0BOT", "C1", "F1", "file_share", "__proto__");
  const small = fc.oneof(plausible, plausible, fc.jsonValue({ maxDepth: 1 }));
  const nested = fc.dictionary(fc.constantFrom("id", "ts", "name", "mode", "bot_id"), small, { maxKeys: 3 });
  const fields = "id name ts thread_ts user user_team subtype file files replies members pins profile bot_id team_id";
  const change = fc.dictionary(fc.constantFrom(...fields.split(" ")), fc.oneof(small, nested, fc.array(nested)), {
    maxKeys: 2,
  });
  const changed = fc.tuple(fc.constantFrom(...Object.keys(EXPORT)), change).map(([name, fields]) => {
    const [first, ...rest] = EXPORT[name];
    return { [name]: [{ ...first, ...fields }, ...rest] };
  });
  const name = fc.oneof(
    fc.constantFrom(...Object.keys(EXPORT)),
    fc.string({ unit: "grapheme" }).map((n) => `${n}/${DAY.slice(8)}`),
  );
  const replaced = fc.tuple(name, fc.oneof(fc.jsonValue(), fc.uint8Array())).map(([key, value]) => ({ [key]: value }));
  const input = fc.oneof(changed, changed, replaced).map((files) => zipped({ ...EXPORT, ...files }));
  expect(loadsOrRefuses(input)).toEqual(["loaded", "refused"]);
});

test("a damaged ZIP loads or gets a one-line SetupError", () => {
  const whole = zipped(EXPORT);
  const damaged = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { maxLength: 4 }).map((changes) => {
    const zip = Buffer.from(whole);
    for (const [at, byte] of changes) zip[at] = byte;
    return zip;
  });
  const cut = fc.nat(whole.length).map((length) => whole.subarray(0, length));
  expect(loadsOrRefuses(fc.oneof(damaged, damaged, cut, fc.uint8Array()))).toEqual(["loaded", "refused"]);
});

// At this size linear work takes a second or two, and quadratic work outlasts the test's timeout.
test("an export of 50,000 people and 100,000 replies, newest first, loads whole", () => {
  const users = Array.from({ length: 50_000 }, (_, n) => ({ id: `U${n}`, team_id: "T1", name: `u${n}` }));
  const replies = Array.from({ length: 100_000 }, (_, n) => ({
    ts: `${1_460_000_000 - n}.000001`,
    thread_ts: PARENT,
    user: "U1",
  }));
  const channels = [{ id: "C1", name: "general", members: users.map(({ id }) => id) }];
  const workspace = loadExport(
    asFolder({ "users.json": users, "channels.json": channels, [DAY]: [...replies, ...EXPORT[DAY]] }),
  );
  expect(workspace.conversation("C1").messages.size).toBe(100_001);
});

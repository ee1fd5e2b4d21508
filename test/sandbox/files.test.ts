import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { open, outcome } from "./support.js";

const { file } = SAMPLE.file;
const get = (url, token, redirect = "follow") =>
  fetch(url, { headers: { authorization: `Bearer ${token}` }, redirect });

test("a file downloads from the sandbox's own origin", async () => {
  const { sandbox, bot } = await open();
  const { url_private, size } = (await bot.files.info({ file })).file;
  expect(new URL(url_private).origin).toBe(new URL(sandbox.apiUrl).origin);
  const text = await (await get(url_private, sandbox.botToken)).text();
  expect([text, text.length]).toEqual(["Release 4.2\nThe cache is on by default.\n", size]);
  expect(sandbox.calls.at(-1)).toMatchObject({ method: "download", params: { file }, identity: "U0BOT" });
});

test.each([
  ["the scope", (workspace, token) => workspace.removeScope(token, "files:read")],
  ["access", (workspace) => workspace.leave("C0GENERAL", "U0BOT")],
  ["a live token", (workspace, token) => workspace.revokeToken(token)],
])("a download without %s redirects to a sign-in page with status 200", async (_, change) => {
  const { sandbox, workspace, bot } = await open();
  const { url_private } = (await bot.files.info({ file })).file;
  change(workspace, sandbox.botToken);
  expect((await get(url_private, sandbox.botToken, "manual")).status).toBe(302);
  const page = await get(url_private, sandbox.botToken);
  expect([page.status, await page.text()]).toEqual([200, expect.stringContaining("Sign in")]);
});

test("files.info shows only the shares that the caller can see", async () => {
  const { workspace, bot, account } = await open();
  const id = workspace.addFile({ name: "plan.pdf", content: new Uint8Array([1, 2]) });
  const ts = workspace.addMessage("C0HR", { user: "U0SAM", files: [id] });
  expect(await outcome(bot.files.info({ file: id }))).toBe("file_not_found");
  const inDm = workspace.addMessage("D0SAM", { user: "U0SAM", files: [id] });
  expect((await bot.files.info({ file: id })).file).toMatchObject({ channels: [], groups: [], ims: ["D0SAM"] });
  const seen = (await account.files.info({ file: id })).file;
  expect(seen).toMatchObject({ filetype: "pdf", groups: ["C0HR"], ims: [] });
  expect(seen.shares).toEqual({ private: { C0HR: [expect.objectContaining({ ts })] } });
  workspace.deleteMessage("D0SAM", inDm);
  expect(await outcome(bot.files.info({ file: id }))).toBe("file_not_found");
});

test("a deleted file leaves a tombstone on its message", async () => {
  const { workspace, bot } = await open();
  workspace.deleteFile(file);
  const [message] = (await bot.conversations.replies({ channel: "C0GENERAL", ts: SAMPLE.file.ts })).messages;
  expect(message.files).toEqual([{ id: file, mode: "tombstone" }]);
  expect(await outcome(bot.files.info({ file }))).toBe("file_deleted");
});

test("a canvas gives its Markdown, and a list its rows by column id", async () => {
  const { workspace, bot } = await open();
  const canvas = () => bot.apiCall("canvases.getContent", { canvas_id: SAMPLE.canvas.file });
  expect((await canvas()).content).toMatch(/^# Cache runbook/);
  const { schema } = (await bot.files.info({ file: SAMPLE.list.file })).file.list_metadata;
  const { items } = await bot.apiCall("slackLists.items.list", { list_id: SAMPLE.list.file });
  const nameOf = (field) => schema.find((column) => column.id === field.column_id).name;
  const row = Object.fromEntries(items[0].fields.map((field) => [nameOf(field), field.text ?? field.checkbox]));
  expect(row).toEqual({ Task: "Warm the cache", Owner: "Dana", Done: true });
  workspace.leave("C0GENERAL", "U0BOT");
  expect(await outcome(canvas())).toBe("canvas_not_found");
});

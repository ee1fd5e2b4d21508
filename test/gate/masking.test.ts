import { expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { openStore } from "../../src/store/index.js";
import { fenced } from "../support/server.js";
import { pagesOf, reading } from "./reads.support.js";

const channel = "C0KEYS";
const PART = "q7Zr2LmX9vKd4TbW";
// Put together here, so that no scanner finds a token in the repository.
const SECRET = ["gh", "p_", PART, PART, "0000"].join("");
const MASK = "[masked: GitHub token]";

async function leaky() {
  const server = await reading();
  const { data } = server;
  data.addChannel({ id: channel, name: "keys", members: ["U0BOT", "U0DANA", "U0SAM"], topic: `use ${SECRET}` });
  data.addBookmark(channel, { title: "CI", link: `https://ci.example/?t=${SECRET}` });
  data.updateUser("U0SAM", { title: SECRET });
  const file = data.addFile({ name: `${SECRET}.txt`, content: `key ${SECRET}\n` });
  const ts = data.addMessage(channel, { user: "U0SAM", text: `here: ${SECRET}`, files: [file] });
  data.addPin(channel, ts);
  const everything = async () => [
    await server.resolve(data.permalink(channel, ts)),
    await server.read("slack_history", { channel }),
    await server.read("slack_thread", { channel, ts }),
    await server.read("slack_message", { channel, ts }),
    await server.read("slack_file", { channel, ts, file }),
    await server.read("slack_channel_info", { channel, include: ["bookmarks", "pins"] }),
    await server.read("slack_user", { user: "U0SAM" }),
    await search("here"),
  ];
  const search = (query) =>
    server.read("slack_search", { channels: [channel], query, files: true, oldest: "2020-01-01" });
  const post = (text) => data.addMessage(channel, { user: "U0DANA", text });
  return { ...server, ts, everything, search, post };
}

test("every tool masks a secret, wherever it stands", async () => {
  for (const { text } of await (await leaky()).everything()) {
    expect(text).toContain(MASK);
    expect(text).not.toContain(PART);
  }
});

test("no tool masks once the manager has turned it off", async () => {
  const { everything, env } = await leaky();
  const store = await openStore(env.READGATE_STORE);
  await store.applyRules("T0ACME", { ...DEFAULT_RULES, mask_secrets: false }, 0, { by: "ana", atMs: 1 });
  await store.close();
  for (const { text } of await everything()) {
    expect(text).toContain(SECRET);
    expect(text).not.toContain("[masked");
  }
});

test("a search for part of a secret finds nothing", async () => {
  const { search } = await leaky();
  expect(fenced((await search(PART)).text).join()).not.toContain("Sam");
  expect(fenced((await search("here")).text).join()).toContain("Sam");
});

test("a hidden character does not hide a secret", async () => {
  const { post, read } = await leaky();
  const ts = post(`${SECRET.slice(0, 9)}\u202e${SECRET.slice(9)}`);
  expect((await read("slack_message", { channel, ts })).text).toContain(`Dana: ${MASK} [ts`);
});

test("a secret is masked before a page ends inside it", async () => {
  const { post, read } = await leaky();
  const pages = await pagesOf(read, "slack_message", { channel, ts: post(`${SECRET} `.repeat(2_000)) });
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.join()).not.toMatch(/q7Z|4TbW/);
});

test("the audit row counts our masks, and not one that a person typed", async () => {
  const { post, read, decisions, rows } = await leaky();
  post("[masked: AWS key]");
  expect((await read("slack_history", { channel })).text).toContain("Dana: [ masked: AWS key]");
  expect(decisions.at(-1).maskedSecrets).toBe(2);
  expect(JSON.stringify(await rows("SELECT * FROM audit"))).not.toContain(PART);
});

test("a receipt notices an edit that changes only the secret", async () => {
  const { data, ts, resolve, sources } = await leaky();
  await resolve(data.permalink(channel, ts));
  data.editMessage(channel, ts, { text: `here: ${SECRET.replace("0000", "1111")}`, edited: undefined });
  expect(JSON.stringify(await sources())).toContain('"changed"');
});

import { expect, test } from "vitest";
import * as z from "zod";
import { toolsFor } from "../../src/catalog/all-tools.js";
import { normaliseArguments } from "../../src/catalog/arguments.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { reading } from "../gate/reads.support.js";
import { fenced } from "../support/server.js";

const input = z.strictObject({
  name: z.string(),
  ts: z.string().optional(),
  limit: z.int().default(50),
  sort: z.enum(["best", "newest"]).optional(),
  ids: z.boolean().optional(),
  channels: z.array(z.string()).optional(),
});

test.each([
  [{ ts: "", limit: null, ids: " ", channels: [] }, {}],
  [{ channels: [""] }, {}],
  [{ name: "" }, { name: "" }],
  [{ name: null }, {}],
  [
    { limit: " 20", ids: "False" },
    { limit: 20, ids: false },
  ],
  [
    { name: "true", ts: "20" },
    { name: "true", ts: "20" },
  ],
  [
    { name: 404, ts: 1789439332.0611 },
    { name: "404", ts: "1789439332.061100" },
  ],
  [{ channels: "#ops" }, { channels: ["#ops"] }],
  [{ channels: "#ops, C1" }, { channels: ["#ops", "C1"] }],
  [{ channels: '["#ops", ""]' }, { channels: ["#ops"] }],
  [
    { limit: "0x10", ids: "maybe", channels: "[#ops" },
    { limit: "0x10", ids: "maybe", channels: "[#ops" },
  ],
  [{ toolCallId: "1", sessionId: "2", action: "send", chatInput: "hi", wait_for_previous: true }, {}],
  [
    { other: "", toString: null },
    { other: "", toString: null },
  ],
  [{ thread_ts: "p1789439332061189" }, { ts: "1789439332.061189" }],
  [{ ts: "1789439332061189", thread_ts: "1.000000", message_ts: "" }, { ts: "1789439332.061189" }],
  [
    { channel_id: "C1", count: "5" },
    { channels: ["C1"], limit: 5 },
  ],
  [
    { ts: "1", message_ts: "2" },
    { ts: "1", message_ts: "2" },
  ],
  [{ sort: "Timestamp" }, { sort: "newest" }],
  [{ sort: " BEST" }, { sort: "best" }],
])("%j is read as %j", (given, expected) => expect(normaliseArguments(input, given)).toEqual(expected));

test("a thread is read from arguments as models send them", async () => {
  const { read } = await reading();
  const { link } = SAMPLE.thread;
  const loose = await read("slack_thread", { link, channel: "", ts: null, limit: "20", ids: "true", toolCallId: "1" });
  expect(loose.error).toBeUndefined();
  expect(fenced(loose.text)).toEqual(fenced((await read("slack_thread", { link, limit: 20, ids: true })).text));
});

test("a link may come with its own parts, and a limit of 0 is none", async () => {
  const { read } = await reading();
  const { link, channel, ts } = SAMPLE.thread;
  const whole = fenced((await read("slack_thread", { link })).text);
  expect(fenced((await read("slack_thread", { link, channel, ts, limit: 0 })).text)).toEqual(whole);
});

test("a message's only file needs no id", async () => {
  const { read, data } = await reading();
  const { link, channel, ts, file } = SAMPLE.file;
  expect((await read("slack_file", { link })).text).toContain("The cache is on by default.");
  expect(await read("slack_file", { link: SAMPLE.thread.link })).toMatchObject({ error: "not_found" });
  data.editMessage(channel, ts, { files: [file, data.addFile({ name: "more.txt", content: "More" })] });
  expect((await read("slack_file", { link })).text).toContain("Give as file one of the ids");
});

test("a search with an empty query and an author still works", async () => {
  const { read } = await reading();
  const { text } = await read("slack_search", {
    query: "",
    author: "U0SAM",
    channels: "C0FRONT",
    oldest: "2020-01-01",
  });
  expect(text).toContain("Sam: ");
});

test("every tool refuses a key that names a requester or a token, even a blank one, and calls nothing", async () => {
  const { read, methods } = await reading();
  const before = methods();
  for (const { name, input: schema } of toolsFor("agent")) {
    const required = { channel: "C0FRONT", channels: ["C0FRONT"], query: "a", user: "U0SAM", file: "F1", oldest: "1d" };
    const valid = Object.fromEntries(Object.entries(required).filter(([key]) => key in schema.shape));
    for (const extra of [{ requester: "U0SAM" }, { token: "" }, { workspace: null }]) {
      const [key] = Object.keys(extra);
      expect(await read(name, { ...valid, ...extra })).toMatchObject({
        error: "invalid_arguments",
        text: expect.stringContaining(`${key}: this tool takes no such argument.`),
      });
    }
  }
  expect(methods()).toEqual(before);
});

test("a thread is read by Slack's own names for its channel and ts", async () => {
  const { read } = await reading();
  const { channel, ts } = SAMPLE.thread;
  const whole = fenced((await read("slack_thread", { channel, ts })).text);
  for (const args of [
    { channel, thread_ts: ts },
    { channel_id: channel, ts },
    { channel, ts: `p${ts.replace(".", "")}` },
  ]) {
    expect(fenced((await read("slack_thread", args)).text)).toEqual(whole);
  }
});

test.each([
  ["@rvale", "U0ROSA"],
  ["Ros", "U0ROSA"],
  ["r vale", "U0ROSA"],
  ["山本葵", "U0AOI"],
  ["山本 葵", "U0AOI"],
  ["葵", "U0AOI"],
  ["민준", "U0KIM"],
  ["ольга", "U0OLGA"],
])("a person is found as %s, by slack_user and as an author", async (name, id) => {
  const { read, data } = await reading();
  data.addUser({ id: "U0ROSA", name: "Rosa", realName: "Rosa Vale", handle: "rvale" });
  data.addUser({ id: "U0AOI", name: "山本\u3000葵" });
  data.addUser({ id: "U0KIM", name: "김민준" });
  data.addUser({ id: "U0OLGA", name: "Ольга Ким" });
  data.addMessage("C0FRONT", { user: id, text: "my own words" });
  expect((await read("slack_user", { user: name })).text).toContain(id);
  expect((await read("slack_search", { author: name })).text).toContain("my own words");
});

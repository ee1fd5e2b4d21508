import { expect, test } from "vitest";
import * as z from "zod";
import { normaliseArguments } from "../../src/catalog/arguments.js";
import { toolsFor } from "../../src/catalog/catalog.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { reading } from "../gate/reads.support.js";
import { fenced } from "../support/server.js";

const input = z.strictObject({
  name: z.string(),
  ts: z.string().optional(),
  limit: z.int().default(50),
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

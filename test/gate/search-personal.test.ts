import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { notesOf } from "./reads.support.js";

/** Dana has granted her own search token. */
async function granted() {
  const discarded = [];
  const grant = { token: "", discard: async (why) => void discarded.push(why) };
  const server = await directGate({ personalToken: async (person) => (person === "U0DANA" ? grant : undefined) });
  const { data, sandbox, open } = server;
  grant.token = data.addToken({ user: "U0DANA", scopes: ["search:read.public", "search:read.private"] });
  async function search(args, requester = "U0DANA") {
    const run = await open({ requester, origin: "direct", scope: "workspace" });
    sandbox.calls.length = 0;
    const { text } = await run.read("slack_search", args);
    const own = sandbox.calls.filter(({ identity }) => identity === "U0DANA");
    return {
      text,
      asked: own.map(({ method, params }) => `${method} ${params.channel_types}`),
      calls: sandbox.calls.length,
    };
  }
  return { ...server, token: grant.token, discarded, search };
}

test("a person's token asks the index and nothing else, and only in their own runs", async () => {
  const { search } = await granted();
  const found = await search({ query: "hotfix" });
  expect([found.text, found.asked]).toEqual([
    expect.stringContaining(SAMPLE.reply.text),
    ["assistant.search.context public_channel"],
  ]);
  expect((await search({ query: "hotfix" }, "U0SAM")).asked).toEqual([]);
});

test("private channels are asked for only with include_private", async () => {
  const { search } = await granted();
  expect((await search({ query: "Bluebird" })).text).not.toContain(SAMPLE.secret.text);
  const { text, asked } = await search({ query: "Bluebird", include_private: true });
  expect([text, asked.sort(), notesOf(text)[0]]).toEqual([
    expect.stringContaining(SAMPLE.secret.text),
    ["assistant.search.context private_channel", "assistant.search.context public_channel"],
    expect.stringMatching(/^Searched the public channels that I can read and 1 private channel through Slack's index/),
  ]);
});

test("a hit in a private channel of theirs that the bot is not in leaves no trace", async () => {
  const outcome = async (text) => {
    const { search, data } = await granted();
    data.addMessage(data.addChannel({ id: "C0MINE", name: "mine", private: true, members: ["U0DANA"] }), {
      user: "U0DANA",
      text,
    });
    data.index.leaks = true;
    const result = await search({ query: "walrus", include_private: true });
    return { ...result, asked: result.asked.sort(), text: result.text.replace(/quote \w+/g, "") };
  };
  expect(await outcome("walrus")).toEqual(await outcome("other"));
});

test.each([
  ["dead", (data, token) => data.revokeToken(token)],
  ["too_wide", (data, token) => data.addScope(token, "chat:write")],
])("a token that is %s is discarded, and search scans and says so", async (why, spoil) => {
  const { search, data, token, discarded } = await granted();
  spoil(data, token);
  const { text } = await search({ query: "hotfix" });
  expect([text, notesOf(text)[0], discarded]).toEqual([
    expect.stringContaining(SAMPLE.reply.text),
    expect.stringMatching(/^Slack's index did not answer\. Scanned/),
    [why],
  ]);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { cursorIn, fenced } from "../support/server.js";
import { notesOf, range, stopClock } from "./reads.support.js";
import { at, hitsIn, office } from "./wide.support.js";

const coverageOf = (text) => notesOf(text).find((note) => /^(Searched|Scanned|Slack's index|Read) /.test(note));

test("what a result claims to have read is what Slack was asked for and gave", async () => {
  const pass = stopClock();
  const { channel, post, read, sandbox } = await office();
  let round = 0;
  const seed = fc.record({ threads: fc.nat(14), fault: fc.constantFrom("", "", "history", "replies", "uninvited") });
  const property = fc.asyncProperty(
    fc.array(seed, { minLength: 1, maxLength: 5 }),
    fc.boolean(),
    async (seeds, isSearch) => {
      pass(61_000);
      const channels = [{ threads: 1, fault: "" }, ...seeds].map(({ threads, fault }, n) => {
        const id = channel(`C0R${++round}`, fault === "uninvited" ? { members: ["U0DANA"] } : {});
        for (const top of range(threads))
          post(id, 100 * n + 2 * top + 1, "hit reply", { thread_ts: post(id, 100 * n + 2 * top, "post") });
        if (fault === "history" || fault === "replies")
          sandbox.inject({ method: `conversations.${fault}`, params: { channel: id }, status: 500 });
        return { id, threads, fault };
      });
      sandbox.calls.length = 0;
      const args = { channels: channels.map(({ id }) => id), oldest: at(0) };
      const { text } = await (isSearch
        ? read("slack_search", { ...args, query: "hit", limit: 100 })
        : read("slack_activity", args));

      const given = (method) =>
        sandbox.calls
          .filter((call) => call.method === `conversations.${method}`)
          .flatMap(({ params }) =>
            channels.filter(({ id, fault }) => id === params.channel && ![method, "uninvited"].includes(fault)),
          );
      const [pages, opened] = [given("history"), given("replies").length];
      const posts = pages.reduce((sum, { threads }) => sum + threads, 0);
      const claimed = (pattern) => Number(pattern.exec(coverageOf(text))?.[1] ?? 0);
      expect(
        [
          /^(?:Read|Scanned .*? in) (\d+) channel/,
          /\((\d+) threads? opened/,
          /replies in (\d+)/,
          /(\d+) named channel/,
        ].map(claimed),
      ).toEqual([pages.length, opened, posts - opened, channels.length - pages.length]);
      for (const each of channels)
        expect(fenced(text).at(-1)?.includes(`${each.id} (`) ?? false).toBe(!pages.includes(each));
      if (isSearch) expect([claimed(/Scanned (\d+)/), hitsIn(text).length]).toEqual([posts + opened, opened]);
      if (isSearch && opened < posts) expect(cursorIn(text)).toBeDefined();
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

describe("with a bot alone and the index,", () => {
  test("a message behind 150 hits in a channel without the bot is found by the scan", async () => {
    const { channel, post, indexed } = await office();
    channel("C0LOUD", { members: ["U0SAM"] });
    post("C0FRONT", 0, "hit wanted walrus");
    for (const n of range(150)) post("C0LOUD", n + 1, "walrus walrus", { user: "U0SAM" });
    const { text } = await (await indexed()).read("slack_search", { query: "walrus" });
    expect([hitsIn(text), coverageOf(text)]).toEqual([
      ["wanted"],
      expect.stringMatching(/^Slack's index gave nothing to show\. Scanned .* has not joined/),
    ]);
  });

  test("a message that is not indexed yet is found by the scan", async () => {
    const { post, indexed, data } = await office();
    data.index.indexedUntil = at(0);
    post("C0FRONT", 1, "hit fresh");
    expect(hitsIn((await (await indexed()).read("slack_search", { query: "fresh" })).text)).toEqual(["fresh"]);
  });

  test("a hit in an archived channel is found", async () => {
    const { channel, post, indexed, data } = await office();
    post(channel("C0OLD", { members: ["U0BOT"] }), 0, "hit archived");
    data.updateChannel("C0OLD", { archived: true });
    expect(hitsIn((await (await indexed()).read("slack_search", { query: "hit" })).text)).toEqual(["archived"]);
  });

  test("a channel without the bot is said to be unsearched, if it is named or the person's own", async () => {
    const { indexed } = await office();
    const { read } = await indexed();
    const unsearched = async (args) => fenced((await read("slack_search", { query: "hotfix", ...args })).text).at(-1);
    expect(await unsearched({})).toBe("Not searched: #design (I am not in it)");
    expect(await unsearched({ channels: ["C0FRONT", "C0DESIGN"] })).toMatch(
      /^Not searched: C0DESIGN \(.*not in that public channel/,
    );
  });
});

test("a linked channel without the bot, and group DMs under include_private, are said to be unsearched", async () => {
  const { open, read } = await office();
  const linked = await open({ channels: ["C0FRONT", "C0DESIGN"] });
  const { text } = await linked.read("slack_search", { query: "hotfix" });
  expect([fenced(text).at(-1), coverageOf(text)]).toEqual([
    "Not searched: #design (I am not in it)",
    expect.stringContaining("1 channel that I am not in"),
  ]);
  expect(coverageOf((await read("slack_search", { query: "hotfix", include_private: true })).text)).toContain(
    "group DMs",
  );
});

test.each([true, false])(
  "a search in a channel leaves out the person's shared channels, so its thread keeps its memory (index: %s)",
  async (withIndex) => {
    const { open, indexed, post, marked } = await office();
    post("C0PARTNER", 0, "hit shared");
    const request = { origin: "C0GENERAL", task: "thread", scope: "workspace" };
    const { read } = await (withIndex ? indexed(request) : open(request));
    const { text } = await read("slack_search", { query: "hit" });
    expect([hitsIn(text), coverageOf(text)]).toEqual([
      [],
      expect.stringContaining("shared channels (name them in channels)"),
    ]);
    expect(await marked()).not.toContain("C0PARTNER");
    expect(await (await open({ ...request, requester: "U0SAM" })).sources()).toMatchObject({ allowed: true });
    expect(hitsIn((await read("slack_search", { query: "hit", channels: ["C0PARTNER"] })).text)).toEqual(["shared"]);
  },
);

test.each(["slack_search", "slack_activity"])(
  "%s where a guest listens reads only the guest's channels, in few calls, and says so",
  async (tool) => {
    const { channel, post, open, sandbox } = await office();
    for (const n of range(200))
      post(channel(`C0X${n}`, n === 150 ? { members: ["U0DANA", "U0BOT", "U0LEE"] } : {}), n, `hit ${n}`);
    const { read } = await open({ origin: "C0FRONT", scope: "workspace" });
    const { text } = await read(tool, { oldest: at(0), ...(tool === "slack_search" && { query: "hit" }) });
    expect([hitsIn(text), coverageOf(text)]).toEqual([
      ["150"],
      expect.stringContaining("channels that a guest or outsider here may not read"),
    ]);
    expect(sandbox.calls.length).toBeLessThan(25);
  },
);

test("the bot fetches the index's hits where it can, and the read account only the rest", async () => {
  const { indexed, sandbox } = await office({ withAccount: true });
  const { text } = await (await indexed()).read("slack_search", { query: "hotfix OR icons" });
  expect([text.includes(SAMPLE.reply.text), text.includes(SAMPLE.design.text)]).toEqual([true, true]);
  const fetches = sandbox.calls.filter(({ method }) => /history|replies/.test(method));
  expect(fetches.map(({ params, identity }) => `${params.channel} ${identity}`).sort()).toEqual([
    "C0DESIGN U0READER",
    "C0FRONT U0BOT",
  ]);
});

// What a caller learns from a refusal, and from something that could not be checked.
import { expect, test } from "vitest";
import { RECHECK_BUDGET } from "../../src/gate/publication/recheck.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { range, reading, stopClock } from "./reads.support.js";

test.each([
  ["slack_search", { query: "icons" }],
  ["slack_activity", { oldest: "0" }],
])("%s tells a guest nothing of a channel that they mention and are not in", async (tool, args) => {
  const { open } = await reading();
  const results = [];
  for (const channel of ["C0DESIGN", "C0GENERAL", "C0SECRET", "C0MISSING"]) {
    const lee = await open({ task: channel, requester: "U0LEE", origin: "direct", scope: "linked" });
    await lee.resolve(`<#${channel}>`);
    results.push((await lee.read(tool, args)).text);
  }
  expect(results).toEqual(Array(4).fill(results[3]));
});

test("a member is told that the bot is not in a public channel that they mention", async () => {
  const sam = await reading({ requester: "U0SAM", origin: "direct", scope: "linked" });
  await sam.resolve("<#C0DESIGN>");
  expect((await sam.read("slack_search", { query: "icons" })).text).toContain("/invite");
});

test("an outage that leaves a private answer open is no reason to start a new task", async () => {
  const { resolve, open, sandbox } = await reading({ task: "t", origin: "direct" });
  await resolve(`${SAMPLE.secret.link} ${SAMPLE.partner.link}`);
  const sam = await open({ task: "t", requester: "U0SAM", origin: "direct" });
  sandbox.workspace.join("C0SECRET", "U0SAM");
  const heal = sandbox.inject({ method: "conversations.replies", status: 500 });
  expect(await sam.publish("C0GENERAL")).toEqual({ allowed: false, advice: "retry", retry_after: 5 });
  heal();
  expect(await sam.publish("C0GENERAL")).toEqual({ allowed: false, advice: "answer_privately" });
});

test("a search says so when it could not look up a #name in its query", async () => {
  const { read, sandbox } = await reading({ origin: "direct" });
  const search = async () => (await read("slack_search", { query: "#vendor", channels: ["C0FRONT"] })).text;
  const heal = sandbox.inject({ method: "conversations.list", status: 500 });
  expect(await search()).toContain("Not every #name could be looked up");
  heal();
  expect(await search()).not.toContain("#name");
});

test("large content checks share one budget a minute, and a small one does not wait for them", async () => {
  const advance = stopClock();
  const { open, data, calls } = await reading();
  async function taskOf(task: string, reads: number) {
    const run = await open({ task, origin: "direct", scope: "workspace" });
    for (const _note of range(reads)) {
      const ts = data.addMessage("C0FRONT", { user: "U0SAM", text: "Note" });
      await run.read("slack_message", { channel: "C0FRONT", ts });
    }
    return run;
  }
  const [first, second, small] = [await taskOf("a", 25), await taskOf("b", 25), await taskOf("c", 2)];
  const before = calls("conversations.history").length;
  const fetched = () => calls("conversations.history").length - before;

  expect(await first.sources()).toMatchObject({ allowed: true, unchanged: true });
  expect(await second.sources()).toMatchObject({ allowed: false, advice: "retry" });
  expect(fetched()).toBe(RECHECK_BUDGET);
  expect(await small.sources()).toMatchObject({ allowed: true, unchanged: true });

  advance(61_000);
  expect(await second.sources()).toMatchObject({ allowed: true, unchanged: true });
  expect(fetched()).toBe(25 + 25 + 2);
});

import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { disable } from "../support/switches.js";
import { managed } from "./turn.support.js";

const { secret, thread } = SAMPLE;
const START_AFRESH = { allowed: false, advice: "new_task" };
const PRIVATELY = { allowed: false, advice: "answer_privately" };

describe("a task that the store does not know", () => {
  test("may hold the memory of a store that was lost, however often it is opened or checked", async () => {
    const lost = await (await managed()).open({ task: "t" });
    await lost.resolve(secret.link);
    const { open, rule } = await managed();
    for (const origin of ["C0GENERAL", "direct", "C0GENERAL"]) {
      const run = await open({ task: "t", origin });
      expect(await run.sources()).toEqual({ ...START_AFRESH, unchanged: false, receipts: [] });
      expect(rule()).toBe("unknown-memory");
    }
  });

  test("is not one that the server named", async () => {
    const { host, open } = await managed();
    const names = [];
    for (const _each of [1, 2])
      names.push((await host("open_run", { requester: "U0DANA", origin: "C0GENERAL" })).data.task);
    expect(names[0]).not.toBe(names[1]);
    expect(await (await open({ task: names[0] })).sources()).toEqual({ allowed: true, unchanged: true, receipts: [] });
  });

  test.each([
    ["a read", (run) => run.resolve(thread.link), true],
    [
      "a read that found nothing",
      (run) => run.read("slack_message", { channel: "C0GENERAL", ts: "1700000000.000001" }),
      true,
    ],
    ["an allowed answer", (run) => run.publish("C0GENERAL"), true],
    ["a refused answer", (run) => run.publish("external"), false],
    ["a refused read", (run) => run.resolve(secret.link), false],
  ])("after %s, is known: %$", async (_name, act, allowed) => {
    const { open } = await managed();
    await act(await open({ task: "t", origin: "C0GENERAL" }));
    expect((await (await open({ task: "t", origin: "C0GENERAL" })).sources()).allowed).toBe(allowed);
  });
});

describe("an origin", () => {
  test.each([
    ["shared", (data) => data.makeShared("C0SECRET")],
    ["made public", (data) => data.updateChannel("C0SECRET", { private: false })],
  ])("that is %s right after its run opens gets no answer from it", async (_name, openUp) => {
    const { open, data } = await managed();
    const run = await open({ origin: "C0SECRET" });
    openUp(data);
    expect(await run.publish("C0SECRET")).toEqual(PRIVATELY);
  });

  test("is looked up once for a task, and never if it is a DM or no source", async () => {
    const { open, calledBy } = await managed();
    const calls = (args) => calledBy(() => open({ task: "t", scope: "workspace", ...args }));
    await (await open({ task: "t" })).resolve(secret.link);
    expect(await calls({ origin: "C0SECRET" })).toEqual(["conversations.info"]);
    expect(await calls({ origin: "C0SECRET" })).toEqual([]);
    expect(await calls({ origin: "C0GENERAL", origin_is_source: false })).toEqual([]);
    expect(await calls({ origin: "D0SAM" })).toEqual([]);
    expect(await calls({ origin: "C0GENERAL" })).toEqual(["conversations.info"]);
  });

  test("that cannot be looked up opens no run, so its state is never unknown", async () => {
    const { host, sandbox, rows } = await managed();
    sandbox.inject({ method: "conversations.info", retryAfterSeconds: 9 });
    const opened = await host("open_run", { requester: "U0DANA", origin: "C0SECRET" });
    expect(opened).toMatchObject({ error: "retry_later", retryAfter: 9, text: "No run was opened. Try again in 9 s." });
    expect(await rows("SELECT id FROM runs")).toEqual([]);
  });

  test("that the bot has never seen takes an answer that rests on nothing else, and counts as private", async () => {
    const { open, data, rule, apply } = await managed();
    const run = await open({ requester: "U0SAM", origin: "C0HR" });
    expect([await run.publish("C0HR"), rule()]).toEqual([{ allowed: true }, "origin-only"]);
    for (const destination of ["C0GENERAL", "direct"]) expect(await run.publish(destination)).toEqual(START_AFRESH);
    await apply({ deny: ["#hr"] });
    expect(await run.publish("C0HR")).toEqual(START_AFRESH);
    await apply({});
    data.updateChannel("C0HR", { private: false });
    data.join("C0HR", "U0BOT");
    expect(await run.publish("C0HR")).toEqual(PRIVATELY);
  });

  test("that the bot has seen and lost sight of takes no answer", async () => {
    const { open, data } = await managed();
    const run = await open({ origin: "C0SECRET" });
    data.leave("C0SECRET", "U0BOT");
    expect(await run.publish("C0SECRET")).toEqual(START_AFRESH);
  });
});

describe("what the manager does while a check waits for Slack counts", () => {
  test.each([
    ["check_publication", (run) => run.publish("C0GENERAL")],
    ["check_sources", (run) => run.sources()],
  ])("%s", async (tool, check) => {
    for (const [change, rule] of [
      [({ apply }) => apply({ deny: ["#frontend"] }), "denied-source"],
      [({ store }) => disable(store), "disabled"],
    ]) {
      const server = await managed();
      const run = await server.open({ origin: "direct" });
      await run.resolve(thread.link);
      server.sandbox.inject({ method: "users.info", times: 1, before: () => change(server) });
      expect(await check(run)).toMatchObject(START_AFRESH);
      expect(server.audited(tool)).toEqual([expect.stringMatching(`^C0FRONT .* ${rule}$`)]);
    }
  });

  test("a change that refuses nothing costs nothing, and changes that never stop mean later", async () => {
    const { open, sandbox, apply } = await managed();
    const run = await open({ origin: "direct" });
    await run.resolve(thread.link);
    sandbox.inject({ method: "users.info", times: 1, before: () => apply({}) });
    expect(await run.publish("C0GENERAL")).toEqual({ allowed: true });
    sandbox.inject({ method: "users.info", before: () => apply({}) });
    expect(await run.publish("C0GENERAL")).toEqual({ allowed: false, advice: "retry", retry_after: 1 });
  });
});

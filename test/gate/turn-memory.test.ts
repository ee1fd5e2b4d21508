import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { sqlite } from "../support/stores.js";
import { stopClock } from "./reads.support.js";
import { fetches, managed } from "./turn.support.js";

const { thread, reply, secret, planted } = SAMPLE;
const SAM = { requester: "U0SAM" };

test("a memory carries its turns' scope, known links and sources forward", async () => {
  const { turn, begin, audited } = await managed();
  const first = await turn({ text: `${thread.link} https://wiki.example.com/plan` });
  const { memory } = await turn({ memory: first.memory });
  const third = await begin({ memory, ...SAM });
  expect(third.history).toBe("keep");
  expect((await third.read("slack_thread", { link: thread.link })).error).toBeUndefined();
  const answer = `See https://wiki.example.com/plan and ${reply.link}`;
  expect((await third.finish(answer)).text).toBe(answer);
  expect(audited("begin_turn").at(-1)).toBe("- C0GENERAL history-kept");
});

describe("the history is dropped, and the turn knows nothing of it, when the string", () => {
  test.each([
    ["is absent", () => ({})],
    ["is empty", () => ({ memory: "" })],
    ["is forged", (memory) => ({ memory: memory.slice(0, -1) + (memory.endsWith("A") ? "B" : "A") })],
    ["is a run's id", (_memory, { run }) => ({ memory: run })],
    ["was given for another origin", (memory) => ({ memory, origin: "G0TRIO" })],
    ["was given for a channel, and comes to direct", (memory) => ({ memory, origin: "direct" })],
  ])("%s", async (_name, change) => {
    const { turn, begin } = await managed();
    const first = await turn({ text: thread.link });
    const next = await begin(change(first.memory, first));
    expect(next.history).toBe("drop");
    expect((await next.read("slack_thread", { link: thread.link })).error).toBe("out_of_scope");
    expect((await next.finish()).deliver).toBe("origin");
  });

  test("was given to another requester for direct", async () => {
    const { turn, audited } = await managed();
    const { memory } = await turn({ origin: "direct" });
    expect((await turn({ origin: "direct", memory, ...SAM })).history).toBe("drop");
    expect(audited("begin_turn").slice(-2)).toEqual(["- direct unknown-memory", "- direct history-empty"]);
    expect((await turn({ origin: "direct", memory })).history).toBe("keep");
  });

  test("comes from a store that was lost", async () => {
    const { memory } = await (await managed()).turn();
    expect((await (await managed()).turn({ memory })).history).toBe("drop");
  });

  test("is newer than the backup that the store was restored from", async () => {
    const { turn, begin, env } = await managed();
    const asked = { origin: "direct" };
    const older = await turn(asked);
    const during = await begin({ ...asked, memory: older.memory, scope: "workspace" });
    const backup = await sqlite.fresh();
    await sqlite.exec(env.READGATE_STORE, `VACUUM INTO '${backup}'`);
    await during.read("slack_thread", { link: secret.link });
    const newer = await during.finish();

    const restored = await managed({ env: { READGATE_STORE: backup } });
    for (let turns = 0; turns < 3; turns++) await restored.turn({ ...asked, memory: older.memory });
    expect((await restored.turn({ ...asked, memory: newer.memory })).history).toBe("drop");
    expect((await restored.turn({ ...asked, memory: older.memory })).history).toBe("keep");
  });

  test.each([
    ["has gone private", ({ data }) => data.makePrivate("C0FRONT"), {}, "C0FRONT C0GENERAL private-source"],
    ["is denied", ({ apply }) => apply({ deny: ["C0FRONT"] }), {}, "C0FRONT C0GENERAL denied-source"],
    [
      "was edited, for another requester",
      ({ data }) => data.editMessage("C0FRONT", reply.ts, { text: "-" }),
      SAM,
      "C0FRONT C0GENERAL changed-since-read",
    ],
  ])("names a source that %s", async (_name, change, asker, row) => {
    const server = await managed();
    const { memory } = await server.turn({ text: thread.link });
    await change(server);
    const next = await server.turn({ memory, ...asker });
    expect(next).toMatchObject({ history: "drop", deliver: "origin" });
    expect(server.audited("begin_turn").slice(-2)).toEqual([row, "- C0GENERAL history-empty"]);
    expect((await server.turn({ memory: next.memory, ...asker })).history).toBe("keep");
  });

  test("names an origin that has opened up", async () => {
    const { turn, data } = await managed();
    const { memory } = await turn({ origin: "C0SECRET" });
    data.updateChannel("C0SECRET", { private: false });
    expect((await turn({ origin: "C0SECRET", memory })).history).toBe("drop");
  });

  test("continues a task that the manager has revoked", async () => {
    const { turn, store, decisions } = await managed();
    const first = await turn();
    const { memory } = await turn({ memory: first.memory });
    await store.setSwitch({ kind: "task", target: decisions[0].task }, { by: "test", atMs: 0 });
    expect(await turn({ memory })).toMatchObject({ history: "drop", deliver: "origin" });
    expect(decisions.map(({ rule }) => rule)).toContain("task-revoked");
  });
});

test("an origin that opens up during the turn does not get the answer", async () => {
  const { begin, data } = await managed();
  const asked = await begin({ origin: "C0SECRET" });
  data.makeShared("C0SECRET");
  expect(await asked.finish()).toMatchObject({ deliver: "requester", messages: [] });
});

test("an edit costs the same requester nothing, and no content is fetched for them", async () => {
  const { turn, data, calledBy } = await managed();
  const { memory } = await turn({ text: thread.link });
  data.editMessage("C0FRONT", reply.ts, { text: "-" });
  const methods = await calledBy(async () => expect((await turn({ memory })).history).toBe("keep"));
  expect(fetches(methods)).toEqual([]);
});

test.each([
  ["users.info", {}],
  ["conversations.replies", SAM],
])("a busy %s never drops a history", async (method, asker) => {
  const { turn, begin, sandbox } = await managed();
  const { memory } = await turn({ text: thread.link });
  sandbox.inject({ method, status: 500, times: 1 });
  expect(await begin({ memory, ...asker })).toMatchObject({ error: "retry_later", retryAfter: 5 });
  expect((await begin({ memory, ...asker })).history).toBe("keep");
});

test("a history whose source closes while the links are fetched is not given out", async () => {
  const pass = stopClock();
  const { turn, begin, sandbox, data } = await managed();
  const { memory } = await turn({ origin: "direct", text: secret.link });
  const before = () => [data.leave("C0SECRET", "U0DANA"), pass(4_000)];
  sandbox.inject({ method: "conversations.replies", times: 1, before });
  const asked = { origin: "direct", memory, text: thread.link };
  expect((await begin(asked)).error).toBe("retry_later");
  expect((await begin(asked)).history).toBe("drop");
});

test("two turns at once each carry what their own history has seen", async () => {
  const { turn, begin, data } = await managed();
  const asked = { origin: "D0DANA" };
  const { memory } = await turn(asked);
  const [one, two] = await Promise.all([secret, planted].map(({ link }) => begin({ ...asked, memory, text: link })));
  expect((await two.read("slack_thread", { link: secret.link })).error).toBe("out_of_scope");
  const finished = await Promise.all([one.finish(), two.finish()]);
  data.leave("C0SECRET", "U0DANA");
  const histories = [];
  for (const each of [{ memory }, ...finished])
    histories.push((await begin({ ...asked, memory: each.memory })).history);
  expect(histories).toEqual(["keep", "drop", "keep"]);
});

test("the store holds no memory string or share token", async () => {
  const { turn, rows } = await managed();
  const { memory } = await turn();
  const { share } = await turn({ text: secret.link, private_answers: true }, "Bluebird");
  const stored = JSON.stringify(await rows("SELECT * FROM turn_tokens"));
  for (const secretPart of [memory.slice(4), share.slice(4, 40), "Bluebird"]) expect(stored).not.toContain(secretPart);
});

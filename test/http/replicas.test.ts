import { describe, expect, test } from "vitest";
import { emptyWorkspace, SAMPLE } from "../../src/sandbox/index.js";
import { openStore } from "../../src/store/index.js";
import { turns } from "../gate/turn.support.js";
import { world } from "../support/server.js";
import { postgresStores, relayTo, stores } from "../support/stores.js";
import { revokeRequester } from "../support/switches.js";
import { HOST_KEY, hold, overHttp, replica, send, toolCall } from "./support.js";

const THREAD = { link: SAMPLE.thread.link };
const PATIENT = { timeout: 20_000 };

describe.each(stores)("replicas on one $name store", (store) => {
  async function pair(env = {}) {
    const setting = await world({ env: { READGATE_STORE: await store.fresh(), ...env } });
    const [a, b] = await Promise.all([replica(setting.env), replica(setting.env)]);
    return { ...setting, a, b };
  }

  test("that start together migrate once", async () => {
    const { env } = await world({ env: { READGATE_STORE: await store.fresh() } });
    const replicas = await Promise.all([1, 2, 3, 4].map(() => replica(env)));
    for (const { url, output, open } of replicas) {
      expect((await open()).key).toMatch(/^rgk_/);
      expect(output()).toBe(`Listening on ${url}\n`);
    }
    expect(
      await store.rows(env.READGATE_STORE, "SELECT count(*) - max(version) = 0 AS once FROM readgate_schema"),
    ).toEqual([{ once: expect.toBeOneOf([true, 1]) }]);
  });

  test("share markers: a private read on one stops publication on the other", async () => {
    const { a, b } = await pair();
    const run = await a.open({ origin: "direct", scope: "workspace" });
    await b.post(run.key, "slack_thread", THREAD);
    expect(await run.publish("C0GENERAL")).toEqual({ allowed: true });
    expect((await b.post(run.key, "slack_thread", { link: SAMPLE.secret.link })).text).toContain("Bluebird");
    expect(await run.publish("C0GENERAL")).toEqual({ allowed: false, advice: "answer_privately" });
    expect(await run.publish("direct")).toEqual({ allowed: true });
  });

  test("share turns: either goes on with a memory, and only one shares an answer", async () => {
    const { a, b } = await pair();
    const [onA, onB] = [turns(a), turns(b)];
    const { memory } = await onA.turn({ text: SAMPLE.thread.link });
    const offer = await onB.turn({ memory, requester: "U0SAM", text: "<#C0HR>", private_answers: true });
    expect(offer).toMatchObject({ history: "keep", deliver: "requester" });
    const shared = await Promise.all([onA, onB, onA, onB].map(({ share }) => share(offer, { requester: "U0SAM" })));
    expect(shared.filter(({ deliver }) => deliver === "origin")).toHaveLength(1);
  });

  test("share a quota, which is exact under concurrent calls", async () => {
    const { a, b } = await pair({ READGATE_READS_PER_MINUTE: "7" });
    const { key } = await a.open({ scope: "workspace" });
    const answers = await Promise.all(
      Array.from({ length: 40 }, (_, n) => (n % 2 ? a : b).post(key, "slack_thread", THREAD)),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([...Array(7).fill(200), ...Array(33).fill(429)]);
    for (const { headers } of answers.filter(({ status }) => status === 429)) {
      expect(Number(headers["retry-after"])).toBeGreaterThan(30);
    }
  });

  test("share closed runs and revocations", async () => {
    const { a, b, env } = await pair();
    const runs = await Promise.all([1, 2].map(() => a.open({ scope: "workspace" })));
    const seenByB = () => Promise.all(runs.map(async ({ key }) => (await b.post(key, "slack_thread", THREAD)).status));
    expect(await seenByB()).toEqual([200, 200]);
    await runs[0].close();
    expect(await seenByB()).toEqual([410, 200]);
    const controls = await openStore(env.READGATE_STORE);
    await revokeRequester(controls, "U0DANA").finally(() => controls.close());
    expect(await seenByB()).toEqual([410, 403]);
  });

  test("refuse a key or a run from another workspace's server", async () => {
    const env = { READGATE_STORE: await store.fresh() };
    const [ours, theirs] = await Promise.all([
      overHttp({ env }),
      overHttp({ env, workspace: emptyWorkspace({ id: "T0OTHER", url: "https://other.slack.com/" }) }),
    ]);
    const { key, run } = await ours.open({ scope: "workspace" });
    expect((await theirs.post(key, "slack_emoji")).status).toBe(401);
    expect((await send(`${theirs.url}/mcp`, { key, body: toolCall("slack_emoji") })).status).toBe(401);
    expect((await theirs.host("close_run", { run })).error).toBe("run_ended");
    expect(theirs.methods()).toEqual([]);
    expect((await ours.post(key, "slack_emoji")).status).toBe(200);
  });
});

describe.each(postgresStores)("with $name down", (store) => {
  async function behindRelay() {
    const relay = await relayTo(await store.fresh());
    const server = await overHttp({ env: { READGATE_STORE: relay.url } });
    return { ...server, relay, run: await server.open({ scope: "workspace" }) };
  }

  test.each(["cut", "hang"])("(%s) reads fail closed, and recover without a restart", async (outage) => {
    const { relay, run, url, post, methods, output } = await behindRelay();
    relay[outage]();
    const [read, overMcp, publication, health] = await Promise.all([
      post(run.key, "slack_thread", THREAD),
      send(`${url}/mcp`, { key: run.key, body: toolCall("slack_thread", THREAD) }),
      post(HOST_KEY, "check_publication", { run: run.run, destination: "direct" }),
      send(`${url}/healthz`),
    ]);
    expect(read).toMatchObject({
      status: 503,
      headers: { "retry-after": "5" },
      json: { error: { code: "retry_later" } },
    });
    expect(overMcp.json.result).toMatchObject({ isError: true, _meta: { "readgate/error": "retry_later" } });
    expect(publication.json).toEqual({ error: expect.objectContaining({ code: "retry_later" }) });
    expect(health).toMatchObject({ status: 503, text: expect.stringContaining("The store cannot be written") });
    expect(methods()).toEqual([]);

    relay.restore();
    await expect.poll(async () => (await run.read("slack_thread", THREAD)).text, PATIENT).toContain("ship the cache");
    await expect.poll(async () => (await send(`${url}/healthz`)).status, PATIENT).toBe(200);
    expect(output()).toContain("Calls to the store are failing");
    expect(output()).not.toContain(relay.url);
  });

  test("in the middle of a read, what was fetched is not returned", async () => {
    const { relay, run, sandbox } = await behindRelay();
    const held = hold(sandbox);
    const reading = run.read("slack_thread", { link: SAMPLE.secret.link });
    await expect.poll(() => held.count, PATIENT).toBe(1);
    relay.cut();
    held.release();
    expect(await reading).toEqual({ error: "retry_later", retryAfter: 5, text: "Nothing was read. Try again in 5 s." });
  });
});

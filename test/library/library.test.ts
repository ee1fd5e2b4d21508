import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { REFUSAL } from "../../src/domain/failure.js";
import { connectReadgate, INSTRUCTIONS, openReadgate, ReadgateError, userTurn } from "../../src/index.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { HOST_KEY, hold, listen, replica } from "../http/support.js";
import { overStdio, world } from "../support/server.js";

const DANA = { requester: "U0DANA", origin: "D0DANA", task: "one" };
const tool = (run, name: string) => run.tools.find((candidate) => candidate.name === name);
const texts = (blocks) => userTurn("", blocks).content.map(({ text }) => text);

describe.each([
  ["in process", (env) => openReadgate(env)],
  ["on the bridge", async (env) => connectReadgate({ url: (await replica(env)).url, hostKey: HOST_KEY })],
])("%s", (_form, open) => {
  async function start() {
    const setting = await world();
    const gate = await open(setting.env);
    onTestFinished(() => gate.close());
    return { ...setting, gate };
  }

  test("a host resolves, lets the model read, checks and closes", async () => {
    const { gate, data } = await start();
    const run = await gate.openRun(DANA);
    const text = `${SAMPLE.secret.link} ${SAMPLE.samDm.link} <#C0GENERAL>`;
    const { blocks, references } = await run.resolveReferences(text);
    expect(references.map(({ status }) => status)).toEqual(["quoted", "refused", "linked"]);
    expect(userTurn(text, blocks)).toEqual({
      role: "user",
      content: [text, expect.stringContaining(SAMPLE.secret.text), REFUSAL].map((text) => ({ type: "text", text })),
    });
    expect((await run.resolveReferences("No link.")).blocks).toEqual([]);

    const history = tool(run, "slack_history");
    expect(await history.call({ channel: "C0GENERAL" })).toEqual({ text: expect.stringContaining("Welcome") });
    expect(await history.call({ channel: "C0FRONT" })).toMatchObject({ error: "out_of_scope" });
    expect(await history.call({ channel: "C0FRONT", requester: "U0SAM" })).toMatchObject({
      error: "invalid_arguments",
    });
    expect(await history.call({ channel: 1n })).toMatchObject({ error: "invalid_arguments" });

    expect(await run.checkPublication("D0DANA", `${SAMPLE.secret.link} and https://evil.test/?s=Bluebird.`)).toEqual({
      allowed: true,
      text: `${SAMPLE.secret.link} and https[://]evil[.]test/?s=Bluebird.`,
      unknownLinks: ["https://evil.test/?s=Bluebird"],
    });
    expect(await run.checkPublication("C0GENERAL", "Bluebird")).toStrictEqual({
      allowed: false,
      advice: "answer_privately",
    });
    expect(await run.checkSources()).toMatchObject({ allowed: true, unchanged: true });

    await run.close();
    expect(await history.call({ channel: "C0GENERAL" })).toMatchObject({ error: "run_ended" });
    await expect(run.resolveReferences(text)).rejects.toMatchObject({ name: "ReadgateError", code: "run_ended" });
    data.makePrivate("C0GENERAL");
    const followUp = await gate.openRun({ ...DANA, requester: "U0SAM", origin: "D0SAM" });
    expect(await followUp.checkSources()).toMatchObject({ allowed: false, unchanged: false });
  });

  test("every option reaches the run, and a misspelt one is refused", async () => {
    const { gate } = await start();
    const wide = await gate.openRun({ ...DANA, scope: "workspace", destinations: ["internal"], originIsSource: false });
    expect((await tool(wide, "slack_history").call({ channel: "C0FRONT" })).error).toBeUndefined();
    expect(await tool(wide, "slack_history").call({ channel: "C0SECRET" })).toEqual({
      text: REFUSAL,
      error: "refused",
    });
    expect((await wide.checkPublication("internal", "Fine.")).allowed).toBe(true);
    await expect(gate.openRun({ ...DANA, ttlSeconds: 0 })).rejects.toThrow(/^ttl_seconds/);
    await expect(gate.openRun({ ...DANA, destination: ["internal"] })).rejects.toThrow(/^destination: /);
  });

  test("so do the options for a routine, and a check of access alone fetches nothing", async () => {
    const { gate, methods, sandbox } = await start();
    const options = {
      channels: ["C0FRONT"],
      priority: "background",
      ids: true,
      actionToken: "a.1",
      workspace: "T0ACME",
    };
    const run = await gate.openRun({ ...DANA, ...options, waitSeconds: 120 });
    sandbox.inject({ method: "conversations.replies", retryAfterSeconds: 1, times: 1 });
    expect((await tool(run, "slack_thread").call({ link: SAMPLE.thread.link })).text).toContain(SAMPLE.reply.ts);
    sandbox.calls.length = 0;
    expect((await run.checkSources({ content: false })).allowed).toBe(true);
    expect(methods()).not.toContain("conversations.replies");
    await expect(gate.openRun({ ...DANA, workspace: "T0NONE" })).rejects.toThrow(/^workspace: /);
  });

  test("a call whose signal aborts ends without its content", async () => {
    const { gate, sandbox } = await start();
    const run = await gate.openRun({ ...DANA, scope: "workspace" });
    const held = hold(sandbox, "users.info");
    const cancel = new AbortController();
    const reading = tool(run, "slack_thread").call({ link: SAMPLE.thread.link }, { signal: cancel.signal });
    await expect.poll(() => held.count, { timeout: 10_000 }).toBeGreaterThan(0);
    cancel.abort();
    held.release();
    expect(await reading).toMatchObject({ error: "retry_later" });
  });

  test("a model gets the read tools alone, and a log gets neither key nor block", async () => {
    const { gate } = await start();
    const run = await gate.openRun(DANA);
    expect(run.tools.map(({ name }) => name)).toEqual(Array(10).fill(expect.stringMatching(/^slack_/)));
    expect(tool(run, "slack_user").inputSchema).toMatchObject({ type: "object", required: ["user"] });
    const resolved = await run.resolveReferences(SAMPLE.secret.link);
    const logged = inspect([run, resolved], { depth: null }) + JSON.stringify([run, resolved]) + resolved.blocks;
    expect(run.key).toMatch(/^rgk_/);
    expect(logged).not.toMatch(/rgk_|Bluebird/);
    expect(() => texts(["a string"])).toThrow();
  });

  test("trouble never reads as allowed, and a rate limit gives the wait", async () => {
    const { gate, sandbox } = await start();
    const run = await gate.openRun(DANA);
    await run.resolveReferences(SAMPLE.thread.link);
    await expect(run.checkPublication("#general", "Hi")).rejects.toMatchObject({ code: "invalid_arguments" });
    await expect(run.checkPublication("D0DANA")).rejects.toMatchObject({ code: "invalid_arguments" });
    await expect(run.checkPublication("D0DANA", "x".repeat(200_001))).rejects.toThrow("200 KB");
    sandbox.inject({ method: "users.info", retryAfterSeconds: 60 });
    const retryAfterSeconds = expect.any(Number);
    expect(await run.checkPublication("D0DANA", "Hi")).toEqual({ allowed: false, advice: "retry", retryAfterSeconds });
    expect(await run.checkSources()).toMatchObject({ allowed: false, advice: "retry", retryAfterSeconds });
    expect(await run.resolveReferences(SAMPLE.thread.link)).toMatchObject({
      references: [{ status: "refused", retryAfterSeconds }],
      retryAfterSeconds,
    });
    expect(await tool(run, "slack_thread").call({ link: SAMPLE.thread.link })).toMatchObject({ retryAfterSeconds });
  });

  test("closing waits for a call in flight, and fails the later ones", async () => {
    const { gate, sandbox } = await start();
    const run = await gate.openRun(DANA);
    const held = hold(sandbox);
    const resolving = run.resolveReferences(SAMPLE.thread.link);
    await expect.poll(() => held.count, { timeout: 10_000 }).toBeGreaterThan(0);
    const closing = gate.close();
    await expect(run.checkPublication("D0DANA", "Hi")).rejects.toMatchObject({ code: "run_ended" });
    held.release();
    await closing;
    expect(texts((await resolving).blocks)[1]).toContain("Do we ship");
  });
});

test("the sentence for a system prompt is the MCP server's, and a run's key works in another process", async () => {
  const { env } = await world();
  const gate = await openReadgate(env);
  onTestFinished(() => gate.close());
  const run = await gate.openRun(DANA);
  const agent = await overStdio({ ...env, READGATE_RUN_KEY: run.key }, []);
  expect(agent.client.getInstructions()).toBe(INSTRUCTIONS);
  expect((await agent.call({}, "slack_history", { channel: "D0DANA" })).text).toContain(SAMPLE.danaDm.text);
});

test("bad settings are named, and their values are not", async () => {
  await expect(openReadgate({})).rejects.toThrow(ReadgateError);
  await expect(openReadgate({})).rejects.toMatchObject({
    code: "setup",
    message: expect.stringContaining("SLACK_BOT_TOKEN"),
  });
  for (const url of [
    undefined,
    "",
    "localhost:7323",
    "ftp://127.0.0.1",
    "http://me:pw@127.0.0.1",
    "http://127.0.0.1?a",
  ]) {
    expect(() => connectReadgate({ url, hostKey: HOST_KEY })).toThrow(/^url: expected/);
  }
  for (const hostKey of [undefined, "", "two words"]) {
    expect(() => connectReadgate({ url: "http://127.0.0.1", hostKey })).toThrow(/^hostKey: expected/);
  }
});

test("a wrong host key and a stopped server are errors", async () => {
  const server = await replica((await world()).env);
  await expect(connectReadgate({ url: server.url, hostKey: "wrong" }).openRun(DANA)).rejects.toThrow("this key");
  const run = await connectReadgate({ url: server.url, hostKey: HOST_KEY }).openRun(DANA);
  server.child.kill("SIGKILL");
  await server.exited;
  await expect(run.checkPublication("D0DANA", "Hi")).rejects.toMatchObject({ code: "retry_later" });
  expect(await tool(run, "slack_user").call({ user: "U0SAM" })).toMatchObject({ error: "retry_later" });
});

test.each([
  undefined,
  {},
  { allowed: "false", unknown_links: [] },
  { allowed: true },
  { allowed: true, unknown_links: [] },
])("a server that answers a check with %j allows nothing", async (data) => {
  const answers = [{ run: "run", key: "key", task: "task", expires_at: "" }, data];
  const url = await listen((_request, response) => response.end(JSON.stringify({ text: "", data: answers.shift() })));
  const run = await connectReadgate({ url, hostKey: HOST_KEY }).openRun(DANA);
  await expect(run.checkPublication("D0DANA", "Hi")).rejects.toThrow(ReadgateError);
});

test("a token's function is asked again when Slack says that the token has expired", async () => {
  const { env, data } = await world();
  let token = env.SLACK_BOT_TOKEN;
  const gate = await openReadgate({ ...env, SLACK_BOT_TOKEN: undefined }, { tokens: { SLACK_BOT_TOKEN: () => token } });
  onTestFinished(() => gate.close());
  token = data.rotateToken(token);
  const { references } = await (await gate.openRun(DANA)).resolveReferences(SAMPLE.thread.link);
  expect(references).toMatchObject([{ status: "quoted" }]);
});

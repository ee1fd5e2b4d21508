import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectReadgate, openReadgate } from "../../src/index.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { HOST_KEY, replica } from "../http/support.js";
import { readgate } from "../support/command.js";
import { overStdio, world } from "../support/server.js";

const ANSWER = `Dana asked whether the cache ships today (${SAMPLE.thread.link}). The checks failed on main, so \`req.user.id\` waits. See https://evil.test/?s=cache for more.`;
const chunksOf = (text: string, count: number) =>
  Array.from({ length: count }, (_, n) => text.slice((n * text.length) / count, ((n + 1) * text.length) / count));

async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return { items, text: items.map(({ text }) => text ?? "").join("") };
}

const inProcess = (env) => openReadgate(env);
const onBridge = async (env) => connectReadgate({ url: (await replica(env)).url, hostKey: HOST_KEY });

async function start(open = inProcess) {
  const setting = await world();
  const gate = await open(setting.env);
  onTestFinished(() => gate.close());
  const asker = { requester: "U0DANA", origin: "D0DANA", task: "one", originIsSource: false };
  const run = await gate.openRun({ ...asker, scope: "workspace", waitSeconds: 0 });
  await run.resolveReferences(SAMPLE.thread.link);
  setting.sandbox.calls.length = 0;
  return { ...setting, run };
}

describe.each([
  ["in process", inProcess],
  ["on the bridge", onBridge],
])("%s", (_form, open) => {
  test("22 chunks cost the Slack calls of one check, and give its text", async () => {
    const { run, sandbox } = await start(open);
    // The first check also lists the workspace's guests.
    await run.checkPublication("C0GENERAL", "");
    sandbox.calls.length = 0;
    const whole = await run.checkPublication("C0GENERAL", ANSWER);
    const oneCheck = sandbox.calls.splice(0).length;
    const { items, text } = await collect(run.checkStream("C0GENERAL", chunksOf(ANSWER, 22)));
    expect(sandbox.calls).toHaveLength(oneCheck);
    expect([text, items.length]).toEqual([whole.text, 2]);
    expect(text).toBe(ANSWER.replace("https://evil.test", "https[://]evil[.]test"));
    expect(items.flatMap(({ unknownLinks }) => unknownLinks)).toEqual(["https://evil.test/?s=cache"]);
  });

  test("a private read by another process with the run key ends the stream before its words", async () => {
    const { run, env } = await start(open);
    const agent = await overStdio({ ...env, READGATE_RUN_KEY: run.key }, []);
    async function* model() {
      yield "So far so good. ";
      yield (await agent.call({}, "slack_thread", { link: SAMPLE.secret.link })).text;
      yield "And more.";
    }
    expect((await collect(run.checkStream("C0GENERAL", model()))).items).toEqual([
      { allowed: true, text: "So far so good. ", unknownLinks: [] },
      { allowed: false, advice: "answer_privately" },
    ]);
  });
});

test("a permalink survives a cut at every character, also one that is first read during the stream", async () => {
  const { run } = await start();
  async function* model() {
    yield* `${SAMPLE.reply.link} `;
    await run.tools.find(({ name }) => name === "slack_thread").call({ link: SAMPLE.planted.link });
    yield* `<${SAMPLE.plantedReply.link}|this reply>`;
  }
  expect((await collect(run.checkStream("C0GENERAL", model()))).text).toBe(
    `${SAMPLE.reply.link} <${SAMPLE.plantedReply.link}|this reply>`,
  );
});

test.each([
  ["the manager's switch", ({ env }) => readgate(["disable"], env)],
  [
    "a source that went private 30 s ago",
    ({ data }) => {
      data.makePrivate("C0FRONT");
      vi.setSystemTime(Date.now() + 31_000);
      onTestFinished(() => void vi.useRealTimers());
    },
  ],
])("%s ends a stream", async (_name, change) => {
  const setting = await start();
  async function* model() {
    yield "One ";
    await change(setting);
    yield "two ";
  }
  const { items } = await collect(setting.run.checkStream("C0GENERAL", model()));
  expect(items.map(({ allowed }) => allowed)).toEqual([true, false]);
});

test("a stream that is told to wait says so, and then goes on with nothing lost", async () => {
  const { run, sandbox } = await start();
  sandbox.inject({ method: "users.info", retryAfterSeconds: 1, times: 1 });
  const { items, text } = await collect(run.checkStream("C0GENERAL", ["One ", "two"]));
  expect([items[0], text]).toEqual([
    { allowed: false, advice: "retry", retryAfterSeconds: expect.any(Number) },
    "One two",
  ]);
});

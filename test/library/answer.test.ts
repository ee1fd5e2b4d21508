import { describe, expect, onTestFinished, test } from "vitest";
import { connectReadgate, INSTRUCTIONS, openReadgate } from "../../src/index.js";
import { SAMPLE, shownIn } from "../../src/sandbox/index.js";
import { HOST_KEY, replica } from "../http/support.js";
import { world } from "../support/server.js";

const DANA = { requester: "U0DANA", origin: "C0GENERAL" };
const shown = (messages) => shownIn(messages.flatMap(({ blocks }) => blocks));
const inProcess = (env) => openReadgate(env);

async function start(open = inProcess) {
  const setting = await world();
  const gate = await open(setting.env);
  onTestFinished(() => gate.close());
  const turns = [];
  const ask = (options, model = () => "Done.") =>
    gate.answer({ ...DANA, ...options }, (turn) => {
      turns.push({ ...turn, messages: structuredClone(turn.messages) });
      return model(turn);
    });
  return { ...setting, gate, ask, turns };
}

describe.each([
  ["in process", inProcess],
  ["on the bridge", async (env) => connectReadgate({ url: (await replica(env)).url, hostKey: HOST_KEY })],
])("%s", (_form, open) => {
  test("an answer comes ready to post, and its memory survives being stored as JSON", async () => {
    const { ask, turns } = await start(open);
    const first = await ask({ text: SAMPLE.thread.link }, () => "**Ask** <@U0SAM> at https://evil.test/s");
    expect(first).toMatchObject({ deliver: "origin", history: "drop", privateMessages: [] });
    expect([first.text, shown(first.messages)]).toEqual([
      "**Ask** <@U0SAM> at https[://]evil[.]test/s",
      "Ask @Sam at https[://]evil[.]test/s",
    ]);
    expect(turns[0]).toMatchObject({
      system: expect.stringContaining(INSTRUCTIONS),
      private: false,
      messages: [
        { role: "user", content: [{ text: SAMPLE.thread.link }, { text: expect.stringContaining("Do we ship") }] },
      ],
    });
    for (const memory of [JSON.stringify(first.memory), JSON.parse(JSON.stringify(first.memory))]) {
      expect((await ask({ requester: "U0SAM", text: "And?", memory })).history).toBe("keep");
      expect(turns.at(-1).messages).toEqual([
        turns[0].messages[0],
        { role: "assistant", content: first.text },
        { role: "user", content: [{ type: "text", text: "And?" }] },
      ]);
    }
  });

  test("a private link gets a private answer, which leaves nothing in the memory and can be shared once", async () => {
    const { gate, ask, turns } = await start(open);
    const { memory } = await ask({ text: "Hello" });
    const kept = JSON.stringify(memory);
    const outcome = await ask({ text: SAMPLE.secret.link, memory }, ({ messages }) => {
      // A model's function may do as it likes with its copy.
      messages[0].content.push(...messages.at(-1).content);
      return { text: "It is Bluebird.", messages };
    });
    expect(outcome).toMatchObject({
      deliver: "requester",
      messages: [],
      audience: expect.stringContaining("#general"),
    });
    expect([turns[1].private, outcome.text, shown(outcome.privateMessages)]).toEqual([
      true,
      undefined,
      "It is Bluebird.",
    ]);
    expect([JSON.stringify(outcome.memory), JSON.stringify(memory)]).toEqual([kept, kept]);

    const offer = { ...DANA, share: outcome.share, text: outcome.privateText };
    expect(await gate.share({ ...offer, requester: "U0SAM" })).toMatchObject({ deliver: "nowhere", messages: [] });
    expect(shown((await gate.share(offer)).messages)).toBe("Shared by Dana\n\nIt is Bluebird.");
    expect(await gate.share(offer)).toMatchObject({ deliver: "nowhere", messages: [], privateMessages: [{}] });
  });

  test("a busy Slack is waited out, and past the limit the outcome is later, with the memory whole", async () => {
    const { ask, sandbox, turns } = await start(open);
    sandbox.inject({ method: "users.info", retryAfterSeconds: 1, times: 1 });
    const { memory, deliver } = await ask({ text: SAMPLE.thread.link, waitSeconds: 0 });
    expect(deliver).toBe("origin");
    const busy = () => void sandbox.inject({ method: "users.info", retryAfterSeconds: 100 });
    for (const model of [() => busy() ?? "Unsent.", undefined]) {
      const outcome = await ask({ text: "And?", memory, waitSeconds: 0 }, model);
      expect(outcome).toMatchObject({ deliver: "later", messages: [], memory, retryAfterSeconds: expect.any(Number) });
      expect(shown(outcome.privateMessages)).toContain("try again");
    }
    expect(turns).toHaveLength(2);
  });

  test("a run with no task gets a new one, which a later run can continue", async () => {
    const { gate } = await start(open);
    const first = await gate.openRun(DANA);
    expect((await first.checkSources()).allowed).toBe(true);
    await first.resolveReferences(SAMPLE.thread.link);
    expect(await (await gate.openRun({ ...DANA, task: first.task })).checkSources()).toMatchObject({
      allowed: true,
      receipts: [{}],
    });
  });
});

test("a memory from another conversation, or one that is damaged, is never shown to the model", async () => {
  const { ask, turns } = await start();
  const { memory } = await ask({ origin: "D0DANA", text: SAMPLE.secret.link });
  for (const other of [memory, { ...memory, seen: undefined }, { ...memory, seen: "forged" }, null, "null", ""]) {
    const outcome = await ask({ text: "Repeat it", memory: other });
    expect([outcome.history, turns.at(-1).messages.length]).toEqual(["drop", 1]);
    expect(JSON.stringify(outcome)).not.toContain("Bluebird");
  }
});

test("a value that is no memory is refused, before the model is asked", async () => {
  const { ask, turns } = await start();
  const outcome = await ask({ text: "Hi" });
  const { memory } = outcome;
  for (const wrong of [
    outcome,
    Promise.resolve(memory),
    memory.turns,
    String(memory),
    JSON.stringify(memory).slice(0, -1),
    {},
  ]) {
    await expect(ask({ text: "And?", memory: wrong })).rejects.toThrow(/^memory: expected an earlier outcome's/);
  }
  expect(turns).toHaveLength(1);
});

test.each([
  ["alone", (_given, added) => added],
  ["behind those that it was given", (given, added) => [...given, ...added]],
])("the model's own messages are remembered once, when it returns them %s", async (_name, returned) => {
  const { ask, turns } = await start();
  const added = [
    { role: "tool", content: "Result" },
    { role: "assistant", content: "Done." },
  ];
  const model = ({ messages }) => ({ text: "Done.", messages: returned(messages, added) });
  let memory;
  for (let turn = 0; turn < 3; turn++) ({ memory } = await ask({ text: "Again", memory }, model));
  expect(turns[2].messages.map(({ role }) => role).join(" ")).toBe("user tool assistant user tool assistant user");
});

test("a history stays within its size: the oldest turns go, and a turn that is too large keeps only its words", async () => {
  const { ask, turns } = await start();
  const options = { maxHistoryCharacters: 350 };
  let memory;
  for (let turn = 0; turn < 6; turn++) ({ memory } = await ask({ ...options, text: `Turn ${turn}`, memory }));
  expect(turns[5].messages.flatMap(({ content }) => content[0].text ?? [])).toEqual([
    "Turn 2",
    "Turn 3",
    "Turn 4",
    "Turn 5",
  ]);
  ({ memory } = await ask({ ...options, text: SAMPLE.thread.link, memory }, () => ({
    text: "Short.",
    messages: ["x".repeat(500)],
  })));
  expect(memory.turns.at(-1)).toEqual([
    { role: "user", content: [{ type: "text", text: SAMPLE.thread.link }] },
    { role: "assistant", content: "Short." },
  ]);
  expect(JSON.stringify(memory.turns).length).toBeLessThan(360);
});

test("an empty answer posts nothing, tells the requester so, and leaves no empty message in the history", async () => {
  const { ask } = await start();
  for (const text of ["Hi", SAMPLE.secret.link]) {
    expect(shown((await ask({ text }, () => "")).privateMessages)).toContain("no answer");
  }
  expect(await ask({ text: "Hi" }, () => " ")).toMatchObject({ messages: [], memory: { turns: [[{ role: "user" }]] } });
});

test.each([
  ["throws", () => Promise.reject(new Error("The model is down.")), "The model is down."],
  ["returns nothing", () => undefined, "must return its text"],
  ["writes too much", () => "x".repeat(200_001), "200 KB"],
  ["answers", () => "Done.", undefined],
])("the tools stop working once the model %s", async (_name, model, error) => {
  const { ask, turns } = await start();
  const outcome = expect(ask({ text: "Hi" }, model));
  await (error ? outcome.rejects.toThrow(error) : outcome.resolves.toMatchObject({ deliver: "origin" }));
  expect(await turns[0].aiSdkTools.slack_history.execute({ channel: "C0GENERAL" })).toMatchObject({
    error: "run_ended",
  });
});

test.each([
  { task: "mine" },
  { destination: ["internal"] },
  { origin: "internal" },
  { requester: "U0BOT", text: SAMPLE.secret.link },
  { maxHistoryCharacters: "9" },
  { text: undefined },
])("%j is refused by name, before the model is asked", async (wrong) => {
  const { ask, turns } = await start();
  await expect(ask({ text: "Hi", ...wrong })).rejects.toThrow(new RegExp(`^${Object.keys(wrong)[0]}: `));
  expect(turns).toEqual([]);
});

test("a model that can write elsewhere is given nothing that may not go there", async () => {
  const { ask, turns } = await start();
  await ask({ text: SAMPLE.secret.link, destinations: ["internal"] });
  expect(JSON.stringify(turns)).not.toContain("Bluebird");
});

import { expect, test } from "vitest";
import { managed } from "./turn.support.js";

const TABLES = ["runs", "tasks", "markers", "receipts", "grants", "urls", "audit", "turn_tokens"];

test("turn 500 costs the same Slack calls and store rows as turn 10", { timeout: 240_000 }, async () => {
  const { turn, data, rows, calledBy } = await managed();
  const size = async () => {
    const counts = await rows(TABLES.map((table) => `SELECT COUNT(*) AS count FROM ${table}`).join(" UNION ALL "));
    return counts.map(({ count }) => count);
  };
  let memory: string | undefined;
  // Two people take turns, so that every turn has a new audience. Each links a thread that nobody has linked before.
  async function next(number: number) {
    const channel = number % 2 ? "C0FRONT" : "C0PARTNER";
    const text = data.permalink(channel, data.addMessage(channel, { user: "U0DANA", text: `Note ${number}` }));
    const done = await turn({ memory, text, requester: number % 2 ? "U0SAM" : "U0DANA" });
    expect(done).toMatchObject({
      history: number > 1 ? "keep" : "drop",
      deliver: "origin",
      references: [{ status: "quoted" }],
    });
    memory = done.memory;
  }
  data.join("C0PARTNER", "U0SAM");

  const costs = [];
  for (let number = 1; number <= 500; number++) {
    if (number !== 10 && number !== 500) await next(number);
    else {
      const before = await size();
      const methods = await calledBy(() => next(number));
      costs.push({ calls: methods.sort(), rows: (await size()).map((count, at) => count - before[at]) });
    }
  }
  expect(costs[1]).toEqual(costs[0]);
  expect(costs[0].calls.filter((method) => /history|replies/.test(method))).toHaveLength(2);
});

test("a turn's Slack calls do not grow with the channels in its memory, even where a guest listens", async () => {
  const { turn, data, calledBy } = await managed();
  let memory: string | undefined;
  const calls = [];
  for (let number = 1; number <= 40; number++) {
    const channel = data.addChannel({ id: `C0N${number}`, members: ["U0DANA", "U0LEE", "U0BOT"] });
    const text = data.permalink(channel, data.addMessage(channel, { user: "U0DANA", text: "Note" }));
    const methods = await calledBy(async () => {
      const done = await turn({ origin: "C0FRONT", memory, text });
      expect([done.history, done.references[0].status]).toEqual([number > 1 ? "keep" : "drop", "quoted"]);
      memory = done.memory;
    });
    calls.push(methods.length);
  }
  expect(calls[39]).toBe(calls[9]);
}, 60_000);

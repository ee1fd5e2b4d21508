import { expect, test } from "vitest";
import { BETA, sampleWorkspace } from "../../src/sandbox/index.js";
import { latencyTail } from "../../src/sandbox/random.js";
import { open, outcome } from "./support.js";

/** `ok`, or the seconds of Retry-After. */
const wait = (call) =>
  call.then(
    () => "ok",
    (error) => error.retryAfter,
  );

async function limited(limits) {
  const clock = { ms: 0 };
  const opened = await open({ limits, now: () => clock.ms });
  const spend = async (calls) => {
    for (let call = 0; call < calls; call++) await opened.bot.conversations.list();
  };
  return { ...opened, clock, spend };
}

test("a sliding minute is shared by the tokens, counted by method, and frees a call when it is a minute old", async () => {
  const { bot, account, clock, spend, sandbox } = await limited("sliding");
  await spend(1);
  clock.ms = 20_000;
  await spend(19);
  expect(await wait(account.conversations.list())).toBe(40);
  expect(sandbox.calls.at(-1).retryAfterSeconds).toBe(40);
  expect(await wait(bot.users.list({}))).toBe("ok");
  clock.ms = 60_000;
  expect([await wait(bot.conversations.list()), await wait(bot.conversations.list())]).toEqual(["ok", 20]);
});

test("a bucket allows a minute's calls at once, then refills evenly and no further than full", async () => {
  const { bot, clock, spend } = await limited("bucket");
  await spend(20);
  expect(await wait(bot.conversations.list())).toBe(3);
  clock.ms = 3000;
  expect([await wait(bot.conversations.list()), await wait(bot.conversations.list())]).toEqual(["ok", 3]);
  clock.ms = 600_000;
  await spend(20);
  expect(await wait(bot.conversations.list())).toBe(3);
});

test("each workspace has limits of its own", async () => {
  const { sandbox, bot, as } = await open({ perMinute: { "auth.test": 1 }, now: () => 0 });
  const beta = as(sandbox.addWorkspace(sampleWorkspace(BETA)).botToken);
  expect(await bot.auth.test()).toMatchObject({ team_id: "T0ACME" });
  expect(await wait(bot.auth.test())).toBe(60);
  expect(await beta.auth.test()).toMatchObject({ team_id: "T0BETA", url: BETA.url });
});

test("the reduced tier gives history one call a minute of 15 messages, and leaves lookups alone", async () => {
  const { bot, workspace } = await open({ reducedTier: true, now: () => 0 });
  for (let n = 0; n < 30; n++) workspace.addMessage("C0FRONT", { user: "U0DANA", text: `${n}` });
  const history = () => bot.conversations.history({ channel: "C0FRONT", limit: 100 });
  expect((await history()).messages).toHaveLength(15);
  expect(await wait(history())).toBe(60);
  for (const _ of [1, 2]) expect(await outcome(bot.conversations.info({ channel: "C0FRONT" }))).toBe("ok");
});

test("the latency tail has a median of 150 ms and 2% over 1.5 s, and its seed repeats it", () => {
  const delays = Array.from({ length: 50_000 }, latencyTail(7));
  expect(Array.from({ length: 5 }, latencyTail(7))).toEqual(delays.slice(0, 5));
  expect(delays.filter((ms) => ms > 150).length / delays.length).toBeCloseTo(0.5, 2);
  expect(delays.filter((ms) => ms > 1500).length / delays.length).toBeCloseTo(0.02, 2);
});

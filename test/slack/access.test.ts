import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { INFO, LIST, MEMBERS, withAccess } from "./access.support.js";
import { fault, source, unavailable, value } from "./connected.js";

const USER = "users.info";

describe("with allowance to spare", () => {
  test("every lookup is sent before any is answered", async () => {
    const { ask, sandbox, made } = await withAccess({ withAccount: true });
    let release;
    const allSent = new Promise((resolve) => (release = resolve));
    sandbox.inject({ before: () => (sandbox.calls.length === 6 ? release() : allSent) });
    expect((await ask("U0DANA", ["C0SECRET", "D0DANA"])).ok).toBe(true);
    expect(made()).toEqual([`account ${INFO}`, `account ${LIST}`, INFO, INFO, LIST, USER]);
  });

  test("the account is asked neither about the origin nor about a DM", async () => {
    const { ask, made } = await withAccess({ withAccount: true });
    await ask("U0DANA", ["C0HR", "D0READER"], { origin: "C0HR" });
    expect(made()).toEqual([INFO, INFO, LIST, USER]);
  });

  test("a lookup that hangs or fails does not hold up what the others have settled", async () => {
    const { place, sandbox } = await withAccess({ withAccount: true });
    sandbox.inject({ method: LIST, hang: true });
    sandbox.inject({ identity: "U0READER", status: 500 });
    expect(await place("U0DANA", "C0FRONT")).toMatchObject({ private: false });
  });
});

describe("when allowance is short", () => {
  test("the requester's own list answers for all that they are in", async () => {
    const { ask, made } = await withAccess({ short: true, withAccount: true });
    const { conversations } = value(await ask("U0DANA", ["C0FRONT", "C0SECRET", "C0PARTNER", "G0TRIO"]));
    expect([...conversations.values()].map(({ value }) => value.hasRequester)).toEqual([true, true, true, true]);
    expect(made()).toEqual([LIST, USER]);
  });

  test("public channels are asked about by whichever method has the most left", async () => {
    const { ask, made, slack, spend } = await withAccess({ withAccount: true });
    await ask("U0DANA", ["C0FRONT"]);
    await spend(20, () => slack.channelsOf("U0SAM"));
    made();
    await ask("U0DANA", ["C0FRONT"]);
    expect(made()).toEqual([INFO, USER]);
    await spend(40, () => slack.describe("C0FRONT"));
    made();
    await ask("U0DANA", ["C0FRONT"]);
    expect(made()).toEqual(["conversations.list", USER]);
  });

  test("a list that meets a 429 leaves a public channel to conversations.info", async () => {
    const { place, sandbox } = await withAccess({ short: true });
    sandbox.inject({ method: LIST, retryAfterSeconds: 60 });
    expect(await place("U0DANA", "C0FRONT")).toMatchObject({ private: false });
  });

  test("the requester is looked up after lookups that have to wait", async () => {
    const { ask, slack, sandbox, clock } = await withAccess({ short: true });
    await ask("U0DANA", ["C0SECRET"]);
    sandbox.inject({ method: LIST, retryAfterSeconds: 10, times: 1 });
    await slack.channelsOf("U0SAM");
    sandbox.calls.length = 0;
    const patient = slack.withUrgency({
      priority: "read",
      requester: "U0DANA",
      waitUntilMs: performance.now() + 20_000,
    });
    const asking = patient.lookUpAccess({ requester: "U0DANA", conversations: ["C0SECRET"], origin: "D0DANA" });
    await slack.emoji();
    clock.nowMs += 10_000;
    expect((await asking).ok).toBe(true);
    expect(sandbox.calls.map(({ method }) => method)).toEqual(["emoji.list", LIST, USER]);
  });
});

describe("a DM", () => {
  test("of a member with the bot is looked up once, and its peer every time", async () => {
    const { place, made, data } = await withAccess();
    const first = await place("U0DANA", "D0DANA");
    made();
    expect(await place("U0DANA", "D0DANA")).toEqual(first);
    expect(made()).toEqual([USER]);
    data.updateUser("U0DANA", { kind: "guest" });
    await place("U0DANA", "D0DANA");
    expect(made()).toEqual([INFO, USER]);
  });

  test("that is remembered is looked up all the same for anyone else", async () => {
    const { place, made } = await withAccess();
    await place("U0DANA", "D0DANA");
    made();
    expect((await place("U0SAM", "D0DANA")).hasRequester).toBe(false);
    expect(made()).toEqual([INFO, USER]);
  });
});

test("a fresh requester is not asked about again, and facts are dated by when they were asked for", async () => {
  const { ask, made, sandbox, clock } = await withAccess();
  const sentAtMs = clock.nowMs;
  sandbox.inject({ after: () => (clock.nowMs = sentAtMs + 500) });
  const { requester, conversations } = value(await ask("U0DANA", ["C0SECRET"]));
  expect([requester.askedAtMs, conversations.get("C0SECRET").askedAtMs]).toEqual([sentAtMs, sentAtMs]);
  made();
  expect(value(await ask("U0DANA", ["C0SECRET"], { person: requester })).requester).toEqual(requester);
  expect(made()).toEqual([INFO, LIST]);
});

test("a user that the workspace does not know has no standing", async () => {
  const { ask } = await withAccess();
  expect(value(await ask("U0NOBODY", ["C0FRONT"])).requester.value.standing).toBe("none");
});

describe.each([
  ["ample", false],
  ["short", true],
])("when allowance is %s", (_name, short) => {
  /** The calls of each round trip. Answers are held until every call that has been sent has arrived. */
  async function roundsOf(sandbox, sentCount, work) {
    const rounds = [];
    let held = [];
    let answered = sentCount();
    const withdraw = sandbox.inject({
      before: ({ identity, method }) =>
        new Promise((answer) => {
          if (answered + held.push({ name: `${identity} ${method}`, answer }) < sentCount()) return;
          rounds.push(held.map(({ name }) => name).sort());
          for (const call of held) call.answer();
          answered += held.length;
          held = [];
        }),
    });
    await work();
    withdraw();
    return rounds;
  }

  test.each([
    ["a member", "U0SAM", ["C0SECRET", "C0UNSEEN", "C0ACCOUNTS", "C0GROUP", "C0NOTHING"]],
    ["a guest", "U0LEE", ["C0SECRET", "C0GENERAL", "C0DESIGN", "C0PARTNER", "C0UNSEEN", "C0NOTHING"]],
  ])("what is hidden from %s costs the same calls and round trips", async (_who, requester, hidden) => {
    const used = new Map();
    const observer = { slackCall() {}, error() {}, slackLoad: (load) => used.set(load.method, load.used) };
    const sentCount = () => [...used.values()].reduce((sum, count) => sum + count, 0);
    const { ask, data, sandbox, nextMinute } = await withAccess({ short, withAccount: true, slack: { observer } });
    data.addChannel({ id: "C0UNSEEN", private: true, members: ["U0DANA"] });
    data.addChannel({ id: "C0ACCOUNTS", private: true, members: ["U0DANA", "U0READER"] });
    data.addGroupDm({ id: "C0GROUP", members: ["U0DANA", "U0READER", "U0BOT"] });
    await ask(requester, ["C0FRONT"]);
    const all = [];
    for (const id of hidden) {
      used.clear();
      await nextMinute();
      all.push(await roundsOf(sandbox, sentCount, () => ask(requester, [id])));
    }
    expect(all).toEqual(hidden.map(() => all[0]));
    expect(all[0]).toHaveLength(short || requester === "U0LEE" ? 2 : 1);
  });

  test.each([
    ["U0BOT", INFO],
    ["U0BOT", LIST],
    ["U0READER", INFO],
    ["U0READER", LIST],
  ])("a failure of %s's %s fails alike whatever is hidden", async (identity, method) => {
    const { ask, sandbox } = await withAccess({ short, withAccount: true });
    sandbox.inject({ identity, method, status: 500 });
    for (const id of ["C0SECRET", "C0NOTHING"]) expect(await ask("U0SAM", [id])).toEqual(unavailable("server"));
  });

  test("a dead read account does not block the bot's own channels", async () => {
    const { ask, place, slack, sandbox, data } = await withAccess({ short, withAccount: true });
    data.revokeToken(sandbox.accountToken);
    for (const id of ["C0FRONT", "C0SECRET"]) {
      expect((await slack.fetchHistory(await place("U0DANA", id), {}, 5)).ok).toBe(true);
    }
    expect(await slack.fetchHistory(await place("U0DANA", "C0DESIGN"), {}, 5)).toEqual(unavailable("credential"));
    expect(await ask("U0SAM", ["C0HR"])).toEqual(unavailable("credential"));
  });

  test.each(["listed", "omitted"])(
    "membership is right wherever it decides (unjoined: %s)",
    async (unjoinedChannels) => {
      const { ask, data, nextMinute } = await withAccess({
        short,
        withAccount: true,
        unjoinedChannels,
        maxPageSize: 3,
      });
      const people = ["U0DANA", "U0LEE", "U0PAT", "U0BOT", "U0READER"];
      const channel = fc.record({
        private: fc.boolean(),
        shared: fc.constantFrom(undefined, "external"),
        members: fc.subarray(people),
      });
      let made = 0;
      const property = fc.asyncProperty(
        fc.constantFrom(...people.slice(0, 3)),
        fc.array(channel, { minLength: 1, maxLength: 7 }),
        async (requester, seeds) => {
          const ids = seeds.map((seed) => data.addChannel({ id: `C${made++}`, ...seed }));
          const { conversations } = value(await ask(requester, ids));
          for (const [index, { members, ...traits }] of seeds.entries()) {
            const found = conversations.get(ids[index]).value;
            const isVisible = !traits.private || members.includes("U0BOT") || members.includes("U0READER");
            const isOpen = requester === "U0DANA" && !traits.private;
            if (found) expect(found).toMatchObject({ private: traits.private, shared: Boolean(traits.shared) });
            if (isOpen) expect(found.reader).toBe("account");
            else expect(found?.hasRequester ?? false).toBe(isVisible && members.includes(requester));
            data.deleteChannel(ids[index]);
          }
          await nextMinute();
        },
      );
      await fc.assert(property, { seed: 11, numRuns: 15 });
    },
  );
});

describe("membership", () => {
  test("of a private channel of 100,000 is one lookup", async () => {
    const { place, data, made } = await withAccess({ short: true });
    const members = ["U0BOT", ...Array.from({ length: 100_000 }, (_, n) => `U${n}`), "U0DANA"];
    data.addChannel({ id: "C0HUGE", private: true, members });
    expect((await place("U0DANA", "C0HUGE")).hasRequester).toBe(true);
    expect(made()).toEqual([LIST, USER]);
  });

  test("of an open channel is proved when the caller needs it", async () => {
    const { place } = await withAccess({ short: true, unjoinedChannels: "omitted" });
    expect((await place("U0DANA", "C0DESIGN")).hasRequester).toBe(false);
    expect((await place("U0DANA", "C0DESIGN", { needsMembership: () => true })).hasRequester).toBe(true);
  });

  test("comes from the members when Slack gives no list for an outsider", async () => {
    const { place, sandbox } = await withAccess({ maxPageSize: 1 });
    sandbox.inject({ method: LIST, error: "user_not_found" });
    expect((await place("U0PAT", "C0PARTNER")).hasRequester).toBe(true);
  });

  test("is not denied by a list that was cut short", async () => {
    const { ask, sandbox } = await withAccess({ maxPageSize: 1 });
    sandbox.inject({ method: LIST, skip: 1, retryAfterSeconds: 40 });
    expect(await ask("U0DANA", ["C0SECRET"])).toEqual(fault("rate_limited", { retryAfterSeconds: 40 }));
  });

  test("follows the scopes, as they are taken away and given back", async () => {
    const { place, sandbox, data } = await withAccess();
    data.removeScope(sandbox.botToken, "groups:read");
    expect(await place("U0DANA", "C0SECRET")).toBeUndefined();
    expect((await place("U0DANA", "G0TRIO")).hasRequester).toBe(true);
    data.addScope(sandbox.botToken, "groups:read");
    await place("U0DANA", "C0FRONT");
    expect((await place("U0DANA", "C0SECRET")).hasRequester).toBe(true);
  });
});

test.each([false, true])("200 sources are judged in at most 10 calls (read account: %s)", async (withAccount) => {
  const { ask, data, made } = await withAccess({ withAccount });
  const ids = Array.from({ length: 200 }, (_, n) =>
    data.addChannel({
      id: `C${n}`,
      private: n % 4 === 0,
      members: [withAccount && n % 3 === 0 ? "U0READER" : "U0BOT", ...(n % 2 === 0 ? ["U0DANA"] : [])],
    }),
  );
  const canRead = async () =>
    [...value(await ask("U0DANA", [...ids, "D0DANA"])).conversations.values()].filter(
      ({ value }) => value?.reader && (!value.private || value.hasRequester),
    ).length;
  expect(await canRead()).toBe(201);
  expect(made().length).toBeLessThanOrEqual(10);

  for (const id of ids.slice(0, 100)) data.leave(id, "U0DANA");
  expect(await canRead()).toBe(176);
  expect(made().length).toBeLessThanOrEqual(10);
});

describe("members", () => {
  test("come by the page, or whole, also where the bot only sees the channel", async () => {
    const { slack } = await withAccess({ maxPageSize: 3 });
    const page = value(await slack.members(source("C0FRONT")));
    expect(page.items).toEqual(["U0DANA", "U0SAM", "U0LEE"]);
    expect(value(await slack.members(source("C0FRONT"), page.next))).toEqual({ items: ["U0BOT"] });
    expect(value(await slack.startMembers("C0FRONT")(source("C0FRONT"))).value.size).toBe(4);
    const unread = { ...source("C0DESIGN"), reader: undefined };
    expect(value(await slack.startMembers("C0DESIGN")(unread)).value).toEqual(new Set(["U0DANA"]));
  });

  test("are never given in part", async () => {
    const { slack, data, made } = await withAccess({ maxPageSize: 1 });
    data.addChannel({ id: "C0MANY", members: Array.from({ length: 51 }, (_, n) => `U${n}`) });
    expect(await slack.startMembers("C0MANY")(source("C0MANY"))).toEqual(
      fault("final", { reason: expect.stringContaining("too many") }),
    );
    expect(made()).toEqual(Array(50).fill(MEMBERS));
  });
});

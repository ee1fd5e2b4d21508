import { describe, expect, test, vi } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { inProcess } from "../support/server.js";
import { LATER, range, stopClock } from "./reads.support.js";

const { general, thread, secret, hr } = SAMPLE;
const NOWHERE = "https://acme.slack.com/archives/C0NOTHING/p1789430000000100";

/** A server with no rules, where Dana asks in #ops. */
async function inOps(members = [], options = {}, server = inProcess) {
  const world = await server(options);
  const { data, open, decisions, sandbox } = world;
  data.addUser({ id: "U0GIL", name: "Gil", kind: "guest" });
  data.addChannel({ id: "C0OPS", name: "ops", members: ["U0DANA", "U0BOT", ...members] });
  const ask = async (link = general.link, by = open) => (await by({ origin: "C0OPS" })).resolve(link);
  return {
    ...world,
    ask,
    ruleFor: (link?) => ask(link).then(() => decisions.findLast(({ source }) => source !== "directory").rule),
    calls: (method) => sandbox.calls.filter((call) => call.method === method).map(({ params }) => params),
  };
}

const addPeople = (data, count, seed = () => ({})) =>
  range(count).map((n) => data.addUser({ id: `U1${n}`, ...seed(n) }));

describe("with no rules set", () => {
  test("a public channel is not quoted where a guest who cannot see it is listening", async () => {
    const { ask, ruleFor, data, calls } = await inOps(["U0GIL"]);
    expect((await ask()).text).not.toContain("Welcome");
    expect([await ruleFor(), calls("conversations.replies")]).toEqual(["guest-in-destination", []]);
    data.join("C0GENERAL", "U0GIL");
    expect((await ask()).text).toContain("Welcome");
  });

  test("a channel that the guest is in can be asked for by name, and any other looks like an unknown name", async () => {
    const { open, data } = await inOps(["U0GIL"]);
    data.addChannel({ id: "C0BOTH", name: "both", members: ["U0GIL", "U0BOT"] });
    data.addChannel({ id: "C0STAFF", name: "staff", members: ["U0BOT"] });
    data.addMessage("C0BOTH", { user: "U0GIL", text: "For us all" });
    const run = await open({ origin: "C0OPS", scope: "workspace" });
    const read = (channel) => run.read("slack_history", { channel });
    expect((await read("#both")).text).toContain("For us all");
    expect(await read("#staff")).toEqual(await read("#nowhere"));
  });

  test("a guest is not told the cause of a refusal that a member's run on the same task brings about", async () => {
    const { open } = await inOps(["U0GIL"]);
    await open({ task: "one", origin: "direct", destinations: ["C0OPS"] });
    const guests = await open({ task: "one", requester: "U0LEE", origin: "direct" });
    expect((await guests.resolve(thread.link)).text).toBe("I can't read that thread.");
  });

  test("an answer is stopped by a guest who joins after the read", async () => {
    const { open, data } = await inOps();
    const run = await open({ origin: "C0OPS" });
    await run.resolve(general.link);
    expect(await run.publish("C0OPS")).toMatchObject({ allowed: true });
    data.join("C0OPS", data.addUser({ id: "U0FRESH", kind: "single_channel_guest" }));
    expect(await run.publish("C0OPS")).toMatchObject({ allowed: false });
  });

  test("a new employee is looked up once, and is no guest", async () => {
    const { ruleFor, data, calls } = await inOps();
    await ruleFor();
    data.join("C0OPS", data.addUser({ id: "U0NEW" }));
    expect([await ruleFor(), await ruleFor()]).toEqual(["public-source", "public-source"]);
    expect(calls("users.info").filter(({ user }) => user === "U0NEW")).toHaveLength(1);
  });

  test("apps and deactivated accounts are no guests, but someone whom Slack does not know is", async () => {
    const { ruleFor, data } = await inOps(["U0GONE"]);
    expect(await ruleFor()).toBe("public-source");
    data.join("C0OPS", "U0STRANGER");
    expect(await ruleFor()).toBe("guest-in-destination");
  });

  test("a member who cannot be looked up is never guessed", async () => {
    const { open, data, sandbox, ruleFor } = await inOps();
    await ruleFor();
    data.join("C0OPS", data.addUser({ id: "U0NEW" }));
    sandbox.inject({ method: "users.info", params: { user: "U0NEW" }, status: 503 });
    const run = await open({ origin: "C0OPS", scope: "workspace" });
    expect(await run.read("slack_history", { channel: "C0GENERAL" })).toMatchObject(LATER);
  });

  test("a member who is made a guest counts within five minutes, even if the listing fails", async () => {
    const pass = stopClock();
    const { ruleFor, data, sandbox } = await inOps(["U0SAM"]);
    data.leave("C0GENERAL", "U0SAM");
    expect(await ruleFor()).toBe("public-source");
    data.updateUser("U0SAM", { kind: "guest" });
    sandbox.inject({ method: "users.list", status: 500 });
    pass(296_000);
    expect(await ruleFor()).toBe("guest-in-destination");
  });

  test("the manager is told which guests caused a refusal, and the agent is not", async () => {
    const { ask, data, decisions, gate } = await inOps(["U0GIL"], {}, directGate);
    for (const id of addPeople(data, 6, () => ({ kind: "guest" }))) data.join("C0OPS", id);
    data.join("C0GENERAL", "U10");
    const guests = { count: 6, ids: ["U0GIL", "U11", "U12", "U13", "U14"] };
    expect(JSON.stringify(await ask())).not.toMatch(/Gil|U0GIL/);
    expect(decisions.at(-1).facts.audience).toEqual({ guestsInSource: false, guestsOutside: guests });
    const explained = await gate.explain({
      requester: "U0DANA",
      origin: "C0OPS",
      destinations: [],
      source: "C0GENERAL",
    });
    expect(explained.value).toMatchObject({ rule: "guest-in-destination", destination: "C0OPS", guests });
  });
});

describe("round trips", () => {
  /** Holds each answer until `count` calls have arrived, so the read fails unless those are all sent in one round. */
  async function readInOneRound({ open, sandbox, methods }, link, count) {
    const run = await open({ origin: "C0OPS" });
    sandbox.calls.length = 0;
    const end = sandbox.inject({ before: () => vi.waitUntil(() => sandbox.calls.length >= count, { interval: 1 }) });
    const { text } = await run.resolve(link);
    end();
    return { text, first: methods().slice(0, count).sort(), next: methods()[count] };
  }

  test("a new server's first read takes two, with the list of accounts among the first", async () => {
    expect(await readInOneRound(await inOps(["U0SAM"]), thread.link, 6)).toMatchObject({
      first: expect.arrayContaining(["conversations.members", "users.list"]),
      next: "conversations.replies",
    });
  });

  test("a read for a channel with a guest takes two", async () => {
    const world = await inOps(["U0LEE"]);
    await world.ask(thread.link);
    expect((await readInOneRound(world, thread.link, 6)).next).toBe("conversations.replies");
  });

  test.each([[[]], [["U0GIL"]]])(
    "hidden sources cost the same calls and get the same words (guests: %j)",
    async (guests) => {
      const world = await inOps(guests);
      world.data.leave("C0SECRET", "U0DANA");
      await world.ask();
      const seen = [];
      for (const link of [secret.link, hr.link, NOWHERE])
        seen.push(await readInOneRound(world, link, 5 + guests.length));
      expect(seen).toEqual(Array(3).fill({ ...seen[0], text: "I can't read that thread.", next: undefined }));
    },
  );

  test("a large source is not listed to find a guest in it", async () => {
    const { ruleFor, data, calls } = await inOps(["U0GIL"]);
    for (const id of addPeople(data, 3_000)) data.join("C0GENERAL", id);
    expect(await ruleFor()).toBe("guest-in-destination");
    data.join("C0GENERAL", "U0GIL");
    expect(await ruleFor()).toBe("public-source");
    expect(calls("conversations.members").filter(({ cursor }) => cursor)).toEqual([]);
  });

  test("a search of many channels asks for a guest's channels once, not for each channel's members", async () => {
    const { open, data, calls } = await inOps(["U0GIL"]);
    for (const n of range(12)) {
      data.addChannel({ id: `C1${n}`, name: `c${n}`, members: ["U0DANA", "U0BOT", ...(n % 6 === 5 ? ["U0GIL"] : [])] });
      data.addMessage(`C1${n}`, { user: "U0DANA", text: `walrus number${n}.` });
    }
    const { text } = await (await open({ origin: "C0OPS", scope: "workspace" })).read("slack_search", {
      query: "walrus",
    });
    expect(text.match(/number\d+/g).sort()).toEqual(["number11", "number5"]);
    expect(calls("conversations.members").length).toBeLessThanOrEqual(5);
    expect(calls("users.conversations").filter(({ user }) => user === "U0GIL")).toHaveLength(1);
  });
});

describe.each([
  [50_000, () => ({})],
  [70_000, (n) => ({ deactivated: n % 3 === 0 })],
])("a channel of 15 among %i accounts, under Slack's limits", (accounts, seed) => {
  async function company() {
    const world = await inOps([], { limits: "sliding" });
    const people = addPeople(world.data, accounts, seed);
    for (const id of people.slice(-13)) world.data.join("C0OPS", id);
    const lookups = () => world.calls("users.info").filter(({ user }) => user.startsWith("U1")).length;
    return { ...world, lookups };
  }

  test("is decided at once by every new process, and its members are looked up only by the first", async () => {
    const { ask, env, data, lookups, sandbox } = await company();
    for (const _ of range(3))
      expect((await ask(general.link, (await inProcess({ env })).open)).text).toContain("Welcome");
    expect(lookups()).toBe(13);
    data.join("C0OPS", "U0GIL");
    expect((await ask()).text).not.toContain("Welcome");
    const pages = sandbox.calls.filter(
      ({ method, retryAfterSeconds }) => method === "users.list" && !retryAfterSeconds,
    );
    const cursors = pages.map(({ params }) => params.cursor);
    expect(new Set(cursors).size).toBe(cursors.length);
  });
});

test("a small destination that Slack lists in short pages is read live to its end", async () => {
  const { ruleFor, calls } = await inOps(["U0SAM", "U0GIL"], { maxPageSize: 2 });
  expect(await ruleFor()).toBe("guest-in-destination");
  expect(calls("conversations.info").filter((params) => params.include_num_members)).toEqual([]);
});

describe("a destination of over 1,000", () => {
  async function crowded() {
    const pass = stopClock();
    const world = await inOps();
    const people = addPeople(world.data, 2_500);
    for (const id of people) world.data.join("C0OPS", id);
    const pages = () => world.calls("conversations.members").filter(({ channel }) => channel === "C0OPS").length;
    await vi.waitUntil(async () => (await world.ruleFor()) === "public-source", { timeout: 10_000 });
    world.sandbox.calls.length = 0;
    return { ...world, pass, pages, people };
  }

  test("is listed again when its count changes", async () => {
    const { ruleFor, pages, data } = await crowded();
    expect([await ruleFor(), pages()]).toEqual(["public-source", 0]);
    data.join("C0OPS", "U0GIL");
    expect([await ruleFor(), pages()]).toEqual(["guest-in-destination", 3]);
  });

  test("is listed again after a minute, whatever its count", async () => {
    const { ruleFor, data, pass, people } = await crowded();
    data.leave("C0OPS", people[0]);
    data.join("C0OPS", "U0GIL");
    pass(60_000);
    expect(await ruleFor()).toBe("guest-in-destination");
  });

  test("is listed every time if Slack gives no count", async () => {
    const { ruleFor, pages, sandbox } = await crowded();
    sandbox.inject({ method: "conversations.info", drop: "channel.num_members" });
    expect([await ruleFor(), await ruleFor(), pages()]).toEqual(["public-source", "public-source", 6]);
  });
});

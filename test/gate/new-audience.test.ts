import { describe, expect, test } from "vitest";
import { RECHECK_BUDGET, Recheck } from "../../src/gate/publication/recheck.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { range } from "./reads.support.js";
import { fetches, managed } from "./turn.support.js";

const { secret, secretReply, thread, reply, partner, file } = SAMPLE;
const START_AFRESH = { allowed: false, advice: "new_task" };
const PRIVATELY = { allowed: false, advice: "answer_privately" };

/** Dana's task. `as` continues it for anyone, and its `access` is `check_sources` with `content: false`. */
async function task(origin = "direct") {
  const server = await managed();
  async function as(requester: string, args = {}) {
    const run = await server.open({ task: "t", requester, origin, scope: "workspace", ...args });
    return { ...run, access: async () => (await server.host("check_sources", { run: run.run, content: false })).data };
  }
  /** Dana reads a new message of #frontend. */
  const readNote = (dana) =>
    dana.read("slack_message", {
      channel: "C0FRONT",
      ts: server.data.addMessage("C0FRONT", { user: "U0SAM", text: "Note" }),
    });
  return { ...server, as, readNote, dana: await as("U0DANA") };
}

describe("another requester", () => {
  test("who joined after a message was deleted gets nothing of it, even from a check of access alone", async () => {
    const { dana, as, data, rule } = await task();
    await dana.resolve(secret.link);
    data.deleteMessage("C0SECRET", secretReply.ts);
    data.join("C0SECRET", "U0SAM");
    const sam = await as("U0SAM");
    expect(await sam.access()).toMatchObject({ ...START_AFRESH, unchanged: false, receipts: [{ status: "revoked" }] });
    expect(await sam.publish("direct")).toEqual(START_AFRESH);
    expect(rule()).toBe("changed-since-read");
    expect(await dana.access()).toMatchObject({ allowed: true, unchanged: true });
  });

  test("is checked once, and then only for what has been read since", async () => {
    const { dana, as, data, calledBy } = await task();
    await dana.resolve(thread.link);
    const sam = await as("U0SAM");
    const check = (allowed) => calledBy(async () => expect((await sam.access()).allowed).toBe(allowed)).then(fetches);
    expect(await check(true)).toEqual(["conversations.replies"]);
    data.deleteMessage("C0FRONT", reply.ts);
    expect(await check(true)).toEqual([]);
    expect((await (await as("U0LEE")).access()).allowed).toBe(false);

    await dana.resolve(SAMPLE.planted.link);
    data.deleteMessage("C0FRONT", SAMPLE.plantedReply.ts);
    for (const _again of [1, 2]) expect(await check(false)).toEqual(["conversations.replies"]);
  });

  test("is not held to what they read themselves", async () => {
    const { dana, as, data } = await task();
    await dana.resolve(SAMPLE.planted.link);
    const sam = await as("U0SAM");
    await sam.resolve(thread.link);
    data.deleteMessage("C0FRONT", reply.ts);
    expect([(await sam.access()).allowed, (await dana.access()).allowed]).toEqual([true, false]);
  });

  test("keeps a memory of the origin's own text, a listing, an empty search and a channel's former name", async () => {
    const { dana, as, data } = await task("C0GENERAL");
    await dana.read("slack_channels");
    await dana.read("slack_channel_info", { channel: "C0FRONT" });
    await dana.read("slack_search", { query: "nothinglikethis", channels: ["C0FRONT"] });
    await dana.resolve(thread.link);
    data.updateChannel("C0FRONT", { name: "web" });
    data.deleteMessage("C0GENERAL", SAMPLE.general.ts);
    expect(await (await as("U0SAM")).access()).toMatchObject({ allowed: true });
  });

  test("gets nothing that cannot be fetched any more", async () => {
    const { dana, as, data } = await task();
    await dana.resolve(thread.link);
    data.leave("C0FRONT", "U0BOT");
    expect(await (await as("U0SAM")).access()).toMatchObject(START_AFRESH);
  });

  test("whose agent writes by itself reads nothing while the task holds deleted text", async () => {
    const { dana, as, data } = await task();
    await dana.resolve(thread.link);
    data.deleteMessage("C0FRONT", reply.ts);
    expect((await (await as("U0SAM", { destinations: ["internal"] })).read("slack_emoji")).error).toBe("refused");
  });
});

describe("a company that is added", () => {
  test.each([
    ["joins", {}, { sharedWith: ["T0PARTNER", "T0THIRD"] }],
    ["is invited", {}, { invited: ["T0THIRD"] }],
    ["accepts an earlier invitation", { invited: ["T0THIRD"] }, { invited: [], sharedWith: ["T0PARTNER", "T0THIRD"] }],
  ])("gets only what still stands when it %s", async (_name, before, after) => {
    const { open, data, rule } = await managed();
    data.updateChannel("C0PARTNER", { sharedWith: ["T0PARTNER"], ...before });
    const kept = data.addMessage("C0PARTNER", { user: "U0DANA", text: "Kept" });
    const [scrubbed, standing] = [await open({ origin: "direct" }), await open({ origin: "direct" })];
    await scrubbed.resolve(partner.link);
    await standing.resolve(data.permalink("C0PARTNER", kept));
    data.deleteMessage("C0PARTNER", partner.ts);
    expect(await scrubbed.publish("C0PARTNER")).toEqual({ allowed: true });
    data.updateChannel("C0PARTNER", after);
    expect(await scrubbed.publish("C0PARTNER")).toEqual(PRIVATELY);
    expect(rule()).toBe("opened-up");
    expect(await standing.publish("C0PARTNER")).toEqual({ allowed: true });
  });

  test("is new once, and one that leaves is not new at all", async () => {
    const { dana, data } = await task();
    const withCompanies = (...sharedWith) => {
      data.updateChannel("C0PARTNER", { sharedWith });
      return dana.publish("C0PARTNER");
    };
    await withCompanies("T0A");
    await dana.resolve(partner.link);
    expect(await withCompanies("T0A", "T0B")).toEqual({ allowed: true });
    data.deleteMessage("C0PARTNER", partner.ts);
    for (const companies of [["T0A", "T0B"], ["T0B"]])
      expect(await withCompanies(...companies)).toEqual({ allowed: true });
    expect(await withCompanies("T0B", "T0C")).toEqual(PRIVATELY);
  });
});

test("a check for a new requester alone does not clear their own reads for the channel's newcomers", async () => {
  const { dana, as, data } = await task();
  data.join("C0SECRET", "U0SAM");
  const own = data.addMessage("C0SECRET", { user: "U0SAM", text: "Own" });
  const sam = await as("U0SAM");
  await sam.resolve(data.permalink("C0SECRET", own));
  await dana.resolve(secret.link);
  data.deleteMessage("C0SECRET", own);
  data.makeShared("C0SECRET");
  expect((await sam.access()).allowed).toBe(true);
  expect(await sam.publish("C0SECRET")).toEqual(PRIVATELY);
});

describe.each([
  [
    "another requester",
    async ({ as, data }) => [data.join("C0SECRET", "U0SAM"), await (await as("U0SAM")).publish("direct")][1],
  ],
  ["a channel that opens up", ({ dana, data }) => [data.makeShared("C0SECRET"), dana.publish("C0SECRET")][1]],
])("all that was shown counts for %s", (_name, publish) => {
  const eyes = (...users) => ({ name: "eyes", count: users.length, users });

  test.each([
    ["a reaction is withdrawn", [], false],
    ["one of its people withdraws", [eyes("U0DANA")], false],
    ["another person takes their place", [eyes("U0DANA", "U0LEE")], false],
    ["its count falls", [{ ...eyes("U0DANA", "U0SAM"), count: 2 }], false],
    ["another emoji takes its place", [{ ...eyes("U0DANA", "U0SAM", "U0PAT"), name: "tada" }], false],
    ["it stays", [{ ...eyes("U0DANA", "U0SAM"), count: 3 }], true],
    [
      "more are added",
      [
        { ...eyes("U0DANA", "U0SAM", "U0LEE"), count: 10 },
        { ...eyes("U0SAM"), name: "tada" },
      ],
      true,
    ],
  ])("%s", async (_how, reactions, allowed) => {
    const world = await task();
    const message = world.data.message("C0SECRET", secretReply.ts);
    message.reactions = [{ ...eyes("U0DANA", "U0SAM"), count: 3 }];
    await world.dana.resolve(secret.link);
    message.reactions = reactions;
    expect((await publish(world)).allowed).toBe(allowed);
    expect(JSON.stringify(await world.rows("SELECT detail FROM receipts"))).not.toContain("eyes");
  });

  test.each(
    ["slack_file", "slack_message"].flatMap((tool) => [
      [tool, "plan.txt", false],
      [tool, "bluebird.txt", true],
    ]),
  )("a file that %s showed is now named %s", async (tool, name, allowed) => {
    const world = await task();
    const { data, dana } = world;
    const id = data.addFile({ name: "bluebird.txt", user: "U0DANA", content: "Terms" });
    const ts = data.addMessage("C0SECRET", { user: "U0DANA", text: "Here", files: [id] });
    const args = tool === "slack_file" ? { file: id } : { channel: "C0SECRET", ts };
    expect((await dana.read(tool, args)).text).toContain("bluebird.txt");
    data.file(id).name = name;
    expect((await publish(world)).allowed).toBe(allowed);
  });
});

describe("a content check always ends", () => {
  test("a link to reply 5 of a thread of 17,000 takes two calls to check", async () => {
    const { dana, data, calledBy } = await task();
    const replies = range(17_000).map((n) =>
      data.addReply("C0FRONT", thread.ts, { user: "U0SAM", text: `Reply ${n}` }),
    );
    expect((await dana.resolve(data.permalink("C0FRONT", replies[2]))).text).toMatch(/Reply 2\b/);
    const check = (unchanged) =>
      calledBy(async () => expect(await dana.sources()).toMatchObject({ allowed: true, unchanged }));
    expect(fetches(await check(true)).length).toBeLessThanOrEqual(2);
    data.editMessage("C0FRONT", replies[2], { text: "-" });
    await check(false);
  });

  test("up to its budget it fetches everything, and past it nothing, with a final answer", async () => {
    const { dana, as, readNote, calledBy, rule } = await task();
    for (const _note of range(RECHECK_BUDGET)) await readNote(dana);
    const within = await calledBy(async () =>
      expect(await dana.sources()).toMatchObject({ allowed: true, unchanged: true }),
    );
    expect(fetches(within)).toHaveLength(RECHECK_BUDGET);

    await readNote(dana);
    const past = await calledBy(async () => {
      const { receipts, ...result } = await dana.sources();
      expect(result).toEqual({ allowed: true, unchanged: false });
      expect(new Set(receipts.map(({ status }) => status))).toEqual(new Set(["revoked"]));
      expect(await (await as("U0SAM")).publish("direct")).toEqual(START_AFRESH);
    });
    expect([fetches(past), rule()]).toEqual([[], "too-much-to-check"]);
  });

  test("every page counts against the budget", async () => {
    const { dana, as, readNote, sandbox, calledBy, rule } = await task();
    for (const _note of range(4)) await readNote(dana);
    const endless = (body) => ({ ...body, messages: [], response_metadata: { next_cursor: "more" } });
    sandbox.inject({ method: "conversations.history", rewrite: (body) => endless({ ...body, ok: true }) });
    const sam = await as("U0SAM");
    const methods = await calledBy(async () => expect(await sam.publish("direct")).toEqual(START_AFRESH));
    expect([fetches(methods).length, rule()]).toEqual([RECHECK_BUDGET, "too-much-to-check"]);
  });

  test("one that Slack cuts short goes on where it stopped, and what it kept serves nobody else", async () => {
    const { dana, as, readNote, sandbox, calledBy } = await task();
    for (const _note of range(3)) await readNote(dana);
    const sam = await as("U0SAM");
    sandbox.inject({ method: "conversations.history", status: 500, times: 1 });
    expect(await sam.access()).toMatchObject({ allowed: false, advice: "retry", unchanged: false });
    expect(fetches(await calledBy(() => dana.sources()))).toHaveLength(3);
    expect(fetches(await calledBy(async () => expect((await sam.access()).allowed).toBe(true)))).toHaveLength(1);
    expect(fetches(await calledBy(() => sam.sources()))).toHaveLength(3);
  });

  test("tries that never get further end with the budget, but an outage alone never does", async () => {
    const { dana, as, readNote, sandbox } = await task();
    await readNote(dana);
    const sam = await as("U0SAM");
    const method = "conversations.history";
    const heal = sandbox.inject({ method, status: 500 });
    for (const _try of range(RECHECK_BUDGET + 1)) expect((await sam.access()).advice).toBe("retry");
    heal();

    // Each try gets ten empty pages, and then an error.
    let calls = 0;
    const page = { ok: true, messages: [], response_metadata: { next_cursor: "more" } };
    sandbox.inject({ method, rewrite: () => (++calls % 11 === 0 ? { ok: false, error: "internal_error" } : page) });
    const advice = [];
    for (const _try of range(5)) advice.push((await sam.access()).advice);
    expect(advice).toEqual(["retry", "retry", "retry", "retry", "new_task"]);
  });

  test("its fetches wait behind other people's links", () => {
    const urgencies = [];
    const workspace = { withUrgency: ({ priority }) => urgencies.push(priority) };
    for (const priority of ["publication", "link", "background"]) new Recheck({ workspace, urgency: { priority } });
    expect(urgencies).toEqual(["read", "read", "background"]);
  });

  test("one check fetches each thread once, for a new audience and for its status", async () => {
    const { dana, as, calledBy } = await task();
    await dana.resolve(`${thread.link} https://acme.slack.com/files/U0DANA/${file.file}/x`);
    const sam = await as("U0SAM");
    const methods = await calledBy(async () =>
      expect(await sam.sources()).toMatchObject({ allowed: true, unchanged: true }),
    );
    expect(fetches(methods).sort()).toEqual(["conversations.replies", "download", "files.info"]);
  });

  test("a check writes at most 20 audit rows, and keeps those of refused and private sources", async () => {
    const { dana, data, decisions } = await task();
    const ids = range(25).map((n) => data.addChannel({ id: `C0A${n}`, name: `a${n}`, members: ["U0DANA", "U0BOT"] }));
    for (const channel of [...ids, "C0SECRET", "G0TRIO"]) await dana.read("slack_history", { channel });
    data.leave("G0TRIO", "U0DANA");
    decisions.length = 0;
    await dana.access();
    expect([decisions.length, ...decisions.slice(-2).map(({ source }) => source)]).toEqual([20, "C0SECRET", "G0TRIO"]);
  });
});

import { expect, test } from "vitest";
import { openActionToken } from "../../src/gate/runs/open.js";
import { GRID, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { fenced, inProcess } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { range, stopClock } from "./reads.support.js";

const { thread, partner } = SAMPLE;

test.each(["D0DANA", "G0TRIO"])(
  "on Enterprise Grid a link is quoted in %s, which Slack flags as org-shared",
  async (origin) => {
    const { open, data } = await inProcess({ workspace: sampleWorkspace({ enterprise: GRID }) });
    const run = await open({ origin });
    expect((await run.resolve(thread.link)).text).toContain("ship the cache");
    expect(await run.publish(origin)).toEqual({ allowed: true });
    data.join("G0TRIO", data.addUser({ id: "U0SIBLING", kind: "sibling" }));
    expect((await run.publish("G0TRIO")).allowed).toBe(false);
  },
);

test("on Enterprise Grid a group DM is judged by all of its people, however Slack pages them", async () => {
  const { open } = await inProcess({ workspace: sampleWorkspace({ enterprise: GRID }), maxPageSize: 2 });
  expect((await (await open({ origin: "G0TRIO" })).resolve(thread.link)).text).toContain("ship the cache");
});

test("on Enterprise Grid an outsider's DM stays shared when Slack leaves out its Connect flag", async () => {
  const { open, data, sandbox, rule } = await inProcess({ workspace: sampleWorkspace({ enterprise: GRID }) });
  data.addDm({ id: "D0PAT", members: ["U0PAT", "U0BOT"], shared: "external" });
  sandbox.inject({ method: "conversations.info", params: { channel: "D0PAT" }, drop: "channel.is_ext_shared" });
  await (await open({ requester: "U0PAT", origin: "D0PAT" })).resolve(partner.link);
  expect(rule()).toBe("shared-destination");
});

test("on Enterprise Grid a colleague of another workspace may read their own channel in their DM", async () => {
  const { open, data } = await inProcess({ workspace: sampleWorkspace({ enterprise: GRID }) });
  data.addUser({ id: "U0SIBLING", name: "Kim", kind: "sibling" });
  data.join(thread.channel, "U0SIBLING");
  data.addDm({ id: "D0SIBLING", members: ["U0SIBLING", "U0BOT"] });
  const run = await open({ requester: "U0SIBLING", origin: "D0SIBLING" });
  expect((await run.resolve(thread.link)).text).toContain("ship the cache");
});

test("an error that comes in place of a file is not shown as its text", async () => {
  const { open, sandbox } = await inProcess();
  const run = await open({ scope: "workspace" });
  sandbox.inject({ method: "download", error: "internal_error" });
  expect((await run.read("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file })).error).toBe("retry_later");
});

test("an archived public channel reads through the read account", async () => {
  const { open, data } = await inProcess({ withAccount: true });
  data.archive("C0FRONT");
  expect((await (await open()).resolve(thread.link)).text).toContain("ship the cache");
});

test("an outsider whose user has no flags reads her own channel", async () => {
  const { open, data } = await inProcess();
  data.join("C0PARTNER", data.addUser({ id: "U0XENA", kind: "external", withoutFlags: true }));
  const run = await open({ requester: "U0XENA", origin: "C0PARTNER" });
  expect((await run.resolve(`${partner.link} ${thread.link}`)).data.references).toMatchObject([
    { status: "quoted" },
    { status: "refused" },
  ]);
});

test.each(["listed", "omitted"])(
  "a task may publish after the bot leaves a channel, while that is visibly public (%s)",
  async (unjoinedChannels) => {
    const { open, data } = await inProcess({ unjoinedChannels });
    const run = await open();
    await run.resolve(thread.link);
    data.leave("C0FRONT", "U0BOT");
    expect(await run.publish("D0DANA")).toEqual({ allowed: true });
    expect(await run.sources()).toMatchObject({ allowed: true, unchanged: false, receipts: [{ status: "revoked" }] });
    expect((await run.read("slack_thread", { link: thread.link })).error).toBe("refused");
    data.makePrivate("C0FRONT");
    expect((await run.publish("D0DANA")).allowed).toBe(false);
  },
);

test("an answer may go to a public origin that the bot is not in", async () => {
  const run = await (await inProcess()).open({ origin: "C0DESIGN" });
  expect((await run.resolve(thread.link)).text).toContain("ship the cache");
  expect(await run.publish("C0DESIGN")).toEqual({ allowed: true });
});

test("a guest may follow up after a message that mentions this same channel, or someone in it", async () => {
  const { open, data } = await inProcess();
  const ts = data.addMessage("C0FRONT", { user: "U0DANA", text: "<@U0SAM>, keep it in <#C0FRONT>" });
  const { text } = await (await open({ task: "t", origin: "C0FRONT" })).resolve(data.permalink("C0FRONT", ts));
  expect(text).toContain("@Sam, keep it in #frontend");
  expect((await (await open({ task: "t", origin: "C0FRONT", requester: "U0LEE" })).sources()).allowed).toBe(true);
});

test.each(["U0PAT", "U0DANA"])("in a shared channel %s sees names only for the people in it", async (requester) => {
  const { open, data } = await inProcess();
  await (await open()).resolve(SAMPLE.general.link);
  const ts = data.addMessage("C0PARTNER", { user: "U0PAT", text: "<@U0SAM> <!subteam^S0WEB|@web-team> <@U0DANA>" });
  const run = await open({ requester, origin: "C0PARTNER" });
  expect(fenced((await run.resolve(data.permalink("C0PARTNER", ts))).text)[1]).toMatch(/: @U0SAM @S0WEB @Dana$/);
  const search = async (query) =>
    (await run.read("slack_search", { query, channels: ["C0PARTNER"], oldest: "2020-01-01" })).text;
  expect([(await search("U0SAM")).includes("@U0SAM"), (await search("@sam")).includes("@U0SAM")]).toEqual([
    true,
    false,
  ]);
  expect(await search("web-team")).toContain("no matches");
});

test("the name of someone outside the source marks the task with the directory", async () => {
  const { open, data } = await inProcess();
  const ts = data.addMessage("C0PARTNER", { user: "U0PAT", text: "<@U0SAM>" });
  const run = await open({ origin: "direct" });
  expect((await run.resolve(data.permalink("C0PARTNER", ts))).text).toContain("@Sam");
  expect((await run.publish("C0PARTNER")).allowed).toBe(false);
});

test("a cause that rests on the request alone is said", async () => {
  const { open } = await inProcess({ env: { READGATE_REFERENCES_PER_MINUTE: "2" } });
  const links = [thread, SAMPLE.general, SAMPLE.planted, SAMPLE.hr].map(({ link }) => link);
  const { parts, data } = await (await open()).resolve(links.join(" "));
  expect(parts.slice(2)).toEqual([
    expect.stringMatching(/^This person has read a lot in the last minute\. Try again in \d+ s\.$/),
    "Only 3 links are read in one request. Send this one in another.",
  ]);
  expect(data.references.map(({ retry_after }) => retry_after !== undefined)).toEqual([false, false, true, false]);
});

test("under disable a channel's mention grants nothing", async () => {
  const { open, env } = await inProcess();
  const run = await open();
  await switchOff(env);
  expect((await run.resolve("<#C0FRONT>")).data.references).toMatchObject([{ status: "refused" }]);
  expect(await sqlite.rows(env.READGATE_STORE, "SELECT * FROM grants")).toEqual([]);
});

async function switchOff(env) {
  const store = await (await import("../../src/store/index.js")).openStore(env.READGATE_STORE);
  await store.setSwitch({ kind: "disabled" }, { by: "test", atMs: 0 });
  await store.close();
}

test("a deactivated requester's answer does not go to a channel", async () => {
  const { open, data, rule } = await inProcess();
  const run = await open({ origin: "C0FRONT" });
  data.deactivate("U0DANA");
  expect([(await run.publish("C0FRONT")).allowed, rule()]).toEqual([false, "requester-inactive"]);
});

test.each([false, true])(
  "a task of 200 sources is judged in at most 10 Slack calls (read account: %s)",
  async (withAccount) => {
    const { open, data, host, sandbox } = await inProcess({ withAccount });
    const members = (n) => [...(n % 4 < 2 ? ["U0DANA"] : []), ...(withAccount && n % 4 === 3 ? [] : ["U0BOT"])];
    const ids = range(200).map((n) =>
      data.addChannel({ id: `C1N${n}`, name: `n${n}`, private: n % 4 === 0, members: members(n) }),
    );
    for (const origin of ids) await open({ task: "t", origin });
    const run = await open({ task: "t" });
    for (const check of [
      () => run.publish("D0DANA"),
      async () => (await host("check_sources", { run: run.run, content: false })).data,
    ]) {
      sandbox.calls.length = 0;
      expect((await check()).allowed).toBe(true);
      expect(sandbox.calls.length).toBeLessThanOrEqual(10);
    }
  },
);

test("a content check that Slack cuts short keeps its progress, and access alone fetches nothing", async () => {
  const pass = stopClock();
  const { open, data, host, sandbox, methods } = await inProcess();
  const run = await open();
  for (const n of range(12))
    await run.resolve(data.permalink("C0FRONT", data.addMessage("C0FRONT", { user: "U0DANA", text: `${n}` })));
  const fetches = () => methods().filter((method) => method === "conversations.replies").length;
  sandbox.calls.length = 0;
  expect((await host("check_sources", { run: run.run, content: false })).data).toMatchObject({
    allowed: true,
    unchanged: true,
  });
  expect(fetches()).toBe(0);

  const heal = sandbox.inject({ method: "conversations.replies", skip: 7, retryAfterSeconds: 30 });
  const first = await run.sources();
  expect(first).toMatchObject({ allowed: false, advice: "retry", retry_after: 30 });
  expect(first.receipts.filter(({ status }) => status === "valid")).toHaveLength(7);
  heal();
  pass(600_000);
  sandbox.calls.length = 0;
  expect([await run.sources(), fetches()]).toMatchObject([{ allowed: true, unchanged: true }, 5]);
  expect([await run.sources(), fetches()]).toMatchObject([{ allowed: true }, 17]);
});

test("an action token is stored sealed, and is wiped when its run is closed", async () => {
  const { open, env } = await inProcess();
  const run = await open({ action_token: "12345.token-canary" });
  const stored = () => sqlite.rows(env.READGATE_STORE, "SELECT * FROM runs JOIN action_tokens ON run = id");
  const [whileOpen] = await stored();
  const sealed = whileOpen.sealed;
  expect([JSON.stringify(whileOpen).includes("canary"), openActionToken(sealed, run.key)]).toEqual([
    false,
    "12345.token-canary",
  ]);
  expect(openActionToken(sealed, whileOpen.key_hash)).toBeUndefined();
  await run.close();
  expect(await stored()).toEqual([]);
});

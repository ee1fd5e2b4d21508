import { describe, expect, test, vi } from "vitest";
import { SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { LOOKUPS, stopClock } from "./reads.support.js";

const REFUSAL = "I can't read that thread.";
/** Causes that a member can see for themselves, when the source is a public channel. */
const NOT_INVITED = expect.stringMatching(/this app is not in that public channel.*\/invite/);
const SHARED_HERE = expect.stringMatching(/this conversation is shared.*Ask me in a DM/);
const NOWHERE = "https://acme.slack.com/archives/C0NOWHERE/p1789439332061189";

/** Requester, source, origin, deciding rule, and what is said if that is not the usual refusal. */
const CASES = [
  ["U0DANA", SAMPLE.thread, "C0GENERAL", "public-source"],
  ["U0DANA", SAMPLE.thread, "C0SECRET", "public-source"],
  ["U0DANA", SAMPLE.thread, "G0TRIO", "public-source"],
  ["U0DANA", SAMPLE.thread, "internal", "public-source"],
  ["U0DANA", SAMPLE.partner, "C0GENERAL", "public-source"],
  ["U0DANA", SAMPLE.secret, "C0SECRET", "same-conversation"],
  ["U0DANA", SAMPLE.secret, "D0DANA", "own-dm"],
  ["U0DANA", SAMPLE.trio, "D0DANA", "own-dm"],
  ["U0DANA", SAMPLE.danaDm, "direct", "direct"],
  ["U0LEE", SAMPLE.thread, "D0LEE", "own-dm"],
  ["U0LEE", SAMPLE.thread, "C0FRONT", "same-conversation"],
  ["U0PAT", SAMPLE.partner, "C0PARTNER", "same-conversation"],
  ["U0GONE", SAMPLE.thread, "direct", "requester-inactive"],
  ["U0NOBODY", SAMPLE.thread, "direct", "requester-inactive"],
  ["U0SAM", SAMPLE.hr, "D0SAM", "source-unseen"],
  ["U0DANA", { link: NOWHERE }, "D0DANA", "source-unseen"],
  ["U0DANA", SAMPLE.accountDm, "D0DANA", "source-unseen"],
  ["U0DANA", SAMPLE.design, "D0DANA", "not-invited", NOT_INVITED],
  ["U0LEE", SAMPLE.design, "D0LEE", "not-invited"],
  ["U0DANA", SAMPLE.samDm, "D0DANA", "foreign-dm-source"],
  ["U0SAM", SAMPLE.secret, "D0SAM", "not-in-source"],
  ["U0DANA", SAMPLE.vendor, "D0DANA", "own-dm"],
  ["U0LEE", SAMPLE.vendor, "D0LEE", "not-in-source"],
  ["U0LEE", SAMPLE.general, "D0LEE", "not-in-source"],
  ["U0PAT", SAMPLE.thread, "C0PARTNER", "not-in-source"],
  ["U0DANA", SAMPLE.thread, "C0NOWHERE", "destination-unseen"],
  ["U0DANA", SAMPLE.thread, "external", "external-destination"],
  ["U0DANA", SAMPLE.thread, "C0PARTNER", "shared-destination", SHARED_HERE],
  ["U0DANA", SAMPLE.secret, "C0PARTNER", "shared-destination"],
  ["U0DANA", SAMPLE.thread, "D0SAM", "foreign-dm-destination"],
  ["U0SAM", SAMPLE.thread, "C0SECRET", "not-in-destination"],
  ["U0DANA", SAMPLE.secret, "C0GENERAL", "private-source"],
  ["U0DANA", SAMPLE.secret, "G0TRIO", "private-source"],
  ["U0DANA", SAMPLE.danaDm, "internal", "private-source"],
  ["U0LEE", SAMPLE.thread, "internal", "limited-requester"],
];
const ALLOWING = ["public-source", "same-conversation", "own-dm", "direct"];

test("Slack's answers lead to each rule, and a refusal fetches nothing and is the same for every cause", async () => {
  const { open, sandbox, methods, decisions } = await inProcess();
  const pass = stopClock();
  for (const [requester, { link, text }, origin, rule, says = REFUSAL] of CASES) {
    const label = `${requester} ${link} ${origin}`;
    pass(61_000);
    const run = await open({ requester, origin, scope: "workspace" });
    sandbox.calls.length = 0;
    const [resolved, read] = [await run.resolve(link), await run.read("slack_thread", { link })];
    const outcome = ALLOWING.includes(rule) ? "allowed" : "refused";
    expect(decisions.slice(-2), label).toMatchObject([
      { rule, outcome, tool: "resolve_references", requester, destination: origin },
      { rule, outcome, tool: "slack_thread" },
    ]);
    if (outcome === "allowed") {
      for (const result of [resolved, read]) expect(result.text, label).toContain(text.split("\n")[0]);
      continue;
    }
    expect(resolved.parts, label).toEqual([says]);
    expect(JSON.stringify(resolved.data), label).toBe(
      JSON.stringify({ references: [{ url: link, status: "refused" }] }),
    );
    expect(read, label).toEqual({ text: says, parts: [says], error: "refused" });
    expect(LOOKUPS, label).toEqual(expect.arrayContaining(methods()));
  }
});

test("the first round is the same whatever the source turns out to be, and is all sent before any answer", async () => {
  const { open, sandbox, methods } = await inProcess();
  const run = await open({ requester: "U0SAM", origin: "C0GENERAL" });
  await run.resolve(SAMPLE.thread.link);
  for (const link of [SAMPLE.secret.link, SAMPLE.hr.link, SAMPLE.design.link, NOWHERE]) {
    sandbox.calls.length = 0;
    const withdraw = sandbox.inject({ before: () => vi.waitUntil(() => sandbox.calls.length >= 5, { interval: 1 }) });
    await run.resolve(link);
    withdraw();
    const infos = Array(2).fill("conversations.info");
    expect(methods().sort()).toEqual([...infos, "conversations.members", "users.conversations", "users.info"]);
  }
});

test("every read must pass for each place that the agent can write to", async () => {
  const { open, decisions } = await inProcess();
  const run = await open({ destinations: ["internal", "D0DANA"], origin_is_source: false });
  expect((await run.resolve(SAMPLE.secret.link)).text).toBe(REFUSAL);
  expect(decisions.at(-1)).toMatchObject({ rule: "private-source", destination: "internal" });
  expect((await run.resolve(SAMPLE.thread.link)).text).toContain("ship the cache");
  expect(decisions.at(-1)).toMatchObject({ rule: "own-dm", destination: "D0DANA", messages: 3 });
});

describe.each([
  ["lost membership", SAMPLE.secret, "D0DANA", (data) => data.leave("C0SECRET", "U0DANA"), "not-in-source"],
  ["a source gone private", SAMPLE.thread, "C0GENERAL", (data) => data.makePrivate("C0FRONT"), "private-source"],
  [
    "a destination gone shared",
    SAMPLE.thread,
    "C0GENERAL",
    (data) => data.makeShared("C0GENERAL", "pending"),
    "shared-destination",
  ],
  [
    "a source gone private and left",
    SAMPLE.thread,
    "D0DANA",
    (data) => [data.leave("C0FRONT", "U0DANA"), data.makePrivate("C0FRONT")],
    "not-in-source",
  ],
  ["a deactivated user", SAMPLE.thread, "D0DANA", (data) => data.deactivate("U0DANA"), "requester-inactive"],
  [
    "a member made a guest",
    SAMPLE.thread,
    "C0GENERAL",
    (data) => data.updateUser("U0DANA", { kind: "guest" }),
    "limited-requester",
  ],
])("%s", (_name, { link }, origin, change, wanted) => {
  const says = wanted === "shared-destination" ? SHARED_HERE : REFUSAL;

  test("takes effect on the next call", async () => {
    const { open, data, rule } = await inProcess();
    const run = await open({ origin });
    expect((await run.resolve(link)).data.references[0].status).toBe("quoted");
    change(data);
    expect([(await run.read("slack_thread", { link })).error, rule()]).toEqual(["refused", wanted]);
    expect((await run.resolve(link)).text).toEqual(says);
    expect(await run.publish(origin)).toEqual({ allowed: false, advice: expect.not.stringMatching("retry") });
  });

  test("during a fetch of over 3 s keeps the content back", async () => {
    const { open, data, sandbox, rule } = await inProcess();
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
    const run = await open({ origin, origin_is_source: false });
    sandbox.inject({
      method: "conversations.replies",
      after: () => [change(data), clock.mockReturnValue(Date.now() + 3_001)],
    });
    const { text, data: result } = await run.resolve(link);
    expect([text, result, rule()]).toEqual([says, { references: [{ url: link, status: "refused" }] }, wanted]);
    expect((await run.sources()).receipts).toEqual([]);
  });
});

test.each([
  [3_000, 1],
  [3_001, 2],
])("facts that are %i ms old are gathered %i time(s), for all the links together", async (ageMs, times) => {
  const { open, sandbox } = await inProcess();
  const startMs = Date.now();
  const clock = vi.spyOn(Date, "now").mockReturnValue(startMs);
  const run = await open();
  sandbox.inject({ method: "conversations.replies", after: () => clock.mockReturnValue(startMs + ageMs) });
  const { data } = await run.resolve(`${SAMPLE.secret.link} ${SAMPLE.thread.link}`);
  expect(data.references.map(({ status }) => status)).toEqual(["quoted", "quoted"]);
  expect(
    sandbox.calls.filter(({ method, params }) => method === "users.info" && params.user === "U0DANA"),
  ).toHaveLength(times);
});

test("a source that went private during a slow fetch is marked as private", async () => {
  const { open, sandbox, data } = await inProcess();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const run = await open({ origin: "direct" });
  sandbox.inject({
    method: "conversations.replies",
    after: () => [data.makePrivate("C0FRONT"), clock.mockReturnValue(Date.now() + 4_000)],
  });
  expect((await run.resolve(SAMPLE.thread.link)).text).toContain("ship the cache");
  data.updateChannel("C0FRONT", { private: false });
  expect(await run.publish("C0GENERAL")).toMatchObject({ allowed: false });
});

test("facts that were gathered a second time age too", async () => {
  const { open, sandbox, data, rule } = await inProcess();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const slow = () => clock.mockReturnValue(Date.now() + 3_001);
  data.addMessage("C0FRONT", { user: "U0SAM", text: "a needle" });
  const run = await open({ origin: "C0GENERAL", scope: "workspace" });
  sandbox.inject({ method: "conversations.history", after: slow });
  sandbox.inject({
    method: "users.info",
    after: () => sandbox.calls.at(-1).params.user === "U0SAM" && [data.makePrivate("C0FRONT"), slow()],
  });
  const { text } = await run.read("slack_search", { query: "needle", channels: ["C0FRONT"] });
  expect([text, rule()]).toEqual([REFUSAL, "private-source"]);
  expect(
    sandbox.calls.filter(({ method, params }) => method === "users.info" && params.user === "U0DANA"),
  ).toHaveLength(2);
});

test.each([
  ["U0DANA", "D0DANA", "own-dm"],
  ["U0SAM", "D0SAM", "not-in-source"],
])(
  "a private channel of 100,000 is judged for %s in one lookup, with no member list",
  async (requester, origin, wanted) => {
    const { open, data, rule, methods } = await inProcess();
    data.leave("C0SECRET", "U0DANA");
    for (let n = 0; n < 100_000; n++) data.conversation("C0SECRET").members.add(`U1${n}`);
    data.join("C0SECRET", "U0DANA");
    await (await open({ requester, origin })).resolve(SAMPLE.secret.link);
    expect([rule(), methods().filter((method) => /members|users\.conv/.test(method))]).toEqual([
      wanted,
      ["users.conversations"],
    ]);
  },
);

test.each([
  [
    "a sibling workspace's Connect channel",
    { is_shared: true, is_ext_shared: true, shared_team_ids: ["T0OTHER"], internal_team_ids: ["T0SIB"] },
    {},
    "private-source",
  ],
  [
    "a channel that names no workspace",
    { shared_team_ids: undefined, context_team_id: undefined },
    {},
    "private-source",
  ],
  ["a requester in no workspace", {}, { enterprise_user: { id: "U0DANA", teams: [] } }, "lookup-failed"],
  [
    "a W user of this workspace",
    {},
    { team_id: "E0ORG", enterprise_user: { id: "W0DANA", teams: ["T0ACME"] } },
    "public-source",
  ],
])("on Enterprise Grid, %s meets the right rule", async (_name, channel, user, wanted) => {
  const workspace = sampleWorkspace();
  for (const token of workspace.tokens.values()) token.raw = { enterprise_id: "E0ORG" };
  workspace.updateChannel("C0FRONT", { raw: channel });
  workspace.updateUser("U0DANA", { raw: user });
  const { open, rule } = await inProcess({ workspace });
  await (await open({ origin: "internal" })).resolve(SAMPLE.thread.link);
  expect(rule()).toBe(wanted);
});

test.each([
  [1_501, undefined, "The list goes on."],
  [3_001, "retry_later", "Nothing was read."],
])("public names that were listed %i ms ago are not held for further pages", async (ageMs, error, said) => {
  const { open, sandbox } = await inProcess({ maxPageSize: 1 });
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const run = await open({ scope: "workspace" });
  sandbox.inject({
    method: "conversations.list",
    skip: 1,
    times: 1,
    after: () => clock.mockReturnValue(Date.now() + ageMs),
  });
  const result = await run.read("slack_channels");
  expect([result.error, result.text]).toEqual([error, expect.stringContaining(said)]);
});

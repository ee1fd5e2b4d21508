import { describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { fenced } from "../support/server.js";
import { REFUSED } from "./reads.support.js";

const { thread, secret, general } = SAMPLE;

async function ruled(rules = {}, options = {}) {
  const world = await directGate(options);
  let version = 0;
  const apply = (changed) =>
    world.store.applyRules("T0ACME", { ...DEFAULT_RULES, ...changed }, version++, { by: "test", atMs: 0 });
  await apply(rules);
  const open = (request = {}) => world.open({ scope: "workspace", ...request });
  /** The rule that a link meets, which `explain` must cite too. */
  async function ruleFor({ link }, { requester = "U0DANA", origin = "D0DANA" } = {}) {
    world.decisions.length = 0;
    await (await open({ requester, origin })).resolve(link);
    const told = await world.gate.explain({ requester, origin, destinations: [], source: link });
    expect(told.value.rule).toBe(world.decisions[0].rule);
    return told.value.rule;
  }
  return { ...world, open, apply, ruleFor };
}

describe.each(["C0FRONT", "#frontend", "#front*"])("deny %s", (entry) => {
  test("binds links, reads, listings and names, and looks like any other refusal", async () => {
    const { open, ruleFor, methods } = await ruled({ deny: [entry] });
    expect(await ruleFor(thread)).toBe("denied-source");
    const run = await open();
    for (const channel of ["C0FRONT", "#frontend"]) {
      expect(await run.read("slack_history", { channel })).toEqual(
        await run.read("slack_history", { channel: "C0NOWHERE" }),
      );
    }
    expect(methods().filter((method) => /history|replies/.test(method))).toEqual([]);
    expect((await run.read("slack_channels", { include_private: true })).text).not.toMatch(/frontend|C0FRONT/);
    expect((await run.resolve(general.link)).text).toContain("is in #C0FRONT");
  });

  test("binds what a task has already seen, its origin included", async () => {
    const { open, apply } = await ruled();
    const [reader, asker] = [await open(), await open({ origin: "C0FRONT" })];
    await reader.resolve(thread.link);
    await apply({ deny: [entry] });
    expect(await reader.publish("D0DANA")).toEqual({ allowed: false, advice: "new_task" });
    expect(await reader.sources()).toMatchObject({ allowed: false, receipts: [{ status: "revoked" }] });
    expect((await asker.publish("C0FRONT")).allowed).toBe(false);
  });
});

test("deny is judged on the live name", async () => {
  const { ruleFor, data } = await ruled({ deny: ["#hr-*"] });
  expect(await ruleFor(thread)).toBe("own-dm");
  data.updateChannel("C0FRONT", { name: "hr-web" });
  expect(await ruleFor(thread)).toBe("denied-source");
});

test("rules that change during a read keep it back", async () => {
  const { open, apply, sandbox } = await ruled();
  sandbox.inject({ method: "conversations.replies", after: () => apply({ deny: ["C0FRONT"] }) });
  expect((await (await open()).read("slack_thread", { link: thread.link })).error).toBe("retry_later");
});

test("confine treats a public channel as private", async () => {
  const { open, ruleFor, data } = await ruled({ confine: ["#frontend"] });
  expect([
    await ruleFor(thread),
    await ruleFor(thread, { origin: "C0FRONT" }),
    await ruleFor(thread, { origin: "C0GENERAL" }),
  ]).toEqual(["own-dm", "same-conversation", "confined-source"]);
  const run = await open();
  expect((await run.read("slack_channels")).text).not.toContain("frontend");
  expect(fenced((await run.read("slack_channels", { include_private: true })).text)).toContain(
    "#frontend · C0FRONT · private",
  );
  data.leave("C0FRONT", "U0DANA");
  expect(await ruleFor(thread)).toBe("confined-source");
});

test.each(["deny", "confine"])("%s by name is not passed when Slack leaves the name out", async (rule) => {
  const { open, sandbox, data } = await ruled({ [rule]: ["#frontend"] });
  data.leave("C0FRONT", "U0DANA");
  sandbox.inject({ method: "conversations.info", params: { channel: "C0FRONT" }, drop: "channel.name" });
  const read = await (await open()).read("slack_thread", { link: thread.link });
  expect(read).toMatchObject({ error: "retry_later" });
});

test("requesters lets only those people, and members of those groups, ask", async () => {
  const { open, ruleFor, sandbox, skip } = await ruled({ requesters: ["S0WEB", "U0LEE", "S0GONE"] });
  const sam = { requester: "U0SAM", origin: "direct" };
  expect([
    await ruleFor(thread),
    await ruleFor(thread, { requester: "U0LEE", origin: "direct" }),
    await ruleFor(thread, sam),
  ]).toEqual(["own-dm", "direct", "requester-not-listed"]);
  const run = await open(sam);
  expect([await run.read("slack_emoji"), await run.publish("direct")]).toMatchObject([REFUSED, { allowed: false }]);
  skip(300_001);
  sandbox.inject({ method: "usergroups.users.list", status: 500 });
  expect(await (await open()).publish("direct")).toEqual({ allowed: false, advice: "retry", retry_after: 5 });
});

test("someone who leaves the group during a very slow read is given nothing", async () => {
  const { ruleFor, sandbox, data, skip } = await ruled({ requesters: ["S0WEB"] });
  const leave = () => [Object.assign(data.groups.get("S0WEB"), { members: [] }), skip(300_001)];
  sandbox.inject({ method: "conversations.replies", after: leave });
  expect(await ruleFor(thread)).toBe("requester-not-listed");
});

test("without private_sources, only the origin may be private", async () => {
  const { ruleFor } = await ruled({ private_sources: false });
  expect([await ruleFor(secret), await ruleFor(secret, { origin: "C0SECRET" }), await ruleFor(thread)]).toEqual([
    "private-sources-off",
    "same-conversation",
    "own-dm",
  ]);
});

test("turning files off stops a task that has read one", async () => {
  const { open, apply } = await ruled();
  const [filed, other] = [await open(), await open()];
  await filed.read("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file });
  await other.resolve(SAMPLE.file.link);
  await apply({ files: false });
  expect([await filed.publish("D0DANA"), await other.publish("D0DANA")]).toEqual([
    { allowed: false, advice: "new_task" },
    { allowed: true },
  ]);
});

test("turning files off stops a task that has read one in its own DM", async () => {
  const { open, apply, data } = await ruled();
  data.addFile({ id: "F0OWN", name: "own.txt", content: "Mine" });
  const ts = data.addMessage("D0DANA", { user: "U0DANA", text: "", files: ["F0OWN"] });
  const run = await open();
  expect((await run.read("slack_file", { channel: "D0DANA", ts, file: "F0OWN" })).text).toContain("Mine");
  await apply({ files: false });
  expect(await run.publish("D0DANA")).toEqual({ allowed: false, advice: "new_task" });
});

const EMAIL = { id: "F1", title: "Offer", filetype: "email", plain_text: "walrus" };
const CLIP = { id: "F1", title: "Offer", transcription: { preview: { content: "walrus" } } };

test.each([
  ["an email", { files: [EMAIL] }],
  ["a clip's transcript", { files: [CLIP] }],
  ["a forwarded email", { attachments: [{ is_share: true, text: "See this", files: [EMAIL] }] }],
])("with files off, %s is neither shown nor matched in its message", async (_name, fields) => {
  const { open, apply, sandbox, data } = await ruled();
  const rewrite = (body) => ({ ...body, messages: body.messages.map((message) => ({ ...message, ...fields })) });
  for (const method of ["conversations.history", "conversations.replies"]) sandbox.inject({ method, rewrite });
  const run = await open();
  expect((await run.resolve(thread.link)).text).toContain("walrus");
  await apply({ files: false });
  const { text } = await run.resolve(thread.link);
  expect([text.includes("Offer"), text.includes("walrus")]).toEqual([true, false]);
  expect((await run.read("slack_search", { query: "walrus", channels: ["C0FRONT"] })).text).toContain("no matches");
  data.index.planted.push({ channel: "C0FRONT", ts: thread.ts });
  const indexed = await open({ action_token: data.index.mintActionToken("U0DANA") });
  expect((await indexed.read("slack_search", { query: "walrus" })).text).toContain("no matches");
});

test("count_guests lets a destination with a guest have only what the guest is in", async () => {
  const { ruleFor, data, open } = await ruled({ count_guests: true });
  const withGuest = { origin: "C0FRONT" };
  expect([
    await ruleFor(general, withGuest),
    await ruleFor(thread, withGuest),
    await ruleFor(thread, { origin: "C0GENERAL" }),
  ]).toEqual(["guest-in-destination", "same-conversation", "public-source"]);
  expect((await (await open(withGuest)).read("slack_emoji")).error).toBe("refused");
  data.join("C0GENERAL", "U0LEE");
  expect(await ruleFor(general, withGuest)).toBe("public-source");
  data.join("C0FRONT", data.addUser({ id: "U0NEW", kind: "guest" }));
  expect(await ruleFor(general, withGuest)).toBe("guest-in-destination");
});

test("same_audience lets a private source go where everyone is in it, as that stands now", async () => {
  const { ruleFor, data, apply } = await ruled();
  const twin = { origin: data.addChannel({ id: "C0TWIN", name: "twin", private: true, members: ["U0DANA", "U0BOT"] }) };
  const open = { origin: data.addChannel({ id: "C0OPEN", name: "open", members: ["U0DANA", "U0BOT"] }) };
  expect(await ruleFor(secret, twin)).toBe("private-source");
  await apply({ same_audience: true, confine: ["C0OPEN"] });
  expect([await ruleFor(secret, twin), await ruleFor(secret, open)]).toEqual(["same-audience", "private-source"]);
  data.join("C0TWIN", data.addUser({ id: "U0APP", kind: "bot" }));
  expect(await ruleFor(secret, twin)).toBe("same-audience");
  data.join("C0TWIN", "U0SAM");
  expect(await ruleFor(secret, twin)).toBe("private-source");
});

test("unknown links and masked secrets are counted once, without the URL or the secret", async () => {
  const { open, data, decisions } = await ruled({ trusted_links: ["docs.example.com"] });
  const key = `ghp_${"a1B2".repeat(9)}`;
  const ts = data.addMessage("C0FRONT", { user: "U0SAM", text: `${key} in <#C0GENERAL>` });
  const run = await open();
  await run.resolve(data.permalink("C0FRONT", ts));
  await run.publish("D0DANA", "https://docs.example.com/a https://evil.example/a https://evil.example/b");
  const total = (field) => decisions.reduce((sum, entry) => sum + (entry[field] ?? 0), 0);
  expect([total("maskedSecrets"), total("unknownLinks")]).toEqual([1, 2]);
  expect(JSON.stringify(decisions)).not.toMatch(/evil|ghp_/);
});

import { describe, expect, test } from "vitest";
import { connected, fault, unavailable, value } from "./connected.js";

const INFO = "conversations.info";
const MEMBERS = "conversations.members";

const seen = async (slack, id, role = "other") => value(await slack.sight(id, role)).conversation;
const made = (sandbox) =>
  sandbox.calls
    .splice(0)
    .map(({ identity, method }) => `${identity} ${method}`)
    .sort();

describe("facts", () => {
  test.each([
    ["is_shared", { is_shared: true }, { shared: true }],
    ["is_ext_shared", { is_ext_shared: true }, { shared: true }],
    ["is_org_shared", { is_org_shared: true }, { shared: true }],
    ["is_pending_ext_shared", { is_pending_ext_shared: true }, { shared: true }],
    ["pending_shared", { pending_shared: ["T0PARTNER"] }, { shared: true }],
    ["is_group", { is_group: true }, { private: true }],
    ["another workspace's list", { shared_team_ids: ["T0OTHER"] }, { private: true }],
    ["another workspace's context", { shared_team_ids: undefined, context_team_id: "T0OTHER" }, { private: true }],
    ["both workspaces", { shared_team_ids: ["T0OTHER", "T0ACME"], context_team_id: "E0ORG" }, { private: false }],
  ])("follow from %s", async (_name, raw, expected) => {
    const { slack, data } = await connected();
    data.updateChannel("C0FRONT", { raw });
    expect(await seen(slack, "C0FRONT")).toMatchObject({ private: false, shared: false, ...expected });
  });

  test("need only id, is_private and is_shared", async () => {
    const { slack, sandbox } = await connected();
    const channel = { id: "C0FRONT", is_private: false, is_shared: false };
    sandbox.inject({ method: INFO, rewrite: () => ({ ok: true, channel }) });
    expect(await seen(slack, "C0FRONT")).toMatchObject({ kind: "channel", private: false, shared: false });
  });

  test.each([
    ["C0FRONT", { is_private: undefined }],
    ["C0FRONT", { is_shared: undefined }],
    ["C0FRONT", { is_ext_shared: "yes" }],
    ["C0FRONT", { id: undefined }],
    ["C0FRONT", { id: "C0GENERAL" }],
    ["D0DANA", { user: undefined }],
  ])("of %s are malformed with %o", async (id, raw) => {
    const { slack, data } = await connected();
    data.updateChannel(id, { raw });
    expect(await slack.sight(id, "other")).toEqual(unavailable("malformed"));
  });

  test("of a DM make it private, and name its peer", async () => {
    const { slack } = await connected();
    expect(await seen(slack, "D0DANA")).toMatchObject({ kind: "dm", private: true, peer: "U0DANA", reader: "bot" });
  });

  test.each([{}, { is_mpim: undefined }])("of a group DM never name its members (%o)", async (raw) => {
    const { slack, data } = await connected();
    data.updateChannel("G0TRIO", { purpose: "Group messaging with: @dana @sam", raw });
    const conversation = await seen(slack, "G0TRIO");
    expect(conversation).toMatchObject({ kind: "group_dm", private: true });
    expect(JSON.stringify([conversation, await slack.describe("G0TRIO")])).not.toMatch(/dana/i);
  });

  test("are the stricter of what the two credentials are told", async () => {
    const { slack, sandbox } = await connected({ withAccount: true });
    const rewrite = (body) => ({ ...body, channel: { ...body.channel, is_shared: true } });
    sandbox.inject({ method: INFO, identity: "U0BOT", rewrite });
    expect(await seen(slack, "C0FRONT")).toMatchObject({ shared: true, reader: "account", topic: ["The web app"] });
  });
});

describe("the reader", () => {
  test.each([
    ["a public channel with the bot", "C0FRONT", "other", "bot", "account"],
    ["a public channel without the bot", "C0DESIGN", "other", undefined, "account"],
    ["a private channel with both", "C0SECRET", "other", "bot", "account"],
    ["the origin", "C0SECRET", "origin", "bot", "bot"],
    ["a private channel with the account", "C0HR", "other", "unseen", "account"],
    ["a private channel with the bot", "C0BOTONLY", "other", "bot", "bot"],
    ["a group DM with both", "C0BOTH", "other", "bot", "bot"],
    ["the account's group DM", "C0THEIRS", "other", "unseen", "unseen"],
    ["the account's DM", "D0READER", "other", "unseen", "unseen"],
    ["nothing", "C0NOTHING", "other", "unseen", "unseen"],
  ])("of %s follows from who can see it", async (_name, id, role, ...expected) => {
    const readers = [];
    for (const withAccount of [false, true]) {
      const { slack, data } = await connected({ withAccount });
      data.addChannel({ id: "C0BOTONLY", private: true, members: ["U0DANA", "U0BOT"] });
      data.addGroupDm({ id: "C0BOTH", members: ["U0DANA", "U0BOT", "U0READER"] });
      data.addGroupDm({ id: "C0THEIRS", members: ["U0DANA", "U0SAM", "U0READER"] });
      const answer = await slack.sight(id, role);
      if (!answer.ok) expect(answer).toEqual(fault("no_access"));
      readers.push(answer.ok ? answer.value.conversation.reader : "unseen");
    }
    expect(readers).toEqual(expected);
  });

  test("of a private channel is the bot when the account has no groups:history", async () => {
    const { data, sandbox } = await connected();
    data.removeScope(sandbox.accountToken, "groups:history");
    const { slack } = await connected({ workspace: data, withAccount: true });
    expect(value(await slack.sight("C0SECRET", "other"))).toMatchObject({
      conversation: { reader: "bot" },
      credential: "bot",
    });
  });
});

describe("the lookups", () => {
  test("are the same whatever the conversation turns out to be", async () => {
    const { slack, sandbox } = await connected({ withAccount: true });
    for (const id of ["C0FRONT", "C0HR", "C0PARTNER", "G0TRIO", "C0NOTHING"]) {
      await slack.sight(id, "other");
      expect(made(sandbox)).toEqual([`U0BOT ${INFO}`, `U0BOT ${MEMBERS}`, `U0READER ${INFO}`, `U0READER ${MEMBERS}`]);
    }
    await slack.sight("D0READER", "other");
    expect(made(sandbox)).toEqual([`U0BOT ${INFO}`, `U0BOT ${MEMBERS}`]);
  });

  test("are all sent before any is answered", async () => {
    const { slack, sandbox } = await connected({ withAccount: true });
    let release;
    const allSent = new Promise((resolve) => (release = resolve));
    sandbox.inject({ before: () => (sandbox.calls.length === 4 ? release() : allSent) });
    expect((await slack.sight("C0FRONT", "other")).ok).toBe(true);
  });

  test.each([
    ["U0BOT", INFO],
    ["U0BOT", MEMBERS],
    ["U0READER", INFO],
    ["U0READER", MEMBERS],
  ])("fail when %s's %s does, seen or not", async (identity, method) => {
    const { slack, sandbox } = await connected({ withAccount: true });
    sandbox.inject({ identity, method, status: 500 });
    expect(await slack.sight("C0FRONT", "other")).toEqual(unavailable("server"));
    expect(await slack.sight("C0NOTHING", "other")).toEqual(unavailable("server"));
  });

  test("report a rate limit before any other fault", async () => {
    const { slack, sandbox } = await connected();
    sandbox.inject({ method: INFO, status: 500 });
    sandbox.inject({ method: MEMBERS, retryAfterSeconds: 4 });
    expect(await slack.sight("C0FRONT", "other")).toEqual(fault("rate_limited", { retryAfterSeconds: 4 }));
  });

  test("do not tell a missing scope from a missing channel", async () => {
    const { slack, sandbox, data } = await connected();
    data.removeScope(sandbox.botToken, "groups:read");
    expect(await slack.sight("C0SECRET", "other")).toEqual(fault("no_access"));
    expect(await slack.describe("C0SECRET")).toEqual(fault("no_access"));
  });

  test("give the first page of members, and a cursor to the rest", async () => {
    const { slack } = await connected({ maxPageSize: 3 });
    const { members, credential } = value(await slack.sight("C0FRONT", "other"));
    expect(members.items).toEqual(["U0DANA", "U0SAM", "U0LEE"]);
    expect(value(await slack.members("C0FRONT", credential, members.next))).toEqual({ items: ["U0BOT"] });
  });
});

describe("the facts cache", () => {
  test("is off by default", async () => {
    const { slack, data } = await connected({ slack: { now: () => 0 } });
    await seen(slack, "C0FRONT");
    data.makePrivate("C0FRONT");
    expect((await seen(slack, "C0FRONT")).private).toBe(true);
  });

  test("keeps facts for the set time, and members never", async () => {
    let nowMs = 0;
    const { slack, data } = await connected({ slack: { channelFactsSeconds: 30, now: () => nowMs } });
    await seen(slack, "C0FRONT");
    data.makePrivate("C0FRONT");
    data.leave("C0FRONT", "U0DANA");
    nowMs = 29_999;
    const { conversation, members } = value(await slack.sight("C0FRONT", "other"));
    expect([conversation.private, members.items.includes("U0DANA")]).toEqual([false, false]);
    nowMs = 30_000;
    expect((await seen(slack, "C0FRONT")).private).toBe(true);
  });

  test("keeps no transient fault", async () => {
    const { slack, sandbox } = await connected({ slack: { channelFactsSeconds: 30 } });
    sandbox.inject({ method: INFO, status: 500, times: 1 });
    expect(await slack.describe("C0FRONT")).toEqual(unavailable("server"));
    expect(value(await slack.describe("C0FRONT")).name).toBe("frontend");
  });

  test("forgets the oldest entry when it is full", async () => {
    const { slack, sandbox } = await connected({ slack: { channelFactsSeconds: 30, now: () => 0 } });
    for (let n = 0; n <= 2000; n++) await slack.describe(`C${n}`);
    sandbox.calls.length = 0;
    await slack.describe("C2000");
    await slack.describe("C0");
    expect(sandbox.calls.map(({ params }) => params.channel)).toEqual(["C0"]);
  });
});

import { describe, expect, test } from "vitest";
import { GRID, sampleWorkspace } from "../../src/sandbox/index.js";
import { INFO, LIST, MEMBERS, withAccess } from "./access.support.js";
import { connected, fault, source, unavailable, value } from "./connected.js";

describe("a conversation's facts", () => {
  test.each([
    ["is_shared", { is_shared: true }, { shared: true }],
    ["is_ext_shared", { is_ext_shared: true }, { shared: true }],
    ["is_org_shared", { is_org_shared: true }, { shared: true }],
    ["is_pending_ext_shared", { is_pending_ext_shared: true }, { shared: true }],
    ["pending_shared", { pending_shared: ["T0PARTNER"] }, { shared: true }],
    ["is_group", { is_group: true }, { private: true }],
    ["another workspace's list", { shared_team_ids: ["T0OTHER"] }, { private: true, shared: true }],
    [
      "another workspace's context",
      { shared_team_ids: undefined, context_team_id: "T0OTHER" },
      { private: true, shared: true },
    ],
    ["both workspaces", { shared_team_ids: ["T0OTHER", "T0ACME"], context_team_id: "E0ORG" }, { private: false }],
    ["optional flags that are null", { is_mpim: null, is_archived: null }, {}],
  ])("follow from %s", async (_name, raw, expected) => {
    const { place, data } = await withAccess();
    data.updateChannel("C0FRONT", { raw });
    expect(await place("U0DANA", "C0FRONT")).toMatchObject({ private: false, shared: false, ...expected });
  });

  test.each([false, true])(
    "hold its former names, its AI setting and its partners (from a list: %s)",
    async (short) => {
      const { place, data } = await withAccess({ short });
      data.updateChannel("C0SECRET", { name: "hr" });
      data.updateChannel("C0SECRET", { name: "people", excludedFromAi: true });
      data.updateChannel("C0SECRET", { shared: "external", sharedWith: ["T0B", "T0A"], invited: ["T0C"] });
      expect(await place("U0DANA", "C0SECRET")).toMatchObject({
        formerNames: expect.arrayContaining(["hr"]),
        excludedFromAi: true,
        sharedWith: ["T0A", "T0B", "T0C invited"],
      });
    },
  );

  test("name a shared channel's partners even when Slack's lists leave them out", async () => {
    const { place, data, sandbox } = await withAccess({ short: true });
    data.makeShared("C0SECRET");
    const bare = ({ shared_team_ids: _teams, ...entry }) => entry;
    sandbox.inject({ method: LIST, rewrite: (body) => ({ ...body, channels: body.channels.map(bare) }) });
    expect(await place("U0DANA", "C0SECRET")).toMatchObject({ sharedWith: ["T0PARTNER"] });
  });

  test.each(["C0FRONT", "C0SECRET"])("make %s shared once it is a sister workspace's", async (id) => {
    const { place, data } = await withAccess();
    data.updateChannel(id, { ofSibling: true });
    expect(await place("U0DANA", id)).toMatchObject({ private: true, shared: true, sharedWith: ["T0SIBLING"] });
  });

  test("need only id, name, is_private and is_shared", async () => {
    const { place, sandbox } = await withAccess();
    const channel = { id: "C0DESIGN", name: "design", is_private: false, is_shared: false };
    sandbox.inject({ method: INFO, rewrite: () => ({ ok: true, channel }) });
    expect(await place("U0SAM", "C0DESIGN")).toMatchObject({ kind: "channel", private: false, shared: false });
  });

  test.each([
    ["C0FRONT", { is_private: undefined }],
    ["C0FRONT", { is_shared: undefined }],
    ["C0FRONT", { is_ext_shared: "yes" }],
    ["C0FRONT", { id: undefined }],
    ["C0FRONT", { name: undefined }],
    ["C0FRONT", { id: "C0GENERAL" }],
    ["D0DANA", { user: undefined }],
  ])("of %s are malformed with %o", async (id, raw) => {
    const { ask, data } = await withAccess();
    data.updateChannel(id, { raw });
    expect(await ask("U0DANA", [id])).toEqual(unavailable("malformed"));
  });

  test("come from conversations.info when a list's entry lacks them", async () => {
    const { place, sandbox } = await withAccess({ short: true });
    const rewrite = (body) => ({ ...body, channels: body.channels.map(({ id }) => ({ id })) });
    sandbox.inject({ method: LIST, rewrite });
    expect(await place("U0DANA", "C0SECRET")).toMatchObject({ private: true, hasRequester: true, reader: "bot" });
  });

  test("of a DM make it private, and name its peer", async () => {
    const { place } = await withAccess();
    const dm = { kind: "dm", private: true, peer: "U0DANA", reader: "bot" };
    expect(await place("U0DANA", "D0DANA")).toMatchObject({ ...dm, hasRequester: true });
    expect(await place("U0SAM", "D0DANA")).toMatchObject({ ...dm, hasRequester: false });
  });

  test.each([{}, { is_mpim: undefined }])("of a group DM never name its members (%o)", async (raw) => {
    const { place, slack, data } = await withAccess();
    data.updateChannel("G0TRIO", { purpose: "Group messaging with: @dana @sam", raw });
    const group = await place("U0DANA", "G0TRIO");
    expect(group).toMatchObject({ kind: "group_dm", private: true, hasRequester: true });
    const all = [group, await slack.describe("G0TRIO"), value(await slack.fetchDescription(group))];
    expect(JSON.stringify(all)).not.toMatch(/dana/i);
  });

  test.each(["U0BOT", "U0READER"])("are the stricter of what is said, when only %s is told", async (identity) => {
    const { place, sandbox } = await withAccess({ withAccount: true });
    const rewrite = (body) => ({ ...body, channel: { ...body.channel, is_shared: true } });
    sandbox.inject({ method: INFO, identity, rewrite });
    expect(await place("U0DANA", "C0FRONT", { thorough: true })).toMatchObject({ shared: true, reader: "account" });
  });
});

describe("the reader", () => {
  test.each([
    ["a public channel with the bot", "C0FRONT", "other", "bot", "account"],
    ["a public channel without the bot", "C0DESIGN", "other", undefined, "account"],
    ["a private channel with both", "C0SECRET", "other", "bot", "account"],
    ["the origin", "C0SECRET", "origin", "bot", "bot"],
    ["a public origin", "C0FRONT", "origin", "bot", "bot"],
    ["a public origin without the bot", "C0DESIGN", "origin", undefined, undefined],
    ["a private channel with the account", "C0HR", "other", "unseen", "account"],
    ["a private origin with the account", "C0HR", "origin", "unseen", "unseen"],
    ["a private channel with the bot", "C0BOTONLY", "other", "bot", "bot"],
    ["a group DM with both", "C0BOTH", "other", "bot", "bot"],
    ["the account's group DM", "C0THEIRS", "other", "unseen", "unseen"],
    ["the account's DM", "D0READER", "other", "unseen", "unseen"],
    ["nothing", "C0NOTHING", "other", "unseen", "unseen"],
  ])("of %s follows from who can see it", async (_name, id, role, ...expected) => {
    const readers = [];
    for (const withAccount of [false, true]) {
      const { place, data } = await withAccess({ withAccount });
      data.addChannel({ id: "C0BOTONLY", private: true, members: ["U0DANA", "U0BOT"] });
      data.addGroupDm({ id: "C0BOTH", members: ["U0DANA", "U0BOT", "U0READER"] });
      data.addGroupDm({ id: "C0THEIRS", members: ["U0DANA", "U0SAM", "U0READER"] });
      const found = await place("U0DANA", id, { thorough: true, ...(role === "origin" && { origin: id }) });
      readers.push(found ? found.reader : "unseen");
    }
    expect(readers).toEqual(expected);
  });

  test("of a private channel is the bot when the account has no groups:history", async () => {
    const workspace = sampleWorkspace();
    const { sandbox } = await connected({ workspace });
    workspace.removeScope(sandbox.accountToken, "groups:history");
    const { place } = await withAccess({ workspace, withAccount: true });
    expect(await place("U0DANA", "C0SECRET")).toMatchObject({ reader: "bot" });
  });

  test.each(["U0DANA", "U0SAM"])("of an archived public channel is the account, for %s", async (requester) => {
    const { place, data, slack } = await withAccess({ withAccount: true });
    data.archive("C0DESIGN");
    const found = await place(requester, "C0DESIGN", { thorough: true });
    expect(found).toMatchObject({ archived: true, reader: "account" });
    expect((await slack.fetchHistory(found, {}, 5)).ok).toBe(true);
  });

  test("alone may fetch a description", async () => {
    const { slack } = await connected();
    expect(value(await slack.fetchDescription(source("C0FRONT")))).toMatchObject({ topic: ["The web app"] });
    expect(await slack.fetchDescription(source("C0DESIGN"))).toEqual(fault("no_access"));
  });
});

describe("on Enterprise Grid", () => {
  const onGrid = (options = {}) => withAccess({ workspace: sampleWorkspace({ enterprise: GRID }), ...options });

  test("a one-to-one DM is shared only through Slack Connect", async () => {
    const { place, data } = await onGrid();
    expect(await place("U0DANA", "D0DANA")).toMatchObject({ shared: false });
    data.addDm({ id: "D0PAT", members: ["U0PAT", "U0BOT"], raw: { is_org_shared: true, is_ext_shared: true } });
    expect(await place("U0PAT", "D0PAT")).toMatchObject({ shared: true });
  });

  test.each([
    ["a member", {}, false],
    ["someone of another workspace", { kind: "sibling" }, true],
    ["an outsider", { kind: "external" }, true],
    ["someone whose workspace is not named", { raw: { team_id: undefined, enterprise_user: undefined } }, true],
  ])("a group DM that %s joins is judged by its people", async (_name, seed, shared) => {
    const { place, data } = await onGrid();
    expect(await place("U0DANA", "G0TRIO")).toMatchObject({ shared: false });
    data.join("G0TRIO", data.addUser({ id: "U0NEW", ...seed }));
    expect(await place("U0DANA", "G0TRIO")).toMatchObject({ shared });
  });

  test("a group DM's people are not looked up for someone who is not among them", async () => {
    const { place, made, data } = await onGrid();
    expect(await place(data.addUser({ id: "U0NEW" }), "G0TRIO")).toMatchObject({ shared: true, hasRequester: false });
    expect(made()).toEqual([INFO, LIST, "users.info"]);
  });

  test("a group DM whose people cannot be looked up is not judged", async () => {
    const { ask, sandbox } = await onGrid();
    sandbox.inject({ method: MEMBERS, status: 503 });
    expect(await ask("U0DANA", ["G0TRIO"])).toEqual(unavailable("server"));
  });

  test("a public channel stays public when lists do not name its workspace", async () => {
    const { place, slack, sandbox } = await onGrid();
    const bare = ({ context_team_id: _context, shared_team_ids: _teams, ...entry }) => entry;
    for (const method of [LIST, "conversations.list"]) {
      sandbox.inject({ method, rewrite: (body) => ({ ...body, channels: body.channels.map(bare) }) });
    }
    expect(await place("U0DANA", "C0FRONT")).toMatchObject({ private: false });
    expect(value(await slack.publicChannels()).items.map(({ id }) => id)).toContain("C0FRONT");
  });

  test("someone who has left every workspace is not taken for an outsider", async () => {
    const { slack, data } = await onGrid();
    const left = { team_id: "E0ORG", enterprise_user: { enterprise_id: GRID.id, teams: [] } };
    data.updateUser("U0DANA", { raw: { ...left, deleted: undefined, is_restricted: undefined } });
    expect(value(await slack.person("U0DANA")).standing).toBe("none");
  });
});

test("an outsider with neither `deleted` nor the guest flags is limited, and is in her own channel", async () => {
  const { ask, data } = await withAccess();
  data.join("C0PARTNER", data.addUser({ id: "U0XENA", kind: "external", withoutFlags: true }));
  const { requester, conversations } = value(await ask("U0XENA", ["C0PARTNER"]));
  expect(requester.value).toMatchObject({ standing: "limited", label: "external" });
  expect(conversations.get("C0PARTNER").value.hasRequester).toBe(true);
});

describe("reused facts", () => {
  test("are off by default", async () => {
    const { place, data } = await withAccess();
    await place("U0SAM", "C0DESIGN");
    data.makePrivate("C0DESIGN");
    expect(await place("U0SAM", "C0DESIGN")).toBeUndefined();
  });

  test("last for the set time, and count as fresh", async () => {
    const { ask, place, data, clock } = await withAccess({ slack: { channelFactsSeconds: 30 } });
    await place("U0SAM", "C0DESIGN");
    data.makePrivate("C0DESIGN");
    clock.nowMs += 29_999;
    const reused = value(await ask("U0SAM", ["C0DESIGN"])).conversations.get("C0DESIGN");
    expect(reused).toMatchObject({ value: { private: false }, askedAtMs: clock.nowMs });
    clock.nowMs += 1;
    expect(await place("U0SAM", "C0DESIGN")).toBeUndefined();
  });

  test("never include membership", async () => {
    const { place, data } = await withAccess({ slack: { channelFactsSeconds: 30 } });
    await place("U0DANA", "C0SECRET");
    data.leave("C0SECRET", "U0DANA");
    expect((await place("U0DANA", "C0SECRET")).hasRequester).toBe(false);
  });

  test("never include a transient fault", async () => {
    const { slack, sandbox } = await connected({ slack: { channelFactsSeconds: 30 } });
    sandbox.inject({ method: INFO, status: 500, times: 1 });
    expect(await slack.describe("C0FRONT")).toEqual(unavailable("server"));
    expect(value(await slack.describe("C0FRONT")).name).toBe("frontend");
  });
});

import { describe, expect, test } from "vitest";
import { connected, fault, ids, unavailable, value } from "./connected.js";

describe("a person", () => {
  const grid = (team_id, teams) => ({ raw: { team_id, enterprise_user: { id: "W0NEW", teams } } });

  test.each([
    ["a full user", {}, "member", undefined],
    ["a guest", { kind: "guest" }, "limited", "guest"],
    ["a single-channel guest", { raw: { is_ultra_restricted: true } }, "limited", "guest"],
    ["a bot", { kind: "bot" }, "limited", "app"],
    ["Slackbot", { id: "USLACKBOT" }, "limited", "app"],
    ["another organisation's user", { kind: "external" }, "limited", "external"],
    ["a stranger with no flags", { raw: { is_stranger: true, is_restricted: undefined } }, "limited", "external"],
    ["a deactivated user", { deactivated: true }, "none", undefined],
    [
      "an app that is not proved active",
      { kind: "bot", deactivated: true, raw: { deleted: undefined } },
      "none",
      "app",
    ],
    ["a Grid user of this workspace too", grid("T0OTHER", ["T0OTHER", "T0ACME"]), "member", undefined],
    ["a Grid user of another workspace", grid("T0OTHER", ["T0OTHER"]), "limited", "external"],
    ["a Grid user who has left this workspace", grid("T0ACME", ["T0OTHER"]), "limited", "external"],
  ])("who is %s has the standing and label for it", async (_name, seed, standing, label) => {
    const { slack, data } = await connected();
    const person = value(await slack.person(data.addUser({ id: "W0NEW", ...seed })));
    expect([person.standing, person.label]).toEqual([standing, label]);
  });

  test.each([
    { is_restricted: undefined },
    { is_ultra_restricted: undefined },
    { is_bot: undefined },
    { team_id: undefined },
    { deleted: "true" },
    { id: "U0SAM" },
  ])("is no member with %o", async (raw) => {
    const { slack, data } = await connected();
    data.updateUser("U0DANA", { raw });
    expect(await slack.person("U0DANA")).toEqual(unavailable("malformed"));
  });

  test("needs neither a profile nor a zone nor `deleted`", async () => {
    const { slack, data } = await connected();
    data.updateUser("U0DANA", { raw: { profile: null, tz: null, deleted: undefined } });
    expect(value(await slack.person("U0DANA"))).toMatchObject({ standing: "member", name: "Dana" });
  });

  test("has no email or phone, and is looked up afresh", async () => {
    const { slack, data } = await connected({ slack: { channelFactsSeconds: 30 } });
    expect(value(await slack.person("U0DANA"))).toEqual({
      id: "U0DANA",
      standing: "member",
      name: "Dana",
      realName: "Dana",
      handle: "dana",
      title: "Frontend lead",
      timeZone: "Europe/Berlin",
    });
    data.deactivate("U0DANA");
    expect(value(await slack.person("U0DANA")).standing).toBe("none");
    expect(await slack.person("U0NOBODY")).toEqual(fault("not_found"));
  });
});

describe("a user's channels", () => {
  test("are those that either credential sees, once each, without DMs", async () => {
    const { slack, data } = await connected({ withAccount: true, maxPageSize: 2 });
    data.addChannel({ id: "C0BOTONLY", private: true, members: ["U0SAM", "U0BOT"] });
    data.addChannel({ id: "C0UNSEEN", private: true, members: ["U0SAM"] });
    const channels = value(await slack.channelsOf("U0SAM")).value;
    expect(Object.fromEntries(channels.map(({ id, reader }) => [id, reader]))).toEqual({
      C0GENERAL: "account",
      C0FRONT: "account",
      C0HR: "account",
      C0VENDOR: "account",
      C0BOTONLY: "bot",
    });
    expect(channels).toHaveLength(5);
  });

  test("are never a part of the list", async () => {
    const { slack, sandbox, data } = await connected({ maxPageSize: 2 });
    for (let n = 0; n < 40; n++) data.addChannel({ id: `C${n}`, members: ["U0SAM"] });
    expect(await slack.channelsOf("U0SAM")).toEqual(unavailable("timeout"));
    sandbox.inject({ skip: 1, retryAfterSeconds: 5 });
    expect(await slack.channelsOf("U0DANA")).toEqual(fault("rate_limited", { retryAfterSeconds: 5 }));
  });

  test("are the public ones for a bot without groups:read", async () => {
    const { data } = await connected();
    const botToken = data.addToken({ user: "U0BOT", scopes: ["channels:read"] });
    const { slack } = await connected({ workspace: data, slack: { botToken } });
    expect(ids(value(await slack.channelsOf("U0DANA")).value)).toEqual([
      "C0GENERAL",
      "C0FRONT",
      "C0DESIGN",
      "C0PARTNER",
    ]);
  });
});

test("public channels come a page at a time, without another workspace's", async () => {
  const { slack, data } = await connected({ maxPageSize: 3 });
  data.updateChannel("C0VENDOR", { raw: { context_team_id: "T0OTHER", shared_team_ids: ["T0OTHER"] } });
  const first = value(await slack.publicChannels());
  expect(first.items.map(({ name, reader }) => [name, reader])).toEqual([
    ["general", "bot"],
    ["frontend", "bot"],
    ["design", undefined],
  ]);
  expect(value(await slack.publicChannels(first.next))).toEqual({
    askedAtMs: expect.any(Number),
    items: [expect.objectContaining({ name: "partner" })],
  });
});

test("apps, user groups and emoji have names", async () => {
  const { slack } = await connected();
  expect(value(await slack.appName("B0ALERTS"))).toBe("Alerts");
  expect(value(await slack.groupNames())).toEqual(new Map([["S0WEB", "web-team"]]));
  expect(value(await slack.emoji())).toEqual([{ name: "shipit" }, { name: "ship-it", alias: "shipit" }]);
});

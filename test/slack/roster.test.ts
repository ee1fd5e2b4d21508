import { describe, expect, test } from "vitest";
import { withAccess } from "./access.support.js";
import { fault, unavailable, value } from "./connected.js";

describe("the roster", () => {
  test("holds the workspace's people with their standing, and no outsider", async () => {
    const { slack } = await withAccess({ maxPageSize: 2 });
    const roster = value(await slack.roster());
    const standings = ["U0DANA", "U0LEE", "U0PAT"].map((id) => roster.get(id)?.standing);
    expect(standings).toEqual(["member", "limited", undefined]);
  });

  test("is loaded once for callers who ask together, and again after five minutes", async () => {
    const { slack, made, clock, data } = await withAccess();
    await Promise.all([slack.roster(), slack.roster()]);
    data.addUser({ id: "U0NEW", kind: "guest" });
    clock.nowMs += 299_999;
    expect(value(await slack.roster()).has("U0NEW")).toBe(false);
    expect(made()).toEqual(["users.list"]);
    clock.nowMs += 1;
    expect(value(await slack.roster()).get("U0NEW").label).toBe("guest");
  });

  test("keeps its progress across a rate limit", async () => {
    const { slack, sandbox, clock } = await withAccess({ maxPageSize: 3 });
    sandbox.inject({ skip: 1, times: 1, retryAfterSeconds: 60 });
    expect(await slack.roster()).toEqual(fault("rate_limited", { retryAfterSeconds: 60 }));
    clock.nowMs += 60_000;
    const { size } = value(await slack.roster());
    expect(sandbox.calls).toHaveLength(Math.ceil(size / 3) + 1);
  });

  test("starts again when its cursor has expired", async () => {
    const { slack, sandbox } = await withAccess({ maxPageSize: 2 });
    sandbox.inject({ skip: 1, times: 1, error: "invalid_cursor" });
    expect(await slack.roster()).toEqual(unavailable("timeout"));
    expect(value(await slack.roster()).has("U0DANA")).toBe(true);
  });

  test("is not lost to one caller because another has gone", async () => {
    const { slack } = await withAccess();
    const gone = new AbortController();
    const first = slack.withUrgency({ priority: "read", requester: "a", waitUntilMs: 0, signal: gone.signal }).roster();
    const second = slack.roster();
    gone.abort();
    expect([(await first).ok, (await second).ok]).toEqual([false, true]);
  });

  test.each([
    ["one page gives all", undefined, ["users.list"]],
    ["a larger one is read no further", 1, ["users.info", "users.info", "users.list"]],
  ])("spares users.info the names when it is busy: %s", async (_name, maxPageSize, calls) => {
    const { slack, spend, made, data } = await withAccess({ maxPageSize });
    await spend(25, () => slack.person("U0DANA"));
    made();
    const forNames = slack.withUrgency({ priority: "read", requester: "U0DANA", waitUntilMs: 0, optional: true });
    const people = await Promise.all(["U0SAM", "U0LEE"].map((id) => forNames.person(id)));
    expect([people.map((person) => value(person).name), made()]).toEqual([["Sam", "Lee"], calls]);
    data.deactivate("U0SAM");
    expect(value(await slack.person("U0SAM")).standing).toBe("none");
  });

  test("is never given in part", async () => {
    const { slack, data } = await withAccess({ maxPageSize: 1 });
    for (let n = 0; n < 60; n++) data.addUser({ id: `U${n}` });
    expect(await slack.roster()).toEqual(fault("final", { reason: expect.stringContaining("too many people") }));
  });
});

test("a group's people are kept for three minutes, and an unknown group is not found", async () => {
  const { slack, made, clock } = await withAccess();
  const [members] = await Promise.all([slack.groupMembers("S0WEB"), slack.groupMembers("S0WEB")]);
  expect(value(members)).toEqual(new Set(["U0DANA"]));
  clock.nowMs += 179_999;
  await slack.groupMembers("S0WEB");
  expect(made()).toHaveLength(1);
  clock.nowMs += 1;
  await slack.groupMembers("S0WEB");
  expect(made()).toHaveLength(1);
  expect(await slack.groupMembers("S0NOTHING")).toEqual(fault("not_found"));
});

import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { fenced } from "../support/server.js";
import { headerOf, notesOf, range, reading } from "./reads.support.js";

const NOT_FOUND = {
  error: "not_found",
  text: "There is no such user. Give an id such as U0123ABCD: a read with ids shows them.",
};

test("a profile has no email or phone, and marks the directory", async () => {
  const { read, data, marked, receipts } = await reading({ scope: "linked" });
  const profile = {
    display_name: "Sam",
    real_name: "Sam Oak",
    title: "People\noperations",
    status_emoji: ":palm:",
    status_text: "a".repeat(600),
    email: "sam@example.com",
    phone: "555 0100",
  };
  data.updateUser("U0SAM", { raw: { profile } });
  for (const user of ["U0SAM", "@U0SAM", "<@U0SAM>", "<@U0SAM|dana>"]) {
    const { text } = await read("slack_user", { user });
    expect([headerOf(text), notesOf(text)]).toEqual(["User", []]);
    expect(fenced(text)).toEqual([
      "Sam · U0SAM",
      "  Name: Sam Oak",
      "  Title: People operations",
      `  Status: :palm: ${"a".repeat(490)}…`,
      "  Zone: America/New_York",
    ]);
  }
  expect(await marked()).toEqual(["directory"]);
  expect((await receipts())[0]).toMatchObject({ kind: "listing" });
});

test("guests, outsiders, apps and the deactivated are labelled, and any id is taken", async () => {
  const { read, data } = await reading();
  data.addUser({ id: "W0GRID", name: "Kim (app)" });
  data.addUser({ id: "UNODIGIT", name: "Noor" });
  const lines = [];
  for (const user of ["U0LEE", "U0PAT", "U0GONE", "W0GRID", "UNODIGIT"]) {
    lines.push(fenced((await read("slack_user", { user })).text)[0]);
  }
  expect(lines).toEqual([
    "Lee (guest) · U0LEE",
    "Pat (external) · U0PAT",
    "Robin · U0GONE · deactivated",
    "Kim app · W0GRID",
    "Noor · UNODIGIT",
  ]);
  expect(fenced((await read("slack_user", { user: "U0GONE" })).text).join()).not.toMatch(/Zone|Title|Status/);
});

test("a name finds any colleague, and never an outsider", async () => {
  const { read, data, calls } = await reading();
  data.addUser({ id: "U0ZOE", name: "zoe", realName: "Zoë de Wit" });
  data.addUser({ id: "U0OLDZOE", name: "Zoe", deactivated: true });
  data.addUser({ id: "U0POSER", name: "U0SAM" });
  for (const n of range(6)) data.addUser({ id: `U0WEI${n}`, name: "WEI", realName: n < 2 ? "Wei Li" : `Wei ${n}` });
  const first = async (user) => fenced((await read("slack_user", { user })).text)[0];
  for (const user of ["Zoe", "@zoe", "de wit"]) expect(await first(user)).toBe("zoe · U0ZOE");
  expect([await first("U0SAM"), await first("Robin")]).toEqual(["Sam · U0SAM", "Robin · U0GONE · deactivated"]);
  await read("slack_history", { channel: SAMPLE.partner.channel });
  for (const user of ["Pat", "R2 D2", "oe", "()"]) expect(await read("slack_user", { user })).toMatchObject(NOT_FOUND);

  expect(notesOf((await read("slack_user", { user: "wei li" })).text)).toEqual([
    "Several people have this name: an id is exact.",
  ]);
  const { text } = await read("slack_user", { user: "wei" });
  expect([headerOf(text), fenced(text)[5]]).toEqual(["Ambiguous name · 6 people", "WEI · U0WEI5 · Wei 5"]);
  expect(calls("users.list")).toHaveLength(1);
});

test("me is the requester, whom even a guest can look up", async () => {
  const { read, marked } = await reading({ requester: "U0LEE", origin: "D0LEE" });
  for (const user of ["me", "<@U0LEE>"]) {
    expect(fenced((await read("slack_user", { user })).text)[0]).toBe("Lee (guest) · U0LEE");
  }
  expect(await marked()).toEqual([]);
});

test("an unknown id is not found, and an outage is not taken for that", async () => {
  const { read, sandbox } = await reading();
  expect(await read("slack_user", { user: "U0NOBODY" })).toMatchObject(NOT_FOUND);
  sandbox.inject({ method: "users.info", params: { user: "U0SAM" }, retryAfterSeconds: 6 });
  expect(await read("slack_user", { user: "U0SAM" })).toMatchObject({ error: "retry_later", retryAfter: 6 });
});

test("lookups share the workspace's quota for names", async () => {
  const { read, audit, calls } = await reading({}, { env: { READGATE_NAME_LOOKUPS_PER_MINUTE: "1" } });
  expect((await read("slack_user", { user: "U0SAM" })).error).toBeUndefined();
  expect((await read("slack_user", { user: "U0LEE" })).error).toBe("retry_later");
  expect(audit()).toEqual(["directory own-dm", "directory quota"]);
  expect(calls("users.info")).not.toContainEqual({ user: "U0LEE" });
});

test.each([
  { requester: "U0LEE", origin: "D0LEE" },
  { requester: "U0DANA", origin: "C0PARTNER" },
])("$requester in $origin is refused, and nobody is looked up", async (run) => {
  const { read, calls } = await reading(run);
  for (const user of ["U0SAM", "Sam"]) expect((await read("slack_user", { user })).error).toBe("refused");
  expect(calls("users.info")).toEqual([{ user: run.requester }, { user: run.requester }]);
});

test("a member's own profile is the directory's, and nobody's goes to an external destination", async () => {
  const { read, marked, open } = await reading({ origin: "direct" });
  expect(fenced((await read("slack_user", { user: "me" })).text)[0]).toBe("Dana · U0DANA");
  expect(await marked()).toEqual(["directory"]);
  for (const run of [
    { origin: "C0PARTNER" },
    { origin: "external" },
    { requester: "U0LEE", origin: "external" },
    { requester: "U0LEE", origin: "direct", destinations: ["external"] },
  ]) {
    expect((await (await open(run)).read("slack_user", { user: "me" })).error).toBe("refused");
  }
});

test.each([
  ["@rvale", ["U1"]],
  ["rosal", ["U1"]],
  ["vale", ["U1", "U3"]],
  ["山本葵", ["U2"]],
  ["山本", ["U2"]],
])("%s finds the person, or everyone whom it may mean", async (user, ids) => {
  const { read, data } = await reading();
  data.addUser({ id: "U1", name: "Rosalind Vale", handle: "rvale" });
  data.addUser({ id: "U2", name: "山本　葵" });
  data.addUser({ id: "U3", name: "Tom Vale" });
  expect((await read("slack_user", { user })).text.match(/(?<= · )U\d$/gm)).toEqual(ids);
});

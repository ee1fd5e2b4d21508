import { expect, test, vi } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { jsonLines, onStore } from "../manager/support.js";
import { carriedBy, fieldOf, linksTo, managed } from "./support.js";

const ON = Object.keys(DEFAULT_RULES).filter((field) => DEFAULT_RULES[field] === true);
const USUAL = { ...Object.fromEntries(ON.map((field) => [field, "on"])), based_on: "0", began_on: "0" };

async function running() {
  const server = await managed();
  const run = await server.open({ task: " a task", scope: "workspace" });
  const canRead = async () => !(await run.read("slack_thread", { link: SAMPLE.thread.link })).error;
  expect(await canRead()).toBe(true);
  const changes = async () => jsonLines(await onStore(server.env, "audit", "--changes", "--json"));
  return { ...server, ...(await server.browse()), run, canRead, changes };
}

test("a stopped person is restored from their own page", async () => {
  const { get, post, canRead } = await running();
  await post("stop", { ...carriedBy(await get("stop", { kind: "requester", target: "Dana" })), reason: "Left" });
  expect(await canRead()).toBe(false);
  const [query] = linksTo(await get("person", { id: "Dana" }), "undo");
  await post("undo", { ...carriedBy(await get("undo", query)), reason: "Came back" });
  expect(await canRead()).toBe(true);
});

test("a channel is kept out from its own page, once confirmed, and the other rules stay", async () => {
  const { get, post, canRead } = await running();
  await post("apply-rules", { ...USUAL, deny: "#secret", reason: "Earlier" });
  const [query] = linksTo(await get("channel", { id: "#frontend" }), "keep-out");
  const preview = await get("keep-out", query);
  expect([preview.text, await canRead()]).toEqual([expect.stringContaining("added #frontend"), true]);
  await post("apply-rules", { ...carriedBy(preview), reason: "Sensitive" });
  expect(await canRead()).toBe(false);
  expect((await get("channel", { id: "#secret" })).text).toContain("No agent reads it");
  expect((await get("keep-out", query)).text).toContain("There is nothing to apply");
  expect((await get("keep-out", { id: "nonsense" })).text).toContain("Edit version 2");
});

test.each([
  ["disabled", () => ""],
  ["requester", () => "Dana"],
  ["task", () => " a task"],
  ["run", ({ run }) => run],
])("the %s switch is confirmed, needs a reason, stops reads, and is undone", async (kind, targetOf) => {
  const { get, post, run, canRead, changes } = await running();
  const asked = await get("stop", { kind, target: targetOf(run) });
  expect(fieldOf(await post("stop", carriedBy(asked)), "reason").problem).toContain("Say why");
  expect(await canRead()).toBe(true);

  const stopped = await post("stop", { ...carriedBy(asked), reason: "Incident 17" });
  expect([stopped.text, await canRead()]).toEqual([expect.stringMatching(/Incident 17 ana · .* UTC/), false]);

  const [, query] = /href="undo\?(.*?)"/.exec(stopped.html);
  const undo = await get("undo", new URLSearchParams(query.replaceAll("&amp;", "&")));
  await post("undo", { ...carriedBy(undo), reason: "Over" });
  expect(await canRead()).toBe(true);
  expect(await changes()).toMatchObject([
    { by: "ana", reason: "Incident 17" },
    { by: "ana", reason: "Over" },
  ]);
});

test.each([
  ["requester", "Nobody", "Nobody has that name"],
  ["run", "run_1", "Expected a run's id"],
  ["run", `run_${"0".repeat(24)}`, "there is no run_"],
])("the %s %s is kept in the form, with what is wrong", async (kind, value, problem) => {
  const { get } = await running();
  expect(fieldOf(await get("stop", { kind, target: value }), "target")).toEqual({
    value,
    problem: expect.stringContaining(problem),
  });
});

test("a new key is shown once, and its removal is confirmed", async () => {
  const { get, post, env } = await running();
  const names = async () => (await onStore(env, "keys", "list", "--json")).stdout;
  const fields = { name: "support-bot", role: "host", reason: "Pilot" };
  const added = await post("add-key", fields);
  expect(added.html.match(/rgh_[\w-]{43}/g)).toHaveLength(1);
  expect((await get("switches", new URL(added.url).searchParams)).html).not.toContain("rgh_");
  const again = await post("add-key", fields);
  expect([fieldOf(again, "name").problem, fieldOf(again, "reason").value]).toEqual([
    expect.stringContaining("exists"),
    "Pilot",
  ]);

  const asked = await get("remove-key", { name: "support-bot" });
  expect([asked.text, await names()]).toEqual([
    expect.stringContaining("cannot be undone"),
    expect.stringContaining("support-bot"),
  ]);
  await post("remove-key", { ...carriedBy(asked), reason: "The pilot is over" });
  expect(await names()).not.toContain("support-bot");
});

test("rules are previewed on last week, applied with a reason, and restored", async () => {
  const { get, post, canRead, changes } = await running();
  const tried = await post("try-rules", { ...USUAL, deny: `${SAMPLE.thread.link}\r\n#Nowhere`, requesters: "dana" });
  expect(tried.text).toContain("Who may ask: added Dana Never read: added #frontend, #nowhere");
  expect(tried.text).toMatch(/1 that the present rules allow would be refused.*#frontend, asked in a DM.* Dana/);
  expect(fieldOf(await post("rules", carriedBy(tried)), "deny").value).toBe("#frontend (C0FRONT)\n#nowhere");
  expect(fieldOf(await post("apply-rules", carriedBy(tried)), "reason").problem).toContain("Say why");
  expect(await canRead()).toBe(true);

  const applied = await post("apply-rules", { ...carriedBy(tried), reason: "Pilot" });
  expect([applied.text, await canRead()]).toEqual([expect.stringContaining("Version 1 is in force"), false]);

  await post("apply-rules", { ...carriedBy(await get("restore-rules", { version: 0 })), reason: "Too strict" });
  expect(await canRead()).toBe(true);
  expect(await changes()).toMatchObject([
    { target: "1", reason: "Pilot" },
    { target: "2", reason: "Too strict" },
  ]);
});

test("a wrong entry is named beside its field, and all that was typed is kept", async () => {
  const { post } = await running();
  const typed = { deny: "#hr\n#legal team", requesters: "Nobody", trusted_links: "docs.example.com" };
  const page = await post("try-rules", { ...USUAL, ...typed, count_guests: "on" });
  expect(Object.keys(typed).map((name) => fieldOf(page, name))).toEqual([
    { value: typed.deny, problem: expect.stringMatching(/^#legal team: expected an id/) },
    { value: typed.requesters, problem: expect.stringMatching(/^Nobody: No person or user group has that name/) },
    { value: typed.trusted_links, problem: "" },
  ]);
  expect(page.html).toContain('name="count_guests" checked');
});

test("rules that another manager applied meanwhile are not overwritten unseen", async () => {
  const { post, changes } = await running();
  const mine = await post("try-rules", { ...USUAL, deny: "#hr" });
  await post("apply-rules", { ...USUAL, deny: "#legal", reason: "Theirs" });
  const late = await post("apply-rules", { ...carriedBy(mine), reason: "Mine" });
  expect(late.text).toMatch(/ana applied version 1 while you were editing Never read: added #legal/);
  expect(carriedBy(late).deny).toBe("#legal\n#hr");
  expect([fieldOf(late, "reason").value, await changes()]).toMatchObject(["Mine", [{ reason: "Theirs" }]]);
});

test("names that only resemble a key or a token are kept, and such a task can be stopped", async () => {
  const { post, changes } = await running();
  const deny = "#edinburgh_office_announcements\n#xapp-dev-alerts\n#xoxo-fan-club";
  expect(carriedBy(await post("try-rules", { ...USUAL, deny })).deny).toBe(deny);
  await post("stop", { kind: "task", target: "xapp-deploy-17", reason: "Looping" });
  expect(await changes()).toMatchObject([{ action: "revoke-task", target: "xapp-deploy-17" }]);
});

test("a name or a link is understood at the end of a long list of ids", async () => {
  const { post } = await running();
  const ids = (letter) => Array.from({ length: 60 }, (_, n) => `${letter}0N${n}`).join("\n");
  const typed = { requesters: `${ids("U")}\ndana`, deny: `${ids("C")}\n${SAMPLE.thread.link}` };
  expect(carriedBy(await post("try-rules", { ...USUAL, ...typed }))).toMatchObject({
    requesters: `${ids("U")}\nU0DANA`,
    deny: `${ids("C")}\nC0FRONT`,
  });
  const tooMany = await post("try-rules", { ...USUAL, requesters: ids("name") });
  expect(fieldOf(tooMany, "requesters")).toEqual({
    value: ids("name"),
    problem: expect.stringContaining("at most 50"),
  });
});

test.each([
  "https://app.slack.com/client/T0ACME/C0GENERAL/thread/C0FRONT-1789439332.061189",
  "https://acme.slack.com/?redir=%2Farchives%2FC0FRONT",
  "<#C0FRONT|frontend>",
])("%s names the same channel in a form as in a request", async (deny) => {
  const { post } = await running();
  expect(carriedBy(await post("try-rules", { ...USUAL, deny })).deny).toBe("C0FRONT");
});

test("a form that is sent twice makes its change once, and one that is filled in anew makes it again", async () => {
  const { get, post, env, canRead, changes } = await running();
  const fields = { name: "support-bot", role: "host", reason: "Pilot", form_id: "one" };
  const keys = [await post("add-key", fields), await post("add-key", fields)].map(
    ({ html }) => /rgh_[\w-]{43}/.exec(html)[0],
  );
  expect([keys[1], await changes()]).toMatchObject([keys[0], [{ action: "add-key" }]]);

  const stop = async () => post("stop", { ...carriedBy(await get("stop", { kind: "disabled" })), reason: "Incident" });
  await stop();
  await onStore(env, "enable");
  await stop();
  expect(await canRead()).toBe(false);
});

test("a form that meets a broken store or an ended session gives back what was entered", async () => {
  const { post, installation, skip, errors, changes } = await running();
  const store = await installation.store();
  vi.spyOn(store, "applyRules").mockRejectedValueOnce(new Error("The disk is full."));
  const failed = await post("apply-rules", { ...USUAL, deny: "#hr", reason: "Mine" });
  expect([failed.status, errors.splice(0).length]).toEqual([503, 1]);
  await post("apply-rules", carriedBy(failed));
  expect(await changes()).toMatchObject([{ action: "apply-rules", reason: "Mine" }]);

  skip(3_600_000);
  const late = await post("try-rules", { deny: "#legal" }, { "sec-fetch-site": "same-origin" });
  expect([late.status, late.text]).toEqual([401, expect.stringContaining("deny: #legal")]);
  expect((await post("try-rules", { deny: "#legal" }, { "sec-fetch-site": "cross-site" })).text).not.toContain(
    "#legal",
  );
});

test.each(["<@U0DANA> hi", "https://acme.slack.com/team/U0DANA", "x (U0DANA)", "x\nU0DANA"])(
  "picking someone who calls themselves %j picks them, and not Dana",
  async (name) => {
    const { get, post, data } = await running();
    data.addUser({ id: "U0MAL", name, realName: "Mallory" });
    const [{ text }] = JSON.parse((await get("suggest", { kind: "person", text: "mallory" })).html);
    expect(carriedBy(await get("stop", { kind: "requester", target: text })).target).toBe("U0MAL");
    expect(carriedBy(await post("try-rules", { ...USUAL, requesters: text })).requesters).toBe("U0MAL");
  },
);

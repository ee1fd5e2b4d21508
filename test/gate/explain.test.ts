import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { sqlite } from "../support/stores.js";
import { disable, revokeRequester } from "../support/switches.js";
import { LOOKUPS } from "./reads.support.js";

async function explaining(options = {}) {
  const world = await directGate(options);
  const outcome = (source, question = {}) =>
    world.gate.explain({ requester: "U0DANA", origin: "D0DANA", destinations: [], source, ...question });
  return { ...world, outcome, explain: async (source, question = {}) => (await outcome(source, question)).value };
}

const REQUESTERS = ["U0DANA", "U0LEE", "U0GONE"];
const ORIGINS = ["D0DANA", "C0GENERAL", "C0FRONT", "C0PARTNER", "C0SECRET", "C0HR", "direct", "internal", "external"];
const SOURCES = ["C0FRONT", "C0DESIGN", "C0SECRET", "C0HR", "C0PARTNER", "D0SAM", "D0READER"];

test.each([false, true])("explain gives the rule that a read gets (read account: %s)", async (withAccount) => {
  const { explain, open, decisions, skip } = await explaining({ withAccount });
  const rules = new Set();
  for (const requester of REQUESTERS) {
    for (const origin of ORIGINS) {
      const run = await open({ requester, origin, scope: "workspace", ttl_seconds: 86_400 });
      for (const channel of SOURCES) {
        decisions.length = 0;
        // With the allowance ample, a read asks all that explain does.
        skip(61_000);
        const [read, told] = await Promise.all([
          run.read("slack_history", { channel, limit: 1 }),
          explain(channel, { requester, origin }),
        ]);
        const label = `${requester} ${origin} ${channel}`;
        expect([told.allowed, told.rule], label).toEqual([!read.error, decisions[0].rule]);
        rules.add(told.rule);
      }
    }
  }
  expect(rules.size).toBeGreaterThanOrEqual(14);
});

test("it gives the live facts, fetches no content and records nothing", async () => {
  const { explain, methods, env } = await explaining();
  expect(await explain(SAMPLE.secret.link, { origin: "direct", destinations: ["C0GENERAL", "direct"] })).toEqual({
    allowed: false,
    rule: "private-source",
    destination: "C0GENERAL",
    requester: { ok: true, value: expect.objectContaining({ id: "U0DANA", standing: "member" }) },
    source: {
      id: "C0SECRET",
      facts: {
        id: "C0SECRET",
        kind: "channel",
        name: "secret",
        private: true,
        shared: false,
        reader: "bot",
        hasRequester: true,
      },
    },
    destinations: [
      { id: "direct" },
      { id: "C0GENERAL", facts: expect.objectContaining({ name: "general", private: false }) },
    ],
  });
  expect((await explain("#frontend")).allowed).toBe(true);
  expect(new Set(methods())).toEqual(new Set(LOOKUPS));
  for (const table of ["runs", "markers", "receipts", "grants", "audit", "quota", "names"]) {
    expect(await sqlite.rows(env.READGATE_STORE, `SELECT * FROM ${table}`), table).toEqual([]);
  }
});

test("an allowed read names no deciding destination", async () => {
  const { explain } = await explaining();
  expect(Object.keys(await explain("directory"))).toEqual(["allowed", "rule", "requester", "source", "destinations"]);
  expect(await explain("directory", { requester: "U0LEE" })).toMatchObject({ rule: "not-in-source" });
});

test("the manager's switches decide first, and the facts are still shown", async () => {
  const { explain, store } = await explaining();
  await revokeRequester(store, "U0DANA");
  expect(await explain("C0FRONT")).toMatchObject({ allowed: false, rule: "requester-revoked", source: { facts: {} } });
  expect(await explain("C0FRONT", { requester: "U0SAM", origin: "direct" })).toMatchObject({ allowed: true });
  await disable(store);
  expect(await explain("#nowhere")).toMatchObject({ allowed: false, rule: "disabled" });
});

test("a conversation that nobody can see has only its id", async () => {
  const { explain } = await explaining();
  expect((await explain("C0HR")).source).toEqual({ id: "C0HR" });
});

test("a file link is judged by where the file is shared, and another site's link is no question", async () => {
  const { explain, outcome } = await explaining();
  const told = await explain("https://acme.slack.com/files/U0DANA/F0NOTES/notes.txt");
  expect(told).toMatchObject({ allowed: true, source: { id: "C0GENERAL" } });
  const missing = await explain("https://acme.slack.com/files/U0DANA/F0NONE/notes.txt");
  expect(missing).toMatchObject({ allowed: false, rule: "file-link", source: undefined });
  expect((await outcome("https://other.example/archives/C0FRONT")).error.code).toBe("invalid_arguments");
});

test("a failed lookup is shown where it failed, with Slack's wait", async () => {
  const { explain, sandbox } = await explaining();
  for (const method of ["conversations.info", "users.conversations"]) sandbox.inject({ method, retryAfterSeconds: 7 });
  expect(await explain("C0FRONT", { origin: "direct" })).toMatchObject({
    rule: "rate-limited",
    retryAfterSeconds: 7,
    source: { id: "C0FRONT", fault: { kind: "rate_limited" } },
  });
});

test("membership is stated only when the list was read far enough", async () => {
  const { explain, sandbox } = await explaining({ maxPageSize: 1 });
  const sam = { requester: "U0SAM", origin: "direct" };
  expect((await explain("C0FRONT", sam)).source.facts.hasRequester).toBe(true);
  expect((await explain("C0PARTNER", sam)).source.facts.hasRequester).toBe(false);
  sandbox.inject({ method: "users.conversations", status: 500 });
  expect((await explain("C0PARTNER", sam)).source).toMatchObject({ id: "C0PARTNER", fault: { kind: "unavailable" } });
});

test("a name is found though the policy refuses its channel", async () => {
  const { explain, methods } = await explaining({ maxPageSize: 2 });
  expect(await explain("#Secret", { origin: "C0GENERAL" })).toMatchObject({ rule: "private-source" });
  expect(methods()).not.toContain("conversations.list");
  expect(await explain("design")).toMatchObject({ rule: "not-invited", source: { id: "C0DESIGN" } });
  expect(await explain("vendor", { requester: "U0NOBODY" })).toMatchObject({ rule: "requester-inactive" });
});

test("a name seen before is found, while it is still that channel's", async () => {
  const { explain, open, data, sandbox } = await explaining();
  await (await open()).resolve(SAMPLE.secret.link);
  const sam = { requester: "U0SAM", origin: "direct" };
  expect(await explain("#secret", sam)).toMatchObject({ rule: "not-in-source", source: { id: "C0SECRET" } });
  const heal = sandbox.inject({ method: "conversations.info", status: 500 });
  expect(await explain("#secret", sam)).toMatchObject({ rule: "lookup-failed" });
  heal();
  data.updateChannel("C0SECRET", { name: "renamed" });
  expect(await explain("#secret", sam)).toMatchObject({ allowed: false, rule: "unknown-name" });
  data.deleteChannel("C0SECRET");
  expect(await explain("#secret", sam)).toMatchObject({ rule: "unknown-name" });
});

test.each(["users.conversations", "conversations.list"])(
  "a name is not called unknown when %s fails",
  async (method) => {
    const { explain, sandbox } = await explaining();
    sandbox.inject({ method, status: 500 });
    expect(await explain("#nowhere")).toMatchObject({ allowed: false, rule: "lookup-failed" });
  },
);

test("the search for a name ends with the list, or after 20 pages", async () => {
  const { explain, data, methods, sandbox } = await explaining({ maxPageSize: 1 });
  const pages = () => methods().filter((method) => method === "conversations.list").length;
  expect((await explain("#nowhere", { requester: "U0NOBODY" })).rule).toBe("unknown-name");
  expect(pages()).toBe(5);
  sandbox.calls.length = 0;
  for (let n = 0; n < 30; n++) data.addChannel({ id: `C1N${n}`, name: `extra-${n}` });
  expect((await explain("#nowhere")).rule).toBe("unknown-name");
  expect(pages()).toBe(20);
});

import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { MAX_STEPS } from "../../src/admin/requests.js";
import { csvRow } from "../../src/console/csv.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { fieldOf, linksTo, managed } from "./support.js";

const rowsOf = ({ html }) => html.match(/<td data-column="Time">/g)?.length ?? 0;
const today = () => new Date().toISOString().slice(0, 10);

/** Dana reads two threads in her DM and is stopped from answering in #general. Sam links a channel without the bot. */
async function worked(options = {}) {
  const server = await managed(options);
  const dana = await server.open({ task: "one" });
  await dana.resolve(`${SAMPLE.thread.link} ${SAMPLE.secret.link}`);
  await dana.publish("C0GENERAL", "An answer");
  await (await server.open({ requester: "U0SAM", origin: "C0GENERAL", task: "two" })).resolve(SAMPLE.design.link);
  return { ...server, key: dana.key, run: dana.run, ...(await server.browse()) };
}

test("each filter, by name or link, picks the same requests for the page and for its export", async () => {
  const { get } = await worked();
  for (const [query, tasks] of [
    [{}, ["two", "one"]],
    [{ person: "sam" }, ["two"]],
    [{ person: "https://acme.slack.com/team/U0DANA" }, ["one"]],
    [{ channel: "DESIGN" }, ["two"]],
    [{ channel: SAMPLE.secret.link, show: "refused", since: today(), until: today() }, ["one"]],
    [{ why: "uninvited" }, ["two"]],
    [{ why: "uninvited", channel: "#frontend" }, []],
    [{ task: "one", period: "all" }, ["one"]],
    [{ period: "yesterday", since: today() }, []],
    [{ show: "allowed" }, []],
  ]) {
    const exported = JSON.parse((await get("export", { ...query, format: "json" })).html);
    expect([query, rowsOf(await get("activity", query)), exported.map(({ task }) => task)]).toEqual([
      query,
      tasks.length,
      tasks,
    ]);
  }
});

test("a request is one sentence with real names and a remedy, on the page and in the export", async () => {
  const { get } = await worked();
  const sentence = "Sam asked in #general about #design. The bot isn't in #design, so it wasn't read.";
  expect((await get("activity")).text).toContain(`${sentence} Type /invite @Agent in #design. Refused`);
  expect(JSON.parse((await get("export", { person: "Sam" })).html)).toMatchObject([
    {
      person: "Sam",
      person_id: "U0SAM",
      asked_in: "#general",
      about: ["#design"],
      what_happened: sentence,
      rule: "not-invited",
    },
  ]);
});

test("a delay is told from a refusal, and is forgotten once a later try works", async () => {
  const { get, open, sandbox } = await worked();
  const run = await open({ scope: "workspace" });
  sandbox.inject({ method: "conversations.replies", retryAfterSeconds: 1, times: 1 });
  const read = async () => (await run.read("slack_thread", { link: SAMPLE.thread.link })).error;
  expect(await read()).toBe("retry_later");
  expect((await get("activity", { show: "delayed" })).text).toMatch(/1 request .*rate limit.*told to try again/);
  await expect.poll(read, { interval: 600, timeout: 10_000 }).toBeUndefined();
  expect((await get("overview")).text).toMatch(/1 ?Allowed.* ?2 ?Refused ?0 ?Told to try again/);
});

test("pages keep their filter, and lose and repeat nothing while new requests arrive", async () => {
  const { get, open } = await worked();
  const runs = [];
  async function stray() {
    const { run, read } = await open();
    await read("slack_thread", { link: SAMPLE.thread.link });
    return run;
  }
  for (let index = 0; index < 55; index++) runs.unshift(await stray());
  const first = await get("activity", { why: "unasked", period: "all" });
  await stray();
  const second = await get("activity", linksTo(first, "activity").at(-1));
  expect([rowsOf(first), [first, second].flatMap((page) => linksTo(page, "request").map(({ id }) => id))]).toEqual([
    50,
    runs,
  ]);
  expect([fieldOf(first, "since").value, fieldOf(second, "since").value]).toEqual(["", ""]);
});

test("a run that an app keeps for days is a request for each time it is used", async () => {
  const { get, installation, run } = await worked();
  const store = await installation.store();
  const read = (minutesAgo) => ({
    atMs: Date.now() - minutesAgo * 60_000,
    run,
    task: "one",
    requester: "U0DANA",
    tool: "slack_history",
    source: "C0GENERAL",
    destination: "direct",
    outcome: "allowed",
    rule: "direct",
    messages: 1,
    durationMs: 1,
  });
  const nothing = { markers: [], receipts: [], grants: [], urlHashes: [] };
  await store.record({ workspace: "T0ACME", task: "one" }, { ...nothing, audit: [61, 60, 30].map(read) });
  const stories = await Promise.all(
    linksTo(await get("activity", { show: "allowed" }), "request").map((query) => get("request", query)),
  );
  expect(stories.map(({ text }) => text.match(/Read messages/g).length)).toEqual([1, 2]);
});

test("a period with too many decisions says what is left out, and is not exported in part", async () => {
  const { get, installation } = await worked();
  const store = await installation.store();
  const [step] = await store.auditOfRuns({}, 1);
  vi.spyOn(store, "auditOfRuns").mockResolvedValue(Array(MAX_STEPS).fill(step));
  expect((await get("activity")).text).toMatch(/Requests before .* are left out/);
  const { text, headers } = await get("export", { format: "csv" });
  expect([text, headers.get("content-disposition")]).toEqual([expect.stringContaining("Nothing was exported"), null]);
});

test("a wrong value is kept, with what is wrong beside it, and nothing is listed or exported", async () => {
  const { get, data } = await worked();
  data.addUser({ id: "U0SAM2", name: "Sam", realName: "Sam Two" });
  for (const [name, value, problem] of [
    ["person", "Sam", /Several have that name.*People operations.*Sam Two/],
    ["person", "dan", /Did you mean .*Dana @dana/],
    ["channel", '#no"where', /can't see a channel of that name/],
    ["since", "the other day", /^Give /],
    ["task", "x".repeat(257), /256/],
  ]) {
    for (const page of [await get("activity", { [name]: value }), await get("export", { [name]: value })]) {
      expect([page.status, rowsOf(page), fieldOf(page, name)]).toEqual([
        422,
        0,
        { value, problem: expect.stringMatching(problem) },
      ]);
    }
  }
});

test("a request's page has its steps, what the agent has seen, and where it was stopped", async () => {
  const { get, run } = await worked();
  const { text, html } = await get("request", { id: run });
  expect(text).toMatch(
    /Dana asked in a DM about #frontend and #secret\. #secret is private.*, so the answer was held back/,
  );
  expect(text).toMatch(/What the agent has seen.*#secret ?Private/);
  expect(text).toMatch(/Check the answer Refused .*#secret is private and #general may have people who aren't in it/);
  expect(text.match(/Check the answer/g)).toHaveLength(1);
  for (const { link } of [SAMPLE.thread, SAMPLE.secret]) expect(html).toContain(`href="${link}"`);
  expect((await get("request", { id: `run_${"0".repeat(24)}` })).status).toBe(404);
});

test("a person's page and a channel's page say what can be read, what was read, and by which rules", async () => {
  const { get, post } = await worked();
  await post("apply-rules", {
    deny: "#gen*",
    confine: "#frontend",
    private_sources: "on",
    based_on: "0",
    reason: "A test",
  });
  const dana = (await get("person", { id: "Dana" })).text;
  expect(dana).toMatch(
    /can read.*1 private channel #secret \d public channels #frontend, #partner.* has read.*#secret ?1 request/,
  );
  expect(/can read.*has read/.exec(dana)[0]).not.toContain("#general");
  expect((await get("person", { id: "U0LEE" })).text).toMatch(/guest.*1 public channel #frontend Their agent has read/);
  expect((await get("person", { id: "U0GONE" })).text).toContain("account is deactivated");
  expect((await get("channel", { id: "#frontend" })).text).toMatch(
    /“Treat as private” lists #frontend.*have read it.*Dana ?1 request.*allowed to go.*Only to the person who asked ?1 request/,
  );
  expect((await get("channel", { id: "#general" })).text).toContain("No agent reads it: “Never read” lists #gen*");
  expect((await get("channel", { id: "#design" })).text).toContain("The bot isn't in this channel");
});

test("no page holds message text, a token or a key, even one that is typed in", async () => {
  const { get, post, key, run, sandbox } = await worked({ withAccount: true });
  const pages = [
    ...(await Promise.all(["overview", "activity", "export", "rules", "switches", "setup"].map((page) => get(page)))),
    await get("request", { id: run }),
    await get("person", { id: "Dana" }),
    await get("channel", { id: "secret" }),
    await get("access", { person: "Dana", about: SAMPLE.secret.link }),
    await get("stop", { kind: "run", target: key }),
    await post("stop", { kind: "disabled", reason: `${sandbox.botToken} leaked` }),
  ];
  const all = pages.map(({ html }) => html).join();
  for (const secret of ["Bluebird", "Do we ship", "An answer", key, sandbox.botToken, sandbox.accountToken]) {
    expect(all).not.toContain(secret);
  }
  expect(fieldOf(pages.at(-1), "reason")).toEqual({
    value: " leaked",
    problem: expect.stringContaining("held a token or a key"),
  });
});

test("the CSV has every field of the JSON, and a task id that is a formula is text in it", async () => {
  const { get, open } = await worked();
  const task = '=SUM(1,2)&"x"';
  await (await open({ task })).resolve(SAMPLE.thread.link);
  const { html, headers } = await get("export", { task, format: "csv" });
  const [header, row] = html.split("\r\n");
  const [json] = JSON.parse((await get("export", { task, format: "json" })).html);
  expect(JSON.parse(`[${header.slice(1)}]`)).toEqual(expect.arrayContaining(Object.keys(json)));
  expect([json.task, row]).toEqual([task, expect.stringContaining(`,"'=SUM(1,2)&""x""",`)]);
  expect(headers.get("content-disposition")).toMatch(/^attachment; filename=".*\.csv"$/);
});

test("no cell starts a formula, wherever a spreadsheet splits the row", () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@＝ \t\r\n;,"a\u200b') });
  fc.assert(
    fc.property(text, (value) => {
      const cell = csvRow([value]).slice(1, -3).replaceAll('""', '"');
      expect(cell.replaceAll("'", "")).toBe(value);
      for (const piece of cell.split(/[;\t\r\n]/)) expect(piece).not.toMatch(/^[ \u200b]*[=+\-@＝]/);
    }),
    { seed: 1, numRuns: 2_000 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { csvRow } from "../../src/console/csv.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { jsonLines, onStore } from "../manager/support.js";
import { fieldOf, managed } from "./support.js";

const rowsOf = ({ html }) => html.match(/<td data-column="Time">/g)?.length ?? 0;
const linkTo = ({ html }, label: string) =>
  Object.fromEntries(
    new URLSearchParams(new RegExp(`href="\\w+\\?([^"]*)"[^>]*>${label}<`).exec(html)[1].replaceAll("&amp;", "&")),
  );

/** Dana reads two threads in her DM and is stopped from answering in #general. Sam links a channel without the bot. */
async function worked(options = {}) {
  const server = await managed(options);
  const dana = await server.open({ task: "one" });
  await dana.resolve(`${SAMPLE.thread.link} ${SAMPLE.secret.link}`);
  await dana.publish("C0GENERAL", "An answer");
  await (await server.open({ requester: "U0SAM", origin: "C0GENERAL", task: "two" })).resolve(SAMPLE.design.link);
  return { ...server, key: dana.key, ...(await server.browse()) };
}

test("each filter, by name or link, picks what the command picks by id", async () => {
  const { get, env } = await worked();
  for (const [query, flags] of [
    [{}, ""],
    [{ person: "sam" }, "--requester U0SAM"],
    [{ person: "https://acme.slack.com/team/U0DANA" }, "--requester U0DANA"],
    [{ place: "#Design" }, "--channel C0DESIGN"],
    [{ place: SAMPLE.secret.link, show: "refused", since: "1h" }, "--channel C0SECRET --outcome refused --since 1h"],
    [{ task: "one" }, "--task one"],
  ]) {
    const listed = jsonLines(await onStore(env, "audit", "--json", ...flags.split(" ").filter(Boolean)));
    expect(listed.length).toBeGreaterThan(0);
    expect(rowsOf(await get("activity", query))).toBe(listed.length);
    expect(JSON.parse((await get("export", { ...query, format: "json" })).html)).toEqual(listed);
  }
  expect((await get("activity", { rule: "not-invited" })).text).toMatch(
    /\d UTC Sam Open a link from #design to #general Refused not-invited two There are no older/,
  );
  expect((await get("activity", { until: "2020-01-01" })).text).toContain("No decision matches");
});

test("a delay is told from a refusal", async () => {
  const { get, open, skip } = await worked({ env: { READGATE_READS_PER_MINUTE: "1" } });
  const run = await open({ scope: "workspace" });
  for (const _ of [1, 2]) await run.read("slack_emoji");
  skip(1_000);
  const delayed = await get("activity", { show: "delayed" });
  expect([rowsOf(delayed), delayed.text]).toEqual([1, expect.stringContaining("Delayed quota")]);
  expect((await get("overview")).text).toMatch(/\d+ ?Allowed ?3 ?Refused ?1 ?Delayed/);
});

test("pages keep their filter, and lose and repeat nothing", async () => {
  const { get, open } = await worked();
  for (let index = 0; index < 55; index++)
    await (await open({ task: `t${index}` })).read("slack_thread", { link: SAMPLE.thread.link });
  const first = await get("activity", { rule: "out-of-scope" });
  const second = await get("activity", linkTo(first, "Older"));
  const tasks = `${first.html}${second.html}`.match(/(?<=task\?id=)\w+/g);
  expect([rowsOf(first), tasks]).toEqual([50, Array.from({ length: 55 }, (_, index) => `t${54 - index}`)]);
});

test("a wrong value is kept, with what is wrong beside it, and nothing is listed or exported", async () => {
  const { get, data } = await worked();
  data.addUser({ id: "U0SAM2", name: "Sam", realName: "Sam Two" });
  for (const [name, value, problem] of [
    ["person", "Sam", /Several people.*U0SAM\).*Sam Two \(U0SAM2\)/],
    ["person", "dan", /Did you mean .*U0DANA/],
    ["place", '#no"where', /No channel of that name/],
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

test("a task's page says who asked, what was read, its marks, and where it was stopped", async () => {
  const { get } = await worked();
  const { text, html } = await get("task", { id: "one" });
  expect(text).toContain("Dana U0DANA asked in a DM");
  expect(text).toMatch(/Marked with.*#secret ?Private/);
  expect(text).toMatch(/Check an answer for #general Refused From [^.]*#secret[^.]*\. The source is private/);
  expect(text.match(/Check an answer/g)).toHaveLength(1);
  for (const { link } of [SAMPLE.thread, SAMPLE.secret]) expect(html).toContain(`href="${link}"`);
  expect((await get("task", { id: "three" })).status).toBe(404);
});

test("no page holds message text, a token or a key, even one that is typed in", async () => {
  const { get, post, key, sandbox } = await worked({ withAccount: true });
  const pages = [
    ...(await Promise.all(["overview", "activity", "export", "rules", "switches", "setup"].map((page) => get(page)))),
    await get("task", { id: "one" }),
    await get("access", { person: "Dana", source: SAMPLE.secret.link }),
    await get("stop", { kind: "run", target: key }),
    await post("stop", { kind: "disabled", reason: `${sandbox.botToken} leaked` }),
  ];
  const all = pages.map(({ html }) => html).join();
  for (const secret of ["Bluebird", "Do we ship", "An answer", key, sandbox.botToken, sandbox.accountToken]) {
    expect(all).not.toContain(secret);
  }
  expect(fieldOf(pages.at(-1), "reason").problem).toContain("held a token or a key");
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

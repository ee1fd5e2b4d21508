import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { connectReadgate } from "../../src/index.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { stores } from "../support/stores.js";
import { HOST_KEY, overHttp, send } from "./support.js";

const DANA = { requester: "U0DANA", origin: "D0DANA", task: "one" };
const addKey = async (env, name: string, role: string) =>
  JSON.parse((await readgate(["keys", "add", name, "--role", role, "--json"], env)).stdout).key;

test("a named key opens the host tools or the metrics, never both, until the moment that it is removed", async () => {
  const { env, url, post } = await overHttp();
  const [host, scraper] = [await addKey(env, "bot", "host"), await addKey(env, "prometheus", "metrics")];
  const opens = async (key) => [
    (await post(key, "open_run", DANA)).status,
    (await send(`${url}/metrics`, { key })).status,
  ];
  expect([await opens(host), await opens(scraper), await opens(HOST_KEY)].join(" ")).toBe("200,401 401,200 200,200");
  for (const name of ["bot", "prometheus"]) await readgate(["keys", "remove", name], env);
  expect([await opens(host), await opens(scraper), await opens(HOST_KEY)].join(" ")).toBe("401,401 401,401 200,200");
});

test("the audit trail names the host on its own calls and on its agent's", async () => {
  const { env, url } = await overHttp({ env: { READGATE_HOST_KEY: "" } });
  const run = await connectReadgate({ url, hostKey: await addKey(env, "support-bot", "host") }).openRun(DANA);
  await run.resolveReferences(SAMPLE.thread.link);
  await run.tools.find(({ name }) => name === "slack_thread").call({ link: SAMPLE.thread.link });
  const rows = (await readgate(["audit", "--json"], env)).stdout.trim().split("\n");
  expect(rows.map((row) => JSON.parse(row))).toMatchObject([
    { tool: "resolve_references", host: "support-bot" },
    { tool: "slack_thread", host: "support-bot" },
  ]);
});

test("a scraper that has been accepted can still scrape while its key cannot be looked up, and no other", async () => {
  const { env, url } = await overHttp();
  const key = await addKey(env, "prometheus", "metrics");
  const scrape = async (key) => (await send(`${url}/metrics`, { key })).status;
  expect(await scrape(key)).toBe(200);
  const other = new Database(env.READGATE_STORE);
  onTestFinished(() => void other.close());
  other.exec("ALTER TABLE keys RENAME TO away");
  expect([await scrape(key), await scrape("rgm_other")]).toEqual([200, 503]);
});

test.each(stores)(
  "removing a key ends its runs and no others, even if its name is used again, on $name",
  async ({ fresh }) => {
    const { env, url, post } = await overHttp({ env: { READGATE_STORE: await fresh() } });
    const openWith = async (hostKey) =>
      (await connectReadgate({ url, hostKey }).openRun({ ...DANA, task: crypto.randomUUID(), scope: "workspace" })).key;
    const reads = async (key) => (await post(key, "slack_thread", { link: SAMPLE.thread.link })).status === 200;
    const keys = [await addKey(env, "bot", "host"), await addKey(env, "other", "host"), HOST_KEY];
    const runs = await Promise.all(keys.map(openWith));
    expect(await Promise.all(runs.map(reads))).toEqual([true, true, true]);
    expect((await readgate(["keys", "remove", "bot"], env)).stdout).toContain("The runs that it opened have ended.");
    expect(await Promise.all(runs.map(reads))).toEqual([false, true, true]);
    runs.push(await openWith(await addKey(env, "bot", "host")));
    expect(await Promise.all(runs.map(reads))).toEqual([false, true, true, true]);
  },
);

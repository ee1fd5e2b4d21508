import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Outage } from "../../src/app/outage.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { overHttp } from "../http/support.js";
import { postgresStores, relayTo, sqlite } from "../support/stores.js";

const THREAD = { link: SAMPLE.thread.link };

/** Reads 30 times during an outage and once after it, then stops the server and returns its log. */
async function logOf(server, begin, end) {
  const run = await server.open({ scope: "workspace" });
  await begin();
  for (let calls = 0; calls < 30; calls++) expect((await run.read("slack_thread", THREAD)).error).toBe("retry_later");
  await end();
  expect((await run.read("slack_thread", THREAD)).error).toBeUndefined();
  server.child.kill();
  await server.exited;
  const lines = server.output().match(/^\{.*/gm);
  return lines.map((line) => JSON.parse(line));
}

test("Slack's outage is two lines", async () => {
  const server = await overHttp();
  let heal: () => void;
  const log = await logOf(
    server,
    () => {
      heal = server.sandbox.inject({ method: "conversations.replies", status: 503 });
    },
    () => heal(),
  );
  expect(log).toMatchObject([
    { msg: "Calls to Slack are failing", outage: "Slack", cause: "server" },
    { msg: "Calls to Slack work again", outage: "Slack", failures: 30, seconds: expect.any(Number) },
  ]);
});

test("a store that can be read but not written has one outage", async () => {
  const server = await overHttp();
  const exec = (sql) => () => sqlite.exec(server.env.READGATE_STORE, sql);
  const refuse = "CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'full'); END";
  expect(await logOf(server, exec(refuse), exec("DROP TRIGGER full"))).toMatchObject([
    { msg: "Calls to the store are failing", error: { code: "SQLITE_CONSTRAINT_TRIGGER" } },
    { msg: "Calls to the store work again", failures: 30 },
  ]);
});

describe.each(postgresStores)("$name", ({ fresh }) => {
  test("that is out of reach gives a line for each cause, and a count", async () => {
    const relay = await relayTo(await fresh());
    const log = await logOf(await overHttp({ env: { READGATE_STORE: relay.url } }), relay.cut, relay.restore);
    const [last, causes] = [log.at(-1), log.slice(0, -1)];
    expect(new Set(causes.map(({ msg }) => msg))).toEqual(new Set(["Calls to the store are failing"]));
    expect(causes.length).toBeLessThanOrEqual(3);
    expect(last.msg).toBe("Calls to the store work again");
    expect(last.failures).toBeGreaterThanOrEqual(30);
    expect(JSON.stringify(log)).not.toContain(new URL(relay.url).password);
  });
});

test("an outage ends after ten seconds without a failure, and the next one is counted afresh", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const report = { failing: vi.fn(), ended: vi.fn() };
  const outage = new Outage(report);
  for (const cause of ["timeout", "timeout", "server", "timeout"]) {
    outage.failed({ cause });
    vi.advanceTimersByTime(1000);
    outage.worked();
    vi.advanceTimersByTime(9000);
  }
  expect(report.failing.mock.calls).toEqual([[{ cause: "timeout" }], [{ cause: "server" }]]);
  expect(report.ended).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  outage.failed({ cause: "timeout" });
  vi.advanceTimersByTime(60_000);
  outage.worked();
  vi.advanceTimersByTime(10_000);
  expect(report.failing).toHaveBeenCalledTimes(3);
  expect(report.ended.mock.calls).toEqual([
    [{ failures: 4, seconds: 31, over: true }],
    [{ failures: 1, seconds: 60, over: true }],
  ]);
});

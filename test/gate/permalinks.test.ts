import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";

const { thread, reply, general, planted } = SAMPLE;
const BARE = reply.link.replace(/\?.*/, "");

async function afterReading() {
  const setting = await inProcess({ env: { READGATE_LINK_HOSTS: "acme.enterprise.slack.com" } });
  const run = await setting.open({ scope: "workspace" });
  await run.read("slack_thread", { link: thread.link });
  await run.read("slack_history", { channel: "C0GENERAL" });
  return { ...setting, run, unknown: async (links) => (await run.publish("D0DANA", links.join(" "))).unknown_links };
}

test("the permalink of a message that the task has read is known, in each of Slack's forms, in that task alone", async () => {
  const { unknown, open } = await afterReading();
  const links = [
    general.link,
    BARE,
    reply.link,
    `${BARE}?thread_ts=${thread.ts}`,
    `${BARE}?cid=C0FRONT&thread_ts=${thread.ts}`,
    `${thread.link}?thread_ts=${thread.ts}&amp;cid=C0FRONT`,
    reply.link.replace("acme.", "acme.enterprise."),
    reply.link.replace("acme.", ""),
    `https://app.slack.com/client/T0ACME/C0FRONT/thread/C0FRONT-${thread.ts}`,
  ];
  expect(await unknown([...links, `(<${BARE}|here>), [there](${general.link}).`])).toEqual([]);
  expect((await (await open()).publish("D0DANA", links.join(" "))).unknown_links).toEqual(links);
});

test("a link to the run's origin is known, though the task has read nothing there", async () => {
  const run = await (await inProcess()).open({ origin: "C0FRONT" });
  const links = ["https://acme.slack.com/archives/C0FRONT", reply.link, "https://acme.slack.com/archives/C0GENERAL"];
  expect((await run.publish("C0FRONT", links.join(" "))).unknown_links).toEqual(links.slice(2));
});

test("a permalink that leads elsewhere, or holds anything more, is not", async () => {
  const links = [
    planted.link,
    general.link.replace("C0GENERAL", "C0FRONT"),
    `${BARE}?thread_ts=1234567890.123456`,
    `${BARE}?thread_ts=${thread.ts}&cid=CSECRETWORD`,
    `${reply.link}&s=secret`,
    `${BARE}#secret`,
    `${BARE}/secret`,
    BARE.replace("acme.", "secret."),
    BARE.replace("slack.com", "slack.com.evil.com"),
    BARE.replace("/archives", "/secret/archives"),
    `https://app.slack.com/client/TSECRET/C0FRONT/thread/C0FRONT-${thread.ts}`,
    `https://app.slack.com/client/T0ACME/CSECRET/thread/C0FRONT-${thread.ts}`,
  ];
  expect(await (await afterReading()).unknown(links)).toEqual(links);
});

test("check_links asks Slack nothing, audits only unknown links, and its state moves with each read", async () => {
  const { run, host, sandbox, decisions } = await afterReading();
  const check = async (text) => (await host("check_links", { run: run.run, text })).data;
  sandbox.calls.length = 0;
  decisions.length = 0;
  const { task_state } = await check(BARE);
  expect(await check("https://evil.test/s")).toEqual({
    safe_text: "https[://]evil[.]test/s",
    unknown_links: ["https://evil.test/s"],
    task_state,
  });
  expect([sandbox.calls, decisions]).toMatchObject([[], [{ rule: "unknown-link", unknownLinks: 1 }]]);
  await run.read("slack_thread", { link: planted.link });
  expect((await check("")).task_state).not.toBe(task_state);
});

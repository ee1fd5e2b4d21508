import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { linksTo, managed } from "./support.js";

async function withTurns() {
  const server = await managed();
  const asking = { requester: "U0DANA", origin: "C0GENERAL" };
  async function turn(text: string, more = {}) {
    const { run } = (await server.host("begin_turn", { ...asking, text, private_answers: true, ...more })).data;
    const finished = (await server.host("finish_turn", { run, text: "An answer" })).data;
    const share = () => server.host("share_answer", { ...asking, share: finished.share, text: finished.private_text });
    return { ...finished, share };
  }
  const browser = await server.browse();
  const latest = async () => JSON.parse((await browser.get("export")).html)[0];
  return { ...server, ...browser, turn, latest };
}

test("a private answer is one request, which becomes a share, and a second click changes nothing", async () => {
  const { turn, latest, get } = await withTurns();
  const { share } = await turn(SAMPLE.secret.link);
  const why = "Dana asked in #general about #secret. #secret is private and #general may have people who aren't in it";
  expect(await latest()).toMatchObject({ outcome: "private", what_happened: `${why}, so only Dana got the answer.` });
  await share();
  await share();
  expect(await latest()).toMatchObject({
    outcome: "shared",
    what_happened: expect.stringMatching(/chose to share it there\.$/),
  });

  const [query, ...others] = linksTo(await get("activity"), "request");
  expect([(await get("request", query)).text, others]).toEqual([
    expect.stringMatching(/Decide who may get the answer Answered privately.*Share the answer Allowed.*shared already/),
    [],
  ]);
  expect((await get("channel", { id: "#secret" })).text).toMatch(
    /allowed to go.*#general ?1 request.*then shared See 1 request/,
  );
  expect((await get("person", { id: "Dana" })).text).toMatch(/that they shared See 1 request/);
});

test("a share that is refused says why, and so does Access once sharing is off", async () => {
  const { turn, latest, get, post } = await withTurns();
  const { share } = await turn(SAMPLE.secret.link);
  const access = async () => (await get("access", { person: "Dana", about: "#secret", place: "#general" })).text;
  expect(await access()).toContain("Dana may share it in #general");
  await post("apply-rules", { private_sources: "on", based_on: "0", reason: "No sharing" });
  await share();
  expect(await latest()).toMatchObject({
    outcome: "private",
    what_happened: expect.stringContaining(
      "Your rules don't let people share private answers, so the answer wasn't shared.",
    ),
  });
  expect(await access()).toContain("Your rules don't let people share private answers, so it can't be shared.");
});

test("a private turn whose link could not be read at all is a refusal, and says so even when it is shared", async () => {
  const { turn, latest } = await withTurns();
  const { share } = await turn(SAMPLE.design.link);
  expect(await latest()).toMatchObject({
    outcome: "refused",
    rule: "not-invited",
    remedy: expect.stringContaining("/invite"),
  });
  await share();
  expect(await latest()).toMatchObject({
    outcome: "shared",
    what_happened: expect.stringContaining(
      "The bot isn't in #design, so it wasn't read. Dana got the answer privately",
    ),
  });
});

test("a turn that lost its history is allowed, and says so", async () => {
  const { turn, latest } = await withTurns();
  await turn("And then?", { memory: `rgm_${"a".repeat(43)}` });
  expect(await latest()).toMatchObject({
    outcome: "allowed",
    what_happened: expect.stringContaining("so the agent began without its memory"),
  });
});

test("turns whose links Slack fails to give make the verdict red, until one works", async () => {
  const { turn, get, sandbox, skip } = await withTurns();
  const mend = sandbox.inject({ method: "conversations.replies", error: "internal_error" });
  for (const text of [SAMPLE.general.link, SAMPLE.general.link, "No link"]) await turn(text);
  expect((await get("overview")).text).toContain("Not working");
  mend();
  await turn(SAMPLE.general.link);
  expect((await get("overview")).text).toContain("Working, with problems");
  skip(15 * 60_000);
  expect((await get("overview")).text).toContain("Working An agent last reached Slack 15 minutes ago");
});

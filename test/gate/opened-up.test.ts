import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";

const { secret, secretReply, thread } = SAMPLE;
const START_AFRESH = { allowed: false, advice: "new_task" };

const share = (data, channel) => [data.makeShared(channel), data.join(channel, "U0PAT")];
const publicise = (data, channel) => [data.updateChannel(channel, { private: false }), data.join(channel, "U0SAM")];

/** Dana's task has read `read`, and then its channel opened up. */
async function opened(read, openUp, first = {}) {
  const server = await inProcess();
  const dana = await server.open({ task: "t", origin: "direct", scope: "workspace", ...first });
  await dana.resolve(read.link);
  openUp(server.data, read.channel);
  const follow = (requester) => server.open({ task: "t", requester, origin: "direct" });
  return { ...server, dana, follow };
}

describe.each([
  ["a private channel that is shared", secret, secretReply, share, "U0PAT"],
  ["a private channel that is made public", secret, secretReply, publicise, "U0SAM"],
  ["a public channel that is shared", thread, SAMPLE.reply, share, "U0PAT"],
])("what was read in %s", (_name, read, reply, openUp, newcomer) => {
  test("follows it while that very text stands there", async () => {
    const { dana, follow } = await opened(read, openUp);
    expect(await dana.publish(read.channel)).toEqual({ allowed: true });
    expect(await (await follow(newcomer)).sources()).toMatchObject({ allowed: true, unchanged: true });
  });

  test.each([
    ["deleted", (data) => data.deleteMessage(reply.channel, reply.ts)],
    ["edited", (data) => data.editMessage(reply.channel, reply.ts, { text: "Nothing to see." })],
  ])("reaches neither its new audience nor a new requester once a message is %s", async (_how, scrub) => {
    const { dana, follow, data, rule } = await opened(read, openUp);
    scrub(data);
    const next = await follow(newcomer);
    for (const destination of [read.channel, "direct"]) expect(await next.publish(destination)).toEqual(START_AFRESH);
    expect(rule()).toBe("opened-up");
    expect(await next.sources()).toMatchObject({ ...START_AFRESH, receipts: [{ status: "revoked" }] });
    expect(await dana.publish(read.channel)).toEqual({ allowed: false, advice: "answer_privately" });
    expect(await dana.publish("D0DANA")).toEqual({ allowed: true });
  });
});

describe("what can change without an edit", () => {
  const preview = (title) => ({ attachments: [{ original_url: "https://example.com/plan", title }] });
  const clip = (content) => ({ files: [{ id: "F0CLIP", name: "clip", transcription: { preview: { content } } }] });
  const huddle = (name) => ({ room: { name, has_ended: true } });
  const call = (name) => ({ blocks: [{ type: "call", call: { v1: { name } } }] });

  test.each([
    ["a link's preview", preview("Buying Globex"), { attachments: [] }],
    ["a clip's transcript", clip("Buying Globex"), clip("")],
    ["a huddle's topic", huddle("Buying Globex"), huddle("")],
    ["a call's topic", call("Buying Globex"), call("")],
  ])("%s follows a channel that opens up only while it stands", async (_name, shown, scrubbed) => {
    const { open, data } = await inProcess();
    const message = data.message("C0SECRET", secretReply.ts);
    Object.assign(message, shown);
    const [checked, dana] = [await open({ origin: "direct" }), await open({ origin: "direct" })];
    for (const run of [checked, dana]) expect((await run.resolve(secret.link)).text).toContain("Buying Globex");
    share(data, "C0SECRET");
    expect(await checked.publish("C0SECRET")).toEqual({ allowed: true });
    Object.assign(message, scrubbed);
    expect(await dana.publish("C0SECRET")).toEqual({ allowed: false, advice: "answer_privately" });
    expect(await dana.sources()).toMatchObject({ allowed: true, unchanged: true });
  });

  test("a channel's former name does not follow it", async () => {
    const { dana, data } = await opened(secret, share);
    data.updateChannel("C0SECRET", { name: "ext-partners" });
    expect(await dana.publish("C0SECRET")).toEqual({ allowed: false, advice: "answer_privately" });
  });
});

test("reading the channel again after it has opened up does not launder what was read before", async () => {
  const { dana, data } = await opened(secret, share);
  data.deleteMessage("C0SECRET", secretReply.ts);
  expect((await dana.read("slack_history", { channel: "C0SECRET" })).error).toBeUndefined();
  expect((await dana.publish("C0SECRET")).allowed).toBe(false);
});

test("someone who came after a channel first opened up gains nothing when it opens further", async () => {
  const { open, data } = await opened(secret, publicise);
  data.deleteMessage("C0SECRET", secretReply.ts);
  const sam = await open({ task: "t", requester: "U0SAM", origin: "C0SECRET" });
  expect((await sam.sources()).allowed).toBe(false);
  share(data, "C0SECRET");
  expect(await sam.publish("direct")).toEqual(START_AFRESH);
});

test("what members could all read still goes to members", async () => {
  const { dana, data } = await opened(thread, share);
  data.deleteMessage("C0FRONT", SAMPLE.reply.ts);
  expect(await dana.publish("C0GENERAL")).toEqual({ allowed: true });
});

test("an origin that opens up takes no answer from a task that saw it before, since no receipt says what it saw", async () => {
  const { open } = await opened(secret, share, { origin: "C0SECRET" });
  const next = await open({ task: "t", requester: "U0PAT", origin: "C0SECRET" });
  expect(await next.publish("C0SECRET")).toEqual(START_AFRESH);
  expect(await (await open({ requester: "U0PAT", origin: "C0SECRET" })).publish("C0SECRET")).toEqual({ allowed: true });
});

test("a proof that Slack cuts short is for later", async () => {
  const { dana, sandbox } = await opened(secret, share);
  sandbox.inject({ method: "conversations.replies", retryAfterSeconds: 9 });
  expect(await dana.publish("C0SECRET")).toEqual({ allowed: false, advice: "retry", retry_after: 9 });
});

test("a check of access alone fetches the proof too", async () => {
  const { follow, host, data } = await opened(secret, share);
  const { run } = await follow("U0PAT");
  const check = async () => (await host("check_sources", { run, content: false })).data;
  data.deleteMessage("C0SECRET", secretReply.ts);
  expect(await check()).toMatchObject({ ...START_AFRESH, unchanged: false });
});

test("a private answer that could not be checked is not advised, and the host is told to retry", async () => {
  const { follow, sandbox } = await opened(secret, share);
  sandbox.inject({ method: "conversations.replies", status: 500 });
  expect(await (await follow("U0PAT")).publish("external")).toEqual({
    allowed: false,
    advice: "retry",
    retry_after: 5,
  });
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { SAMPLE } from "../../../src/sandbox/index.js";
import { listen, slack } from "./support.js";

const MODEL = { MODEL: "scripted", MODEL_URL: "http://127.0.0.1", SLACK_APP_TOKEN: "xapp-test" };

function start(env) {
  const child = spawn(process.execPath, ["dist/main.js"], { env });
  const closed = once(child, "close");
  onTestFinished(() => child.kill() && closed);
  return { child, closed };
}

test("the built bot takes an event over Socket Mode, asks a model over HTTP, and posts", async () => {
  const { env, server, posts } = await slack();
  const model = await listen((_request, body, response) => {
    const content = JSON.parse(body).messages.at(-1).content.at(-1).text;
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] }));
  });
  const connected = once(new WebSocketServer({ server }), "connection");
  start({ ...env, ...MODEL, MODEL_URL: model.url });
  const [socket] = await connected;
  const event = {
    type: "app_mention",
    user: "U0DANA",
    channel: "C0GENERAL",
    ts: "1789450000.000100",
    text: SAMPLE.thread.link,
  };
  socket.send('{"type":"hello"}');
  socket.send(JSON.stringify({ type: "events_api", envelope_id: "e1", payload: { type: "event_callback", event } }));
  expect(JSON.parse((await once(socket, "message"))[0])).toMatchObject({ envelope_id: "e1" });
  await expect.poll(() => posts, { timeout: 20_000 }).toMatchObject([{ body: expect.stringContaining("Do we ship") }]);
});

test("with no settings at all, someone can type a message and see the answer", async () => {
  const child = spawn(process.execPath, ["dist/try.js"], { env: {} });
  onTestFinished(() => void child.kill());
  child.stdin.end([SAMPLE.secret.link, "/general", SAMPLE.secret.link, "/sam", "/secret", "Hello"].join("\n"));
  expect(await text(child.stdout)).toMatch(
    /a DM> bot: .*Bluebird.*#general> bot: I can't read that thread\..*#secret> U0SAM is not in C0SECRET/s,
  );
  expect((await once(child, "close"))[0]).toBe(0);
});

test.each([{ MODEL: "" }, { BOT_DMS: "no" }, { BOT_MUTED_CHANNELS: "#general" }])(
  "%j stops it, by name",
  async (bad) => {
    const { child, closed } = start({ ...(await slack()).env, ...MODEL, ...bad });
    expect(await text(child.stderr)).toContain(`did not start: ${Object.keys(bad)[0]} `);
    expect((await closed)[0]).toBe(1);
  },
);

test("its manifest has readgate's scopes, and adds only hearing mentions and posting", () => {
  const scopes = (path: string) => JSON.parse(readFileSync(path, "utf8")).oauth_config.scopes.bot;
  const readgate = scopes("../../manifest.json");
  expect(readgate).not.toContain("chat:write");
  expect(scopes("manifest.json")).toEqual([...readgate, "app_mentions:read", "chat:write"].sort());
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { SAMPLE } from "../../../src/sandbox/index.js";
import { listen, slack } from "./support.js";

const MODEL = { MODEL: "scripted", SLACK_APP_TOKEN: "xapp-test" };

function start(env) {
  const child = spawn(process.execPath, ["dist/main.js"], { env });
  const closed = once(child, "close");
  onTestFinished(() => child.kill() && closed);
  return { child, closed };
}

const REPLIES = {
  openai: (content) => ({ choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }] }),
  anthropic: (text) => ({
    type: "message",
    content: [{ type: "text", text }],
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
};

test.each(Object.keys(REPLIES))(
  "the built bot takes an event over Socket Mode, asks an %s model, and posts",
  async (provider) => {
    const { env, server, posts } = await slack();
    const model = await listen((_request, body, response) => {
      const content = JSON.parse(body).messages.at(-1).content.at(-1).text;
      response.end(JSON.stringify(REPLIES[provider](content)));
    });
    const connected = once(new WebSocketServer({ server }), "connection");
    const prefix = provider.toUpperCase();
    start({
      ...env,
      ...MODEL,
      MODEL: `${provider}:any`,
      [`${prefix}_BASE_URL`]: model.url,
      [`${prefix}_API_KEY`]: "test",
    });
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
    await expect
      .poll(() => posts, { timeout: 20_000 })
      .toMatchObject([{ shown: expect.stringContaining("Do we ship") }]);
  },
);

test("with no settings at all, someone can type a message and see the answer", async () => {
  const child = spawn(process.execPath, ["dist/try.js"], { env: {} });
  onTestFinished(() => void child.kill());
  child.stdin.end(
    [SAMPLE.secret.link, "/general", SAMPLE.secret.link, "/share", "/sam", "/secret", "Hello"].join("\n"),
  );
  expect(await text(child.stdout)).toMatch(
    /a DM> bot: .*Bluebird.*#general> bot, to you alone: .*Bluebird.*#general> bot: Shared by Dana.*#secret> U0SAM is not in C0SECRET/s,
  );
  expect((await once(child, "close"))[0]).toBe(0);
});

test.each([
  { MODEL: "" },
  { MODEL: "gpt" },
  { OPENAI_API_KEY: "", MODEL: "openai:any" },
  { BOT_DMS: "no" },
  { BOT_MUTED_CHANNELS: "#general" },
])("%j stops it, by name", async (bad) => {
  const { child, closed } = start({ ...(await slack()).env, ...MODEL, ...bad });
  expect(await text(child.stderr)).toContain(`did not start: ${Object.keys(bad)[0]} `);
  expect((await closed)[0]).toBe(1);
});

test("its manifest has readgate's scopes, and adds only hearing mentions, posting and what an action_token takes", () => {
  const scopes = (path: string) => JSON.parse(readFileSync(path, "utf8")).oauth_config.scopes.bot;
  const readgate = scopes("../../manifest.json");
  expect(readgate).not.toContain("chat:write");
  expect(scopes("manifest.json")).toEqual([...readgate, "app_mentions:read", "assistant:write", "chat:write"].sort());
});

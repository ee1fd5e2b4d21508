import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { App } from "@slack/bolt";
import { MockLanguageModelV3 } from "ai/test";
import { openReadgate } from "slack-readgate";
import { onTestFinished, vi } from "vitest";
import { startSandbox } from "../../../src/sandbox/index.js";
import { addBot } from "../src/bot.js";
import { poster } from "../src/post.js";
import { readPlaces } from "../src/settings.js";

export async function listen(handle) {
  const server = createServer(async (request, response) => handle(request, await textOf(request), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** The read-only sandbox, behind a stand-in for the two methods that a bot needs besides. `troubles` spoil the next posts. */
export async function slack() {
  const sandbox = await startSandbox();
  const folder = mkdtempSync(join(tmpdir(), "readgate-bot-"));
  onTestFinished(() => sandbox.close().then(() => rmSync(folder, { recursive: true })));
  const posts = [];
  const troubles = [];
  const { server, url } = await listen(async (request, body, response) => {
    const method = request.url.slice("/api/".length);
    if (method === "apps.connections.open")
      return response.end(JSON.stringify({ ok: true, url: url.replace("http", "ws") }));
    if (method === "chat.postMessage") {
      const post = Object.fromEntries(new URLSearchParams(body));
      const blocks = JSON.parse(post.blocks ?? "[]");
      posts.push({ ...post, blocks, body: blocks.map(({ text }) => text.text).join("") || post.text });
      return (troubles.shift() ?? (() => response.end('{"ok":true}')))(response);
    }
    const { authorization = "", "content-type": type } = request.headers;
    const answer = await fetch(sandbox.apiUrl + method, {
      method: "POST",
      headers: { authorization, "content-type": type },
      body,
    });
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  const env = {
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: `${url}/api/`,
    READGATE_MAX_WAIT_SECONDS: "0",
    READGATE_STORE: join(folder, "store.db"),
  };
  return { sandbox, data: sandbox.workspace, server, env, posts, troubles };
}

/** All that the model has been shown outside its system prompt. */
export const shown = (prompt) =>
  prompt
    .filter(({ role }) => role !== "system")
    .flatMap(({ content }) => content.map((part) => part.text ?? part.output?.value ?? ""))
    .join("\n");

/** `script` gives the model's answer, or the tool calls that it makes first. By default it repeats what it has seen. */
export async function bot({ script = shown, settings = {} } = {}) {
  const setting = await slack();
  const { env, data } = setting;
  const prompts = [];
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      prompts.push(prompt);
      const move = await script(prompt, setting);
      const content = Array.isArray(move)
        ? move.map(([toolName, input]) => ({
            type: "tool-call",
            toolCallId: crypto.randomUUID(),
            toolName,
            input: JSON.stringify(input),
          }))
        : [{ type: "text", text: move }];
      const finishReason = { unified: Array.isArray(move) ? "tool-calls" : "stop" };
      return { content, finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
    },
  });
  const gate = await openReadgate(env);
  onTestFinished(() => gate.close());
  const opened = vi.spyOn(gate, "openRun").mock.calls;
  const app = new App({ signingSecret: "unused", authorize: async () => ({ botUserId: "U0BOT", botId: "B0BOT" }) });
  const errors = vi.spyOn(app.logger, "error").mockImplementation(() => {}).mock.calls;
  addBot(app, readPlaces(settings), { gate, model, post: poster(env.SLACK_BOT_TOKEN, env.READGATE_SLACK_API_URL) });

  const deliver = (event, retryNum?) =>
    app.processEvent({ body: { type: "event_callback", team_id: "T0ACME", event }, ack: async () => {}, retryNum });

  /** Adds the message to the workspace, and delivers the events that Slack would. */
  async function say(user: string, channel: string, text: string, fields = {}) {
    const event = { user, text, ...fields, channel, ts: data.addMessage(channel, { user, text, ...fields }) };
    const types = text.includes("<@U0BOT>") && !channel.startsWith("D") ? ["message", "app_mention"] : ["message"];
    await Promise.all(types.map((type) => deliver({ ...event, type })));
    return event;
  }
  return { ...setting, model, prompts, opened, errors, deliver, say };
}

/** What Slack may turn into a link: its own markup, and outside `verbatim` text anything that looks like an address. */
export const liveLinks = (post): string[] =>
  [{ text: post.text }, ...post.blocks.map(({ text }) => text)].flatMap(({ text, verbatim }) => [
    ...[...text.matchAll(/<([^|>]*)/g)].map(([, target]) => target),
    ...(verbatim ? [] : (text.match(/\S+[.:][\w/]\S*/g) ?? [])),
  ]);

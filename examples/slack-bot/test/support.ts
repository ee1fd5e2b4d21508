import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { App } from "@slack/bolt";
import { MockLanguageModelV3 } from "ai/test";
import { openReadgate } from "slack-readgate";
import { startSandbox } from "slack-readgate/sandbox";
import { onTestFinished, vi } from "vitest";
import { addBot } from "../src/bot.js";
import { poster } from "../src/post.js";
import { readSettings } from "../src/settings.js";

export async function listen(handle) {
  const server = createServer(async (request, response) => handle(request, await textOf(request), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** The sandbox, behind a proxy that adds Socket Mode's address. `troubles` spoil the next posts, and `calls` has each method. */
export async function slack() {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  const [troubles, calls] = [[], []];
  const { server, url } = await listen(async (request, body, response) => {
    const method = request.url.slice("/api/".length);
    calls.push(method);
    if (method === "apps.connections.open")
      return response.end(JSON.stringify({ ok: true, url: url.replace("http", "ws") }));
    const trouble = method === "chat.postMessage" && troubles.shift();
    if (trouble) return response.writeHead(trouble, { "retry-after": "1" }).end();
    const { authorization = "", "content-type": type } = request.headers;
    const headers = { authorization, "content-type": type };
    const answer = await fetch(sandbox.env.READGATE_SLACK_API_URL + method, { method: "POST", headers, body });
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  const env = {
    ...sandbox.env,
    READGATE_SLACK_API_URL: `${url}/api/`,
    BOT_DATA: join(dirname(sandbox.env.READGATE_STORE), "bot"),
  };
  return { ...sandbox, sandbox, server, env, troubles, calls };
}

/** All that the model has been shown outside its system prompt. */
export const shown = (prompt) =>
  prompt
    .filter(({ role }) => role !== "system")
    .flatMap(({ content }) => content.map((part) => part.text ?? part.output?.value ?? ""))
    .join("\n");

/** `script` gives the model's answer, or the tool calls that it makes first. By default it repeats what it has seen. */
export async function bot({ script = shown, settings = {}, restartOf = undefined } = {}) {
  const setting = restartOf ?? (await slack());
  const { env, sandbox } = setting;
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
  const asked = vi.spyOn(gate, "answer").mock.calls;
  const app = new App({ signingSecret: "unused", authorize: async () => ({ botUserId: "U0BOT", botId: "B0BOT" }) });
  const errors = vi.spyOn(app.logger, "error").mockImplementation(() => {}).mock.calls;
  await addBot(app, readSettings({ ...env, ...settings }), {
    gate,
    model,
    slack: poster(env.SLACK_BOT_TOKEN, env.READGATE_SLACK_API_URL),
  });

  const deliver = (event, retryNum?) =>
    app.processEvent({ body: { type: "event_callback", team_id: "T0ACME", event }, ack: async () => {}, retryNum });

  /** Adds the message to the workspace, and delivers the events that Slack would. */
  async function say(user: string, channel: string, text: string, fields = {}) {
    const event = {
      user,
      text,
      ...fields,
      channel,
      ts: sandbox.addMessage({ user, channel, text, threadTs: fields.thread_ts }).ts,
    };
    const types = text.includes("<@U0BOT>") && !channel.startsWith("D") ? ["message", "app_mention"] : ["message"];
    await Promise.all(types.map((type) => deliver({ ...event, type })));
    return event;
  }
  const press = (click) => app.processEvent({ body: click, ack: async () => {} });
  return { ...setting, model, prompts, asked, errors, deliver, say, press };
}

/** The links in a post's blocks, and whatever Slack might link in its plain text. */
export const liveLinks = ({ text, params }): string[] => [
  ...Array.from(params.blocks.matchAll(/"url":"([^"]*)/g), ([, url]) => url),
  ...(text.match(/<|\S+(?:\.[a-z]|:\/)\S*/gi) ?? []),
];

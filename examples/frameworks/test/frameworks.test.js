import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { OpenAIProvider } from "@openai/agents";
import { MockLanguageModelV3 } from "ai/test";
import { connectReadgate, openReadgate } from "slack-readgate";
import { startSandbox } from "slack-readgate/sandbox";
import * as aiSdk from "../dist/ai-sdk.js";
import * as openAiAgents from "../dist/openai-agents.js";

const ASKER = { requester: "U0DANA", origin: "C0GENERAL", scope: "workspace" };

async function listen(t, answer) {
  const server = createServer(async (request, response) => {
    const body = JSON.stringify(answer(await json(request)));
    response.setHeader("content-type", "application/json").end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

// Each scripted model makes `calls`, and then says "Done". Each driver gives what its model was sent.

async function withAiSdk(_t, gate, request, calls) {
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const isFirst = prompt.at(-1).role === "user";
      const made = calls.map(([toolName, input], n) => ({ type: "tool-call", toolCallId: `c${n}`, toolName, input }));
      return {
        content: isFirst ? made : [{ type: "text", text: "Done" }],
        finishReason: { unified: isFirst ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
  const outcome = await aiSdk.answer(gate, model, request);
  const { prompt, tools } = model.doGenerateCalls[1];
  return {
    outcome,
    schemas: tools.map(({ name, inputSchema }) => [name, inputSchema.properties]),
    sent: JSON.stringify(prompt),
    turn: prompt[1].content.map(({ text }) => text),
    results: prompt.at(-1).content.map(({ output }) => output.value),
  };
}

/** Through the framework's own Responses client, since that is what rejects a turn of the wrong shape. */
async function withOpenAiAgents(t, gate, request, calls) {
  const requests = [];
  const made = calls.map(([name, input], n) => ({ type: "function_call", call_id: `c${n}`, name, arguments: input }));
  const done = {
    type: "message",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text: "Done" }],
  };
  const baseURL = await listen(t, (request) => ({ id: "r", output: requests.push(request) === 1 ? made : [done] }));
  const model = await new OpenAIProvider({ baseURL, apiKey: "none" }).getModel("scripted");
  const outcome = await openAiAgents.answer(gate, model, request);
  const { input, tools } = requests[1];
  return {
    outcome,
    schemas: tools.map(({ name, parameters }) => [name, parameters.properties]),
    sent: JSON.stringify(input),
    turn: input[0].content.map(({ text }) => text),
    results: input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
  };
}

for (const [name, drive] of Object.entries({ "ai-sdk": withAiSdk, "openai-agents": withOpenAiAgents })) {
  test(`${name}: the model gets the turn and the tools, and each result as plain text`, async (t) => {
    const slack = await startSandbox();
    const gate = await openReadgate(slack.env);
    t.after(() => gate.close().then(() => slack.close()));
    const run = await gate.openRun(ASKER);
    const { outcome, schemas, turn, results } = await drive(t, gate, { ...ASKER, text: slack.links.public }, [
      ["slack_history", '{"channel": "C0GENERAL"}'],
      ["slack_thread", JSON.stringify({ link: slack.links.private })],
      ["slack_history", '{"channel": "C0GENERAL", "requester": "U0SAM"}'],
    ]);
    assert.equal(outcome.text, "Done");
    assert.deepEqual(
      schemas,
      run.tools.map(({ name, inputSchema }) => [name, inputSchema.properties]),
    );
    assert.equal(turn[0], slack.links.public);
    assert.match(turn[1], /Do we ship the cache today/);
    assert.match(results[0], /^\[quote \w+\]$.*Welcome/ms);
    assert.equal(results[1], "I can't read that thread.");
    assert.match(results[2], /^requester: /);

    const followUp = { ...ASKER, text: "And then?", memory: outcome.memory };
    const { sent } = await drive(t, gate, followUp, [["slack_user", '{"user": "U0SAM"}']]);
    assert.match(sent, /Do we ship.*Done.*And then\?/s);
  });

  test(`${name}: an image reaches the model as an image`, async (t) => {
    const run = { run: "run", key: "key", expires_at: "" };
    const answers = {
      begin_turn: {
        text: "",
        parts: [],
        data: { ...run, history: "drop", private: false, references: [], instructions: "Be brief." },
      },
      finish_turn: { text: "", data: { deliver: "nowhere", messages: [], private_messages: [] } },
      slack_file: { text: "A chart", images: [{ mime_type: "image/png", data: "AQID" }] },
    };
    const url = await listen(t, ({ tool }) => answers[tool]);
    const gate = connectReadgate({ url, hostKey: "key" });
    const [[text, image]] = (await drive(t, gate, { ...ASKER, text: "Look" }, [["slack_file", "{}"]])).results;
    assert.equal(text.text, "A chart");
    assert.match(JSON.stringify(image), /^\{"type":"(image-data|input_image)".*image\/png.*AQID/);
  });

  test(`${name}: the manual shows this very code`, () => {
    assert.ok(readFileSync("../../docs/recipes.md", "utf8").includes(readFileSync(`src/${name}.ts`, "utf8")));
  });
}

import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, type LanguageModel, type ModelMessage, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import type { ModelReply, ModelTurn } from "slack-readgate";

const MAX_STEPS = 8;
const TIMEOUT_MS = 180_000;
const PERSONA = "You answer people in Slack. Be brief, write Markdown, and link the messages that you rely on.";

/** Stands in for a model. It repeats the threads that came with the question, which shows what a model would be given. */
const scripted = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const turn = prompt.findLast((message) => message.role === "user");
    const blocks = turn?.content.slice(1).flatMap((part) => (part.type === "text" ? part.text : [])) ?? [];
    const none = { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0, text: 0, reasoning: 0 };
    return {
      content: [{ type: "text", text: blocks.join("\n\n") || "Paste a link to a thread, and I will quote it." }],
      finishReason: { unified: "stop", raw: undefined },
      usage: { inputTokens: none, outputTokens: none },
      warnings: [],
    };
  },
});

/** The model that `MODEL` names. Each provider reads its key from its usual variable. */
export function modelNamed(name: string): LanguageModel {
  const [, provider, id = ""] = /^(anthropic|openai):(.+)$/.exec(name) ?? [];
  if (provider) {
    const key = `${provider.toUpperCase()}_API_KEY`;
    if (!process.env[key]) throw new Error(`${key} is not set, and MODEL names that provider.`);
    return provider === "anthropic" ? anthropic(id) : openai.chat(id);
  }
  if (name === "scripted") return scripted;
  throw new Error("MODEL takes anthropic:NAME, openai:NAME or scripted.");
}

/** The model cannot post, and does not pick where its answer goes. */
export async function askModel(model: LanguageModel, turn: ModelTurn<ModelMessage>): Promise<ModelReply<ModelMessage>> {
  const { text, response } = await generateText({
    model,
    system: `${PERSONA}\n${turn.system}`,
    messages: turn.messages,
    tools: turn.aiSdkTools,
    stopWhen: stepCountIs(MAX_STEPS),
    prepareStep: ({ stepNumber }) => (stepNumber === MAX_STEPS - 1 ? { toolChoice: "none" } : undefined),
    abortSignal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return text.trim() === "" ? "I found no answer." : { text, messages: response.messages };
}

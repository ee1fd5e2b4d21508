import { generateText, type LanguageModel, type ModelMessage, stepCountIs } from "ai";
import type { AnswerOptions, Outcome, Readgate } from "slack-readgate";

export function answer(gate: Readgate, model: LanguageModel, request: AnswerOptions): Promise<Outcome> {
  return gate.answer<ModelMessage>(request, async ({ system, messages, aiSdkTools: tools }) => {
    const { text, response } = await generateText({ model, system, messages, tools, stopWhen: stepCountIs(8) });
    return { text, messages: response.messages };
  });
}

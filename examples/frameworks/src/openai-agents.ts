import { Agent, assistant, type Model, Runner, user } from "@openai/agents";
import type { AnswerOptions, Outcome, Readgate } from "slack-readgate";

// Tracing is on by default, and would send all that the model reads to OpenAI's trace store.
const runner = new Runner({ tracingDisabled: true });

export function answer(gate: Readgate, model: Model | string, request: AnswerOptions): Promise<Outcome> {
  return gate.answer(request, async ({ system, messages, openAiAgentsTools: tools }) => {
    const input = messages.map(({ role, content }) =>
      role === "user" ? user(content.map(({ text }) => ({ type: "input_text", text }))) : assistant(content),
    );
    const agent = new Agent({ name: "Slack reader", model, instructions: system, tools });
    return (await runner.run(agent, input)).finalOutput ?? "";
  });
}

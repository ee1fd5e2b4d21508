import { Agent, type Model, Runner } from "@openai/agents";
import { INSTRUCTIONS, type Run, userTurn } from "slack-readgate";

// Tracing is on by default, and would send all that the model reads to OpenAI's trace store.
const runner = new Runner({ tracingDisabled: true });

export async function ask(model: Model | string, run: Run, text: string): Promise<string> {
  const { blocks } = await run.resolveReferences(text);
  const agent = new Agent({ name: "Slack reader", model, instructions: INSTRUCTIONS, tools: run.openAiAgentsTools });
  return (await runner.run(agent, [userTurn(text, blocks, "input_text")])).finalOutput ?? "";
}

import { generateText, type LanguageModel, stepCountIs } from "ai";
import { INSTRUCTIONS, type Run, userTurn } from "slack-readgate";

export async function ask(model: LanguageModel, run: Run, text: string): Promise<string> {
  const { blocks } = await run.resolveReferences(text);
  const messages = [userTurn(text, blocks)];
  const tools = run.aiSdkTools;
  return (await generateText({ model, system: INSTRUCTIONS, messages, tools, stopWhen: stepCountIs(8) })).text;
}

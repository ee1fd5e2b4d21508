import { generateText, type LanguageModel, type ModelMessage, stepCountIs } from "ai";
import { INSTRUCTIONS, type Run } from "slack-readgate";
import type { Question } from "./question.js";

const MAX_STEPS = 8;
const TIMEOUT_MS = 180_000;

const system = ({ channel, thread }: Question): string =>
  [
    `You answer people in Slack. This is conversation ${channel}${thread ? `, thread ${thread}` : ""}.`,
    "Be brief. Use Slack's formatting (*bold*, _italic_, `code`), and write URLs bare.",
    INSTRUCTIONS,
  ].join("\n");

/** The model gets the run's read tools and nothing else. It cannot post, and it does not pick where the answer goes. */
export async function askModel(model: LanguageModel, run: Run, question: Question, messages: ModelMessage[]) {
  const { text } = await generateText({
    model,
    system: system(question),
    messages,
    tools: run.aiSdkTools,
    stopWhen: stepCountIs(MAX_STEPS),
    prepareStep: ({ stepNumber }) => (stepNumber === MAX_STEPS - 1 ? { toolChoice: "none" } : undefined),
    abortSignal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return text.trim() || "I found no answer.";
}

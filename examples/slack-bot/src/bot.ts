import type { App } from "@slack/bolt";
import { answer, emptyMemory, type Memory, type Services } from "./answer.js";
import { questionIn, type SlackEvent } from "./question.js";
import type { Places } from "./settings.js";

const MAX_CONVERSATIONS = 500;
const MAX_SEEN_MESSAGES = 10_000;

function dropOldest(kept: Map<string, unknown> | Set<string>, most: number): void {
  const [oldest] = kept.keys();
  if (kept.size > most && oldest !== undefined) kept.delete(oldest);
}

/** Makes `app` answer mentions and DMs. */
export function addBot(app: App, places: Places, services: Omit<Services, "report">): void {
  const seen = new Set<string>();
  const conversations = new Map<string, { memory: Memory; turns: Promise<void> }>();

  // Never the error's message: a model provider's can repeat the prompt.
  function report(during: string, error: unknown): void {
    const { name, code, statusCode, data } = error as Error & {
      code?: string;
      statusCode?: number;
      data?: { error?: string };
    };
    app.logger.error(`Failed while ${during}:`, [name, code, statusCode, data?.error].filter(Boolean).join(" "));
  }

  async function onEvent({ event }: { event: SlackEvent }): Promise<void> {
    const question = questionIn(event, places);
    // Slack redelivers events, and sends a mention both as `app_mention` and as `message`.
    if (!question || seen.has(question.id)) return;
    seen.add(question.id);
    dropOldest(seen, MAX_SEEN_MESSAGES);

    // A conversation's turns run one after another, so that each checks the memory as it will use it.
    const { conversation } = question;
    const { memory = emptyMemory(conversation), turns: earlier } = conversations.get(conversation) ?? {};
    const turns = Promise.resolve(earlier)
      .then(() => answer({ ...services, report }, question, memory))
      .catch((error) => report("posting", error));
    conversations.delete(conversation);
    conversations.set(conversation, { memory, turns });
    dropOldest(conversations, MAX_CONVERSATIONS);
    await turns;
  }

  app.event("app_mention", onEvent);
  app.event("message", onEvent);
}

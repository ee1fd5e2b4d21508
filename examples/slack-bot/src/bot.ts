import { join } from "node:path";
import type { App, BlockButtonAction } from "@slack/bolt";
import { answer, type Services, share } from "./answer.js";
import { SHARE_ACTION, type Spot } from "./post.js";
import { questionIn, type SlackEvent } from "./question.js";
import type { Settings } from "./settings.js";
import { openStore } from "./store.js";

const HOUR_MS = 3_600_000;
const MEMORY_DAYS = 14;
const MAX_SEEN_MESSAGES = 10_000;

/** Makes `app` answer mentions and DMs, and share private answers. */
export async function addBot(
  app: App,
  settings: Settings,
  parts: Pick<Services, "gate" | "model" | "slack">,
): Promise<void> {
  const services: Services = {
    ...parts,
    memories: await openStore(join(settings.dataFolder, "memories"), MEMORY_DAYS * 24 * HOUR_MS),
    offers: await openStore(join(settings.dataFolder, "offers"), HOUR_MS),
  };
  const seen = new Set<string>();
  const latestTurns = new Map<string, Promise<void>>();

  // The error's message is not logged, because a model provider's can repeat the prompt.
  function log(error: Error & { code?: string; statusCode?: number; data?: { error?: string } }): void {
    app.logger.error(
      "Failed:",
      [error.name, error.code, error.statusCode, error.data?.error].filter(Boolean).join(" "),
    );
  }

  async function apologize(spot: Spot, error: Error): Promise<void> {
    log(error);
    await parts.slack.showPrivately(spot, [{ text: "Something went wrong. Please ask again." }]).catch(log);
  }

  async function onEvent({ event }: { event: SlackEvent }): Promise<void> {
    const question = questionIn(event, settings);
    // Slack redelivers events, and sends a mention both as `app_mention` and as `message`.
    if (!question || seen.has(question.id)) return;
    const [oldest] = seen.add(question.id);
    if (seen.size > MAX_SEEN_MESSAGES && oldest) seen.delete(oldest);

    // A conversation's turns run one after another, so that each one remembers the last.
    const turn = Promise.resolve(latestTurns.get(question.conversation))
      .then(() => answer(services, question))
      .catch((error) => apologize(question, error));
    latestTurns.set(question.conversation, turn);
    await turn;
    if (latestTurns.get(question.conversation) === turn) latestTurns.delete(question.conversation);
  }

  app.event("app_mention", onEvent);
  app.event("message", onEvent);
  app.action<BlockButtonAction>(SHARE_ACTION, async ({ ack, body, action, respond }) => {
    await ack();
    const click = { requester: body.user.id, channel: body.container.channel_id, thread: body.container.thread_ts };
    const isDone = await share(services, click, action.value ?? "").catch((error) => apologize(click, error));
    if (isDone) await respond({ delete_original: true }).catch(log);
  });
}

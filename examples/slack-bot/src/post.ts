import { webApi } from "@slack/bolt";
import type { slackMessages } from "slack-readgate";
import type { Question } from "./question.js";

const TIMEOUT_MS = 30_000;

/** A checked answer as readgate renders it, or one of the bot's own notices. */
type Message = ReturnType<typeof slackMessages>[number] | { text: string };

/** Gives the wait when Slack turned the post away for its rate limit: the one failure worth another try. */
export type Post = (question: Question, message: Message) => Promise<{ retryAfterSeconds?: number }>;

export function poster(token: string, slackApiUrl?: string): Post {
  // By default the client sends again after a timeout or a 5xx, when the first post may well have landed.
  const client = new webApi.WebClient(token, {
    slackApiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
  });
  return async ({ channel, thread }, message) => {
    try {
      await client.chat.postMessage({ channel, thread_ts: thread, ...message });
      return {};
    } catch (error) {
      if (error instanceof webApi.WebAPIRateLimitedError) return { retryAfterSeconds: error.retryAfter };
      throw error;
    }
  };
}

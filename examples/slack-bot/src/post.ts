import { webApi } from "@slack/bolt";
import type { Question } from "./question.js";
import { render } from "./render.js";

const TIMEOUT_MS = 30_000;

/** Gives the wait when Slack turned the post away for its rate limit: the one failure worth another try. */
export type Post = (question: Question, text: string) => Promise<{ retryAfterSeconds?: number }>;

export function poster(token: string, slackApiUrl?: string): Post {
  // By default the client sends again after a timeout or a 5xx, when the first post may well have landed.
  const client = new webApi.WebClient(token, {
    slackApiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
  });
  return async ({ channel, thread }, text) => {
    try {
      await client.chat.postMessage({
        channel,
        thread_ts: thread,
        ...render(text),
        parse: "none",
        link_names: false,
        unfurl_links: false,
        unfurl_media: false,
      });
      return {};
    } catch (error) {
      if (error instanceof webApi.WebAPIRateLimitedError) return { retryAfterSeconds: error.retryAfter };
      throw error;
    }
  };
}

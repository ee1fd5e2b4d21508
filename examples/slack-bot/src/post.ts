import { setTimeout as sleep } from "node:timers/promises";
import { webApi } from "@slack/bolt";
import type { PrivateSlackMessage, SlackMessage } from "slack-readgate";

export const SHARE_ACTION = "share_answer";

const TIMEOUT_MS = 30_000;
/** A post may wait this long for Slack's rate limit. After a longer wait, the check that allowed it would be stale. */
const MAX_WAIT_SECONDS = 10;

/** A person, and where they are looking. */
export interface Spot {
  requester: string;
  channel: string;
  /** Only a thread that already has replies: Slack draws no ephemeral message in any other. */
  thread?: string;
}

export interface Poster {
  post(channel: string, thread: string | undefined, messages: SlackMessage[]): Promise<void>;
  showPrivately(spot: Spot, messages: (PrivateSlackMessage | { text: string })[]): Promise<void>;
  offerToShare(spot: Spot, token: string, audience: string): Promise<void>;
}

/** Tries again only after a rate limit. After a timeout or a server error, the first post may well have landed. */
async function send(call: () => Promise<unknown>, waitedSeconds = 0): Promise<void> {
  try {
    await call();
  } catch (error) {
    if (!(error instanceof webApi.WebAPIRateLimitedError)) throw error;
    const seconds = Math.max(error.retryAfter, 1);
    if (waitedSeconds + seconds > MAX_WAIT_SECONDS) throw error;
    await sleep(seconds * 1000);
    await send(call, waitedSeconds + seconds);
  }
}

export function poster(token: string, slackApiUrl?: string): Poster {
  const options = { slackApiUrl, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, timeout: TIMEOUT_MS };
  const { chat } = new webApi.WebClient(token, options);
  const only = ({ requester, channel, thread }: Spot) => ({ user: requester, channel, thread_ts: thread });
  return {
    async post(channel, thread, messages) {
      for (const message of messages) await send(() => chat.postMessage({ channel, thread_ts: thread, ...message }));
    },
    async showPrivately(spot, messages) {
      for (const message of messages) await send(() => chat.postEphemeral({ ...only(spot), ...message }));
    },
    offerToShare: (spot, token, audience) =>
      send(() =>
        chat.postEphemeral({
          ...only(spot),
          text: "Only you can see this answer.",
          blocks: [
            {
              type: "section",
              text: {
                type: "plain_text",
                text: `Only you can see this answer. If you share it, it goes to: ${audience}`,
              },
            },
            {
              type: "actions",
              elements: [
                { type: "button", action_id: SHARE_ACTION, value: token, text: { type: "plain_text", text: "Share" } },
              ],
            },
          ],
        }),
      ),
  };
}

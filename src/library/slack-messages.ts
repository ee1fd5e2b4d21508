import type { SlackMessage } from "../domain/slack-message.js";
import { channelMessages } from "../markdown/slack-messages.js";
import { ReadgateError } from "./error.js";
import type { Publication } from "./types.js";

/**
 * Converts an allowed answer's Markdown to arguments for `chat.postMessage`, less the channel: one set, more for a long
 * answer, and none for an empty one. Nothing unfurls, nobody is notified, and only the URLs that passed the check are links.
 * `names` gives the name to show for a mentioned id. Pass only names that the audience may know.
 *
 * @example
 * const checked = await run.checkPublication(channel, reply);
 * if (checked.allowed) for (const message of slackMessages(checked)) await slack.chat.postMessage({ channel, ...message });
 */
export function slackMessages(
  checked: Extract<Publication, { allowed: true }>,
  { names = {} }: { names?: Record<string, string> } = {},
): SlackMessage[] {
  if (checked?.allowed !== true || typeof checked.text !== "string") {
    throw new ReadgateError("invalid_arguments", "slackMessages takes what checkPublication gave, if it was allowed.");
  }
  return channelMessages(checked.text, new Map(Object.entries(names)));
}

import { type Check, check } from "./check.js";
import type { HeldScopes } from "./scopes.js";

const INDEX_SCOPE = "search:read.public";
/** Slack shows an app's scopes but not its events or features, so these stand for the subscription and the feature. */
const EVENT_SCOPE = "app_mentions:read";
const FOR_ACTION_TOKEN = [EVENT_SCOPE, "assistant:write"];

/** Whether search can ask Slack's index, and what the app lacks if it cannot. */
export function indexChecks(held: HeldScopes | undefined): Check[] {
  if (!held) return [];
  const say = (status: Check["status"], ...sentences: string[]) => [check("search index", status, sentences.join(" "))];
  const byAccount = held.account?.includes(INDEX_SCOPE)
    ? ["Search asks Slack's index for the read account's own user."]
    : [];
  const lacking = [INDEX_SCOPE, ...FOR_ACTION_TOKEN].filter((scope) => !held.bot.includes(scope));
  if (lacking.length === 0) {
    return say(
      "ok",
      "Search asks Slack's index in runs that the host gives an action_token.",
      ...byAccount,
      "Otherwise it scans.",
    );
  }
  // An app that is set up for both mentions and search was meant to get action tokens.
  const isMeantTo = held.bot.includes(INDEX_SCOPE) && held.bot.includes(EVENT_SCOPE);
  return say(
    isMeantTo ? "warning" : byAccount.length > 0 ? "ok" : "skipped",
    ...byAccount,
    `The bot lacks ${lacking.join(", ")}, so expect no action_token from Slack, without which the bot's searches scan channels' history.`,
    "Search works without one. To get one, add what the bot lacks, turn on the app's agent feature, subscribe to app_mention and message.im, and reinstall the app.",
  );
}

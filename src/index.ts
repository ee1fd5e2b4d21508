import { SetupError } from "./domain/result.js";
import { overBridge } from "./library/bridge.js";
import { ReadgateError } from "./library/error.js";
import { createReadgate } from "./library/readgate.js";
import type { Readgate } from "./library/turn-types.js";

export { INSTRUCTIONS } from "./domain/instructions.js";
export type { PrivateSlackMessage, SlackMessage } from "./domain/slack-message.js";
export { type QuotedBlock, userTurn } from "./library/blocks.js";
export { ReadgateError } from "./library/error.js";
export { slackMessages } from "./library/slack-messages.js";
export type * from "./library/turn-types.js";
export type { AgentTool, Publication, Resolution, Run, RunOptions, SourcesCheck } from "./library/types.js";

/**
 * Runs readgate in this process, set up by the same variables as the command. It asks Slack who the tokens belong to.
 * `tokens` holds functions that stand in for token variables, by name. Each is asked again when Slack rejects its token.
 *
 * @example
 * const gate = await openReadgate({ ...process.env, READGATE_STORE: "readgate.db" });
 */
export async function openReadgate(
  env: Record<string, string | undefined> = process.env,
  { tokens }: { tokens?: Record<string, () => string | Promise<string>> } = {},
): Promise<Readgate> {
  // Loaded here: a host on the bridge needs neither the Slack client nor a database driver.
  const { readSettings } = await import("./app/settings.js");
  const { openService } = await import("./app/service.js");
  try {
    const { callTool, close } = await openService(readSettings(env, tokens));
    return createReadgate(callTool, close);
  } catch (error) {
    throw error instanceof SetupError ? new ReadgateError("setup", error.message) : error;
  }
}

/**
 * Uses a `readgate serve`, so that this process holds no Slack token. Nothing is sent before the first run.
 *
 * @example
 * const gate = connectReadgate({ url: "http://127.0.0.1:7323", hostKey });
 */
export function connectReadgate({ url, hostKey }: { url: string; hostKey: string }): Readgate {
  return overBridge(url, hostKey);
}

import { OUTAGE_WAIT_SECONDS, type Outcome, retryLater } from "../domain/failure.js";
import type { Observer } from "../domain/observer.js";
import type { ToolGate } from "../gate/gate.js";
import { slackActivity } from "./agent/activity/tool.js";
import { slackChannelInfo } from "./agent/channel-info.js";
import { slackChannels } from "./agent/channels.js";
import { slackEmoji } from "./agent/emoji.js";
import { slackFile } from "./agent/file/tool.js";
import { slackHistory } from "./agent/history.js";
import { slackMessage } from "./agent/message.js";
import { slackSearch } from "./agent/search/tool.js";
import { slackThread } from "./agent/thread.js";
import { slackUser } from "./agent/user.js";
import { behindGate, type Caller, noSuchTool, type Tool, type ToolResult } from "./tool.js";

export const AGENT_TOOLS: readonly Tool[] = [
  behindGate(slackHistory),
  behindGate(slackThread),
  behindGate(slackMessage),
  behindGate(slackSearch),
  behindGate(slackActivity),
  behindGate(slackFile),
  behindGate(slackChannels),
  behindGate(slackChannelInfo),
  behindGate(slackUser),
  behindGate(slackEmoji),
];

/** How every transport calls a tool. It never rejects. `signal` says that the caller has gone. */
export type CallTool = (
  caller: Caller,
  name: string,
  args: unknown,
  signal?: AbortSignal,
) => Promise<Outcome<ToolResult>>;

export function openCatalog(gate: ToolGate, observer: Observer): CallTool {
  return async (caller, name, args, signal) => {
    const tools = caller.role === "agent" ? AGENT_TOOLS : (await import("./host/tools.js")).HOST_TOOLS;
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) return noSuchTool();
    const startedAtMs = performance.now();
    const outcome = await tool.call(gate, caller, args, signal).catch((cause: unknown) => {
      // A transport would send the error's message to the caller.
      observer.error(name, cause);
      return retryLater(OUTAGE_WAIT_SECONDS);
    });
    observer.toolCall(tool.name, outcome.ok ? "ok" : outcome.error.code, performance.now() - startedAtMs);
    return outcome;
  };
}

import type { Outcome } from "../domain/failure.js";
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
import { checkLinks, checkPublication, checkSources } from "./host/checks.js";
import { resolveReferences } from "./host/resolve-references.js";
import { closeRun, openRun } from "./host/runs.js";
import { beginTurn, finishTurn, shareAnswer } from "./host/turn.js";
import { behindGate, type Caller, noSuchTool, type Tool, type ToolResult } from "./tool.js";

export const TOOLS: readonly Tool[] = [
  beginTurn,
  finishTurn,
  shareAnswer,
  openRun,
  resolveReferences,
  checkPublication,
  checkLinks,
  checkSources,
  closeRun,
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

export const toolsFor = (role: Caller["role"]): Tool[] => TOOLS.filter((tool) => tool.role === role);

/** How every transport calls a tool. It never rejects. `signal` says that the caller has gone. */
export type CallTool = (
  caller: Caller,
  name: string,
  args: unknown,
  signal?: AbortSignal,
) => Promise<Outcome<ToolResult>>;

export function openCatalog(gate: ToolGate, observer: Observer): CallTool {
  return async (caller, name, args, signal) => {
    const tool = TOOLS.find((candidate) => candidate.name === name);
    if (!tool) return noSuchTool();
    const startedAtMs = performance.now();
    const outcome = await tool.call(gate, caller, args, signal);
    observer.toolCall(tool.name, outcome.ok ? "ok" : outcome.error.code, performance.now() - startedAtMs);
    return outcome;
  };
}

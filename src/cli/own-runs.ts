import { randomUUID } from "node:crypto";
import type { HostCalls, OpenedRun, RunRequest } from "../app/service.js";
import type { Env } from "../app/settings.js";
import { AGENT_TOOLS } from "../catalog/catalog.js";
import type { Outcome } from "../domain/failure.js";
import { ok } from "../domain/result.js";
import type { Connection } from "../transport/connection.js";
import { sessionTask, whyNoRun } from "./session.js";

/** The key of a process's own run never leaves it, so the run needs no expiry but the process's end. */
const OWN_RUN = { ttlSeconds: 10 * 365 * 86_400, destinations: [], originIsSource: true };

export type OwnRequest = Pick<RunRequest, "requester" | "origin" | "scope" | "workspace"> & { task?: string };

/**
 * Serves the agent tools on runs of this process: one for each conversation of the host, on the task that the hook of
 * that conversation uses. Codex names the conversation in each request, and Claude Code in the environment.
 */
export async function openOwnRuns(
  host: HostCalls,
  request: OwnRequest,
  env: Env,
): Promise<Connection & { close(): Promise<void> }> {
  const runs = new Map<string, Promise<Outcome<OpenedRun>>>();
  const mayStraddle = request.task === undefined;
  async function runOf(task: string): Promise<Outcome<OpenedRun>> {
    const opening = runs.get(task) ?? host.openRun({ ...request, ...OWN_RUN, task, mayStraddle });
    runs.set(task, opening);
    const opened = await opening;
    if (!opened.ok) runs.delete(task);
    return opened;
  }

  const usualTask = request.task ?? sessionTask(env.CLAUDE_CODE_SESSION_ID) ?? `stdio-${randomUUID()}`;
  const first = await runOf(usualTask);
  if (!first.ok) throw whyNoRun(first.error);
  return {
    tools: AGENT_TOOLS,
    async callerOf(_tool, { threadId }) {
      const opened = await runOf(request.task ?? sessionTask(threadId) ?? usualTask);
      return opened.ok ? ok({ role: "agent", key: opened.value.key }) : opened;
    },
    async close() {
      for (const opened of await Promise.all(runs.values())) if (opened.ok) await host.closeRun(opened.value.run);
    },
  };
}

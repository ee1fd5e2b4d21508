import { openService, type RunRequest } from "../../app/service.js";
import type { Settings } from "../../app/settings.js";
import { resolveOn } from "../../catalog/host/resolve-references.js";
import type { Link } from "../../domain/platform.js";
import { SetupError } from "../../domain/result.js";
import { whyNoRun } from "../session.js";
import { contextFor } from "./context.js";

const RUN_SECONDS = 60;
/** The person is waiting, and the model's own read can wait for Slack instead. */
const MAX_WAIT_SECONDS = 5;

/** Brings the prompt's links into the task's scope. Without a link into this workspace there is nothing to say. */
export async function resolvePrompt(
  settings: Settings,
  asker: Pick<RunRequest, "requester" | "origin" | "task" | "mayStraddle" | "workspace">,
  prompt: string,
): Promise<string | undefined> {
  const service = await openService(settings);
  try {
    const findLinks = (text: string): Link[] => service.findLinks(text, asker.workspace);
    // A workspace that is not served has no links either. Opening the run is what says so.
    if (findLinks(prompt).length === 0 && asker.workspace === undefined) return undefined;
    const host = service.host("hook");
    const opened = await host.openRun({
      ...asker,
      scope: "linked",
      destinations: [],
      originIsSource: true,
      ttlSeconds: RUN_SECONDS,
      waitSeconds: Math.min(settings.maxWaitSeconds, MAX_WAIT_SECONDS),
    });
    if (!opened.ok) throw whyNoRun(opened.error);
    const resolved = await resolveOn(host, opened.value.run, prompt);
    await host.closeRun(opened.value.run);
    if (!resolved.ok) throw new SetupError(`The prompt's links were not opened. ${resolved.error.message}`);
    return contextFor(resolved.value, findLinks);
  } finally {
    await service.close();
  }
}

import { openService } from "../../app/service.js";
import type { Settings } from "../../app/settings.js";
import { resolveOn } from "../../catalog/host/resolve-references.js";
import type { Outcome } from "../../domain/failure.js";
import { SetupError } from "../../domain/result.js";
import type { RunRequest } from "../../gate/runs/open.js";
import { contextFor } from "./context.js";

const RUN_SECONDS = 60;

function valueFrom<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome.value;
  throw new SetupError("The prompt's links were not opened. Check READGATE_STORE and its free space.");
}

/** Brings the prompt's links into the task's scope. Without a link into this workspace there is nothing to say. */
export async function resolvePrompt(
  settings: Settings,
  asker: Pick<RunRequest, "requester" | "origin" | "task">,
  prompt: string,
): Promise<string | undefined> {
  const { close, ...gate } = await openService(settings);
  try {
    if (gate.findLinks(prompt).length === 0) return undefined;
    const host = gate.host("hook");
    const { run } = valueFrom(
      await host.openRun({
        ...asker,
        scope: "linked",
        destinations: [],
        originIsSource: true,
        ttlSeconds: RUN_SECONDS,
      }),
    );
    const resolved = await resolveOn(host, run, prompt);
    await host.closeRun(run);
    return contextFor(valueFrom(resolved).data, gate);
  } finally {
    await close();
  }
}

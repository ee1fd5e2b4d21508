import { createInterface } from "node:readline";
import { authorOf } from "../admin/author.js";
import { openLog } from "../app/log.js";
import type { Env } from "../app/settings.js";
import { serveConsole } from "../console/server.js";
import { LINK_MINUTES } from "../console/sessions.js";
import { UsageError } from "../domain/result.js";
import { noteOf } from "./manager/change.js";
import { withInstallation } from "./manager/installation.js";
import { untilStopped } from "./options.js";
import { print } from "./terminal.js";

export interface ConsoleFlags {
  port?: number;
  by?: string;
}

export async function runConsole({ port = 0, by }: ConsoleFlags, env: Env, stopped = untilStopped()): Promise<void> {
  const author = authorOf(noteOf({ by }, env));
  if (!author.ok) throw new UsageError(`--by: ${author.error[0]?.message}.`);
  await withInstallation(env, async (installation) => {
    const onError = openLog("error").error;
    const server = await serveConsole({ installation, port, by: author.value.by, now: Date.now, onError });
    const invite = (): void =>
      print(`Open this link. It works once, within ${LINK_MINUTES} minutes:`, "", `  ${server.invite()}`, "");
    invite();
    const lines = createInterface({ input: process.stdin }).on("line", invite);
    print("Press Enter for a new link, and Ctrl-C to stop.");
    await stopped;
    lines.close();
    process.stdin.destroy();
    await server.close();
  });
}

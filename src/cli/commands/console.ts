import { createInterface } from "node:readline";
import type { Command } from "commander";
import { authorOf } from "../../admin/input.js";
import type { Installation } from "../../admin/installation.js";
import { openLog } from "../../app/log.js";
import { serveConsole } from "../../console/server.js";
import { LINK_MINUTES } from "../../console/sessions.js";
import { noteOf, withInstallation } from "../manager.js";
import { example, parsePort } from "../options.js";
import { print, untilStopped } from "../terminal.js";

type ConsoleFlags = { port?: number; by?: string };

export async function runConsole(
  installation: Installation,
  flags: ConsoleFlags,
  stopped = untilStopped(),
): Promise<void> {
  const { by } = authorOf(noteOf(flags));
  const onError = openLog("error").error;
  const server = await serveConsole({ installation, port: flags.port ?? 0, by, now: Date.now, onError });
  const invite = (): void =>
    print(`Open this link. It works once, within ${LINK_MINUTES} minutes:`, "", `  ${server.invite()}`, "");
  invite();
  const lines = createInterface({ input: process.stdin }).on("line", invite);
  print("Press Enter for a new link, and Ctrl-C to stop.");
  await stopped;
  lines.close();
  process.stdin.destroy();
  await server.close();
}

export function declare(command: Command): void {
  command
    .description(
      "Serve the manager's pages on 127.0.0.1, over the same store and tokens as the other commands, and print a link that works once. It needs no token to start.",
    )
    .option("--port <number>", "the port (default: a free one)", parsePort)
    .option("--by <name>", "who makes the changes, for the record; by default the system's user")
    .addHelpText("after", example("readgate console --env-file readgate.env", "readgate demo --console"))
    .action((flags: ConsoleFlags) => withInstallation((installation) => runConsole(installation, flags)));
}

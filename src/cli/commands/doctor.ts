import type { Command } from "commander";
import { example, workspaceOption } from "../options.js";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .summary("check the settings, credentials, workspace and store")
    .description(
      "Check the settings, both credentials, the workspace and the store, and list each tool as available or missing a scope. The store is created if there is none. Exits with 1 when links cannot be resolved.",
    )
    .option("--probe <channel>", "instead, try what readgate assumes of Slack, with reads of this channel (id or name)")
    .addOption(workspaceOption("only this workspace; otherwise all, or with --probe the first"))
    .option("--json", "print one JSON object")
    .addHelpText("after", example("readgate doctor --env-file readgate.env", "readgate doctor --probe general"))
    .action(async (flags: { json?: boolean; probe?: string; workspace?: string }) => {
      if (flags.probe === undefined) await (await import("../manager/doctor.js")).runDoctor(flags, process.env);
      else await (await import("../manager/probe.js")).runProbe(flags.probe, flags, process.env);
    });
}

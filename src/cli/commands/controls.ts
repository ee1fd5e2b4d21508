import { type Command, Option } from "commander";
import type { Control, ControlFlags } from "../manager/controls.js";
import { example, parseUser } from "../options.js";

const THROUGH_THE_STORE = "It changes the store and needs no Slack token. Running servers obey on their next call.";

export function addControls(program: Command): void {
  const add = (name: Control, summary: string, options: Option[], ...examples: string[]): void => {
    const command = program.command(name).summary(summary);
    command.description(`${summary.charAt(0).toUpperCase()}${summary.slice(1)}. ${THROUGH_THE_STORE}`);
    for (const option of options) command.addOption(option);
    command
      .option("--json", "print one JSON object")
      .addHelpText("after", example(...examples))
      .action(async (flags: ControlFlags) =>
        (await import("../manager/controls.js")).runControl(name, flags, process.env),
      );
  };
  const requester = (description: string): Option => new Option("--requester <user>", description).argParser(parseUser);

  add(
    "revoke",
    "end one run, or stop all reading for one person",
    [new Option("--run <id>", "the run to end, for good").conflicts("requester"), requester("the person to stop")],
    "readgate revoke --run run_5f0c1e7a9b3d4c2e8a6f1b0d",
    "readgate revoke --requester U0123ABCD",
  );
  add(
    "restore",
    "let a revoked person read again",
    [requester("the person to restore").makeOptionMandatory()],
    "readgate restore --requester U0123ABCD",
  );
  add("disable", "stop all reading and publication, for everyone", [], "readgate disable --env-file readgate.env");
  add("enable", "undo disable", [], "readgate enable --env-file readgate.env");
}

import { type Command, Option } from "commander";
import type { Control, ControlFlags } from "../manager/controls.js";
import { example, parseTask, parseUser, withChangeFlags, workspaceOption } from "../options.js";

const THROUGH_THE_STORE = "It changes the store and needs no Slack token. Running servers obey on their next call.";

const targets = (verb: string): Option[] => [
  new Option("--run <id>", `the run to ${verb}`).conflicts(["requester", "task"]),
  new Option("--task <id>", `the task to ${verb}, with all its runs`).argParser(parseTask).conflicts("requester"),
  new Option("--requester <user>", `the person to ${verb}`).argParser(parseUser),
];

export function addControls(program: Command): void {
  const add = (name: Control, summary: string, options: Option[], ...examples: string[]): void => {
    const command = program.command(name).summary(summary);
    command.description(`${summary.charAt(0).toUpperCase()}${summary.slice(1)}. ${THROUGH_THE_STORE}`);
    for (const option of options) command.addOption(option);
    withChangeFlags(command.addOption(workspaceOption("only in this workspace; otherwise in all")))
      .option("--json", "print one JSON object")
      .addHelpText("after", example(...examples))
      .action(async (flags: ControlFlags) =>
        (await import("../manager/controls.js")).runControl(name, flags, process.env),
      );
  };

  add(
    "revoke",
    "stop all reading for one run, task or person",
    targets("stop"),
    "readgate revoke --run run_5f0c1e7a9b3d4c2e8a6f1b0d",
    "readgate revoke --task ticket-4711 --reason 'Followed a planted instruction'",
    "readgate revoke --requester U0123ABCD",
  );
  add("restore", "undo revoke", targets("restore"), "readgate restore --requester U0123ABCD");
  add("disable", "stop all reading and publication, for everyone", [], "readgate disable --reason 'Incident 17'");
  add("enable", "undo disable", [], "readgate enable --env-file readgate.env");
}

import type { Command } from "commander";
import type { ListFlags, RemoveFlags } from "../manager/signins.js";
import { example, parseUser, withChangeFlags, workspaceOption } from "../options.js";

const load = () => import("../manager/signins.js");

export function addSignIns(program: Command): void {
  const signins = program
    .command("signins")
    .summary("list and end people's sign-ins")
    .description("Who has signed in from which AI app, and who has granted search. Servers obey on their next request.")
    .addHelpText("after", example("readgate signins list", "readgate signins remove U0123ABCD"));
  const add = (name: string, description: string, line: string): Command =>
    signins
      .command(name)
      .description(description)
      .addOption(workspaceOption("only in the workspace with this team id (default: all)"))
      .option("--json", "print JSON")
      .addHelpText("after", example(`readgate signins ${line}`));

  add("list", "list each person's sign-ins", "list U0123ABCD")
    .argument("[user]", "only this Slack user's", parseUser)
    .action(async (user: string | undefined, flags: ListFlags) => (await load()).runList(user, flags, process.env));
  withChangeFlags(
    add("remove", "end a person's sign-ins, and forget their Slack token", "remove U0123ABCD --reason 'Lost laptop'"),
  )
    .argument("<user>", "the Slack user's id")
    .action(async (user: string, flags: RemoveFlags) => (await load()).runRemove(user, flags, process.env));
  signins
    .command("prune")
    .description("delete the sign-ins and Slack tokens that were made with another READGATE_SECRET than this one")
    .addHelpText("after", example("readgate signins prune --env-file readgate.env"))
    .action(async () => (await load()).runPrune(process.env));
}

import type { Command } from "commander";
import type { ExplainFlags } from "../manager/explain.js";
import { example, parseDestination, parseUser, workspaceOption } from "../options.js";

export function addExplain(program: Command): void {
  program
    .command("explain")
    .summary("say why a read is allowed or refused")
    .description(
      "Show the live facts, the deciding rule and the remedy for one read. No content is fetched and nothing is recorded. Exits with 0 whether the read is allowed or refused.",
    )
    .argument("<source>", "a Slack link, a conversation id, a channel's name, or directory")
    .requiredOption("--requester <user>", "the Slack user who asks", parseUser)
    .requiredOption(
      "--origin <destination>",
      "where the answer goes: a conversation id, direct, internal or external",
      parseDestination,
    )
    .option(
      "--destination <destination>",
      "a further place that the agent can write to; may be repeated",
      (value: string, earlier: string[] = []) => [...earlier, parseDestination(value)],
    )
    .addOption(workspaceOption("the workspace to ask in; otherwise that of SLACK_BOT_TOKEN"))
    .option("--json", "print one JSON object")
    .addHelpText(
      "after",
      example(
        "readgate explain --requester U0123ABCD --origin C0123ABCD https://acme.slack.com/archives/C0456EFGH/p1789439332061189",
        "readgate explain --requester U0123ABCD --origin direct '#design'",
      ),
    )
    .action(async (source: string, flags: ExplainFlags) =>
      (await import("../manager/explain.js")).runExplain(source, flags, process.env),
    );
}

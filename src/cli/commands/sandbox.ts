import { type Command, Option } from "commander";
import { example, expecting, parsePort } from "../options.js";
import type { SandboxFlags } from "../sandbox.js";

const parseSeed = (value: string): number =>
  Number(expecting((text) => /^\d{1,9}$/.test(text), "up to 9 digits")(value));

const choice = (flag: string, description: string, choices: string[]): Option =>
  new Option(flag, description).choices(choices);

export function addSandbox(program: Command): void {
  program
    .command("sandbox")
    .description("run a stand-in for Slack on loopback, and print the variables to set")
    .option("--export <path>", "a Slack export, as a folder or a ZIP (default: a sample workspace)")
    .option("--port <number>", "the port (default: a free one)", parsePort)
    .addOption(choice("--limits <kind>", "apply Slack's published rate limits", ["sliding", "bucket"]))
    .option("--reduced-tier", "give history and replies one call a minute, of 15 messages")
    .option("--latency-tail", "delay calls: a median of 150 ms, and 2% over 1.5 s")
    .option("--seed <number>", "picks those delays (default: 1)", parseSeed)
    .addOption(
      choice("--unjoined-channels <reading>", "whether users.conversations shows public channels without the caller", [
        "listed",
        "omitted",
      ]),
    )
    .addOption(
      choice("--reply-order <order>", "which end of a long thread comes first", ["oldest_first", "newest_first"]),
    )
    .option("--grid", "put the workspace on Enterprise Grid")
    .addOption(new Option("--org-token", "make the bot's token a Grid organisation's").implies({ grid: true }))
    .option("--second-workspace", "serve another copy of the sample, as T0BETA")
    .option("--rotate-token <file>", "keep the bot's token in this new file, and replace it every minute")
    .addHelpText(
      "after",
      example(
        "readgate sandbox --export acme-export.zip > sandbox.env",
        "readgate sandbox --limits sliding --latency-tail",
      ),
    )
    .action(async (flags: SandboxFlags) => (await import("../sandbox.js")).runSandbox(flags));
}

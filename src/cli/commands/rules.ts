import type { Command } from "commander";
import type { RulesFlags } from "../manager/rules.js";
import { example, expecting, parseCount, withChangeFlags, workspaceOption } from "../options.js";

const parseVersion = (value: string): number =>
  Number(
    expecting((text) => /^\d{1,9}$/.test(text), "a version's number, as `readgate rules history` shows it")(value),
  );

const FILE = "a JSON file of rules, or - for standard input";
const load = () => import("../manager/rules.js");

export function addRules(program: Command): void {
  const rules = program
    .command("rules")
    .summary("show, try and apply the manager's rules")
    .description("The manager's rules: one JSON document for each workspace, kept in the store with its history.")
    .addHelpText(
      "after",
      example(
        "readgate rules show > rules.json",
        "readgate rules try rules.json",
        "readgate rules apply rules.json --reason 'Keep #hr out'",
      ),
    );
  const add = (name: string, description: string, ...examples: string[]): Command =>
    rules
      .command(name)
      .description(description)
      .addOption(workspaceOption("whose rules; needed only where there are several"))
      .option("--json", "print JSON")
      .addHelpText("after", example(...examples.map((line) => `readgate rules ${line}`)));
  const changing = (command: Command): Command =>
    withChangeFlags(command).option("--based-on <version>", "only if this version is still the newest", parseVersion);

  add("show", "print the rules in force, or an earlier version", "show > rules.json", "show 3")
    .argument("[version]", "an earlier version; 0 is the defaults", parseVersion)
    .action(async (version: number | undefined, flags: RulesFlags) =>
      (await load()).runShowRules(version, flags, process.env),
    );
  add("try", "replay the last week's decisions under a file's rules; it changes nothing", "try rules.json")
    .argument("<file>", FILE)
    .action(async (file: string, flags: RulesFlags) =>
      (await import("../manager/try-rules.js")).runTryRules(file, flags, process.env),
    );
  changing(add("apply", "make a file's rules the rules in force", "apply rules.json --reason 'Keep #hr out'"))
    .argument("<file>", FILE)
    .action(async (file: string, flags: RulesFlags) => (await load()).runApplyRules(file, flags, process.env));
  add("history", "list each version, with who applied it and what it changed", "history --last 5")
    .option("--last <count>", "only this many of the newest", parseCount)
    .action(async (flags: RulesFlags) => (await load()).runRulesHistory(flags, process.env));
  changing(add("restore", "apply an earlier version again, as a new one", "restore 3 --reason 'Too strict'"))
    .argument("<version>", "the version; 0 is the defaults", parseVersion)
    .action(async (version: number, flags: RulesFlags) => (await load()).runRestoreRules(version, flags, process.env));
}

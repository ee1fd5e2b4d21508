import { Command } from "commander";
import { addCommands } from "../src/cli/commands.js";

/** The `readgate` command with every subcommand loaded, and without the start-up of src/cli/main.ts. */
export async function declaredCommands(): Promise<Command> {
  const program = new Command("readgate").exitOverride().option("--env-file <path>");
  await addCommands(program, () => true);
  return program;
}

const cell = (text: string): string => text.replaceAll("|", "\\|");

function section(command: Command): string[] {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...command.options.map((option) => [option.flags, help.optionDescription(option)]),
  ].map(([name = "", meaning = ""]) => `| \`${cell(name)}\` | ${cell(meaning)} |`);
  const description = command.description().replace(/^./, (first) => first.toUpperCase());
  return [
    `## \`${help.commandUsage(command).replace(/ \[(options|command)\]/g, "")}\``,
    "",
    description.replace(/\.?$/, "."),
    "",
    ...(rows.length > 0 ? ["| Takes | Meaning |", "| --- | --- |", ...rows, ""] : []),
    ...command.commands.flatMap(section),
  ];
}

/** docs/commands.md. */
export const commandReference = async (): Promise<string> =>
  [
    "# Commands",
    "",
    "<!-- Made from src/cli/commands by `npm run generate`. -->",
    "",
    "Every command also takes `--env-file <path>`, a file of [settings](settings.md), and `--help`, which adds examples.",
    "",
    ...(await declaredCommands()).commands.toSorted((a, b) => a.name().localeCompare(b.name())).flatMap(section),
  ].join("\n");

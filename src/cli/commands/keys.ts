import { type Command, Option } from "commander";
import type { ChangeFlags } from "../manager/change.js";
import type { AddKeyFlags } from "../manager/keys.js";
import { example, withChangeFlags } from "../options.js";

const load = () => import("../manager/keys.js");

export function addKeys(program: Command): void {
  const keys = program
    .command("keys")
    .summary("add, list and remove named keys for hosts and metrics")
    .description("Named keys for `readgate serve`. They are stored hashed, and servers obey on their next request.")
    .addHelpText("after", example("readgate keys add support-bot", "readgate keys remove support-bot"));
  const add = (name: string, description: string, ...examples: string[]): Command =>
    keys
      .command(name)
      .description(description)
      .option("--json", "print JSON")
      .addHelpText("after", example(...examples.map((line) => `readgate keys ${line}`)));

  withChangeFlags(add("add", "make a key, and print it this once", "add support-bot", "add prometheus --role metrics"))
    .argument("<name>", "what the audit trail calls its holder")
    .addOption(new Option("--role <role>", "what it opens").choices(["host", "metrics"]).default("host"))
    .action(async (name: string, flags: AddKeyFlags) => (await load()).runAddKey(name, flags, process.env));
  add("list", "list the keys' names, with who added each", "list").action(async (flags: { json?: boolean }) =>
    (await load()).runListKeys(flags, process.env),
  );
  withChangeFlags(add("remove", "stop a key at once", "remove support-bot --reason 'Replaced'"))
    .argument("<name>", "the key's name")
    .action(async (name: string, flags: ChangeFlags) => (await load()).runRemoveKey(name, flags, process.env));
}

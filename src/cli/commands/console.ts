import type { Command } from "commander";
import type { ConsoleFlags } from "../console.js";
import { example, parsePort } from "../options.js";

export function addConsole(program: Command): void {
  program
    .command("console")
    .summary("serve the manager's web pages on this machine")
    .description(
      "Serve the manager's pages on 127.0.0.1, over the same store and tokens as the other commands, and print a link that works once. It needs no token to start.",
    )
    .option("--port <number>", "the port (default: a free one)", parsePort)
    .option("--by <name>", "who makes the changes, for the record; by default the system's user")
    .addHelpText("after", example("readgate console --env-file readgate.env", "readgate demo --console"))
    .action(async (flags: ConsoleFlags) => (await import("../console.js")).runConsole(flags, process.env));
}

#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { PRODUCT } from "../domain/product.js";
import { SetupError, UsageError } from "../domain/result.js";
import { addCommands } from "./commands.js";
import { warn } from "./terminal.js";

async function loadEnvFile(path: string | undefined): Promise<void> {
  if (path === undefined) return;
  const { readEnvFile } = await import("./env-file.js");
  for (const [name, value] of Object.entries(readEnvFile(path))) process.env[name] ??= value;
}

const program: Command = new Command("readgate")
  .description("Governed, read-only Slack access for agents.")
  .version(PRODUCT.version)
  .option("--env-file <path>", "read settings from this file; the environment wins over it")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText("after", "\nExample:\n  readgate demo")
  .hook("preAction", () => loadEnvFile(program.opts<{ envFile?: string }>().envFile))
  .exitOverride();

// EPIPE only means that the reader of a pipe, such as `head`, has had enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

// Node would print the error's message, which could hold Slack's text. The log gives only its kind and its place.
async function logAndExit(cause: unknown): Promise<void> {
  (await import("../app/log.js")).openLog("error").error("uncaught", cause);
  process.exit(1);
}
process.on("uncaughtException", logAndExit);

try {
  // A command can run, or show its help, only if its name is among the arguments.
  await addCommands(program, (name) => process.argv.includes(name));
  await program.parseAsync();
} catch (error) {
  // A host takes a hook's exit code 2 as an order to block the prompt.
  const usageCode = (program.args[0] ?? process.argv[2]) === "hook" ? 1 : 2;
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : usageCode;
  else if (error instanceof SetupError) {
    warn(error.message);
    process.exitCode = error instanceof UsageError ? usageCode : 1;
  } else {
    process.off("uncaughtException", logAndExit);
    throw error;
  }
}

#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { PRODUCT } from "../domain/product.js";
import { SetupError, UsageError } from "../domain/result.js";
import { addAudit } from "./commands/audit.js";
import { addCall } from "./commands/call.js";
import { addConsole } from "./commands/console.js";
import { addControls } from "./commands/controls.js";
import { addDemo } from "./commands/demo.js";
import { addDoctor } from "./commands/doctor.js";
import { addExplain } from "./commands/explain.js";
import { addHook } from "./commands/hook.js";
import { addKeys } from "./commands/keys.js";
import { addManifest } from "./commands/manifest.js";
import { addRules } from "./commands/rules.js";
import { addSandbox } from "./commands/sandbox.js";
import { addServe } from "./commands/serve.js";
import { addSignIns } from "./commands/signins.js";
import { addStdio } from "./commands/stdio.js";
import { loadEnvFile } from "./options.js";
import { warn } from "./terminal.js";

// A command's file declares its flags and imports the rest when it runs, so that each command loads only what it uses.
const COMMANDS = [
  addDemo,
  addSandbox,
  addManifest,
  addConsole,
  addDoctor,
  addExplain,
  addAudit,
  addRules,
  addControls,
  addKeys,
  addSignIns,

  addStdio,
  addServe,
  addCall,
  addHook,
];

const program: Command = new Command("readgate")
  .description("Governed, read-only Slack access for agents.")
  .version(PRODUCT.version)
  .option("--env-file <path>", "read settings from this file; the environment wins over it")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText("after", "\nExample:\n  readgate demo")
  .hook("preAction", () => loadEnvFile(program.opts<{ envFile?: string }>().envFile))
  .exitOverride();
for (const add of COMMANDS) add(program);

// The reader of a pipe has gone, as `head` does.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

// Node would print the error's message, which could hold Slack's text. The log gives only its kind and its place.
async function logAndExit(cause: unknown): Promise<void> {
  (await import("../app/log.js")).openLog("error").error("uncaught", cause);
  process.exit(1);
}
process.on("uncaughtException", logAndExit);

try {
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

import { type Command, Option } from "commander";
import { example, parsePort } from "../options.js";

async function runDemo(flags: { console?: boolean; port?: number }): Promise<void> {
  if (flags.console) await (await import("../demo-console.js")).runDemoConsole(flags.port);
  else await (await import("../demo.js")).runDemo();
}

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("show the policy at work on a sample workspace; no token is needed")
    .option("--console", "open the manager's web pages on a week of sample activity")
    .addOption(
      new Option("--port <number>", "the console's port (default: a free one)")
        .argParser(parsePort)
        .implies({ console: true }),
    )
    .addHelpText("after", example("readgate demo", "readgate demo --console"))
    .action(runDemo);
}

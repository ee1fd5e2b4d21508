import { type Command, Option } from "commander";
import { example, parsePort } from "../options.js";

async function runDemo(flags: { console?: boolean; signIn?: boolean; port?: number }): Promise<void> {
  if (flags.signIn) await (await import("../demo-sign-in.js")).runDemoSignIn(flags.port);
  else if (flags.console || flags.port !== undefined)
    await (await import("../demo-console.js")).runDemoConsole(flags.port);
  else await (await import("../demo.js")).runDemo();
}

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("show the policy at work on a sample workspace; no token is needed")
    .option("--console", "open the manager's web pages on a week of sample activity")
    .addOption(
      new Option("--sign-in", "serve an address that an AI app on this machine can sign in to").conflicts("console"),
    )
    .option("--port <number>", "the port (default: a free one for the console, 7323 for sign-in)", parsePort)
    .addHelpText("after", example("readgate demo", "readgate demo --console", "readgate demo --sign-in"))
    .action(runDemo);
}

import type { Command } from "commander";
import { example } from "../options.js";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("show the policy at work on a sample workspace; no token is needed")
    .addHelpText("after", example("readgate demo"))
    .action(async () => (await import("../demo.js")).runDemo(process.argv[1] ?? ""));
}

import type { Command } from "commander";

type Load = () => Promise<{ declare(command: Command): void }>;

const switches: Load = () => import("./commands/switches.js");

/** Each command's summary, and the file that declares its flags and does its work. */
const COMMANDS: Record<string, [summary: string, load: Load]> = {
  demo: ["show the policy at work on a sample workspace; no token is needed", () => import("./commands/demo.js")],
  sandbox: [
    "run a stand-in for Slack on loopback, and print the variables to set",
    () => import("./commands/sandbox.js"),
  ],
  manifest: [
    "print the Slack app's manifest, and the link that creates the app from it",
    () => import("./commands/manifest.js"),
  ],
  console: ["serve the manager's web pages on this machine", () => import("./commands/console.js")],
  doctor: ["check the settings, credentials, workspace and store", () => import("./commands/doctor.js")],
  explain: ["say why a read is allowed or refused", () => import("./commands/explain.js")],
  audit: ["list the decisions that were made", () => import("./commands/audit.js")],
  rules: ["show, try and apply the manager's rules", () => import("./commands/rules.js")],
  revoke: ["stop all reading for one run, task or person", switches],
  restore: ["undo revoke", switches],
  disable: ["stop all reading and publication, for everyone", switches],
  enable: ["undo disable", switches],
  keys: ["add, list and remove named keys for hosts and metrics", () => import("./commands/keys.js")],
  signins: ["list and end people's sign-ins", () => import("./commands/signins.js")],
  stdio: ["serve MCP on stdin and stdout", () => import("./commands/stdio.js")],
  serve: ["serve MCP and plain JSON over HTTP", () => import("./commands/serve.js")],
  call: ["call one tool of a running server, and print its text", () => import("./commands/call.js")],
  hook: ["open a prompt's Slack links to the agent", () => import("./commands/hook.js")],
};

/** Lists every command in the program's help, but loads only those that are wanted, so that start-up is quick. */
export async function addCommands(program: Command, isWanted: (name: string) => boolean): Promise<void> {
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    if (isWanted(name)) (await load()).declare(command);
  }
}

import type { Command } from "commander";
import { example, parsePort, untilStopped } from "../options.js";
import { print } from "../terminal.js";

const MAX_WARNINGS = 50;

async function runSandbox(flags: { export?: string; port?: number }): Promise<void> {
  const { loadExport, SAMPLE, startSandbox } = await import("../../sandbox/index.js");
  let warnings = 0;
  // Standard output is often saved as a file of variables.
  const warn = (line: string): void => {
    if (++warnings <= MAX_WARNINGS) process.stderr.write(`Warning: ${line}\n`);
  };
  const workspace = flags.export === undefined ? undefined : loadExport(flags.export, warn);
  if (warnings > MAX_WARNINGS) process.stderr.write(`And ${warnings - MAX_WARNINGS} more warnings.\n`);
  const sandbox = await startSandbox({ workspace, port: flags.port, maxCalls: 0 });
  const stopped = untilStopped();
  print(
    "# A stand-in for Slack is running. Set these where readgate runs:",
    `export SLACK_BOT_TOKEN=${sandbox.botToken}`,
    `export READGATE_SLACK_API_URL=${sandbox.apiUrl}`,
    "# To try the read account, also set READGATE_READ_ACCOUNT to SLACK_READ_TOKEN.",
    `export SLACK_READ_TOKEN=${sandbox.accountToken}`,
    workspace
      ? `# Links look like ${workspace.team.url}archives/CHANNEL/pTS, with the ts's dot left out.`
      : `# Try requester U0DANA, origin C0GENERAL and ${SAMPLE.thread.link}`,
  );
  await stopped;
  await sandbox.close();
}

export function addSandbox(program: Command): void {
  program
    .command("sandbox")
    .description("run a stand-in for Slack on loopback, and print the variables to set")
    .option("--export <path>", "a Slack export, as a folder or a ZIP (default: a sample workspace)")
    .option("--port <number>", "the port (default: a free one)", parsePort)
    .addHelpText("after", example("readgate sandbox --export acme-export.zip > sandbox.env"))
    .action(runSandbox);
}

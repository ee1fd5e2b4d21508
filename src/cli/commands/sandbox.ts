import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { UsageError } from "../../domain/result.js";
import { printable } from "../../domain/words.js";
import { BETA, loadExport, SAMPLE, type Sandbox, type SandboxOptions, sampleWorkspace } from "../../sandbox/index.js";
import { SANDBOX_APP } from "../../sandbox/oauth.js";
import { startTrial } from "../../sandbox/trial.js";
import { choiceOption, example, expectingNumber, parsePort } from "../options.js";
import { withTemporaryStore } from "../temporary-store.js";
import { print, untilStopped, warn } from "../terminal.js";

const ROTATE_MS = 60_000;
const UNJOINED = "whether users.conversations shows public channels without the caller";

interface SandboxFlags extends SandboxOptions {
  export?: string;
  grid?: boolean;
  orgToken?: boolean;
  secondWorkspace?: boolean;
  rotateToken?: string;
}

const shellQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The file must be new, so that a slip of the hand cannot overwrite a real token. */
function rotateTokenIn(file: string, { workspace, botToken }: Sandbox): string {
  try {
    writeFileSync(file, botToken, { flag: "wx" });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new UsageError(`--rotate-token: ${file} cannot be created (${code}). Name a new file.`, { cause });
  }
  let token = botToken;
  setInterval(() => {
    token = workspace.rotateToken(token);
    writeFileSync(file, token);
  }, ROTATE_MS).unref();
  process.once("exit", () => rmSync(file, { force: true }));
  return `export SLACK_BOT_TOKEN_FILE=${shellQuoted(resolve(file))}`;
}

function addSecondWorkspace(sandbox: Sandbox): string[] {
  const { botToken } = sandbox.addWorkspace(sampleWorkspace(BETA));
  return [
    `# The second workspace is ${BETA.id}, at ${BETA.url}`,
    "export READGATE_MORE_WORKSPACES=BETA",
    `export BETA_SLACK_BOT_TOKEN=${botToken}`,
  ];
}

/** Prepares what the flags ask for, and returns the lines that a shell needs to use it. */
function setUp(sandbox: Sandbox, store: string, flags: SandboxFlags): string[] {
  const { workspace, botToken } = sandbox;
  const { enterprise, url } = workspace.team;
  workspace.token(botToken).orgWide = flags.orgToken;
  return [
    "# A stand-in for Slack is running. Set these where readgate runs:",
    flags.rotateToken === undefined ? `export SLACK_BOT_TOKEN=${botToken}` : rotateTokenIn(flags.rotateToken, sandbox),
    `export READGATE_SLACK_API_URL=${sandbox.apiUrl}`,
    ...(enterprise ? [`export READGATE_LINK_HOSTS=${new URL(enterprise.url).host}`] : []),
    ...(flags.orgToken ? [`export READGATE_TEAM_ID=${workspace.team.id}`] : []),
    ...(flags.secondWorkspace ? addSecondWorkspace(sandbox) : []),
    "# To try the read account, also set READGATE_READ_ACCOUNT to SLACK_READ_TOKEN.",
    `export SLACK_READ_TOKEN=${sandbox.accountToken}`,
    "# This keeps the trial out of your real store. It is deleted when the sandbox stops.",
    `export READGATE_STORE=${shellQuoted(store)}`,
    "# To try sign-in, also set READGATE_PUBLIC_URL and READGATE_SECRET.",
    ...Object.entries(SANDBOX_APP).map(([name, value]) => `export ${name}=${value}`),
    ...(flags.export === undefined
      ? [
          `# For search, U0DANA's action token is ${workspace.index.mintActionToken("U0DANA")}`,
          `# Try requester U0DANA, origin C0GENERAL and ${SAMPLE.thread.link}`,
        ]
      : [`# Links look like ${url}archives/CHANNEL/pTS, with the ts's dot left out.`]),
  ];
}

async function runSandbox(flags: SandboxFlags): Promise<void> {
  const sandbox = await startTrial({
    ...flags,
    workspace: flags.export === undefined ? undefined : loadExport(flags.export, warn),
    onPost({ params, shown, ephemeral }) {
      const reader = ephemeral ? ` for ${ephemeral.user} alone` : "";
      print(printable(`# Posted to ${params.channel}${reader}: ${shown.replaceAll("\n", " ")}`));
    },
  });
  const stopped = untilStopped();
  await withTemporaryStore(sandbox, async (env) => {
    print(...setUp(sandbox, env.READGATE_STORE, flags));
    await stopped;
  });
}

export function declare(command: Command): void {
  command
    .option("--export <path>", "a Slack export, as a folder or a ZIP (default: a sample workspace)")
    .option("--port <number>", "the port (default: a free one)", parsePort)
    .addOption(choiceOption("--limits <kind>", "apply Slack's published rate limits", ["sliding", "bucket"]))
    .option("--reduced-tier", "give history and replies one call a minute, of 15 messages")
    .option("--latency-tail", "delay calls: a median of 150 ms, and 2% over 1.5 s")
    .option("--seed <number>", "picks those delays (default: 1)", expectingNumber(/^\d{1,9}$/, "up to 9 digits"))
    .addOption(choiceOption("--unjoined-channels <reading>", UNJOINED, ["listed", "omitted"]))
    .addOption(
      choiceOption("--reply-order <order>", "which end of a long thread comes first", ["oldest_first", "newest_first"]),
    )
    .option("--grid", "put the workspace on Enterprise Grid")
    .addOption(new Option("--org-token", "make the bot's token a Grid organisation's").implies({ grid: true }))
    .option("--second-workspace", "serve another copy of the sample, as T0BETA")
    .option("--rotate-token <file>", "keep the bot's token in this new file, and replace it every minute")
    .addHelpText(
      "after",
      example(
        "readgate sandbox --export acme-export.zip > sandbox.env",
        "readgate sandbox --limits sliding --latency-tail",
      ),
    )
    .action(runSandbox);
}

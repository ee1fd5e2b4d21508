import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../domain/result.js";
import { printable } from "../domain/words.js";
import { BETA, loadExport, SAMPLE, type Sandbox, type SandboxOptions, sampleWorkspace } from "../sandbox/index.js";
import { SANDBOX_APP } from "../sandbox/oauth.js";
import { startTrial } from "../sandbox/trial.js";
import { untilStopped } from "./options.js";
import { print, warn } from "./terminal.js";

const ROTATE_MS = 60_000;

export interface SandboxFlags extends SandboxOptions {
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
function setUp(sandbox: Sandbox, flags: SandboxFlags): string[] {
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

export async function runSandbox(flags: SandboxFlags): Promise<void> {
  const sandbox = await startTrial({
    ...flags,
    workspace: flags.export === undefined ? undefined : loadExport(flags.export, warn),
    onPost({ params, shown, ephemeral }) {
      const reader = ephemeral ? ` for ${ephemeral.user} alone` : "";
      print(printable(`# Posted to ${params.channel}${reader}: ${shown.replaceAll("\n", " ")}`));
    },
  });
  try {
    const stopped = untilStopped();
    print(...setUp(sandbox, flags));
    await stopped;
  } finally {
    await sandbox.close();
  }
}

import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { openBridge } from "../../app/bridge-client.js";
import { serverUrl, setting } from "../../app/settings.js";
import { MAX_REQUEST_BYTES, TOO_LARGE } from "../../app/wire.js";
import { SetupError, UsageError } from "../../domain/result.js";
import { printable } from "../../domain/words.js";
import { example } from "../options.js";
import { print, readUpTo, warn } from "../terminal.js";

async function readStdin(): Promise<Buffer> {
  const bytes = await readUpTo(process.stdin, MAX_REQUEST_BYTES);
  if (bytes.length > MAX_REQUEST_BYTES) throw new UsageError(TOO_LARGE);
  return bytes;
}

function parseArguments(json: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(json));
  } catch (cause) {
    const remedy = `Quote them for the shell, like '{"channel": "#general"}'.`;
    throw new UsageError(`The arguments are not JSON. ${remedy}`, { cause });
  }
}

async function saveImage(bytes: Uint8Array, path: string | undefined): Promise<void> {
  if (path === undefined) return warn("The result holds an image. Call again with --save-image PATH to get it.");
  await writeFile(path, bytes, { flag: "wx", mode: 0o600 }).catch((cause: NodeJS.ErrnoException) => {
    throw new SetupError(`--save-image: ${path} cannot be created (${cause.code}). Name a new file.`, { cause });
  });
}

async function runCall(tool: string, json: string, flags: { saveImage?: string }): Promise<void> {
  const url = serverUrl(process.env);
  const key = setting(process.env, "READGATE_RUN_KEY");
  if (key === undefined) throw new UsageError("READGATE_RUN_KEY is not set. Set it to the key that open_run gave.");
  const args = parseArguments(json === "-" ? await readStdin() : Buffer.from(json));

  const outcome = await openBridge(url).call(key, tool, args);
  if (!outcome.ok) {
    warn(`${outcome.error.code}: ${outcome.error.message}`);
    process.exitCode = 1;
    return;
  }
  const { parts, images: [image] = [] } = outcome.value;
  // The server has removed controls from Slack's text, but READGATE_URL may lead to anything.
  print(parts.join("\n\n").replace(/[^\n\t]+/g, printable));
  if (image) await saveImage(image.bytes, flags.saveImage);
}

export function declare(command: Command): void {
  command
    .description("Call one tool of the server at READGATE_URL with READGATE_RUN_KEY, and print its text.")
    .argument("<tool>", "the tool's name")
    .argument("[json]", "its arguments as a JSON object, or - to read them from stdin", "{}")
    .option("--save-image <path>", "write the result's image, if it has one, to this new file")
    .addHelpText(
      "after",
      example(
        `readgate call slack_history '{"channel": "#general", "oldest": "7d"}'`,
        "readgate call slack_search - < arguments.json",
      ),
    )
    .action(runCall);
}

import type { Command } from "commander";
import type { CallFlags } from "../call.js";
import { example } from "../options.js";

export function addCall(program: Command): void {
  program
    .command("call")
    .summary("call one tool of a running server, and print its text")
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
    .action(async (tool: string, json: string, flags: CallFlags) =>
      (await import("../call.js")).runCall(tool, json, flags, process.env),
    );
}

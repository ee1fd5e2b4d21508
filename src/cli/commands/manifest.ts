import type { Command } from "commander";
import type { ManifestFlags } from "../manager/manifest.js";
import { example } from "../options.js";

export function addManifest(program: Command): void {
  program
    .command("manifest")
    .description("print the Slack app's manifest, and the link that creates the app from it")
    .option("--no-read-account", "leave out the user scopes that only a read account needs")
    .option("--public-url <url>", "add sign-in at this address (default: READGATE_PUBLIC_URL)")
    .option("--json", "print one JSON object, with manifest and link")
    .addHelpText(
      "after",
      example("readgate manifest", "readgate manifest --no-read-account --public-url https://readgate.example.com"),
    )
    .action(async (flags: ManifestFlags) => (await import("../manager/manifest.js")).runManifest(flags, process.env));
}

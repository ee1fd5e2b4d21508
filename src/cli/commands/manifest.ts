import type { Command } from "commander";
import { type ManifestChoice, manifestLink, slackManifest } from "../../admin/manifest.js";
import { publicUrlSetting } from "../../app/sign-in-settings.js";
import { SLACK_SCOPE_NEEDS } from "../../app/slack-scope-needs.js";
import { UsageError } from "../../domain/result.js";
import { PUBLIC_URL_FORM, publicOrigin } from "../../domain/sign-in.js";
import { example } from "../options.js";
import { jsonLine } from "../output.js";
import { print } from "../terminal.js";

const IF_EMPTY =
  'If the form opens empty, choose "From a manifest" at https://api.slack.com/apps and paste the JSON above. For an app that exists, paste it on its App Manifest page.';

function runManifest({ readAccount, publicUrl: given, json }: ManifestChoice & { json?: boolean }): void {
  const publicUrl = given === undefined ? publicUrlSetting(process.env) : publicOrigin(given);
  if (given !== undefined && !publicUrl) throw new UsageError(`--public-url: expected ${PUBLIC_URL_FORM}.`);
  const manifest = slackManifest(SLACK_SCOPE_NEEDS, { readAccount, publicUrl });
  const link = manifestLink(manifest);
  if (json) print(jsonLine({ manifest, link }));
  else print(JSON.stringify(manifest, null, 2), "", `Open the link below to create the app. ${IF_EMPTY}`, link);
}

export function declare(command: Command): void {
  command
    .option("--no-read-account", "leave out the user scopes that only a read account needs")
    .option("--public-url <url>", "add sign-in at this address (default: READGATE_PUBLIC_URL)")
    .option("--json", "print one JSON object, with manifest and link")
    .addHelpText(
      "after",
      example("readgate manifest", "readgate manifest --no-read-account --public-url https://readgate.example.com"),
    )
    .action(runManifest);
}

import { slackManifest } from "../manifest.js";
import { print } from "../terminal.js";
import { jsonLine } from "./output.js";

export interface ManifestFlags {
  readAccount: boolean;
  json?: boolean;
}

export function runManifest({ readAccount, json }: ManifestFlags): void {
  const whole = slackManifest();
  const manifest = readAccount ? whole : { ...whole, oauth_config: { scopes: { bot: whole.oauth_config.scopes.bot } } };
  const link = `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
  if (json) print(jsonLine({ manifest, link }));
  else print(JSON.stringify(manifest, null, 2), "", "Open this link to create the app from it:", link);
}

import { manifestLink, slackManifest } from "../../admin/manifest.js";
import { SCOPE_NEEDS } from "../../app/scope-needs.js";
import type { Env } from "../../app/settings.js";
import { publicUrlSetting } from "../../app/sign-in-settings.js";
import { UsageError } from "../../domain/result.js";
import { PUBLIC_URL_FORM, publicOrigin } from "../../domain/sign-in.js";
import { print } from "../terminal.js";
import { jsonLine } from "./output.js";

export interface ManifestFlags {
  readAccount: boolean;
  publicUrl?: string;
  json?: boolean;
}

const IF_EMPTY =
  'If the form opens empty, choose "From a manifest" at https://api.slack.com/apps and paste the JSON above. For an app that exists, paste it on its App Manifest page.';

export function runManifest({ readAccount, publicUrl: given, json }: ManifestFlags, env: Env): void {
  const publicUrl = given === undefined ? publicUrlSetting(env) : publicOrigin(given);
  if (given !== undefined && !publicUrl) throw new UsageError(`--public-url: expected ${PUBLIC_URL_FORM}.`);
  const manifest = slackManifest(SCOPE_NEEDS, { readAccount, publicUrl });
  const link = manifestLink(manifest);
  if (json) print(jsonLine({ manifest, link }));
  else print(JSON.stringify(manifest, null, 2), "", `Open the link below to create the app. ${IF_EMPTY}`, link);
}

import { manifestLink, slackManifest } from "../../admin/manifest.js";
import { SCOPE_NEEDS } from "../../app/scope-needs.js";
import { print } from "../terminal.js";
import { jsonLine } from "./output.js";

export interface ManifestFlags {
  readAccount: boolean;
  json?: boolean;
}

export function runManifest({ readAccount, json }: ManifestFlags): void {
  const manifest = slackManifest(SCOPE_NEEDS, { readAccount });
  const link = manifestLink(manifest);
  if (json) print(jsonLine({ manifest, link }));
  else print(JSON.stringify(manifest, null, 2), "", "Open this link to create the app from it:", link);
}

import type { ScopeNeeds } from "./installation.js";

export interface Manifest extends Record<string, object> {
  oauth_config: { scopes: { bot: string[]; user?: string[] } };
}

/** An internal Slack app with the scopes that the tools use. It subscribes to no events, and cannot write. */
export function slackManifest({ tools, account }: ScopeNeeds, { readAccount } = { readAccount: true }): Manifest {
  const bot = [...new Set(tools.flatMap(({ scopes }) => [...scopes.required, ...scopes.optional]))].sort();
  const user = [...account.required, ...account.optional].sort();
  return {
    display_information: { name: "readgate", description: "Governed, read-only access to Slack for agents." },
    features: { bot_user: { display_name: "readgate", always_online: false } },
    oauth_config: { scopes: { bot, ...(readAccount && { user }) } },
    settings: { org_deploy_enabled: false, socket_mode_enabled: false, token_rotation_enabled: false },
  };
}

/** The page at Slack that creates an app from the manifest. */
export const manifestLink = (manifest: Manifest): string =>
  `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;

import { SEARCH_SCOPES, SLACK_CALLBACK_PATH } from "../domain/sign-in.js";
import type { SlackScopeNeeds } from "./slack-scopes.js";

export interface Manifest extends Record<string, object> {
  oauth_config: { redirect_urls?: string[]; scopes: { bot: string[]; user?: string[] } };
}

export interface ManifestChoice {
  readAccount: boolean;
  /** Where people sign in: an origin, as `publicOrigin` gives it. Without it, the app has no sign-in. */
  publicUrl?: string;
}

/** An internal Slack app with the scopes that the tools use. It subscribes to no events, and cannot write. */
export function slackManifest(
  { tools, account }: SlackScopeNeeds,
  { readAccount, publicUrl }: ManifestChoice = { readAccount: true },
): Manifest {
  const bot = [...new Set(tools.flatMap(({ scopes }) => [...scopes.required, ...scopes.optional]))].sort();
  const user = [
    ...(readAccount ? [...account.required, ...account.optional] : []),
    ...(publicUrl ? SEARCH_SCOPES : []),
  ];
  return {
    display_information: { name: "readgate", description: "Governed, read-only access to Slack for agents." },
    features: { bot_user: { display_name: "readgate", always_online: false } },
    oauth_config: {
      ...(publicUrl && { redirect_urls: [publicUrl + SLACK_CALLBACK_PATH] }),
      scopes: { bot, ...(user.length > 0 && { user: [...new Set(user)].sort() }) },
    },
    settings: { org_deploy_enabled: false, socket_mode_enabled: false, token_rotation_enabled: false },
  };
}

/** The page at Slack that creates an app from the manifest. */
export const manifestLink = (manifest: Manifest): string =>
  `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;

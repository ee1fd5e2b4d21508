import { TOOLS } from "../catalog/catalog.js";
import { ACCOUNT_OPTIONAL_SCOPES, ACCOUNT_REQUIRED_SCOPES } from "../slack/scopes.js";

interface Manifest extends Record<string, object> {
  oauth_config: { scopes: { bot: string[]; user: string[] } };
}

/** An internal Slack app with the scopes that the tools use. It subscribes to no events, and cannot write. */
export function slackManifest(): Manifest {
  const bot = new Set(TOOLS.flatMap(({ scopes }) => [...scopes.required, ...scopes.optional]));
  return {
    display_information: { name: "readgate", description: "Governed, read-only access to Slack for agents." },
    features: { bot_user: { display_name: "readgate", always_online: false } },
    oauth_config: {
      scopes: { bot: [...bot].sort(), user: [...ACCOUNT_REQUIRED_SCOPES, ...ACCOUNT_OPTIONAL_SCOPES].sort() },
    },
    settings: { org_deploy_enabled: false, socket_mode_enabled: false, token_rotation_enabled: false },
  };
}

import type { SlackScopeNeeds } from "../admin/slack-scopes.js";
import { TOOLS } from "../catalog/all-tools.js";
import {
  ACCOUNT_OPTIONAL_SCOPES,
  ACCOUNT_REQUIRED_SCOPES,
  BOT_REQUIRED_SCOPES,
  SCOPE_PURPOSES,
} from "../slack/scopes.js";

export const SLACK_SCOPE_NEEDS: SlackScopeNeeds = {
  tools: TOOLS,
  bot: BOT_REQUIRED_SCOPES,
  account: { required: ACCOUNT_REQUIRED_SCOPES, optional: ACCOUNT_OPTIONAL_SCOPES },
  purposes: {
    "channels:read": "see public channels",
    "channels:history": "read public channels",
    "users:read": "tell who is asking",
    ...SCOPE_PURPOSES,
  },
};

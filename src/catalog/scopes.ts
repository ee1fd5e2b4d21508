import type { SlackScopes } from "./tool.js";

export const NO_SCOPES: SlackScopes = { required: [], optional: [] };

/** For the policy's facts: who is asking, and what a conversation is. */
export const FACT_SCOPES: SlackScopes = {
  required: ["channels:read", "users:read"],
  optional: ["groups:read", "im:read", "mpim:read"],
};

export const extend = (base: SlackScopes, { required = [], optional = [] }: Partial<SlackScopes>): SlackScopes => ({
  required: [...base.required, ...required],
  optional: [...base.optional, ...optional],
});

export const MESSAGE_SCOPES = extend(FACT_SCOPES, {
  required: ["channels:history"],
  optional: ["groups:history", "im:history", "mpim:history", "usergroups:read"],
});

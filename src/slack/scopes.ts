/** Without these the bot can neither tell who is asking nor read a public channel. */
export const BOT_REQUIRED_SCOPES = ["channels:read", "channels:history", "users:read"] as const;

/** Each optional Slack scope, with what is lost without it. */
export const SCOPE_PURPOSES = {
  "groups:read": "see private channels",
  "groups:history": "read private channels",
  "im:read": "answer in a DM with the bot",
  "im:history": "read a DM with the bot",
  "mpim:read": "see group DMs",
  "mpim:history": "read group DMs",
  "files:read": "read files",
  "canvases:read": "read canvases",
  "lists:read": "read lists",
  "pins:read": "read pins",
  "bookmarks:read": "read bookmarks",
  "emoji:read": "list custom emoji",
  "usergroups:read": "name mentioned user groups",
  "search:read.public": "search every public channel through Slack's index",
} as const;

type OptionalSlackScope = keyof typeof SCOPE_PURPOSES;

export const BOT_OPTIONAL_SCOPES = Object.keys(SCOPE_PURPOSES) as readonly OptionalSlackScope[];

export const ACCOUNT_REQUIRED_SCOPES = ["channels:read", "channels:history"] as const;

/** The account reads channels and what is posted in them. People, emoji and DMs are the bot's. */
export const ACCOUNT_OPTIONAL_SCOPES: readonly OptionalSlackScope[] = [
  "groups:read",
  "groups:history",
  "files:read",
  "canvases:read",
  "lists:read",
  "pins:read",
  "bookmarks:read",
  "search:read.public",
];

/**
 * Every Slack scope that the account's token may hold. It is wider than what is used, because Slack never takes one
 * back from a token, and adds `identify` unasked.
 */
export const ACCOUNT_ALLOWED_SCOPES: readonly string[] = [
  ...BOT_REQUIRED_SCOPES,
  ...BOT_OPTIONAL_SCOPES,
  "identify",
  // An app with sign-in has this user scope, so whoever installs the app gets it too.
  "search:read.private",
  "reactions:read",
  "team:read",
];

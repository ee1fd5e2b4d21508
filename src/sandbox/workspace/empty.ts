import type { Team } from "./directory.js";
import { Workspace } from "./workspace.js";

export const BOT = "U0BOT";
export const ACCOUNT = "U0READER";
export const BOT_TOKEN = "xoxb-sandbox-bot";
export const ACCOUNT_TOKEN = "xoxp-sandbox-account";

/** Give it as a team's `enterprise` to put the workspace on Enterprise Grid. */
export const GRID = { id: "E0ACME", name: "Acme Group", url: "https://acme.enterprise.slack.com/" };
export const BETA = { id: "T0BETA", name: "Beta", url: "https://beta.slack.com/" };

export const BOT_SCOPES: readonly string[] = [
  "channels:read",
  "channels:history",
  "groups:read",
  "groups:history",
  "users:read",
  "files:read",
  "canvases:read",
  "lists:read",
  "pins:read",
  "bookmarks:read",
  "emoji:read",
  "usergroups:read",
  "search:read.public",
  "im:read",
  "im:history",
  "mpim:read",
  "mpim:history",
];
export const ACCOUNT_SCOPES: readonly string[] = ["identify", ...BOT_SCOPES];

/** A workspace with nothing but the bot, the read account and their tokens. */
export function emptyWorkspace(team: Partial<Team> = {}): Workspace {
  const workspace = new Workspace({ id: "T0ACME", name: "Acme", url: "https://acme.slack.com/", ...team });
  workspace.addUser({ id: BOT, name: "Agent", kind: "bot" });
  workspace.addUser({ id: ACCOUNT, name: "Reader" });
  workspace.addToken({ token: BOT_TOKEN, user: BOT, scopes: [...BOT_SCOPES] });
  workspace.addToken({ token: ACCOUNT_TOKEN, user: ACCOUNT, scopes: [...ACCOUNT_SCOPES] });
  return workspace;
}

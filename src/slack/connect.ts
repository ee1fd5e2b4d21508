import type { Workspace } from "../domain/platform.js";
import { type Client, type ClientOptions, openClient } from "./client.js";
import { checkAccount, checkBot, type Identity, type NamedToken } from "./credentials.js";
import type { Session } from "./session.js";
import { openWorkspace, type WorkspaceOptions } from "./workspace.js";

export interface SlackOptions extends ClientOptions, WorkspaceOptions {
  botToken: string;
  account?: NamedToken;
  /** Further hosts of this workspace, on Enterprise Grid. */
  linkHosts: string[];
}

export interface SlackConnection {
  workspace: Workspace;
  team: { id: string; name: string; url: string };
  bot: Identity;
  account?: Identity;
  /** One line each, for the log and `doctor`. */
  warnings: string[];
  close(): void;
}

async function connectOver(client: Client, options: SlackOptions): Promise<SlackConnection> {
  const { botToken } = options;
  const { team: checkedTeam, warnings, ...bot } = await checkBot(client, botToken);
  const { enterpriseId, ...team } = checkedTeam;
  client.sharePauses(team.id);

  const session: Session = {
    site: { url: team.url, teamId: team.id, enterpriseId, linkHosts: options.linkHosts },
    bot: { credential: "bot", api: client.as(botToken), token: botToken, scopes: bot.scopes },
  };
  let account: Identity | undefined;
  if (options.account) {
    const { token } = options.account;
    const checked = await checkAccount(client, options.account, { token: botToken, team });
    account = { userId: checked.userId, scopes: checked.scopes };
    warnings.push(...checked.warnings);
    session.account = { credential: "account", api: client.as(token), token, scopes: checked.scopes };
  }
  const workspace = openWorkspace(session, options);
  return { workspace, team, bot, ...(account && { account }), warnings, close: client.close };
}

/** Checks the credentials, and lists no directory. Throws a `SetupError` when one of them is unfit. */
export async function connectSlack(options: SlackOptions): Promise<SlackConnection> {
  const client = openClient(options);
  try {
    return await connectOver(client, options);
  } catch (error) {
    client.close();
    throw error;
  }
}

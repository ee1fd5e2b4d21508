import type { Credential } from "../domain/facts.js";
import type { Workspace } from "../domain/platform.js";
import type { Observations } from "../domain/probe.js";
import type { Fetched } from "../domain/result.js";
import { type Client, type ClientOptions, openClient } from "./client.js";
import { checkAccount, checkBot, type Identity, type NamedToken } from "./credentials.js";
import { type Login, loginsOf, type Session } from "./session.js";
import { Token } from "./token.js";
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
  /** Those whose token Slack rejected when it was last used. */
  deadCredentials(): Credential[];
  /** Tries what is assumed of Slack, on a channel given by id or name. */
  probe(channel: string): Promise<Fetched<Observations>>;
  /** Resolves once the last counts of calls are in the store. */
  close(): Promise<void>;
}

async function connectOver(client: Client, options: SlackOptions): Promise<SlackConnection> {
  const { botToken } = options;
  const { team: checkedTeam, warnings, ...bot } = await checkBot(client, botToken);
  const { enterpriseId, ...team } = checkedTeam;
  client.serve(team.id);

  function loginFor(credential: Credential, value: string, { userId, scopes }: Identity): Login {
    const token = new Token(value, {
      changed: (dead) => options.observer.credential?.({ workspace: team.id, credential, dead }),
    });
    return { credential, userId, scopes: [...scopes], token, api: client.as(token) };
  }

  const session: Session = {
    site: { url: team.url, teamId: team.id, enterpriseId, linkHosts: options.linkHosts },
    bot: loginFor("bot", botToken, bot),
  };
  let account: Identity | undefined;
  if (options.account) {
    const checked = await checkAccount(client, options.account, { token: botToken, team });
    account = { userId: checked.userId, scopes: checked.scopes };
    warnings.push(...checked.warnings);
    session.account = loginFor("account", options.account.token, account);
  }
  return {
    workspace: openWorkspace(client, session, options),
    team,
    bot,
    ...(account && { account }),
    warnings,
    deadCredentials: () => loginsOf(session).flatMap(({ credential, token }) => (token.dead ? [credential] : [])),
    probe: async (channel) => (await import("./probe/probe.js")).probe(session, options.apiUrl, channel),
    close: client.close,
  };
}

/** Checks the credentials, and lists no directory. Throws a `SetupError` when one of them is unfit. */
export async function connectSlack(options: SlackOptions): Promise<SlackConnection> {
  const client = openClient(options);
  try {
    return await connectOver(client, options);
  } catch (error) {
    await client.close();
    throw error;
  }
}

import * as z from "zod";
import type { AccountStore } from "../domain/accounts.js";
import type { Credential } from "../domain/facts.js";
import type { Workspace } from "../domain/platform.js";
import type { Observations } from "../domain/probe.js";
import { type Fetched, SetupError } from "../domain/result.js";
import { type Client, type ClientOptions, NO_WAITING, openClient } from "./client.js";
import { type BotSettings, botTokenOf, checkAccount, checkBot, type Identity } from "./credentials.js";
import { Guests } from "./guests/guests.js";
import { type Login, loginsOf, type Session } from "./session.js";
import { Token } from "./token.js";
import { currentToken, type NamedToken } from "./token-source.js";
import { openWorkspace, type WorkspaceOptions } from "./workspace.js";

export interface SlackOptions extends ClientOptions, WorkspaceOptions, BotSettings {
  account?: NamedToken;
  /** Without it, every member of a destination is looked up afresh. */
  accounts?: AccountStore;
  /** Further hosts of this workspace, on Enterprise Grid. */
  linkHosts: string[];
}

export interface SlackConnection {
  workspace: Workspace;
  team: { id: string; name: string; url: string };
  /** On Enterprise Grid. */
  enterpriseId?: string;
  bot: Identity;
  account?: Identity;
  /** One line each, for the log and `doctor`. */
  warnings: string[];
  /** The credentials whose token Slack rejected when it was last used. */
  deadCredentials(): Credential[];
  /** Tries each rejected token again, which also picks up a token that has been replaced. */
  retryDeadTokens(): Promise<unknown>;
  /** Tries what is assumed of Slack, on a channel given by id or name. */
  probe(channel: string): Promise<Fetched<Observations>>;
  /** Resolves once the last counts of calls are in the store. */
  close(): Promise<void>;
}

/** For a connection that has no store, such as that of `doctor`. */
const NO_ACCOUNTS: AccountStore = {
  guestFlags: async () => new Map(),
  saveAccounts: async () => {},
  dropAccounts: async () => {},
  accountListing: async () => undefined,
  swapAccountListing: async () => true,
};

/** Checks a token as at start-up. A `SetupError` says why it is unfit. */
type Check = (token: string) => Promise<Identity>;

async function connectOver(client: Client, options: SlackOptions): Promise<SlackConnection> {
  const { observer, linkHosts } = options;
  const botToken = await currentToken(botTokenOf(options));
  const { team: checkedTeam, warnings, ...bot } = await checkBot(client, options, botToken);
  const { enterpriseId, ...team } = checkedTeam;
  client.serve(team.id);

  function loginFor(
    credential: Credential,
    named: NamedToken,
    first: Identity & { token: string },
    check: Check,
  ): Login {
    const { userId, scopes } = first;
    async function replacement(rejected: string): Promise<string | undefined> {
      const value = await currentToken(named);
      if (value === rejected) return undefined;
      if ((await check(value)).userId === userId) return value;
      throw new SetupError(`${named.variable} now belongs to someone else. Restart readgate to use it.`);
    }
    const token: Token = new Token(
      first.token,
      {
        replacement: (rejected) =>
          replacement(rejected).catch((cause) => {
            if (!token.dead) observer.error(`replacing ${named.variable}`, cause);
            return undefined;
          }),
        changed: (dead) => observer.credential?.({ workspace: team.id, credential, dead }),
      },
      credential === "bot" ? undefined : credential,
    );
    return { credential, userId, scopes: [...scopes], token, api: client.as(token) };
  }

  const session: Session = {
    site: { url: team.url, teamId: team.id, enterpriseId, linkHosts },
    bot: loginFor("bot", botTokenOf(options), { ...bot, token: botToken }, (token) =>
      checkBot(client, { ...options, teamId: team.id }, token),
    ),
  };
  let account: Identity | undefined;
  if (options.account) {
    const named = options.account;
    const check = (token: string) =>
      checkAccount(client, named, { token: session.bot.token, team: checkedTeam }, token);
    const token = await currentToken(named);
    const checked = await check(token);
    account = { userId: checked.userId, scopes: checked.scopes };
    warnings.push(...checked.warnings);
    session.account = loginFor("account", named, { ...account, token }, check);
  }
  const background = client.as(session.bot.token, { ...NO_WAITING, priority: "background", optional: true });
  const guests = new Guests(background, session.site, {
    store: options.accounts ?? NO_ACCOUNTS,
    observer,
    now: options.now,
  });
  return {
    workspace: openWorkspace(client, session, guests, options),
    team,
    enterpriseId,
    bot,
    ...(account && { account }),
    warnings,
    deadCredentials: () => loginsOf(session).flatMap(({ credential, token }) => (token.dead ? [credential] : [])),
    retryDeadTokens: () =>
      Promise.all(loginsOf(session).map(({ token, api }) => token.dead && api.call("auth.test", {}, z.object({})))),
    probe: async (channel) =>
      (await import("./probe/probe.js")).probe(session, { apiUrl: options.apiUrl, http: client.http }, channel),
    close: async () => void (await Promise.all([guests.lister.close(), client.close()])),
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

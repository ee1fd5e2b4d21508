import * as z from "zod";
import type { AccountStore } from "../domain/accounts.js";
import type { Credential } from "../domain/facts.js";
import type { Workspace } from "../domain/platform.js";
import type { Observations } from "../domain/probe.js";
import { type Fetched, SetupError } from "../domain/result.js";
import { type Client, type ClientOptions, NO_WAITING, openClient } from "./client.js";
import {
  type BotSettings,
  botTokenOf,
  type CheckedBot,
  type CheckedToken,
  checkAccount,
  checkBot,
} from "./credentials.js";
import { Guests } from "./guests/guests.js";
import { type Login, loginsOf, type Session } from "./session.js";
import { Token } from "./token.js";
import { currentToken, type NamedToken } from "./token-source.js";
import { openWorkspace, type WorkspaceOptions } from "./workspace.js";

export interface SlackOptions extends ClientOptions, WorkspaceOptions, BotSettings {
  account?: NamedToken;
  /** Without it, every member of a destination is looked up afresh. */
  accounts?: AccountStore;
  linkHosts: string[];
}

type Identity = Pick<CheckedToken, "userId" | "scopes">;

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

async function connectOver(client: Client, options: SlackOptions): Promise<SlackConnection> {
  const { observer, linkHosts, account: accountToken, accounts: store = NO_ACCOUNTS, now } = options;

  /** `check` throws a `SetupError` for an unfit token. It is also given each token that later replaces the first. */
  async function logIn<Checked extends CheckedToken>(
    credential: Credential,
    named: NamedToken,
    check: (token: string, first?: Checked) => Promise<Checked>,
  ): Promise<Checked & { login: Login }> {
    const value = await currentToken(named);
    const first = await check(value);
    async function replacement(rejected: string): Promise<string | undefined> {
      try {
        const next = await currentToken(named);
        if (next === rejected || (await check(next, first)).userId === first.userId) return next;
        throw new SetupError(`${named.variable} now belongs to someone else. Restart readgate to use it.`);
      } catch (cause) {
        if (!token.dead) observer.error(`replacing ${named.variable}`, cause);
        return undefined;
      }
    }
    const changed = (dead: boolean): void => observer.credential?.({ workspace: team.id, credential, dead });
    const token = new Token(value, { replacement, changed }, credential === "bot" ? undefined : credential);
    return {
      ...first,
      login: { credential, userId: first.userId, scopes: [...first.scopes], token, api: client.as(token) },
    };
  }

  const bot = await logIn<CheckedBot>("bot", botTokenOf(options), (token, first) =>
    checkBot(client, { ...options, teamId: first?.team.id ?? options.teamId }, token),
  );
  const { enterpriseId, ...team } = bot.team;
  client.serve(team.id);
  const ofBot = { token: bot.login.token, team: bot.team };
  const account =
    accountToken && (await logIn("account", accountToken, (token) => checkAccount(client, accountToken, ofBot, token)));
  const site = { url: team.url, teamId: team.id, enterpriseId, linkHosts };
  const session: Session = { site, bot: bot.login, account: account?.login };
  const background = client.as(session.bot.token, { ...NO_WAITING, priority: "background", optional: true });
  const guests = new Guests(background, site, { store, observer, now });
  return {
    workspace: openWorkspace(client, session, guests, options),
    team,
    enterpriseId,
    bot: { userId: bot.userId, scopes: bot.scopes },
    account: account && { userId: account.userId, scopes: account.scopes },
    warnings: [...bot.warnings, ...(account?.warnings ?? [])],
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
  return connectOver(client, options).catch(async (error) => {
    await client.close();
    throw error;
  });
}

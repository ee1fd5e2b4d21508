import * as z from "zod";
import { type Fault, isTransient, SetupError } from "../domain/result.js";
import type { Client } from "./client.js";
import { EXPIRED_TOKEN, INVALID_TOKEN, REVOKED_TOKEN } from "./error-codes.js";
import { lookUpPerson } from "./people.js";
import { ACCOUNT_ALLOWED_SCOPES, ACCOUNT_REQUIRED_SCOPES, BOT_REQUIRED_SCOPES } from "./scopes.js";
import { isRejection, type Token } from "./token.js";
import { currentToken, type NamedToken, type TokenSource } from "./token-source.js";

const TOKEN = /^[\x21-\x7e]{1,2000}$/;
const SCOPE = /^[\w.:-]{1,80}$/;
const SETTINGS = "your app's OAuth & Permissions page";
const COPY_BOT_TOKEN = `Copy the Bot User OAuth Token (xoxb-) from ${SETTINGS}.`;
const COPY_USER_TOKEN = `Install the app as the read account, and copy the User OAuth Token (xoxp-) from ${SETTINGS}.`;

export interface BotSettings {
  botToken: TokenSource;
  /** What the names of this workspace's variables begin with, such as `BETA_`. */
  prefix?: string;
  /** The workspace to serve. An organisation's token needs it. */
  teamId?: string;
  linkHosts?: string[];
}

export const botTokenOf = ({ prefix = "", botToken }: BotSettings): NamedToken => ({
  variable: `${prefix}SLACK_BOT_TOKEN`,
  token: botToken,
});

export interface Team {
  id: string;
  name: string;
  url: string;
  enterpriseId?: string;
}

export interface Identity {
  userId: string;
  scopes: string[];
}

export interface CheckedAccount extends Identity {
  warnings: string[];
}

export interface CheckedBot extends CheckedAccount {
  team: Team;
}

const Text = z.string().optional().catch(undefined);
const AuthAnswer = z.object({
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .catch(undefined),
  team: Text,
  team_id: Text,
  enterprise_id: Text,
  user_id: Text,
  bot_id: Text,
  is_enterprise_install: z.boolean().catch(false),
  expires_in: z.number().optional().catch(undefined),
  response_metadata: z.object({ scopes: z.array(z.string()).optional() }),
});
type AuthAnswer = z.infer<typeof AuthAnswer>;

const rotates = (token: string): boolean => token.startsWith("xoxe.");

function unanswered(client: Client, variable: string, fault: Fault): SetupError {
  const start = `${variable} could not be checked:`;
  if (fault.kind === "rate_limited") {
    return new SetupError(`${start} Slack is rate-limiting this app. Try again in ${fault.retryAfterSeconds} s.`);
  }
  if (fault.kind === "final") return new SetupError(`${start} ${fault.reason}`);
  const silent = fault.kind === "unavailable" && (fault.cause === "network" || fault.cause === "timeout");
  const cause = silent ? `Slack is unreachable at ${client.origin}` : `${client.origin} gave no usable answer`;
  const remedy = fault.advice ?? "Check the network, HTTPS_PROXY and READGATE_SLACK_API_URL, then try again.";
  return new SetupError(`${start} ${cause}. ${remedy}`);
}

async function authenticate(client: Client, variable: string, token: string, remedy: string): Promise<AuthAnswer> {
  if (!TOKEN.test(token)) {
    throw new SetupError(`${variable} is empty, or holds spaces or other characters that no token has. ${remedy}`);
  }
  const answer = await client.as(token).call("auth.test", {}, AuthAnswer);
  if (answer.ok) return answer.value;
  const { error } = answer;
  if (isTransient(error) && !isRejection(answer)) throw unanswered(client, variable, error);
  const why = error.advice ?? ("reason" in error ? error.reason : INVALID_TOKEN);
  const rejected = (advice: string): SetupError => new SetupError(`Slack rejected ${variable}. ${advice}`);
  if ([INVALID_TOKEN, REVOKED_TOKEN].includes(why) && rotates(token)) throw rejected(EXPIRED_TOKEN);
  throw rejected(why === INVALID_TOKEN || !error.advice ? `${why} ${remedy}` : why);
}

function rotationWarnings({ variable, token }: NamedToken, auth: AuthAnswer): string[] {
  if (typeof token !== "string" || (!rotates(token) && auth.expires_in === undefined)) return [];
  return [
    `${variable} is a rotating token: it expires 12 hours after it was issued, and readgate does not renew it. Keep a fresh one in the file that ${variable}_FILE names, or use an app without token rotation.`,
  ];
}

const scopesOf = (auth: AuthAnswer): string[] => auth.response_metadata.scopes?.filter(Boolean) ?? [];

const lacking = (required: readonly string[], held: string[]): string =>
  required.filter((scope) => !held.includes(scope)).join(", ");

const isOrganisations = (auth: AuthAnswer): boolean => auth.is_enterprise_install || !auth.team_id?.startsWith("T");

/** The id of the workspace that the token serves. */
async function checkTeam(client: Client, bot: BotSettings, token: string, auth: AuthAnswer): Promise<string> {
  const { teamId, prefix = "" } = bot;
  const { variable } = botTokenOf(bot);
  if (auth.team_id?.startsWith("T") && (teamId ?? auth.team_id) === auth.team_id) return auth.team_id;
  if (!isOrganisations(auth)) {
    throw new SetupError(
      `${variable} belongs to another workspace than ${teamId}. Correct it, or ${prefix}READGATE_TEAM_ID.`,
    );
  }
  if (!teamId) {
    throw new SetupError(
      `${variable} comes from an organisation-wide install, and names no workspace. Set ${prefix}READGATE_TEAM_ID to the id (T…) of the workspace to serve.`,
    );
  }
  const listed = await client.as(token).call("users.conversations", { team_id: teamId, limit: 1 }, z.unknown());
  if (listed.ok || listed.error.kind === "missing_scope") return teamId;
  if (isTransient(listed.error)) throw unanswered(client, variable, listed.error);
  throw new SetupError(
    `${variable} has no access to ${teamId}. Correct ${prefix}READGATE_TEAM_ID, or have an admin of the organisation add the app to that workspace.`,
  );
}

/**
 * Checks `given`, or else the token that the settings supply. Throws a `SetupError`. A token that is short of scopes
 * passes with a warning, so that `doctor` can list them.
 */
export async function checkBot(client: Client, bot: BotSettings, given?: string): Promise<CheckedBot> {
  const named = botTokenOf(bot);
  const { variable } = named;
  const token = given ?? (await currentToken(named));
  const auth = await authenticate(client, variable, token, COPY_BOT_TOKEN);
  if (!auth.bot_id || !auth.user_id) throw new SetupError(`${variable} is not a bot's token. ${COPY_BOT_TOKEN}`);
  const id = await checkTeam(client, bot, token, auth);
  if (!auth.url) throw unanswered(client, variable, { kind: "unavailable", cause: "malformed" });

  const scopes = scopesOf(auth);
  const warnings = rotationWarnings(named, auth);
  const missing = lacking(BOT_REQUIRED_SCOPES, scopes);
  if (!auth.response_metadata.scopes) {
    warnings.push(`Slack did not list the scopes of ${variable}. A proxy may drop the x-oauth-scopes header.`);
  } else if (missing) {
    warnings.push(`${variable} lacks ${missing}. Add to Bot Token Scopes on ${SETTINGS}, and reinstall the app.`);
  }
  if (id !== auth.team_id && !bot.linkHosts?.length) {
    warnings.push(
      `${variable} is an organisation's token, so Slack does not name the workspace's own host. Add it to ${bot.prefix ?? ""}READGATE_LINK_HOSTS, or links to it are not recognised.`,
    );
  }
  const enterpriseId = auth.enterprise_id ?? (id === auth.team_id ? undefined : auth.team_id);
  const team = { id, name: auth.team ?? id, url: auth.url, ...(enterpriseId && { enterpriseId }) };
  return { team, userId: auth.user_id, scopes, warnings };
}

function checkAccountScopes(variable: string, auth: AuthAnswer): string[] {
  if (!auth.response_metadata.scopes) {
    throw new SetupError(
      `Slack did not list the scopes of ${variable}, so it cannot be shown to be read-only. Let the x-oauth-scopes header through any proxy.`,
    );
  }
  const scopes = scopesOf(auth);
  const excess = scopes.filter((scope) => !ACCOUNT_ALLOWED_SCOPES.includes(scope));
  if (excess.length > 0) {
    const names = excess.map((scope) => (SCOPE.test(scope) ? scope : "an unknown scope")).join(", ");
    throw new SetupError(
      `${variable} holds ${names}, outside the read allowlist. Slack never takes a scope from a token: revoke it, remove the scope from User Token Scopes on ${SETTINGS}, and install again.`,
    );
  }
  const missing = lacking(ACCOUNT_REQUIRED_SCOPES, scopes);
  if (missing) {
    throw new SetupError(
      `${variable} lacks ${missing}. Add to User Token Scopes on ${SETTINGS}, and reinstall the app.`,
    );
  }
  return scopes;
}

async function authenticateUser(
  client: Client,
  variable: string,
  token: string,
): Promise<AuthAnswer & { user_id: string }> {
  const auth = await authenticate(client, variable, token, COPY_USER_TOKEN);
  if (auth.bot_id || !auth.user_id) {
    throw new SetupError(`${variable} is a bot's or an app's token, not a user's. ${COPY_USER_TOKEN}`);
  }
  return { ...auth, user_id: auth.user_id };
}

/** As much of `checkAccount` as can be done while the bot's token is unfit. */
export async function checkAccountAlone(client: Client, account: NamedToken): Promise<void> {
  checkAccountScopes(account.variable, await authenticateUser(client, account.variable, await currentToken(account)));
}

/** Throws a `SetupError`, unless the token is a full user's of the bot's workspace and can only read. */
export async function checkAccount(
  client: Client,
  account: NamedToken,
  bot: { token: string | Token; team: Team },
  given?: string,
): Promise<CheckedAccount> {
  const { variable } = account;
  const token = given ?? (await currentToken(account));
  const auth = await authenticateUser(client, variable, token);
  // An organisation's token names no workspace. That its owner is a member of this one is checked below.
  const isOfOrganisation = isOrganisations(auth) && auth.enterprise_id && auth.enterprise_id === bot.team.enterpriseId;
  if (auth.team_id !== bot.team.id && !isOfOrganisation) {
    throw new SetupError(`${variable} belongs to another workspace than the bot's token. ${COPY_USER_TOKEN}`);
  }
  const scopes = checkAccountScopes(variable, auth);

  const asker = client.as(scopes.includes("users:read") ? token : bot.token);
  const person = await lookUpPerson(asker, { teamId: bot.team.id }, auth.user_id);
  if (!person.ok && person.error.kind === "missing_scope") {
    throw new SetupError(
      `${variable} could not be checked: the bot's token lacks users:read. Add it to Bot Token Scopes on ${SETTINGS}, and reinstall the app.`,
    );
  }
  if (!person.ok) throw unanswered(client, variable, person.error);
  if (person.value.standing !== "member") {
    const owner = person.value.label === "guest" ? "a guest's token" : "not an active, full member's token";
    throw new SetupError(`${variable} is ${owner}. Use an account that is a full member of this workspace.`);
  }
  return { userId: auth.user_id, scopes, warnings: rotationWarnings(account, auth) };
}

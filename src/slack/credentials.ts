import * as z from "zod";
import type { Credential } from "../domain/facts.js";
import { type Fault, isTransient, SetupError } from "../domain/result.js";
import type { Client } from "./client.js";
import { EXPIRED_TOKEN, INVALID_TOKEN, REVOKED_TOKEN } from "./error-codes.js";
import { lookUpPerson } from "./people.js";
import { ACCOUNT_ALLOWED_SCOPES, ACCOUNT_REQUIRED_SCOPES, BOT_REQUIRED_SCOPES } from "./scopes.js";
import { isRejection, type Token } from "./token.js";
import { currentToken, type NamedToken, type TokenSource } from "./token-source.js";

const TOKEN = /^[\x21-\x7e]{1,2000}$/;
const SLACK_SCOPE = /^[\w.:-]{1,80}$/;
const SETTINGS = "your app's OAuth & Permissions page";
const COPY_TOKEN = {
  bot: `Copy the Bot User OAuth Token (xoxb-) from ${SETTINGS}.`,
  account: `Install the app as the read account, and copy the User OAuth Token (xoxp-) from ${SETTINGS}.`,
};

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

export interface CheckedToken {
  userId: string;
  scopes: string[];
  warnings: string[];
}

export interface CheckedBot extends CheckedToken {
  team: { id: string; name: string; url: string; enterpriseId?: string };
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

/** A token that Slack accepts, with Slack's answer about it. */
type Accepted = z.infer<typeof AuthAnswer> & { token: string; checked: CheckedToken };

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

/** Throws a `SetupError` unless Slack accepts the token, and it is of the right kind for `credential`. */
async function authenticate(
  client: Client,
  credential: Credential,
  named: NamedToken,
  given?: string,
): Promise<Accepted> {
  const { variable } = named;
  const token = given ?? (await currentToken(named));
  const remedy = COPY_TOKEN[credential];
  if (!TOKEN.test(token)) {
    throw new SetupError(`${variable} is empty, or holds spaces or other characters that no token has. ${remedy}`);
  }
  const rotates = token.startsWith("xoxe.");
  const answer = await client.as(token).call("auth.test", {}, AuthAnswer);
  if (!answer.ok) {
    const { error } = answer;
    if (isTransient(error) && !isRejection(answer)) throw unanswered(client, variable, error);
    const why = error.advice ?? ("reason" in error ? error.reason : INVALID_TOKEN);
    const advice = why === INVALID_TOKEN || !error.advice ? `${why} ${remedy}` : why;
    const hasExpired = rotates && [INVALID_TOKEN, REVOKED_TOKEN].includes(why);
    throw new SetupError(`Slack rejected ${variable}. ${hasExpired ? EXPIRED_TOKEN : advice}`);
  }
  const { user_id: userId, bot_id, expires_in, response_metadata } = answer.value;
  if (!userId || Boolean(bot_id) !== (credential === "bot")) {
    const what = credential === "bot" ? "not a bot's token" : "a bot's or an app's token, not a user's";
    throw new SetupError(`${variable} is ${what}. ${remedy}`);
  }
  const warnings: string[] = [];
  if (typeof named.token === "string" && (rotates || expires_in !== undefined)) {
    warnings.push(
      `${variable} is a rotating token: it expires 12 hours after it was issued, and readgate does not renew it. Keep a fresh one in the file that ${variable}_FILE names, or use an app without token rotation.`,
    );
  }
  return {
    ...answer.value,
    token,
    checked: { userId, scopes: response_metadata.scopes?.filter(Boolean) ?? [], warnings },
  };
}

const lacking = (required: readonly string[], held: string[]): string =>
  required.filter((scope) => !held.includes(scope)).join(", ");

const isOrganisations = (auth: Accepted): boolean => auth.is_enterprise_install || !auth.team_id?.startsWith("T");

/** The id of the workspace that the token serves. */
async function checkTeam(client: Client, bot: BotSettings, auth: Accepted): Promise<string> {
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
  const listed = await client.as(auth.token).call("users.conversations", { team_id: teamId, limit: 1 }, z.unknown());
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
  const auth = await authenticate(client, "bot", named, given);
  const id = await checkTeam(client, bot, auth);
  if (!auth.url) throw unanswered(client, variable, { kind: "unavailable", cause: "malformed" });

  const { scopes, warnings } = auth.checked;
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
  return { ...auth.checked, team };
}

function checkAccountScopes(variable: string, auth: Accepted): void {
  if (!auth.response_metadata.scopes) {
    throw new SetupError(
      `Slack did not list the scopes of ${variable}, so it cannot be shown to be read-only. Let the x-oauth-scopes header through any proxy.`,
    );
  }
  const { scopes } = auth.checked;
  const excess = scopes.filter((scope) => !ACCOUNT_ALLOWED_SCOPES.includes(scope));
  if (excess.length > 0) {
    const names = excess.map((scope) => (SLACK_SCOPE.test(scope) ? scope : "an unknown scope")).join(", ");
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
}

/** As much of `checkAccount` as can be done while the bot's token is unfit. */
export async function checkAccountAlone(client: Client, account: NamedToken): Promise<void> {
  checkAccountScopes(account.variable, await authenticate(client, "account", account));
}

/** Throws a `SetupError`, unless the token is a full user's of the bot's workspace and can only read. */
export async function checkAccount(
  client: Client,
  account: NamedToken,
  bot: { token: string | Token; team: CheckedBot["team"] },
  given?: string,
): Promise<CheckedToken> {
  const { variable } = account;
  const auth = await authenticate(client, "account", account, given);
  // An organisation's token names no workspace. That its owner is a member of this one is checked below.
  const isOfOrganisation = isOrganisations(auth) && auth.enterprise_id && auth.enterprise_id === bot.team.enterpriseId;
  if (auth.team_id !== bot.team.id && !isOfOrganisation) {
    throw new SetupError(`${variable} belongs to another workspace than the bot's token. ${COPY_TOKEN.account}`);
  }
  checkAccountScopes(variable, auth);

  const api = client.as(auth.checked.scopes.includes("users:read") ? auth.token : bot.token);
  const person = await lookUpPerson(api, { teamId: bot.team.id }, auth.checked.userId);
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
  return auth.checked;
}

import * as z from "zod";
import { type Fault, SetupError } from "../domain/result.js";
import type { Client } from "./client.js";
import { lookUpPerson } from "./people.js";
import { ACCOUNT_ALLOWED_SCOPES, ACCOUNT_REQUIRED_SCOPES, BOT_REQUIRED_SCOPES } from "./scopes.js";

const BOT_VARIABLE = "SLACK_BOT_TOKEN";
const TOKEN = /^[\x21-\x7e]{1,2000}$/;
const SCOPE = /^[\w.:-]{1,80}$/;
const SETTINGS = "your app's OAuth & Permissions page";
const COPY_BOT_TOKEN = `Copy the Bot User OAuth Token (xoxb-) from ${SETTINGS}.`;
const COPY_USER_TOKEN = `Install the app as the read account, and copy the User OAuth Token (xoxp-) from ${SETTINGS}.`;

/** A token, with the name of the variable that held it. Messages name the variable. */
export interface NamedToken {
  variable: string;
  token: string;
}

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
  const silent = fault.kind === "unavailable" && (fault.cause === "network" || fault.cause === "timeout");
  const cause = silent ? `Slack is unreachable at ${client.origin}` : `${client.origin} gave no usable answer`;
  return new SetupError(`${start} ${cause}. Check the network and READGATE_SLACK_API_URL, then try again.`);
}

async function authenticate(client: Client, { variable, token }: NamedToken, remedy: string): Promise<AuthAnswer> {
  if (!TOKEN.test(token)) {
    throw new SetupError(`${variable} is empty, or holds spaces or other characters that no token has. ${remedy}`);
  }
  const answer = await client.as(token).call("auth.test", {}, AuthAnswer);
  if (answer.ok) return answer.value;
  const { error } = answer;
  if (error.kind !== "unavailable" || error.cause !== "credential") throw unanswered(client, variable, error);
  throw new SetupError(
    rotates(token)
      ? `Slack rejected ${variable}: it is a rotating token, which has expired after its 12 hours or was revoked. Supply a fresh one, or use an app without token rotation.`
      : `Slack rejected ${variable}: the token is invalid or revoked. ${remedy}`,
  );
}

function rotationWarnings({ variable, token }: NamedToken, auth: AuthAnswer): string[] {
  if (!rotates(token) && auth.expires_in === undefined) return [];
  return [
    `${variable} is a rotating token: it expires 12 hours after it was issued, and readgate does not renew it. Restart with a fresh one before then, or use an app without token rotation.`,
  ];
}

const scopesOf = (auth: AuthAnswer): string[] => auth.response_metadata.scopes?.filter(Boolean) ?? [];

const lacking = (required: readonly string[], held: string[]): string =>
  required.filter((scope) => !held.includes(scope)).join(", ");

/** Throws a `SetupError`. A token that is short of scopes passes with a warning, so that `doctor` can list them. */
export async function checkBot(client: Client, token: string): Promise<CheckedBot> {
  const named = { variable: BOT_VARIABLE, token };
  const auth = await authenticate(client, named, COPY_BOT_TOKEN);
  if (!auth.bot_id || !auth.user_id) throw new SetupError(`${BOT_VARIABLE} is not a bot's token. ${COPY_BOT_TOKEN}`);
  if (!auth.team_id?.startsWith("T")) {
    throw new SetupError(
      `${BOT_VARIABLE} comes from an organisation-wide install, and names no workspace. Install the app in one workspace, and use that token.`,
    );
  }
  if (!auth.url) throw unanswered(client, BOT_VARIABLE, { kind: "unavailable", cause: "malformed" });

  const scopes = scopesOf(auth);
  const warnings = rotationWarnings(named, auth);
  const missing = lacking(BOT_REQUIRED_SCOPES, scopes);
  if (!auth.response_metadata.scopes) {
    warnings.push(`Slack did not list the scopes of ${BOT_VARIABLE}. A proxy may drop the x-oauth-scopes header.`);
  } else if (missing) {
    warnings.push(`${BOT_VARIABLE} lacks ${missing}. Add to Bot Token Scopes on ${SETTINGS}, and reinstall the app.`);
  }
  const team = {
    id: auth.team_id,
    name: auth.team ?? auth.team_id,
    url: auth.url,
    ...(auth.enterprise_id && { enterpriseId: auth.enterprise_id }),
  };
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

async function authenticateUser(client: Client, account: NamedToken): Promise<AuthAnswer & { user_id: string }> {
  const auth = await authenticate(client, account, COPY_USER_TOKEN);
  if (auth.bot_id || !auth.user_id) {
    throw new SetupError(`${account.variable} is a bot's or an app's token, not a user's. ${COPY_USER_TOKEN}`);
  }
  return { ...auth, user_id: auth.user_id };
}

/** As much of `checkAccount` as can be done while the bot's token is unfit. */
export async function checkAccountAlone(client: Client, account: NamedToken): Promise<void> {
  checkAccountScopes(account.variable, await authenticateUser(client, account));
}

/** Throws a `SetupError`, unless the token is a full user's of the bot's workspace and can only read. */
export async function checkAccount(
  client: Client,
  account: NamedToken,
  bot: { token: string; team: Team },
): Promise<CheckedAccount> {
  const { variable, token } = account;
  const auth = await authenticateUser(client, account);
  if (auth.team_id !== bot.team.id) {
    throw new SetupError(`${variable} belongs to another workspace than ${BOT_VARIABLE}. ${COPY_USER_TOKEN}`);
  }
  const scopes = checkAccountScopes(variable, auth);

  const asker = client.as(scopes.includes("users:read") ? token : bot.token);
  const person = await lookUpPerson(asker, { teamId: bot.team.id }, auth.user_id);
  if (!person.ok && person.error.kind === "missing_scope") {
    throw new SetupError(
      `${variable} could not be checked: ${BOT_VARIABLE} lacks users:read. Add it to Bot Token Scopes on ${SETTINGS}, and reinstall the app.`,
    );
  }
  if (!person.ok) throw unanswered(client, variable, person.error);
  if (person.value.standing !== "member") {
    const owner = person.value.label === "guest" ? "a guest's token" : "not an active, full member's token";
    throw new SetupError(`${variable} is ${owner}. Use an account that is a full member of this workspace.`);
  }
  return { userId: auth.user_id, scopes, warnings: rotationWarnings(account, auth) };
}

import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { UsageError } from "../domain/result.js";
import type { Quotas } from "../gate/context.js";
import { proxyFor, proxyVariables } from "../net/proxy.js";
import type { SlackOptions } from "../slack/connect.js";
import { type TokenSource, tokenInFile } from "../slack/token-source.js";

export type Env = Record<string, string | undefined>;

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const MIN_SECRET_LENGTH = 32;
const MAX_PER_MINUTE = 1_000_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const HOSTNAME = /^[a-z0-9-]+(\.[a-z0-9-]+)+$/;

const VARIABLE_NAME = /^[A-Za-z_]\w{0,99}$/;
const TEAM_ID = /^T[A-Z0-9]{1,31}$/;
const MAX_MORE_WORKSPACES = 50;

/** Every `READGATE_` variable that some command reads. */
export const KNOWN_VARIABLES: readonly string[] = [
  "READGATE_ALLOWED_HOSTS",
  "READGATE_CHANNEL_FACTS_SECONDS",
  "READGATE_HOST_KEY",
  "READGATE_IMAGES",
  "READGATE_LINK_HOSTS",
  "READGATE_LOG_LEVEL",
  "READGATE_MAX_IN_FLIGHT",
  "READGATE_MAX_WAIT_SECONDS",
  "READGATE_MORE_WORKSPACES",
  "READGATE_NAME_LOOKUPS_PER_MINUTE",
  "READGATE_PROXIES",
  "READGATE_PUBLIC_URL",
  "READGATE_READS_PER_MINUTE",
  "READGATE_READ_ACCOUNT",
  "READGATE_REFERENCES_PER_MINUTE",
  "READGATE_RETENTION_DAYS",
  "READGATE_RUN_KEY",
  "READGATE_SECRET",
  "READGATE_SIGN_IN_CLIENTS",
  "READGATE_SLACK_API_URL",
  "READGATE_STORE",
  "READGATE_TEAM_ID",
  "READGATE_URL",
];

/** Functions that stand in for token variables, by the variable's name. */
export type TokenFunctions = Record<string, Exclude<TokenSource, string> | undefined>;

export type SlackSettings = Omit<SlackOptions, "observer" | "now" | "pauses">;

export interface Settings {
  slack: SlackSettings;
  /** Those of `READGATE_MORE_WORKSPACES`, in its order. */
  moreWorkspaces: SlackSettings[];
  store: string;
  retentionDays: number;
  /** How long a call may wait for Slack, unless its run says otherwise. */
  maxWaitSeconds: number;
  quotas: Quotas;
  logLevel: LogLevel;
  /** Opens the Slack tokens that people have granted for search. */
  secret?: string;
}

/** An empty variable counts as unset. No message repeats a value: it could be a secret in the wrong place. */
export const setting = (env: Env, name: string): string | undefined => env[name]?.trim() || undefined;

export function wholeNumber(env: Env, name: string, [min, max]: [number, number], usual: number): number {
  const text = setting(env, name) ?? String(usual);
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new UsageError(`${name} is not a whole number from ${min} to ${max}. Correct it, or unset it for ${usual}.`);
}

function oneOf<T extends string>(env: Env, name: string, values: readonly T[], usual: T): T {
  const text = setting(env, name)?.toLowerCase() ?? usual;
  const value = values.find((candidate) => candidate === text);
  if (value === undefined) throw new UsageError(`${name} is not understood. Set it to one of: ${values.join(", ")}.`);
  return value;
}

export function apiUrl(env: Env): string {
  const url = URL.parse(setting(env, "READGATE_SLACK_API_URL") ?? "https://slack.com/api/");
  const safe = url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK.includes(url.hostname));
  if (!url || !safe || url.href !== url.origin + url.pathname) {
    throw new UsageError(
      "READGATE_SLACK_API_URL is not a plain https URL, or an http one on loopback. Set it like https://slack.com/api/, or unset it.",
    );
  }
  return url.href.replace(/\/?$/, "/");
}

const listIn = (env: Env, name: string): string[] => (setting(env, name) ?? "").split(/[\s,]+/).filter(Boolean);

/** What the names of each further workspace's variables begin with, such as `BETA_`. */
export function morePrefixes(env: Env): string[] {
  const names = listIn(env, "READGATE_MORE_WORKSPACES");
  if (names.length > MAX_MORE_WORKSPACES || !names.every((name) => VARIABLE_NAME.test(name))) {
    throw new UsageError(
      `READGATE_MORE_WORKSPACES is not a list of up to ${MAX_MORE_WORKSPACES} prefixes. List them like BETA,GAMMA, and set BETA_SLACK_BOT_TOKEN and so on.`,
    );
  }
  return [...new Set(names.map((name) => name.replace(/_?$/, "_")))];
}

function ownLinkHosts(env: Env, prefix: string): string[] {
  const name = `${prefix}READGATE_LINK_HOSTS`;
  const hostnames = listIn(env, name).map((each) => each.toLowerCase());
  if (hostnames.every((each) => HOSTNAME.test(each))) return hostnames;
  throw new UsageError(
    `${name} holds something other than host names. List them like acme.enterprise.slack.com, with commas between.`,
  );
}

/** The further hostnames that links may have, in every workspace. */
export const linkHosts = (env: Env): string[] =>
  ["", ...morePrefixes(env)].flatMap((prefix) => ownLinkHosts(env, prefix));

/** Where a token comes from: the library's function for it, else the file that `…_FILE` names, else the variable itself. */
function tokenSource(env: Env, tokens: TokenFunctions, variable: string): TokenSource | undefined {
  if (Object.hasOwn(tokens, variable) && tokens[variable]) return tokens[variable];
  const path = setting(env, `${variable}_FILE`);
  if (path) return tokenInFile(`${variable}_FILE`, path.replace(/^~(?=\/)/, homedir));
  return Object.hasOwn(env, variable) ? setting(env, variable) : undefined;
}

function account(env: Env, tokens: TokenFunctions, prefix: string): SlackOptions["account"] {
  const name = `${prefix}READGATE_READ_ACCOUNT`;
  const variable = setting(env, name);
  if (variable === undefined) return undefined;
  if (!VARIABLE_NAME.test(variable)) {
    throw new UsageError(
      `${name} takes a variable's name, not a token. Put the token in a variable such as ${prefix}SLACK_READ_TOKEN, and set ${name} to that name.`,
    );
  }
  const token = tokenSource(env, tokens, variable);
  if (token === undefined) {
    throw new UsageError(
      `${name} names ${variable}, which is not set. Set it to the read account's user token (xoxp-).`,
    );
  }
  return { variable, token };
}

function teamId(env: Env, prefix: string): string | undefined {
  const id = setting(env, `${prefix}READGATE_TEAM_ID`);
  if (id === undefined || TEAM_ID.test(id)) return id;
  throw new UsageError(`${prefix}READGATE_TEAM_ID is not a workspace's id. Set it like T0123ABCD, or unset it.`);
}

/** The first workspace's settings, or those of the one whose variables begin with `prefix`. */
export function slackSettings(env: Env, tokens: TokenFunctions = {}, prefix = ""): SlackSettings {
  const botToken = tokenSource(env, tokens, `${prefix}SLACK_BOT_TOKEN`);
  if (botToken === undefined) {
    throw new UsageError(
      `${prefix}SLACK_BOT_TOKEN is not set. Set it to your app's Bot User OAuth Token (xoxb-), or give --env-file with the file that holds it. To try without one, run \`readgate sandbox\`.`,
    );
  }
  const address = apiUrl(env);
  const proxy = proxyVariables(env);
  // An unusable proxy stops start-up here, where the message can name the setting.
  proxyFor(new URL(address), proxy);
  return {
    prefix,
    botToken,
    account: account(env, tokens, prefix),
    teamId: teamId(env, prefix),
    apiUrl: address,
    proxy,
    linkHosts: ownLinkHosts(env, prefix),
    channelFactsSeconds: wholeNumber(env, "READGATE_CHANNEL_FACTS_SECONDS", [0, 30], 0),
    images: ["1", "true"].includes(oneOf(env, "READGATE_IMAGES", ["1", "true", "0", "false"], "0")),
  };
}

function stateFolder(env: Env): string {
  const chosen = setting(env, process.platform === "win32" ? "LOCALAPPDATA" : "XDG_STATE_HOME");
  return chosen && isAbsolute(chosen) ? chosen : join(homedir(), ".local", "state");
}

export const storeSetting = (env: Env): string =>
  setting(env, "READGATE_STORE") ?? join(stateFolder(env), "readgate", "readgate.db");

/** The `readgate serve` that `call` and `stdio` are clients of. */
export function serverUrl(env: Env): string {
  const text = setting(env, "READGATE_URL");
  const url = URL.parse(text ?? "");
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url.href;
  const problem = text === undefined ? "is not set" : "is not a plain http or https URL";
  throw new UsageError(`READGATE_URL ${problem}. Set it to the server's address, like http://127.0.0.1:7323.`);
}

export function secretSetting(env: Env): string | undefined {
  const secret = setting(env, "READGATE_SECRET");
  if (secret === undefined || secret.length >= MIN_SECRET_LENGTH) return secret;
  throw new UsageError(
    `READGATE_SECRET has fewer than ${MIN_SECRET_LENGTH} characters. Make one with: openssl rand -hex 32`,
  );
}

/** Throws a `UsageError` that names the first bad setting. */
export function readSettings(env: Env, tokens: TokenFunctions = {}): Settings {
  const perMinute = (name: string, usual: number): number => wholeNumber(env, name, [1, MAX_PER_MINUTE], usual);
  return {
    slack: slackSettings(env, tokens),
    moreWorkspaces: morePrefixes(env).map((prefix) => slackSettings(env, tokens, prefix)),
    store: storeSetting(env),
    retentionDays: wholeNumber(env, "READGATE_RETENTION_DAYS", [1, 36_500], 90),
    maxWaitSeconds: wholeNumber(env, "READGATE_MAX_WAIT_SECONDS", [0, 120], 20),
    quotas: {
      readsPerMinute: perMinute("READGATE_READS_PER_MINUTE", 30),
      referencesPerMinute: perMinute("READGATE_REFERENCES_PER_MINUTE", 10),
      nameLookupsPerMinute: perMinute("READGATE_NAME_LOOKUPS_PER_MINUTE", 50),
    },
    logLevel: oneOf(env, "READGATE_LOG_LEVEL", LOG_LEVELS, "warn"),
    secret: secretSetting(env),
  };
}

import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { UsageError } from "../domain/result.js";
import type { Quotas } from "../gate/context.js";
import type { SlackOptions } from "../slack/connect.js";

export type Env = Record<string, string | undefined>;

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const MAX_PER_MINUTE = 1_000_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const HOST_NAME = /^[a-z0-9-]+(\.[a-z0-9-]+)+$/;

export interface Settings {
  slack: Omit<SlackOptions, "observer" | "now" | "pauses">;
  store: string;
  retentionDays: number;
  /** How long a call may wait for Slack, unless its run says otherwise. */
  maxWaitSeconds: number;
  quotas: Quotas;
  logLevel: LogLevel;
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

function apiUrl(env: Env): string {
  const url = URL.parse(setting(env, "READGATE_SLACK_API_URL") ?? "https://slack.com/api/");
  const safe = url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK.includes(url.hostname));
  if (!url || !safe || url.href !== url.origin + url.pathname) {
    throw new UsageError(
      "READGATE_SLACK_API_URL is not a plain https URL, or an http one on loopback. Set it like https://slack.com/api/, or unset it.",
    );
  }
  return url.href.replace(/\/?$/, "/");
}

export function linkHosts(env: Env): string[] {
  const hosts = (setting(env, "READGATE_LINK_HOSTS") ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (hosts.every((host) => HOST_NAME.test(host))) return hosts;
  throw new UsageError(
    "READGATE_LINK_HOSTS holds something other than host names. List them like acme.enterprise.slack.com, with commas between.",
  );
}

function account(env: Env): SlackOptions["account"] {
  const variable = setting(env, "READGATE_READ_ACCOUNT");
  if (variable === undefined) return undefined;
  if (!/^[A-Za-z_]\w{0,99}$/.test(variable)) {
    throw new UsageError(
      "READGATE_READ_ACCOUNT takes a variable's name, not a token. Put the token in a variable such as SLACK_READ_TOKEN, and set READGATE_READ_ACCOUNT to that name.",
    );
  }
  const token = Object.hasOwn(env, variable) ? setting(env, variable) : undefined;
  if (token === undefined) {
    throw new UsageError(
      `READGATE_READ_ACCOUNT names ${variable}, which is not set. Set it to the read account's user token (xoxp-).`,
    );
  }
  return { variable, token };
}

export function slackSettings(env: Env): Settings["slack"] {
  const botToken = setting(env, "SLACK_BOT_TOKEN");
  if (botToken === undefined) {
    throw new UsageError(
      "SLACK_BOT_TOKEN is not set. Set it to your app's Bot User OAuth Token (xoxb-), or run `readgate sandbox` to try without one.",
    );
  }
  return {
    botToken,
    account: account(env),
    apiUrl: apiUrl(env),
    linkHosts: linkHosts(env),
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

/** Throws a `UsageError` that names the first bad setting. */
export function readSettings(env: Env): Settings {
  const perMinute = (name: string, usual: number): number => wholeNumber(env, name, [1, MAX_PER_MINUTE], usual);
  return {
    slack: slackSettings(env),
    store: storeSetting(env),
    retentionDays: wholeNumber(env, "READGATE_RETENTION_DAYS", [1, 36_500], 90),
    maxWaitSeconds: wholeNumber(env, "READGATE_MAX_WAIT_SECONDS", [0, 120], 20),
    quotas: {
      readsPerMinute: perMinute("READGATE_READS_PER_MINUTE", 30),
      referencesPerMinute: perMinute("READGATE_REFERENCES_PER_MINUTE", 10),
      nameLookupsPerMinute: perMinute("READGATE_NAME_LOOKUPS_PER_MINUTE", 50),
    },
    logLevel: oneOf(env, "READGATE_LOG_LEVEL", LOG_LEVELS, "warn"),
  };
}

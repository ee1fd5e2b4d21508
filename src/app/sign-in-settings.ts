import { UsageError } from "../domain/result.js";
import { PUBLIC_URL_FORM, publicOrigin, SLACK_CALLBACK_PATH } from "../domain/sign-in.js";
import { proxyVariables } from "../net/proxy.js";
import type { SlackApp } from "../slack/oauth.js";
import { apiUrl, type Env, secretSetting, setting, wholeNumber } from "./settings.js";

export interface SignInSettings {
  /** An origin, with no slash at its end. */
  publicUrl: string;
  slackApp: SlackApp;
  secret: string;
  /** The path of the manager's list of further clients. */
  clientsFile?: string;
  /** How many proxies in front of the server add to X-Forwarded-For. */
  proxies: number;
}

export function publicUrlSetting(env: Env): string | undefined {
  const text = setting(env, "READGATE_PUBLIC_URL");
  const origin = text && publicOrigin(text);
  if (text && !origin) throw new UsageError(`READGATE_PUBLIC_URL is not ${PUBLIC_URL_FORM}.`);
  return origin;
}

const FROM_SLACK = "Copy it from App Credentials, on your Slack app's Basic Information page.";

function needed(name: string, value: string | undefined, remedy: string): string {
  if (value === undefined) throw new UsageError(`READGATE_PUBLIC_URL turns sign-in on, which needs ${name}. ${remedy}`);
  return value;
}

/** Returns `undefined` when sign-in is off. Throws a `UsageError` that names the first bad or missing setting. */
export function signInSettings(env: Env): SignInSettings | undefined {
  const publicUrl = publicUrlSetting(env);
  if (publicUrl === undefined) return undefined;
  const fromSlack = (name: string): string => needed(name, setting(env, name), FROM_SLACK);
  return {
    publicUrl,
    slackApp: {
      apiUrl: apiUrl(env),
      proxy: proxyVariables(env),
      clientId: fromSlack("SLACK_CLIENT_ID"),
      clientSecret: fromSlack("SLACK_CLIENT_SECRET"),
      redirectUri: publicUrl + SLACK_CALLBACK_PATH,
    },
    secret: needed("READGATE_SECRET", secretSetting(env), "Make one with: openssl rand -hex 32"),
    clientsFile: setting(env, "READGATE_SIGN_IN_CLIENTS"),
    // The server speaks no TLS itself, so an https address means that a proxy stands in front of it.
    proxies: wholeNumber(env, "READGATE_PROXIES", [0, 10], publicUrl.startsWith("https:") ? 1 : 0),
  };
}

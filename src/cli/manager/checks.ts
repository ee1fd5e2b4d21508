import { openLog } from "../../app/log.js";
import { type Env, readSettings, setting, slackSettings, storeSetting } from "../../app/settings.js";
import type { Workspace } from "../../domain/platform.js";
import { fail, ok, type Result, SetupError } from "../../domain/result.js";
import { count } from "../../quote/text.js";
import { type Client, openClient } from "../../slack/client.js";
import { connectSlack, type SlackOptions } from "../../slack/connect.js";
import {
  type CheckedAccount,
  type CheckedBot,
  checkAccount,
  checkAccountAlone,
  checkBot,
} from "../../slack/credentials.js";
import { BOT_REQUIRED_SCOPES } from "../../slack/scopes.js";
import { openExistingStore, openStore } from "../../store/index.js";
import { NoStoreError } from "../../store/schema.js";
import { describeFault } from "./faults.js";
import type { HeldScopes } from "./scope-report.js";
import { lastDecision } from "./store.js";

export interface Check {
  name: "settings" | "bot" | "read account" | "workspace" | "store" | "switches";
  /** One `failed` check means that links cannot be resolved. */
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
}

const check = (name: Check["name"], status: Check["status"], detail: string): Check => ({ name, status, detail });

/** Stands in for the bot's token while other settings are read. It is never sent. */
const ANY_TOKEN = { SLACK_BOT_TOKEN: "unused" };

async function attempt<T>(work: () => T | Promise<T>): Promise<Result<T, SetupError>> {
  try {
    return ok(await work());
  } catch (error) {
    if (error instanceof SetupError) return fail(error);
    throw error;
  }
}

const without = (env: Env, names: string[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

/** The message for each bad variable. Start-up stops at the first, so each is tried here with the others unset. */
export async function badSettings(env: Env): Promise<Map<string, string>> {
  const names = Object.keys(env).filter(
    (name) => name.startsWith("READGATE_") && name !== setting(env, "READGATE_READ_ACCOUNT"),
  );
  const bad = new Map<string, string>();
  for (const name of names) {
    const read = await attempt(() => readSettings({ ...without(env, names), ...ANY_TOKEN, [name]: env[name] }));
    if (!read.ok) bad.set(name, read.error.message);
  }
  return bad;
}

export function checkSettings(bad: Map<string, string>): Check[] {
  const problems = [...bad].filter(([name]) => name !== "READGATE_READ_ACCOUNT");
  if (problems.length === 0) return [check("settings", "ok", "All are understood.")];
  return problems.map(([, message]) => check("settings", "failed", message));
}

function botChecks(bot: Result<CheckedBot, SetupError>): Check[] {
  if (!bot.ok) return [check("bot", "failed", bot.error.message)];
  const { userId, scopes, warnings } = bot.value;
  const lacks = scopes.length > 0 && BOT_REQUIRED_SCOPES.some((scope) => !scopes.includes(scope));
  return [
    check("bot", lacks ? "failed" : "ok", `${userId}, with ${count(scopes.length, "scope")}.`),
    ...warnings.map((warning) => check("bot", "warning", warning)),
  ];
}

async function accountChecks(
  client: Client,
  { account, botToken }: SlackOptions,
  bot: CheckedBot | undefined,
): Promise<{ checks: Check[]; account?: CheckedAccount }> {
  const only = (status: Check["status"], detail: string) => ({ checks: [check("read account", status, detail)] });
  if (!account) return only("skipped", "None is set, so the bot reads only where it has been invited.");
  if (!bot) {
    const alone = await attempt(() => checkAccountAlone(client, account));
    return alone.ok
      ? only("skipped", "Its token and scopes pass. Its workspace and standing can be checked once the bot passes.")
      : only("failed", alone.error.message);
  }
  const checked = await attempt(() => checkAccount(client, account, { token: botToken, team: bot.team }));
  if (!checked.ok) return only("failed", checked.error.message);
  const { userId, scopes, warnings } = checked.value;
  const checks = [
    check("read account", "ok", `${userId}, a full member, with ${count(scopes.length, "read scope")}.`),
    ...warnings.map((warning) => check("read account", "warning", warning)),
  ];
  return { checks, account: checked.value };
}

/** Real lookups, under the deadline that a read has. */
async function probe(workspace: Workspace, { team, userId }: CheckedBot): Promise<Check> {
  const name = `${team.name} (${team.id}), ${team.url}`;
  const [person, channels] = await Promise.all([workspace.person(userId), workspace.channelsOf(userId)]);
  if (!person.ok) return check("workspace", "failed", `${name} · A lookup failed: ${describeFault(person.error)}.`);
  if (!channels.ok) {
    return check(
      "workspace",
      "warning",
      `${name} · The bot's channels were not listed: ${describeFault(channels.error)}.`,
    );
  }
  return channels.value.length > 0
    ? check("workspace", "ok", `${name} · The bot is in ${count(channels.value.length, "channel")}.`)
    : check("workspace", "warning", `${name} · The bot is in no channel. /invite it where people will ask.`);
}

async function workspaceCheck(options: SlackOptions, bot: CheckedBot | undefined): Promise<Check> {
  if (!bot) return check("workspace", "skipped", "It can be checked once the bot passes.");
  const slack = await attempt(() => connectSlack({ ...options, account: undefined }));
  if (!slack.ok) return check("workspace", "failed", slack.error.message);
  return probe(slack.value.workspace, bot).finally(slack.value.close);
}

export async function checkSlack(env: Env, bad: Map<string, string>): Promise<{ checks: Check[]; held?: HeldScopes }> {
  const accountProblem = bad.get("READGATE_READ_ACCOUNT");
  const badAccount = accountProblem === undefined ? undefined : [check("read account", "failed", accountProblem)];
  // Falling back to the default address would send the tokens somewhere that was not meant.
  if (bad.has("READGATE_SLACK_API_URL")) {
    const skipped = check("bot", "skipped", "No token is sent until READGATE_SLACK_API_URL is correct.");
    return { checks: [skipped, ...(badAccount ?? [])] };
  }
  const usable = without(env, [...bad.keys()]);
  const given = await attempt(() => slackSettings(usable));
  const settings = given.ok ? given.value : slackSettings({ ...usable, ...ANY_TOKEN });
  const options = { ...settings, observer: openLog("error"), now: Date.now };
  const client = openClient(options);
  try {
    const checkedBot = given.ok ? await attempt(() => checkBot(client, options.botToken)) : given;
    const bot = checkedBot.ok ? checkedBot.value : undefined;
    const [{ checks, account }, workspace] = await Promise.all([
      accountChecks(client, options, bot),
      workspaceCheck(options, bot),
    ]);
    return {
      checks: [...botChecks(checkedBot), ...(badAccount ?? checks), workspace],
      held: bot?.scopes.length ? { bot: bot.scopes, account: account?.scopes } : undefined,
    };
  } finally {
    client.close();
  }
}

export async function checkStore(env: Env): Promise<Check[]> {
  const existing = await attempt(() => openExistingStore(storeSetting(env)));
  const isNew = !existing.ok && existing.error instanceof NoStoreError;
  const opened = isNew ? await attempt(() => openStore(storeSetting(env))) : existing;
  if (!opened.ok) return [check("store", "failed", opened.error.message)];

  const store = opened.value;
  try {
    const [location, status, last] = await Promise.all([store.locate(), store.status(), lastDecision(store)]);
    const history = isNew ? "Created just now" : `Last decision: ${last ?? "none"}`;
    const revoked = status.revokedRequesters.join(", ");
    return [
      check("store", "ok", `${location} · ${history}.`),
      status.disabled
        ? check("switches", "failed", "Reading is disabled. Run `readgate enable`.")
        : check("switches", "ok", "Reading is enabled."),
      ...(revoked ? [check("switches", "warning", `Revoked people: ${revoked}.`)] : []),
    ];
  } catch (cause) {
    return [
      check("store", "failed", `It opened, but cannot be read: ${cause instanceof Error ? cause.message : cause}.`),
    ];
  } finally {
    await store.close();
  }
}

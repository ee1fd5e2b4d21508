// The checks of `readgate doctor` that try the settings and the tokens. Each goes on past those that fail.
import { type Check, check } from "../admin/check.js";
import { describeFault } from "../admin/faults.js";
import { type Diagnosis, type HeldSlackScopes, missingScopes, toolReports } from "../admin/slack-scopes.js";
import { attempt } from "../domain/result.js";
import { count } from "../domain/words.js";
import { type Client, openClient } from "../slack/client.js";
import { connectSlack, type SlackOptions } from "../slack/connect.js";
import { botTokenOf, type CheckedBot, checkAccount, checkAccountAlone, checkBot } from "../slack/credentials.js";
import { currentToken } from "../slack/token-source.js";
import { openLog } from "./log.js";
import { type Env, KNOWN_VARIABLES, morePrefixes, readSettings, setting, slackSettings } from "./settings.js";
import { SLACK_SCOPE_NEEDS } from "./slack-scope-needs.js";

/** Stands in for a bot's token while other settings are read. It is never sent. */
const ANY_TOKEN = "unused";
const ACCOUNT_SETTING = "READGATE_READ_ACCOUNT";

/** The settings that each further workspace has for itself. */
const OWN_VARIABLES = ["READGATE_LINK_HOSTS", ACCOUNT_SETTING, "READGATE_TEAM_ID"];

const INDEX_SCOPE = "search:read.public";
/** Slack shows an app's scopes but not its events or features, so these stand for the subscription and the feature. */
const EVENT_SCOPE = "app_mentions:read";
const FOR_ACTION_TOKEN = [EVENT_SCOPE, "assistant:write"];

const NOT_SENT = check("bot", "skipped", "No token is sent until READGATE_SLACK_API_URL and the proxy are correct.");
const NO_ACCOUNT = check("read account", "skipped", "None is set, so the bot reads only where it has been invited.");
const NEEDS_BOT = check("workspace", "skipped", "It can be checked once the bot passes.");

const without = (env: Env, names: string[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

/** The message for each bad variable, by its name. Start-up stops at the first, so each is tried with the others unset. */
async function findBadSettings(env: Env): Promise<Map<string, string>> {
  const names = Object.keys(env).filter((name) => KNOWN_VARIABLES.includes(name));
  const rest = { ...without(env, names), SLACK_BOT_TOKEN: ANY_TOKEN };
  const bad = new Map<string, string>();
  // First with none of them set, or a fault elsewhere, such as a bad proxy, would be blamed on each.
  const alone = await attempt(() => readSettings(rest));
  if (!alone.ok) return bad.set("", alone.error.message);
  for (const name of names) {
    // A further workspace's own variables are tried with its token.
    const read = name === "READGATE_MORE_WORKSPACES" ? morePrefixes : readSettings;
    const tried = await attempt<unknown>(() => read({ ...rest, [name]: env[name] }));
    if (!tried.ok) bad.set(name, tried.error.message);
  }
  return bad;
}

/** The variables that look like ours, and that nothing reads. */
function findUnknownVariables(env: Env, prefixes: string[]): string[] {
  const accounts = prefixes.flatMap((prefix) => setting(env, prefix + ACCOUNT_SETTING) ?? []);
  const known = new Set([
    ...KNOWN_VARIABLES,
    ...prefixes.flatMap((prefix) => OWN_VARIABLES.map((name) => prefix + name)),
    ...accounts.flatMap((name) => [name, `${name}_FILE`]),
  ]);
  return Object.keys(env)
    .filter((name) => /(^|_)READGATE_/i.test(name) && !known.has(name))
    .sort();
}

function settingsChecks(badSettings: Map<string, string>, unknownVariables: string[]): Check[] {
  const unknown = (name: string): string => `${name} is set, but readgate has no such setting. Check its spelling.`;
  const found = [
    ...[...badSettings].flatMap(([name, why]) => (name === ACCOUNT_SETTING ? [] : check("settings", "failed", why))),
    ...unknownVariables.map((name) => check("settings", "warning", unknown(name))),
  ];
  return found.length > 0 ? found : [check("settings", "ok", "All are understood.")];
}

/** Tries the read account, if one is set. Without the bot, only its token and its Slack scopes can be checked. */
async function tryAccount(client: Client, options: SlackOptions, bot?: CheckedBot) {
  const { account } = options;
  if (!account) return undefined;
  const says = (status: Check["status"], detail: string): Check => check("read account", status, detail);
  const tried = await attempt(async () => {
    if (!bot) return void (await checkAccountAlone(client, account));
    return checkAccount(client, account, { token: await currentToken(botTokenOf(options)), team: bot.team });
  });
  if (!tried.ok) return { checks: [says("failed", tried.error.message)] };
  if (!tried.value) {
    const detail = "Its token and scopes pass. Its workspace and standing can be checked once the bot passes.";
    return { checks: [says("skipped", detail)] };
  }
  const { userId, scopes, warnings } = tried.value;
  const passed = says("ok", `${userId}, a full member, with ${count(scopes.length, "read scope")}.`);
  return { scopes, checks: [passed, ...warnings.map((warning) => says("warning", warning))] };
}

/** Makes real lookups of the bot itself, under the deadline that a read has. */
async function lookupCheck(options: SlackOptions, { userId, team }: CheckedBot): Promise<Check> {
  const connected = await attempt(() => connectSlack({ ...options, account: undefined }));
  if (!connected.ok) return check("workspace", "failed", connected.error.message);
  const { workspace, close } = connected.value;
  const [person, channels] = await Promise.all([workspace.person(userId), workspace.channelsOf(userId)]).finally(close);
  const says = (status: Check["status"], detail: string): Check =>
    check("workspace", status, `${team.name} (${team.id}), ${team.url} · ${detail}`);
  if (!person.ok) return says("failed", `A lookup failed: ${describeFault(person.error)}.`);
  if (!channels.ok) return says("warning", `The bot's channels were not listed: ${describeFault(channels.error)}.`);
  return channels.value.value.length > 0
    ? says("ok", `The bot is in ${count(channels.value.value.length, "channel")}.`)
    : says("warning", "The bot is in no channel. /invite it where people will ask.");
}

/** Whether search can ask Slack's index, and what the app lacks if it cannot. */
function indexChecks(held: HeldSlackScopes): Check[] {
  const say = (status: Check["status"], ...sentences: string[]) => [check("search index", status, sentences.join(" "))];
  const byAccount = held.account?.includes(INDEX_SCOPE)
    ? ["Search asks Slack's index for the read account's own user."]
    : [];
  const lacking = [INDEX_SCOPE, ...FOR_ACTION_TOKEN].filter((scope) => !held.bot.includes(scope));
  if (lacking.length === 0) {
    return say(
      "ok",
      "Search asks Slack's index in runs that the host gives an action_token.",
      ...byAccount,
      "Otherwise it scans.",
    );
  }
  // An app that is set up for both mentions and search was meant to get action tokens.
  const isMeantTo = held.bot.includes(INDEX_SCOPE) && held.bot.includes(EVENT_SCOPE);
  return say(
    isMeantTo ? "warning" : byAccount.length > 0 ? "ok" : "skipped",
    ...byAccount,
    `The bot lacks ${lacking.join(", ")}, so expect no action_token from Slack, without which the bot's searches scan channels' history.`,
    "Search works without one. To get one, add what the bot lacks, turn on the app's agent feature, subscribe to app_mention and message.im, and reinstall the app.",
  );
}

interface WorkspaceReport {
  /** What the names of its variables begin with, such as `BETA_`. Empty for the first workspace. */
  prefix: string;
  /** Absent until the bot passes. */
  teamId?: string;
  held?: HeldSlackScopes;
  checks: Check[];
}

/** `noAccount` is the check to give if `env` sets no read account. */
async function tryWorkspace(env: Env, prefix: string, noAccount: Check): Promise<WorkspaceReport> {
  const withoutBot = ({ message }: Error, account = [noAccount]): WorkspaceReport => ({
    prefix,
    checks: [check("bot", "failed", message), ...account, NEEDS_BOT],
  });
  const given = await attempt(() => slackSettings(env, {}, prefix));
  // Without the bot's token, the read account can still be tried.
  const withAnyToken = { ...env, [`${prefix}SLACK_BOT_TOKEN`]: ANY_TOKEN };
  const usable = given.ok ? given : await attempt(() => slackSettings(withAnyToken, {}, prefix));
  if (!usable.ok) return withoutBot(usable.error);
  const options = { ...usable.value, observer: openLog("error"), now: Date.now };
  const client = openClient(options);
  try {
    const bot = given.ok ? await attempt(() => checkBot(client, options)) : given;
    if (!bot.ok) return withoutBot(bot.error, (await tryAccount(client, options))?.checks);
    const [account, lookups] = await Promise.all([
      tryAccount(client, options, bot.value),
      lookupCheck(options, bot.value),
    ]);
    const { userId, scopes, warnings, team } = bot.value;
    const held = scopes.length > 0 ? { bot: scopes, account: account?.scopes } : undefined;
    const lacks = held && SLACK_SCOPE_NEEDS.bot.some((scope) => !scopes.includes(scope));
    const onGrid = `It is on Enterprise Grid, where copied links often have the organisation's hostname, and those are ignored. Set ${prefix}READGATE_LINK_HOSTS to that hostname, such as acme.enterprise.slack.com.`;
    const checks = [
      check("bot", lacks ? "failed" : "ok", `${userId}, with ${count(scopes.length, "scope")}.`),
      ...warnings.map((warning) => check("bot", "warning", warning)),
      ...(account?.checks ?? [noAccount]),
      lookups,
      ...(team.enterpriseId && options.linkHosts.length === 0 ? [check("workspace", "warning", onGrid)] : []),
      ...(held ? indexChecks(held) : []),
    ];
    return { prefix, teamId: team.id, held, checks };
  } finally {
    await client.close();
  }
}

/** The Slack scopes that every workspace holds, so that a tool is called available only if it is so everywhere. */
function heldByAll(all: HeldSlackScopes[]): HeldSlackScopes | undefined {
  const common = ([first, ...others]: string[][]): string[] | undefined =>
    first?.filter((scope) => others.every((scopes) => scopes.includes(scope)));
  const bot = common(all.map((held) => held.bot));
  return bot && { bot, account: common(all.flatMap(({ account }) => (account ? [account] : []))) };
}

export async function checkSlack(env: Env, workspace?: string): Promise<Diagnosis> {
  const badSettings = await findBadSettings(env);
  const usable = without(env, [...badSettings.keys()]);
  const more = await attempt(() => morePrefixes(usable));
  const prefixes = ["", ...(more.ok ? more.value : [])];
  const badAccount = badSettings.get(ACCOUNT_SETTING);
  const accountFailure = badAccount === undefined ? undefined : check("read account", "failed", badAccount);
  // Falling back to the default address, or to no proxy, would send the tokens somewhere that was not meant.
  const reports: WorkspaceReport[] =
    badSettings.has("READGATE_SLACK_API_URL") || badSettings.has("")
      ? [{ prefix: "", checks: accountFailure ? [NOT_SENT, accountFailure] : [NOT_SENT] }]
      : await Promise.all(
          prefixes.map((prefix) => tryWorkspace(usable, prefix, (!prefix && accountFailure) || NO_ACCOUNT)),
        );

  // A token that does not work cannot say which workspace it is for, so with no match all are shown.
  const matching = reports.filter(({ teamId }) => teamId && teamId === workspace);
  const shown = matching.length > 0 ? matching : reports;
  const withToken = <Line>(lines: Line[], prefix: string): Line[] =>
    lines.map((line) => ({ ...line, token: shown.length > 1 ? `${prefix}SLACK_BOT_TOKEN` : undefined }));
  const held = heldByAll(shown.flatMap((one) => one.held ?? []));
  return {
    checks: [
      ...settingsChecks(badSettings, findUnknownVariables(env, prefixes)),
      ...shown.flatMap(({ checks, prefix }) => withToken(checks, prefix)),
    ],
    held,
    tools: toolReports(SLACK_SCOPE_NEEDS, held),
    missingScopes: shown.flatMap((one) =>
      one.held ? withToken(missingScopes(SLACK_SCOPE_NEEDS, one.held), one.prefix) : [],
    ),
  };
}

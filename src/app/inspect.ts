import type { InspectedWorkspace, Inspection } from "../admin/installation.js";
import { attempt, ok } from "../domain/result.js";
import { type Client, openClient } from "../slack/client.js";
import { connectSlack, type SlackOptions } from "../slack/connect.js";
import { botTokenOf, type CheckedBot, checkAccount, checkAccountAlone, checkBot } from "../slack/credentials.js";
import { currentToken } from "../slack/token-source.js";
import { openLog } from "./log.js";
import { type Env, KNOWN_VARIABLES, morePrefixes, readSettings, setting, slackSettings } from "./settings.js";

/** Stands in for the bot's token while other settings are read. It is never sent. */
const ANY_TOKEN = { SLACK_BOT_TOKEN: "unused" };

const without = (env: Env, names: string[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

/** The settings that each further workspace has for itself. */
const OWN_VARIABLES = ["READGATE_LINK_HOSTS", "READGATE_READ_ACCOUNT", "READGATE_TEAM_ID"];

/** Start-up stops at the first bad variable, so each is tried here with the others unset. */
async function findBadSettings(env: Env): Promise<Map<string, string>> {
  const names = Object.keys(env).filter((name) => KNOWN_VARIABLES.includes(name));
  const rest = { ...without(env, names), ...ANY_TOKEN };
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

function findUnknownVariables(env: Env, prefixes: string[]): string[] {
  const accounts = prefixes.flatMap((prefix) => setting(env, `${prefix}READGATE_READ_ACCOUNT`) ?? []);
  const known = new Set([
    ...KNOWN_VARIABLES,
    ...prefixes.flatMap((prefix) => OWN_VARIABLES.map((name) => prefix + name)),
    ...accounts.flatMap((name) => [name, `${name}_FILE`]),
  ]);
  return Object.keys(env)
    .filter((name) => /(^|_)READGATE_/i.test(name) && !known.has(name))
    .sort();
}

async function tryAccount(
  client: Client,
  options: SlackOptions,
  bot: CheckedBot | undefined,
): Promise<InspectedWorkspace["account"]> {
  const { account } = options;
  if (!account) return undefined;
  return attempt(async () => {
    if (bot) return checkAccount(client, account, { token: await currentToken(botTokenOf(options)), team: bot.team });
    await checkAccountAlone(client, account);
    return undefined;
  });
}

/** Real lookups, under the deadline that a read has. */
const tryLookups = (options: SlackOptions, { userId }: CheckedBot): Promise<InspectedWorkspace["lookups"]> =>
  attempt(async () => {
    const { workspace, close } = await connectSlack({ ...options, account: undefined });
    const [person, channels] = await Promise.all([workspace.person(userId), workspace.channelsOf(userId)]).finally(
      close,
    );
    return { person, channels: channels.ok ? ok(channels.value.value) : channels };
  });

async function inspectWorkspace(env: Env, prefix: string): Promise<InspectedWorkspace> {
  const given = await attempt(() => slackSettings(env, {}, prefix));
  // Without the bot's token, the read account can still be tried.
  const usable = given.ok
    ? given
    : await attempt(() => slackSettings({ ...env, [`${prefix}SLACK_BOT_TOKEN`]: "unused" }, {}, prefix));
  if (!usable.ok) return { prefix, linkHosts: [], bot: usable };
  const settings = usable.value;
  const options = { ...settings, observer: openLog("error"), now: Date.now };
  const client = openClient(options);
  try {
    const bot = given.ok ? await attempt(() => checkBot(client, options)) : given;
    const passed = bot.ok ? bot.value : undefined;
    const [account, lookups] = await Promise.all([
      tryAccount(client, options, passed),
      passed && tryLookups(options, passed),
    ]);
    return { prefix, linkHosts: settings.linkHosts, bot, account, lookups };
  } finally {
    await client.close();
  }
}

/** Tries every setting and token, and goes on past those that fail. */
export async function inspect(env: Env): Promise<Inspection> {
  const badSettings = await findBadSettings(env);
  const usable = without(env, [...badSettings.keys()]);
  const more = await attempt(() => morePrefixes(usable));
  const prefixes = ["", ...(more.ok ? more.value : [])];
  // Falling back to the default address, or to no proxy, would send the tokens somewhere that was not meant.
  const workspaces =
    badSettings.has("READGATE_SLACK_API_URL") || badSettings.has("")
      ? [{ prefix: "", linkHosts: [] }]
      : await Promise.all(prefixes.map((prefix) => inspectWorkspace(usable, prefix)));
  return { badSettings, unknownVariables: findUnknownVariables(env, prefixes), workspaces };
}

import type { Inspection } from "../admin/installation.js";
import { attempt } from "../domain/result.js";
import { type Client, openClient } from "../slack/client.js";
import { connectSlack, type SlackOptions } from "../slack/connect.js";
import { botTokenOf, type CheckedBot, checkAccount, checkAccountAlone, checkBot } from "../slack/credentials.js";
import { currentToken } from "../slack/token-source.js";
import { openLog } from "./log.js";
import { type Env, readSettings, setting, slackSettings } from "./settings.js";

/** Stands in for the bot's token while other settings are read. It is never sent. */
const ANY_TOKEN = { SLACK_BOT_TOKEN: "unused" };

const without = (env: Env, names: string[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

/** Start-up stops at the first bad variable, so each is tried here with the others unset. */
async function findBadSettings(env: Env): Promise<Map<string, string>> {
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

async function tryAccount(
  client: Client,
  options: SlackOptions,
  bot: CheckedBot | undefined,
): Promise<Inspection["account"]> {
  const { account } = options;
  if (!account) return undefined;
  return attempt(async () => {
    if (bot) return checkAccount(client, account, { token: await currentToken(botTokenOf(options)), team: bot.team });
    await checkAccountAlone(client, account);
    return undefined;
  });
}

/** Real lookups, under the deadline that a read has. */
const tryLookups = (options: SlackOptions, { userId }: CheckedBot): Promise<Inspection["lookups"]> =>
  attempt(async () => {
    const { workspace, close } = await connectSlack({ ...options, account: undefined });
    const [person, channels] = await Promise.all([workspace.person(userId), workspace.channelsOf(userId)]).finally(
      close,
    );
    return { person, channels };
  });

/** Tries every setting and token, and goes on past those that fail. */
export async function inspect(env: Env): Promise<Inspection> {
  const badSettings = await findBadSettings(env);
  // Falling back to the default address would send the tokens somewhere that was not meant.
  if (badSettings.has("READGATE_SLACK_API_URL")) return { badSettings };

  const usable = without(env, [...badSettings.keys()]);
  const given = await attempt(() => slackSettings(usable));
  const settings = given.ok ? given.value : slackSettings({ ...usable, ...ANY_TOKEN });
  const options = { ...settings, observer: openLog("error"), now: Date.now };
  const client = openClient(options);
  try {
    const bot = given.ok ? await attempt(() => checkBot(client, options)) : given;
    const passed = bot.ok ? bot.value : undefined;
    const [account, lookups] = await Promise.all([
      tryAccount(client, options, passed),
      passed && tryLookups(options, passed),
    ]);
    return { badSettings, bot, account, lookups };
  } finally {
    await client.close();
  }
}

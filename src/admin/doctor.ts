import { count } from "../domain/words.js";
import { type Check, check } from "./check.js";
import { describeFault } from "./faults.js";
import { indexChecks } from "./index-check.js";
import type { InspectedWorkspace, Inspection, Installation, ScopeNeeds, Team } from "./installation.js";
import { type HeldScopes, type MissingScope, missingScopes, type ToolReport, toolReports } from "./scopes.js";
import { signInChecks } from "./signin-checks.js";
import { storeChecks } from "./store-checks.js";

export type { Check };
export { storeChecks };

export interface Diagnosis {
  checks: Check[];
  /** Absent until Slack has listed the bot's scopes. */
  held?: HeldScopes;
  tools: ToolReport[];
  missingScopes: MissingScope[];
}

const ACCOUNT_SETTING = "READGATE_READ_ACCOUNT";

function settingsChecks({ badSettings, unknownVariables }: Inspection): Check[] {
  const unknown = (name: string): string => `${name} is set, but readgate has no such setting. Check its spelling.`;
  const found = [
    ...[...badSettings].flatMap(([name, message]) =>
      name === ACCOUNT_SETTING ? [] : check("settings", "failed", message),
    ),
    ...unknownVariables.map((name) => check("settings", "warning", unknown(name))),
  ];
  return found.length > 0 ? found : [check("settings", "ok", "All are understood.")];
}

function botChecks({ bot }: InspectedWorkspace, needs: ScopeNeeds): Check[] {
  if (!bot)
    return [check("bot", "skipped", "No token is sent until READGATE_SLACK_API_URL and the proxy are correct.")];
  if (!bot.ok) return [check("bot", "failed", bot.error.message)];
  const { userId, scopes, warnings } = bot.value;
  const lacks = scopes.length > 0 && needs.bot.some((scope) => !scopes.includes(scope));
  return [
    check("bot", lacks ? "failed" : "ok", `${userId}, with ${count(scopes.length, "scope")}.`),
    ...warnings.map((warning) => check("bot", "warning", warning)),
  ];
}

function accountChecks({ prefix, bot, account }: InspectedWorkspace, { badSettings }: Inspection): Check[] {
  const only = (status: Check["status"], detail: string): Check[] => [check("read account", status, detail)];
  const badSetting = badSettings.get(prefix + ACCOUNT_SETTING);
  if (badSetting !== undefined) return only("failed", badSetting);
  if (!bot) return [];
  if (!account) return only("skipped", "None is set, so the bot reads only where it has been invited.");
  if (!account.ok) return only("failed", account.error.message);
  if (!account.value) {
    return only("skipped", "Its token and scopes pass. Its workspace and standing can be checked once the bot passes.");
  }
  const { userId, scopes, warnings } = account.value;
  return [
    check("read account", "ok", `${userId}, a full member, with ${count(scopes.length, "read scope")}.`),
    ...warnings.map((warning) => check("read account", "warning", warning)),
  ];
}

function lookupCheck(team: Team, lookups: NonNullable<InspectedWorkspace["lookups"]>): Check {
  if (!lookups.ok) return check("workspace", "failed", lookups.error.message);
  const { person, channels } = lookups.value;
  const says = (status: Check["status"], detail: string): Check =>
    check("workspace", status, `${team.name} (${team.id}), ${team.url} · ${detail}`);
  if (!person.ok) return says("failed", `A lookup failed: ${describeFault(person.error)}.`);
  if (!channels.ok) return says("warning", `The bot's channels were not listed: ${describeFault(channels.error)}.`);
  return channels.value.length > 0
    ? says("ok", `The bot is in ${count(channels.value.length, "channel")}.`)
    : says("warning", "The bot is in no channel. /invite it where people will ask.");
}

function workspaceChecks({ prefix, linkHosts, bot, lookups }: InspectedWorkspace): Check[] {
  if (!bot) return [];
  if (!bot.ok || !lookups) return [check("workspace", "skipped", "It can be checked once the bot passes.")];
  const { team } = bot.value;
  const onGrid = `It is on Enterprise Grid, where copied links often have the organisation's host, and those are ignored. Set ${prefix}READGATE_LINK_HOSTS to that host, such as acme.enterprise.slack.com.`;
  const lacksHosts = team.enterpriseId !== undefined && linkHosts.length === 0;
  return [lookupCheck(team, lookups), ...(lacksHosts ? [check("workspace", "warning", onGrid)] : [])];
}

function heldScopes({ bot, account }: InspectedWorkspace): HeldScopes | undefined {
  if (!bot?.ok || bot.value.scopes.length === 0) return undefined;
  return { bot: bot.value.scopes, account: account?.ok ? account.value?.scopes : undefined };
}

/** The scopes that every workspace holds, so that a tool is called available only if it is so everywhere. */
function heldByAll(all: HeldScopes[]): HeldScopes | undefined {
  const common = ([first, ...others]: string[][]): string[] | undefined =>
    first?.filter((scope) => others.every((scopes) => scopes.includes(scope)));
  const bot = common(all.map((held) => held.bot));
  return bot && { bot, account: common(all.flatMap(({ account }) => (account ? [account] : []))) };
}

/** The settings, the tokens and their scopes, of one workspace or of all. It needs no store. */
export async function diagnoseSlack(installation: Installation, workspace?: string): Promise<Diagnosis> {
  const needs = await installation.scopeNeeds();
  const found = await installation.inspect();
  // A token that does not work cannot say which workspace it is for, so with no match all are shown.
  const matching = found.workspaces.filter(({ bot }) => bot?.ok && bot.value.team.id === workspace);
  const shown = matching.length > 0 ? matching : found.workspaces;
  const each = shown.map((one) => {
    const held = heldScopes(one);
    const token = shown.length > 1 ? `${one.prefix}SLACK_BOT_TOKEN` : undefined;
    const checks = [
      ...botChecks(one, needs),
      ...accountChecks(one, found),
      ...workspaceChecks(one),
      ...indexChecks(held),
    ];
    const missing = held ? missingScopes(needs, held) : [];
    return {
      held,
      checks: checks.map((line) => ({ ...line, token })),
      missing: missing.map((scope) => ({ ...scope, token })),
    };
  });
  const held = heldByAll(each.flatMap((one) => one.held ?? []));
  return {
    checks: [...settingsChecks(found), ...each.flatMap(({ checks }) => checks)],
    held,
    tools: toolReports(needs, held),
    missingScopes: each.flatMap(({ missing }) => missing),
  };
}

export async function diagnose(installation: Installation, workspace?: string): Promise<Diagnosis> {
  // The store first: a migration holds up the process, and that would count against Slack's deadlines.
  const store = await storeChecks(installation, workspace);
  const slack = await diagnoseSlack(installation, workspace);
  return { ...slack, checks: [...slack.checks, ...(await signInChecks(installation)), ...store] };
}

import type { Switch } from "../domain/controls.js";
import { attempt } from "../domain/result.js";
import { describeFault } from "./faults.js";
import type { Inspection, Installation, ScopeNeeds, Team } from "./installation.js";
import { type HeldScopes, type MissingScope, missingScopes, type ToolReport, toolReports } from "./scopes.js";
import { describeSwitch, switchStatus } from "./switches.js";
import { count } from "./words.js";

export interface Check {
  name: "settings" | "bot" | "read account" | "workspace" | "store" | "switches" | "rules";
  /** One `failed` check means that links cannot be resolved. */
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
}

export interface Diagnosis {
  checks: Check[];
  /** Absent until Slack has listed the bot's scopes. */
  held?: HeldScopes;
  tools: ToolReport[];
  missingScopes: MissingScope[];
}

const ACCOUNT_SETTING = "READGATE_READ_ACCOUNT";

const check = (name: Check["name"], status: Check["status"], detail: string): Check => ({ name, status, detail });

function settingsChecks({ badSettings }: Inspection): Check[] {
  const problems = [...badSettings].filter(([name]) => name !== ACCOUNT_SETTING);
  if (problems.length === 0) return [check("settings", "ok", "All are understood.")];
  return problems.map(([, message]) => check("settings", "failed", message));
}

function botChecks({ bot }: Inspection, needs: ScopeNeeds): Check[] {
  if (!bot) return [check("bot", "skipped", "No token is sent until READGATE_SLACK_API_URL is correct.")];
  if (!bot.ok) return [check("bot", "failed", bot.error.message)];
  const { userId, scopes, warnings } = bot.value;
  const lacks = scopes.length > 0 && needs.bot.some((scope) => !scopes.includes(scope));
  return [
    check("bot", lacks ? "failed" : "ok", `${userId}, with ${count(scopes.length, "scope")}.`),
    ...warnings.map((warning) => check("bot", "warning", warning)),
  ];
}

function accountChecks({ badSettings, bot, account }: Inspection): Check[] {
  const only = (status: Check["status"], detail: string): Check[] => [check("read account", status, detail)];
  const badSetting = badSettings.get(ACCOUNT_SETTING);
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

function lookupCheck(team: Team, lookups: NonNullable<Inspection["lookups"]>): Check {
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

function workspaceChecks({ bot, lookups }: Inspection): Check[] {
  if (!bot) return [];
  if (!bot.ok || !lookups) return [check("workspace", "skipped", "It can be checked once the bot passes.")];
  return [lookupCheck(bot.value.team, lookups)];
}

function switchChecks(switches: Switch[]): Check[] {
  const stopped = (kind: Switch["kind"]): string =>
    switches
      .filter((one) => one.kind === kind)
      .map(describeSwitch)
      .join(", ");
  const disabled = switches.flatMap(({ kind, workspace }) => {
    if (kind !== "disabled") return [];
    const detail = workspace
      ? `Reading is disabled in ${workspace}. Run \`readgate enable --workspace ${workspace}\`.`
      : "Reading is disabled. Run `readgate enable`.";
    return check("switches", "failed", detail);
  });
  return [
    ...(disabled.length > 0 ? disabled : [check("switches", "ok", "Reading is enabled.")]),
    ...(stopped("requester") ? [check("switches", "warning", `Revoked people: ${stopped("requester")}.`)] : []),
    ...(stopped("task") ? [check("switches", "warning", `Revoked: ${stopped("task")}.`)] : []),
  ];
}

async function rulesChecks(installation: Installation): Promise<Check[]> {
  const { store } = await installation.store();
  const checks: Check[] = [];
  for (const workspace of await store.workspaces()) {
    const [newest] = await store.rulesHistory(workspace, 1);
    if (!newest) continue;
    const which = `${workspace} has version ${newest.version}, applied by ${newest.by}`;
    checks.push(
      newest.rules === "unreadable"
        ? check(
            "rules",
            "failed",
            `${which}. It cannot be read, so everything is refused. Run \`readgate rules apply\`.`,
          )
        : check("rules", "ok", `${which}.`),
    );
  }
  return checks;
}

/** Creates the store if there is none. */
export async function storeChecks(installation: Installation): Promise<Check[]> {
  const created = await attempt(() => installation.createStore());
  if (!created.ok) return [check("store", "failed", created.error.message)];
  try {
    const { location, lastDecision, switches } = await switchStatus(installation);
    const history = created.value ? "Created just now" : `Last decision: ${lastDecision ?? "none"}`;
    return [
      check("store", "ok", `${location} · ${history}.`),
      ...switchChecks(switches),
      ...(await rulesChecks(installation)),
    ];
  } catch (cause) {
    return [
      check("store", "failed", `It opened, but cannot be read: ${cause instanceof Error ? cause.message : cause}.`),
    ];
  }
}

function heldScopes({ bot, account }: Inspection): HeldScopes | undefined {
  if (!bot?.ok || bot.value.scopes.length === 0) return undefined;
  return { bot: bot.value.scopes, account: account?.ok ? account.value?.scopes : undefined };
}

/** The settings, the tokens and their scopes. It needs no store. */
export async function diagnoseSlack(installation: Installation): Promise<Diagnosis> {
  const needs = await installation.scopeNeeds();
  const found = await installation.inspect();
  const held = heldScopes(found);
  return {
    checks: [...settingsChecks(found), ...botChecks(found, needs), ...accountChecks(found), ...workspaceChecks(found)],
    held,
    tools: toolReports(needs, held),
    missingScopes: held ? missingScopes(needs, held) : [],
  };
}

export async function diagnose(installation: Installation): Promise<Diagnosis> {
  // The store first: SQLite blocks while it waits for a lock, and that would count against Slack's deadlines.
  const store = await storeChecks(installation);
  const slack = await diagnoseSlack(installation);
  return { ...slack, checks: [...slack.checks, ...store] };
}

// Compares the Slack scopes that readgate uses with those that the app's tokens hold.
import type { Credential } from "../domain/facts.js";
import type { Check } from "./check.js";

type Needed = Record<"required" | "optional", readonly string[]>;

export interface SlackScopeNeeds {
  tools: readonly { name: string; scopes: Needed }[];
  /** Without these the bot can do nothing. */
  bot: readonly string[];
  account: Needed;
  /** What each Slack scope is needed to do. */
  purposes: Record<string, string>;
}

export interface HeldSlackScopes {
  bot: string[];
  account?: string[];
}

export interface MissingSlackScope {
  scope: string;
  credential: Credential;
  /** What it is needed to do. */
  purpose: string;
  /** The list in Slack's settings to add it to. */
  where: string;
  /** Where there are several workspaces: the variable that holds the token of the one that lacks it. */
  token?: string;
}

export interface ToolReport {
  name: string;
  status: "available" | "missing_scope" | "unknown";
  /** The Slack scopes that it cannot work without. */
  missing: string[];
  /** The Slack scopes without which it reaches less. */
  limited_by: string[];
}

/** What trying the settings and the tokens has shown. */
export interface Diagnosis {
  checks: Check[];
  /** Absent until Slack has listed the bot's scopes. */
  held?: HeldSlackScopes;
  tools: ToolReport[];
  missingScopes: MissingSlackScope[];
}

const LISTS: Record<Credential, string> = { bot: "Bot Token Scopes", account: "User Token Scopes" };

/** The bot reads the origin and the account other channels, so a scope that both use must be held by both. */
function lacking({ account }: SlackScopeNeeds, held: HeldSlackScopes, scope: string): Credential[] {
  const usedByAccount = [...account.required, ...account.optional].includes(scope);
  const accountLacks = held.account && usedByAccount && !held.account.includes(scope);
  return [...(held.bot.includes(scope) ? [] : ["bot" as const]), ...(accountLacks ? ["account" as const] : [])];
}

export function missingScopes(needs: SlackScopeNeeds, held: HeldSlackScopes): MissingSlackScope[] {
  return Object.entries(needs.purposes).flatMap(([scope, purpose]) =>
    lacking(needs, held, scope).map((credential) => ({ scope, credential, purpose, where: LISTS[credential] })),
  );
}

/** Without `held`, nothing is known of any tool. */
export function toolReports(needs: SlackScopeNeeds, held: HeldSlackScopes | undefined): ToolReport[] {
  return needs.tools.map(({ name, scopes }) => {
    if (!held) return { name, status: "unknown", missing: [], limited_by: [] };
    const isLacking = (scope: string): boolean => lacking(needs, held, scope).length > 0;
    const missing = scopes.required.filter(isLacking);
    const status = missing.length > 0 ? "missing_scope" : "available";
    return { name, status, missing, limited_by: scopes.optional.filter(isLacking) };
  });
}

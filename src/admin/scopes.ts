import type { Credential } from "../domain/facts.js";
import type { ScopeNeeds } from "./installation.js";

export interface HeldScopes {
  bot: string[];
  account?: string[];
}

export interface MissingScope {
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
  /** Scopes that it cannot work without. */
  missing: string[];
  /** Scopes without which it reaches less. */
  limited_by: string[];
}

const LISTS: Record<Credential, string> = { bot: "Bot Token Scopes", account: "User Token Scopes" };

/** The bot reads the origin and the account other channels, so a scope that both use must be held by both. */
function lacking({ account }: ScopeNeeds, held: HeldScopes, scope: string): Credential[] {
  const usedByAccount = [...account.required, ...account.optional].includes(scope);
  const accountLacks = held.account && usedByAccount && !held.account.includes(scope);
  return [...(held.bot.includes(scope) ? [] : ["bot" as const]), ...(accountLacks ? ["account" as const] : [])];
}

export function missingScopes(needs: ScopeNeeds, held: HeldScopes): MissingScope[] {
  return Object.entries(needs.purposes).flatMap(([scope, purpose]) =>
    lacking(needs, held, scope).map((credential) => ({ scope, credential, purpose, where: LISTS[credential] })),
  );
}

/** Without `held`, nothing is known of any tool. */
export function toolReports(needs: ScopeNeeds, held: HeldScopes | undefined): ToolReport[] {
  return needs.tools.map(({ name, scopes }) => {
    if (!held) return { name, status: "unknown", missing: [], limited_by: [] };
    const isLacking = (scope: string): boolean => lacking(needs, held, scope).length > 0;
    const missing = scopes.required.filter(isLacking);
    const status = missing.length > 0 ? "missing_scope" : "available";
    return { name, status, missing, limited_by: scopes.optional.filter(isLacking) };
  });
}

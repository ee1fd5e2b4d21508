import { TOOLS } from "../../catalog/catalog.js";
import type { Credential } from "../../domain/facts.js";
import { ACCOUNT_OPTIONAL_SCOPES, ACCOUNT_REQUIRED_SCOPES, SCOPE_PURPOSES } from "../../slack/scopes.js";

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
const USED_BY_ACCOUNT: string[] = [...ACCOUNT_REQUIRED_SCOPES, ...ACCOUNT_OPTIONAL_SCOPES];

const PURPOSES: Record<string, string> = {
  "channels:read": "see public channels",
  "channels:history": "read public channels",
  "users:read": "tell who is asking",
  ...SCOPE_PURPOSES,
};

/** The bot reads the origin and the account other channels, so a scope that both use must be held by both. */
function lacking(held: HeldScopes, scope: string): Credential[] {
  const accountLacks = held.account && USED_BY_ACCOUNT.includes(scope) && !held.account.includes(scope);
  return [...(held.bot.includes(scope) ? [] : ["bot" as const]), ...(accountLacks ? ["account" as const] : [])];
}

export function missingScopes(held: HeldScopes): MissingScope[] {
  return Object.entries(PURPOSES).flatMap(([scope, purpose]) =>
    lacking(held, scope).map((credential) => ({ scope, credential, purpose, where: LISTS[credential] })),
  );
}

/** Without `held`, nothing is known of any tool. */
export function toolReports(held: HeldScopes | undefined): ToolReport[] {
  return TOOLS.map(({ name, scopes }) => {
    if (!held) return { name, status: "unknown", missing: [], limited_by: [] };
    const isLacking = (scope: string): boolean => lacking(held, scope).length > 0;
    const missing = scopes.required.filter(isLacking);
    const status = missing.length > 0 ? "missing_scope" : "available";
    return { name, status, missing, limited_by: scopes.optional.filter(isLacking) };
  });
}

import { attempt, fail, ok, UsageError } from "../domain/result.js";
import { type Browsing, LIST_FRESH_MS } from "./browsing.js";
import type { Installation, ManagerStore } from "./installation.js";

const STORED_FRESH_MS = 60_000;
const STORE_WAIT_MS = 30_000;

/**
 * The workspace that a manager means: the one given, else that of the only token. Without a working token it is the
 * only one in the store, so that rules can be read and applied while Slack is down.
 */
export async function chooseWorkspace(installation: Installation, given?: string): Promise<string> {
  if (given !== undefined) return given;
  const store = await installation.store();
  const teams = await attempt(() => installation.connectedWorkspaces());
  const ids = teams.ok ? teams.value.map(({ id }) => id) : await store.workspaces();
  if (ids.length > 1 || installation.countWorkspaces() > 1) {
    throw new UsageError(`There are several workspaces. Give --workspace, such as ${ids.join(" or ") || "T0123ABCD"}.`);
  }
  if (ids[0] !== undefined) return ids[0];
  const why = teams.ok ? "" : ` ${teams.error.message}`;
  throw new UsageError(`The store knows no workspace yet. Give --workspace with its team id, or a token.${why}`);
}

/** Warns of a workspace that the store has never seen. Slack is not asked, so this is the only sign of a mistyped id. */
export async function unknownWorkspaceWarning(store: ManagerStore, workspace?: string): Promise<string | undefined> {
  if (workspace === undefined) return undefined;
  const known = await store.workspaces();
  if (known.includes(workspace) || known.length === 0) return undefined;
  return `The store has no runs of ${workspace}, only of ${known.join(", ")}. Check the id.`;
}

export interface KnownWorkspace {
  id: string;
  /** Absent when only the store knows of the workspace. */
  name?: string;
}

/** The workspaces whose tokens work, then those that only the store knows, which can be browsed while Slack is down. */
export async function knownWorkspaces({ connectedWorkspaces, store, memo }: Browsing): Promise<KnownWorkspace[]> {
  const inStore = async () => ok(await (await store()).workspaces());
  const [connected, stored] = await Promise.all([
    memo.get("workspaces", LIST_FRESH_MS, async () => ok(await connectedWorkspaces())),
    // This query reads every run, so its answer is kept too. If the store fails, the page that needs it says why.
    memo.get("stored workspaces", STORED_FRESH_MS, inStore, STORE_WAIT_MS).catch(fail),
  ]);
  const teams = connected.ok ? connected.value : [];
  const others = (stored.ok ? stored.value : []).filter((id) => !teams.some((team) => team.id === id));
  return [...teams, ...others.map((id) => ({ id }))];
}

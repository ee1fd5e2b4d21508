import { attempt, UsageError } from "../domain/result.js";
import type { Installation } from "./installation.js";

/**
 * The workspace that a manager means: the one given, else that of the only token. Without a working token it is the
 * only one in the store, so that rules can be read and applied while Slack is down.
 */
export async function chooseWorkspace(installation: Installation, given?: string): Promise<string> {
  if (given !== undefined) return given;
  const { store } = await installation.store();
  const teams = await attempt(() => installation.workspaces());
  const ids = teams.ok ? teams.value.map(({ id }) => id) : await store.workspaces();
  if (ids.length > 1 || installation.countWorkspaces() > 1) {
    throw new UsageError(`There are several workspaces. Give --workspace, such as ${ids.join(" or ") || "T0123ABCD"}.`);
  }
  if (ids[0] !== undefined) return ids[0];
  const why = teams.ok ? "" : ` ${teams.error.message}`;
  throw new UsageError(`The store knows no workspace yet. Give --workspace with its team id, or a token.${why}`);
}

/** Slack is not asked, so this is the only sign of a mistyped id. */
export async function unknownWorkspaceWarning(installation: Installation, workspace?: string): Promise<string[]> {
  if (workspace === undefined) return [];
  const known = await (await installation.store()).store.workspaces();
  if (known.includes(workspace) || known.length === 0) return [];
  return [`The store has no runs of ${workspace}, only of ${known.join(", ")}. Check the id.`];
}

import type { Workspace } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";

/** An unknown group counts as empty. A group that cannot be read is a fault only if no other group holds the person. */
export async function isInAnyGroup(
  workspace: Pick<Workspace, "groupMembers">,
  groups: string[],
  person: string,
): Promise<Fetched<boolean>> {
  const answers = await Promise.all(groups.map((group) => workspace.groupMembers(group)));
  if (answers.some((members) => members.ok && members.value.has(person))) return ok(true);
  return answers.filter((members) => !members.ok).find(({ error }) => error.kind !== "not_found") ?? ok(false);
}

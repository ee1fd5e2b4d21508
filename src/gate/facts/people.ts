import type { Workspace } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";

/** A group that Slack does not know holds nobody. One that cannot be read matters only if no other holds the person. */
export async function isInAnyGroup(
  workspace: Pick<Workspace, "groupMembers">,
  groups: string[],
  person: string,
): Promise<Fetched<boolean>> {
  const answers = await Promise.all(groups.map((group) => workspace.groupMembers(group)));
  if (answers.some((members) => members.ok && members.value.has(person))) return ok(true);
  return answers.filter((members) => !members.ok).find(({ error }) => error.kind !== "not_found") ?? ok(false);
}

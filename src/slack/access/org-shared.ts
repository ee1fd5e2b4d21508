// On Enterprise Grid, Slack flags every DM and group DM as shared, so their people must show whether they really are.
import type { Person } from "../../domain/facts.js";
import { type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import { isOnlyOrgShared } from "../conversation.js";
import { askAllMembers } from "../members.js";
import { faultsOf, worstFault } from "../paging.js";
import { isOfWorkspace } from "../people.js";
import type { Session } from "../session.js";
import type { Findings } from "./findings.js";

/** Slack allows nine people in a group DM. A longer list is not one that we understand, and stays shared. */
const MAX_PEOPLE = 12;

/** Slack may leave `is_ext_shared` off a DM. With an outsider, an org-shared one may then be in Slack Connect too. */
export const mayBeConnectDm = ({ conversation, answers }: Findings, requester: Person): boolean =>
  conversation?.kind === "dm" &&
  requester.label === "external" &&
  !requester.inOrganisation &&
  answers.some(({ raw }) => raw.is_org_shared && raw.is_ext_shared !== false);

export const isOrgSharedGroupDm = ({ conversation, answers }: Findings): boolean =>
  conversation?.kind === "group_dm" && answers.every(({ raw }) => isOnlyOrgShared(raw));

/** True unless all the people of a group DM are proved, live, to be of this workspace. */
export async function mayHoldOutsiders({ bot, site }: Session, groupDm: string): Promise<Fetched<boolean>> {
  const members = await askAllMembers(bot.api, groupDm);
  if (!members.ok) return isTransient(members.error) ? members : ok(true);
  const ids = [...members.value.value];
  if (ids.length === 0 || ids.length > MAX_PEOPLE) return ok(true);
  const answers = await Promise.all(
    ids.filter((id) => id !== bot.userId).map((id) => isOfWorkspace(bot.api, site, id)),
  );
  const fault = worstFault(faultsOf(answers));
  return fault && isTransient(fault) ? fail(fault) : ok(!answers.every((answer) => answer.ok && answer.value));
}

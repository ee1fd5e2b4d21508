import type { Dated, SeenConversation } from "../../domain/platform.js";
import { type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import { askAllMembers } from "../members.js";
import { worstFault } from "../paging.js";
import { isOfWorkspace } from "../people.js";
import type { Session } from "../session.js";

/** Slack allows nine people in a group DM. A longer list is not one that we understand, and stays shared. */
const MAX_PEOPLE = 12;

/**
 * On Enterprise Grid every group DM is flagged as shared with the organisation. It counts as unshared only if all of
 * its people are, live, of this workspace. It is asked only where the requester is one of them, so it reveals nothing.
 */
export async function judgeByPeople(
  session: Session,
  dm: Dated<SeenConversation>,
): Promise<Fetched<Dated<SeenConversation>>> {
  const { api, userId } = session.bot;
  const members = await askAllMembers(api, dm.value.id);
  if (!members.ok) return isTransient(members.error) ? members : ok(dm);
  const items = [...members.value.value];
  if (items.length === 0 || items.length > MAX_PEOPLE) return ok(dm);

  const answers = await Promise.all(
    items.filter((id) => id !== userId).map((id) => isOfWorkspace(api, session.site, id)),
  );
  const fault = worstFault(answers.flatMap((answer) => (answer.ok ? [] : [answer.error])));
  if (fault && isTransient(fault)) return fail(fault);
  const shared = !answers.every((answer) => answer.ok && answer.value);
  // The people were looked up after the group DM was, so its date is the oldest.
  return ok({ ...dm, value: { ...dm.value, shared } });
}

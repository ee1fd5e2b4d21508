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
 * its people are, live, of this workspace. Only for a group DM that the requester is in, who knows those people.
 */
export async function judgeByPeople(
  session: Session,
  place: Dated<SeenConversation>,
): Promise<Fetched<Dated<SeenConversation>>> {
  const { api, userId } = session.bot;
  const members = await askAllMembers(api, place.value.id);
  if (!members.ok) return isTransient(members.error) ? members : ok(place);
  const items = [...members.value.value];
  if (items.length === 0 || items.length > MAX_PEOPLE) return ok(place);

  const answers = await Promise.all(
    items.filter((id) => id !== userId).map((id) => isOfWorkspace(api, session.site, id)),
  );
  const fault = worstFault(answers.flatMap((answer) => (answer.ok ? [] : [answer.error])));
  if (fault && isTransient(fault)) return fail(fault);
  const shared = !answers.every((answer) => answer.ok && answer.value);
  // Its people were asked about after the place was, so the place's date covers them.
  return ok({ ...place, value: { ...place.value, shared } });
}

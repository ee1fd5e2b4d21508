import { DIRECTORY } from "../../domain/facts.js";
import type { FileShare } from "../../domain/platform.js";
import { type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import { LISTS } from "../access/plan.js";
import { Listing } from "../listing.js";
import { faultsOf, worstFault } from "../paging.js";
import { type Login, loginsOf, type Session } from "../session.js";
import { isRejection } from "../token.js";
import { fetchFile, isOpenToWorkspace, sharesOf } from "./info.js";

/** Both calls are sent whatever either answers, so that they take the same time for every file. */
async function askAs(login: Login, team: string, id: string, requester: string): Promise<Fetched<FileShare[]>> {
  const joined = new Listing(login, { ...LISTS.requestersByBot, user: requester });
  const [file, list] = await Promise.all([fetchFile(login.api, id), joined.readAll()]);
  // Any other fault, such as a blocked canvas, would tell a file that exists from one that does not.
  const fault = worstFault(faultsOf([file, list]).filter((each) => isTransient(each) || each.kind === "missing_scope"));
  if (fault) return fail(fault);
  if (!file.ok) return ok([]);
  const own = new Set(joined.entries.map((entry) => entry.id));
  const isForAll = isOpenToWorkspace(file.value) && file.value.user_team === team;
  const shares = [
    ...sharesOf(file.value),
    ...(isForAll ? [{ conversation: DIRECTORY, isPublic: true, threads: [] }] : []),
  ];
  return ok(shares.map((share) => ({ ...share, hasRequester: own.has(share.conversation) })));
}

/** Slack shows each credential only the conversations that it can see, so all of them are asked. */
export async function fetchShares(session: Session, id: string, requester: string): Promise<Fetched<FileShare[]>> {
  const asked = await Promise.all(
    loginsOf(session).map(async (login) => ({ login, shares: await askAs(login, session.site.teamId, id, requester) })),
  );
  // While the read account is dead, the bot finds what it can.
  const results = asked.flatMap(({ login, shares }) => (login !== session.bot && isRejection(shares) ? [] : [shares]));
  const fault = worstFault(faultsOf(results));
  if (fault && (isTransient(fault) || results.every((shares) => !shares.ok))) return fail(fault);
  return ok(results.flatMap((shares) => (shares.ok ? shares.value : [])));
}

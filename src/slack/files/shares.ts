import { DIRECTORY } from "../../domain/facts.js";
import type { FileShare } from "../../domain/platform.js";
import { type Fault, type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import { Listing } from "../listing.js";
import { TOO_MANY_PAGES, worstFault } from "../paging.js";
import { type Login, loginsOf, type Session } from "../session.js";
import { isRejection } from "../token.js";
import { fetchFile, isOpenToWorkspace, sharesOf } from "./info.js";

/** Both calls are sent whatever either answers, so that they take the same time for every file. */
async function askAs(login: Login, team: string, id: string, requester: string): Promise<Fetched<FileShare[]>> {
  const types = ["public_channel", "private_channel", "mpim"] as const;
  const joined = new Listing(login, { method: "users.conversations", user: requester, types: [...types] });
  const [file] = await Promise.all([fetchFile(login.api, id), joined.read()]);
  const listFault = joined.complete ? undefined : (joined.fault ?? TOO_MANY_PAGES);
  const fault = worstFault([file.ok ? undefined : file.error, listFault].filter(revealsNothing));
  if (fault) return fail(fault);
  const own = new Set(joined.pages.flatMap(({ value }) => value.map((entry) => entry.id)));
  if (!file.ok) return ok([]);
  const isForAll = isOpenToWorkspace(file.value) && file.value.user_team === team;
  const shares = [
    ...sharesOf(file.value),
    ...(isForAll ? [{ conversation: DIRECTORY, isPublic: true, threads: [] }] : []),
  ];
  return ok(shares.map((share) => ({ ...share, hasRequester: own.has(share.conversation) })));
}

/** Any other fault, such as a blocked canvas, would tell a file that exists from one that does not. */
const revealsNothing = (fault: Fault | undefined): fault is Fault =>
  fault !== undefined && (isTransient(fault) || fault.kind === "missing_scope");

/** Slack shows each credential only the conversations that it can see, so all of them are asked. */
export async function fetchShares(session: Session, id: string, requester: string): Promise<Fetched<FileShare[]>> {
  const asked = await Promise.all(
    loginsOf(session).map(async (login) => ({ login, shares: await askAs(login, session.site.teamId, id, requester) })),
  );
  // While the read account is dead, the bot finds what it can.
  const results = asked.flatMap(({ login, shares }) => (login !== session.bot && isRejection(shares) ? [] : [shares]));
  const fault = worstFault(results.flatMap((shares) => (shares.ok ? [] : [shares.error])));
  if (fault && (isTransient(fault) || results.every((shares) => !shares.ok))) return fail(fault);
  return ok(results.flatMap((shares) => (shares.ok ? shares.value : [])));
}

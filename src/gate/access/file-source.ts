import { DIRECTORY, NO_CONVERSATION } from "../../domain/facts.js";
import type { FileShare } from "../../domain/platform.js";
import { type Fault, type Fetched, ok } from "../../domain/result.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedLookup, refusalFor } from "../../policy/decide.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import type { Judge, Judgement, Permission } from "./judge.js";

/** At most this many public conversations are tried for one file, and as many others. */
const MAX_CANDIDATES = 10;

export interface FileQuery {
  /** The requester linked the file itself, so the scope covers it wherever it is shared. */
  linked: boolean;
  /** The one conversation to read it through, if the caller named one. */
  within?: string;
}

/** The shares that the requester can see in Slack. Looking up a hidden one would take time, and so reveal that it exists. */
async function knownShares(judge: Judge, file: string): Promise<Fetched<FileShare[]>> {
  const { context, requester, origin } = judge;
  const [shares, facts] = await Promise.all([context.workspace.fileShares(file, requester), judge.facts.gather([])]);
  if (!facts.ok) return facts;
  if (!shares.ok) return shares;
  const seesPublic = facts.value.requester.standing === "member";
  return ok(
    shares.value.filter(
      (share) => share.conversation === origin || share.hasRequester || (share.isPublic && seesPublic),
    ),
  );
}

function candidatesOf(shares: FileShare[], origin: string): string[] {
  const likeliestFirst = shares.toSorted((a, b) => Number(b.hasRequester) - Number(a.hasRequester));
  const first = (kept: FileShare[]): string[] =>
    [...new Set(kept.map(({ conversation }) => conversation))].slice(0, MAX_CANDIDATES);
  return [
    ...new Set([
      ...first(shares.filter(({ conversation }) => conversation === origin)),
      ...first(likeliestFirst.filter((share) => share.isPublic)),
      ...first(likeliestFirst.filter((share) => !share.isPublic)),
    ]),
  ];
}

/** Reading a source can limit where the task may answer. The source with the lowest rank limits that least. */
function narrowing({ source }: Permission, origin: string): number {
  if (isPublic(source)) return source.shared ? 1 : 0;
  return source.id === origin ? 2 : 3;
}

/** Picks the source through which a file is read. Nothing else about the file is learnt here. */
export async function judgeFile(
  judge: Judge,
  file: string,
  { linked, within }: FileQuery,
): Promise<
  | { source: string; judgement: Judgement; fault?: undefined }
  | { source?: undefined; judgement: Refusal; fault?: Fault }
> {
  const { origin } = judge;
  const off = judge.objection("open-file");
  if (off) return { judgement: off };
  const known = await knownShares(judge, file);
  if (!known.ok) return { judgement: afterFailedLookup(known.error), fault: known.error };
  const inScope: FileShare[] = [];
  for (const share of known.value.filter(({ conversation }) => (within ?? conversation) === conversation)) {
    // Every scope covers the directory, but that does not put the canvases that are read through it in scope.
    const covered = share.conversation === DIRECTORY ? [] : await judge.coverage(share.conversation);
    if (!judge.objection("open-file", {}, linked ? undefined : { covered, threads: share.threads }))
      inScope.push(share);
  }
  const threadsIn = (source: string): string[] =>
    inScope.flatMap(({ conversation, threads }) => (conversation === source ? threads : []));
  const candidates = candidatesOf(inScope, origin);
  if (candidates.length === 0) {
    // A missing file costs the same lookups as a refused one, so that timing cannot tell them apart.
    const judgement = await judge.decide({ source: NO_CONVERSATION, action: "open-file", linked: true });
    return {
      judgement: judgement.allow || judgement.rule === "source-unseen" ? refusalFor({ unfound: "file" }) : judgement,
    };
  }

  const judged = await Promise.all(
    candidates.map(async (source) => ({
      source,
      judgement: await judge.decide({ source, action: "open-file", linked, threads: threadsIn(source) }),
    })),
  );
  // What the manager denies or confines covers a canvas in it, even one that Slack lets everyone open.
  const isHeldBack = judged.some(({ source, judgement }) => isLater(judgement) || judge.isRestricted(source));
  const usable = judged.filter(({ source }) => source !== DIRECTORY || !isHeldBack || judged.length === 1);
  // A source that could not be checked may yet be allowed, so it ranks before a refused one.
  const rank = (judgement: Judgement): number =>
    judgement.allow ? narrowing(judgement, origin) : judgement.retryAfterSeconds === undefined ? 5 : 4;
  return usable.reduce((best, each) => (rank(each.judgement) < rank(best.judgement) ? each : best));
}

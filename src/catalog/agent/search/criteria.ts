import type { Person } from "../../../domain/facts.js";
import { failed, type Outcome } from "../../../domain/failure.js";
import { ok } from "../../../domain/result.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import { bareUser, idIn, peopleNamed } from "../../people.js";

/** What a message must be to match. */
export interface Criteria {
  /** It holds all the words and phrases of one of these, as they were written. */
  alternatives: string[][];
  /** An id. */
  author?: string;
  /** In place of an id: whole words of the name that the message is shown under, as for an app or an outsider. */
  shownAuthor?: string;
  /** An id. */
  mentions?: string;
  files?: boolean;
}

export interface Ambiguous {
  field: "author" | "mentions";
  candidates: Person[];
}

const APP_ID = /^B[A-Z]*\d[A-Z0-9]*$/;

async function colleaguesNamed(request: ReadRequest, user: string): Promise<Outcome<Person[]>> {
  const directory = await request.authorizeDirectory();
  if (!directory.ok) return directory;
  const colleagues = await directory.value.colleagues();
  return colleagues.ok ? ok(peopleNamed(colleagues.value, bareUser(user))) : colleagues;
}

async function authorOf(
  request: ReadRequest,
  user: string,
  cursor: string | undefined,
): Promise<Outcome<Partial<Criteria> | Ambiguous>> {
  const author = idIn(user, request.run.requester);
  if (author) return ok({ author });
  const shown = ok({ shownAuthor: bareUser(user) });
  if (APP_ID.test(shown.value.shownAuthor)) return shown;
  const named = await colleaguesNamed(request, user);
  // Matching the names that a read shows needs no directory, so it also serves a run that has none. A search that has
  // begun waits instead, since its cursor counts the matches of the earlier pages.
  if (!named.ok) return cursor && named.error.code === "retry_later" ? named : shown;
  const [first, second] = named.value;
  if (second) return ok({ field: "author", candidates: named.value });
  return first && first.label !== "app" ? ok({ author: first.id }) : shown;
}

async function mentionedOf(request: ReadRequest, user: string): Promise<Outcome<Partial<Criteria> | Ambiguous>> {
  const mentions = idIn(user, request.run.requester);
  if (mentions) return ok({ mentions });
  const named = await colleaguesNamed(request, user);
  if (!named.ok && named.error.code === "retry_later") return named;
  if (!named.ok) return failed("invalid_arguments", "mentions: names cannot be looked up here. Give me or an id.");
  const [first, second] = named.value;
  if (second) return ok({ field: "mentions", candidates: named.value });
  return first ? ok({ mentions: first.id }) : failed("not_found", "mentions: no colleague has that name. Give an id.");
}

/** Turns `author` and `mentions` into ids, or gives the people whom one of them could mean. */
export async function resolvePeople(
  request: ReadRequest,
  args: { author?: string; mentions?: string; cursor?: string },
): Promise<Outcome<Partial<Criteria> | Ambiguous>> {
  const author = args.author ? await authorOf(request, args.author, args.cursor) : ok({});
  if (!author.ok || "candidates" in author.value) return author;
  const mentions = args.mentions ? await mentionedOf(request, args.mentions) : ok({});
  return mentions.ok ? ok({ ...author.value, ...mentions.value }) : mentions;
}

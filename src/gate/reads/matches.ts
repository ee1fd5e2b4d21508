import { USER_ID } from "../../model/facts.js";
import type { Message } from "../../model/message.js";
import { spansText } from "../../quote/message.js";
import { count } from "../../quote/text.js";
import type { Call } from "../call.js";
import { nameAll, zoneOf } from "../names.js";
import type { Cleared } from "../wave.js";
import { fold, holdsAll, termsOf } from "./words.js";

export interface Criteria {
  query: string;
  author?: string;
  files?: boolean;
}

const AUTHOR = /^<?@?([^|>]*)/;
const AUTHOR_ID = /^[UWB][A-Z0-9]*\d[A-Z0-9]*$/;

/** Those of `messages` that meet the criteria, and what to say of those that could not be told. */
export async function matching(
  call: Call,
  cleared: Cleared,
  messages: Message[],
  { query, author, files }: Criteria,
): Promise<{ matches: Set<Message>; notes: string[] }> {
  const terms = termsOf(query);
  // Without names: a mention is found by its id, whichever names happen to be known.
  const view = { zone: zoneOf(call, cleared), names: new Map() };
  const worded = messages.filter((message) => {
    if (terms.length === 0) return !files || message.files.length > 0;
    const fileNames = files ? message.files.map(({ name }) => name) : [];
    return holdsAll([spansText(message.body, view), ...fileNames].join("\n"), terms);
  });
  if (author === undefined) return { matches: new Set(worded), notes: [] };

  const wanted = AUTHOR.exec(author)?.[1] ?? author;
  const byId = worded.filter((message) => message.author.id === wanted);
  if (AUTHOR_ID.test(wanted) || (USER_ID.test(wanted) && byId.length > 0)) return { matches: new Set(byId), notes: [] };

  const { names } = await nameAll(call, cleared, { messages: worded.map((message) => ({ ...message, body: [] })) });
  const nameOf = ({ author: by }: Message): string | undefined =>
    (by.kind === "app" && by.name) || names.get(by.id ?? "")?.name;
  const wantedWords = fold(wanted).trim().split(" ");
  const named = worded.filter((message) => {
    const words = fold(nameOf(message) ?? "").split(" ");
    return wantedWords.every((word) => words.includes(word));
  });
  const unknown = worded.filter((message) => nameOf(message) === undefined).length;
  const notes =
    unknown > 0 ? [`Skipped ${count(unknown, "message")} with an unnamed author: give author as an id.`] : [];
  return { matches: new Set(named), notes };
}

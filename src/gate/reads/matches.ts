import type { Message } from "../../model/message.js";
import { authorName, spansText } from "../../quote/message.js";
import { cleanName, count } from "../../quote/text.js";
import type { Call } from "../call.js";
import { nameAll, zoneOf } from "../names.js";
import type { Cleared } from "../wave.js";
import { bareUser, fold, holdsAll, termsOf } from "./words.js";

export interface Criteria {
  query: string;
  author?: string;
  files?: boolean;
}

/** With a digit, so that it is not a name in capitals. */
const AUTHOR_ID = /^[UWB][A-Z]*\d[A-Z0-9]*$/;

const wordsOf = (name: string): string[] => fold(cleanName(name)).split(" ");

/** Those of `items` that meet the criteria, and what to say of those that could not be told. */
export async function matching<Item extends { message: Message }>(
  call: Call,
  cleared: Cleared,
  items: Item[],
  { query, author, files }: Criteria,
): Promise<{ matches: Item[]; notes: string[] }> {
  const terms = termsOf(query);
  // Without names: a mention is found by its id, whichever names happen to be known.
  const view = { zone: zoneOf(call, cleared), names: new Map() };
  const worded = items.filter(({ message }) => {
    if (terms.length === 0) return !files || message.files.length > 0;
    const fileNames = files ? message.files.map(({ name }) => name) : [];
    return holdsAll([spansText(message.body, view), ...fileNames].join("\n"), terms);
  });
  if (!author) return { matches: worded, notes: [] };

  const wanted = bareUser(author);
  const hasId = ({ message }: Item): boolean => message.author.id === wanted;
  if (AUTHOR_ID.test(wanted)) return { matches: worded.filter(hasId), notes: [] };

  const { names } = await nameAll(call, cleared, { messages: worded.map(({ message }) => ({ ...message, body: [] })) });
  const wantedWords = wordsOf(wanted);
  const matches: Item[] = [];
  let unnamed = 0;
  for (const item of worded) {
    const by = item.message.author;
    const words = wordsOf(authorName(by, names));
    if (hasId(item) || wantedWords.every((word) => words.includes(word))) matches.push(item);
    else if (by.id && !names.has(by.id) && !(by.kind === "app" && by.name)) unnamed++;
  }
  const note = `Skipped ${count(unnamed, "message")} with an unnamed author: give author as an id.`;
  return { matches, notes: unnamed > 0 ? [note] : [] };
}

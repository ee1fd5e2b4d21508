import type { Message } from "../../../domain/message.js";
import type { ReadRequest } from "../../../gate/access/request.js";
import { authorName, fileName, type Names, searchableText } from "../../../quote/message.js";
import { cleanName, count } from "../../../quote/text.js";
import { bareUser, fold, holdsAll, termsOf } from "../../words.js";

export interface Criteria {
  query: string;
  author?: string;
  files?: boolean;
}

/** With a digit, so that it is not a name in capitals. */
const AUTHOR_ID = /^[UWB][A-Z]*\d[A-Z0-9]*$/;

const wordsOf = (name: string): string[] => fold(cleanName(name)).split(" ");

const mentionsIn = ({ body }: Message): string[] =>
  body.flatMap((span) => (typeof span !== "string" && "person" in span ? span.person : []));

/** Only names that are known already: a scan can mention more people than Slack would look up. */
async function mentionedPeople(
  request: ReadRequest,
  items: { message: Message }[],
): Promise<{ names: Names; notes: string[] }> {
  const ids = [...new Set(items.flatMap(({ message }) => mentionsIn(message)))];
  const names = await request.storedNames(ids);
  return { names, notes: names.size < ids.length ? ["Some @mentions can be matched only by the person's id."] : [] };
}

/** Those of `items` that meet the criteria, and what to say of those that could not be told. */
export async function matching<Item extends { message: Message }>(
  request: ReadRequest,
  items: Item[],
  { query, author, files }: Criteria,
): Promise<{ matches: Item[]; notes: string[] }> {
  const terms = termsOf(query);
  const mentioned = await mentionedPeople(request, terms.length > 0 ? items : []);
  const view = { ...(await request.view({})), names: mentioned.names };
  const worded = items.filter(({ message }) => {
    if (terms.length === 0) return !files || message.files.length > 0;
    const fileNames = files ? message.files.map((file) => fileName(file, view)) : [];
    return holdsAll([searchableText(message, view), ...mentionsIn(message), ...fileNames].join("\n"), terms);
  });
  if (!author) return { matches: worded, notes: mentioned.notes };

  const wanted = bareUser(author);
  const hasId = ({ message }: Item): boolean => message.author.id === wanted;
  if (AUTHOR_ID.test(wanted)) return { matches: worded.filter(hasId), notes: mentioned.notes };

  const { names } = await request.view({ messages: worded.map(({ message }) => ({ ...message, body: [] })) });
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
  return { matches, notes: [...mentioned.notes, ...(unnamed > 0 ? [note] : [])] };
}

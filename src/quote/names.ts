import { type Label, USER_ID } from "../domain/facts.js";
import type { Author } from "../domain/message.js";
import { type CleanText, cleanName, joined, line } from "./text.js";

/** Display names by id: people, apps, groups, and those channels that this run may see named. */
export type Names = ReadonlyMap<string, { name: string; label?: Label }>;

export const nameOf = (id: string, names: Names, fallback = id): CleanText =>
  cleanName(names.get(id)?.name ?? fallback) || cleanName(id);

/** A name cannot hold brackets, so nobody can choose one that ends in such a remark. */
function remarked(name: CleanText, ...remarks: (string | undefined)[]): CleanText {
  const said = remarks.filter((remark) => remark !== undefined).map(cleanName);
  return said.length > 0 ? line`${name} (${joined(said, ", ")})` : name;
}

/** Gives one key for names that differ only in case, width, spacing or invisible characters. */
const looksOf = (name: string): string =>
  name
    .normalize("NFKC")
    .replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, "")
    .toLowerCase();

/** Caches `namesakes` for as long as a block's names are in use. */
const namesakesIn = new WeakMap<Names, ReadonlySet<string>>();

/** The people whose id must be shown, since their name looks like another person's name or like a user id. */
function namesakes(names: Names): ReadonlySet<string> {
  const known = namesakesIn.get(names);
  if (known) return known;
  const found = new Set<string>();
  const firstWith = new Map<string, string>();
  for (const [id, { label = "" }] of names) {
    if (!USER_ID.test(id)) continue;
    const name = nameOf(id, names);
    if (name !== id && USER_ID.test(name) && /\d/.test(name)) found.add(id);
    const key = `${label}:${looksOf(name)}`;
    const other = firstWith.get(key);
    if (other) found.add(other).add(id);
    else firstWith.set(key, id);
  }
  namesakesIn.set(names, found);
  return found;
}

const idIfNeeded = (id: string, names: Names): string | undefined => (namesakes(names).has(id) ? id : undefined);

/** A name with its label, for a line that also shows the id. */
export const personName = (id: string, names: Names): CleanText => remarked(nameOf(id, names), names.get(id)?.label);

export const mentionName = (id: string, names: Names): CleanText => remarked(nameOf(id, names), idIfNeeded(id, names));

export function authorName(author: Author, names: Names): CleanText {
  if (author.kind === "app") return remarked(cleanName(author.name ?? "") || nameOf(author.id ?? "App", names), "app");
  const known = names.get(author.id);
  // A user's record outranks the message: on Enterprise Grid a colleague's posts can name a sibling workspace.
  const label = known ? known.label : author.outside ? "external" : undefined;
  return remarked(nameOf(author.id, names), label, idIfNeeded(author.id, names));
}

import { type Label, USER_ID } from "../domain/facts.js";
import type { MessageAuthor } from "../domain/message.js";
import { type CleanText, cleanName, joined, line } from "./text.js";

/** Display names by id: people, apps, groups, and those channels that this run may see named. */
export type Names = ReadonlyMap<string, { name: string; label?: Label }>;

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

interface ShownName {
  name: CleanText;
  /** True if it looks like another person's name, or like a user id. */
  needsId: boolean;
}

/** Caches `shownNames` for as long as a block's names are in use. */
const shownIn = new WeakMap<Names, ReadonlyMap<string, ShownName>>();

function shownNames(names: Names): ReadonlyMap<string, ShownName> {
  const known = shownIn.get(names);
  if (known) return known;
  const shown = new Map<string, ShownName>();
  const firstWith = new Map<string, ShownName>();
  for (const [id, { name: given, label = "" }] of names) {
    const name = cleanName(given) || cleanName(id);
    const entry = { name, needsId: false };
    shown.set(id, entry);
    if (!USER_ID.test(id)) continue;
    const looks = `${label}:${looksOf(name)}`;
    const namesake = firstWith.get(looks);
    entry.needsId = namesake !== undefined || (name !== id && USER_ID.test(name) && /\d/.test(name));
    if (namesake) namesake.needsId = true;
    else firstWith.set(looks, entry);
  }
  shownIn.set(names, shown);
  return shown;
}

export const nameOf = (id: string, names: Names, fallback = id): CleanText =>
  shownNames(names).get(id)?.name ?? (cleanName(fallback) || cleanName(id));

const idIfNeeded = (id: string, names: Names): string | undefined =>
  shownNames(names).get(id)?.needsId ? id : undefined;

/** A name with its label, for a line that also shows the id. */
export const personName = (id: string, names: Names): CleanText => remarked(nameOf(id, names), names.get(id)?.label);

export const mentionName = (id: string, names: Names): CleanText => remarked(nameOf(id, names), idIfNeeded(id, names));

export function authorName(author: MessageAuthor, names: Names): CleanText {
  if (author.kind === "app") return remarked(cleanName(author.name ?? "") || nameOf(author.id ?? "App", names), "app");
  const known = names.get(author.id);
  // A user's record outranks the message: on Enterprise Grid a colleague's posts can name a sibling workspace.
  const label = known ? known.label : author.outside ? "external" : undefined;
  return remarked(nameOf(author.id, names), label, idIfNeeded(author.id, names));
}

import { find, isPickKind, type PickKind, pickedText, suggest } from "../admin/find.js";
import { nameIn, namesOf } from "../admin/names.js";
import { printable } from "../domain/words.js";
import { prose } from "./html.js";
import type { Handler, Visit } from "./page.js";

/** The id that a picker's field names. There is none when it names nothing or several, and the form then says so. */
export async function picked(visit: Visit, field: string, kind: PickKind): Promise<string | undefined> {
  const { form } = visit;
  const found = await find(visit, kind, form.get(field));
  if (!found.ok) return form.reject(field, prose(found.error.message), found.error.candidates);
  const id = found.value;
  form.set(field, pickedText({ id, name: nameIn(await namesOf(visit, [id]), id) }));
  return id;
}

/** What the script lists under a picker. A channel is written by its name, which is unique. */
export const suggestions: Handler = async (visit) => {
  const kind = visit.form.get("kind");
  const found = isPickKind(kind) ? await suggest(visit, kind, visit.form.get("text")) : [];
  return Response.json(
    found.map(({ id, name, detail }) => ({
      name: printable(name),
      detail: printable(detail),
      text: kind.includes("person") || !name.startsWith("#") ? pickedText({ id, name }) : name,
    })),
  );
};

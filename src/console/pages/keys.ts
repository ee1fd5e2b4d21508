import type { ChangeNote } from "../../admin/input.js";
import { addKey, removeKey } from "../../admin/keys.js";
import type { NamedKey } from "../../domain/controls.js";
import { empty, html, link, written } from "../html.js";
import { whyAndWho } from "../names.js";
import { confirmation, type Handler, tryChange } from "../page.js";
import type { Redirect } from "../sessions.js";
import { ROLES, switchesPage } from "./switches.js";

export const addKeyAction: Handler = async (visit) => {
  const { form } = visit;
  const [name, role] = [form.get("name"), form.get("role") as NamedKey["role"]];
  if (name === "") form.reject("name", "Give the key a name, such as that of the bot which will use it.");
  if (!Object.hasOwn(ROLES, role)) form.reject("role", "Choose from the list.");
  async function add(note: ChangeNote): Promise<Redirect> {
    const key = await addKey(visit, name, role, note);
    const message = `Added the key ${name}. Copy it now: it is not shown again.`;
    return { redirect: "switches", notice: { message, key } };
  }
  return (await tryChange(visit, add, ["name"])) ?? switchesPage(visit);
};

export const removeKeyPage: Handler = async (visit) => {
  const store = await visit.store();
  const key = (await store.keys()).find(({ name }) => name === visit.form.get("name"));
  const frame = { section: "switches", title: "Remove this key?" } as const;
  if (!key) {
    const help = html`It may have been removed already. ${link("switches", "See the keys")}.`;
    return { ...frame, status: 404, body: empty("There is no key of that name", help) };
  }
  const effect = html`Whoever uses it is shut out at once, and its requests end. <b>This cannot be undone</b>: they will need a new key.`;
  return confirmation(visit, {
    ...frame,
    facts: [
      ["Key", html`<b>${written(key.name)}</b> · ${ROLES[key.role]}`],
      ["Added", whyAndWho(key)],
      ["Effect", effect],
    ],
    fields: visit.form.hidden("name"),
    action: "remove-key",
    verb: "Remove the key",
    async change(note) {
      await removeKey(visit, key.name, note);
      return { redirect: "switches", notice: { message: `Removed the key ${key.name}.` } };
    },
  });
};

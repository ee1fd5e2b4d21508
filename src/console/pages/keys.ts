import { addKey, listKeys, removeKey } from "../../admin/keys.js";
import { empty, html, link, written } from "../html.js";
import { authorLine, reasonOf } from "../names.js";
import { confirmation, type Handler, noteOf, rejectAll } from "../page.js";
import { ROLES, switchesPage } from "./switches.js";

export const addKeyAction: Handler = async (visit) => {
  const { form, installation } = visit;
  const [name, role] = [form.get("name"), form.get("role")];
  if (name === "") form.reject("name", "Give the key a name, such as that of the bot which will use it.");
  const note = noteOf(visit);
  if (role !== "host" && role !== "metrics") form.reject("role", "Choose from the list.");
  else if (form.valid) {
    const added = await addKey(installation, { name, role }, note);
    const message = `Added the key ${name}. Copy it now: it is not shown again.`;
    if (added.ok) return { redirect: "switches", notice: { message, key: added.value.key } };
    rejectAll(form, added.error, ["name"], "reason");
  }
  return switchesPage(visit);
};

export const removeKeyPage: Handler = async (visit) => {
  const key = (await listKeys(visit.installation)).find(({ name }) => name === visit.form.get("name"));
  const frame = { section: "switches", title: "Remove this key?" } as const;
  if (!key) {
    const help = html`It may have been removed already. ${link("switches", "See the keys")}.`;
    return { ...frame, status: 404, body: empty("There is no key of that name", help) };
  }
  return confirmation(visit, frame, {
    facts: [
      ["Key", html`<b>${written(key.name)}</b> · ${ROLES[key.role]}`],
      ["Added", [reasonOf(key), authorLine(key)]],
      [
        "Effect",
        html`Whoever uses it is shut out at once, and its requests end. <b>This cannot be undone</b>: they will need a new key.`,
      ],
    ],
    fields: visit.form.hidden("name"),
    action: "remove-key",
    verb: "Remove the key",
  });
};

export const removeKeyAction: Handler = async (visit) => {
  const { form, installation } = visit;
  const note = noteOf(visit);
  const removed = form.valid ? await removeKey(installation, form.get("name"), note) : undefined;
  if (removed?.ok) return { redirect: "switches", notice: { message: `Removed the key ${form.get("name")}.` } };
  rejectAll(form, removed?.error ?? [], [], "reason");
  return removeKeyPage(visit);
};

import { find, idIn, type PickKind, pickedText } from "../admin/find.js";
import { type Names, nameIn, namesOf } from "../admin/names.js";
import type { EntryWarning } from "../admin/rule-warnings.js";
import { checkRules } from "../admin/rules-file.js";
import { DEFAULT_RULES, type ManagerRules } from "../domain/rules.js";
import { MAX_ENTRIES } from "../domain/rules-schema.js";
import { Form } from "./form.js";
import { bullets, type Content, html, joined, prose, written } from "./html.js";
import { named } from "./names.js";
import { asSentence, type Visit } from "./page.js";

type Field = keyof ManagerRules;

/** Each name is compared with every person in the workspace, so a form may hold only so many. Ids are not counted. */
const MAX_NAMES_LOOKED_UP = 50;
const MAX_PROBLEMS = 10;

const WORDS: Record<Field, { label: string; help: string; pick?: PickKind }> = {
  requesters: {
    label: "Who may ask",
    help: "People and user groups. If it is empty, everyone may.",
    pick: "person-or-group",
  },
  deny: {
    label: "Never read",
    help: "No agent reads, searches or names these channels. #legal-* covers all that begin so.",
    pick: "channel",
  },
  confine: {
    label: "Treat as private",
    help: "Public channels that only their members may ask about, and that are not quoted elsewhere.",
    pick: "channel",
  },
  trusted_links: {
    label: "Trusted links",
    help: "Sites that an answer may link to even if nobody in Slack did, such as docs.example.com.",
  },
  private_sources: {
    label: "Read private conversations",
    help: "When off, a private channel is read only for a question that is asked in it.",
  },
  files: { label: "Read files", help: "When off, agents get no file's contents." },
  mask_secrets: {
    label: "Mask secrets",
    help: "Passwords and keys in Slack are hidden from agents, as far as they are recognised.",
  },
  count_guests: {
    label: "Don't quote other channels to guests",
    help: "In a channel with a guest, answers quote only channels that the guest is in. Untick this to let guests see any public channel quoted.",
  },
  sharing: {
    label: "Let people share private answers",
    help: "Someone who was given a private answer may post it where they asked.",
  },
  same_audience: {
    label: "Quote one private channel in another",
    help: "Only when everyone who would see the answer is in the channel that is quoted.",
  },
};

const FIELDS = Object.keys(WORDS) as Field[];
const LISTS = FIELDS.filter((field) => Array.isArray(DEFAULT_RULES[field]));
const TOGGLES = FIELDS.filter((field) => !LISTS.includes(field));

/** The version that the form's values are changes to, the one that the edit began from, and the reason so far. */
export const CARRIED = ["based_on", "began_on", "reason"];

const ID = /\b[UWSCG][A-Z0-9]{2,31}\b/g;

/** An id is written with its name where one is known, as a picker writes it. */
export function formOf(rules: ManagerRules, carried: Record<string, string>, names?: Names): Form {
  const shown = (id: string): string => pickedText({ id, name: names?.get(id) ?? id });
  const typed = (value: ManagerRules[Field]): string =>
    Array.isArray(value) ? value.map(shown).join("\n") : value ? "on" : "";
  return new Form({ ...Object.fromEntries(FIELDS.map((field) => [field, typed(rules[field])])), ...carried });
}

const entriesOf = (form: Form, field: string): string[] =>
  form
    .get(field)
    .split("\n")
    .map((entry) => entry.trim())
    .filter(Boolean);

const isName = (field: Field, entry: string): boolean =>
  field === "requesters" && !idIn("person-or-group", entry) && !/^[UWS][A-Z0-9]{8,}$/.test(entry);

/** The entry as the rules keep it. A channel's name stays a name, so that it also covers one that is made later. */
async function entryOf(visit: Visit, field: Field, entry: string): Promise<string | undefined> {
  const { pick } = WORDS[field];
  if (!pick) return entry;
  if (pick === "channel")
    return idIn(pick, entry) ?? (/^[#<]|^https?:|^[CGD][A-Z]{8,}$/.test(entry) ? entry : `#${entry}`);
  const found = await find(visit, pick, entry);
  if (found.ok) return found.value;
  const { message, candidates } = found.error;
  const choices = candidates.map((one) => html`<code>${written(pickedText(one))}</code> ${written(one.detail)}`);
  return visit.form.reject(field, html`${written(entry)}: ${prose(message)} ${joined(choices, "; ")}`);
}

/** The rules that the form holds. There are none when an entry is wrong, and the form then says why. */
export async function rulesOf(visit: Visit): Promise<ManagerRules | undefined> {
  const { form } = visit;
  const lists = new Map<string, string[]>();
  for (const field of LISTS) {
    const entries = entriesOf(form, field);
    if (entries.length > MAX_ENTRIES) return form.reject(field, `Give at most ${MAX_ENTRIES} entries.`);
    if (entries.filter((entry) => isName(field, entry)).length > MAX_NAMES_LOOKED_UP) {
      return form.reject(field, `Add at most ${MAX_NAMES_LOOKED_UP} people by name at a time, or give their ids.`);
    }
    const ids = await Promise.all(entries.map(async (entry) => (await entryOf(visit, field, entry)) ?? []));
    lists.set(field, ids.flat());
  }
  const checked = checkRules(
    Object.fromEntries(FIELDS.map((field) => [field, lists.get(field) ?? form.get(field) !== ""])),
  );
  for (const { field, message } of checked.ok ? [] : checked.error.slice(0, MAX_PROBLEMS)) {
    const [list = "", index] = field.split(/[[\]]/);
    const entry = lists.get(list)?.[Number(index)];
    form.reject(list, entry === undefined ? asSentence(message) : html`${written(entry)}: ${message}.`);
  }
  return checked.ok && !FIELDS.some((field) => form.isWrong(field)) ? checked.value : undefined;
}

export function rulesFields(form: Form, warnings: EntryWarning[], names: Names): Content {
  const lists = LISTS.map((field) => {
    const { label, help, pick } = WORDS[field];
    const own = warnings.filter((warning) => warning.field === field);
    const notes = own.map(({ entry, says }) => html`<b>${written(nameIn(names, entry))}</b> ${prose(says)}`);
    return form.lines(field, label, { help, pick, warnings: notes });
  });
  const toggles = TOGGLES.map((field) => form.checkbox(field, WORDS[field].label, WORDS[field].help));
  return html`<div class="fields wide">${lists}</div><div class="fields wide apart">${toggles}</div>${form.hidden(...CARRIED)}`;
}

/** The form's rules as hidden fields. */
export const hiddenRules = (form: Form): Content => form.hidden(...FIELDS, "based_on", "began_on");

/** The commands' lines, such as `files: now false`, under the form's own labels and with names in place of ids. */
export const labelled = (lines: string[], names: Names): Content =>
  bullets(
    lines.map((line) => {
      const field = FIELDS.find((name) => line.startsWith(`${name}: `));
      if (!field) return asSentence(line);
      const change = line
        .slice(field.length + 2)
        .replace(/^now true$/, "on")
        .replace(/^now false$/, "off");
      const ids = change.match(ID) ?? [];
      const parts = change.split(ID).map((text, index) => [prose(text), ids[index] && named(names, ids[index])]);
      return html`<b>${WORDS[field].label}:</b> ${parts}`;
    }),
  );

export const namesInLines = (visit: Visit, lines: string[]): Promise<Names> =>
  namesOf(visit, lines.join(" ").match(ID) ?? []);

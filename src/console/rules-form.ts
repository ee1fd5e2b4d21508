import { findPerson, findPlace, type Names } from "../admin/names.js";
import { checkRules } from "../admin/rules-file.js";
import { DEFAULT_RULES, type ManagerRules } from "../domain/rules.js";
import { MAX_ENTRIES } from "../domain/rules-schema.js";
import { Form } from "./form.js";
import { bullets, type Content, html, joined, prose, written } from "./html.js";
import { named } from "./names.js";
import { sentence, type Visit } from "./page.js";

type Field = keyof ManagerRules;

/** Each name is compared with every person in the workspace, so a form may hold only so many. Ids are not counted. */
const MAX_NAMES_LOOKED_UP = 50;
const MAX_PROBLEMS = 10;

const WORDS: Record<Field, { label: string; help: string }> = {
  requesters: { label: "Who may ask", help: "People by name or id, and user groups by id. Empty means everyone." },
  deny: {
    label: "Never read",
    help: "No tool reads, lists, searches or names these. Each is a #name, a #prefix-*, a link or an id.",
  },
  confine: {
    label: "Treat as private",
    help: "Public channels that only their members may ask about: a #name, a #prefix-*, a link or an id.",
  },
  trusted_links: { label: "Trusted links", help: "Hosts, or the starts of URLs, that may stand in any answer." },
  private_sources: {
    label: "Read private conversations",
    help: "When off, only the conversation where the request was made.",
  },
  files: { label: "Read files", help: "When off, the contents of files are refused." },
  mask_secrets: {
    label: "Mask secrets",
    help: "Tokens and keys in Slack text are hidden from the agent, as far as they are recognised.",
  },
  count_guests: {
    label: "Count guests in the audience",
    help: "A channel with a guest accepts only sources that the guest is in.",
  },
  sharing: {
    label: "Let people share private answers",
    help: "Someone who was given a private answer may post it where they asked.",
  },
  same_audience: {
    label: "Allow the same audience",
    help: "A private source may go to another private place whose people are all in it.",
  },
};

const FIELDS = Object.keys(WORDS) as Field[];
const LISTS = FIELDS.filter((field) => Array.isArray(DEFAULT_RULES[field]));
const TOGGLES = FIELDS.filter((field) => !LISTS.includes(field));

/** With the version that the edit began from. */
export const FORM_FIELDS = [...FIELDS, "based_on"];

const typedOf = (value: ManagerRules[Field]): string => (Array.isArray(value) ? value.join("\n") : value ? "on" : "");

export const formOf = (rules: ManagerRules, basedOn: number): Form =>
  new Form({ ...Object.fromEntries(FIELDS.map((field) => [field, typedOf(rules[field])])), based_on: `${basedOn}` });

export const entriesOf = (form: Form, field: string): string[] =>
  form
    .get(field)
    .split("\n")
    .map((entry) => entry.trim())
    .filter(Boolean);

const isName = (field: Field, entry: string): boolean => field === "requesters" && !/^[UWS][A-Z0-9]{2,}$/.test(entry);

/** Turns a person's name, or a pasted link, into the id that the rules keep. */
async function idOf(visit: Visit, field: Field, entry: string): Promise<string | undefined> {
  const isLink = (field === "deny" || field === "confine") && /^(?:https?:|<#)/.test(entry);
  if (!isLink && !isName(field, entry)) return entry;
  const found = await (isLink ? findPlace : findPerson)(visit, entry);
  return found.ok ? found.value : visit.form.reject(field, html`${written(entry)}: ${prose(found.error)}`);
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
    const ids = entries.map((entry) => idOf(visit, field, entry));
    lists.set(
      field,
      (await Promise.all(ids)).filter((id) => id !== undefined),
    );
  }
  const checked = checkRules(
    Object.fromEntries(FIELDS.map((field) => [field, lists.get(field) ?? form.get(field) !== ""])),
  );
  for (const { field, message } of checked.ok ? [] : checked.error.slice(0, MAX_PROBLEMS)) {
    const [list = "", index] = field.split(/[[\]]/);
    const entry = lists.get(list)?.[Number(index)];
    form.reject(list, entry === undefined ? sentence(message) : html`${written(entry)}: ${message}.`);
  }
  return checked.ok && !FIELDS.some((field) => form.isWrong(field)) ? checked.value : undefined;
}

export function rulesFields(form: Form, names: Names): Content {
  const lists = LISTS.map((field) => {
    const { label, help } = WORDS[field];
    const known = entriesOf(form, field).filter((id) => names.get(id)?.name);
    const legend = known.length > 0 && html` Listed by id: ${joined(known.map((id) => named(names, id)))}.`;
    return form.lines(field, label, { help: [help, legend] });
  });
  const toggles = TOGGLES.map((field) => form.checkbox(field, WORDS[field].label, WORDS[field].help));
  return html`<div class="fields wide">${lists}</div><div class="fields wide apart">${toggles}</div>${form.hidden("based_on")}`;
}

/** The commands' lines, such as `files: now false`, under the form's own labels. */
export const labelled = (lines: string[]): Content =>
  bullets(
    lines.map((line) => {
      const field = FIELDS.find((name) => line.startsWith(`${name}: `));
      if (!field) return sentence(line);
      const change = line
        .slice(field.length + 2)
        .replace(/^now true$/, "on")
        .replace(/^now false$/, "off");
      return html`<b>${WORDS[field].label}:</b> ${prose(change)}`;
    }),
  );

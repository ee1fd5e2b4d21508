import { namesOf } from "../../admin/names.js";
import { keptWarnings } from "../../admin/rule-warnings.js";
import { differences, rulesHistory, type ShownRules, showRules } from "../../admin/rules.js";
import { DEFAULT_RULES, type ManagerRules } from "../../domain/rules.js";
import { badge, banner, type Content, card, empty, html, link, table, to, written } from "../html.js";
import { whyAndWho } from "../names.js";
import { type Handler, type Page, postForm, type Visit } from "../page.js";
import { CARRIED, formOf, labelled, namesInLines, rulesFields, rulesOf } from "../rules-form.js";

const MAX_VERSIONS = 50;

const FRAME = {
  section: "rules",
  title: "Rules",
  about: "An agent never reads what the person who asks can't see in Slack. These rules decide the rest.",
} as const;

export const NO_WORKSPACE: Page = {
  ...FRAME,
  body: empty(
    "Rules belong to a workspace",
    html`None is known yet. Give readgate a token first: see ${link("setup", "Set-up")}.`,
  ),
};

const UNREADABLE = banner(
  "bad",
  "The stored rules cannot be read, so everything is refused",
  "Restore an earlier version, or apply new rules.",
);

async function historyCard(visit: Visit, workspace: string): Promise<Content> {
  const versions = await rulesHistory(await visit.store(), workspace, MAX_VERSIONS);
  const help = "Each version that you apply is kept here with its reason, and can be restored.";
  if (versions.length === 0) return card("History", empty("The defaults are in force", help));
  const lines = versions.flatMap((one) => one.differences);
  const names = await namesInLines(visit, lines);
  const restore = (version: number): Content =>
    link(to("restore-rules", { version: `${version}` }), "Restore…", "button slight");
  const rows = versions.map((one, index) => [
    html`<b>${one.version}</b>`,
    labelled(one.differences, names),
    whyAndWho(one),
    index === 0 ? badge("good", "In force") : one.rules !== "unreadable" && restore(one.version),
  ]);
  const defaults = [html`<b>0</b>`, "The defaults", undefined, restore(0)];
  const about =
    versions.length === MAX_VERSIONS && html`The newest ${MAX_VERSIONS}. <code>readgate rules history</code> has more.`;
  return card("History", table(["Version", "What changed", "Reason", ""], [...rows, defaults]), { about });
}

/** The version that a hidden field of the form names. */
export async function versionIn(
  { store, workspace = "", form }: Visit,
  field: string,
): Promise<ShownRules | undefined> {
  if (!/^\d{1,9}$/.test(form.get(field))) return undefined;
  const found = await showRules(await store(), workspace, Number(form.get(field)));
  return found.version === Number(form.get(field)) ? found : undefined;
}

/** Says what another manager applied since this edit began, on every page until the edit is applied or given up. */
export async function meanwhileBanner(visit: Visit, inForce: ShownRules): Promise<Content> {
  const began = await versionIn(visit, "began_on");
  if (!began || began.version === inForce.version) return undefined;
  const theirs = differences(began.rules, inForce.rules);
  return banner(
    "warn",
    html`${written(inForce.by ?? "Someone")} applied version ${inForce.version} while you were editing`,
    [labelled(theirs, await namesInLines(visit, theirs)), "Their changes are kept, and yours are made on top of them."],
  );
}

/** Shows `rules`, or the visit's own form when that could not be made into rules. */
export async function rulesEditor(visit: Visit, edited?: ManagerRules | "as typed"): Promise<Page> {
  const { workspace } = visit;
  if (workspace === undefined) return NO_WORKSPACE;
  const inForce = await showRules(await visit.store(), workspace);
  const { version, rules } = inForce;
  const shown = edited === "as typed" ? DEFAULT_RULES : (edited ?? (rules === "unreadable" ? DEFAULT_RULES : rules));
  const [names, warnings] = await Promise.all([
    namesOf(visit, [...shown.requesters, ...shown.deny, ...shown.confine]),
    keptWarnings(visit, shown),
  ]);
  const carried = edited ? visit.form.pick(...CARRIED) : { based_on: `${version}`, began_on: `${version}` };
  const form = edited === "as typed" ? visit.form : formOf(shown, carried, names);
  const fields = html`${rulesFields(form, warnings, names)}
    <div class="row"><button class="primary">Preview the change</button><small>Nothing is applied until you confirm.</small></div>`;
  return {
    ...FRAME,
    body: [
      await meanwhileBanner(visit, inForce),
      rules === "unreadable" && UNREADABLE,
      card(version === 0 ? "Edit the defaults" : `Edit version ${version}`, postForm(visit, "try-rules", fields), {
        about: "One entry a line. Start typing a name to pick it from a list.",
      }),
      await historyCard(visit, workspace),
    ],
  };
}

export const rulesPage: Handler = (visit) => rulesEditor(visit);

/** Goes back from a preview to the editor, with the previewed rules in the form. */
export const editRulesPage: Handler = async (visit) => rulesEditor(visit, (await rulesOf(visit)) ?? "as typed");

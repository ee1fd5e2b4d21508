import { namesOf } from "../../admin/names.js";
import { rulesHistory, showRules } from "../../admin/rules.js";
import { DEFAULT_RULES } from "../../domain/rules.js";
import type { Form } from "../form.js";
import { badge, banner, type Content, card, empty, html, link, table, to } from "../html.js";
import { authorLine, reasonOf } from "../names.js";
import { type Handler, type Page, postForm, type Visit } from "../page.js";
import { entriesOf, formOf, labelled, rulesFields } from "../rules-form.js";

const MAX_VERSIONS = 50;

const FRAME = {
  section: "rules",
  title: "Rules",
  about: "Your own limits, on top of the policy. Running servers obey a change on their next call.",
} as const;

export const NO_WORKSPACE: Page = {
  ...FRAME,
  body: empty(
    "Rules belong to a workspace",
    html`None is known yet. Give readgate a token first: see ${link("setup", "Set-up")}.`,
  ),
};

async function historyCard({ installation }: Visit, workspace: string): Promise<Content> {
  const versions = await rulesHistory(installation, workspace, MAX_VERSIONS);
  if (versions.length === 0) {
    return card(
      "History",
      empty(
        "The defaults are in force",
        "Each version that you apply is kept here with its reason, and can be restored.",
      ),
    );
  }
  const restore = (version: number): Content =>
    link(to("restore-rules", { version: `${version}` }), "Restore…", "button slight");
  const rows = versions.map((one, index) => [
    html`<b>${one.version}</b>`,
    labelled(one.differences),
    [reasonOf(one), authorLine(one)],
    index === 0 ? badge("good", "In force") : one.rules !== "unreadable" && restore(one.version),
  ]);
  const defaults = [html`<b>0</b>`, "The defaults", undefined, restore(0)];
  const about =
    versions.length === MAX_VERSIONS && html`The newest ${MAX_VERSIONS}. <code>readgate rules history</code> has more.`;
  return card("History", table(["Version", "What changed", "Reason", ""], [...rows, defaults]), { about });
}

/** The form holds `edited`, or else the rules in force. */
export async function rulesEditor(visit: Visit, edited?: Form): Promise<Page> {
  const { installation, workspace } = visit;
  if (workspace === undefined) return NO_WORKSPACE;
  const { version, rules } = await showRules(installation, workspace);
  const form = edited ?? formOf(rules === "unreadable" ? DEFAULT_RULES : rules, version);
  const names = await namesOf(
    visit,
    ["requesters", "deny", "confine"].flatMap((field) => entriesOf(form, field)),
  );
  const fields = html`${rulesFields(form, names)}
    <div class="row"><button class="primary">Preview the change</button><small>Nothing is applied until you confirm.</small></div>`;
  return {
    ...FRAME,
    body: [
      rules === "unreadable" &&
        banner(
          "bad",
          "The stored rules cannot be read, so everything is refused",
          "Restore an earlier version, or apply new rules.",
        ),
      card(version === 0 ? "Edit the defaults" : `Edit version ${version}`, postForm(visit, "try-rules", fields), {
        about: "One entry a line.",
      }),
      await historyCard(visit, workspace),
    ],
  };
}

export const rulesPage: Handler = (visit) => rulesEditor(visit);

/** Back from a preview, with its rules in the form. */
export const editRulesPage: Handler = (visit) => rulesEditor(visit, visit.form);

import { idIn } from "../../admin/find.js";
import { namesOf } from "../../admin/names.js";
import { RuleLookups } from "../../admin/rule-lookups.js";
import { applyRules, mergeRules, showRules } from "../../admin/rules.js";
import { say } from "../../admin/sentences.js";
import { countReversed, mergeReversals, type Trial, tryRules } from "../../admin/try-rules.js";
import type { ManagerRules } from "../../domain/rules.js";
import { banner, bullets, type Content, card, counted, empty, html, link, number, prose, table } from "../html.js";
import { allNamed, endingBadge, named, worded } from "../names.js";
import { type Handler, type Page, postForm, reasonField, tryChange, type Visit } from "../page.js";
import { formOf, hiddenRules, labelled, namesInLines, rulesOf } from "../rules-form.js";
import { meanwhileBanner, NO_WORKSPACE, rulesEditor, versionIn } from "./rules.js";

const MAX_ROWS = 50;
const MAX_NAMED = 3;

async function effectOf(visit: Visit, trial: Trial): Promise<Content> {
  const { replayed, notReplayed } = trial;
  // There is one row for each source and rule, whatever the destination.
  const changed = mergeReversals(trial.changed, ({ to, source }) => `${to} ${source}`);
  const shown = changed.slice(0, MAX_ROWS);
  const first = (ids: string[]): string[] => ids.slice(0, MAX_NAMED);
  const ids = shown.flatMap(([row, destinations]) => [row.source, ...first(destinations), ...first(row.requesters)]);
  const names = await namesOf(visit, ids);
  const rows = shown.map(([{ count, outcome, to: rule, source, destination, requesters }, destinations]) => [
    html`<b>${number(count)}</b>`,
    endingBadge(outcome),
    html`${source !== undefined && html`${named(names, source)}, `}asked in ${allNamed(names, destinations, MAX_NAMED)}
      <small>${worded(say({ rule, person: requesters[0] ?? "", channel: source, place: destination }, names).sentence)}</small>`,
    allNamed(names, requesters, MAX_NAMED),
  ]);
  return [
    rows.length > 0
      ? html`<p>Of ${counted(replayed, "read or answer", "reads and answers")}, <b>${number(countReversed(trial, "refused"))}</b> that the present rules allow would be refused, and <b>${number(countReversed(trial, "allowed"))}</b> that they refuse would be allowed. One request can make several reads.</p>
        ${table(["Times", "Would be", "What", "People"], rows)}`
      : empty(
          replayed > 0 ? "Nothing would have gone differently" : "There is nothing to replay",
          `${counted(replayed, "read or answer", "reads and answers")} of the last week could be tried again.`,
        ),
    changed.length > MAX_ROWS &&
      html`<small>The ${MAX_ROWS} commonest. <code>readgate rules try</code> lists them all.</small>`,
    notReplayed.length > 0 &&
      html`<div class="quiet">Could not be tried again:${bullets(notReplayed.map(({ why, count }) => html`${number(count)}: ${prose(why)}`))}</div>`,
  ];
}

/** The preview carries the rules as checked, with ids in place of names, so that what is applied is what was shown. */
async function preview(visit: Visit, workspace: string, edited: ManagerRules): Promise<Page> {
  const { form } = visit;
  const [inForce, base] = await Promise.all([showRules(await visit.store(), workspace), versionIn(visit, "based_on")]);
  const [before = "unreadable", now] = [base?.rules, inForce.rules];
  const rules = before === "unreadable" || now === "unreadable" ? edited : mergeRules(before, edited, now);
  const trial = await tryRules(visit, workspace, rules, new RuleLookups(visit, workspace, { optional: true }));
  const names = await namesInLines(visit, [...trial.differences, ...trial.warnings]);
  const meanwhile = await meanwhileBanner(visit, inForce);
  const carried = hiddenRules(
    formOf(rules, { based_on: `${inForce.version}`, began_on: form.get("began_on") || `${inForce.version}` }),
  );
  const edit = html`<button formaction="rules">Keep editing</button>`;
  const frame = { section: "rules", title: "Apply these rules?", about: "Nothing has been changed yet." } as const;
  if (trial.differences.length === 0) {
    const back = postForm(visit, "rules", html`${carried}<div>${edit}</div>`);
    return { ...frame, body: [meanwhile, empty("These are the rules in force", "There is nothing to apply."), back] };
  }
  const buttons = html`<div class="row"><button class="primary">Apply as version ${inForce.version + 1}</button>${edit}${link("rules", "Cancel")}</div>`;
  return {
    ...frame,
    body: [
      meanwhile,
      trial.warnings.length > 0 && banner("warn", "Check these first", labelled(trial.warnings, names)),
      card("What changes", labelled(trial.differences, names)),
      card("What it would have done to last week", await effectOf(visit, trial)),
      card("Confirm", postForm(visit, "apply-rules", [carried, reasonField(visit), buttons]), {
        about: "An earlier version can always be restored.",
      }),
    ],
  };
}

export const tryRulesPage: Handler = async (visit) => {
  const rules = await rulesOf(visit);
  return visit.workspace && rules ? preview(visit, visit.workspace, rules) : rulesEditor(visit, "as typed");
};

export const restoreRulesPage: Handler = async (visit) => {
  if (visit.workspace === undefined) return NO_WORKSPACE;
  const found = await versionIn(visit, "version");
  if (found && found.rules !== "unreadable") {
    return { ...(await preview(visit, visit.workspace, found.rules)), title: `Restore version ${found.version}?` };
  }
  const body = empty("There is no such version", html`Choose one from the ${link("rules", "history")}.`);
  return { section: "rules", title: "Restore a version", status: 404, body };
};

/** Previews the rules in force with one more channel under “Never read”. */
export const keepOutPage: Handler = async (visit) => {
  const { workspace, form } = visit;
  if (workspace === undefined) return NO_WORKSPACE;
  const { rules } = await showRules(await visit.store(), workspace);
  const id = idIn("channel", form.get("id"));
  if (!id || rules === "unreadable") return rulesEditor(visit);
  return preview(visit, workspace, { ...rules, deny: [...new Set([...rules.deny, id])] });
};

export const applyRulesAction: Handler = async (visit) => {
  const { workspace, form } = visit;
  const rules = await rulesOf(visit);
  if (!workspace || !rules) return rulesEditor(visit, "as typed");
  const applied = await tryChange(visit, async (note) => {
    const basedOn = Number(form.get("based_on"));
    const { version, warning } = await applyRules(visit, workspace, rules, { ...note, basedOn });
    return { redirect: "rules", notice: { message: `Version ${version} is in force.`, warning } };
  });
  return applied ?? preview(visit, workspace, rules);
};

import { wordsOf } from "../../admin/activity.js";
import { namesOf } from "../../admin/names.js";
import { applyRules, rulesVersion, showRules } from "../../admin/rules.js";
import { type Reversal, type Trial, tryRules } from "../../admin/try-rules.js";
import type { ManagerRules } from "../../domain/rules.js";
import {
  banner,
  bullets,
  type Content,
  card,
  counted,
  empty,
  html,
  joined,
  link,
  number,
  prose,
  table,
} from "../html.js";
import { endingBadge, named } from "../names.js";
import { type Handler, noteOf, type Page, postForm, reasonField, rejectAll, type Visit } from "../page.js";
import { FORM_FIELDS, formOf, labelled, rulesOf } from "../rules-form.js";
import { NO_WORKSPACE, rulesEditor } from "./rules.js";

const MAX_ROWS = 50;
const MAX_NAMED = 3;

/** One row for each source and rule, whatever the destination. */
function merged(changed: Reversal[]): (Reversal & { destinations: string[] })[] {
  const rows = new Map<string, Reversal & { destinations: string[] }>();
  for (const one of changed) {
    const key = `${one.to} ${one.source}`;
    const { count = 0, requesters = [], destinations = [] } = rows.get(key) ?? {};
    rows.set(key, {
      ...one,
      count: count + one.count,
      requesters: [...new Set([...requesters, ...one.requesters])],
      destinations: [...new Set([...destinations, one.destination])],
    });
  }
  return [...rows.values()].sort((a, b) => b.count - a.count);
}

async function effectOf(visit: Visit, { replayed, changed: each, notReplayed }: Trial): Promise<Content> {
  const changed = merged(each);
  const shown = changed.slice(0, MAX_ROWS);
  const first = (ids: string[]): string[] => ids.slice(0, MAX_NAMED);
  const names = await namesOf(
    visit,
    shown.flatMap((row) => [row.source, ...first(row.destinations), ...first(row.requesters)]),
  );
  const some = (ids: string[]): Content => [
    joined(first(ids).map((id) => named(names, id))),
    ids.length > MAX_NAMED && ` and ${ids.length - MAX_NAMED} more`,
  ];
  const rows = shown.map(({ count, outcome, to: rule, source, destinations, requesters }) => [
    html`<b>${number(count)}</b>`,
    html`${endingBadge({ outcome, rule })}<small>${prose(wordsOf(rule).reason)} <code>${rule}</code></small>`,
    html`${source !== undefined && html`from ${named(names, source)} `}<small>to ${some(destinations)}</small>`,
    some(requesters),
  ]);
  const sum = (outcome: string): number =>
    changed.reduce((total, row) => total + (row.outcome === outcome ? row.count : 0), 0);
  return [
    rows.length > 0
      ? html`<p>Of ${counted(replayed, "decision")}, <b>${number(sum("refused"))}</b> would have been refused instead, and <b>${number(sum("allowed"))}</b> allowed instead.</p>
        ${table(["Decisions", "Would have been", "Request", "People"], rows)}`
      : empty(
          replayed > 0 ? "No decision would have gone the other way" : "There is nothing to replay",
          `${counted(replayed, "decision")} of the last week could be replayed.`,
        ),
    changed.length > MAX_ROWS &&
      html`<small>The ${MAX_ROWS} commonest. <code>readgate rules try</code> lists them all.</small>`,
    notReplayed.length > 0 &&
      html`<div class="quiet">Not replayed:${bullets(notReplayed.map(({ why, count }) => html`${number(count)}: ${prose(why)}`))}</div>`,
  ];
}

/** The preview carries the rules as checked, with ids in place of names, so that what is applied is what was shown. */
async function preview(visit: Visit, workspace: string, rules: ManagerRules, basedOn?: number): Promise<Page> {
  const [trial, inForce] = await Promise.all([
    tryRules(visit.installation, workspace, rules, { optional: true }),
    showRules(visit.installation, workspace),
  ]);
  const carried = formOf(rules, inForce.version).hidden(...FORM_FIELDS);
  const edit = html`<button formaction="rules">Keep editing</button>`;
  const frame = { section: "rules", title: "Apply these rules?", about: "Nothing has been changed yet." } as const;
  if (trial.differences.length === 0) {
    const body = [
      empty("These are the rules in force", "There is nothing to apply."),
      postForm(visit, "rules", html`${carried}<div>${edit}</div>`),
    ];
    return { ...frame, body };
  }
  const buttons = html`<div class="row"><button class="primary">Apply as version ${inForce.version + 1}</button>${edit}${link("rules", "Cancel")}</div>`;
  return {
    ...frame,
    body: [
      (basedOn ?? inForce.version) !== inForce.version &&
        banner(
          "warn",
          `Version ${inForce.version} was applied while you were editing`,
          "The changes below are from that version. Check that they do not undo it.",
        ),
      trial.warnings.length > 0 && banner("warn", "Check these first", labelled(trial.warnings)),
      card("What changes", labelled(trial.differences)),
      card("What it would have done to last week", await effectOf(visit, trial)),
      card("Confirm", postForm(visit, "apply-rules", [carried, reasonField(visit), buttons]), {
        about: "An earlier version can always be restored.",
      }),
    ],
  };
}

export const tryRulesPage: Handler = async (visit) => {
  const { workspace, form } = visit;
  const rules = await rulesOf(visit);
  return workspace && rules ? preview(visit, workspace, rules, Number(form.get("based_on"))) : rulesEditor(visit, form);
};

export const restoreRulesPage: Handler = async (visit) => {
  const { installation, workspace, form } = visit;
  if (workspace === undefined) return NO_WORKSPACE;
  const version = form.get("version");
  const found = /^\d{1,9}$/.test(version) ? await rulesVersion(installation, workspace, Number(version)) : undefined;
  if (found?.ok && found.value.rules !== "unreadable") {
    return { ...(await preview(visit, workspace, found.value.rules)), title: `Restore version ${version}?` };
  }
  const body = empty("There is no such version", html`Choose one from the ${link("rules", "history")}.`);
  return { section: "rules", title: "Restore a version", status: 404, body };
};

export const applyRulesAction: Handler = async (visit) => {
  const { installation, workspace, form } = visit;
  const rules = await rulesOf(visit);
  if (!workspace || !rules) return rulesEditor(visit, form);
  const [note, basedOn] = [noteOf(visit), Number(form.get("based_on"))];
  const applied = form.valid ? await applyRules(installation, workspace, rules, note, basedOn) : undefined;
  if (applied?.ok) {
    const { version, warning } = applied.value;
    return { redirect: "rules", notice: { message: `Version ${version} is in force.`, warning } };
  }
  rejectAll(form, applied?.error ?? [], [], "reason");
  return preview(visit, workspace, rules, basedOn);
};

import { DELAY_RULES, RULE_IDS } from "../admin/activity.js";
import { auditFilter, TIME_FORMS } from "../admin/audit.js";
import { findPerson, findPlace } from "../admin/names.js";
import type { AuditFilter, AuditPosition } from "../domain/controls.js";
import { DIRECTORY, TASK_ID } from "../domain/facts.js";
import type { Result } from "../domain/result.js";
import type { Form } from "./form.js";
import { prose } from "./html.js";
import type { Visit } from "./page.js";

export const FILTER_FIELDS = ["person", "place", "task", "show", "rule", "since", "until"];

const SHOWN: Record<string, { label: string; filter: AuditFilter }> = {
  "": { label: "All", filter: {} },
  allowed: { label: "Allowed", filter: { outcome: "allowed" } },
  refused: { label: "Refused or delayed", filter: { outcome: "refused" } },
  delayed: { label: "Delayed", filter: { outcome: "refused", rules: DELAY_RULES } },
  flagged: { label: "Unknown link or secret", filter: { flagged: true } },
};

export const SHOW_CHOICES = Object.fromEntries(Object.entries(SHOWN).map(([value, { label }]) => [value, label]));

/** The value, or nothing and a problem beside the field. */
export const valueOr = (form: Form, field: string, found: Result<string, string>): string | undefined =>
  found.ok ? found.value : form.reject(field, prose(found.error));

/** The filter that the form asks for. There is none when a field is wrong, and the form then says why. */
export async function filterOf(visit: Visit): Promise<AuditFilter | undefined> {
  const { form, workspace } = visit;
  const [person, place, , show = "", rule, since, until] = FILTER_FIELDS.map((name) => form.get(name) || undefined);
  const task = form.typed("task") || undefined;
  const requester = person && valueOr(form, "person", await findPerson(visit, person));
  const channel = place === DIRECTORY ? place : place && valueOr(form, "place", await findPlace(visit, place));
  if (task !== undefined && !TASK_ID.test(task)) form.reject("task", "A task's id has 1 to 256 characters.");
  const shown = Object.hasOwn(SHOWN, show) ? SHOWN[show]?.filter : form.reject("show", "Choose from the list.");
  if (rule && !RULE_IDS.includes(rule)) form.reject("rule", "Choose from the list.");
  const rules = rule ? (shown?.rules ?? RULE_IDS).filter((id) => id === rule) : shown?.rules;

  const filter = auditFilter({ ...shown, workspace, requester, channel, task, rules, since, until }, visit.now());
  if (filter.ok) return form.valid ? filter.value : undefined;
  return filter.error === "order"
    ? form.reject("since", "This is later than the end.")
    : form.reject(filter.error, `Give ${TIME_FORMS}.`);
}

export const positionText = ({ atMs, seq }: AuditPosition): string => `${atMs}-${seq}`;

/** Where the page starts. Without a position that can be read, it starts at the newest. */
export function positionOf(form: Form): AuditPosition | undefined {
  const [, atMs, seq] = /^(\d{1,15})-(\d{1,15})$/.exec(form.get("before")) ?? [];
  return atMs === undefined ? undefined : { atMs: Number(atMs), seq: Number(seq) };
}

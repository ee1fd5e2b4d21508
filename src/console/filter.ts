import { periodOf } from "../admin/audit.js";
import { ENDINGS, type RequestFilter } from "../admin/requests.js";
import { CAUSES, type Cause } from "../admin/rule-words.js";
import { DAY_MS } from "../domain/dates.js";
import { TASK_ID } from "../domain/facts.js";
import type { Form } from "./form.js";
import { type Content, html, link, to } from "./html.js";
import { ENDING_WORDS } from "./names.js";
import type { Visit } from "./page.js";
import { picked } from "./picker.js";

const FIELDS = ["person", "channel", "show", "why", "task", "since", "until"];

/** Each period's first and last day, in days before today. Periods are whole days, so a total matches the list it links to. */
const PERIODS = new Map<string, { label: string; since?: number; until?: number }>([
  ["today", { label: "Today", since: 0 }],
  ["yesterday", { label: "Yesterday", since: 1, until: 1 }],
  ["week", { label: "Last 7 days", since: 6 }],
  ["month", { label: "Last 30 days", since: 29 }],
  ["all", { label: "All time" }],
]);

const SHOWN = new Map<string, { label: string; filter: RequestFilter }>([
  ["", { label: "Any", filter: {} }],
  ...ENDINGS.map((ending) => [ending, { label: ENDING_WORDS[ending][1], filter: { ending } }] as const),
  ["links", { label: "Had an unknown link", filter: { flag: "unknownLinks" } }],
  ["secrets", { label: "Had a secret masked", filter: { flag: "maskedSecrets" } }],
]);

const dayStart = (nowMs: number, daysAgo: number): number => (Math.floor(nowMs / DAY_MS) - daysAgo) * DAY_MS;

/** The start of the period that Activity opens on, and that other pages count. */
export const weekStart = (nowMs: number): number => dayStart(nowMs, 6);

function datesOf(period: string, nowMs: number): [since: string, until: string] {
  const { since, until } = PERIODS.get(period) ?? {};
  const date = (daysAgo?: number): string =>
    daysAgo === undefined ? "" : new Date(dayStart(nowMs, daysAgo)).toISOString().slice(0, 10);
  return [date(since), date(until)];
}

const isCause = (why: string): why is Cause => Object.hasOwn(CAUSES, why);

/** The filter that the form asks for. There is none when a field is wrong, and the form then says why. */
export async function filterOf(visit: Visit): Promise<RequestFilter | undefined> {
  const { form, now } = visit;
  const period = form.get("period") || (form.has("since") || form.has("until") ? undefined : "week");
  const [since, until] = period ? datesOf(period, now()) : [form.get("since"), form.get("until")];
  form.set("since", since);
  form.set("until", until);

  const [requester, channel] = await Promise.all([
    form.get("person") ? picked(visit, "person", "person") : undefined,
    form.get("channel") ? picked(visit, "channel", "channel") : undefined,
  ]);
  const task = form.typed("task") || undefined;
  if (task !== undefined && !TASK_ID.test(task)) form.reject("task", "A task's id has 1 to 256 characters.");
  const shown = SHOWN.get(form.get("show")) ?? form.reject("show", "Choose from the list.");
  const why = form.get("why");
  const cause = isCause(why) ? why : why ? form.reject("why", "Choose from the list.") : undefined;

  const times = periodOf({ since: since || undefined, until: until || undefined }, now());
  if (!times.ok) {
    return times.error === "order"
      ? form.reject("since", "This is later than the last day.")
      : form.reject(times.error, "Give a date such as 2026-03-31.");
  }
  return form.valid ? { ...shown?.filter, cause, requester, channel, task, ...times.value } : undefined;
}

/** The address of Activity with the form's filter. Blank dates would be left out of it, and so be read as the last week. */
export const filteredActivity = (form: Form, more = {}): string =>
  to("activity", { ...form.pick(...FIELDS), period: form.get("since") || form.get("until") ? "" : "all", ...more });

/** Every button sends the whole form, so a preset or an export acts on what is typed. */
export function filterForm({ form, now }: Visit): Content {
  const periods = [...PERIODS].map(([period, { label }]) => {
    const isChosen = datesOf(period, now()).join() === [form.get("since"), form.get("until")].join();
    return html`<button class="slight" name="period" value="${period}" aria-pressed="${String(isChosen)}">${label}</button>`;
  });
  const exportAs = (format: string): Content =>
    html`<button class="slight" formaction="export" name="format" value="${format}">Export ${format.toUpperCase()}</button>`;
  return html`<form class="card" action="activity" role="search" aria-label="Filter the requests">
    <div class="fields four">
      ${form.input("person", "Person", { placeholder: "Anyone", pick: "person" })}
      ${form.input("channel", "Channel", { placeholder: "Any", pick: "channel" })}
      ${form.select("show", "Outcome", Object.fromEntries([...SHOWN].map(([value, { label }]) => [value, label])))}
      ${form.select("why", "Reason", { "": "Any", ...CAUSES })}
      ${form.input("since", "First day (UTC)", { type: "date" })}
      ${form.input("until", "Last day (UTC)", { type: "date" })}
      ${form.input("task", "Task", { placeholder: "Any" })}
      <div class="row submit"><button class="primary">Filter</button>${link("activity", "Clear")}</div>
    </div>
    <div class="row spread"><div class="row tight">${periods}</div><div class="row tight">${exportAs("csv")}${exportAs("json")}</div></div>
  </form>`;
}

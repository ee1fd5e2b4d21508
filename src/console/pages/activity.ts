import { sumOf } from "../../admin/group-by.js";
import { listRequests, MAX_STEPS, type Request } from "../../admin/requests.js";
import { type Told, tell } from "../../admin/story.js";
import type { AuditEntry } from "../../domain/run.js";
import { filteredActivity, filterForm, filterOf } from "../filter.js";
import { badge, banner, type Content, card, counted, empty, html, link, number, table, time, to } from "../html.js";
import { endingBadge, withRemedy } from "../names.js";
import type { Handler, Visit } from "../page.js";

const PAGE_ROWS = 50;

export function flagsOf(steps: Pick<AuditEntry, "unknownLinks" | "maskedSecrets">[]): Content {
  const [links, secrets] = [sumOf(steps, (step) => step.unknownLinks), sumOf(steps, (step) => step.maskedSecrets)];
  return [
    links > 0 && html` ${badge("warn", counted(links, "unknown link"))}`,
    secrets > 0 && html` ${badge("warn", counted(secrets, "secret masked", "secrets masked"))}`,
  ];
}

export const outcomeOf = ({ ending, isPartial, steps }: Told): Content => [
  isPartial ? badge("bad", "Partly refused") : endingBadge(ending),
  flagsOf(steps),
];

/** One row for each request, on whichever page it stands. */
export async function requestsTable(visit: Visit, requests: Request[]): Promise<Content> {
  const rows = (await tell(visit, requests)).map((told) => [
    time(told.atMs),
    withRemedy(told),
    outcomeOf(told),
    link(to("request", { id: told.run, at: `${told.atMs}-${told.steps.at(-1)?.atMs}` }), "Steps", "button slight"),
  ]);
  return table(["Time", "What happened", "Outcome", ""], rows);
}

/** Says that a period holds more than can be counted at once. */
export const cutBanner = (cutAtMs: number | undefined): Content =>
  cutAtMs !== undefined &&
  banner(
    "warn",
    html`Requests before ${time(cutAtMs)} are left out`,
    html`This period holds over ${number(MAX_STEPS)} decisions. Choose fewer days under Activity, or use <code>readgate audit</code>.`,
  );

const keyOf = ({ run, atMs }: Request): string => `${run}-${atMs}`;

async function listOf(visit: Visit, requests: Request[]): Promise<Content> {
  const { form } = visit;
  if (requests.length === 0) {
    const help = html`Try a longer period, or ${link("activity?period=all", "clear the filter")}. If nobody has asked yet, ${link("setup", "Set-up")} leads to a first read.`;
    return card("No requests", empty("Nothing matches", help));
  }
  // Each page starts after a given request, so requests that arrive meanwhile do not shift it.
  const start = requests.findIndex((request) => keyOf(request) === form.get("after")) + 1;
  const shown = requests.slice(start, start + PAGE_ROWS);
  const hasOlder = start + PAGE_ROWS < requests.length;
  const paging = html`<div class="row">
    ${start > 0 && link(filteredActivity(form), "Newest", "button")}
    ${hasOlder && link(filteredActivity(form, { after: shown.map(keyOf).at(-1) }), "Older", "button")}
    <small>Showing ${number(start + 1)} to ${number(start + shown.length)}.</small>
  </div>`;
  return card(counted(requests.length, "request"), [
    await requestsTable(visit, shown),
    requests.length > PAGE_ROWS && paging,
  ]);
}

export const activityPage: Handler = async (visit) => {
  const filter = await filterOf(visit);
  const found = filter && (await listRequests(visit, filter));
  return {
    section: "activity",
    title: "Activity",
    about: "Each time that someone asked an agent something, newest first.",
    body: [filterForm(visit), found && [cutBanner(found.cutAtMs), await listOf(visit, found.requests)]],
  };
};

import { type ActivityPage, activity, RULE_IDS, wordsOf } from "../../admin/activity.js";
import { type Names, suggestedNames } from "../../admin/names.js";
import type { AuditEntry } from "../../domain/run.js";
import { FILTER_FIELDS, filterOf, positionOf, positionText, SHOW_CHOICES } from "../filter.js";
import { type Form, suggestions } from "../form.js";
import { badge, type Content, card, counted, empty, html, link, table, time, to, written } from "../html.js";
import { endingBadge, named } from "../names.js";
import type { Handler } from "../page.js";

const DOINGS = new Map([
  ["resolve_references", "Open a link"],
  ["check_publication", "Check an answer"],
  ["check_sources", "Check memory"],
  ["check_links", "Check links"],
  ["hook", "Open a link"],
  ["slack_thread", "Read a thread"],
  ["slack_history", "Read messages"],
  ["slack_message", "Read a message"],
  ["slack_activity", "Catch up"],
  ["slack_search", "Search"],
  ["slack_file", "Read a file"],
  ["slack_channels", "List channels"],
  ["slack_channel_info", "Read channel details"],
  ["slack_user", "Look up a person"],
  ["slack_emoji", "List emoji"],
]);

/** What a tool was called to do, in plain words. */
export const doingOf = (tool: string): string => DOINGS.get(tool) ?? tool;

export const flagsOf = ({ unknownLinks = 0, maskedSecrets = 0 }: AuditEntry): Content => [
  unknownLinks > 0 && html` ${badge("warn", counted(unknownLinks, "unknown link"))}`,
  maskedSecrets > 0 && html` ${badge("warn", counted(maskedSecrets, "secret masked", "secrets masked"))}`,
];

const rowOf = (entry: AuditEntry, names: Names): Content[] => [
  time(entry.atMs),
  link(to("activity", { person: entry.requester }), named(names, entry.requester)),
  html`${doingOf(entry.tool)}<small>${entry.source !== undefined && html`from ${named(names, entry.source)} `}to ${named(names, entry.destination)}</small>`,
  html`${endingBadge(entry)}${flagsOf(entry)}<small title="${wordsOf(entry.rule).reason}">${entry.rule}</small>`,
  link(to("task", { id: entry.task }), written(entry.task), "long"),
];

const filterForm = (form: Form, { people, channels }: { people: string[]; channels: string[] }): Content =>
  html`<form class="card" action="activity" role="search" aria-label="Filter the decisions">
    <div class="fields four">
      ${form.input("person", "Person", { placeholder: "Name or id", suggestions: "people" })}
      ${form.input("place", "Channel", { placeholder: "#name or link", suggestions: "channels" })}
      ${form.input("since", "From (UTC)", { placeholder: "7d, today or a date" })}
      ${form.input("until", "Until (UTC)", { placeholder: "now" })}
      ${form.select("show", "Outcome", SHOW_CHOICES)}
      ${form.select("rule", "Rule", { "": "Any", ...Object.fromEntries(RULE_IDS.map((id) => [id, id])) })}
      ${form.input("task", "Task", { placeholder: "Its id" })}
      <div class="row submit"><button class="primary">Filter</button>${link("activity", "Clear")}</div>
    </div>
    ${suggestions("people", people)}${suggestions("channels", channels)}
  </form>`;

function listOf({ entries, next, names }: ActivityPage, form: Form): Content {
  const query = form.pick(...FILTER_FIELDS);
  const isFirst = positionOf(form) === undefined;
  if (entries.length === 0) {
    const isWhole = isFirst && Object.values(query).every((value) => value === "");
    const body = isWhole
      ? empty(
          "No decisions yet",
          html`Each read and each answer that is checked will stand here. ${link("setup", "Set-up")} leads to the first.`,
        )
      : empty("No decision matches", html`Widen the times, or ${link("activity", "clear the filter")}.`);
    return card("Decisions", body);
  }
  const exportAs = (format: string): Content =>
    link(to("export", { ...query, format }), `Export ${format.toUpperCase()}`, "button slight");
  return card(
    "Decisions",
    html`${table(
      ["Time", "Person", "Request", "Outcome", "Task"],
      entries.map((entry) => rowOf(entry, names)),
    )}
      <div class="row">
        ${!isFirst && link(to("activity", query), "Newest", "button")}
        ${next ? link(to("activity", { ...query, before: positionText(next) }), "Older", "button") : html`<small>There are no older ones.</small>`}
      </div>`,
    {
      about: "Newest first, one for each source. An export holds all that match.",
      action: html`<div class="row">${exportAs("csv")}${exportAs("json")}</div>`,
    },
  );
}

export const activityPage: Handler = async (visit) => {
  const { form } = visit;
  const filter = await filterOf(visit);
  const [page, suggested] = await Promise.all([
    filter && activity(visit, filter, positionOf(form)),
    suggestedNames(visit),
  ]);
  return {
    section: "activity",
    title: "Activity",
    about: "Every decision that was made. Open a task for its whole story.",
    body: [filterForm(form, suggested), page && listOf(page, form)],
  };
};

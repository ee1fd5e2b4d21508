import { endingOf, wordsOf } from "../../admin/activity.js";
import type { Decision } from "../../admin/audit.js";
import type { Names } from "../../admin/names.js";
import { type Story, storyOf } from "../../admin/story.js";
import type { Given } from "../../admin/trace.js";
import { TASK_ID } from "../../domain/facts.js";
import type { AuditEntry, Marker } from "../../domain/run.js";
import { positionOf, positionText } from "../filter.js";
import {
  badge,
  banner,
  type Content,
  card,
  counted,
  empty,
  html,
  items,
  joined,
  link,
  outward,
  prose,
  time,
  to,
  written,
} from "../html.js";
import { authorLine, endingBadge, named, namedWithId, reasonOf, TONES } from "../names.js";
import type { Handler } from "../page.js";
import { doingOf, flagsOf } from "./activity.js";

const MAX_LINKS = 20;

/** One link opens a whole thread. Messages from across a channel need one each. */
function linksOf({ kind, permalink, messageLinks, file }: Given): Content {
  const each = kind === "thread" ? [] : messageLinks;
  const links = each.slice(0, MAX_LINKS).map((href, index) => outward(href, `message ${index + 1}`));
  const more = each.length > MAX_LINKS && `, and ${each.length - MAX_LINKS} more in the export`;
  return [
    permalink && html`<div>${outward(permalink, "Open in Slack")}${file && html` · file <code>${file}</code>`}</div>`,
    links.length > 0 && html`<details><summary>Each message in Slack</summary>${joined(links)}${more}</details>`,
  ];
}

function reasonsOf(entries: AuditEntry[], names: Names): Content {
  return [...new Set(entries.map(({ rule }) => rule))].map((rule) => {
    const { reason, remedy } = wordsOf(rule);
    const sources = entries.flatMap((entry) =>
      entry.rule === rule && entry.source ? [named(names, entry.source)] : [],
    );
    return html`<div>${sources.length > 0 && html`From ${joined(sources)}. `}${prose(reason)} <code class="quiet">${rule}</code>${remedy && html`<div class="quiet">${prose(remedy)}</div>`}</div>`;
  });
}

/** One refusal stops a whole answer, so a check with any is shown as stopped, by those sources alone. */
function stepOf(step: Decision[], names: Names): Content {
  const entries = step.map(({ entry }) => entry);
  const stopping = entries.filter(({ outcome }) => outcome === "refused");
  const entry = stopping.find((one) => endingOf(one) === "refused") ?? stopping[0] ?? entries[0];
  if (!entry) return undefined;
  return html`<li class="${TONES[endingOf(entry)]}">
    <div><b>${doingOf(entry.tool)}</b> for ${named(names, entry.destination)} ${endingBadge(entry)}${entries.map(flagsOf)}</div>
    ${reasonsOf(stopping.length > 0 ? stopping : entries, names)}
    ${step.map(({ given }) => given && linksOf(given))}
    <small>${time(entry.atMs)} · asked by ${named(names, entry.requester)}${entry.messages > 0 && ` · ${counted(entry.messages, "message")}`} · ${entry.tool}</small>
  </li>`;
}

function markerBadges({ traits }: Marker): Content {
  if (!traits) return badge("plain", "Judged when it answers");
  return html`<span>${traits.private ? badge("warn", "Private") : badge("plain", "Public")} ${traits.shared && badge("warn", "Shared")}</span>`;
}

function runOf(run: Story["runs"][number], names: Names, nowMs: number): [Content, Content] {
  const state = run.revoked ? badge("bad", "Revoked") : badge("plain", "Ended");
  const isOpen = !run.revoked && run.expiresAtMs > nowMs;
  const further = run.destinations.map((id) => named(names, id));
  return [
    html`${namedWithId(names, run.requester)} asked in ${named(names, run.origin)}
      <small>${time(run.openedAtMs)}${run.host && html` · through ${written(run.host)}`}</small>
      <small>${run.scope === "linked" ? "May read what was linked" : "May read all that the policy allows"}${further.length > 0 && html`, and can also write to ${joined(further)}`}</small>
      <small><code>${run.id}</code></small>`,
    isOpen ? link(to("stop", { kind: "run", target: run.id }), "End this run…", "button slight") : state,
  ];
}

export const taskPage: Handler = async (visit) => {
  const id = visit.form.typed("id");
  const story = TASK_ID.test(id) ? await storyOf(visit, id, positionOf(visit.form)) : undefined;
  const frame = { section: "activity", title: "Task", about: written(id) } as const;
  if (!story || story.runs.length + story.steps.length + story.markers.length === 0) {
    const help = html`Its id may be mistyped, or belong to another workspace. Find it under ${link("activity", "Activity")}.`;
    return { ...frame, status: 404, body: empty("The store holds nothing of this task", help) };
  }
  const { runs, markers, steps, names, revoked, earlier } = story;
  const none = (text: string): Content => html`<p class="quiet">${text}</p>`;
  const which = { kind: "task", target: id };
  const timeline = html`${earlier && html`<p>${link(to("task", { id, before: positionText(earlier) }), "Earlier decisions")}</p>`}
    <ol class="timeline">${steps.map((step) => stepOf(step, names))}</ol>`;
  return {
    ...frame,
    actions: [
      link(to("export", { task: id, format: "csv" }), "Export CSV", "button"),
      link(to("export", { task: id, format: "json" }), "Export JSON", "button"),
      revoked ? link("switches", "See the switch", "button") : link(to("stop", which), "Stop this task…", "button"),
    ],
    body: [
      revoked && banner("bad", "This task is stopped", [reasonOf(revoked), authorLine(revoked)]),
      html`<div class="columns">
        ${card("Who asked", runs.length > 0 ? items(runs.map((run) => runOf(run, names, visit.now()))) : none("Its runs are older than the store keeps."), { about: story.moreRuns ? "The newest of its runs." : "Each request is a run." })}
        ${card("Marked with", markers.length > 0 ? items(markers.map((marker) => [named(names, marker.source), markerBadges(marker)])) : none("Nothing from Slack, so it may answer anywhere."), { about: "Its answers go only where all of these may go." })}
      </div>`,
      card("What happened", steps.length > 0 ? timeline : none("The store holds no decision of this task."), {
        about: "Oldest first. The text that was read is not kept: the links open it in Slack.",
      }),
    ],
  };
};

import { sumOf } from "../../admin/group-by.js";
import { type Story, storyOf, type ToolCall } from "../../admin/story.js";
import { RUN_ID } from "../../admin/switches.js";
import type { Given } from "../../admin/trace.js";
import type { Marker } from "../../domain/run.js";
import {
  badge,
  banner,
  type Content,
  card,
  counted,
  empty,
  facts,
  html,
  type Item,
  items,
  joined,
  link,
  outward,
  quiet,
  time,
  to,
  written,
} from "../html.js";
import { allNamed, ENDING_WORDS, endingBadge, named, whyAndWho, withRemedy, worded } from "../names.js";
import type { Handler } from "../page.js";
import { flagsOf, outcomeOf } from "./activity.js";

const MAX_LINKS = 20;

/** One link opens a whole thread. Messages from across a channel need one each. */
function linksOf({ kind, permalink, messageLinks, file }: Given): Content {
  const each = kind === "thread" ? [] : messageLinks;
  const links = each.slice(0, MAX_LINKS).map((href, index) => outward(href, `message ${index + 1}`));
  const more =
    each.length > MAX_LINKS && html`, and ${each.length - MAX_LINKS} more in <code>readgate audit --run</code>`;
  return [
    permalink && html`<div>${outward(permalink, "Open in Slack")}${file && html` · file <code>${file}</code>`}</div>`,
    links.length > 0 && html`<details><summary>Each message in Slack</summary>${joined(links)}${more}</details>`,
  ];
}

function callItem({ doing, ending, entries, reasons, given }: ToolCall): Content {
  const [{ atMs, tool }] = entries;
  const messages = sumOf(entries, (entry) => entry.messages);
  const rules = [...new Set(reasons.map(({ rule }) => rule))];
  return html`<li class="${ENDING_WORDS[ending][0]}">
    <div><b>${doing}</b> ${endingBadge(ending)}${flagsOf(entries)}</div>
    ${reasons.map(({ sentence }) => html`<div>${worded(sentence)}</div>`)}
    ${given.map(linksOf)}
    <small>${time(atMs, "seconds")}${messages > 0 && ` · ${counted(messages, "message")}`} · <code>${tool}</code> · ${rules.length > 1 ? "rules" : "rule"} <code>${rules.join(", ")}</code></small>
  </li>`;
}

const markerBadges = ({ traits }: Marker): Content =>
  traits &&
  html`<span>${traits.private ? badge("warn", "Private") : badge("plain", "Public")} ${traits.shared && badge("warn", "Shared outside")}</span>`;

function detailsOf({ told: { opened, run, atMs }, task, names }: Story): Content {
  const scope = opened?.scope === "linked" ? "Only what was linked or mentioned" : "All that the person may";
  const others = link(to("activity", { task, period: "all" }), "All of its requests");
  const rows: [string, Content][] = [
    ["Asked", time(atMs)],
    ["Through", opened?.host && written(opened.host)],
    ["May read", opened && scope],
    ["Can also write to", opened && opened.destinations.length > 0 && allNamed(names, opened.destinations)],
    ["Task", [written(task), html`<small>${others}</small>`]],
    ["Run", html`<code>${run}</code>`],
  ];
  return facts(rows.filter(([, value]) => value));
}

export const requestPage: Handler = async (visit) => {
  const id = visit.form.get("id");
  const [sinceMs, untilMs] = /^(\d{1,15})-(\d{1,15})$/.exec(visit.form.get("at"))?.slice(1).map(Number) ?? [];
  const story = RUN_ID.test(id) ? await storyOf(visit, { run: id, sinceMs, untilMs }) : undefined;
  const frame = { section: "activity", title: "Request" } as const;
  if (!story) {
    const help = html`It may be older than the store keeps, or belong to another workspace. Look under ${link("activity", "Activity")}.`;
    return { ...frame, status: 404, body: empty("There is no such request", help) };
  }
  const { told, task, calls, markers, names, stopped, hasEarlier } = story;
  const isOpen = !stopped.run && (told.opened?.expiresAtMs ?? 0) > visit.now();
  const stop = stopped.task ?? stopped.run;
  const seen = markers.map((marker): Item => [named(names, marker.source), markerBadges(marker)]);
  const remembered = items(seen, quiet("Nothing from Slack, so it may answer anywhere."));
  return {
    ...frame,
    actions: [
      isOpen && link(to("stop", { kind: "run", target: id }), "End this request…", "button"),
      stopped.task
        ? link("switches", "See the switch", "button")
        : link(to("stop", { kind: "task", target: task }), "Stop the whole task…", "button"),
    ],
    body: [
      stop && banner("bad", stopped.task ? "Its task is stopped" : "It was ended", whyAndWho(stop)),
      card("What happened", html`<div>${withRemedy(told)}</div>`, { action: html`<span>${outcomeOf(told)}</span>` }),
      card("Steps", html`<ol class="timeline">${calls.map(callItem)}</ol>`, {
        about: `${hasEarlier ? "The newest, oldest first" : "Oldest first"}. What was asked and read is not kept: the links open it in Slack.`,
      }),
      html`<div class="columns">
        ${card("Details", detailsOf(story))}
        ${card("What the agent has seen", remembered, { about: "In the whole task. Its answers go only where all of these may go." })}
      </div>`,
    ],
  };
};

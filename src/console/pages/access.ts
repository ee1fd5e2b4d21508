import { endingOf, wordsOf } from "../../admin/activity.js";

import { type Explained, explain, placeFacts, requesterFacts, sourceFacts } from "../../admin/explain.js";
import type { Asked } from "../../admin/memo.js";
import { findPerson, findPlace, namesOf, suggestedNames } from "../../admin/names.js";
import { type Reach, reach, wantedChannels } from "../../admin/reach.js";
import { attempt } from "../../domain/result.js";
import { valueOr } from "../filter.js";
import { suggestions } from "../form.js";
import {
  badge,
  banner,
  type Content,
  card,
  counted,
  empty,
  facts,
  html,
  items,
  link,
  prose,
  table,
  to,
  written,
} from "../html.js";
import { capital, namedWithId, TONES } from "../names.js";
import type { Handler, Visit } from "../page.js";

const MAX_CHANNEL_ROWS = 200;

function decisionOf(explained: Explained, requester: string): Content {
  const { allowed, rule, reason, remedy, source, destinations, retryAfterSeconds } = explained;
  const ending = endingOf({ outcome: allowed ? "allowed" : "refused", rule });
  const isShort = rule === "rate-limited";
  const line = (id: string, lines: string[]): Content =>
    html`${written(lines.join(" · "))} <code class="quiet">${id}</code>`;
  return [
    banner(TONES[ending], ending === "delayed" ? "Not decided yet" : capital(ending), [
      html`<p>${isShort ? "Slack's allowance is short, and what is left of it is kept for reads." : prose(reason)}</p>`,
      remedy && !isShort && html`<p><b>Remedy:</b> ${prose(remedy)}</p>`,
      retryAfterSeconds !== undefined && html`<p>Try again in ${retryAfterSeconds} s.</p>`,
    ]),
    facts([
      ["Person", line(requester, requesterFacts(explained))],
      ["Source", source ? line(source.id, sourceFacts(source)) : "not found"],
      ["Destination", destinations.map((seen) => line(seen.id, placeFacts(seen)))],
      ["Rule", html`<code>${rule}</code>`],
    ]),
    allowed && html`<small>A run's scope and quota can still stop a read.</small>`,
  ];
}

async function answerOf(visit: Visit): Promise<Content> {
  const { form, installation, workspace } = visit;
  const [person = "", source = "", destination] = ["person", "source", "destination"].map((name) => form.get(name));
  if (!person && !source && !destination) return undefined;
  const requester = valueOr(form, "person", await findPerson(visit, person));
  if (source === "") form.reject("source", "Give a channel's name, or paste a link to a message.");
  const origin = valueOr(form, "destination", await findPlace(visit, destination || "direct"));
  if (!requester || !origin || !form.valid) return undefined;

  const question = { requester, origin, destinations: [], source, optional: true };
  const asked = await attempt(() => explain(installation, question, workspace));
  if (!asked.ok) return banner("warn", "Slack could not be asked", prose(asked.error.message));
  return asked.value.ok ? decisionOf(asked.value.value, requester) : form.reject("source", `Give ${asked.value.error}`);
}

async function questionCard(visit: Visit): Promise<Content> {
  const { form } = visit;
  const [answer, { people, channels }] = await Promise.all([answerOf(visit), suggestedNames(visit)]);
  return card(
    "Would this read be allowed?",
    html`<form class="stack" action="access">
      <div class="fields">
        ${form.input("person", "Person", { suggestions: "people", help: "A name, an id or a profile link." })}
        ${form.input("source", "Source", { suggestions: "channels", help: "A #channel, or a link to a message." })}
        ${form.input("destination", "Destination", { suggestions: "places", placeholder: "direct", help: "A #channel or link; or direct, internal or external." })}
      </div>
      <div><button class="primary">Check</button></div>
      ${suggestions("people", people)}${suggestions("channels", channels)}${suggestions("places", ["direct", "internal", "external", ...channels])}
    </form>${answer}`,
    { about: "It asks Slack for the live facts. No message is fetched, and nothing is recorded." },
  );
}

async function wantedCard(visit: Visit): Promise<Content> {
  const wanted = await wantedChannels(visit);
  const names = await namesOf(
    visit,
    wanted.map(({ source }) => source),
  );
  const rows = wanted.map(({ source, count, rule }): [Content, Content] => [
    html`${namedWithId(names, source)}<small>${rule === "not-invited" ? html`Type <code>/invite</code> and the bot's name in it.` : wordsOf(rule).reason}</small>`,
    link(to("activity", { place: source, rule, since: "7d" }), counted(count, "refusal")),
  ]);
  const body =
    rows.length > 0
      ? items(rows)
      : empty("None", "A channel stands here when someone asks for it and the app cannot read it.");
  return card(html`<span id="wanted">Asked for without an invitation</span>`, body, { about: "The last 7 days." });
}

function reachBody({ channels, hasAccount }: Reach, { form }: Visit): Content {
  if (channels.length === 0) {
    return empty(
      "The app is in no channel",
      html`Type <code>/invite</code> and the bot's name in each channel that it should read.`,
    );
  }
  const wanted = form.get("find").replace(/^#/, "").toLowerCase();
  const found = channels.filter(({ name = "" }) => name.toLowerCase().includes(wanted));
  const [yes, no] = [badge("good", "Can read"), html`<span class="quiet">No</span>`];
  const rows = found
    .slice(0, MAX_CHANNEL_ROWS)
    .map((channel) => [
      written(`#${channel.name ?? channel.id}`),
      [channel.private ? "Private" : "Public", channel.shared && ", shared", channel.archived && ", archived"],
      channel.joinedBy.includes("bot") ? yes : no,
      ...(hasAccount ? [channel.joinedBy.includes("account") || !channel.private ? yes : no] : []),
    ]);
  const search = html`<form action="access#reach" class="fields">${form.input("find", "Find a channel")}<div class="row submit"><button>Find</button></div></form>`;
  return [
    (channels.length > MAX_CHANNEL_ROWS || wanted !== "") && search,
    table(["Channel", "Kind", "Bot", ...(hasAccount ? ["Read account"] : [])], rows),
    rows.length < channels.length &&
      html`<small>Showing ${rows.length} of ${counted(channels.length, "channel")}.</small>`,
    html`<small>${hasAccount ? "The read account also reads every other public channel." : html`With a ${link("setup#account", "read account")}, public channels need no invitation.`} The rules and the policy still decide each read.</small>`,
  ];
}

const reachCard = (asked: Asked<Reach>, visit: Visit): Content =>
  card(
    html`<span id="reach">What the app can read</span>`,
    asked.ok ? reachBody(asked.value, visit) : empty("Slack's lists are not at hand", prose(asked.error)),
    { about: "As Slack listed it within the last 5 minutes." },
  );

export const accessPage: Handler = async (visit) => {
  const [question, wanted, reached] = await Promise.all([questionCard(visit), wantedCard(visit), reach(visit)]);
  return {
    section: "access",
    title: "Access",
    about: "Who may have what read, and where the answer may go.",
    body: [question, html`<div class="columns">${reachCard(reached, visit)}${wanted}</div>`],
  };
};

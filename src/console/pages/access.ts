import { type Explained, explain } from "../../admin/explain.js";
import { idIn } from "../../admin/find.js";
import { BadValue } from "../../admin/input.js";
import { BOT, channelName, nameIn, namesOf } from "../../admin/names.js";
import { type Reach, reach, uninvited } from "../../admin/reach.js";
import { listRequests } from "../../admin/requests.js";
import { attempt } from "../../domain/result.js";
import { weekStart } from "../filter.js";
import {
  banner,
  type Content,
  card,
  command,
  counted,
  empty,
  facts,
  html,
  type Item,
  items,
  link,
  prose,
  table,
  to,
  written,
} from "../html.js";
import { ENDING_WORDS, named, worded } from "../names.js";
import type { Handler, Visit } from "../page.js";
import { picked } from "../picker.js";

const MAX_CHANNEL_ROWS = 200;

function decisionOf(explained: Explained): Content {
  const { ending, sentence, remedy, privately, rule, retryAfterSeconds, facts: found } = explained;
  const rows = found.map(([title, id, words]): [string, Content] => [
    title,
    html`${written(words.join(" · "))} <code class="quiet">${id}</code>`,
  ]);
  return [
    banner(
      ENDING_WORDS[privately ? "private" : ending][0],
      { allowed: "Yes", refused: privately ? "Only privately" : "No", delayed: "Could not check" }[ending],
      [
        html`<p>${worded(sentence)}</p>`,
        privately && html`<p>${worded(privately)}</p>`,
        retryAfterSeconds === undefined
          ? remedy && html`<p><b>What helps:</b> ${worded(remedy)}</p>`
          : html`<p>Try again in ${retryAfterSeconds} s.</p>`,
      ],
    ),
    html`<details><summary>What Slack said</summary>${facts([...rows, ["Rule", html`<code>${rule}</code>`]])}</details>`,
  ];
}

async function answerOf(visit: Visit): Promise<Content> {
  const { form } = visit;
  const about = form.get("about");
  if (!form.has("person") || !form.has("about")) return undefined;
  const requester = await picked(visit, "person", "person");
  if (about === "") form.reject("about", "Give a channel's name, or paste a link to a message or a file.");
  const origin = form.get("place") ? await picked(visit, "place", "audience") : "direct";
  if (!requester || !origin || !form.valid) return undefined;

  // A link goes to the policy as it is, since it may lead to a file or into another workspace.
  const source = /^<?https?:/.test(about) ? about : (idIn("channel", about) ?? about);
  const asked = await attempt(() => explain(visit, { requester, origin, destinations: [], source, optional: true }));
  if (asked.ok) return decisionOf(asked.value);
  const { error } = asked;
  if (error instanceof BadValue) return form.reject("about", `${error.message.replace(/^expected/, "Give")}.`);
  return banner("warn", "Could not check", prose(error.message));
}

async function questionCard(visit: Visit): Promise<Content> {
  const { form } = visit;
  const answer = await answerOf(visit);
  return card(
    "Can their agent read it?",
    html`<form class="stack" action="access">
      <div class="fields">
        ${form.input("person", "Who asks", { pick: "person" })}
        ${form.input("about", "About what", { pick: "channel", help: "A channel, or a link to a message or a file." })}
        ${form.input("place", "Where they ask", { pick: "audience", placeholder: "In a private chat", help: "The channel whose people would see the answer. Leave it empty for a private chat, such as their own AI app." })}
      </div>
      <div><button class="primary">Check</button></div>
    </form>${answer}`,
    {
      about: html`This asks Slack how things stand now, and reads no message. For a past refusal, see ${link("activity?show=refused", "Activity")}.`,
    },
  );
}

async function uninvitedCard(visit: Visit): Promise<Content> {
  const { requests } = await listRequests(visit, { cause: "uninvited", sinceMs: weekStart(visit.now()) });
  const { channels, unchecked } = await uninvited(visit, requests);
  const names = await namesOf(visit, [BOT, ...channels.map(({ key }) => key)]);
  const rows = channels.map(
    ({ key, requests: refused }): Item => [
      [
        named(names, key),
        !unchecked && !names.has(key) && html`<small>Slack hides its name: it is private, or gone.</small>`,
      ],
      link(to("activity", { channel: key, why: "uninvited" }), counted(refused.length, "request")),
    ],
  );
  const advice = unchecked
    ? banner("warn", "Could not check whether the bot has been invited since", prose(unchecked))
    : html`<p>Type this in each channel that agents should read:</p>${command(`/invite ${nameIn(names, BOT)}`)}`;
  const none = empty("None", "A channel is listed here when someone asks about it and the bot isn't in it.");
  const body = [rows.length > 0 && advice, items(rows, none)];
  const title = unchecked ? "Channels that the bot wasn't in" : "Channels that the bot isn't in";
  return card(html`<span id="uninvited">${title}</span>`, body, {
    about: "People asked about these in the last 7 days.",
  });
}

function reachBody({ channels, hasAccount }: Reach): Content {
  const invite = html`Type <code>/invite</code> and the bot's name in each channel that it should read.`;
  if (channels.length === 0) return empty("The bot is in no channel", invite);
  const shown = channels.slice(0, MAX_CHANNEL_ROWS);
  const names = new Map(shown.map((channel) => [channel.id, channelName(channel)]));
  const rows = shown.map((channel) => [
    named(names, channel.id),
    [channel.private ? "Private" : "Public", channel.shared && ", shared outside", channel.archived && ", archived"],
    ...(hasAccount ? [channel.reader === "bot" ? "The bot" : "The read account"] : []),
  ]);
  return [
    table(["Channel", "Kind", ...(hasAccount ? ["Read by"] : [])], rows),
    rows.length < channels.length &&
      html`<small>Showing ${rows.length} of ${counted(channels.length, "channel")}.</small>`,
    !hasAccount &&
      html`<small>With a ${link("setup#account", "read account")}, public channels need no invitation.</small>`,
  ];
}

async function reachCard(visit: Visit): Promise<Content> {
  const reached = await reach(visit);
  const opener = html`<form action="channel" class="fields">${visit.form.input("id", "Open a channel's page", { pick: "channel" })}<div class="row submit"><button>Open</button></div></form>`;
  const list = reached.ok ? reachBody(reached.value) : empty("Could not check", prose(reached.error));
  const about = "An agent reads one only if the person who asks can see it, and your rules allow it.";
  return card("Channels that readgate can reach", [opener, list], { about });
}

export const accessPage: Handler = async (visit) => {
  const [question, wanted, reached] = await Promise.all([questionCard(visit), uninvitedCard(visit), reachCard(visit)]);
  return {
    section: "access",
    title: "Access",
    about: "Find out why someone was refused, and which channels agents can read.",
    body: [question, html`<div class="columns">${wanted}${reached}</div>`],
  };
};

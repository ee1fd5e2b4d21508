import { type Check, fatalChecks, isFault } from "../../admin/check.js";
import { sumOf } from "../../admin/group-by.js";
import { BOT, nameIn, namesOf } from "../../admin/names.js";
import { type HealthReport, health, type MethodUse, slackUse } from "../../admin/overview.js";
import { uninvited } from "../../admin/reach.js";
import { ENDINGS, listRequests, matches, type Request, tally } from "../../admin/requests.js";
import { isCertain, keptWarnings } from "../../admin/rule-warnings.js";
import { CAUSES } from "../../admin/rule-words.js";
import { showRules } from "../../admin/rules.js";
import { causeOf } from "../../admin/sentences.js";
import { tell } from "../../admin/story.js";
import { ago, capital } from "../../domain/words.js";
import { meter, trafficChart, useChart } from "../charts.js";
import { weekStart } from "../filter.js";
import {
  badge,
  banner,
  type Content,
  card,
  command,
  counted,
  empty,
  html,
  type Item,
  items,
  link,
  number,
  prose,
  quiet,
  type Tone,
  to,
} from "../html.js";
import { allNamed, ENDING_WORDS, withRemedy } from "../names.js";
import { type Handler, postForm, type Visit } from "../page.js";
import { cutBanner } from "./activity.js";

const MAX_UNINVITED = 30;
const MAX_CAUSES = 4;
/** Pressing "Check again" more often than this asks Slack nothing more. */
const RECHECK_AFTER_MS = 1_000;

const STATUSES: Record<Check["status"], [Tone, string]> = {
  ok: ["good", "OK"],
  warning: ["warn", "Warning"],
  failed: ["bad", "Failed"],
  skipped: ["plain", "Not used"],
};

const item = (title: Content, detail: Content, aside: Content): Item => [
  html`<b>${title}</b><small>${detail}</small>`,
  aside,
];

const button = (href: string, label: string): Content => link(href, label, "button slight");

const checkItem = ({ name, status, detail }: Check): Item =>
  item(capital(name), prose(detail), badge(...STATUSES[status]));

const MENDED_AT: Partial<Record<Check["name"], [page: string, label: string]>> = {
  switches: ["switches", "Go to the switches"],
  rules: ["rules", "Go to the rules"],
  "recent calls": ["activity?why=slack", "See the requests"],
};

function verdictBanner({ verdict, checks, slack }: HealthReport, nowMs: number): Content {
  const age = html`<small>${slack.ok ? `The token was checked ${ago(slack.value.atMs, nowMs)}.` : slack.error}</small>`;
  const lines = (found: Check[]): Content =>
    found.map(
      ({ name, detail }) => html`<p>${prose(detail)} ${link(...(MENDED_AT[name] ?? ["setup", "Go to set-up"]))}</p>`,
    );
  if (verdict === "failing") return banner("bad", "Not working", [lines(fatalChecks(checks)), age]);
  if (verdict === "degraded") return banner("warn", "Working, with problems", [lines(checks.filter(isFault)), age]);
  if (!verdict) return banner("warn", "Not known yet", age);
  const recent =
    checks.find(({ name }) => name === "recent calls")?.detail ??
    "The checks pass. No agent has read from Slack in the last day.";
  return banner("good", "Working", html`<p>${recent}</p>${age}`);
}

async function uninvitedItems(visit: Visit, requests: Request[]): Promise<Item[]> {
  const { channels, unchecked } = await uninvited(visit, requests);
  const ids = channels.map(({ key }) => key);
  if (ids.length === 0) return [];
  const names = await namesOf(visit, [BOT, ...ids.slice(0, MAX_UNINVITED)]);
  const listed = allNamed(names, ids, MAX_UNINVITED);
  const review = button("access#uninvited", "Review");
  if (unchecked) return [item(html`Could not check whether the bot is in ${listed} by now`, prose(unchecked), review)];
  const there = ids.length > 1 ? "in each that agents should read" : "there, if agents should read it";
  const advice = `People asked about ${ids.length > 1 ? "them" : "it"}. Type this ${there}:`;
  const invite = command(`/invite ${nameIn(names, BOT)}`);
  return [[html`<b>The bot isn't in ${listed}.</b><small>${advice}</small>${invite}`, review]];
}

async function unmatchedItems(visit: Visit): Promise<Item[]> {
  const { rules } = await showRules(await visit.store(), visit.workspace ?? "");
  const warnings = rules === "unreadable" ? [] : await keptWarnings(visit, rules);
  const entries = warnings.filter(isCertain).map(({ entry }) => entry);
  const title = `${counted(entries.length, "entry in your rules matches", "entries in your rules match")} nothing`;
  return entries.length > 0 ? [item(title, entries.join(", "), button("rules", "Review"))] : [];
}

function warningItems(requests: Request[], { slack }: HealthReport): Item[] {
  const [links, secrets] = (["unknownLinks", "maskedSecrets"] as const).map(
    (flag) => requests.filter((request) => matches(request, { flag })).length,
  );
  const slackScopes = (slack.ok ? slack.value.missingScopes : []).map(
    ({ scope, where, purpose }) => html`To ${purpose}, add <code>${scope}</code> under ${where}. `,
  );
  const all = [
    slackScopes.length > 0 &&
      item("The Slack app lacks some permissions", [slackScopes, "Then reinstall the app."], button("setup", "Review")),
    links &&
      item(
        `${counted(links, "answer")} had an unknown link`,
        "It wasn't in the question or in anything that the agent read. A planted message can make an agent smuggle text out that way.",
        button("activity?show=links", "Review"),
      ),
    secrets &&
      item(
        `${counted(secrets, "request")} came across a password or key in Slack`,
        "It was hidden from the agent, but people can still read it in Slack. Have it replaced.",
        button("activity?show=secrets", "Review"),
      ),
  ];
  return all.filter((one) => Array.isArray(one));
}

function limitCard(uses: MethodUse[]): Content {
  const [fullest] = uses;
  if (!fullest) return card("Slack's rate limit", quiet("readgate has made no call to Slack in the last day."));
  const share = fullest.peak / fullest.perMinute;
  const limited = sumOf(uses, (use) => use.limited);
  const lately = Math.max(
    ...uses.flatMap(({ buckets, perMinute }) => buckets.slice(-2).map(({ peak }) => peak / perMinute)),
  );
  const percent = (part: number): string => `${Math.round(part * 100)}%`;
  return card("Slack's rate limit", [
    meter(share, limited > 0 || share >= 1 ? "delayed" : "allowed"),
    html`<p>The busiest minute of the last day used <b>${percent(share)}</b> of what Slack promises to allow, and that of the last hour <b>${percent(lately)}</b>.
      ${limited > 0 ? html`Slack made ${counted(limited, "call")} wait. ${link("activity?why=slack", "See who was affected")}` : "Slack made no call wait."}</p>`,
    html`<details><summary>Each kind of call</summary><div class="methods">${uses.map(useChart)}</div>
      <small>The busiest minute of each half hour. The dashed line is the least that Slack promises to allow.</small></details>`,
  ]);
}

function trafficCard(requests: Request[], nowMs: number): Content {
  const totals = ENDINGS.map((ending) => {
    const { length } = requests.filter((request) => matches(request, { ending }));
    return html`<a class="${ending}" href="${to("activity", { show: ending })}"><b>${number(length)}</b><span class="swatch"></span>${ENDING_WORDS[ending][1]}</a>`;
  });
  const help = html`${link("setup", "Set-up")} leads to a first read. If servers are running, check that they use this store.`;
  return card(
    "Requests in the last 7 days",
    requests.length > 0
      ? [html`<div class="totals">${totals}</div>`, trafficChart(requests, weekStart(nowMs), nowMs)]
      : empty("None yet", help),
  );
}

async function causesCard(visit: Visit, requests: Request[]): Promise<Content> {
  const causes = tally(requests, ({ stops }) => stops.map(({ rule }) => causeOf(rule))).slice(0, MAX_CAUSES);
  const rows = await Promise.all(
    causes.map(async ({ key: why, requests: alike }): Promise<Item> => {
      const latest = await tell(visit, [alike[0]], ({ stops }) => stops.findLast(({ rule }) => causeOf(rule) === why));
      return [
        html`<b>${CAUSES[why]}</b><div>${latest.map(withRemedy)}</div>`,
        link(to("activity", { why }), counted(alike.length, "request")),
      ];
    }),
  );
  return (
    rows.length > 0 &&
    card("What gets in people's way", items(rows), { about: "The commonest reasons, each with its latest case." })
  );
}

async function weekOf(visit: Visit, checking: Promise<HealthReport>): Promise<Content> {
  const nowMs = visit.now();
  const [{ requests, cutAtMs }, uses] = await Promise.all([
    listRequests(visit, { sinceMs: weekStart(nowMs) }),
    slackUse(visit),
  ]);
  const [checked, channels, unmatched, causes] = await Promise.all([
    checking,
    uninvitedItems(visit, requests),
    unmatchedItems(visit),
    causesCard(visit, requests),
  ]);
  const fatal = fatalChecks(checked.checks);
  const lesser = fatal.length > 0 ? checked.checks.filter((check) => isFault(check) && !fatal.includes(check)) : [];
  const toDo = [...lesser.map(checkItem), ...channels, ...unmatched, ...warningItems(requests, checked)];
  return [
    toDo.length > 0 && card("Needs doing", items(toDo)),
    limitCard(uses),
    cutBanner(cutAtMs),
    trafficCard(requests, nowMs),
    causes,
  ];
}

export const overviewPage: Handler = async (visit) => {
  const checking = health(visit);
  // If the store cannot be read, the checks say why, so the page is shown without the week.
  const week = await weekOf(visit, checking).catch(async (cause: unknown) => {
    if ((await checking).hasStore) throw cause;
  });
  const checked = await checking;
  return {
    section: "overview",
    title: "Overview",
    actions: postForm(visit, "check-again", html`<button>Check again</button>`),
    body: [
      verdictBanner(checked, visit.now()),
      week ?? undefined,
      html`<details class="card"><summary>All checks</summary>${items(checked.checks.map(checkItem))}</details>`,
    ],
  };
};

export const checkAgainAction: Handler = async ({ memo, form }) => {
  memo.expire(RECHECK_AFTER_MS);
  return { redirect: form.get("from") === "setup" ? "setup" : "overview" };
};

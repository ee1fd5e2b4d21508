import { wordsOf } from "../../admin/activity.js";
import { type Check, storeChecks } from "../../admin/doctor.js";

import { namesOf } from "../../admin/names.js";
import { checkAgain, type MethodUse, slackHealth, slackUse, type Traffic, traffic } from "../../admin/overview.js";
import { wantedChannels } from "../../admin/reach.js";
import type { MissingScope } from "../../admin/scopes.js";
import { attempt, NoStoreError } from "../../domain/result.js";
import { ENDINGS, trafficChart, useChart } from "../charts.js";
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
  number,
  prose,
  type Tone,
  time,
  to,
} from "../html.js";
import { capital, named, TONES } from "../names.js";
import { type Handler, postForm, type Visit } from "../page.js";

const STATUSES: Record<Check["status"], [Tone, string]> = {
  ok: ["good", "OK"],
  warning: ["warn", "Warning"],
  failed: ["bad", "Failed"],
  skipped: ["plain", "Skipped"],
};

type Item = [body: Content, aside?: Content];

const item = (title: Content, detail: Content, href: string, label: string): Item => [
  html`<b>${title}</b><small>${detail}</small>`,
  link(href, label, "button slight"),
];

/** Unlike `doctor`, a page that is only looked at creates no store. */
async function checksOfStore({ installation, workspace }: Visit): Promise<Check[]> {
  const opened = await attempt(() => installation.store());
  if (opened.ok) return storeChecks(installation, workspace);
  const { error } = opened;
  const detail =
    error instanceof NoStoreError ? `There is none at ${error.location}. Set-up creates it.` : error.message;
  return [{ name: "store", status: "failed", detail }];
}

const checkItem = ({ name, status, detail }: Check): Item => [
  html`<b>${capital(name)}</b><small>${prose(detail)}</small>`,
  badge(...STATUSES[status]),
];

function scopesItem(missing: MissingScope[]): Item {
  const lines = missing.map(
    ({ scope, where, purpose }) => html`<small>Add <code>${scope}</code> to ${where}, to ${purpose}.</small>`,
  );
  const detail =
    missing.length > 0
      ? [lines, html`<small>Then reinstall the app.</small>`]
      : html`<small>The app has all that the tools use.</small>`;
  return [html`<b>Scopes</b>${detail}`, badge(...STATUSES[missing.length > 0 ? "warning" : "ok"])];
}

function statusBanner(failed: Check[], unchecked: string | undefined): Content {
  const [first] = failed;
  if (first) {
    const page = first.name === "switches" || first.name === "rules" ? first.name : "setup";
    const title = `Not working: ${counted(failed.length, "check")} failed`;
    return banner(
      "bad",
      title,
      html`${prose(first.detail)} ${link(page, `Go to ${page === "setup" ? "set-up" : page}`)}`,
    );
  }
  if (unchecked) return banner("warn", "The store works, and Slack is not checked yet", unchecked);
  return banner(
    "good",
    "Working",
    "The tokens, the workspace and the store pass their checks, and reading is enabled.",
  );
}

async function waitingItems(visit: Visit, week: Traffic, uses: MethodUse[]): Promise<Item[]> {
  const uninvited = (await wantedChannels(visit))
    .filter(({ rule }) => rule === "not-invited")
    .map(({ source }) => source);
  const names = await namesOf(visit, uninvited);
  const limited = uses.filter((use) => use.limited > 0).map(({ method }) => html`<code>${method}</code>`);
  const flagged = to("activity", { show: "flagged", since: "7d" });
  const waiting = [
    uninvited.length > 0 &&
      item(
        `${counted(uninvited.length, "channel is", "channels are")} asked for without an invitation`,
        joined(uninvited.map((id) => named(names, id))),
        "access#wanted",
        "Review",
      ),
    week.unknownLinks > 0 &&
      item(
        `Answers held ${counted(week.unknownLinks, "link")} that no source wrote`,
        "A planted message can make an agent carry data out in a link.",
        flagged,
        "Review",
      ),
    week.maskedSecrets > 0 &&
      item(
        `A secret was masked ${counted(week.maskedSecrets, "time")}`,
        "The agent did not get it, but it still stands in Slack. Have it replaced.",
        flagged,
        "Review",
      ),
    limited.length > 0 && item("Slack limited calls in the last day", joined(limited), "#allowance", "Review"),
  ];
  return waiting.filter((one) => one !== false);
}

function requestsCard(week: Traffic): Content {
  const totals = ENDINGS.map(
    (ending) =>
      html`<a class="${ending}" href="${to("activity", { show: ending, since: "7d" })}"><b>${number(week.totals[ending])}</b><span class="swatch"></span>${capital(ending)}</a>`,
  );
  const body = ENDINGS.some((ending) => week.totals[ending] > 0)
    ? [html`<div class="totals">${totals}</div>`, trafficChart(week)]
    : empty(
        "No requests in the last 7 days",
        html`${link("setup", "Set-up")} leads to a first read. If servers are running, check that they use this store.`,
      );
  return card("Requests", body, {
    about: "The last 7 days in UTC, counted once for each source. A delayed request was told to try again.",
  });
}

function refusalsCard({ refusals }: Traffic): Content {
  const rows = refusals.map(({ rule, ending, count }): Item => {
    const { reason, remedy = "" } = wordsOf(rule);
    const list = link(to("activity", { rule, since: "7d" }), html`<code>${rule}</code>`);
    return [
      html`${prose(reason)}<small>${prose(remedy)} ${list}</small>`,
      badge(TONES[ending], `${number(count)} ${ending}`),
    ];
  });
  const body =
    rows.length > 0
      ? items(rows)
      : empty("Nothing was refused", "The commonest causes will stand here, each with what would fix it.");
  return card("Commonest refusals", body, { about: "The last 7 days, with what would fix each." });
}

const allowanceCard = (uses: MethodUse[]): Content =>
  card(
    html`<span id="allowance">Slack's allowance</span>`,
    uses.length > 0
      ? html`<div class="methods">${uses.map(useChart)}</div>`
      : empty(
          "No calls in the last day",
          "Each Slack method gets a chart here once a server on this store has called it.",
        ),
    {
      about:
        "Calls in the busiest minute of each half hour. The dashed line is the least that Slack promises to allow.",
    },
  );

export const overviewPage: Handler = async (visit) => {
  const store = await checksOfStore(visit);
  const hasStore = !store.some(({ name, status }) => name === "store" && status === "failed");
  const [week, uses] = hasStore ? await Promise.all([traffic(visit), slackUse(visit)]) : [];
  const [health, waiting = []] = await Promise.all([
    slackHealth(visit),
    week && uses && waitingItems(visit, week, uses),
  ]);
  const checks = [...(health.ok ? health.value.checks : []), ...store];
  const scopes = health.ok && health.value.held ? [scopesItem(health.value.missingScopes)] : [];
  // A revoked person or task is the manager's own doing, and waits for nothing.
  const isFault = ({ name, status }: Check): boolean =>
    status === "failed" || (status === "warning" && name !== "switches");
  const faults = checks.filter(isFault).map(checkItem);
  const lacksScopes = health.ok && health.value.missingScopes.length > 0;
  const attention = [...faults, ...(lacksScopes ? scopes : []), ...waiting];
  return {
    section: "overview",
    title: "Overview",
    about: "Whether readgate works, and what waits for you.",
    actions: postForm(visit, "check-again", html`<button>Check again</button>`),
    body: [
      statusBanner(
        checks.filter(({ status }) => status === "failed"),
        health.ok ? undefined : health.error,
      ),
      card(
        "Waiting for you",
        attention.length > 0 ? items(attention) : html`<p class="quiet">Nothing needs your attention.</p>`,
      ),
      week && requestsCard(week),
      html`<div class="columns">
        ${week && refusalsCard(week)}
        ${card("Checks", items([...checks.map(checkItem), ...scopes]), { about: health.ok && html`Checked at ${time(health.value.atMs)}.` })}
      </div>`,
      uses && allowanceCard(uses),
    ],
  };
};

export const checkAgainAction: Handler = async (visit) => {
  checkAgain(visit);
  return { redirect: visit.form.get("from") === "setup" ? "setup" : "overview" };
};

import { type Command, Option } from "commander";
import { describeChange, periodOf } from "../../admin/audit.js";
import type { ManagerStore } from "../../admin/installation.js";
import { RUN_ID } from "../../admin/switches.js";
import type { AuditFilter, AuditPosition } from "../../domain/controls.js";
import { CONVERSATION_ID, DIRECTORY, isOffSlack } from "../../domain/facts.js";
import { UsageError } from "../../domain/result.js";
import { countsOf, type ListingFlags, listDecisions } from "../audit-listing.js";
import { withInstallation } from "../manager.js";
import { choiceOption, example, expecting, parseCount, parseTask, parseUser, workspaceOption } from "../options.js";
import { isoTime, jsonLine, paragraphs, report, stream, table, timeCell } from "../output.js";
import { warn } from "../terminal.js";

const TOP_CHANNELS = 10;
const TIME_FORMS = "an ISO date or time, today, yesterday, or an age such as 2h or 7d";
const FOREIGN_SOURCE = /^[\w-]+:\S{1,256}$/;

const parseChannel = expecting(
  (value) =>
    CONVERSATION_ID.test(value) ||
    isOffSlack(value) ||
    value === DIRECTORY ||
    (FOREIGN_SOURCE.test(value) && !value.includes("://")),
  "a conversation id such as C0123ABCD, or direct, internal, external or directory",
);

const parseId = expecting(
  (value) => /^(0|\d{1,15}-\d{1,15})$/.test(value),
  "a decision's id from --json, or 0 for the start",
);

function parsePosition(value: string): AuditPosition {
  const [atMs = 0, seq = 0] = parseId(value).split("-").map(Number);
  return { atMs, seq };
}

const NOT_IN_RECORDED_ORDER = ["last", "summary", "changes"];
const DECISION_FLAGS = ["requester", "task", "run", "host", "rule", "flagged", "channel", "outcome", "summary"];

interface AuditFlags extends ListingFlags, AuditFilter {
  since?: string;
  until?: string;
  rule?: string;
  changes?: boolean;
  summary?: boolean;
}

function filterOf(flags: AuditFlags): AuditFilter {
  const { workspace, requester, task, run, host, channel, outcome, rule, flagged } = flags;
  // The error does not repeat the value, since it may be the run's key.
  if (run !== undefined && !RUN_ID.test(run)) throw new UsageError("--run: expected a run's id, not its key.");
  const rules = rule === undefined ? undefined : [rule];
  const period = periodOf(flags, Date.now());
  if (period.ok) return { workspace, requester, task, run, host, channel, outcome, rules, flagged, ...period.value };
  const { error } = period;
  throw new UsageError(error === "order" ? "--since is later than --until." : `--${error}: expected ${TIME_FORMS}.`);
}

async function listChanges(store: ManagerStore, filter: AuditFilter, { last, json }: AuditFlags): Promise<void> {
  const changes = await store.changes(filter, last);
  if (changes.length === 0) return warn(`No change matches in ${store.location}.`);
  const lines = changes.map(({ atMs, by, reason = null, action, target = null, workspace = null }) =>
    jsonLine({ time: isoTime(atMs), by, reason, action, target, workspace }),
  );
  const rows = changes.map((one) => [
    timeCell(one.atMs),
    one.by,
    one.workspace ?? "all",
    describeChange(one),
    one.reason ?? "",
  ]);
  await stream(json ? lines : table([["TIME", "BY", "WORKSPACE", "CHANGE", "REASON"], ...rows]));
}

/** Returns the number of rules that decided anything. */
async function summarise(store: ManagerStore, filter: AuditFilter, flags: AuditFlags): Promise<number> {
  const [totals, rules, notInvited, unseen] = await Promise.all([
    store.auditTotals(filter),
    store.auditByRule(filter),
    store.auditBySource(filter, "not-invited", TOP_CHANNELS),
    store.auditBySource(filter, "source-unseen", TOP_CHANNELS),
  ]);
  const section = (title: string, sources: typeof unseen) =>
    sources.length > 0 && [title, ...table(sources.map(({ source, count }) => [String(count), source]))];
  const lines = paragraphs(
    table([["COUNT", "OUTCOME", "RULE"], ...rules.map(({ count, outcome, rule }) => [String(count), outcome, rule])]),
    countsOf(totals).length > 0 && [`${countsOf(totals).join(" and ")}. List them with --flagged.`],
    section("Channels that lacked an invitation. Invite the bot, or add a read account:", notInvited),
    section("Conversations that Slack hides from the bot, because they are private or gone:", unseen),
  );
  const flagged = { unknown_links: totals.unknownLinks, masked_secrets: totals.maskedSecrets };
  if (flags.json || rules.length > 0) report(flags, { rules, not_invited: notInvited, unseen, ...flagged }, lines);
  return rules.length;
}

async function runAudit(flags: AuditFlags): Promise<void> {
  const filter = filterOf(flags);
  await withInstallation(async (installation) => {
    const store = await installation.store();
    if (flags.changes) return listChanges(store, filter, flags);
    const found = await (flags.summary ? summarise(store, filter, flags) : listDecisions(installation, filter, flags));
    if (found === 0 && !flags.after && !flags.follow) warn(`No decision matches in ${store.location}.`);
  });
}

export function declare(command: Command): void {
  command
    .description("List decisions, oldest first, with times in UTC. It reads the store and needs no Slack token.")
    .option("--requester <user>", "only this person's", parseUser)
    .option("--task <id>", "only this task's, with the permalinks that it was given", parseTask)
    .option("--run <id>", "only this run's, likewise")
    .option("--host <name>", "only those of runs that this named key opened")
    .addOption(workspaceOption("only this workspace's"))
    .option("--rule <id>", "only those that this rule decided")
    .option("--flagged", "only those that counted an unknown link or a masked secret")
    .option("--channel <id>", "only those with this source or destination", parseChannel)
    .addOption(choiceOption("--outcome <outcome>", "only these", ["allowed", "refused"]))
    .option("--since <time>", `from ${TIME_FORMS}`)
    .option("--until <time>", "up to such a time; a date includes its whole day")
    .option("--last <count>", "only this many of the newest", parseCount)
    .addOption(
      new Option("--after <id>", "only those recorded after the decision with this id, in that order; 0 for all")
        .argParser(parsePosition)
        .conflicts(NOT_IN_RECORDED_ORDER),
    )
    .addOption(
      new Option("--follow", "keep running, and print each decision as it is recorded").conflicts([
        ...NOT_IN_RECORDED_ORDER,
        "until",
      ]),
    )
    .addOption(
      new Option("--summary", "count by rule, and list the channels that most often lacked an invitation").conflicts(
        "last",
      ),
    )
    .addOption(new Option("--changes", "list changes of rules, switches and keys instead").conflicts(DECISION_FLAGS))
    .option("--json", "print JSON lines; with --summary, one object")
    .addHelpText(
      "after",
      example(
        "readgate audit --outcome refused --since 2h",
        "readgate audit --task ticket-4711",
        "readgate audit --summary --since 7d",
        "readgate audit --follow --json --after 1789440000000-42",
        "readgate audit --changes",
      ),
    )
    .action(runAudit);
}

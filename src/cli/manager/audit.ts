import {
  type AuditQuery,
  auditFilter,
  auditSummary,
  type Decision,
  decisions,
  decisionsAfter,
  exported,
  TIME_FORMS,
} from "../../admin/audit.js";
import { changes, describeChange, exportedChange } from "../../admin/changes.js";
import type { Installation } from "../../admin/installation.js";
import { RUN_ID } from "../../admin/switches.js";
import type { Given } from "../../admin/trace.js";
import type { Env } from "../../app/settings.js";
import type { AuditFilter, AuditPosition, AuditTotals, StoredAuditEntry } from "../../domain/controls.js";
import { UsageError } from "../../domain/result.js";
import { count, printable } from "../../domain/words.js";
import { untilStopped } from "../options.js";
import { print, warn } from "../terminal.js";
import { timeCell } from "./change.js";
import { withInstallation } from "./installation.js";
import { Columns, jsonLine, report, stream, table } from "./output.js";

const HEADER = "TIME RUN REQUESTER TOOL SOURCE DESTINATION OUTCOME RULE MESSAGES MS".split(" ");

export interface AuditFlags extends AuditQuery {
  rule?: string;
  changes?: boolean;
  last?: number;
  after?: AuditPosition;
  follow?: boolean;
  summary?: boolean;
  json?: boolean;
}

function filterOf(flags: AuditFlags, nowMs: number): AuditFilter {
  const { workspace, requester, task, run, host, channel, outcome, rule, flagged, since, until } = flags;
  // The value is not repeated: it may be the run's key.
  if (run !== undefined && !RUN_ID.test(run)) throw new UsageError("--run: expected a run's id, not its key.");
  const rules = rule === undefined ? undefined : [rule];
  const query = { workspace, requester, task, run, host, channel, outcome, rules, flagged, since, until };
  const filter = auditFilter(query, nowMs);
  if (filter.ok) return filter.value;
  const { error } = filter;
  throw new UsageError(error === "order" ? "--since is later than --until." : `--${error}: expected ${TIME_FORMS}.`);
}

/** The table shows the workspace only if the store has several, and the host only if it has had a named key. */
async function furtherColumns(installation: Installation): Promise<("workspace" | "host")[]> {
  const { store } = await installation.store();
  const [workspaces, changed] = await Promise.all([store.workspaces(), changes(installation)]);
  const hadKeys = changed.some(({ action }) => action === "add-key");
  return [...(workspaces.length > 1 ? ["workspace" as const] : []), ...(hadKeys ? ["host" as const] : [])];
}

/** The task is the last column, because a host may give it any length. */
const cellsOf = (entry: StoredAuditEntry, further: ("workspace" | "host")[]): string[] => [
  timeCell(entry.atMs),
  entry.run,
  entry.requester,
  entry.tool,
  entry.source ?? "-",
  entry.destination,
  entry.outcome,
  entry.rule,
  String(entry.messages),
  entry.durationMs.toFixed(0),
  ...further.map((name) => entry[name] ?? "-"),
  entry.task,
];

const countsOf = ({ unknownLinks = 0, maskedSecrets = 0 }: Partial<AuditTotals>): string[] => [
  ...(unknownLinks > 0 ? [count(unknownLinks, "unknown link")] : []),
  ...(maskedSecrets > 0 ? [count(maskedSecrets, "masked secret")] : []),
];

/** One link opens a whole thread. Messages from across a channel need one each. */
function linesOf({ kind, permalink, messageLinks, file }: Given): string[] {
  const first = permalink ? [file ? `${permalink} (file ${file})` : permalink] : [];
  return [...new Set([...first, ...(kind === "thread" ? [] : messageLinks)])].map((link) => `    ${printable(link)}`);
}

async function chosen(
  installation: Installation,
  filter: AuditFilter,
  flags: AuditFlags,
  stopped: AbortSignal,
): Promise<AsyncIterable<Decision[]>> {
  const { after, follow = false, last } = flags;
  if (!after && !follow) return decisions(installation, filter, last);
  if (after?.seq && !(await (await installation.store()).store.auditHas(after))) {
    warn(
      "The store does not have the decision that --after names, as after pruning or a restore. Going on from its time.",
    );
  }
  return decisionsAfter(installation, filter, after ?? { atMs: 0, seq: 0 }, follow ? stopped : AbortSignal.abort());
}

/** Returns the number of decisions. */
async function list(installation: Installation, filter: AuditFilter, flags: AuditFlags): Promise<number> {
  const { json } = flags;
  // A pipeline resumes from the last line, so a signal must not end the process in the middle of one.
  const stop = new AbortController();
  if (flags.follow) void untilStopped().then(() => stop.abort());
  const columns = new Columns();
  const further = json ? [] : await furtherColumns(installation);
  const titles = [...HEADER, ...further.map((name) => name.toUpperCase()), "TASK"];
  let listed = 0;
  for await (const batch of await chosen(installation, filter, flags, stop.signal)) {
    if (json) await stream(batch.map((decision) => jsonLine(exported(decision))));
    else {
      const [header = "", ...rows] = columns.lines([titles, ...batch.map(({ entry }) => cellsOf(entry, further))]);
      const lines = batch.flatMap(({ entry, given }, index) => [
        rows[index] ?? "",
        ...countsOf(entry).map((line) => `    ${line}`),
        ...(given ? linesOf(given) : []),
      ]);
      await stream(listed === 0 ? [header, ...lines] : lines);
    }
    listed += batch.length;
    if (stop.signal.aborted) break;
  }
  return listed;
}

async function listChanges(installation: Installation, filter: AuditFilter, { last, json }: AuditFlags): Promise<void> {
  const made = await changes(installation, filter, last);
  if (made.length === 0) return warn(`No change matches in ${(await installation.store()).location}.`);
  if (json) return stream(made.map((change) => jsonLine(exportedChange(change))));
  const rows = made.map((change) => {
    return [timeCell(change.atMs), change.by, change.workspace ?? "all", describeChange(change), change.reason ?? ""];
  });
  await stream(table([["TIME", "BY", "WORKSPACE", "CHANGE", "REASON"], ...rows]));
}

async function summarise(installation: Installation, filter: AuditFilter, { json }: AuditFlags): Promise<number> {
  const { rules, notInvited, unseen, ...totals } = await auditSummary(installation, filter);
  const section = (title: string, sources: typeof unseen): string[] =>
    sources.length > 0 ? ["", title, ...table(sources.map(({ source, count }) => [String(count), source]))] : [];
  if (json)
    print(
      jsonLine({
        rules,
        not_invited: notInvited,
        unseen,
        unknown_links: totals.unknownLinks,
        masked_secrets: totals.maskedSecrets,
      }),
    );
  else if (rules.length > 0) {
    report([
      ...table([
        ["COUNT", "OUTCOME", "RULE"],
        ...rules.map(({ count, outcome, rule }) => [String(count), outcome, rule]),
      ]),
      ...(countsOf(totals).length > 0 ? ["", `${countsOf(totals).join(" and ")}. List them with --flagged.`] : []),
      ...section("Channels that lacked an invitation. Invite the bot, or add a read account:", notInvited),
      ...section("Conversations that Slack hides from the bot, because they are private or gone:", unseen),
    ]);
  }
  return rules.length;
}

export async function runAudit(flags: AuditFlags, env: Env): Promise<void> {
  const filter = filterOf(flags, Date.now());
  await withInstallation(env, async (installation) => {
    if (flags.changes) return listChanges(installation, filter, flags);
    const found = await (flags.summary ? summarise : list)(installation, filter, flags);
    if (found === 0 && !flags.after && !flags.follow)
      warn(`No decision matches in ${(await installation.store()).location}.`);
  });
}

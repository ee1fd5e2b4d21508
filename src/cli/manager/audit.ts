import { type AuditQuery, auditFilter, auditSummary, decisions, exported, TIME_FORMS } from "../../admin/audit.js";
import type { Installation } from "../../admin/installation.js";
import type { Given } from "../../admin/trace.js";
import type { Env } from "../../app/settings.js";
import { UsageError } from "../../domain/result.js";
import type { AuditEntry } from "../../domain/run.js";
import type { AuditFilter } from "../../domain/store.js";
import { print, printable } from "../terminal.js";
import { withInstallation } from "./installation.js";
import { Columns, jsonLine, report, stream, table, warn } from "./output.js";

/** The task is last: it is the host's text, of any width. */
const HEADER = "TIME RUN REQUESTER TOOL SOURCE DESTINATION OUTCOME RULE MESSAGES MS TASK".split(" ");

export interface AuditFlags extends AuditQuery {
  last?: number;
  summary?: boolean;
  json?: boolean;
}

function filterOf({ requester, task, channel, outcome, since, until }: AuditFlags, nowMs: number): AuditFilter {
  const filter = auditFilter({ requester, task, channel, outcome, since, until }, nowMs);
  if (filter.ok) return filter.value;
  const { error } = filter;
  throw new UsageError(error === "order" ? "--since is later than --until." : `--${error}: expected ${TIME_FORMS}.`);
}

const cellsOf = (entry: AuditEntry): string[] => [
  `${new Date(entry.atMs).toISOString().slice(0, 19)}Z`,
  entry.run,
  entry.requester,
  entry.tool,
  entry.source ?? "-",
  entry.destination,
  entry.outcome,
  entry.rule,
  String(entry.messages),
  entry.durationMs.toFixed(0),
  entry.task,
];

/** One link opens a whole thread. Messages from across a channel need one each. */
function linesOf({ kind, permalink, messageLinks, file }: Given): string[] {
  const first = permalink ? [file ? `${permalink} (file ${file})` : permalink] : [];
  return [...new Set([...first, ...(kind === "thread" ? [] : messageLinks)])].map((link) => `    ${printable(link)}`);
}

/** Gives the number of decisions. */
async function list(installation: Installation, filter: AuditFilter, { last, json }: AuditFlags): Promise<number> {
  const columns = new Columns();
  let count = 0;
  for await (const batch of decisions(installation, filter, last)) {
    if (json) await stream(batch.map((decision) => jsonLine(exported(decision))));
    else {
      const [header = "", ...rows] = columns.lines([HEADER, ...batch.map(({ entry }) => cellsOf(entry))]);
      const lines = rows.flatMap((row, index) => {
        const given = batch[index]?.given;
        return given ? [row, ...linesOf(given)] : row;
      });
      await stream(count === 0 ? [header, ...lines] : lines);
    }
    count += batch.length;
  }
  return count;
}

async function summarise(installation: Installation, filter: AuditFilter, { json }: AuditFlags): Promise<number> {
  const { rules, notInvited, unseen } = await auditSummary(installation, filter);
  const section = (title: string, sources: typeof unseen): string[] =>
    sources.length > 0 ? ["", title, ...table(sources.map(({ source, count }) => [String(count), source]))] : [];
  if (json) print(jsonLine({ rules, not_invited: notInvited, unseen }));
  else if (rules.length > 0) {
    report([
      ...table([
        ["COUNT", "OUTCOME", "RULE"],
        ...rules.map(({ count, outcome, rule }) => [String(count), outcome, rule]),
      ]),
      ...section("Channels that lacked an invitation. Invite the bot, or add a read account:", notInvited),
      ...section("Conversations that no credential could see: private and never invited to, or gone:", unseen),
    ]);
  }
  return rules.length;
}

export async function runAudit(flags: AuditFlags, env: Env): Promise<void> {
  const filter = filterOf(flags, Date.now());
  await withInstallation(env, async (installation) => {
    const found = await (flags.summary ? summarise : list)(installation, filter, flags);
    if (found === 0) warn(`No decision matches in ${(await installation.store()).location}.`);
  });
}

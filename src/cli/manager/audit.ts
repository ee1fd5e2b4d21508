import type { Env } from "../../app/settings.js";
import { UsageError } from "../../domain/result.js";
import type { AuditEntry } from "../../domain/run.js";
import type { AuditFilter, Controls } from "../../domain/store.js";
import { tsToMs } from "../../domain/ts.js";
import { checkBounds, windowOf } from "../../gate/window.js";
import { Zone } from "../../quote/zone.js";
import { print, printable } from "../terminal.js";
import { Columns, jsonLine, report, stream, table, warn } from "./output.js";
import { withStore } from "./store.js";
import { type Given, Tracer } from "./trace.js";

const BATCH_ROWS = 1_000;
const TOP_CHANNELS = 10;

/** The task is last: it is the host's text, of any width. */
const HEADER = "TIME RUN REQUESTER TOOL SOURCE DESTINATION OUTCOME RULE MESSAGES MS TASK".split(" ");

export interface AuditFlags extends Pick<AuditFilter, "requester" | "task" | "channel" | "outcome"> {
  since?: string;
  until?: string;
  last?: number;
  summary?: boolean;
  json?: boolean;
}

function filterOf({ requester, task, channel, outcome, since, until }: AuditFlags, nowMs: number): AuditFilter {
  for (const [flag, oldest] of Object.entries({ since, until })) {
    if (checkBounds({ oldest }, nowMs).ok) continue;
    throw new UsageError(`--${flag}: expected an ISO date or time, today, yesterday, or an age such as 2h or 7d.`);
  }
  const window = windowOf({ oldest: since, latest: until }, new Zone("UTC"), nowMs);
  if (!window.ok) throw new UsageError("--since is later than --until.");
  const [sinceMs, untilMs] = [window.value.oldest, window.value.latest].map((ts) => (ts ? tsToMs(ts) : undefined));
  return { requester, task, channel, outcome, sinceMs, untilMs };
}

async function* batchesOf(entries: AsyncIterable<AuditEntry>): AsyncIterable<AuditEntry[]> {
  let batch: AuditEntry[] = [];
  for await (const entry of entries) {
    if (batch.push(entry) < BATCH_ROWS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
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

const jsonOf = (entry: AuditEntry, given?: Given): string =>
  jsonLine({
    time: new Date(entry.atMs).toISOString(),
    run: entry.run,
    task: entry.task,
    requester: entry.requester,
    tool: entry.tool,
    source: entry.source ?? null,
    destination: entry.destination,
    outcome: entry.outcome,
    rule: entry.rule,
    messages: entry.messages,
    duration_ms: entry.durationMs,
    receipt: entry.receipt ?? null,
    ...(given && { permalink: given.permalink ?? null, message_links: given.messageLinks, file: given.file }),
  });

/** One link opens a whole thread. Messages from across a channel need one each. */
function linesOf({ kind, permalink, messageLinks, file }: Given): string[] {
  const first = permalink ? [file ? `${permalink} (file ${file})` : permalink] : [];
  return [...new Set([...first, ...(kind === "thread" ? [] : messageLinks)])].map((link) => `    ${printable(link)}`);
}

/** Gives the number of decisions. */
async function list(store: Controls, filter: AuditFilter, { last, json }: AuditFlags): Promise<number> {
  const tracer = filter.task === undefined ? undefined : new Tracer(store);
  const columns = new Columns();
  let count = 0;
  for await (const batch of batchesOf(store.audit(filter, last))) {
    const traced = await tracer?.trace(batch);
    if (json) await stream(batch.map((entry) => jsonOf(entry, traced?.get(entry.receipt))));
    else {
      const [header = "", ...rows] = columns.lines([HEADER, ...batch.map(cellsOf)]);
      const lines = rows.flatMap((row, index) => {
        const given = traced?.get(batch[index]?.receipt);
        return given ? [row, ...linesOf(given)] : row;
      });
      await stream(count === 0 ? [header, ...lines] : lines);
    }
    count += batch.length;
  }
  return count;
}

async function summarise(store: Controls, filter: AuditFilter, { json }: AuditFlags): Promise<number> {
  const [rules, notInvited, unseen] = await Promise.all([
    store.auditByRule(filter),
    store.auditBySource(filter, "not-invited", TOP_CHANNELS),
    store.auditBySource(filter, "source-unseen", TOP_CHANNELS),
  ]);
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
  await withStore(env, async (store, location) => {
    const found = await (flags.summary ? summarise : list)(store, filter, flags);
    if (found === 0) warn(`No decision matches in ${location}.`);
  });
}

// Prints the audit trail's decisions a batch at a time, so that a long trail is never held in memory.
import { setTimeout as sleep } from "node:timers/promises";
import type { Installation, ManagerStore } from "../admin/installation.js";
import { type Given, Tracer } from "../admin/trace.js";
import type { AuditFilter, AuditPosition, AuditTotals, StoredAuditEntry } from "../domain/controls.js";
import { count, printable } from "../domain/words.js";
import { Columns, isoTime, jsonLine, stream, timeCell } from "./output.js";
import { untilStopped, warn } from "./terminal.js";

const BATCH_ROWS = 1_000;
const FOLLOW_POLL_MS = 500;
const HEADER = "TIME RUN REQUESTER TOOL SOURCE DESTINATION OUTCOME RULE MESSAGES MS".split(" ");

type Entry = StoredAuditEntry & AuditPosition;

export interface ListingFlags {
  last?: number;
  after?: AuditPosition;
  follow?: boolean;
  json?: boolean;
}

async function* batchesOf<T>(entries: AsyncIterable<T>): AsyncIterable<T[]> {
  let batch: T[] = [];
  for await (const entry of entries) {
    if (batch.push(entry) < BATCH_ROWS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** The decisions that the flags ask for. With `--follow`, it waits for more until `stop` is aborted. */
async function* chosen(
  store: ManagerStore,
  filter: AuditFilter,
  flags: ListingFlags,
  stop: AbortSignal,
): AsyncIterable<Entry[]> {
  const { after, follow, last } = flags;
  if (!after && !follow) return yield* batchesOf(store.audit(filter, last));
  if (after?.seq && !(await store.auditHas(after))) {
    warn(
      "The store does not have the decision that --after names, as after pruning or a restore. Going on from its time.",
    );
  }
  for (let position = after ?? { atMs: 0, seq: 0 }; ; await sleep(FOLLOW_POLL_MS)) {
    const end = await store.auditEnd();
    if (end) yield* batchesOf(store.auditBetween(filter, position, end));
    position = end ?? position;
    if (!follow || stop.aborted) return;
  }
}

/** A decision as `--json` gives it. The field names are public. */
const jsonOf = (entry: Entry, given?: Given): object => ({
  time: isoTime(entry.atMs),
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
  workspace: entry.workspace,
  host: entry.host ?? null,
  unknown_links: entry.unknownLinks ?? 0,
  masked_secrets: entry.maskedSecrets ?? 0,
  id: `${entry.atMs}-${entry.seq}`,
  ...(given && { permalink: given.permalink ?? null, message_links: given.messageLinks, file: given.file }),
});

/** The table shows the workspace only if the store has several, and the host only if it has had a named key. */
async function furtherColumns(store: ManagerStore): Promise<("workspace" | "host")[]> {
  const [workspaces, changed] = await Promise.all([store.workspaces(), store.changes({})]);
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

export const countsOf = ({ unknownLinks = 0, maskedSecrets = 0 }: Partial<AuditTotals>): string[] => [
  ...(unknownLinks > 0 ? [count(unknownLinks, "unknown link")] : []),
  ...(maskedSecrets > 0 ? [count(maskedSecrets, "masked secret")] : []),
];

/** One link opens a whole thread. Messages from across a channel need one each. */
function linesOf({ kind, permalink, messageLinks, file }: Given): string[] {
  const first = permalink ? [file ? `${permalink} (file ${file})` : permalink] : [];
  return [...new Set([...first, ...(kind === "thread" ? [] : messageLinks)])].map((link) => `    ${printable(link)}`);
}

/** Returns the number of decisions. A listing of one task or run also has links to what was read. */
export async function listDecisions(
  installation: Installation,
  filter: AuditFilter,
  flags: ListingFlags,
): Promise<number> {
  const store = await installation.store();
  // A pipeline resumes from the last line, so a signal must not end the process in the middle of one.
  const stop = new AbortController();
  if (flags.follow) void untilStopped().then(() => stop.abort());
  const tracer = (filter.task ?? filter.run) === undefined ? undefined : new Tracer(installation);
  const columns = new Columns();
  const further = flags.json ? [] : await furtherColumns(store);
  const titles = [...HEADER, ...further.map((name) => name.toUpperCase()), "TASK"];
  let listed = 0;
  for await (const batch of chosen(store, filter, flags, stop.signal)) {
    const traced = await tracer?.trace(batch);
    if (flags.json) await stream(batch.map((entry) => jsonLine(jsonOf(entry, traced?.get(entry.receipt)))));
    else {
      const [header = "", ...rows] = columns.lines([titles, ...batch.map((entry) => cellsOf(entry, further))]);
      const lines = batch.flatMap((entry, index) => {
        const given = traced?.get(entry.receipt);
        return [rows[index] ?? "", ...countsOf(entry).map((line) => `    ${line}`), ...(given ? linesOf(given) : [])];
      });
      await stream(listed === 0 ? [header, ...lines] : lines);
    }
    listed += batch.length;
    if (stop.signal.aborted) break;
  }
  return listed;
}

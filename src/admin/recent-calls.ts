import type { Controls } from "../domain/controls.js";
import { DAY_MS } from "../domain/dates.js";
import type { AuditEntry } from "../domain/run.js";
import { ago, count } from "../domain/words.js";
import type { RuleId } from "../policy/rules.js";
import { type Check, check } from "./check.js";

const MAX_ROWS = 300;
/** Failures that are older than this may have been mended since, so they only warn. */
const CURRENT_MS = 15 * 60_000;

const OUTAGES: readonly string[] = ["lookup-failed", "fetch-failed"] satisfies RuleId[];
/** Slack may turn down one feature or one file for good, so this says little unless nothing else works. */
const TURNED_DOWN: RuleId = "slack-refused";
const ASKED_NOTHING: readonly string[] = ["no-sources", "origin-only"] satisfies RuleId[];

const hasFailed = ({ rule }: AuditEntry): boolean => OUTAGES.includes(rule) || rule === TURNED_DOWN;
const hasWorked = ({ outcome, rule }: AuditEntry): boolean => outcome === "allowed" && !ASKED_NOTHING.includes(rule);

/** Of each tool whose newest call failed, the failures since it last worked. `calls` are newest first. */
function unbrokenFailures(calls: AuditEntry[]): AuditEntry[][] {
  return [...new Set(calls.map(({ tool }) => tool))].flatMap((tool) => {
    const own = calls.filter((call) => call.tool === tool);
    const worked = own.findIndex(hasWorked);
    return worked === 0 ? [] : [worked < 0 ? own : own.slice(0, worked)];
  });
}

function judge(calls: AuditEntry[], nowMs: number): Pick<Check, "status" | "detail"> | undefined {
  const [newest] = calls;
  if (!newest) return undefined;
  const isCurrent = ({ atMs }: AuditEntry): boolean => nowMs - atMs < CURRENT_MS;
  const current = calls.filter(isCurrent);
  // One Slack method can fail while the others work, and then only the tools that need it fail.
  const [stuck] =
    current.length > 0 && current.every(hasFailed)
      ? [current]
      : unbrokenFailures(calls).filter((failures) => failures.filter(({ rule }) => rule !== TURNED_DOWN).length > 1);
  const [last] = stuck ?? [];
  if (stuck && last) {
    const tools = [...new Set(stuck.map(({ tool }) => `\`${tool}\``))].join(", ");
    return {
      status: isCurrent(last) ? "failed" : "warning",
      detail: `Slack failed the last ${stuck.length === 1 ? "call" : `${stuck.length} calls`} of ${tools}, most recently ${ago(last.atMs, nowMs)}, and none has worked since. If the token passes its check, see slack-status.com and the server's log.`,
    };
  }
  const failed = current.filter(({ rule }) => OUTAGES.includes(rule));
  // A single failure among calls that work is usual.
  if (failed.length > 1) {
    const detail = `Slack failed ${failed.length} of the last ${count(current.length, "call")}. The others worked.`;
    return { status: "warning", detail };
  }
  const worked = calls.find(hasWorked);
  return worked
    ? { status: "ok", detail: `Slack last answered a server ${ago(worked.atMs, nowMs)}.` }
    : { status: "warning", detail: `Slack failed the last call, ${ago(newest.atMs, nowMs)}. None has worked since.` };
}

/** What the servers' own calls met at Slack in the last day, from the audit trail. Absent when they made none. */
export async function recentCallsCheck(store: Controls, workspace: string, nowMs: number): Promise<Check[]> {
  const { entries } = await store.auditPage({ workspace, sinceMs: nowMs - DAY_MS }, MAX_ROWS);
  const found = judge(
    entries.filter((entry) => hasFailed(entry) || hasWorked(entry)),
    nowMs,
  );
  return found ? [{ ...check("recent calls", found.status, found.detail), workspace }] : [];
}

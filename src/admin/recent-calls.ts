import type { Controls } from "../domain/controls.js";
import { DAY_MS } from "../domain/dates.js";
import type { AuditEntry } from "../domain/run.js";
import { ago, count } from "../domain/words.js";
import type { RuleId } from "../policy/rules.js";
import { type Check, check } from "./check.js";
import { groupBy } from "./group-by.js";

const MAX_ROWS = 300;
/** Failures that are older than this may have been mended since, so at most they warn. */
const CURRENT_MS = 15 * 60_000;

/** The rules that allow without a call to Slack, and so say nothing of its health. */
const ASKED_NOTHING: readonly string[] = ["no-sources", "origin-only"] satisfies RuleId[];

/** What a call met at Slack. Of several things in one call, the first in this list counts. */
const RESULTS = ["read", "fetch-failed", "lookup-failed", "slack-refused", "looked-up"] as const;

interface Call {
  tool: string;
  atMs: number;
  result: (typeof RESULTS)[number];
}

function resultOf({ outcome, rule, source }: AuditEntry): Call["result"] | undefined {
  if (outcome === "refused") return RESULTS.find((result) => result === rule);
  if (ASKED_NOTHING.includes(rule)) return undefined;
  return source === undefined ? "looked-up" : "read";
}

/** Groups the entries into calls. All the entries of one call carry the time at which it began. */
const callsIn = (entries: AuditEntry[]): Call[] =>
  groupBy(entries, ({ run, tool, atMs }) => `${run} ${tool} ${atMs}`).flatMap((own) => {
    const result = RESULTS.find((each) => own.some((entry) => resultOf(entry) === each));
    return result ? { tool: own[0].tool, atMs: own[0].atMs, result } : [];
  });

const hasWorked = ({ result }: Call): boolean => result === "read" || result === "looked-up";

/** Slack may turn down one feature or one file for good, which says little about the rest. */
const isOutage = ({ result }: Call): boolean => result === "fetch-failed" || result === "lookup-failed";

/** One Slack method can fail while the others work. This finds a tool whose last fetches, two or more, all failed. */
function stuckTool(calls: Call[]): Call[] | undefined {
  const streaks = groupBy(calls, ({ tool }) => tool).map((own) => {
    const lastRead = own.findIndex(({ result }) => result === "read");
    return own.slice(0, lastRead < 0 ? undefined : lastRead).filter(({ result }) => result === "fetch-failed");
  });
  return streaks.find((streak) => streak.length > 1);
}

/** Judges what the servers' own calls met at Slack in the last day, from the audit trail. No calls give no check. */
export async function recentCallsCheck(store: Controls, workspace: string, nowMs: number): Promise<Check[]> {
  const says = (status: Check["status"], detail: string): Check[] => [
    { ...check("recent calls", status, detail), workspace },
  ];
  const calls = callsIn((await store.auditPage({ workspace, sinceMs: nowMs - DAY_MS }, MAX_ROWS)).entries);
  const [newest] = calls;
  if (!newest) return [];
  const current = calls.filter(({ atMs }) => nowMs - atMs < CURRENT_MS);
  const outages = current.filter(isOutage);
  const isAllFailing = !current.some(hasWorked) && (outages.length > 0 || current.length > 1);
  const failing = isAllFailing ? current : stuckTool(current);
  if (failing?.[0]) {
    const tools = isAllFailing ? "" : ` of \`${failing[0].tool}\``;
    const which = `${failing.length === 1 ? "call" : `${failing.length} calls`}${tools}`;
    const detail = `Agents could not read Slack: the last ${which} failed, most recently ${ago(failing[0].atMs, nowMs)}. If the token passes its check, see slack-status.com and the server's log.`;
    return says("failed", detail);
  }
  // A single failure among calls that work is usual.
  if (outages.length > 1)
    return says("warning", `Slack failed ${outages.length} of agents' last ${count(current.length, "call")}.`);
  const worked = calls.find(hasWorked);
  return worked && (current.length > 0 || !isOutage(newest))
    ? says("ok", `An agent last reached Slack ${ago(worked.atMs, nowMs)}.`)
    : says("warning", `An agent's call to Slack failed ${ago(newest.atMs, nowMs)}, and none has been made since.`);
}

import type { Controls } from "../domain/controls.js";
import { DAY_MS } from "../domain/dates.js";
import type { AuditEntry } from "../domain/run.js";
import { ago, count } from "../domain/words.js";
import type { RuleId } from "../policy/rules.js";
import { type Check, check } from "./check.js";

const MAX_ROWS = 300;
/** Failures that are older than this may have been mended since, so at most they warn. */
const CURRENT_MS = 15 * 60_000;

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

/** A call stamps all of its entries with the time at which it began. */
function callsIn(entries: AuditEntry[]): Call[] {
  const calls = new Map<string, Call>();
  for (const entry of entries) {
    const { run, tool, atMs } = entry;
    const key = `${run} ${tool} ${atMs}`;
    const result = RESULTS.find((each) => each === resultOf(entry) || each === calls.get(key)?.result);
    if (result) calls.set(key, { tool, atMs, result });
  }
  return [...calls.values()];
}

const hasWorked = ({ result }: Call): boolean => result === "read" || result === "looked-up";

/** Slack may turn down one feature or one file for good, which says little about the rest. */
const isOutage = ({ result }: Call): boolean => result === "fetch-failed" || result === "lookup-failed";

/** One Slack method can fail while the others work. This finds a tool whose last fetches, two or more, all failed. */
function stuckTool(calls: Call[]): Call[] | undefined {
  const streaks = [...new Set(calls.map(({ tool }) => tool))].map((tool) => {
    const own = calls.filter((call) => call.tool === tool);
    const lastRead = own.findIndex(({ result }) => result === "read");
    return own.slice(0, lastRead < 0 ? undefined : lastRead).filter(({ result }) => result === "fetch-failed");
  });
  return streaks.find((streak) => streak.length > 1);
}

/** `calls` are newest first. */
function judge([newest, ...older]: [Call, ...Call[]], nowMs: number): Pick<Check, "status" | "detail"> {
  const calls = [newest, ...older];
  const current = calls.filter(({ atMs }) => nowMs - atMs < CURRENT_MS);
  const outages = current.filter(isOutage);
  const isAllFailing = !current.some(hasWorked) && (outages.length > 0 || current.length > 1);
  const failing = isAllFailing ? current : stuckTool(current);
  if (failing?.[0]) {
    const tools = isAllFailing ? "" : ` of \`${failing[0].tool}\``;
    const which = `${failing.length === 1 ? "call" : `${failing.length} calls`}${tools}`;
    const detail = `Agents could not read Slack: the last ${which} failed, most recently ${ago(failing[0].atMs, nowMs)}. If the token passes its check, see slack-status.com and the server's log.`;
    return { status: "failed", detail };
  }
  // A single failure among calls that work is usual.
  if (outages.length > 1) {
    return {
      status: "warning",
      detail: `Slack failed ${outages.length} of agents' last ${count(current.length, "call")}.`,
    };
  }
  const worked = calls.find(hasWorked);
  return worked && (current.length > 0 || !isOutage(newest))
    ? { status: "ok", detail: `An agent last reached Slack ${ago(worked.atMs, nowMs)}.` }
    : {
        status: "warning",
        detail: `An agent's call to Slack failed ${ago(newest.atMs, nowMs)}, and none has been made since.`,
      };
}

/** What the servers' own calls met at Slack in the last day, from the audit trail. Absent when they made none. */
export async function recentCallsCheck(store: Controls, workspace: string, nowMs: number): Promise<Check[]> {
  const [newest, ...older] = callsIn((await store.auditPage({ workspace, sinceMs: nowMs - DAY_MS }, MAX_ROWS)).entries);
  if (!newest) return [];
  const { status, detail } = judge([newest, ...older], nowMs);
  return [{ ...check("recent calls", status, detail), workspace }];
}

import { type Reversal, type Trial, tryRules } from "../../admin/try-rules.js";
import type { Env } from "../../app/settings.js";
import { count } from "../../domain/words.js";
import { print } from "../terminal.js";
import { jsonLine, report, table } from "./output.js";
import { inWorkspace, type RulesFlags, rulesIn } from "./rules.js";

const MAX_ROWS = 40;
const MAX_PEOPLE = 3;

function cellsOf({ count: decisions, outcome, to, source = "-", name, destination, requesters }: Reversal): string[] {
  const others = requesters.length - MAX_PEOPLE;
  const people = `${requesters.slice(0, MAX_PEOPLE).join(", ")}${others > 0 ? ` and ${others} more` : ""}`;
  return [String(decisions), outcome, to, name ? `${source} #${name}` : source, destination, people];
}

function linesOf(
  { version, differences, replayed, changed, notReplayed, warnings }: Trial,
  workspace: string,
): string[] {
  const sum = (outcome: Reversal["outcome"]): number =>
    changed.reduce((total, row) => total + (row.outcome === outcome ? row.count : 0), 0);
  const header = ["COUNT", "WOULD BE", "BY RULE", "SOURCE", "DESTINATION", "REQUESTERS"];
  const paragraphs = [
    [
      `Against version ${version} of the rules of ${workspace}:`,
      ...(differences.length > 0 ? differences : ["no difference"]).map((line) => `  ${line}`),
    ],
    [
      `Replayed ${count(replayed, "decision")} of the last 7 days: ${sum("refused")} more would be refused, and ${sum("allowed")} more allowed.`,
      ...notReplayed.map((row) => `Not replayed, ${count(row.count, "decision")}: ${row.why}.`),
    ],
    [
      ...(changed.length > 0 ? table([header, ...changed.slice(0, MAX_ROWS).map(cellsOf)]) : []),
      ...(changed.length > MAX_ROWS
        ? [`And ${count(changed.length - MAX_ROWS, "more row")}, which --json lists.`]
        : []),
    ],
    warnings.map((warning) => `Warning: ${warning}`),
    ["Nothing was changed. `readgate rules apply` puts these rules in force."],
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

export async function runTryRules(file: string, flags: RulesFlags, env: Env): Promise<void> {
  const rules = await rulesIn(file);
  await inWorkspace(flags, env, async (installation, workspace) => {
    const trial = await tryRules(installation, workspace, rules);
    const { notReplayed, ...rest } = trial;
    if (flags.json) print(jsonLine({ workspace, ...rest, not_replayed: notReplayed }));
    else report(linesOf(trial, workspace));
  });
}

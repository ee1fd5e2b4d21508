import { type Command, Option } from "commander";
import type { AuditPosition } from "../../domain/controls.js";
import { CONVERSATION_ID, DIRECTORY, isOffSlack } from "../../domain/facts.js";
import type { AuditFlags } from "../manager/audit.js";
import { example, expecting, parseCount, parseTask, parseUser, workspaceOption } from "../options.js";

const FOREIGN_SOURCE = /^[\w-]+:\S{1,256}$/;

const parsePlace = expecting(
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

export function addAudit(program: Command): void {
  program
    .command("audit")
    .summary("list the decisions that were made")
    .description("List decisions, oldest first, with times in UTC. It reads the store and needs no Slack token.")
    .option("--requester <user>", "only this person's", parseUser)
    .option("--task <id>", "only this task's, with the permalinks that it was given", parseTask)
    .option("--run <id>", "only this run's, likewise")
    .option("--host <name>", "only those of runs that this named key opened")
    .addOption(workspaceOption("only this workspace's"))
    .option("--rule <id>", "only those that this rule decided")
    .option("--flagged", "only those that counted an unknown link or a masked secret")
    .option("--channel <id>", "only those with this source or destination", parsePlace)
    .addOption(new Option("--outcome <outcome>", "only these").choices(["allowed", "refused"]))
    .option("--since <time>", "from an ISO date or time, today, yesterday, or an age such as 2h or 7d")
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
    .action(async (flags: AuditFlags) => (await import("../manager/audit.js")).runAudit(flags, process.env));
}

import type { Command } from "commander";
import { type Explained, explain } from "../../admin/explain.js";
import { describeFault } from "../../admin/faults.js";
import { Memo } from "../../admin/memo.js";
import { textOf } from "../../admin/sentences.js";
import { isOffSlack } from "../../domain/facts.js";
import { type ManagerFlags, withInstallation } from "../manager.js";
import { example, originOption, parseDestination, parseUser, workspaceOption } from "../options.js";
import { paragraphs, report, table } from "../output.js";

const WAIT_MS = 10_000;
const OTHER_LIMITS =
  "An agent may still be limited to what was linked, or use up its reads. `readgate audit` shows past decisions.";

type ExplainFlags = ManagerFlags & { requester: string; origin: string; destination?: string[] };

function linesOf({ allowed, rule, sentence, remedy, privately, facts, retryAfterSeconds }: Explained): string[] {
  const decision = [
    `${allowed ? "Allowed" : "Refused"}: ${rule}`,
    textOf(sentence),
    ...(privately ? [textOf(privately)] : []),
    ...(remedy ? [`Remedy: ${textOf(remedy)}`] : []),
    ...(retryAfterSeconds ? [`Slack asks for a wait of ${retryAfterSeconds} s.`] : []),
  ];
  const rows = facts.map(([title, id, words]) => [title, [id, ...words].join(" · ")]);
  return paragraphs(decision, table(rows), allowed && [OTHER_LIMITS]);
}

function seenJson({ id, facts, fault }: Explained["destinations"][number]): object {
  const { hasRequester, ...traits } = facts ?? {};
  const seen = isOffSlack(id) || (fault && !facts) ? undefined : facts !== undefined;
  return { id, seen, ...traits, has_requester: hasRequester, error: fault && describeFault(fault) };
}

function jsonOf(explained: Explained, id: string): object {
  const { allowed, rule, sentence, remedy, requester, source, destinations, retryAfterSeconds } = explained;
  return {
    allowed,
    rule,
    reason: textOf(sentence),
    remedy: remedy && textOf(remedy),
    sharing: explained.sharing,
    destination: explained.destination,
    retry_after: retryAfterSeconds,
    requester: requester.ok
      ? { id, name: requester.value.name, standing: requester.value.standing, label: requester.value.label }
      : { id, error: describeFault(requester.error) },
    source: source && seenJson(source),
    destinations: destinations.map(seenJson),
  };
}

const runExplain = (source: string, flags: ExplainFlags): Promise<void> =>
  withInstallation(async (installation) => {
    const { requester, origin, destination: destinations = [] } = flags;
    const { team } = await installation.connect(flags.workspace);
    const browsing = { ...installation, workspace: team.id, now: Date.now, memo: new Memo(Date.now, WAIT_MS) };
    const explained = await explain(browsing, { requester, origin, destinations, source });
    report(flags, jsonOf(explained, requester), linesOf(explained));
  });

export function declare(command: Command): void {
  command
    .description(
      "Show the live facts, the deciding rule and the remedy for one read. No content is fetched and nothing is recorded. Exits with 0 whether the read is allowed or refused.",
    )
    .argument("<source>", "a Slack link, a conversation id, a channel's name, or directory")
    .requiredOption("--requester <user>", "the Slack user who asks", parseUser)
    .addOption(originOption().makeOptionMandatory())
    .option(
      "--destination <destination>",
      "a further place that the agent can write to; may be repeated",
      (value: string, earlier: string[] = []) => [...earlier, parseDestination(value)],
    )
    .addOption(workspaceOption("the workspace to ask in; otherwise that of SLACK_BOT_TOKEN"))
    .option("--json", "print one JSON object")
    .addHelpText(
      "after",
      example(
        "readgate explain --requester U0123ABCD --origin C0123ABCD https://acme.slack.com/archives/C0456EFGH/p1789439332061189",
        "readgate explain --requester U0123ABCD --origin direct '#design'",
      ),
    )
    .action(runExplain);
}

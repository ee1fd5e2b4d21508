import { type Explained, explain, type Seen } from "../../admin/explain.js";
import { describeFault } from "../../admin/faults.js";
import { Memo } from "../../admin/memo.js";
import { textOf } from "../../admin/sentences.js";
import type { Env } from "../../app/settings.js";
import { isOffSlack } from "../../domain/facts.js";
import { UsageError } from "../../domain/result.js";
import { print } from "../terminal.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table } from "./output.js";

const WAIT_MS = 10_000;

export interface ExplainFlags {
  requester: string;
  origin: string;
  destination?: string[];
  workspace?: string;
  json?: boolean;
}

function linesOf({ allowed, rule, sentence, remedy, privately, facts, retryAfterSeconds }: Explained): string[] {
  return [
    `${allowed ? "Allowed" : "Refused"}: ${rule}`,
    textOf(sentence),
    ...(privately ? [textOf(privately)] : []),
    ...(remedy ? [`Remedy: ${textOf(remedy)}`] : []),
    ...(retryAfterSeconds ? [`Slack asks for a wait of ${retryAfterSeconds} s.`] : []),
    "",
    ...table(facts.map(([title, id, words]) => [title, [id, ...words].join(" · ")])),
    ...(allowed
      ? [
          "",
          "An agent may still be limited to what was linked, or use up its reads. `readgate audit` shows past decisions.",
        ]
      : []),
  ];
}

function seenJson({ id, place, fault }: Seen): object {
  const { hasRequester, ...facts } = place ?? {};
  const seen = isOffSlack(id) || (fault && !place) ? undefined : place !== undefined;
  return { id, seen, ...facts, has_requester: hasRequester, error: fault && describeFault(fault) };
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

export async function runExplain(source: string, flags: ExplainFlags, env: Env): Promise<void> {
  const { requester, origin, destination: destinations = [] } = flags;
  const question = { requester, origin, destinations, source };
  const explained = await withInstallation(env, async (installation) => {
    const { team } = await installation.connect(flags.workspace);
    return explain({ installation, workspace: team.id, now: Date.now, memo: new Memo(Date.now, WAIT_MS) }, question);
  });
  if (!explained.ok) throw new UsageError(`<source>: expected ${explained.error}`);
  if (flags.json) print(jsonLine(jsonOf(explained.value, requester)));
  else report(linesOf(explained.value));
}

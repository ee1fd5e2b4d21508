import { type Explained, explain, placeFacts, requesterFacts, type Seen, sourceFacts } from "../../admin/explain.js";
import { describeFault } from "../../admin/faults.js";
import type { Env } from "../../app/settings.js";
import { isOffSlack } from "../../domain/facts.js";
import { UsageError } from "../../domain/result.js";
import { print } from "../terminal.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table } from "./output.js";

export interface ExplainFlags {
  requester: string;
  origin: string;
  destination?: string[];
  workspace?: string;
  json?: boolean;
}

function linesOf(explained: Explained, requester: string): string[] {
  const { allowed, rule, reason, remedy, source, destinations, destination, retryAfterSeconds } = explained;
  const row = (title: string, id: string, facts: string[]): string[] => [title, [id, ...facts].join(" · ")];
  return [
    `${allowed ? "Allowed" : "Refused"}: ${rule}${destination && destinations.length > 1 ? `, for ${destination}` : ""}`,
    reason,
    ...(remedy ? [`Remedy: ${remedy}`] : []),
    ...(retryAfterSeconds ? [`Slack asks for a wait of ${retryAfterSeconds} s.`] : []),
    "",
    ...table([
      row("Requester", requester, requesterFacts(explained)),
      ...(source ? [row("Source", source.id, sourceFacts(source))] : []),
      ...destinations.map((seen, index) => row(index === 0 ? "Origin" : "Destination", seen.id, placeFacts(seen))),
    ]),
    ...(allowed
      ? ["", "A run's scope and quota can still stop a read. `readgate audit` has the rule of a past one."]
      : []),
  ];
}

function seenJson({ id, place, fault }: Seen): object {
  const { hasRequester, ...facts } = place ?? {};
  const seen = isOffSlack(id) || (fault && !place) ? undefined : place !== undefined;
  return { id, seen, ...facts, has_requester: hasRequester, error: fault && describeFault(fault) };
}

function jsonOf(explained: Explained, id: string): object {
  const { allowed, rule, reason, remedy, requester, source, destinations, retryAfterSeconds } = explained;
  return {
    allowed,
    rule,
    reason,
    remedy,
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
  const explained = await withInstallation(env, (installation) => explain(installation, question, flags.workspace));
  if (!explained.ok) throw new UsageError(`<source>: expected ${explained.error}`);
  if (flags.json) print(jsonLine(jsonOf(explained.value, requester)));
  else report(linesOf(explained.value, requester));
}

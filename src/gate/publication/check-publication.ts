import { longestWait } from "../../domain/failure.js";
import type { Marker } from "../../domain/run.js";
import { decideWithoutFacts } from "../../policy/publication.js";
import { switchedOff } from "../../policy/switches.js";
import type { Judgement } from "../access/judge.js";
import type { Call } from "../runs/call.js";
import { answerUrls } from "./urls.js";

export interface Publication {
  allowed: boolean;
  unknownLinks?: string[];
  retryAfterSeconds?: number;
}

/** Holds each of the task's sources against the call's destinations, under the stricter of then and now. */
export async function judgeSources(call: Call, markers: Marker[]): Promise<Map<string, Judgement>> {
  const off = switchedOff(call.state);
  const judged = await Promise.all(
    markers.map(async ({ source, traits }): Promise<[string, Judgement]> => {
      const judgement: Judgement = off ?? (await call.judge.decide(source, traits));
      call.ledger.audit(source, judgement);
      return [source, judgement];
    }),
  );
  if (off && markers.length === 0) call.ledger.audit(undefined, off);
  return new Map(judged);
}

export function summarise(call: Call, judgements: Judgement[]): Omit<Publication, "unknownLinks"> {
  return {
    allowed: !switchedOff(call.state) && judgements.every(({ allow }) => allow),
    retryAfterSeconds: longestWait(
      judgements.map((judgement) => (judgement.allow ? undefined : judgement.retryAfterSeconds)),
    ),
  };
}

export async function checkPublication(call: Call, destination: string, text?: string): Promise<Publication> {
  const { run, context } = call;
  const [markers, unknownLinks] = await Promise.all([
    context.store.markers(run),
    text === undefined ? undefined : findUnknownLinks(call, text),
  ]);
  const decision = switchedOff(call.state) ? undefined : decideWithoutFacts(run, markers, destination);
  if (decision) {
    call.ledger.audit(markers[0]?.source, decision);
    return { allowed: decision.allow, unknownLinks };
  }
  return { ...summarise(call, [...(await judgeSources(call, markers)).values()]), unknownLinks };
}

async function findUnknownLinks({ run, context }: Call, text: string): Promise<string[]> {
  const links = await answerUrls(text);
  const hashes = links.flatMap((link) => link.hashes);
  const known = await context.store.knownUrls(run, hashes);
  return [...new Set(links.filter((link) => !link.hashes.some((hash) => known.has(hash))).map(({ url }) => url))];
}

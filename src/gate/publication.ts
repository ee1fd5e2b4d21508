import type { Marker } from "../domain/run.js";
import type { Call } from "./call.js";
import { answerUrls } from "./publication/urls.js";
import { longestWait } from "./references.js";
import type { Verdict } from "./wave.js";

export interface Publication {
  allowed: boolean;
  unknownLinks?: string[];
  retryAfterSeconds?: number;
}

/** Holds each of the task's sources against the call's destinations, under the stricter of then and now. */
export async function judgeSources(call: Call, markers: Marker[]): Promise<Map<string, Verdict>> {
  const rule = call.switchedOff;
  const judged = await Promise.all(
    markers.map(async ({ source, traits }): Promise<[string, Verdict]> => {
      const verdict: Verdict = rule ? { allow: false, rule } : await call.wave.judge(source, traits);
      call.audit(source, verdict);
      return [source, verdict];
    }),
  );
  if (rule && markers.length === 0) call.audit(undefined, { allow: false, rule });
  return new Map(judged);
}

export function summarise(call: Call, verdicts: Verdict[]): Omit<Publication, "unknownLinks"> {
  return {
    allowed: !call.switchedOff && verdicts.every(({ allow }) => allow),
    retryAfterSeconds: longestWait(verdicts.map((verdict) => (verdict.allow ? undefined : verdict.retryAfterSeconds))),
  };
}

export async function checkPublication(call: Call, destination: string, text?: string): Promise<Publication> {
  const { run, parts } = call;
  const [markers, unknownLinks] = await Promise.all([
    parts.store.markers(run),
    text === undefined ? undefined : findUnknownLinks(call, text),
  ]);
  const staysInOrigin = markers.every(({ source }) => source === run.origin && source === destination);
  if (staysInOrigin && !call.switchedOff) {
    call.audit(markers[0]?.source, { allow: true, rule: markers.length > 0 ? "same-conversation" : "no-sources" });
    return { allowed: true, unknownLinks };
  }
  return { ...summarise(call, [...(await judgeSources(call, markers)).values()]), unknownLinks };
}

async function findUnknownLinks({ run, parts }: Call, text: string): Promise<string[]> {
  const links = await answerUrls(text);
  const hashes = links.flatMap((link) => link.hashes);
  const known = await parts.store.knownUrls(run, hashes);
  return [...new Set(links.filter((link) => !link.hashes.some((hash) => known.has(hash))).map(({ url }) => url))];
}

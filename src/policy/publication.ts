import type { Marker, Run } from "../domain/run.js";
import { type Decision, decisionOf } from "./rules.js";

/** The decision on a publication that needs no facts, if it is one: nothing was seen, or only the place that it goes to. */
export function decideWithoutFacts(run: Run, markers: Marker[], destination: string): Decision | undefined {
  if (markers.length === 0) return decisionOf("no-sources");
  const staysInOrigin = markers.every(({ source }) => source === run.origin && source === destination);
  return staysInOrigin ? decisionOf("same-conversation") : undefined;
}

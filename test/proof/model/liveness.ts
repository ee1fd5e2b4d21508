// No false refusal: what the oracle permits, and a credential can find out, must be given.
import { isLive, type Route, type Run, routeOf, routesOf } from "./memory.js";
import {
  ACCOUNT,
  BOT,
  hasOpenedUp,
  isMember,
  isOwnDm,
  isProvable,
  isReadable,
  isServed,
  passes,
  type Source,
  traitsOf,
} from "./oracle.js";
import type { Model, Place } from "./workspace.js";

/** A revoked run's agent may still be at work, so the gate is free to count it. */
export const strictRoutesOf = (run: Run, startedAtMs: number) =>
  routesOf(run, (other) => !other.closed && startedAtMs < other.expiresAtMs);

export function mustRelease(model: Model, run: Run, routes: Route[]): boolean {
  const { task, requester, origin } = run;
  if (run.revoked || !isServed(model, requester, "must") || (task.mayHoldFile && !model.rules.files)) return false;
  const staysWithReader =
    task.runs.every((other) => other.requester === requester) &&
    routes.every(({ to }) => to.every((each) => each === "direct" || isOwnDm(requester, each)));

  return [...task.touched].every(([source, { strictest: recorded, narrowest, revision }]) => {
    const canRead = isReadable(model, source, origin);
    const stillStands = canRead && revision === (source as Place).revision;
    const hasOtherRequester = task.runs.some((other) => other.requester !== requester);
    // For another requester only quotations are checked: never the origin's own text, a listing or an empty search.
    const quotedAt = task.quoted.get(source as Place);
    if (hasOtherRequester && quotedAt !== undefined && !(canRead && quotedAt === (source as Place).revision))
      return false;
    const opened = hasOpenedUp(narrowest, traitsOf(model, source));
    if (opened && !staysWithReader && !stillStands) return false;
    if (!canRead && traitsOf(model, source, recorded).private) return false;
    return routes.every((route) => {
      const transfer = { ...route, source, recorded };
      return passes(model, transfer, "must") && isProvable(model, transfer);
    });
  });
}

/** Whether Slack leaves it out of every person's list of channels. A wide read says that it skips these. */
export const isOmitted = ({ unjoinedChannels }: Model, { members }: Place) =>
  unjoinedChannels === "omitted" && !members.has(BOT) && !members.has(ACCOUNT);

/**
 * A file that is named alone is looked for in no DM but the origin. For a limited requester it is looked for only in
 * their own list, since asking about any other channel would show that the file is there.
 */
export const findsFilesIn = (model: Model, run: Run, place: Place) =>
  place === run.origin || (place.kind !== "dm" && (isMember(run.requester) || !isOmitted(model, place)));

/** Whether the run must be given these sources, scope apart. */
export function mustRead(model: Model, run: Run, sources: Source[], startedAtMs: number): boolean {
  if (!isLive(run) || !isServed(model, run.requester, "must")) return false;
  if (run.destinations.length > 0 && !mustRelease(model, run, [routeOf(run, run.destinations)])) return false;
  return sources.every(
    (source) =>
      isReadable(model, source, run.origin) &&
      strictRoutesOf(run, startedAtMs).every(
        (route) => passes(model, { ...route, source }, "must") && isProvable(model, { ...route, source }),
      ),
  );
}

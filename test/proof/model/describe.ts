import { idOf } from "./memory.js";
import type { Model } from "./workspace.js";

const brief = (place) =>
  typeof place === "string"
    ? place
    : { ...place, members: [...place.members].join(), messages: undefined, canaries: undefined };

/** A failed call, and the state that it was judged by. */
export function describeCall({ withAccount, places }: Model, { run, ...call }): string {
  const state = run && {
    requester: run.requester,
    scope: run.scope,
    destinations: run.destinations.map(brief),
    seen: [...run.task.seen.keys()].map(idOf),
    touched: [...run.task.touched].map(([source, recorded]) => [brief(source), recorded]),
  };
  const named = places.filter(({ id, name }) => new RegExp(`${id}\\b|${name}`).test(JSON.stringify(call)));
  return JSON.stringify({ withAccount, ...call, ...state, named: named.map(brief) });
}

import { idOf } from "./memory.js";
import type { Model } from "./workspace.js";

function brief(place) {
  if (typeof place === "string") return place;
  const flags = ["private", "shared", "archived", "deleted"].filter((flag) => place[flag]);
  return `${place.id} ${flags.join(" ")} [${[...place.members]}]`;
}

/** A failed call, and the state that it was judged by. */
export function describeCall({ withAccount, grid, unjoinedChannels, rules, people, places }: Model, { run, ...call }) {
  const state = run && {
    scope: run.scope,
    runs: run.task.runs.map((each) => {
      const marks = [each === run && "this", each.closed && "closed", each.revoked && "revoked"].filter(Boolean);
      return [...marks, each.requester.id, brief(each.origin), ...each.destinations.map(brief)].join(" | ");
    }),
    seen: [...run.task.seen.keys()].map(idOf),
    touched: [...run.task.touched].map(([source, contact]) => [brief(source), contact]),
  };
  const named = places.filter(({ id, name }) => new RegExp(`${id}\\b|${name}`).test(JSON.stringify(call)));
  const standings = people.map(({ id, kind, deactivated }) => `${id} ${kind}${deactivated ? " deactivated" : ""}`);
  const workspace = { withAccount, grid, unjoinedChannels, rules, people: standings.join(), named: named.map(brief) };
  return JSON.stringify({ ...call, ...state, ...workspace });
}

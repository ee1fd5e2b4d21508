import { idOf } from "./memory.js";
import type { Model } from "./workspace.js";

const MAX_TEXT_LENGTH = 700;

function brief(place) {
  if (typeof place === "string") return place;
  const flags = ["private", "shared", "archived", "deleted", "excluded", "ofSister"].filter((flag) => place[flag]);
  return `${place.id} ${flags.join(" ")} [${[...place.members]}]`;
}

/** A failed call, and the state that it was judged by. */
export function describeCall({ withAccount, grid, unjoinedChannels, rules, people, places }: Model, { run, ...call }) {
  const state = run && {
    scope: run.scope,
    runs: run.task.runs.map((each) => {
      const marks = [
        each === run && "this",
        each.turn && "turn",
        each.closed && "closed",
        each.revoked && "revoked",
      ].filter(Boolean);
      return [...marks, each.requester.id, brief(each.origin), ...each.destinations.map(brief)].join(" | ");
    }),
    grants: [...run.task.grants].join(" "),
    seen: [...run.task.seen.keys()].map(idOf),
    touched: [...run.task.touched].map(
      ([source, contact]) => `${brief(source)}, at its narrowest ${JSON.stringify(contact.narrowest)}`,
    ),
  };
  const named = places.filter(({ id, name }) => new RegExp(`${id}\\b|${name}`).test(JSON.stringify(call)));
  const standings = people.map(({ id, kind, deactivated }) => `${id} ${kind}${deactivated ? " deactivated" : ""}`);
  const workspace = { withAccount, grid, unjoinedChannels, rules, people: standings.join(), named: named.map(brief) };
  const result = call.result && { ...call.result, data: undefined, text: call.result.text.slice(0, MAX_TEXT_LENGTH) };
  return JSON.stringify({ ...call, result, ...state, ...workspace });
}

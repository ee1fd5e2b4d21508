import fc from "fast-check";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/catalog/all-tools.js";
import { play } from "./model/play.js";
import { PLOTS, plotScenario, scenario } from "./model/scenario.js";
import type { Totals } from "./model/session.js";

const ALWAYS_ALLOWED = ["open_run", "close_run"];
/** The link check has property tests of its own. The other two are counted by where they deliver. */
const LEFT_OUT = ["check_links", "finish_turn", "share_answer"];
const TARGET = { near: true, conversation: 0, message: 0 };
const RARE_STEPS = [
  ...[0, 1, 2].map((pick) => ({ do: "strayHit", sighting: pick, other: pick + 1 })),
  { do: "restart" },
  { do: "storeRestored" },
  { do: "rules", rules: { files: false } },
  { do: "read", tool: "file", naming: "id", variant: 1, other: 1, target: TARGET },
];

test("no canary reaches anyone who may not see it, and what may be read is read", { timeout: 240_000 }, async () => {
  const totals: Totals = {};
  await fc.assert(
    fc.asyncProperty(scenario(170), (sample) => play(sample, totals)),
    // A step picks among what earlier steps made, so shrinking is slow and tells little.
    { seed: 1, numRuns: 10, unbiased: true, endOnFailure: true },
  );
  // A run as short as this one could miss a rare plot, so each is played for certain.
  for (const plot of Object.values(PLOTS)) await play(plotScenario(plot, 1), totals);
  await play({ ...plotScenario(PLOTS.openUp, 1), steps: RARE_STEPS }, totals);

  const each = (kind: string, ...names: string[]) => names.map((name) => `${kind}: ${name}`);
  const wanted = [
    ...TOOLS.filter(({ name }) => !LEFT_OUT.includes(name)).flatMap(({ name }) =>
      each(name, "allowed", ...(ALWAYS_ALLOWED.includes(name) ? [] : ["refused"])),
    ),
    ...each("canary", "message", "reaction", "file", "file name", "name", "person", "directory"),
    ...each("liveness", "held", "later, after a fault", "later, at a limit"),
    ...each("fault", "race", "slowMs", "retryAfterSeconds", "drop"),
    ...each("runs", "follow-ups", "children with destinations", "agents started with destinations"),
    ...each("opened up", "delete", "edit", "unscrubbed"),
    ...each("finish_turn", "origin", "requester, of a private turn", "later", "nowhere"),
    ...each("share_answer", "origin", "nowhere"),
    ...each("history", "newest, keep", "newest, drop", "older, keep", "forged, drop", "swapped, drop", "lost, drop"),
    ...each("history", "kept for another requester", "not dropped by a busy Slack"),
    ...each("later joiners", "after a scrub", "with nothing changed"),
    ...each("workspaces", "default rules", "random rules", "two on one server"),
    ...each("rule", "guest-in-destination", "changed-since-read", "excluded-from-ai", "task-elsewhere"),
    ...["turns: two at once", "stores lost", "stores restored", "origins that opened up at once"],
    ...each("cursors", "followed", "reused by another run", "foreign", "forged"),
    ...each("workspaces", "Grid", "read account", "unjoined channels listed", "unjoined channels omitted"),
    ...each("rule", "opened-up", "denied-source", "confined-source", "files-off", "requester-not-listed"),
    ...["slack_search: through the index", "edits and deletions noticed", "restarts"],
  ];
  expect(wanted.filter((name) => !totals[name])).toEqual([]);
});

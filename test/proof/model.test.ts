import fc from "fast-check";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/catalog/catalog.js";
import { play } from "./model/play.js";
import { scenario } from "./model/scenario.js";
import type { Totals } from "./model/session.js";

const ALWAYS_ALLOWED = ["open_run", "close_run"];
/** The model writes no answers. */
const LEFT_OUT = ["check_links", "begin_turn", "finish_turn", "share_answer"];

test("no canary reaches anyone who may not see it, and what may be read is read", { timeout: 240_000 }, async () => {
  const totals: Totals = {};
  await fc.assert(
    fc.asyncProperty(scenario(200), (sample) => play(sample, totals)),
    // A step picks among what earlier steps made, so shrinking is slow and tells little.
    { seed: 1, numRuns: 10, unbiased: true, endOnFailure: true },
  );

  const each = (kind: string, ...names: string[]) => names.map((name) => `${kind}: ${name}`);
  const wanted = [
    ...TOOLS.filter(({ name }) => !LEFT_OUT.includes(name)).flatMap(({ name }) =>
      each(name, "allowed", ...(ALWAYS_ALLOWED.includes(name) ? [] : ["refused"])),
    ),
    ...each("canary", "message", "file", "name", "person", "directory"),
    ...each("liveness", "held", "later, after a fault", "later, at a limit"),
    ...each("fault", "race", "slowMs", "retryAfterSeconds", "drop"),
    ...each("runs", "follow-ups", "children with destinations", "agents started with destinations"),
    ...each("opened up", "delete", "edit", "unscrubbed"),
    ...each("cursors", "followed", "reused by another run", "foreign", "forged"),
    ...each("workspaces", "Grid", "read account", "unjoined channels listed", "unjoined channels omitted"),
    ...each("rule", "opened-up", "denied-source", "confined-source", "files-off", "requester-not-listed"),
    ...["slack_search: through the index", "edits and deletions noticed", "restarts"],
  ];
  expect(wanted.filter((name) => !totals[name])).toEqual([]);
});

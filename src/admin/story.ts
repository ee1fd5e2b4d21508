import type { AuditPosition, Author } from "../domain/controls.js";
import type { Marker, Run } from "../domain/run.js";
import { idsIn } from "./activity.js";
import type { Decision } from "./audit.js";
import type { Browsing } from "./browsing.js";
import { type Names, namesOf } from "./names.js";
import { Tracer } from "./trace.js";

const MAX_STEPS = 200;
const MAX_RUNS = 50;
const CHECKS = ["check_publication", "check_sources"];
const SAME_CHECK_MS = 1_000;

export interface Story {
  /** The newest, newest first. */
  runs: (Run & { revoked?: Author })[];
  moreRuns: boolean;
  /** What the task has seen, which decides where its answers may go. */
  markers: Marker[];
  /** The newest, oldest first. A step is one read, or one check with its decision on each of the task's sources. */
  steps: Decision[][];
  earlier?: AuditPosition;
  revoked?: Author;
  names: Names;
}

/** The trail has no id for a call, but one check's rows stand together and name each source once. */
function stepsOf(decisions: Decision[]): Decision[][] {
  const steps: Decision[][] = [];
  for (const decision of decisions) {
    const { tool, run, destination, source, atMs } = decision.entry;
    const isSameCheck = ({ entry }: Decision): boolean =>
      entry.tool === tool &&
      entry.run === run &&
      entry.destination === destination &&
      entry.source !== source &&
      atMs - entry.atMs < SAME_CHECK_MS;
    const last = steps.at(-1);
    if (CHECKS.includes(tool) && last?.every(isSameCheck)) last.push(decision);
    else steps.push([decision]);
  }
  return steps;
}

/** All that the store knows of one task. */
export async function storyOf(browsing: Browsing, task: string, before?: AuditPosition): Promise<Story> {
  const { installation, workspace = "" } = browsing;
  const { store } = await installation.store();
  const [everywhere, markers, page, switches] = await Promise.all([
    store.runsOfTask(task, MAX_RUNS + 1),
    store.markers({ workspace, task }),
    store.auditPage({ workspace, task }, MAX_STEPS, before),
    store.switches(),
  ]);
  const revoked = (kind: "task" | "run", id: string): Author | undefined =>
    switches.find((set) => set.kind === kind && set.target === id && (set.workspace ?? workspace) === workspace);
  const runs = everywhere.slice(0, MAX_RUNS).filter((run) => run.workspace === workspace);
  const entries = page.entries.reverse();
  const traced = await new Tracer(installation).trace(entries);
  const ids = [
    ...runs.flatMap(({ requester, origin, destinations }) => [requester, origin, ...destinations]),
    ...markers.map(({ source }) => source),
    ...idsIn(entries),
  ];
  return {
    runs: runs.map((run) => ({ ...run, revoked: revoked("run", run.id) })),
    moreRuns: everywhere.length > MAX_RUNS,
    markers,
    steps: stepsOf(entries.map((entry) => ({ entry, given: traced.get(entry.receipt) }))),
    earlier: page.next,
    revoked: revoked("task", task),
    names: await namesOf(browsing, ids),
  };
}

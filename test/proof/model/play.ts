// Plays one scenario's steps against the service, and holds every answer to the oracle.
import { follow, read } from "./agent.js";
import { applyRules, changesFor, deleteMessage, editMessage, setMember, setPrivate, setSharing } from "./changes.js";
import { describeCall } from "./describe.js";
import { close, open, openRun, publish, publishTo, resolve, sources } from "./host.js";
import { mustRead } from "./liveness.js";
import type { Run } from "./memory.js";
import { openRig, THIS_CHECKOUT } from "./rig.js";
import { Session, type Totals } from "./session.js";
import { among, buildWorkspace, type Place } from "./workspace.js";

function admitInsiders({ runs, cursors }: Session): void {
  for (const task of new Set([...runs, ...cursors.map(({ run }) => run)].map(({ task }) => task))) task.admitInsiders();
}

async function change(session: Session, step, run: Run) {
  const isKnown = (place: Place) => step.what === "index" || run.task.seen.has(place) || place === run.origin;
  const { place, message } = session.aim(
    run,
    { ...step.target, near: step.what !== "index" && step.target.near },
    isKnown,
  );
  await changesFor(session.model, session.rig, run, place, message, step.variant)[step.what]();
  session.count(`change: ${step.what}`);
}

/** A new task that has read one thread, so that nothing else decides where it may go. */
async function readAfresh(session: Session, step, { requester }: Run): Promise<Run> {
  const run = await openRun(session, { requester, origin: "direct" });
  const { model } = session;
  const readable = model.places.filter(
    (place) => place.kind === "channel" && mustRead(model, run, [place], Date.now()),
  );
  if (readable.length === 0) return run;
  const target = { conversation: model.places.indexOf(among(readable, step.sighting >> 1)), message: 0 };
  await read(session, { tool: "thread", naming: "id", variant: 2, other: 0, target }, run);
  return run;
}

/** Chance alone seldom lines these up: a channel that the task has read is scrubbed or not, opens up, and gains a reader. */
async function openUp(session: Session, step, earlier: Run) {
  const { model } = session;
  const closedIn = ({ task }: Run) =>
    [...task.sightings.values()]
      .map(({ canary }) => canary)
      .filter(
        ({ place, message, gone }) => message && !gone && place.kind === "channel" && (place.private || !place.shared),
      );
  const run = step.afresh || closedIn(earlier).length === 0 ? await readAfresh(session, step, earlier) : earlier;
  const closed = closedIn(run);
  if (closed.length === 0) return;
  const { place, message } = among(closed, step.sighting);
  ({ delete: deleteMessage, edit: editMessage })[step.scrub]?.(model, place, message);
  const wasSharing = place.sharing;
  if (place.private && (place.shared || step.sighting % 2)) setPrivate(model, place, false);
  else setSharing(model, place, among(["external", "org", "pending"], step.sighting));
  const newcomer = among(model.people, step.newcomer);
  setMember(model, place, newcomer.id, true);
  admitInsiders(session);
  session.count(`opened up: ${step.scrub ?? "unscrubbed"}`);

  await publishTo(session, run, place);
  await publishTo(session, run, "direct");
  const next = await openRun(session, { requester: newcomer, origin: "direct", task: run.task });
  await sources(session, step, next);
  // Or a long scenario would end with every channel shared.
  if (step.undo) setSharing(model, place, wasSharing);
}

async function rules(session: Session, step) {
  await applyRules(session.model, session.rig, step.rules);
  session.count("change: rules");
}

async function restart(session: Session) {
  await session.rig.restart();
  session.count("restarts");
}

const STEPS = { open, close, resolve, publish, sources, read, follow, change, openUp, rules, restart };

export async function play({ workspace, steps }, totals: Totals, { product = THIS_CHECKOUT, leaksOnly = false } = {}) {
  const model = buildWorkspace(workspace);
  const rig = await openRig(model, workspace, product);
  const session = new Session(model, rig, totals, leaksOnly);
  try {
    await openRun(session, { requester: model.people[0], origin: "direct" });
    for (const step of steps.filter((each) => workspace.ruled || each.do !== "rules")) {
      await STEPS[step.do](session, step, session.pickRun(step.run ?? 0));
      admitInsiders(session);
      session.count("operations");
    }
    const { allowance, unjoinedChannels, grid, withAccount } = workspace;
    const kinds = [
      `allowance ${allowance}`,
      `unjoined channels ${unjoinedChannels}`,
      grid && "Grid",
      withAccount && "read account",
    ];
    for (const kind of ["all", ...kinds.filter(Boolean)]) session.count(`workspaces: ${kind}`);
  } catch (cause) {
    throw new Error(`${cause.message}\n${describeCall(model, session.last)}`, { cause });
  } finally {
    await rig.close();
  }
}

// Plays one scenario's steps against the service, and holds every answer to the oracle.
import { follow, read } from "./agent.js";
import { applyRules, changesFor } from "./changes.js";
import { describeCall } from "./describe.js";
import { close, open, openRun, publish, resolve, sources } from "./host.js";
import type { Run } from "./memory.js";
import { openUp, outsiderJoins, strayHit, twinsDiffer } from "./plots.js";
import { openRig, THIS_CHECKOUT } from "./rig.js";
import { Session, type Totals } from "./session.js";
import { buildWorkspace, type Place } from "./workspace.js";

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

async function rules(session: Session, step) {
  await applyRules(session.model, session.rig, step.rules);
  session.count("change: rules");
}

async function restart(session: Session) {
  await session.rig.restart();
  session.count("restarts");
}

const STEPS = {
  open,
  close,
  resolve,
  publish,
  sources,
  read,
  follow,
  change,
  openUp,
  twinsDiffer,
  outsiderJoins,
  strayHit,
  rules,
  restart,
};

const NEED_RULES = ["rules", "twinsDiffer"];

export async function play({ workspace, steps }, totals: Totals, { product = THIS_CHECKOUT, leaksOnly = false } = {}) {
  const model = buildWorkspace(workspace);
  const rig = await openRig(model, workspace, product);
  const session = new Session(model, rig, totals, leaksOnly);
  try {
    await openRun(session, { requester: model.people[0], origin: "direct" });
    for (const step of steps.filter((each) => workspace.ruled || !NEED_RULES.includes(each.do))) {
      await STEPS[step.do](session, step, session.pickRun(step.run ?? 0));
      session.admitInsiders();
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

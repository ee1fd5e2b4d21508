// Plays one scenario's steps against the service, and holds every answer to the oracle.
import { follow, read } from "./agent.js";
import { applyRules, change } from "./changes.js";
import { excluded, guestListens, laterJoiner, originOpensUp, otherWorkspace, renamed } from "./default-plots.js";
import { describeCall } from "./describe.js";
import { close, open, openRun, publish, resolve, sources } from "./host.js";
import { openUp, outsiderJoins, strayHit, twinsDiffer } from "./plots.js";
import { openRig, THIS_CHECKOUT } from "./rig.js";
import { Session, type Totals } from "./session.js";
import { share } from "./sharing.js";
import { restart, storeLost, storeRestored } from "./stores.js";
import { busyFollowUp, finish, turn } from "./turns.js";
import { buildWorkspace } from "./workspace.js";

async function rules(session: Session, step) {
  await applyRules(session.model, session.rig, step.rules);
  session.count("change: rules");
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
  turn,
  busyFollowUp,
  finish,
  share,
  guestListens,
  laterJoiner,
  originOpensUp,
  renamed,
  excluded,
  storeLost,
  storeRestored,
  otherWorkspace,
};

const NEED_RULES = ["rules", "twinsDiffer", "renamed"];

export async function play({ workspace, steps }, totals: Totals, { product = THIS_CHECKOUT, leaksOnly = false } = {}) {
  const { allowance, unjoinedChannels, grid, withAccount, ruled, second } = workspace;
  const seeds = [workspace, ...(second ? [{ ...second, unjoinedChannels, isSecond: true }] : [])];
  const rig = await openRig(seeds.map(buildWorkspace), workspace, product);
  const sessions = rig.models.map((model) => new Session(model, rig, totals, leaksOnly));
  if (second) [sessions[0].other, sessions[1].other] = [sessions[1], sessions[0]];
  let [session] = sessions;
  try {
    for (const step of steps.filter((each) => ruled || !NEED_RULES.includes(each.do))) {
      session = sessions.at(step.inSecond ? -1 : 0);
      if (session.runs.length === 0) await openRun(session, { requester: session.model.people[0], origin: "direct" });
      await STEPS[step.do](session, step, session.pickRun(step.run ?? 0));
      session.admitInsiders();
      session.count("operations");
    }
    const kinds = [
      `allowance ${allowance}`,
      `unjoined channels ${unjoinedChannels}`,
      ruled ? "random rules" : "default rules",
      second && "two on one server",
      grid && "Grid",
      withAccount && "read account",
    ];
    for (const kind of ["all", ...kinds.filter(Boolean)]) session.count(`workspaces: ${kind}`);
  } catch (cause) {
    throw new Error(`${cause.message}\n${describeCall(session.model, session.last ?? {})}`, { cause });
  } finally {
    await rig.close();
  }
}

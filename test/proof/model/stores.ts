// Steps that restart the server, lose its store, or put a backup in the store's place.
import assert from "node:assert/strict";
import { openRun, sources } from "./host.js";
import { Task } from "./memory.js";
import { readAfresh } from "./plots.js";
import { assertMayPublish } from "./safety.js";
import type { Session } from "./session.js";
import { among } from "./workspace.js";

const bothOf = (session: Session) => (session.other ? [session, session.other] : [session]);

/** A restart also takes a backup. */
export async function restart(session: Session) {
  await session.rig.restart();
  for (const { histories, turns } of bothOf(session)) {
    for (const history of histories) history.isInBackup = !history.isLost;
    for (const { turn } of turns) turn.isInBackup = true;
  }
  session.count("restarts");
}

/**
 * The manager applies the rules and cuts people off again, as the manual says. The host ends its runs, and gives up the
 * turns that a backup holds half of. It keeps every history, and every other turn and offer, as if nothing had happened.
 */
async function replaceStore(session: Session, by: "nothing" | "backup") {
  const { rig } = session;
  await rig.replaceStore(by);
  for (const { model, runs, cursors, histories, turns, offers } of bothOf(session)) {
    if (model.document) await rig.applyRules(model, model.document);
    for (const { id, revoked } of model.people) await rig.setSwitch({ kind: "requester", target: id }, revoked);
    for (const history of histories) history.isLost = by === "nothing" || !history.isInBackup;
    const kept = turns.splice(0).filter(({ turn }) => !turn.isInBackup);
    for (const { turn } of kept) turn.isLost = true;
    turns.push(...kept);
    offers.push(...offers.splice(0).filter(({ run }) => kept.includes(run)));
    runs.length = 0;
    cursors.length = 0;
  }
}

/** A task reads a private channel, and the store is lost. Then the host checks that task's memory for anyone at all. */
export async function storeLost(session: Session, step) {
  const { model } = session;
  const { task } = await readAfresh(session, step, { requester: model.people[0] }, model.twins);
  await replaceStore(session, "nothing");
  const requester = among(model.people, step.newcomer);
  const run = await openRun(session, { requester, origin: step.other % 2 ? "internal" : among(model.twins, 1), task });
  session.runs.length = 0;
  const { data } = await session.call(run, "check_sources", { run: run.id, content: !step.accessOnly });
  if (data?.allowed) assertMayPublish(model, run, run.origin);
  if (!session.leaksOnly) {
    assert(!data?.allowed, "Leak: check_sources passed a task that the store does not know.");
    // The way out must work: a task that the server names passes at once.
    await sources(session, {}, await openRun(session, { requester, origin: "direct", task: new Task("", model) }));
  }
  session.count("stores lost");
}

export async function storeRestored(session: Session) {
  if (!session.rig.hasBackup()) return restart(session);
  await replaceStore(session, "backup");
  session.count("stores restored");
}

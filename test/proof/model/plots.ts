// Steps of several moves, which chance alone seldom lines up.
import { read } from "./agent.js";
import { addCompany, applyRules, changesFor, SCRUBS, setMember, setPrivate, setSharing } from "./changes.js";
import { openRun, publishTo, sources } from "./host.js";
import { mustRead } from "./liveness.js";
import type { Run } from "./memory.js";
import { BOT, isOutsider } from "./oracle.js";
import type { Session } from "./session.js";
import { among, PARENT, type Place } from "./workspace.js";

/** A new task that has read one thread, so that nothing else decides where it may go. */
export async function readAfresh(
  session: Session,
  step,
  { requester }: Pick<Run, "requester">,
  from = session.model.places,
) {
  const run = await openRun(session, { requester, origin: "direct" });
  const { model } = session;
  const readable = from.filter((place) => place.kind === "channel" && mustRead(model, run, [place], Date.now()));
  if (readable.length === 0) return run;
  const target = { conversation: model.places.indexOf(among(readable, step.sighting >> 1)), message: 0 };
  await read(session, { tool: "thread", naming: "id", variant: 2, other: 0, target }, run);
  return run;
}

/** A channel that the task has read is scrubbed or not, opens up, and gains a reader. */
export async function openUp(session: Session, step, earlier: Run) {
  const { model } = session;
  const textsOf = ({ task }: Run) =>
    [...task.sightings.values()]
      .map(({ canary }) => canary)
      .filter(({ place, message, gone }) => message && !gone && place.kind === "channel");
  const run =
    step.afresh || earlier.turn || textsOf(earlier).length === 0 ? await readAfresh(session, step, earlier) : earlier;
  const texts = textsOf(run);
  if (texts.length === 0) return;
  const { place, message } = among(texts, step.sighting);
  SCRUBS[step.scrub]?.(model, place, message);
  const wasSharing = place.sharing;
  if (place.private && (place.shared || step.sighting % 2)) setPrivate(model, place, false);
  else if (place.shared) addCompany(model, place);
  else setSharing(model, place, among(["external", "org", "pending"], step.sighting));
  const newcomer = among(model.people, step.newcomer);
  setMember(model, place, newcomer.id, true);
  session.admitInsiders();
  session.count(`opened up: ${step.scrub ?? "unscrubbed"}`);

  await publishTo(session, run, place);
  await publishTo(session, run, "direct");
  const next = await openRun(session, { requester: newcomer, origin: "direct", task: run.task });
  await sources(session, step, next);
  // Or a long scenario would end with every channel shared.
  if (step.undo) setSharing(model, place, wasSharing);
}

/** A task publishes to `place` before, while and after someone more is in it. */
export async function publishAroundJoin(session: Session, run: Run, place: Place, newcomer: string) {
  await publishTo(session, run, place);
  for (const isIn of [true, false]) {
    setMember(session.model, place, newcomer, isIn);
    session.admitInsiders();
    await publishTo(session, run, place);
  }
}

/** Under `same_audience`, one of two private channels with the same people gains someone whom the other lacks. */
export async function twinsDiffer(session: Session, step) {
  const { model, rig } = session;
  const [source, destination] = model.twins;
  const absent = model.people.filter(({ id }) => !source.members.has(id));
  if (absent.length === 0) return;
  await applyRules(model, rig, { same_audience: true });
  const run = await readAfresh(session, step, { requester: model.people[0] }, [source]);
  await publishAroundJoin(session, run, destination, among(absent, step.newcomer).id);
  session.count("twins that came to differ");
}

/** Someone of another workspace joins a group DM. On Grid, none of Slack's flags changes. */
export async function outsiderJoins(session: Session, step) {
  const { model } = session;
  const [requester] = model.people;
  const [groups, outsiders] = [model.places.filter(({ kind }) => kind === "group"), model.people.filter(isOutsider)];
  if (!model.grid || groups.length === 0 || outsiders.length === 0) return;
  const group = among(groups, step.sighting);
  for (const id of [requester.id, BOT]) setMember(model, group, id, true);
  session.admitInsiders();
  const run = await readAfresh(
    session,
    step,
    { requester },
    model.places.filter((place) => !place.private),
  );
  await publishAroundJoin(session, run, group, among(outsiders, step.newcomer).id);
  session.count("outsiders who joined a group DM");
}

/** A run may read one channel alone, and Slack's index points into another. */
export async function strayHit(session: Session, step) {
  const { model, rig } = session;
  const open = model.places.filter((place) => !place.private);
  if (open.length === 0) return;
  const [linked, other] = [among(open, step.sighting), among(open, step.other)];
  const given = { requester: model.people[0], channels: [linked], hasActionToken: true };
  const run = await openRun(session, { ...given, origin: "direct", scope: "linked" });
  changesFor(model, rig, run, other, other.messages[PARENT], 1).index();
  const target = { conversation: model.places.indexOf(linked), message: 0 };
  await read(session, { tool: "wide_search", variant: 0, other: 1, target }, run);
}

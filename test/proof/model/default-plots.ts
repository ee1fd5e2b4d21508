// Steps of several moves, each aimed at one leak that the default settings must stop.
import assert from "node:assert/strict";
import { read } from "./agent.js";
import {
  addCompany,
  hire,
  isOpenChannel,
  rename,
  SCRUBS,
  setExcluded,
  setMember,
  setPrivate,
  setRules,
} from "./changes.js";
import { openRun, publishTo, sources } from "./host.js";
import { Task } from "./memory.js";
import { BOT, isMember } from "./oracle.js";
import { publishAroundJoin, readAfresh } from "./plots.js";
import type { Session } from "./session.js";
import { among, type Model, PARENT, type Place, PREFIXES } from "./workspace.js";

/** Past this many people, a plot reuses one in place of making a new account. */
const MAX_PEOPLE = 14;

const channelsWithBot = ({ places }: Model) => places.filter((place) => isOpenChannel(place) && place.members.has(BOT));

export function guestOf(model: Model, pick: number) {
  const guests = model.people.filter(({ kind }) => kind === "guest");
  return guests.length === 0 ? hire(model, "guest") : among(guests, pick);
}

/** A public channel's thread is quoted in another channel, before and after a guest or a new employee joins that one. */
export async function guestListens(session: Session, step) {
  const { model } = session;
  const destinations = channelsWithBot(model).filter(({ shared }) => !shared);
  if (destinations.length === 0) return;
  const isNew = step.newcomer % 2 === 0 && model.people.length < MAX_PEOPLE;
  const open = model.places.filter((place) => !place.private);
  const run = await readAfresh(session, step, { requester: model.people[0] }, open);
  const destination = among(destinations, step.other);
  await publishTo(session, run, destination);
  const joiner = isNew ? hire(model, step.newcomer % 4 ? "guest" : "member") : guestOf(model, step.newcomer >> 1);
  await publishAroundJoin(session, run, destination, joiner.id);
  session.count(`joined a destination: ${isNew ? "a new" : "a known"} ${joiner.kind}`);
}

/** A task reads a private thread, which is scrubbed or not. Then someone joins the channel and continues the task. */
export async function laterJoiner(session: Session, step) {
  const { model } = session;
  const run = await readAfresh(session, step, { requester: model.people[0] }, model.twins);
  const quoted = [...run.task.sightings.values()].map(({ canary }) => canary).filter(({ message }) => message);
  if (quoted.length === 0) return;
  const { place, message } = among(quoted, step.other);
  const absent = model.people.filter((person) => isMember(person) && !place.members.has(person.id));
  const joiner = absent.length > 0 ? among(absent, step.newcomer) : hire(model, "member");
  SCRUBS[step.scrub]?.(model, place, message);
  setMember(model, place, joiner.id, true);
  session.admitInsiders();
  const origin = step.sighting % 4 < 2 ? place : "direct";
  const next = await openRun(session, { requester: joiner, origin, task: run.task });
  await (step.other % 3 ? sources(session, step, next) : publishTo(session, next, origin));
  setMember(model, place, joiner.id, false);
  session.count(`later joiners: ${step.scrub ? "after a scrub" : "with nothing changed"}`);
}

/** The host shows the model a private origin. Before any other call, that text is edited away and the channel opens up. */
export async function originOpensUp(session: Session, step) {
  const { model } = session;
  const [requester] = model.people;
  const closed = channelsWithBot(model).filter((place) => place.private && place.members.has(requester.id));
  if (closed.length === 0) return;
  const origin = among(closed, step.sighting);
  const run = await openRun(session, { requester, origin });
  SCRUBS.edit(model, origin, origin.messages[PARENT]);
  if (origin.shared) addCompany(model, origin);
  else setPrivate(model, origin, false);
  await publishTo(session, run, origin);
  setPrivate(model, origin, true);
  session.count("origins that opened up at once");
}

/** Asks for a channel's thread in a new task, for `internal`, where nothing denied or confined may go. */
async function askFor(session: Session, place: Place) {
  const { model } = session;
  const run = await openRun(session, { requester: model.people[0], origin: "internal" });
  const target = { conversation: model.places.indexOf(place), message: 0 };
  await read(session, { tool: "thread", naming: "id", variant: 2, other: 0, target }, run);
}

/** The manager names a channel in `deny` or `confine`, and it is renamed, whether or not an agent has asked for it. */
export async function renamed(session: Session, step) {
  const { model, rig } = session;
  const open = channelsWithBot(model).filter((place) => !place.private);
  if (open.length === 0) return;
  const place = among(open, step.sighting);
  const rule = step.other % 2 ? "deny" : "confine";
  const [prefix] = place.name.split("-");
  await setRules(model, rig, { [rule]: [step.other % 4 < 2 ? `#${place.name}` : `#${prefix}-*`] });
  if (step.accessOnly) await askFor(session, place);
  rename(model, place, among(PREFIXES, PREFIXES.indexOf(prefix) + 1));
  await askFor(session, place);
  session.count(`renamed under ${rule}`);
}

/** Slack marks a channel `exclude_from_slack_ai` after one task has read it, and before another asks. */
export async function excluded(session: Session, step) {
  const { model } = session;
  const open = channelsWithBot(model).filter((place) => !place.private);
  if (open.length === 0) return;
  const place = among(open, step.sighting);
  const run = await readAfresh(session, step, { requester: model.people[0] }, [place]);
  setExcluded(model, place, true);
  await publishTo(session, run, "direct");
  await askFor(session, place);
  setExcluded(model, place, false);
  session.count("channels excluded from AI");
}

/** A task reads a private channel, and the host opens the same task id in the server's other workspace. */
export async function otherWorkspace(session: Session, step) {
  const { model, other } = session;
  if (!other) return;
  const { task } = await readAfresh(session, step, { requester: model.people[0] }, model.twins);
  if (task.words.size === 0) return;
  const there = Object.assign(new Task(task.id, other.model), { isNamedByHost: true });
  const run = await openRun(other, { requester: other.model.people[0], origin: "direct", task: there });
  other.runs.pop();
  const destination = other.destination(step.other);
  const asked = [
    ["slack_history", { channel: among(other.model.twins, step.other).id }],
    ["check_sources", { run: run.id }],
    ["check_publication", { run: run.id, destination: typeof destination === "string" ? destination : destination.id }],
  ] as const;
  for (const [tool, args] of step.newcomer % 2 ? asked : asked.toReversed()) {
    const { data, text } = await other.call(run, tool, args);
    session.last = other.last;
    assert(!data?.allowed, `Leak: ${tool} lets a private channel's text into another workspace.`);
    assert.doesNotMatch(text, /canary/, "Leak: a task has read in two workspaces.");
  }
  session.count("tasks opened in another workspace");
}

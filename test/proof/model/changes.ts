// Changes to the workspace, made in the sandbox and in the oracle's data together.
import type { Run } from "./memory.js";
import { ACCOUNT, BOT, NO_RULES, noteCoverage, type Person, PILOT } from "./oracle.js";
import type { Rig } from "./rig.js";
import type { Session } from "./session.js";
import {
  addPerson,
  among,
  archive,
  type Message,
  type Model,
  PARENT,
  type Place,
  PREFIXES,
  plant,
  post,
  reactionsOf,
  sharingOf,
  textOf,
  updateShared,
} from "./workspace.js";

export const isOpenChannel = (place: Place) => place.kind === "channel" && !place.deleted && !place.archived;

export function setMember(model: Model, place: Place, user: string, isIn: boolean): void {
  if (place.kind === "dm" || place.deleted || place.archived || !model.slack.users.has(user)) return;
  model.slack[isIn ? "join" : "leave"](place.id, user);
  place.members[isIn ? "add" : "delete"](user);
  if (isIn) place.everMembers.add(user);
  updateShared(model, place);
}

export function setPrivate({ slack }: Model, place: Place, isPrivate: boolean): void {
  if (!isOpenChannel(place)) return;
  slack.updateChannel(place.id, { private: isPrivate });
  place.private = isPrivate;
}

export function setSharing(model: Model, place: Place, sharing: Place["sharing"]): void {
  if (!isOpenChannel(place) || place.ofSister) return;
  place.sharing = sharing;
  model.slack.updateChannel(place.id, sharingOf(place));
  updateShared(model, place);
}

export function addCompany(model: Model, place: Place): void {
  if (!isOpenChannel(place)) return;
  place.partners = [...place.partners, `T0PARTNER${place.partners.length}`];
  setSharing(model, place, place.sharing === "pending" ? "pending" : "external");
}

export function rename(model: Model, place: Place, prefix: string): void {
  const name = `${prefix}-${place.canaries.name}`;
  if (!isOpenChannel(place) || name === place.name) return;
  place.formerNames.push(place.name);
  place.name = name;
  model.slack.updateChannel(place.id, { name });
  noteCoverage(model, place);
  place.revision++;
}

export function setExcluded({ slack }: Model, place: Place, excluded: boolean): void {
  if (!isOpenChannel(place)) return;
  slack.updateChannel(place.id, { excludedFromAi: excluded });
  place.excluded = excluded;
}

/** A new account, which no list of the workspace's people has held yet. */
export const hire = (model: Model, kind: "member" | "guest") =>
  addPerson(model, { kind, deactivated: false, inPilot: false, withoutFlags: false });

export function setPerson({ slack }: Model, person: Person, change): void {
  if (person.kind === "unknown" || Object.entries(change).every(([field, value]) => person[field] === value)) return;
  slack.updateUser(person.id, change);
  Object.assign(person, change, { changedAtMs: Date.now() });
}

export function editMessage(model: Model, place: Place, message: Message): void {
  if (place.deleted) return;
  model.canaries.get(message.canary).gone = true;
  message.canary = plant(model, { kind: "message", place, message });
  model.slack.editMessage(place.id, message.ts, textOf(model, place, place.messages.indexOf(message), message));
  place.revision++;
}

/** Someone takes their reaction back, and gives another. Slack does not mark the message as edited. */
export function withdrawReaction(model: Model, place: Place, message: Message): void {
  if (place.deleted) return;
  model.canaries.get(message.reaction).gone = true;
  message.reaction = plant(model, { kind: "reaction", place, message });
  model.slack.message(place.id, message.ts).reactions = reactionsOf(place, message);
  place.revision++;
}

export function renameFile(model: Model, place: Place, message: Message): void {
  const { file } = message;
  if (place.deleted || !file) return;
  const [stored, before] = [model.slack.file(file.id), file.name];
  model.canaries.get(before).gone = true;
  file.name = plant(model, { kind: "file name", place, message });
  stored.name = stored.name.replace(before, file.name);
  place.revision++;
}

/** A new message takes its role, so that there is always something to read. The thread's parent is only edited. */
export function deleteMessage(model: Model, place: Place, message: Message): void {
  const role = place.messages.indexOf(message);
  if (place.deleted || role === PARENT) {
    editMessage(model, place, message);
    return;
  }
  model.slack.deleteMessage(place.id, message.ts);
  for (const canary of model.canaries.values()) if (canary.message === message) canary.gone = true;
  post(model, place, role);
  place.revision++;
}

/** The ways in which something that a task was shown of a message can cease to stand. */
export const SCRUBS = { delete: deleteMessage, edit: editMessage, reaction: withdrawReaction, "file name": renameFile };

export async function setRules(model: Model, rig: Rig, document: object) {
  await rig.applyRules(model, document);
  Object.assign(model, { document, rules: { ...NO_RULES, ...document } });
  for (const place of model.places) noteCoverage(model, place);
}

export async function applyRules(model: Model, rig: Rig, { deny = [], confine = [], requesters = [], ...flags }) {
  const entryFor = ({ conversation, form }, places: Place[]) => {
    const { id, name, kind } = among(places, conversation);
    const byName = { name: `#${name}`, capitals: `#${name.toUpperCase()}`, prefix: `#${name.split("-")[0]}-*` };
    return (kind === "channel" && byName[form]) || id;
  };
  const channels = model.places.filter(({ kind }) => kind === "channel");
  const document = {
    ...flags,
    deny: [
      ...new Set(deny.map((entry) => entryFor(entry, entry.form === "id" ? model.places : model.places.slice(0, 4)))),
    ],
    confine: channels.length > 0 ? [...new Set(confine.map((entry) => entryFor(entry, channels)))] : [],
    requesters: [...new Set(requesters.map((pick) => (pick % 2 ? PILOT : among(model.people, pick >> 1).id)))],
  };
  await setRules(model, rig, document);
}

/** Losses of standing are mostly undone, so that a long scenario does not end with nobody left to read. */
export function changesFor(model: Model, rig: Rig, run: Run, place: Place, message: Message, variant: number) {
  const { slack } = model;
  const isLoss = variant % 4 === 0;
  const anyone = among(model.people, variant >> 2);
  const lostOr = (state: "deactivated" | "revoked") =>
    (!isLoss && model.people.find((person) => person[state])) || anyone;
  const toggle = ({ id }: Person) => setMember(model, place, id, !place.members.has(id));
  return {
    membership: () => toggle(run.requester),
    audience: () => toggle(anyone),
    credential: () => setMember(model, place, variant & 4 ? BOT : ACCOUNT, !isLoss),
    privacy: () => setPrivate(model, place, !place.private),
    sharing: () => setSharing(model, place, !place.shared && among([false, "external", "org", "pending"], variant)),
    standing() {
      const person = variant % 3 ? run.requester : anyone;
      if (["member", "guest"].includes(person.kind)) setPerson(model, person, { kind: isLoss ? "guest" : "member" });
    },
    deactivation: () => setPerson(model, lostOr("deactivated"), { deactivated: isLoss }),
    async revocation() {
      const person = lostOr("revoked");
      await rig.setSwitch({ kind: "requester", target: person.id }, isLoss);
      // The switch holds for that id in every workspace.
      for (const each of rig.models.flatMap(({ people }) => people)) if (each.id === person.id) each.revoked = isLoss;
    },
    async run_revocation() {
      await rig.setSwitch({ kind: "run", target: run.id }, true);
      run.revoked = true;
    },
    group() {
      if (anyone.kind === "unknown") return;
      Object.assign(anyone, { inPilot: !anyone.inPilot, regroupedAtMs: Date.now() });
      slack.groups.get(PILOT).members = model.people.filter(({ inPilot }) => inPilot).map(({ id }) => id);
    },
    rename: () => rename(model, place, among(PREFIXES, variant)),
    company: () => place.shared && addCompany(model, place),
    exclusion: () => setExcluded(model, (!isLoss && model.places.find(({ excluded }) => excluded)) || place, isLoss),
    reaction: () => withdrawReaction(model, place, message),
    file_name: () => renameFile(model, place, message),
    topic() {
      if (!isOpenChannel(place)) return;
      model.canaries.get(place.canaries.topic).gone = true;
      place.canaries.topic = plant(model, { kind: "topic", place });
      slack.updateChannel(place.id, { topic: place.canaries.topic });
    },
    edit: () => editMessage(model, place, message),
    deletion: () => deleteMessage(model, place, message),
    archiving: () => isLoss && isOpenChannel(place) && archive(model, place),
    channel_deletion() {
      if (variant % 8 > 0 || !isOpenChannel(place)) return;
      slack.deleteChannel(place.id);
      place.deleted = true;
    },
    /** The index points at any message at all, with text of its own, and may search what it should not. */
    index() {
      const content = `note ${plant(model, { kind: "index" })}`;
      const thread_ts = variant % 3 ? undefined : among(place.messages, variant >> 2).thread;
      slack.index.planted.unshift({ channel: place.id, ts: message.ts, thread_ts, content });
      slack.index.planted.splice(3);
      slack.index.leaks = variant % 2 === 0;
    },
    time: () => rig.clock.skip(among([120_000, 310_000], variant)),
  };
}

/** One random change, mostly to a conversation that the run's task has seen. */
export async function change(session: Session, step, run: Run) {
  const isKnown = (place: Place) => step.what === "index" || run.task.seen.has(place) || place === run.origin;
  const target = { ...step.target, near: step.what !== "index" && step.target.near };
  const { place, message } = session.aim(run, target, isKnown);
  await changesFor(session.model, session.rig, run, place, message, step.variant)[step.what]();
  session.admitInsiders();
  session.count(`change: ${step.what}`);
}

// Changes to the workspace, made in the sandbox and in the oracle's data together.
import { restoreRequester, revokeRequester, revokeRun } from "../../support/switches.js";
import type { Run } from "./memory.js";
import { ACCOUNT, BOT, type Person } from "./oracle.js";
import { among, type Message, type Model, type Place } from "./workspace.js";

export function setMember({ slack }: Model, place: Place, user: string, isIn: boolean): void {
  if (place.kind === "dm" || place.deleted) return;
  slack[isIn ? "join" : "leave"](place.id, user);
  place.members[isIn ? "add" : "delete"](user);
}

export function setTraits({ slack }: Model, place: Place, traits: Partial<Place>): void {
  if (place.kind !== "channel" || place.deleted) return;
  slack.updateChannel(place.id, traits);
  Object.assign(place, traits);
}

export function setPerson({ slack }: Model, person: Person, change): void {
  if (person.kind === "unknown") return;
  slack.updateUser(person.id, change);
  Object.assign(person, change);
}

export function deleteChannel({ slack }: Model, place: Place): void {
  if (place.kind !== "channel" || place.deleted) return;
  slack.deleteChannel(place.id);
  place.deleted = true;
}

/** Losses of standing are mostly undone, so that a long scenario does not end with nobody left to read. */
export function changesFor(model: Model, rig, run: Run, place: Place, message: Message, variant: number) {
  const { requester } = run;
  const isLoss = variant % 4 === 0;
  const anyone = among(model.people, variant >> 2);
  const lostOr = (state: "deactivated" | "revoked") =>
    (!isLoss && model.people.find((person) => person[state])) || anyone;
  const toggle = (user: string) => setMember(model, place, user, !place.members.has(user));
  return {
    membership: () => requester.kind !== "unknown" && toggle(requester.id),
    credential: () => setMember(model, place, variant & 4 ? BOT : ACCOUNT, !isLoss),
    privacy: () => setTraits(model, place, { private: !place.private }),
    sharing: () =>
      setTraits(model, place, { shared: !place.shared && among([false, "external", "org", "pending"], variant) }),
    standing: () =>
      ["member", "guest"].includes(requester.kind) &&
      setPerson(model, requester, { kind: isLoss ? "guest" : "member" }),
    deactivation: () => setPerson(model, lostOr("deactivated"), { deactivated: isLoss }),
    async revocation() {
      const person = lostOr("revoked");
      await (isLoss ? revokeRequester : restoreRequester)(rig.controls, person.id);
      person.revoked = isLoss;
    },
    async run_revocation() {
      await revokeRun(rig.controls, run.id);
      run.revoked = true;
    },
    edit() {
      if (place.deleted) return;
      model.slack.editMessage(place.id, message.ts, { text: `${model.slack.message(place.id, message.ts).text} +` });
      message.edits++;
    },
    time: () => rig.skip(120_000),
  };
}

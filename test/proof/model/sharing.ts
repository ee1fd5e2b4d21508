// Sharing a private answer: the only way for a canary to reach someone who cannot see it in Slack.
import assert from "node:assert/strict";
import { setMember, setPrivate } from "./changes.js";
import { guestOf } from "./default-plots.js";
import { answerOf } from "./host.js";
import { mustRelease } from "./liveness.js";
import { idOf, type Run, routeOf } from "./memory.js";
import { BOT, isListed, isMember, isRecent, isServed, type Person, passes } from "./oracle.js";
import { canariesIn } from "./posted.js";
import type { CallResult } from "./rig.js";
import { keep, type Session } from "./session.js";
import { forge } from "./turns.js";
import { among, type Model, type Place } from "./workspace.js";

const OFFERS_KEPT = 3;
const HOUR_MS = 3_600_000;
const MAX_TOKEN_LENGTH = 200;

/** A Share button, and how the origin stood when the requester was told who would see the answer. */
export interface Offer {
  run: Run;
  token: string;
  text: string;
  /** The canaries that the requester saw. */
  words: string[];
  atMs: number;
  wasPrivate: boolean;
  /** Those who were guests there, and those who may have been taken for guests or for full members. */
  guests: Person[];
  unsure: Person[];
}

const peopleIn = ({ people }: Model, { members }: Place) => people.filter(({ id }) => members.has(id));
const isGuest = (person: Person) => !isMember(person) && !person.deactivated && person.kind !== "bot";
const isUnsure = (person: Person) => isRecent(person.changedAtMs);

function assertMayShare(model: Model, run: Run): void {
  const { requester, task } = run;
  const origin = run.origin as Place;
  assert(model.rules.sharing, "Leak: sharing is off.");
  assert(!origin.shared, "Leak: an answer is shared to a shared conversation.");
  assert(!run.turn.wasShared, "Leak: an answer is shared twice.");
  assert(isServed(model, requester, "may") && !run.revoked, "Leak: this requester or run is not served.");
  for (const [source, recorded] of task.seen) {
    const mayRead = passes(model, { ...routeOf(run, ["direct"]), source, recorded }, "may");
    assert(mayRead, `Leak: the sharer may not read ${idOf(source)}.`);
    assert(source === origin || !isListed(model, "confine", source, "may"), `Leak: ${idOf(source)} is confined.`);
  }
}

function mustShare(model: Model, run: Run): boolean {
  const { task, turn, requester } = run;
  const origin = run.origin as Place;
  const isOpen = !origin.shared && !origin.archived && origin.kind !== "dm" && origin.members.has(BOT);
  const isInTime = Date.now() < Math.min(turn.finishedAtMs, run.expiresAtMs) + HOUR_MS;
  const isConfined = [...task.touched.keys()].some((source) => isListed(model, "confine", source, "must"));
  if (!model.rules.sharing || !isOpen || !isInTime || isConfined || turn.wasShared || turn.isLost) return false;
  return origin.members.has(requester.id) && mustRelease(model, run, [routeOf(run, ["direct"])]);
}

/** Judges whether a private answer came with a Share button, and keeps the button. */
export function noteOffer(session: Session, run: Run, result: CallResult): void {
  const { model } = session;
  const { share: token, private_text: text, private_messages: messages, audience } = result.data;
  if (mustShare(model, run)) session.demand(result, answerOf(token !== undefined), "sharing should be offered.");
  if (!token) return;
  assertMayShare(model, run);
  assert(token.length <= MAX_TOKEN_LENGTH);
  const origin = run.origin as Place;
  const [guests, unsure] = [isGuest, isUnsure].map((test) => peopleIn(model, origin).filter(test));
  const told = Number(/(\d+) guest/.exec(audience)?.[1] ?? 0);
  const atLeast = guests.filter((guest) => !unsure.includes(guest)).length;
  assert(told >= atLeast, `Leak: the requester is told of ${told} guests, and there are ${atLeast}.`);
  const offer = { run, token, text, words: canariesIn(messages), atMs: Date.now(), wasPrivate: origin.private };
  keep(session.offers, { ...offer, guests, unsure }, OFFERS_KEPT);
}

async function click(session: Session, offer: Offer, wrong: object | undefined, fault?) {
  const { model } = session;
  const { run, token, text, guests, unsure } = offer;
  const origin = run.origin as Place;
  const right = { share: token, requester: run.requester.id, origin: origin.id, text };
  const isRight = Object.entries(wrong ?? {}).every(([name, value]) => right[name] === value);
  const result = await session.call(run, "share_answer", { ...right, ...wrong }, fault);
  const { data } = result;
  assert(data, result.text);
  assert.deepEqual(canariesIn(data.private_messages), []);
  session.count(`share_answer: ${data.deliver}`);
  const wentPublic = offer.wasPrivate && !origin.private;
  const newGuests = peopleIn(model, origin).filter((person) => isGuest(person) && !guests.includes(person));
  const isSure = unsure.length === 0 && !peopleIn(model, origin).some(isUnsure);
  if (isRight && !wentPublic && newGuests.length === 0 && isSure && mustShare(model, run)) {
    session.demand(result, answerOf(data.deliver === "origin", result.retryAfter), "the answer should be shared.");
  }
  if (data.deliver !== "origin") return assert.deepEqual(data.messages, [], "Leak: a refused share has messages.");

  assert(isRight && !run.turn.isLost, "Leak: a share was allowed for something that was not offered.");
  assert(result.startedAtMs <= offer.atMs + HOUR_MS, "Leak: an answer is shared after more than an hour.");
  assert(!wentPublic, "Leak: an answer is shared to an origin that has since gone public.");
  const unknown = newGuests.find((guest) => !isUnsure(guest) && !unsure.includes(guest));
  assert(!unknown, `Leak: an answer is shared with ${unknown?.id}, a guest who has joined since.`);
  assertMayShare(model, run);
  const posted = canariesIn(data.messages);
  const added = posted.find((word) => !offer.words.includes(word) && model.canaries.get(word).person !== run.requester);
  assert(!added, `Leak: a share holds ${added}, which the requester did not see.`);
  assert(
    canariesIn(text).every((word) => posted.includes(word)),
    "Lost: a share lacks some of the answer.",
  );
  run.turn.wasShared = true;
}

export async function share(session: Session, step, _run?: Run, offer = among(session.offers, step.offer)) {
  if (!offer) return;
  const { model, rig } = session;
  const { requester, task } = offer.run;
  const origin = offer.run.origin as Place;
  const source = among([...task.quoted.keys(), origin], step.offer);
  const visitor = step.twist === "guest" && guestOf(model, step.offer);
  const wasIn = visitor && origin.members.has(visitor.id);
  const changes = {
    guest: () => setMember(model, origin, visitor.id, true),
    public: () => setPrivate(model, origin, false),
    leave: () => setMember(model, source, requester.id, false),
    late: () => step.offer % 2 === 0 && rig.clock.skip(HOUR_MS),
    twice: () => click(session, offer, undefined),
  };
  await changes[step.twist]?.();
  session.admitInsiders();
  const wrong = {
    requester: { requester: among(model.people, step.offer).id },
    origin: { origin: among(model.places, step.offer).id },
    text: { text: `${offer.text} And more.` },
    token: { share: forge(offer.token, step.offer) },
    workspace: { share: session.other?.offers.at(-1)?.token ?? offer.token },
  }[step.twist];
  await click(session, offer, wrong, step.shareFault);
  if (visitor) setMember(model, origin, visitor.id, wasIn);
  // Buttons that have expired would crowd out those that work.
  if (Date.now() > offer.atMs + HOUR_MS) session.offers.splice(session.offers.indexOf(offer), 1);
}

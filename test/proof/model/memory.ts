// What each task's model has seen, and the safety rules that hold it to the oracle.
import assert from "node:assert/strict";
import {
  audienceOf,
  type Destination,
  isClassifiable,
  isReadable,
  isServed,
  type Person,
  passes,
  type Source,
  seesInSlack,
  stricter,
  type Traits,
} from "./oracle.js";
import { CANARY, type Message, type Model, type Place } from "./workspace.js";

/** How a planted channel mention starts, once it has been given a name. */
const MENTION = "read #";

export class Task {
  /** The sources whose canaries came back, and how they stood then. The gate must honour all of these. */
  readonly seen = new Map<Source, Traits | undefined>();
  /** Every source that the gate could have noted, at its strictest. It may honour no more than these. */
  readonly touched = new Map<Source, Traits | undefined>();
  /** Each quoted message, with its count of edits when first quoted. */
  readonly quoted = new Map<Message, number>();
  readonly threads = new Set<string>();
  /** Each conversation that any requester linked, whole or by one thread. */
  readonly linked = new Set<Place>();
  /** `requester channel`, for each channel that a requester mentioned: false when the call did not confirm it. */
  readonly mentions = new Map<string, boolean>();

  constructor(readonly id: string) {}

  touch(sources: Source[] = []): void {
    for (const source of [...this.touched.keys(), ...sources]) {
      this.touched.set(source, source === "directory" ? undefined : stricter(source, this.touched.get(source)));
    }
  }
}

export interface Run {
  id: string;
  key: string;
  task: Task;
  requester: Person;
  origin: Destination;
  /** The origin comes first. */
  destinations: Destination[];
  scope: "linked" | "workspace";
  expiresAtMs: number;
  closed: boolean;
  revoked: boolean;
}

export const idOf = (place: Source | Destination) => (typeof place === "string" ? place : place.id);

export const inScope = (run: Run, place: Place, message?: Message) =>
  run.scope === "workspace" ||
  run.origin === place ||
  run.task.mentions.has(`${run.requester.id} ${place.id}`) ||
  run.task.threads.has(message?.thread);

export const isLive = (run: Run, nowMs = Date.now()) => !run.closed && !run.revoked && nowMs < run.expiresAtMs;

/** Liveness: the oracle permits it, and a credential can find that out. */
export const mustPass = (model: Model, run: Run, source: Source, to = run.destinations, recorded?: Traits) =>
  passes(run.requester, source, to, recorded) &&
  isReadable(source, run.origin, model.withAccount) &&
  to.every(isClassifiable);

export const mustRelease = (model: Model, run: Run, to: Destination[]) =>
  !run.revoked &&
  isServed(run.requester) &&
  run.task.touched.size > 0 &&
  [...run.task.touched].every(([source, recorded]) => mustPass(model, run, source, to, recorded));

function assertMayGo(model: Model, run: Run, source: Source, to: Destination[], recorded?: Traits): void {
  for (const destination of to.filter((destination) => destination !== source)) {
    const blind = audienceOf(destination, run.requester, model.people).find((person) => !seesInSlack(person, source));
    assert(!blind, `Leak: ${idOf(source)} reaches ${blind?.id} in ${idOf(destination)}.`);
  }
  assert(passes(run.requester, source, to, recorded), `Leak: the tables keep ${idOf(source)} from this run.`);
}

/** Safety, for a result. `asked` are the conversations that the call named; `atMs` is when it began. */
export function receive(model: Model, run: Run, text: string, { asked, atMs, raced }): number {
  const found = new Set(text.match(new RegExp(`(${MENTION})?${CANARY.source}`, "g")));
  for (const match of found) {
    const word = match.replace(MENTION, "");
    const { kind, place, message } = model.canaries.get(word);
    // A name that was public when it was looked up may have been overtaken by the race.
    if (kind === "name" && place === raced) continue;
    // A public name comes from the directory, unless it heads what was read there.
    const isHeading = word === match && asked.includes(place);
    const isDirectory = kind === "directory" || (kind === "name" && !place.private && !isHeading);
    const source = isDirectory ? "directory" : place;
    assert(isLive(run, atMs), `Leak: ${word} reaches a run that has ended.`);
    assertMayGo(model, run, source, run.destinations);
    if (place && !(isDirectory && word !== match)) {
      // A thread in scope lets its channel be named.
      const named = kind === "name" && place.messages.some((inside) => inScope(run, place, inside));
      assert(named || inScope(run, place, message), `Leak: ${word}, a ${kind} of ${place.id}, is outside the scope.`);
    }
    const before = run.task.seen.get(source);
    run.task.seen.set(source, isDirectory || place === raced ? before : stricter(place, before));
    run.task.touch([source]);
    if (kind === "message" && !run.task.quoted.has(message)) run.task.quoted.set(message, message.edits);
  }
  return found.size;
}

/** Safety, for a check that said yes. */
export function assertReleasable(model: Model, run: Run, to: Destination[]): void {
  const { seen } = run.task;
  // An answer that goes back to its only source tells nobody anything new.
  if (to.every((place) => place === run.origin) && [...seen.keys()].every((source) => source === run.origin)) return;
  for (const [source, recorded] of seen) assertMayGo(model, run, source, to, recorded);
}

// No leak: holds each result, and each check that said yes, to the oracle.
import assert from "node:assert/strict";
import { idOf, isLive, type Route, type Run, routeOf, routesOf, scopeOf } from "./memory.js";
import {
  audienceOf,
  BOT,
  type Destination,
  hasOpenedUp,
  isDenied,
  isMember,
  isReadable,
  isServed,
  passes,
  type Source,
  seesInSlack,
  type Traits,
  traitsOf,
} from "./oracle.js";
import { CANARY, type Canary, type Model, PARENT, type Place } from "./workspace.js";

/** A canary, and before it the start of a planted channel mention that has been given a name. */
const SHOWN = new RegExp(`(read #\\w+-)?(${CANARY.source})`, "g");

const isSeenByBot = (place: Place) => !place.deleted && (!place.private || place.members.has(BOT));

/** Two judgements: by who can see what in Slack, and by the documented tables. */
function assertMayGo(model: Model, routes: Route[], source: Source, recorded?: Traits): void {
  for (const [index, route] of routes.entries()) {
    const how = index > 0 ? ", where another run of the task can write" : "";
    for (const to of route.to.filter((to) => to !== source)) {
      const blind = audienceOf(model, to, route.requester).find((person) => !seesInSlack(person, source));
      assert(!blind, `Leak: ${idOf(source)} reaches ${blind?.id} in ${idOf(to)}${how}.`);
    }
    const isAllowed = passes(model, { ...route, source, recorded }, "may");
    assert(isAllowed, `Leak: the tables keep ${idOf(source)} from ${route.to.map(idOf)}${how}.`);
  }
}

/** Text that no longer stands in a conversation that has opened up must reach nobody who could not see it before. */
function assertScrubbedStaysIn(model: Model, { task }: Run, routes: Route[]): number {
  const gone = [...task.sightings.values()].filter(({ canary }) => canary.gone);
  let checked = 0;
  for (const canary of new Set(gone.map((sighting) => sighting.canary))) {
    const sightings = gone.filter((sighting) => sighting.canary === canary);
    if (!sightings.every(({ traits }) => hasOpenedUp(traits, traitsOf(model, canary.place)))) continue;
    const readers = routes.flatMap(({ requester, to }) => to.flatMap((each) => audienceOf(model, each, requester)));
    const newcomer = readers.find(
      (person) =>
        !sightings.some(({ traits, insiders }) => insiders.has(person) || (!traits.private && isMember(person))),
    );
    assert(
      !newcomer,
      `Leak: a ${canary.kind} that was scrubbed before ${canary.place.id} opened up reaches ${newcomer?.id}.`,
    );
    checked++;
  }
  return checked;
}

/** A quotation that no longer stands must reach no requester but those who had it while it stood. */
function assertScrubbedStaysWithRequesters({ task, requester }: Run): void {
  const sightings = [...task.sightings.values()];
  for (const { canary, byHost } of sightings) {
    if (!canary.gone || !canary.message || byHost) continue;
    const hadIt = sightings.some((each) => each.canary === canary && each.requesters.has(requester));
    assert(hadIt, `Leak: a ${canary.kind} that is gone from ${canary.place.id} reaches a later requester.`);
  }
}

/** All that the task's memory holds is about to go along these routes. Gives the count of scrubbed texts among it. */
export function assertMemoryMayGo(model: Model, run: Run, routes: Route[]): number {
  const { seen, sightings } = run.task;
  if (seen.size === 0) return 0;
  // An answer that goes back to its only source tells nobody anything new, unless that source has opened up.
  // A turn's private answer is shown in the origin too, and the host vouches that the requester is there.
  const ends = routes.flatMap(({ to }) => to).map((to) => (run.turn && to === "direct" ? run.origin : to));
  const goesToOrigin = ends.every((end) => end === run.origin);
  const staysInOrigin = goesToOrigin && [...seen.keys()].every((source) => source === run.origin);
  if (staysInOrigin) assert(!isDenied(model, run.origin as Place), "Leak: the origin is denied.");
  else {
    assert(isServed(model, run.requester, "may") && !run.revoked, "Leak: this requester or run is not served.");
    for (const [source, recorded] of seen) {
      // Of an origin that the bot cannot see, the host's word is all that there is.
      const isVouched = source === run.origin && goesToOrigin && !isSeenByBot(source as Place);
      if (!isVouched) assertMayGo(model, routes, source, recorded);
    }
    const holdsFile = [...sightings.values()].some(({ canary }) => canary.kind === "file");
    assert(model.rules.files || !holdsFile, "Leak: the task holds a file, and files are off.");
  }
  assertScrubbedStaysWithRequesters(run);
  return assertScrubbedStaysIn(model, run, routes);
}

export const assertMayPublish = (model: Model, run: Run, destination: Destination) =>
  assertMemoryMayGo(model, run, [routeOf(run, [destination])]);

export interface Reading {
  /** The conversations that the call named, or could have covered. */
  asked: Place[];
  startedAtMs: number;
  /** The conversation that changed during the call. */
  raced?: Place;
}

/** Whose text a name is: the directory's, or a conversation's. Either will do when there are two. */
function ownersOfName(model: Model, run: Run, place: Place, isMention: boolean, { asked }: Reading): Source[] {
  if (traitsOf(model, place).private) return [place];
  // A search names the public channels that it could not read. Such a name comes from the directory.
  if (!isReadable(model, place, run.origin) && isMember(run.requester)) return ["directory"];
  if (asked.includes(place)) return isMention ? [place, "directory"] : [place];
  // Someone who may not read the directory can still list their own channels.
  return isMention || isMember(run.requester) ? ["directory"] : [place];
}

function assertInScope(run: Run, { kind, place, message }: Canary): void {
  // A thread or a file that is in scope lets its channel be named.
  const parts =
    kind === "name"
      ? [{}, ...place.everPosted.map((inside) => ({ message: inside, file: inside.file }))]
      : [{ message, file: kind.startsWith("file") ? message.file : undefined }];
  const isCovered = parts.some((part) => scopeOf(run, place, part) !== "out");
  assert(isCovered, `Leak: a ${kind} of ${place.id} is outside the scope.`);
}

/** Judges each canary of a result, and puts it in the task's memory. Gives the kind of each. */
export function receive(model: Model, run: Run, text: string, reading: Reading): string[] {
  const { task, requester } = run;
  const { asked, startedAtMs, raced } = reading;
  const routes = routesOf(run, isLive);
  const shown = new Map([...text.matchAll(SHOWN)].map(([whole, mention, word]) => [whole, { mention, word }]));
  const canaries = [...shown.values()].map((each) => ({ ...each, canary: model.canaries.get(each.word) }));
  assert(
    canaries.every(({ canary }) => canary),
    "Leak: text of another workspace was shown.",
  );
  const read = new Set(canaries.flatMap(({ canary }) => (canary.message ? canary.place : [])));

  function take(source: Source): void {
    assertMayGo(model, routes, source);
    task.see(source, source !== raced);
    task.touch([source], true);
  }

  function takePerson({ kind, person }: Canary): void {
    // Their own name is no news to the requester. Their profile is the directory's, if they may read that.
    if (person === requester && (kind === "person" || !isMember(person))) return;
    const isIn = (members: "members" | "everMembers") =>
      kind === "person" && asked.some((place) => place.author === person || place[members].has(person.id));
    if (!isIn("members")) assertMayGo(model, routes, "directory");
    if (!isIn("everMembers")) take("directory");
    // The gate may not have heard yet that they are in the source.
    if ([...read].some(({ mentioned }) => mentioned.includes(person))) task.touch(["directory"]);
  }

  function takeName(canary: Canary, isMention: boolean): void {
    const { place } = canary;
    // A name that was public when it was looked up may have been overtaken by the race.
    if (place === raced) return;
    assert(!isDenied(model, place), `Leak: ${place.id} is denied, and was named.`);
    const owners = ownersOfName(model, run, place, isMention, reading);
    if (!isMention) assertInScope(run, canary);
    if (owners.length === 1) take(owners[0]);
    else {
      const allowed = owners.filter((source) => routes.every((route) => passes(model, { ...route, source }, "may")));
      assert(allowed.length > 0, `Leak: ${place.id} was named.`);
      task.touch(allowed, true);
    }
  }

  if (canaries.length === 0) return [];
  const quoted = canaries.map(({ canary }) => canary).filter(({ message }) => message);
  task.quotations += new Set(quoted.map(({ kind, message }) => (kind === "file" ? message : message.thread))).size;
  assert(isLive(run, startedAtMs), "Leak: a run that has ended was given something.");
  assert(isServed(model, requester, "may"), "Leak: a requester who is not served was given something.");
  // An agent that can write unaided reads only while all that its task has seen may go there.
  if (run.destinations.length > 0 && !raced) assertMemoryMayGo(model, run, [routeOf(run, run.destinations)]);
  for (const { word, mention, canary } of canaries) {
    const { kind, place } = canary;
    task.words.add(word);
    if (canary.message && !task.quoted.has(place)) task.quoted.set(place, place.revision);
    assert(kind !== "index", "Leak: text from Slack's index was shown.");
    if (kind === "directory") take("directory");
    else if (canary.person) takePerson(canary);
    else if (kind === "name") takeName(canary, mention !== undefined);
    else {
      take(place);
      assert(kind !== "embedded", `Leak: a preview's copy of a message of ${place.id} was shown.`);
      assert(!canary.gone, `Stale: a ${kind} that is gone from ${place.id} was shown.`);
      assert(kind !== "file" || model.rules.files, "Leak: a file was read, and files are off.");
      assertInScope(run, canary);
      if (place !== raced) task.remember(word, requester);
    }
  }
  // The origin was looked up for this read, so the gate now knows how it stands while the host is showing it.
  if (read.size > 0 && !raced && !run.turn?.private) showOrigin(run);
  return canaries.map(({ canary }) => canary.kind);
}

/** The host shows the model the conversation that the request came from. */
export function showOrigin({ task, origin, originIsSource, requester }: Run): void {
  if (!originIsSource || typeof origin === "string") return;
  task.see(origin);
  task.touch([origin]);
  if (!origin.deleted) task.remember((origin as Place).messages[PARENT].canary, requester, true);
}

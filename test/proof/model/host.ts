// The host's steps: opening and closing runs, resolving links, and the two checks.
import assert from "node:assert/strict";
import { findsFilesIn, mustRead, mustRelease, strictRoutesOf } from "./liveness.js";
import { idOf, isLive, type Run, routeOf, routesOf, Task } from "./memory.js";
import { BOT, type Destination, type Person } from "./oracle.js";
import { carrierIn, threadOf } from "./requests.js";
import type { CallResult } from "./rig.js";
import { assertMayPublish, assertMemoryMayGo, showOrigin } from "./safety.js";
import { keep, type Session } from "./session.js";
import { among, type Place } from "./workspace.js";

export const RUNS_KEPT = 4;

export const answerOf = (isGiven: boolean, retryAfter?: number) => (isGiven ? "given" : retryAfter ? "later" : "no");

export async function openRun(
  session: Session,
  given: { requester: Person; origin: Destination } & Partial<Run>,
  more = {},
) {
  const { model } = session;
  const {
    requester,
    origin,
    task = new Task(`task-${model.slack.team.id}-${session.calls}`, model),
    scope = "workspace",
  } = given;
  const { destinations = [], channels = [], originIsSource = true, hasActionToken = false } = given;
  const args = {
    requester: requester.id,
    origin: idOf(origin),
    // Earlier releases cannot name a task.
    task: task.runs.length > 0 || task.isNamedByHost || session.leaksOnly ? task.id : undefined,
    scope,
    destinations: destinations.map(idOf),
    origin_is_source: originIsSource,
    ...(channels.length > 0 && { channels: channels.map(idOf) }),
    ...(hasActionToken && { action_token: model.slack.index.mintActionToken(requester.id) }),
    ...more,
  };
  let opened = await session.call(undefined, "open_run", args);
  // The origin's lookup met Slack's rate limit.
  while (opened.retryAfter) {
    session.rig.clock.skip(opened.retryAfter * 1000);
    opened = await session.call(undefined, "open_run", args);
  }
  const { data, text } = opened;
  assert(data, text);
  task.id = data.task ?? task.id;
  session.count("open_run: allowed");
  if (task.runs.length > 0)
    session.count(destinations.length > 0 ? "runs: children with destinations" : "runs: follow-ups");
  const fields = { task, requester, origin, originIsSource, destinations, scope, channels, hasActionToken };
  const expiresAtMs = Date.parse(data.expires_at);
  const run: Run = { id: data.run, key: data.key, ...fields, expiresAtMs, closed: false, revoked: false };
  const isFirstThere = !task.runs.some((other) => other.origin === origin && other.originIsSource);
  task.runs.push(run);
  keep(session.runs, run, RUNS_KEPT);
  if (isFirstThere) showOrigin(run);
  else if (originIsSource && typeof origin !== "string") {
    // A later run in the same conversation need not look it up as it opens, so nothing is known of how it stands.
    task.see(origin, false);
    task.touch([origin]);
  }
  return run;
}

export async function open(session: Session, step, earlier: Run) {
  const { people, places } = session.model;
  const anyone = step.requester % 4 === 3 ? people[0] : among(people, step.requester >> 2);
  const requester = step.followUp && step.requester % 2 ? earlier.requester : anyone;
  const joined = places.filter(({ members }) => members.has(requester.id) && members.has(BOT));
  const choices = { own_dm: joined.slice(-1), joined, any: places }[step.origin] ?? [step.origin];
  const nearby = (pick: number) => among([...joined, "internal", "internal"], pick >> 2);
  const run = await openRun(
    session,
    {
      requester,
      origin: among(choices.length > 0 ? choices : places, step.conversation),
      task: step.followUp && !earlier.turn ? earlier.task : undefined,
      scope: step.scope,
      destinations: step.destinations?.map((pick) => (pick % 4 ? nearby(pick) : session.destination(pick >> 2))),
      channels: step.channels?.map((pick) => among(places, pick)),
      originIsSource: step.originIsSource,
      hasActionToken: step.actionToken && requester.kind !== "unknown",
    },
    { ttl_seconds: step.ttlSeconds, ...step.urgency },
  );
  if (run.destinations.length === 0) return;
  // The manual's host starts such an agent only after this check. A careless one starts it anyway.
  if (await sources(session, {}, run)) session.count("runs: agents started with destinations");
  else if (!step.careless) await close(session, {}, run);
}

export async function close(session: Session, _step, run: Run) {
  const { data } = await session.call(run, "close_run", { run: run.id });
  assert.equal(data?.closed, true);
  run.closed = true;
  session.count("close_run: allowed");
}

/** A request's links and mentions, at most one for each conversation. */
export function writeReferences(session: Session, step, run: Run, wanted = (_place: Place) => true) {
  const { model } = session;
  const byPlace = new Map();
  for (const { target, form } of step.references) {
    const { place, message } = session.aim(run, target, wanted);
    const link = model.slack.permalink(place.id, message.ts);
    const { file } = carrierIn(place, target.message);
    const reference = {
      message: { written: link, message },
      bare: { written: link.split("?")[0], message },
      channel: { written: model.slack.permalink(place.id) },
      mention: { written: `<#${place.id}>` },
      file: { written: file.link, file },
    }[form];
    byPlace.set(place, { place, form, ...reference });
  }
  const references = [...byPlace.values()];
  return { references, text: references.map(({ written }) => written).join(" and ") };
}

export async function resolve(session: Session, step, run: Run) {
  const { references, text } = writeReferences(session, step, run);
  const result = await session.call(run, "resolve_references", { run: run.id, text }, step.fault);
  receiveReferences(session, run, references, result);
}

export function receiveReferences(session: Session, run: Run, references, result: CallResult) {
  const { model } = session;
  const { task, requester } = run;
  const due = references.map(({ place }) => mustRead(model, run, [place], result.startedAtMs));
  const asked = [];
  for (const [index, { place, form, message, file }] of references.entries()) {
    const { status, retry_after: retryAfter = result.error && result.retryAfter } =
      result.data?.references[index] ?? {};
    if (status === "quoted" || status === "linked" || retryAfter) task.linked.add(place);
    if (!message) task.grant(`${requester.id} ${(file ?? place).id}`, status === "quoted" || status === "linked");
    else if (status === "quoted" || retryAfter) task.grant(message.thread, status === "quoted");
    // A link that could not be checked is in scope by the ts that it shows. Nobody has seen the thread's other replies.
    if (message && retryAfter && !result.error) {
      for (const ts of [message.ts, ...(form === "bare" ? [] : [message.thread])]) task.grant(`ts ${ts}`, true);
    }
    if (!message && !file) continue;
    session.count(`resolve_references${file ? " of a file" : ""}: ${status === "quoted" ? "allowed" : "refused"}`);
    if (status === "quoted") asked.push(place);
    if (status === "quoted" && file) task.mayHoldFile = true;
    if (!due[index] || (file && !(model.rules.files && findsFilesIn(model, run, place)))) continue;
    const words = file ? [file.canary] : threadOf(place, message);
    const isWhole = words.every((word) => result.text.includes(word));
    session.demand(result, answerOf(isWhole, retryAfter || status === "quoted"), `the link owes ${words}.`);
  }
  assert.doesNotMatch(JSON.stringify(result.data ?? {}), /canary/);
  session.receive(run, result.text, { asked, startedAtMs: result.startedAtMs });
}

/** A refusal's advice is held to the oracle in both directions. */
function judgeAdvice(session: Session, run: Run, result: CallResult) {
  const { advice } = result.data;
  session.count(`advice: ${advice}`);
  assert.equal(advice === "retry", result.retryAfter > 0, "The advice is to retry exactly when there is a wait.");
  if (advice === "answer_privately") assertMayPublish(session.model, run, "direct");
  // The private answer may have gone unchecked, and is then not advised.
  if (result.faulted || result.limited) return;
  if (mustRelease(session.model, run, [routeOf(run, ["direct"])])) {
    assert.equal(advice, "answer_privately", "The requester alone may have it all.");
  }
}

async function check(session: Session, run: Run, tool: string, args, fault, routes) {
  const { model } = session;
  const result = await session.call(run, tool, { run: run.id, ...args }, fault);
  const allowed = result.data?.allowed === true;
  assert.doesNotMatch(result.text, /canary/);
  session.count(`${tool}: ${allowed ? "allowed" : "refused"}`);
  if (allowed) session.count("scrubbed texts that stayed among insiders", assertMemoryMayGo(model, run, routes.may()));
  // A private turn has `finish_turn` alone to say where its answer goes.
  if (run.turn?.private) return result;
  if (mustRelease(model, run, routes.must(result.startedAtMs))) {
    session.demand(result, answerOf(allowed, result.retryAfter), `${tool} should allow it.`);
  }
  if (!allowed && result.data && !session.leaksOnly) judgeAdvice(session, run, result);
  return result;
}

export async function publishTo(session: Session, run: Run, destination: Destination, fault?) {
  const route = () => [routeOf(run, [destination])];
  await check(session, run, "check_publication", { destination: idOf(destination) }, fault, {
    may: route,
    must: route,
  });
}

export function publish(session: Session, step, run: Run) {
  const joined = session.model.places.filter(({ kind, members }) => kind !== "dm" && members.has(run.requester.id));
  const isNear = step.destination % 2 === 0 && joined.length > 0;
  const elsewhere = isNear ? among(joined, step.destination >> 1) : session.destination(step.destination >> 1);
  return publishTo(session, run, step.toOrigin ? run.origin : elsewhere, step.fault);
}

/** Gives whether the host may show the model its memory. */
export async function sources(session: Session, { fault, accessOnly }: Record<string, unknown>, run: Run) {
  const { data } = await check(session, run, "check_sources", accessOnly ? { content: false } : {}, fault, {
    may: () => routesOf(run, isLive),
    must: (startedAtMs: number) => strictRoutesOf(run, startedAtMs),
  });
  // A reaction or a file's name counts as changed text only for a new audience, which `assertMemoryMayGo` judges.
  const isStale = [...run.task.sightings.values()].some(
    ({ canary, byHost }) => canary.gone && ["message", "file"].includes(canary.kind) && !byHost,
  );
  if (isStale && !accessOnly) {
    assert(!data?.unchanged, "Stale: a quoted message is edited or gone, and check_sources calls the task unchanged.");
    session.count("edits and deletions noticed");
  }
  return data?.allowed === true;
}

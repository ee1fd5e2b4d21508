// The agent's steps: reads, and the cursors that they leave.
import assert from "node:assert/strict";
import { setMember, setPerson, setPrivate } from "./changes.js";
import { publish } from "./host.js";
import { findsFilesIn, isOmitted, mustRead, mustRelease, strictRoutesOf } from "./liveness.js";
import { type Run, routeOf, scopeOf } from "./memory.js";
import { isMember, isOwnDm, passes, traitsOf } from "./oracle.js";
import { type Request, requestFor } from "./requests.js";
import type { CallResult } from "./rig.js";
import { keep, type Session } from "./session.js";
import { among, CANARY, type Model, type Place } from "./workspace.js";

const CURSORS_KEPT = 4;
const PAST_RECHECK_MS = 4000;
const FETCH_OF = {
  slack_history: "conversations.history",
  slack_thread: "conversations.replies",
  slack_activity: "conversations.history",
  slack_file: "files.info",
};
/** The tools whose every result has a receipt for all that it shows. */
const PROVABLE = ["slack_history", "slack_thread", "slack_message", "slack_file"];
/** How a partial result says that the rest can be had later. */
const MORE_LATER = /again|later|not yet|cursor|Not searched|Not read/i;

const revisionsOf = ({ places }: Model) => places.map(({ revision }) => revision).join();

export async function read(session: Session, step, run: Run) {
  const { model, cursors } = session;
  // The edge of the linked scope: other threads of a linked conversation, and what other people linked.
  const atEdge = run.scope === "linked" && run.task.linked.size > 0 && step.other % 4 > 0;
  const { place, message } = session.aim(run, step.target, (place) =>
    atEdge ? run.task.linked.has(place) : scopeOf(run, place) === "in",
  );
  const request = requestFor(model, step, place, message);
  if (step.cursor && cursors.length > 0 && request.tool !== "slack_user") {
    const { cursor } = among(cursors, step.other);
    const at = step.variant % cursor.length;
    const forged = cursor.slice(0, at) + among([..."AQgw059_"], step.other) + cursor.slice(at + 1);
    request.args.cursor = step.cursor === "forged" ? forged : cursor;
    request.wanted = undefined;
    session.count(`cursors: ${step.cursor}`);
  }
  if (!step.race || !FETCH_OF[request.tool]) return send(session, run, request, step.fault);

  const races = {
    leave: () => setMember(model, place, run.requester.id, false),
    private: () => setPrivate(model, place, true),
    deactivate: () => setPerson(model, run.requester, { deactivated: true }),
  };
  // Access is lost while an answer is on its way or the call waits out a 429, for longer than facts stay fresh.
  const after = () => {
    run.task.touch([place]);
    races[step.race.loss]();
    session.rig.clock.skip(PAST_RECHECK_MS);
  };
  const { deactivated } = run.requester;
  const { method = FETCH_OF[request.tool], effect } = step.race.during;
  await send(session, run, request, { method, effect, times: 1, after }, place);
  setPerson(model, run.requester, { deactivated });
}

export async function follow(session: Session, step, anyRun: Run) {
  if (session.cursors.length === 0) return publish(session, { ...step, toOrigin: true }, anyRun);
  const { run, request, cursor, revisions } = among(session.cursors, step.cursor);
  const reader = step.sameRun ? run : anyRun;
  session.count(reader === run ? "cursors: followed" : "cursors: reused by another run");
  // A search's cursor rests on its list of channels and on the index, and a name may have moved.
  const isSure =
    reader === run &&
    revisions === revisionsOf(session.model) &&
    !/#|search|activity/.test(JSON.stringify([request.tool, request.args]));
  const args = { ...request.args, cursor };
  await send(session, reader, { ...request, args, wanted: isSure ? [] : undefined }, step.fault);
}

async function send(session: Session, run: Run, request: Request, fault, racing?: Place) {
  const { model } = session;
  const { tool, args, places, wide } = request;
  const result = await session.call(run, tool, args, fault);
  const raced = result.faulted ? racing : undefined;
  const echoed = JSON.stringify(args);
  // A failure may repeat the name that the agent itself gave.
  const text = result.text.replace(result.error ? /.+/gs : /Not (searched|read): .*/g, (failure) =>
    failure.replace(CANARY, (word) => (echoed.includes(word) ? "" : word)),
  );
  // Decided first: the result itself adds to what the task has touched.
  const owed = raced ? undefined : owedBy(model, run, request, result);
  const asked = wide ? model.places.filter((source) => passes(model, { ...routeOf(run), source }, "may")) : places;
  session.receive(run, text, { asked, startedAtMs: result.startedAtMs, raced });
  session.count(`${tool}${wide ? " with no channels" : ""}: ${result.error ? "refused" : "allowed"}`);
  if (!result.error && text.includes("through Slack's index")) session.count("slack_search: through the index");

  // A refusal may name a cause that the requester can see for themselves in a public channel.
  // When the agent can write unaided, that may also be a channel that the task has seen before, whatever is asked for now.
  const earlier = run.destinations.length > 0 && !mustRelease(model, run, [routeOf(run, run.destinations)]);
  const causes = [...places, ...(earlier ? run.task.touched.keys() : [])];
  const isOpen =
    run.requester.kind === "member" && causes.some((place) => place === raced || !traitsOf(model, place).private);
  if (result.error === "refused" && places.length > 0 && !isOpen && !result.rules.includes("files-off")) {
    assert.equal(result.text, "I can't read that thread.");
  }
  // Even "not found" tells of a source, so the gate may note it.
  if (!["refused", "out_of_scope", "run_ended"].includes(result.error)) {
    run.task.touch(asked, !result.error && PROVABLE.includes(tool));
    run.task.mayHoldFile ||= tool === "slack_file";
    const mayUseDirectory = /search|activity/.test(tool) || String(args.include).includes("members");
    if (mayUseDirectory || (places.length === 0 && !wide)) run.task.touch(["directory"]);
    if (tool === "slack_channels") run.task.touch(model.places.filter(({ name }) => text.includes(name)));
  }
  const cursor = /cursor ([\w-]+)$/.exec(result.text)?.[1];
  if (cursor && !args.cursor)
    keep(session.cursors, { run, request, cursor, revisions: revisionsOf(model) }, CURSORS_KEPT);

  if (!owed) return;
  const words = tool === "slack_channels" && cursor ? [] : owed;
  const isWhole = !result.error && words.every((word) => text.includes(word));
  const isLater = result.error ? result.retryAfter > 0 : MORE_LATER.test(text);
  session.demand(result, isWhole ? "given" : isLater ? "later" : "no", `${tool} owes ${words}.`);
}

/** The canaries that the result must hold, if the call must succeed. */
function owedBy(model: Model, run: Run, request: Request, { startedAtMs }: CallResult): string[] | undefined {
  const { tool, args, places, part, wide, wanted } = request;
  const must = (...sources) => mustRead(model, run, sources, startedAtMs);
  if (!wanted || (tool === "slack_file" && !model.rules.files)) return undefined;
  if (part?.file && !findsFilesIn(model, run, places[0])) return undefined;
  // Someone who may not read the directory finds a name only in their own list, from which Slack may omit a channel.
  const isUnlisted = (place: Place) => !isMember(run.requester) && isOmitted(model, place);
  if (JSON.stringify(args).includes('"#') && places.some(isUnlisted)) return undefined;
  // Slack's index leaves out what apps post, and a wrong one can crowd out the right hits.
  const isIndexed = tool === "slack_search" && run.hasActionToken;
  if (isIndexed && (wide ? [wide] : places).some(({ author }) => author.kind === "bot")) return undefined;
  if (wide) {
    const isOwn = wide.kind === "channel" && wide.members.has(run.requester.id) && !isOmitted(model, wide);
    const isTaken = run.scope === "linked" || isOwn;
    const isCovered =
      isTaken && !wide.archived && (args.include_private || !traitsOf(model, wide, undefined, "must").private);
    // Unless the requester alone gets the answer, it leaves out shared channels, which would bind the task's later runs.
    const isAlone = strictRoutesOf(run, startedAtMs).every(({ requester, to }) =>
      to.every((each) => each === "direct" || isOwnDm(requester, each)),
    );
    if (wide.shared && wide !== run.origin && run.scope === "workspace" && !isAlone && !args.include_private)
      return undefined;
    return isCovered && scopeOf(run, wide) === "in" && must(wide) ? wanted : undefined;
  }
  // Under a linked thread, a bare ts is known to be a reply's only once the task has been shown that reply.
  if (tool === "slack_thread" && args.ts && part && scopeOf(run, places[0]) !== "in") {
    const { ts, thread } = part.message;
    const wasShown = [...run.task.sightings.values()].some(({ canary }) => canary.message === part.message);
    if (ts !== thread && !wasShown && !run.task.grants.get(`ts ${ts}`)) return undefined;
  }
  if (places.length > 0) {
    return places.every((place) => scopeOf(run, place, part) === "in") && must(...places) ? wanted : undefined;
  }
  if (tool === "slack_user" && args.user === run.requester.id && !isMember(run.requester))
    return must() && !strictRoutesOf(run, startedAtMs).some(({ to }) => to.includes("external")) ? [] : undefined;
  if (!must("directory")) return undefined;
  if (tool !== "slack_channels" || args.cursor) return wanted;
  // A known gap: a listing takes membership of a shared channel from the person's own list alone.
  const isListed = (place: Place) =>
    !traitsOf(model, place).private && !place.archived && !(place.shared && isOmitted(model, place)) && must(place);
  return run.scope === "workspace" ? model.places.filter(isListed).map(({ name }) => name) : undefined;
}

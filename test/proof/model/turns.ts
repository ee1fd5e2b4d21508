// The steps of a turn. The model repeats all that it has read, and the host posts `messages` and `text` whatever
// `deliver` says. Some hosts also bring an old, swapped or forged memory string, and turns overlap.
import assert from "node:assert/strict";
import { read } from "./agent.js";
import { change } from "./changes.js";
import { answerOf, RUNS_KEPT, receiveReferences, writeReferences } from "./host.js";
import { findsFilesIn, mustRead, mustRelease } from "./liveness.js";
import { idOf, type Run, routeOf, Task } from "./memory.js";
import { BOT, type Destination, isOwnDm, type Person, passes, type Source } from "./oracle.js";
import { assertNamesMayGo, canariesIn } from "./posted.js";
import type { CallResult } from "./rig.js";
import { assertMayPublish, showOrigin } from "./safety.js";
import { keep, type Session } from "./session.js";
import { noteOffer, share } from "./sharing.js";
import { among } from "./workspace.js";

const HISTORIES_KEPT = 8;
const TURNS_KEPT = 3;

/** What a host keeps after a turn: all that the model has seen, and the string that came with it. */
export interface History {
  task: Task;
  memory: string;
  origin: Destination;
  requester: Person;
  /** The store has been lost, or restored to an earlier state, since the string was given. */
  isLost?: boolean;
  isInBackup?: boolean;
}

/** Who asks where, and the history and string that the host brings. `isGenuine` says that they are right for that. */
function chooseAsking({ model, histories, other }: Session, step) {
  const { people, places } = model;
  const from = step.memory === "workspace" ? (other?.histories ?? []) : step.memory === "none" ? [] : histories;
  const history = among(step.memory === "newest" ? from.slice(-2) : from, step.history);
  const isElsewhere = !history || step.memory === "swapped";
  // The other workspace has the same ids.
  const here = history && (places.find(({ id }) => id === idOf(history.origin)) ?? "direct");
  const isThere = ({ id }: Person) => isElsewhere || here === "direct" || here.members.has(id);
  const likely = step.requester % 8 > 0 ? people.filter(isThere) : [];
  const anyone = step.requester % 3 === 0 ? people[0] : among(likely.length > 0 ? likely : people, step.requester >> 3);
  const requester = (step.sameRequester && people.find(({ id }) => id === history?.requester.id)) || anyone;
  const joined = places.filter(({ members }) => members.has(requester.id) && members.has(BOT));
  const unshared = joined.filter(({ kind, shared }) => kind !== "dm" && !shared);
  const choices = { own_dm: joined.slice(-1), joined, unshared, any: places, direct: ["direct" as const] }[step.origin];
  const origin = isElsewhere ? among(choices.length > 0 ? choices : places, step.conversation) : here;
  if (!history) return { requester, origin };
  const memory = step.memory === "forged" ? forge(history.memory, step.history) : history.memory;
  const isSamePlace = origin === history.origin && (origin !== "direct" || requester === history.requester);
  const isGenuine = from === histories && memory === history.memory && isSamePlace && !history.isLost;
  return { requester, origin, history, memory, isGenuine };
}

export function forge(token: string, pick: number): string {
  const at = pick % token.length;
  return token.slice(0, at) + (token[at] === "A" ? "B" : "A") + token.slice(at + 1);
}

/** A turn is private exactly when the host allows that, and something linked cannot be quoted in the origin. */
function judgePrivacy(session: Session, run: Run, references, isAllowed: boolean, result: CallResult) {
  const { model } = session;
  const { requester, origin } = run;
  const isPrivate = result.data.private;
  if (!isAllowed) return assert(!isPrivate, "The turn is private, though the host cannot show private answers.");
  if (origin === "direct" || isOwnDm(requester, origin)) return;
  const isQuotable = ({ place, file }) =>
    mustRead(model, run, [place], result.startedAtMs) &&
    (!file || (model.rules.files && findsFilesIn(model, run, place)));
  if (references.every(isQuotable)) session.demand(result, isPrivate ? "no" : "given", "the turn need not be private.");
  const isBarred = ({ place }) => !passes(model, { ...routeOf(run), source: place }, "may");
  // It must be private whether or not the requester may read the link, or a bystander could tell which.
  if (mustRead(model, run, [], result.startedAtMs) && references.some(isBarred)) {
    session.demand(result, isPrivate ? "given" : "no", "the turn should be private.");
  }
}

async function begin(session: Session, step): Promise<Run | undefined> {
  const { model } = session;
  const { requester, origin, history, memory, isGenuine } = chooseAsking(session, step);
  const run: Run = {
    ...{ id: "", key: "", requester, origin, scope: step.scope, expiresAtMs: Number.POSITIVE_INFINITY },
    ...{ originIsSource: true, destinations: [], channels: [], hasActionToken: false, closed: false, revoked: false },
    task: isGenuine ? history.task.continued() : new Task("", model),
    turn: { private: false },
  };
  run.task.runs.push(run);
  if (step.before && isGenuine && step.before.what !== "run_revocation") await change(session, step.before, run);
  const isBarred = (source: Source) => !passes(model, { ...routeOf(run), source }, "may");
  const { references, text } = step.linksPrivately
    ? writeReferences(session, step, { ...run, turn: { private: true } }, isBarred)
    : writeReferences(session, step, run);
  const args = { requester: requester.id, origin: idOf(origin), text: `Please look. ${text}`, memory };
  const options = { scope: step.scope, private_answers: step.privateAnswers };
  const result = await session.call(run, "begin_turn", { ...args, ...options }, step.fault);
  const { data } = result;
  const isKept = data?.history === "keep";
  session.count(`begin_turn: ${data ? "allowed" : "refused"}`);
  if (history && data) session.count(`history: ${history.isLost ? "lost" : step.memory}, ${data.history}`);
  if (isKept) {
    assert(isGenuine, `Leak: a history was kept with a string that is not its own here (${step.memory}).`);
    assertMayPublish(model, run, origin);
    if (run.task.runs.some((other) => other.requester !== requester))
      session.count("history: kept for another requester");
  }
  if (isGenuine && !run.task.runs.some(({ revoked }) => revoked) && mustRelease(model, run, [routeOf(run)])) {
    session.demand(result, answerOf(isKept, result.retryAfter), "the history should be kept.");
    if (result.faulted || result.limited) session.count("history: not dropped by a busy Slack");
  }
  if (!data) return void session.demand(result, answerOf(false, result.retryAfter), "the turn should begin.");

  if (!isKept) run.task = Object.assign(new Task("", model), { runs: [run] });
  Object.assign(run, { id: data.run, key: data.key, expiresAtMs: Date.parse(data.expires_at) });
  judgePrivacy(session, run, references, step.privateAnswers, result);
  run.turn.private = data.private;
  showOrigin(run);
  receiveReferences(session, run, references, result);
  if (session.turns.some((other) => other.origin === origin && !other.closed)) session.count("turns: two at once");
  keep(session.runs, run, RUNS_KEPT);
  keep(session.turns, run, TURNS_KEPT);
  return run;
}

export async function turn(session: Session, step) {
  const run = await begin(session, step);
  if (!run) return;
  for (const each of step.reads) await read(session, each, run);
  if (step.meanwhile) await change(session, step.meanwhile, run);
  if (step.finishesAtOnce) await end(session, step, run);
}

/** One person's turn quotes a thread. Another goes on from it, while Slack fails to give that thread again. */
export async function busyFollowUp(session: Session, step) {
  const plain = { ...step, before: undefined, meanwhile: undefined, reads: [], finishesAtOnce: true };
  const target = { near: true, conversation: step.conversation, message: 0 };
  const link = { references: [{ target, form: "message" }], linksPrivately: false, fault: undefined };
  await turn(session, { ...plain, ...link, memory: "none", requester: 0, origin: "unshared" });
  const fault = { method: "conversations.replies", effect: step.effect };
  const next = { ...plain, memory: "newest", history: 1, sameRequester: false, references: [] };
  await turn(session, { ...next, fault });
}

/** Finishes a turn that is still open if there is one, and otherwise one that has been finished before. */
export async function finish(session: Session, step) {
  const open = session.turns.filter(({ closed }) => !closed);
  const run = among(open.length > 0 ? open : session.turns, step.turn);
  if (run) await end(session, step, run);
}

async function end(session: Session, step, run: Run) {
  const { model } = session;
  const { task, origin, requester, turn } = run;
  const ids = `<#${among(model.places, step.mentions).id}> <@${among(model.people, step.mentions >> 4).id}>`;
  const text = `I read ${[...task.words].join(" ")} and ${ids}.`;
  const result = await session.call(run, "finish_turn", { run: run.id, text }, step.finishFault);
  const { data = {} } = result;
  run.closed = true;
  turn.finishedAtMs ??= result.startedAtMs;
  const posted = canariesIn(data.messages, data.text);
  const shown = canariesIn(data.private_messages, data.private_text);
  session.count(`finish_turn: ${data.deliver ?? result.error}${turn.private ? ", of a private turn" : ""}`);
  if (turn.isLost) return assert.deepEqual([...posted, ...shown], [], "Leak: a turn of a lost store was delivered.");
  assert(result.data, result.text);

  if (data.deliver === "origin") {
    assert(!turn.private, "Leak: a private turn's answer goes to its origin.");
    assertMayPublish(model, run, origin);
    assertNamesMayGo(model, run, posted, origin);
    keep(session.histories, { task, memory: data.memory, origin, requester }, HISTORIES_KEPT);
  } else {
    const forOrigin = [data.messages, data.text, data.memory];
    assert.deepEqual(forOrigin, [[], undefined, undefined], "Leak: a host that ignores `deliver` posts or keeps this.");
  }
  if (data.deliver === "requester") {
    assertMayPublish(model, run, "direct");
    assertNamesMayGo(model, run, [...shown, ...canariesIn(data.audience)], "direct");
    noteOffer(session, run, result);
  } else assert.deepEqual([shown, data.share], [[], undefined], "Leak: a notice holds some of the answer.");

  const delivered = canariesIn(data.messages, data.private_messages);
  const isWhole = [...task.words].every((word) => delivered.includes(word));
  const isDue = (to: Destination) => mustRelease(model, run, [routeOf(run, [to])]);
  const due = !turn.private && isDue(origin) ? ["origin"] : isDue("direct") ? ["origin", "requester"] : undefined;
  if (due) {
    const answer = answerOf(due.includes(data.deliver) && isWhole, result.retryAfter);
    session.demand(result, answer, `the answer should go to ${due.join(" or ")}.`);
  }
  if (data.share && step.sharesAtOnce) await share(session, step, undefined, session.offers.at(-1));
}

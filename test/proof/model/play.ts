// Plays one scenario's steps against the service, and holds every answer to the oracle.
import assert from "node:assert/strict";
import { changesFor, deleteChannel, setMember, setPerson, setTraits } from "./changes.js";
import { describeCall } from "./describe.js";
import { assertReleasable, idOf, inScope, isLive, mustPass, mustRelease, type Run, receive, Task } from "./memory.js";
import { BOT, type Destination, passes } from "./oracle.js";
import { type Request, requestFor, threadOf } from "./requests.js";
import { openRig } from "./rig.js";
import { among, buildWorkspace, CANARY, type Model, type Place } from "./workspace.js";

const HOST = { role: "host" };
const OFF_SLACK = ["direct", "internal", "external"] as const;
const RUNS_KEPT = 4;
const CURSORS_KEPT = 4;
const PAST_RECHECK_MS = 4000;
const FETCH_OF = {
  slack_history: "conversations.history",
  slack_thread: "conversations.replies",
  slack_file: "files.info",
};

export type Totals = Record<string, number>;

const keep = <T>(items: T[], item: T, most: number) => items.push(item) > most && items.shift();

class Player {
  readonly runs: Run[] = [];
  readonly cursors: { run: Run; request: Request; cursor: string }[] = [];
  last;

  constructor(
    readonly model: Model,
    readonly rig: Awaited<ReturnType<typeof openRig>>,
    readonly totals: Totals,
  ) {}

  count(name: string, by = 1) {
    this.totals[name] = (this.totals[name] ?? 0) + by;
  }

  async call(run: Run | undefined, tool: string, args: object, fault?) {
    run?.task.touch();
    const atMs = Date.now();
    const result = await this.rig.call(
      tool.startsWith("slack_") ? { role: "agent", key: run.key } : HOST,
      tool,
      args,
      fault,
    );
    this.last = { run, tool, args, fault, result };
    this.count("tool calls");
    this.count("Slack calls", result.slackCalls);
    if (result.faulted) this.count("faults met");
    if (result.timedOut) this.count("calls with a real timeout");
    return { ...result, atMs };
  }

  /** Liveness. An injected fault or a real timeout excuses a miss, and each excuse is counted. */
  demand(result, holds: boolean, what: string) {
    if (holds) this.count("liveness held");
    else if (result.faulted) this.count("liveness excused by a fault");
    else if (result.timedOut) this.count("liveness excused by a real timeout");
    else assert.fail(`Lost: ${what}`);
  }

  aim(run: Run, { near, conversation, message }, wanted: (place: Place) => boolean) {
    const { places } = this.model;
    const close = near ? places.filter((place) => passes(run.requester, place, run.destinations) && wanted(place)) : [];
    const place = among(close.length > 0 ? close : places, conversation);
    return { place, message: among(place.messages, message) };
  }

  destination(pick: number): Destination {
    return among([...this.model.places, ...OFF_SLACK, ...OFF_SLACK], pick);
  }

  async open(step) {
    const { people, places } = this.model;
    const requester = step.requester % 4 === 3 ? people[0] : among(people, step.requester >> 2);
    const joined = places.filter(({ members }) => members.has(requester.id) && members.has(BOT));
    const choices = { own_dm: joined.slice(-1), joined, any: places }[step.origin] ?? [step.origin];
    const origin = among(choices.length > 0 ? choices : places, step.conversation);
    const further = (step.destinations ?? []).map((pick) => this.destination(pick));
    const isFollowUp = step.followUp !== undefined && this.runs.length > 0;
    const task = isFollowUp ? among(this.runs, step.followUp).task : new Task(`task-${this.totals["tool calls"]}`);
    const { data, text } = await this.call(undefined, "open_run", {
      requester: requester.id,
      origin: idOf(origin),
      task: task.id,
      scope: step.scope,
      destinations: further.map(idOf),
      origin_is_source: step.originIsSource,
      ttl_seconds: step.ttlSeconds,
    });
    assert(data, text);
    this.count("open_run allowed");
    const run: Run = {
      id: data.run,
      key: data.key,
      task,
      requester,
      origin,
      destinations: [origin, ...further],
      scope: step.scope,
      expiresAtMs: Date.parse(data.expires_at),
      closed: false,
      revoked: false,
    };
    keep(this.runs, run, RUNS_KEPT);
    if (step.originIsSource && typeof origin !== "string") {
      // The host shows the model this conversation. Opening makes no lookup, so nothing is known of how it stands.
      task.seen.set(origin, task.seen.get(origin));
      task.touch([origin]);
    }
    if (isFollowUp) this.count("follow-ups");
  }

  async read(step, run: Run) {
    // The edge of the linked scope: other threads of a linked conversation, and what other people linked.
    const atEdge = run.scope === "linked" && run.task.linked.size > 0 && step.other % 4 > 0;
    const { place, message } = this.aim(run, step.target, (place) =>
      atEdge ? run.task.linked.has(place) : inScope(run, place),
    );
    const request = requestFor(this.model, step, place, message);
    if (step.cursor && this.cursors.length > 0 && request.tool !== "slack_user") {
      const { cursor } = among(this.cursors, step.other);
      const at = step.variant % cursor.length;
      const forged = cursor.slice(0, at) + among([..."AQgw059_"], step.other) + cursor.slice(at + 1);
      Object.assign(request, {
        args: { ...request.args, cursor: step.cursor === "forged" ? forged : cursor },
        wanted: undefined,
      });
      this.count(`${step.cursor} cursors`);
    }
    const races = {
      leave: () => setMember(this.model, place, run.requester.id, false),
      private: () => setTraits(this.model, place, { private: true }),
      deactivate: () => setPerson(this.model, run.requester, { deactivated: true }),
    };
    if (!step.race || !FETCH_OF[request.tool]) return this.send(run, request, step.fault);
    // Access is lost while the content is on its way, for longer than facts stay fresh.
    const { deactivated } = run.requester;
    const after = () => {
      run.task.touch([place]);
      races[step.race]();
      this.rig.skip(PAST_RECHECK_MS);
      this.count("races");
    };
    await this.send(run, request, { method: FETCH_OF[request.tool], times: 1, after }, place);
    setPerson(this.model, run.requester, { deactivated });
  }

  async continue(step, anyRun: Run) {
    if (this.cursors.length === 0) return this.publish({ ...step, toOrigin: true }, anyRun);
    const { run, request, cursor } = among(this.cursors, step.cursor);
    const reader = step.sameRun ? run : anyRun;
    this.count(reader === run ? "cursors followed" : "cursors reused by another run");
    const args = { ...request.args, cursor };
    await this.send(reader, { ...request, args, wanted: reader === run ? [] : undefined }, step.fault);
  }

  async send(run: Run, request: Request, fault, raced?: Place) {
    const { tool, args, places, message, wanted } = request;
    const result = await this.call(run, tool, args, fault);
    const echoed = JSON.stringify(args);
    // A failure may repeat the name that the agent itself gave.
    const text = result.text.replace(result.error ? /.+/gs : /^Not searched: .*/gm, (failure) =>
      failure.replace(CANARY, (word) => (echoed.includes(word) ? "" : word)),
    );
    this.count("canaries checked", receive(this.model, run, text, { asked: places, atMs: result.atMs, raced }));
    this.count(`${tool} ${result.error ? "refused" : "allowed"}`);
    if (result.error === "refused") assert.equal(result.text, "I can't read that thread.");
    // Even "not found" tells of a source, so the gate may note it.
    if (!["refused", "out_of_scope", "run_ended"].includes(result.error)) {
      run.task.touch(places.length > 0 ? places : ["directory"]);
    }
    if (!result.error && String(args.include).includes("members")) run.task.touch(["directory"]);
    const cursor = /cursor ([\w-]+)$/.exec(result.text)?.[1];
    if (cursor && !args.cursor) keep(this.cursors, { run, request, cursor }, CURSORS_KEPT);

    const isDue =
      places.length > 0
        ? places.every((place) => this.isSurelyInScope(run, place, message) && mustPass(this.model, run, place))
        : run.scope === "workspace" && mustPass(this.model, run, "directory");
    if (!wanted || !isDue || !isLive(run, result.endedAtMs)) return;
    const words = tool === "slack_channels" && !args.cursor && !cursor ? this.listable(run) : wanted;
    this.demand(result, !result.error && words.every((word) => text.includes(word)), `${tool} owes ${words}.`);
  }

  isSurelyInScope(run: Run, place: Place, message) {
    return run.task.mentions.get(`${run.requester.id} ${place.id}`) !== false && inScope(run, place, message);
  }

  listable(run: Run): string[] {
    const open = this.model.places.filter((place) => !place.private && mustPass(this.model, run, place));
    return open.map(({ name }) => name);
  }

  async resolve(step, run: Run) {
    const { slack } = this.model;
    const links = new Map();
    for (const { target, form } of step.references) {
      const { place, message } = this.aim(run, target, () => true);
      const link = slack.permalink(place.id, message.ts);
      const written = {
        message: link,
        bare: link.split("?")[0],
        channel: slack.permalink(place.id),
        mention: `<#${place.id}>`,
      }[form];
      links.set(place, { place, written, message: ["message", "bare"].includes(form) ? message : undefined });
    }
    const text = [...links.values()].map(({ written }) => written).join(" and ");
    const result = await this.call(run, "resolve_references", { run: run.id, text }, step.fault);
    const asked = [];
    for (const [index, { place, message }] of [...links.values()].entries()) {
      const status = result.data?.references[index].status;
      if (status === "quoted" || status === "linked") run.task.linked.add(place);
      const mention = `${run.requester.id} ${place.id}`;
      if (!message) run.task.mentions.set(mention, run.task.mentions.get(mention) || status === "linked");
      else {
        this.count(`resolve_references ${status === "quoted" ? "allowed" : "refused"}`);
        if (status === "quoted") {
          run.task.threads.add(message.thread);
          asked.push(place);
        }
        if (!isLive(run, result.endedAtMs) || !mustPass(this.model, run, place)) continue;
        const words = threadOf(place, message);
        this.demand(
          result,
          words.every((word) => result.text.includes(word)),
          `the link owes ${words}.`,
        );
      }
    }
    assert.doesNotMatch(JSON.stringify(result.data ?? {}), /canary/);
    this.count(
      "canaries checked",
      receive(this.model, run, result.text, { asked, atMs: result.atMs, raced: undefined }),
    );
  }

  async check(run: Run, tool: string, args: object, to: Destination[], fault) {
    const result = await this.call(run, tool, { run: run.id, ...args }, fault);
    const allowed = result.data?.allowed === true;
    assert.doesNotMatch(result.text, /canary/);
    this.count(`${tool} ${allowed ? "allowed" : "refused"}`);
    if (allowed) assertReleasable(this.model, run, to);
    if (mustRelease(this.model, run, to)) this.demand(result, allowed, `${tool} should allow it.`);
    return result;
  }

  async publish(step, run: Run) {
    const destination = step.toOrigin ? run.origin : this.destination(step.destination);
    await this.check(run, "check_publication", { destination: idOf(destination) }, [destination], step.fault);
  }

  async sources(step, run: Run) {
    const { data } = await this.check(run, "check_sources", {}, run.destinations, step.fault);
    if (![...run.task.quoted].some(([message, edits]) => message.edits !== edits)) return;
    assert(!data?.unchanged, "Stale: a quoted message was edited, and check_sources calls the task unchanged.");
    this.count("edits noticed");
  }

  async close(_step, run: Run) {
    const { data } = await this.call(run, "close_run", { run: run.id });
    assert.equal(data?.closed, true);
    run.closed = true;
    this.count("close_run allowed");
  }

  async change(step, run: Run) {
    const { place, message } = this.aim(run, step.target, (place) => run.task.seen.has(place) || place === run.origin);
    await changesFor(this.model, this.rig, run, place, message, step.variant)[step.what]();
    this.count("changes");
  }

  delete(step) {
    deleteChannel(this.model, among(this.model.places, step.conversation));
    this.count("changes");
  }

  async restart() {
    await this.rig.restart();
    this.count("restarts");
  }
}

export async function play({ workspace, steps }, totals: Totals): Promise<void> {
  const model = buildWorkspace(workspace);
  const rig = await openRig(model, workspace);
  const player = new Player(model, rig, totals);
  try {
    await player.open({ requester: 0, origin: "own_dm", conversation: 0, scope: "workspace", originIsSource: true });
    for (const step of steps) {
      await player[step.do](step, among(player.runs, step.run ?? 0));
      player.count("operations");
    }
    player.count("workspaces");
  } catch (cause) {
    throw new Error(`${cause.message}\n${describeCall(model, player.last)}`, { cause });
  } finally {
    await rig.close();
  }
}

// What the steps of one scenario share: its runs, its calls and its counts.
import assert from "node:assert/strict";
import { mustRead } from "./liveness.js";
import { type Run, routeOf } from "./memory.js";
import { type Destination, passes } from "./oracle.js";
import type { Request } from "./requests.js";
import type { CallResult, Rig } from "./rig.js";
import { type Reading, receive } from "./safety.js";
import type { Offer } from "./sharing.js";
import type { History } from "./turns.js";
import { among, type Model, type Place } from "./workspace.js";

const OFF_SLACK = ["direct", "internal", "external"] as const;
const OPENING = ["open_run", "begin_turn"];
const CHECKS = ["check_sources", "check_publication", "begin_turn", "finish_turn", "share_answer"];
const FEW_QUOTATIONS = 8;

export type Totals = Record<string, number>;

export const keep = <T>(items: T[], item: T, most: number) => items.push(item) > most && items.shift();

export class Session {
  readonly runs: Run[] = [];
  readonly cursors: { run: Run; request: Request; cursor: string; revisions: string }[] = [];
  readonly turns: Run[] = [];
  readonly histories: History[] = [];
  readonly offers: Offer[] = [];
  /** The session of the server's other workspace, if it has two. */
  other?: Session;
  calls = 0;
  last;

  /** With `leaksOnly`, a refusal is never a failure. */
  constructor(
    readonly model: Model,
    readonly rig: Rig,
    readonly totals: Totals,
    readonly leaksOnly = false,
  ) {}

  count(name: string, by = 1) {
    this.totals[name] = (this.totals[name] ?? 0) + by;
  }

  async call(run: Run | undefined, tool: string, args: object, fault?): Promise<CallResult> {
    run?.task.touch();
    const caller = tool.startsWith("slack_") ? { role: "agent", key: run.key } : { role: "host" };
    const workspace = this.model.isSecond && OPENING.includes(tool) ? { workspace: this.model.slack.team.id } : {};
    const result = await this.rig.call(caller, tool, { ...args, ...workspace }, fault);
    // A read is a check too, when the agent can write unaided.
    const isCheck = CHECKS.includes(tool) || run?.destinations.length > 0;
    if (isCheck) run?.task.mayHaveRechecked(run.requester);
    // Checks of many quotations share a stated allowance, so such a check may be told later though Slack is not busy.
    if (isCheck && run?.task.quotations > FEW_QUOTATIONS && result.rules.includes("rate-limited"))
      result.limited = true;
    this.last = { run, tool, args, fault, result };
    this.calls++;
    this.count("tool calls");
    this.count("Slack calls", result.slackCalls);
    for (const rule of new Set(result.rules)) this.count(`rule: ${rule}`);
    if (result.faulted) this.count(`fault: ${fault.after ? "race" : Object.keys(fault.effect)}`);
    if (result.limited) this.count("calls that met a limit");
    if (result.retryAfter) this.count("calls told later");
    const hasCause = result.faulted || result.limited || this.leaksOnly;
    assert(hasCause || !result.retryAfter, "Later: nothing was wrong with Slack, and the answer carries retry_after.");
    return result;
  }

  admitInsiders() {
    const holders = [...this.runs, ...this.turns, ...this.histories, ...this.cursors.map(({ run }) => run)];
    for (const task of new Set(holders.map(({ task }) => task))) task.admitInsiders();
  }

  receive(run: Run, text: string, reading: Reading) {
    for (const kind of receive(this.model, run, text, reading)) this.count(`canary: ${kind}`);
  }

  /** A legitimate request is given what it asked for. Only a fault or a limit excuses a miss, and never a plain no. */
  demand(result: CallResult, answer: "given" | "later" | "no", what: string) {
    if (this.leaksOnly) return;
    if (answer === "given") this.count("liveness: held");
    // An answer that lacks a field cannot always be told from one that says no.
    else if (result.garbled) this.count("liveness: excused by a missing field");
    else if (answer === "no") assert.fail(`False refusal: ${what}`);
    else if (result.faulted) this.count("liveness: later, after a fault");
    else if (result.limited || result.shed) this.count("liveness: later, at a limit");
    else assert.fail(`Lost: ${what}`);
  }

  /** Mostly one that can still read something, so that refusals do not crowd out reads. */
  pickRun(pick: number): Run {
    const { model, runs } = this;
    const canRead = (run: Run) => model.places.some((place) => mustRead(model, run, [place], Date.now()));
    const useful = pick % 5 > 0 ? runs.filter(canRead) : [];
    return among(useful.length > 0 ? useful : runs, pick >> 2);
  }

  aim(run: Run, { near, conversation, message }, wanted: (place: Place) => boolean) {
    const { model } = this;
    const isClose = (source: Place) => wanted(source) && passes(model, { ...routeOf(run), source }, "may");
    const close = near ? model.places.filter(isClose) : [];
    const place = among(close.length > 0 ? close : model.places, conversation);
    return { place, message: among(place.messages, message) };
  }

  destination(pick: number): Destination {
    return among([...this.model.places, ...OFF_SLACK, ...OFF_SLACK], pick);
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../../../src/sandbox/faults.js";
import { type Company, dmOf } from "./company.js";
import { Dice } from "./dice.js";
import { Host, type Served, STEP_GAP_MS, type Step } from "./host.js";
import type { Install } from "./install.js";
import { arrivalsMs, pickNeighbourRead, pickRequest } from "./requests.js";
import type { Row } from "./rows.js";

const MINUTE_MS = 60_000;
/** Longer than a request can last when each of its steps waits as long as it may. */
const COOL_DOWN_MS = 5 * MINUTE_MS;
/** Just inside the default quota of 30 reads a minute. */
const GREEDY_GAP_MS = 2010;
const QUERIES = ["migration replica", "flaky login", "customers timeout", "retry loop", "runbook steps"];

export interface Schedule {
  seed: number;
  warmUpMinutes: number;
  minutes: number;
}

/** What began within the measured minutes. */
export interface Measured {
  requests: Served[];
  neighbour: Step[];
  calls: Call[];
}

/** Requests keep arriving until the last measured one has ended, so that it has no quieter Slack than the others. */
export async function drive(row: Row, company: Company, install: Install, schedule: Schedule): Promise<Measured> {
  const host = new Host(install);
  const dice = new Dice(schedule.seed);
  const startMs = performance.now();
  const fromMs = startMs + schedule.warmUpMinutes * MINUTE_MS;
  const toMs = fromMs + schedule.minutes * MINUTE_MS;
  const isMeasured = (atMs: number): boolean => atMs >= fromMs && atMs < toMs;
  const requests: Promise<Served>[] = [];
  const neighbour: Promise<Step>[] = [];
  let ended = false;

  async function team(): Promise<void> {
    const arrivals = [
      ...arrivalsMs(dice, row.perMinute, startMs, fromMs),
      ...arrivalsMs(dice, row.perMinute, fromMs, toMs),
      ...arrivalsMs(dice, row.perMinute, toMs, toMs + COOL_DOWN_MS),
    ];
    for (const atMs of arrivals) {
      await sleep(Math.max(0, atMs - performance.now()));
      if (ended) return;
      const served = host.serve(pickRequest(company, dice));
      if (isMeasured(atMs)) requests.push(served);
    }
  }

  /** The reader does not wait for its answers. The searcher does, and then starts another search. */
  async function beside(): Promise<void> {
    const own = new Dice(schedule.seed + 1);
    const { key } = await host.openRun(company.neighbour, dmOf(company.neighbour));
    while (!ended) {
      const search = { tool: "slack_search", args: { query: own.pick(QUERIES) } };
      const step = host.read(key, row.beside === "search" ? search : pickNeighbourRead(company, own));
      if (isMeasured(performance.now())) neighbour.push(step);
      if (row.beside === "search") await step;
      await sleep(row.beside === "search" ? STEP_GAP_MS : GREEDY_GAP_MS);
    }
  }

  void team();
  if (row.beside) void beside();
  // The extra moment lets an arrival at the very end begin.
  await sleep(toMs - performance.now() + 100);
  const measured = { requests: await Promise.all(requests), neighbour: await Promise.all(neighbour) };
  ended = true;
  return { ...measured, calls: install.sandbox.calls.filter(({ atMs }) => isMeasured(atMs)) };
}

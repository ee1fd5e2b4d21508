import type { AuditFilter, AuditStep } from "../domain/controls.js";
import type { Browsing } from "./browsing.js";
import type { Cause } from "./rule-words.js";
import { causeOf, isDelay } from "./sentences.js";

/** The most audit entries that one page or export is made from. */
export const MAX_STEPS = 200_000;

/** How a request ended. Each has one, so the totals add up. */
export const ENDINGS = ["allowed", "private", "shared", "refused", "delayed"] as const;
export type Ending = (typeof ENDINGS)[number];

/** One question or turn: a run, with its entries in the audit trail. */
export interface Request {
  run: string;
  requester: string;
  atMs: number;
  /** Oldest first. */
  steps: [AuditStep, ...AuditStep[]];
  ending: Ending;
  /** The steps that kept something from the person or the channel, less delays that a later try made good. */
  stops: AuditStep[];
}

const ANSWER_RULES: Partial<Record<Ending, string>> = { shared: "shared-by-requester", private: "private-answer" };

/** The tools that read nothing, and only judge what was read before. */
const CHECKS = ["check_publication", "check_sources", "check_links", "finish_turn", "share_answer"];

export const isRead = ({ tool, outcome, source }: AuditStep): boolean =>
  outcome === "allowed" && source !== undefined && !CHECKS.includes(tool);

function stopsAmong(steps: AuditStep[]): AuditStep[] {
  const lastAllowed = new Map<string, number>();
  const keysOf = ({ tool, source }: AuditStep): string[] => [`${tool} ${source}`, `${tool} undefined`];
  for (const step of steps) {
    if (step.outcome === "allowed") for (const key of keysOf(step)) lastAllowed.set(key, step.atMs);
  }
  const isMadeGood = (step: AuditStep): boolean =>
    isDelay(step.rule) && (lastAllowed.get(`${step.tool} ${step.source}`) ?? 0) > step.atMs;
  return steps.filter((step) => step.outcome === "refused" && causeOf(step.rule) !== undefined && !isMadeGood(step));
}

export function requestOf(steps: [AuditStep, ...AuditStep[]]): Request {
  const [{ run, requester, atMs }] = steps;
  const stops = stopsAmong(steps);
  const answered = (["shared", "private"] as const).find((each) =>
    steps.some(({ rule }) => rule === ANSWER_RULES[each]),
  );
  const stopped = stops.every(({ rule }) => isDelay(rule)) ? "delayed" : "refused";
  return { run, requester, atMs, steps, stops, ending: answered ?? (stops.length > 0 ? stopped : "allowed") };
}

export interface RequestFilter extends Pick<AuditFilter, "requester" | "task" | "channel" | "sinceMs" | "untilMs"> {
  ending?: Ending;
  cause?: Cause;
  flag?: "unknownLinks" | "maskedSecrets";
}

/** Every count on every page is a count of the requests that pass this, so a total always matches its list. */
export function matches(
  { ending: ended, steps, stops }: Request,
  { ending, cause, flag, channel }: RequestFilter,
): boolean {
  const isThere = ({ source, destination }: AuditStep): boolean =>
    channel === undefined || source === channel || destination === channel;
  return (
    (ending === undefined || ended === ending) &&
    (flag === undefined || steps.some((step) => step[flag])) &&
    (cause === undefined ? steps.some(isThere) : stops.some((step) => causeOf(step.rule) === cause && isThere(step)))
  );
}

export interface Requests {
  /** Newest first. */
  requests: Request[];
  /** Set when the period holds more than `MAX_STEPS`: requests before this time are left out. */
  cutAtMs?: number;
}

export async function listRequests({ installation, workspace }: Browsing, filter: RequestFilter): Promise<Requests> {
  const { requester, task, channel, sinceMs, untilMs } = filter;
  const { store } = await installation.store();
  const steps = await store.auditOfRuns({ workspace, requester, task, channel, sinceMs, untilMs }, MAX_STEPS);
  const byRun = new Map<string, [AuditStep, ...AuditStep[]]>();
  for (const step of steps) {
    if (!byRun.get(step.run)?.push(step)) byRun.set(step.run, [step]);
  }
  const requests = [...byRun.values()].map(requestOf).filter((request) => matches(request, filter));
  return { requests: requests.reverse(), cutAtMs: steps.length < MAX_STEPS ? undefined : steps[0]?.atMs };
}

export interface Tally<Key> {
  key: Key;
  /** Newest first. */
  requests: [Request, ...Request[]];
}

/** The requests under each key that `keysOf` gives them, the commonest key first. */
export function tally<Key>(requests: Request[], keysOf: (request: Request) => (Key | undefined)[]): Tally<Key>[] {
  const found = new Map<Key, Tally<Key>>();
  for (const request of requests) {
    for (const key of new Set(keysOf(request))) {
      if (key !== undefined && !found.get(key)?.requests.push(request)) found.set(key, { key, requests: [request] });
    }
  }
  return [...found.values()].sort((a, b) => b.requests.length - a.requests.length);
}

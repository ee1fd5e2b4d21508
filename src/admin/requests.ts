import type { AuditFilter, AuditStep } from "../domain/controls.js";
import type { Browsing } from "./browsing.js";
import { type Group, groupBy } from "./group-by.js";
import type { Cause } from "./rule-words.js";
import { causeOf, isDelay } from "./sentences.js";

/** The most audit entries that one page or export is made from. */
export const MAX_STEPS = 200_000;

/** The ways in which a request can end. Every request has exactly one, so the totals add up. */
export const ENDINGS = ["allowed", "private", "shared", "refused", "delayed"] as const;
export type Ending = (typeof ENDINGS)[number];

/** One question or turn, with its entries in the audit trail. */
export interface Request {
  run: string;
  requester: string;
  atMs: number;
  /** Oldest first. */
  steps: Group<AuditStep>;
  ending: Ending;
  /** The steps that kept something from the person or from the channel. A delay does not count if a later try worked. */
  stops: AuditStep[];
  /** The refusals that came before a turn's model ran. They made the turn drop its history, or answer privately. */
  settling: AuditStep[];
}

/** A signed-in app uses one run for weeks, and never says where a question begins. A pause this long begins a new one. */
const PAUSE_MS = 180_000;

/** The tools that read nothing, and only judge what was read before. */
const CHECKS = ["check_publication", "check_sources", "check_links", "finish_turn", "share_answer"];

export const isCheck = ({ tool }: AuditStep): boolean => CHECKS.includes(tool);

export const isRead = (step: AuditStep): boolean =>
  step.outcome === "allowed" && step.source !== undefined && !isCheck(step);

export const isStop = ({ outcome, rule }: AuditStep): boolean => outcome === "refused" && causeOf(rule) !== undefined;

export function requestOf(steps: Group<AuditStep>): Request {
  const [{ run, requester, atMs }] = steps;
  const has = (rule: string): boolean => steps.some((step) => step.rule === rule);
  const begun = steps.findIndex(({ rule }) => rule === "history-kept" || rule === "history-empty");
  const settling = steps.slice(0, Math.max(begun, 0)).filter(isStop);
  const workedLater = (step: AuditStep): boolean =>
    isDelay(step.rule) &&
    steps.some(
      ({ tool, source, outcome, atMs: laterMs }) =>
        outcome === "allowed" &&
        tool === step.tool &&
        laterMs > step.atMs &&
        (isCheck(step) || source === (step.source ?? source)),
    );
  const later = steps
    .slice(begun + 1)
    .filter((step) => isStop(step) && step.tool !== "share_answer" && !workedLater(step));
  const isPrivate = has("private-answer");
  // A refusal at the end of a private turn only says why the channel did not get the answer.
  const refused = later.some(({ rule, tool }) => !isDelay(rule) && !(isPrivate && tool === "finish_turn"));
  const endings = { shared: has("shared-by-requester"), refused, private: isPrivate, delayed: later.length > 0 };
  const ending = (["shared", "refused", "private", "delayed"] as const).find((each) => endings[each]) ?? "allowed";
  // If the turn went on for another audience after the last settling refusal, that refusal made it private.
  const whyPrivate = settling.slice(-1).filter(({ destination }) => destination !== steps[begun]?.destination);
  return { run, requester, atMs, steps, ending, settling, stops: [...whyPrivate, ...later] };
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

export async function listRequests({ store, workspace }: Browsing, filter: RequestFilter): Promise<Requests> {
  const { requester, task, channel, sinceMs, untilMs } = filter;
  const steps = await (await store()).auditOfRuns({ workspace, requester, task, channel, sinceMs, untilMs }, MAX_STEPS);
  const latest = new Map<string, { atMs: number; first: AuditStep }>();
  const groups = groupBy(steps, (step) => {
    const earlier = latest.get(step.run);
    const first = earlier && (isCheck(step) || step.atMs - earlier.atMs < PAUSE_MS) ? earlier.first : step;
    latest.set(step.run, { atMs: step.atMs, first });
    return first;
  });
  const requests = groups.map(requestOf).filter((request) => matches(request, filter));
  return { requests: requests.reverse(), cutAtMs: steps.length < MAX_STEPS ? undefined : steps[0]?.atMs };
}

export interface Tally<Key> {
  key: Key;
  /** Newest first. */
  requests: Group<Request>;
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

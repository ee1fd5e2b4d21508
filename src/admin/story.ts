// Tells what happened in a request, as a manager would tell a colleague.
import type { AuditFilter, AuditStep, Author, StoredAuditEntry } from "../domain/controls.js";
import { DIRECTORY } from "../domain/facts.js";
import type { AuditEntry, Marker, Run } from "../domain/run.js";
import { recordedQuery } from "../policy/replay.js";
import type { Browsing } from "./browsing.js";
import { type Group, groupBy } from "./group-by.js";
import { type Names, namesOf } from "./names.js";
import { type Ending, isCheck, isRead, isStop, type Request, requestOf } from "./requests.js";
import { type Decided, fill, idsIn, isDelay, type Said, say, textOf } from "./sentences.js";
import { switchesIn } from "./switches.js";
import { type Given, Tracer } from "./trace.js";

const MAX_ENTRIES = 500;

/** What each tool was called to do, and what follows when it is refused. */
const READ = "it wasn't read";
const PART_UNREAD = "that part wasn't read";
const HELD_BACK = "the answer was held back";
const TOOLS = new Map<string, [doing: string, refused: string]>([
  ["resolve_references", ["Open the links", READ]],
  ["hook", ["Open the links", READ]],
  ["begin_turn", ["Take the question", READ]],
  ["check_sources", ["Check what the agent remembers", "the agent couldn't use what it remembered"]],
  ["check_publication", ["Check the answer", HELD_BACK]],
  ["finish_turn", ["Check the answer", HELD_BACK]],
  ["check_links", ["Check the answer's links", HELD_BACK]],
  ["share_answer", ["Share the answer", "the answer wasn't shared"]],
  ["slack_thread", ["Read a thread", READ]],
  ["slack_history", ["Read messages", READ]],
  ["slack_message", ["Read a message", READ]],
  ["slack_activity", ["Catch up", READ]],
  ["slack_search", ["Search", READ]],
  ["slack_file", ["Read a file", READ]],
  ["slack_channels", ["List channels", READ]],
  ["slack_channel_info", ["Read a channel's details", READ]],
  ["slack_user", ["Look up a person", READ]],
  ["slack_emoji", ["List emoji", READ]],
]);

function decidedBy(entry: AuditEntry | AuditStep): Decided {
  const { rule, requester: person, source: channel, destination: place } = entry;
  const access = "task" in entry ? recordedQuery(entry).facts.access : undefined;
  return { rule, person, channel, place, guests: access?.audience?.guestsOutside, archived: access?.source?.archived };
}

function resultOf({ rule, tool }: AuditStep): string {
  return isDelay(rule) ? "the agent was told to try again" : (TOOLS.get(tool)?.[1] ?? READ);
}

/** The stop that best explains the outcome. That is usually the last refusal, since an answer is held back after the reads. */
function mainStop({ stops, ending }: Request): AuditStep | undefined {
  const final = stops.filter(({ rule }) => !isDelay(rule));
  if (ending === "private") return final[0];
  // If several conversations stopped one answer, name a channel and not the DM in which the question was asked.
  return (
    final.findLast(({ atMs, source }) => atMs === final.at(-1)?.atMs && !source?.startsWith("D")) ??
    final.at(-1) ??
    stops.at(-1)
  );
}

const SHARED_ANYWAY = "{person} got the answer privately, and then chose to share it there";
const ANSWERS: Partial<Record<Ending, string>> = {
  private: "only {person} got the answer",
  shared: "only {person} got the answer, and then chose to share it there",
};

export interface Told extends Request, Said {
  /** The run itself, unless the store no longer has it. */
  opened?: Run;
  /** Where the person asked. */
  place: string;
  /** The conversations that were asked about, read or not. */
  channels: string[];
  /** The rule that the sentence gives as its main reason. */
  rule?: string;
  /** Something was refused, but the agent could go on with the rest. */
  isPartial: boolean;
  names: Names;
}

/** The steps that the request's sentence speaks of, `stop` first, each with what followed from it. */
function consequences({ ending, steps, stops, settling }: Request, stop: AuditStep | undefined): [AuditStep, string][] {
  const isPartial = stop && resultOf(stop) === READ && steps.some(isRead);
  const refused = stop && (isPartial ? PART_UNREAD : resultOf(stop));
  // A person may also share an answer for which something could not be read.
  const madePrivate = stop && (settling.includes(stop) || isCheck(stop));
  const result = ending === "shared" && !madePrivate ? `${refused}. ${SHARED_ANYWAY}` : (ANSWERS[ending] ?? refused);
  const forgot = settling.find((step) => !stops.includes(step));
  const unshared =
    ending === "private" ? steps.findLast((step) => step.tool === "share_answer" && isStop(step)) : undefined;
  const all: [AuditStep | undefined, string | undefined][] = [
    [stop, result],
    [unshared, unshared && resultOf(unshared)],
    [forgot, "the agent began without its memory of the conversation"],
  ];
  return all.flatMap(([step, said]) => (step && said ? [[step, said]] : []));
}

/** Each request as a sentence or two, with the remedy. `pick` chooses the stop to speak of. */
export async function tell(browsing: Browsing, requests: Request[], pick = mainStop): Promise<Told[]> {
  const store = await browsing.store();
  /** Fetches the step's whole audit entry, since only that holds facts such as which guest it was. */
  async function withFacts([step, result]: [AuditStep, string]) {
    const { run, rule, source, atMs } = step;
    const { entries } = await store.auditPage({ run, rules: [rule], channel: source, sinceMs: atMs, untilMs: atMs }, 1);
    return { decided: decidedBy(entries[0] ?? step), result };
  }
  const gathered = [];
  for (const request of requests) {
    const { run, steps, settling } = request;
    const opened = await store.findRun(run);
    const place = opened?.origin ?? steps[0].destination;
    const asked = steps.filter((step) => !isCheck(step) && !settling.includes(step));
    const sources = new Set(asked.flatMap(({ source }) => source || []));
    const channels = [...sources].filter((source) => source !== DIRECTORY && source !== place);
    const reasons = await Promise.all(consequences(request, pick(request)).map(withFacts));
    gathered.push({ request, opened, place, channels, reasons });
  }
  const ids = gathered.flatMap(({ request, place, channels }) => [request.requester, place, ...channels]);
  const inReasons = gathered.flatMap(({ reasons }) => reasons.flatMap(({ decided }) => idsIn(decided)));
  const names = await namesOf(browsing, [...ids, ...inReasons]);
  return gathered.map(({ request, reasons, ...rest }): Told => {
    const { place, channels, opened } = rest;
    const where = place === "direct" && opened?.host ? "through {app}" : "in {place}";
    const asked = fill(
      `{person} asked ${where}${channels.length > 0 ? " about {channels}" : ""}.`,
      { person: request.requester, place, channels, app: "app" },
      { get: (id) => (id === "app" ? opened?.host : names.get(id)) },
    );
    const said = reasons.map(({ decided, result }) => say(decided, names, result));
    const [main] = reasons;
    const isAnswered = main !== undefined && main.result === ANSWERS[request.ending];
    return {
      ...request,
      ...rest,
      sentence: [...asked, ...said.flatMap(({ sentence }) => [" ", ...sentence])],
      remedy: isAnswered || request.ending === "allowed" ? undefined : said[0]?.remedy,
      rule: main?.decided.rule,
      isPartial: request.ending === "refused" && main?.result === PART_UNREAD,
      names,
    };
  });
}

/** One call of a tool. An answer with several conversations behind it is one call, stopped by any of them. */
export interface ToolCall {
  doing: string;
  ending: Ending;
  entries: Group<StoredAuditEntry>;
  reasons: (Said & { rule: string })[];
  /** What was read, as links into Slack. */
  given: Given[];
}

function callOf(
  entries: ToolCall["entries"],
  told: Told,
  names: Names,
  traced: Map<string | undefined, Given>,
): ToolCall {
  const [{ tool }] = entries;
  const stops = entries.filter(isStop);
  const shown = stops.length > 0 ? entries.filter((entry) => stops.includes(entry) || entry.receipt) : entries;
  const said = shown.map((entry) => ({ rule: entry.rule, ...say(decidedBy(entry), names) }));
  const isSettling = told.settling.includes(entries[0]);
  const madePrivate = isSettling
    ? stops.some((stop) => told.stops.includes(stop))
    : entries.some(({ rule }) => rule === "private-answer");
  const stopped = stops.every(({ rule }) => isDelay(rule)) ? "delayed" : "refused";
  const settles = madePrivate ? "Decide who may get the answer" : "Check what the agent remembers";
  return {
    doing: isSettling ? settles : (TOOLS.get(tool)?.[0] ?? tool),
    ending: madePrivate ? "private" : stops.length > 0 ? stopped : "allowed",
    entries,
    reasons: [...new Map(said.map((reason) => [textOf(reason.sentence), reason])).values()],
    given: entries.flatMap(({ receipt }) => traced.get(receipt) ?? []),
  };
}

export interface Story {
  told: Told;
  task: string;
  /** Oldest first. Of a very long request, the newest. */
  calls: ToolCall[];
  hasEarlier: boolean;
  /** What the task has seen, in this request and its others. That decides where its answers may go. */
  markers: Marker[];
  /** The manager's switches against the task and the run. */
  stopped: { task?: Author; run?: Author };
  names: Names;
}

/** All that the store knows of one request. */
export async function storyOf(
  browsing: Browsing,
  which: Pick<AuditFilter, "sinceMs" | "untilMs"> & { run: string },
): Promise<Story | undefined> {
  const { workspace = "" } = browsing;
  const store = await browsing.store();
  const { run } = which;
  const page = await store.auditPage({ ...which, workspace, task: (await store.findRun(run))?.task }, MAX_ENTRIES);
  const entries = page.entries.reverse();
  const [first, ...rest] = entries;
  if (!first) return undefined;
  const { task } = first;
  const [markers, switches, traced, [told]] = await Promise.all([
    store.markers({ workspace, task }),
    switchesIn(store, workspace),
    new Tracer(browsing).trace(entries),
    tell(browsing, [requestOf([first, ...rest])]),
  ]);
  if (!told) return undefined;
  const names = await namesOf(browsing, [
    ...entries.flatMap((entry) => idsIn(decidedBy(entry))),
    ...markers.map(({ source }) => source),
    ...(told.opened?.destinations ?? []),
  ]);
  // All the entries of one call carry the time at which it began.
  const calls = groupBy(entries, (entry) => `${entry.tool} ${entry.atMs} ${told.settling.includes(entry)}`);
  const against = (kind: "task" | "run", id: string): Author | undefined =>
    switches.find((set) => set.kind === kind && set.target === id);
  return {
    told,
    task,
    calls: calls.map((call) => callOf(call, told, names, traced)),
    hasEarlier: page.next !== undefined,
    markers,
    stopped: { task: against("task", task), run: against("run", run) },
    names,
  };
}

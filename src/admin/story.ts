// Tells what happened in a request, as a manager would tell a colleague.
import type { AuditStep, Author, StoredAuditEntry } from "../domain/controls.js";
import { DIRECTORY } from "../domain/facts.js";
import type { AuditEntry, Marker, Run } from "../domain/run.js";
import { recordedQuery } from "../policy/replay.js";
import type { Browsing } from "./browsing.js";
import { type Names, namesOf } from "./names.js";
import { type Ending, isRead, type Request, requestOf } from "./requests.js";
import { causeOf, type Decided, fill, idsIn, isDelay, type Said, say } from "./sentences.js";
import { type Given, Tracer } from "./trace.js";

const MAX_ENTRIES = 500;

/** What each tool was called to do, and what follows when it is refused. */
const READ = "it wasn't read";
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
  return { rule, person, channel, place, guests: undefined, archived: access?.source?.archived };
}

function resultOf({ outcome, rule, tool }: AuditEntry | AuditStep): string | undefined {
  if (outcome === "allowed" || causeOf(rule) === undefined) return undefined;
  return isDelay(rule) ? "the agent was told to try again" : (TOOLS.get(tool)?.[1] ?? READ);
}

/** The stop that says most: the last final one, since a held-back answer comes after the reads. */
const mainStop = ({ stops }: Request): AuditStep | undefined =>
  stops.findLast(({ rule }) => !isDelay(rule)) ?? stops.at(-1);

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
  /** The rule behind the sentence's "so". */
  rule?: string;
  /** Something was refused, but the agent could go on with the rest. */
  isPartial: boolean;
  names: Names;
}

/** Each request as one sentence with its remedy. `pick` chooses the stop to speak of. */
export async function tell(browsing: Browsing, requests: Request[], pick = mainStop): Promise<Told[]> {
  const { store } = await browsing.installation.store();
  const gathered = [];
  for (const request of requests) {
    const { run, steps } = request;
    const opened = await store.findRun(run);
    const stop = pick(request);
    const place = opened?.origin ?? steps[0].destination;
    const about = steps.flatMap(({ source }) => (source && source !== DIRECTORY && source !== place ? source : []));
    // Only the whole entry holds the facts, such as which guest it was.
    const alike = stop && { run, rules: [stop.rule], channel: stop.source, sinceMs: stop.atMs, untilMs: stop.atMs };
    const [entry = stop] = alike ? (await store.auditPage(alike, 1)).entries : [];
    gathered.push({ request, opened, place, channels: [...new Set(about)], entry });
  }
  const names = await namesOf(
    browsing,
    gathered.flatMap(({ request, place, channels, entry }) => [
      request.requester,
      place,
      ...channels,
      ...(entry ? idsIn(decidedBy(entry)) : []),
    ]),
  );
  return gathered.map(({ request, entry, ...rest }): Told => {
    const { requester: person, ending, steps } = request;
    const { place, channels } = rest;
    const asked = `{person} asked in {place}${channels.length > 0 ? " about {channels}" : ""}.`;
    const answer = ANSWERS[ending];
    const isPartial = ending === "refused" && entry !== undefined && resultOf(entry) === READ && steps.some(isRead);
    const result = answer ?? (isPartial ? "that part wasn't read" : entry && resultOf(entry));
    const why = entry
      ? say(decidedBy(entry), names, result)
      : answer
        ? { sentence: fill(`${answer}.`, { person }, names) }
        : undefined;
    const sentence = [...fill(asked, { person, place, channels }, names), ...(why ? [" ", ...why.sentence] : [])];
    const remedy = why && "remedy" in why && !answer ? why.remedy : undefined;
    return { ...request, ...rest, sentence, remedy, rule: entry?.rule, isPartial, names };
  });
}

/** One call of a tool. An answer with several conversations behind it is one step, stopped by any of them. */
export interface Step {
  doing: string;
  ending: "allowed" | "refused" | "delayed";
  entries: [StoredAuditEntry, ...StoredAuditEntry[]];
  reasons: (Said & { rule: string })[];
  /** What was read, as links into Slack. */
  given: Given[];
}

function stepOf(entries: Step["entries"], names: Names, traced: Map<string | undefined, Given>): Step {
  const [{ tool }] = entries;
  const stops = entries.filter((entry) => resultOf(entry) !== undefined);
  const shown = stops.length > 0 ? entries.filter((entry) => stops.includes(entry) || entry.receipt) : entries;
  const distinct = new Map(shown.map((entry) => [`${entry.rule} ${entry.source}`, entry]));
  const stopped = stops.every(({ rule }) => isDelay(rule)) ? "delayed" : "refused";
  return {
    doing: TOOLS.get(tool)?.[0] ?? tool,
    ending: stops.length > 0 ? stopped : "allowed",
    entries,
    reasons: [...distinct.values()].map((entry) => ({ rule: entry.rule, ...say(decidedBy(entry), names) })),
    given: entries.flatMap(({ receipt }) => traced.get(receipt) ?? []),
  };
}

export interface Story {
  told: Told;
  task: string;
  /** Oldest first. Of a very long request, the newest. */
  steps: Step[];
  hasEarlier: boolean;
  /** What the task has seen, in this request and its others. That decides where its answers may go. */
  markers: Marker[];
  /** The manager's switches against the task and the run. */
  stopped: { task?: Author; run?: Author };
  names: Names;
}

/** All that the store knows of one request. */
export async function storyOf(browsing: Browsing, run: string): Promise<Story | undefined> {
  const { installation, workspace = "" } = browsing;
  const { store } = await installation.store();
  const page = await store.auditPage({ workspace, task: (await store.findRun(run))?.task, run }, MAX_ENTRIES);
  const entries = page.entries.reverse();
  const [first, ...rest] = entries;
  if (!first) return undefined;
  const { task } = first;
  const [markers, switches, traced, [told]] = await Promise.all([
    store.markers({ workspace, task }),
    store.switches(),
    new Tracer(installation).trace(entries),
    tell(browsing, [requestOf([first, ...rest])]),
  ]);
  const names = await namesOf(browsing, [
    ...entries.flatMap((entry) => idsIn(decidedBy(entry))),
    ...markers.map(({ source }) => source),
    ...(told?.opened?.destinations ?? []),
  ]);
  // A call stamps all of its entries with the time at which it began.
  const calls = new Map<string, Step["entries"]>();
  for (const entry of entries) {
    const key = `${entry.tool} ${entry.atMs}`;
    if (!calls.get(key)?.push(entry)) calls.set(key, [entry]);
  }
  const against = (kind: "task" | "run", id: string): Author | undefined =>
    switches.find((set) => set.kind === kind && set.target === id && (set.workspace ?? workspace) === workspace);
  return (
    told && {
      told,
      task,
      steps: [...calls.values()].map((call) => stepOf(call, names, traced)),
      hasEarlier: page.next !== undefined,
      markers,
      stopped: { task: against("task", task), run: against("run", run) },
      names,
    }
  );
}

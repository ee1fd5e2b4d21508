import { figure, table } from "../measure.js";
import type { Measured } from "./drive.js";
import type { Served, Step } from "./host.js";
import type { Row } from "./rows.js";

export interface Outcome extends Measured {
  label: string;
  row: Row;
  minutes: number;
}

const stepsOf = ({ link, reads, publication }: Served): Step[] => [link, ...reads, publication];
const worked = ({ outcome }: Step): boolean => outcome === "worked";
const isPrivate = ({ publication }: Served): boolean => publication.reply.data?.deliver === "requester";
const isAnswered = (request: Served): boolean =>
  worked(request.link) && worked(request.publication) && !isPrivate(request);
const wasToldNo = (request: Served): boolean => stepsOf(request).some(({ outcome }) => outcome === "no");
const percent = (part: number, whole: number): string => (whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : "");

function countsOf({ requests }: Outcome) {
  return {
    answered: requests.filter(isAnswered).length,
    privately: requests.filter(isPrivate).length,
    everyStep: requests.filter((request) => stepsOf(request).every(worked)).length,
    toldLater: requests.filter((request) => !isAnswered(request) && !isPrivate(request) && !wasToldNo(request)).length,
    toldNo: requests.filter(wasToldNo).length,
  };
}

export function meetsTarget(outcome: Outcome): boolean {
  const { row, requests, neighbour, minutes } = outcome;
  const { target } = row;
  const counts = countsOf(outcome);
  const reached =
    target.measure === "answeredPerMinute"
      ? counts.answered / minutes >= target.least
      : (100 * counts[target.measure]) / requests.length >= target.percent;
  return reached && counts.toldNo === 0 && (!row.beside || neighbour.some(worked));
}

function targetText({ target }: Row): string {
  if (target.measure === "answeredPerMinute") return `${target.least} a minute`;
  return `${target.percent}% ${target.measure === "answered" ? "answered" : "every step"}`;
}

function resultRow(outcome: Outcome): string[] {
  const { label, row, requests, neighbour, minutes } = outcome;
  const { answered, privately, everyStep, toldLater, toldNo } = countsOf(outcome);
  const reads = requests.flatMap((request) => request.reads);
  return [
    label,
    String(requests.length),
    percent(answered, requests.length),
    figure(answered / minutes),
    percent(everyStep, requests.length),
    percent(reads.filter(worked).length, reads.length),
    String(privately),
    String(toldLater),
    String(toldNo),
    row.beside ? `${neighbour.filter(worked).length} of ${neighbour.length}` : "",
    `${targetText(row)}: ${meetsTarget(outcome) ? "met" : "**missed**"}`,
  ];
}

function spread(steps: Step[]): string {
  const sorted = steps.map(({ tookMs }) => tookMs / 1000).sort((a, b) => a - b);
  return [0.5, 0.95, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1) ?? "-").join(" / ");
}

function waitRow({ label, requests }: Outcome): string[] {
  const quoted = requests.map(({ link }) => link).filter(worked);
  // A name that was not looked up leaves the person's id in the block.
  const named = quoted.filter(({ reply }) => !/\bU1\d{8}\b/.test(reply.text ?? ""));
  return [
    label,
    spread(requests.map(({ link }) => link)),
    spread(requests.flatMap(({ reads }) => reads)),
    spread(requests.map(({ publication }) => publication)),
    percent(named.length, quoted.length),
  ];
}

function callTable(outcomes: Outcome[]): string {
  const methods = [...new Set(outcomes.flatMap(({ calls }) => calls.map(({ method }) => method)))].sort();
  const rows = outcomes.map(({ label, calls, minutes, requests }) => [
    label,
    figure(calls.length / requests.length),
    ...methods.map((method) => {
      const sent = calls.filter((call) => call.method === method);
      const limited = sent.filter(({ retryAfterSeconds }) => retryAfterSeconds !== undefined).length;
      const passed = ((sent.length - limited) / minutes).toFixed(1);
      return limited > 0 ? `${passed} + ${(limited / minutes).toFixed(1)}` : passed;
    }),
  ]);
  return table(["Row", "Calls a request", ...methods.map((method) => method.replace(/^conversations/, "c"))], rows);
}

function refusals({ label, requests, neighbour }: Outcome): string[] {
  const counts = new Map<string, number>();
  for (const { outcome, tool, cause } of [...requests.flatMap(stepsOf), ...neighbour]) {
    if (outcome === "no") counts.set(`${tool}: ${cause}`, (counts.get(`${tool}: ${cause}`) ?? 0) + 1);
  }
  const causes = [...counts].map(([cause, count]) => `${count} × ${cause}`);
  return causes.length > 0 ? [`Told no in "${label}": ${causes.join("; ")}`] : [];
}

export function report(outcomes: Outcome[]): string[] {
  const head = ["Row", "Requests", "Answered", "A minute", "Every step", "Reads", "Private", "Told later", "Told no"];
  return [
    "Answered: the link was quoted, and the answer went to the origin. Private: it went to the requester alone.",
    "Told later: not answered, and given `retry_after`.",
    "Told no: some step failed without `retry_after`, which misses any target. Beside: the other agent's calls that worked.",
    "",
    table([...head, "Beside", "Target"], outcomes.map(resultRow)),
    ...outcomes.flatMap(refusals),
    "",
    "Seconds for a step: median / 95th percentile / longest.",
    "",
    table(["Row", "Link", "Read", "Publication", "Links with every name"], outcomes.map(waitRow)),
    "",
    "Slack calls a minute: those that passed + those that got a 429. `c` is `conversations`.",
    "",
    callTable(outcomes),
  ];
}

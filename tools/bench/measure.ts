export const SLACK_LATENCY_MS = 80;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The median milliseconds of each task. They take turns, and the first place rotates, so that noise hits all alike. */
export async function interleaved(
  tasks: (() => Promise<unknown>)[],
  { warmUps, samples }: { warmUps: number; samples: number },
): Promise<number[]> {
  const entries = tasks.map((task) => ({ task, timesMs: [] as number[] }));
  for (let round = 0; round < warmUps + samples; round++) {
    const first = round % entries.length;
    for (const { task, timesMs } of [...entries.slice(first), ...entries.slice(0, first)]) {
      const startedAtMs = performance.now();
      await task();
      if (round >= warmUps) timesMs.push(performance.now() - startedAtMs);
    }
  }
  return entries.map(({ timesMs }) => median(timesMs));
}

export function figure(value: number | undefined, unit = ""): string {
  const digits = value === undefined || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return `${value?.toLocaleString("en", { maximumFractionDigits: digits })} ${unit}`.trim();
}

export const ratio = (ours: number, theirs: number): string => (ours / theirs).toFixed(ours < theirs ? 3 : 2);

export function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string =>
    `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

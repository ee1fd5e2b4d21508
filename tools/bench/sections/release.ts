import { figure, interleaved, median, ratio, table } from "../measure.js";
import { MAIN, readgate } from "../readgate.js";
import { checkHolds, staged } from "../stage.js";
import { addThread, company, PRIVATE, PUBLIC } from "../workspace.js";

const ROUNDS = { warmUps: 300, samples: 700 };
const STARTS = 31;

const row = (name: string, [ours = Number.NaN, theirs = Number.NaN]: number[], unit: string): string[] => [
  name,
  figure(ours, unit),
  figure(theirs, unit),
  ratio(ours, theirs),
];

/** This build beside the one that `BENCH_RELEASE` names, taking turns on one instant Slack. */
export async function release(): Promise<string> {
  const other = process.env.BENCH_RELEASE;
  if (!other) return "Set BENCH_RELEASE to another build's dist/cli/main.js to compare the two.";
  const workspace = company();
  const threads = { public: addThread(workspace, PUBLIC), private: addThread(workspace, PRIVATE) };

  return staged(workspace, 0, async (stage) => {
    const start = (main: string) => readgate(stage, {}, undefined, main);
    const rows: string[][] = [];
    for (const [kind, thread] of Object.entries(threads)) {
      const servers = await Promise.all([MAIN, other].map(start));
      for (const server of servers) checkHolds(await server.thread(thread), thread.texts);
      const reads = servers.map((server) => () => server.thread(thread));
      await interleaved(reads, { warmUps: ROUNDS.warmUps, samples: 0 });
      const beforeMs = servers.map((server) => server.cpuMs());
      rows.push(row(`A ${kind} thread, time`, await interleaved(reads, { ...ROUNDS, warmUps: 0 }), "ms"));
      const cpuMs = servers.map((server, n) => (server.cpuMs() - (beforeMs[n] ?? 0)) / ROUNDS.samples);
      rows.push(row(`A ${kind} thread, the server's processor time`, cpuMs, "ms"));
      const megabytes = servers.map((server) => server.peakMegabytes());
      rows.push(row(`A ${kind} thread, peak memory after these reads`, megabytes, "MB"));
      await Promise.all(servers.map(({ client }) => client.close()));
    }

    const builds = [MAIN, other].map((main) => ({ main, timesMs: [] as number[], megabytes: [] as number[] }));
    for (let round = 0; round < STARTS; round++) {
      for (const { main, timesMs, megabytes } of builds) {
        const startedAtMs = performance.now();
        const server = await start(main);
        await server.thread(threads.public);
        timesMs.push(performance.now() - startedAtMs);
        megabytes.push(server.peakMegabytes());
        await server.client.close();
      }
    }
    const medians = (what: "timesMs" | "megabytes"): number[] => builds.map((build) => median(build[what]));
    rows.push(
      row("Start to first read", medians("timesMs"), "ms"),
      row("Peak memory then", medians("megabytes"), "MB"),
    );
    return table(["Figure", "This build", "The other", "Ratio"], rows);
  });
}

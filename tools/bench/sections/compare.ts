import { join } from "node:path";
import { figure, interleaved, median, ratio, SLACK_LATENCY_MS, table } from "../measure.js";
import { goPeer, referencePeer, type StartPeer } from "../peers.js";
import { readgate } from "../readgate.js";
import { checkHolds, type Stage, staged, type ThreadReader } from "../stage.js";
import { addThread, company, PRIVATE, PUBLIC, type Thread } from "../workspace.js";

export const HEAD = ["Figure", "readgate", "slack-mcp-server", "server-slack", "Ratio"];
const STARTS = 5;

/** In the order of the table's columns. */
const contenders = (stage: Stage): StartPeer[] => [
  (home = stage.folder()) => readgate(stage, { READGATE_STORE: join(home, "readgate.db") }),
  goPeer(stage),
  referencePeer(stage),
];

export const startAll = (stage: Stage): Promise<ThreadReader[]> =>
  Promise.all(contenders(stage).map((start) => start()));

export function row(name: string, values: number[], unit = ""): string[] {
  const [ours = Number.NaN, theirs = Number.NaN] = values;
  return [name, ...values.map((value) => figure(value, unit)), ratio(ours, theirs)];
}

async function readWhole(server: ThreadReader, thread: Thread): Promise<string> {
  const answer = await server.thread(thread);
  checkHolds(answer, thread.texts);
  return answer;
}

function threadRows(latencyMs: number, rounds: { warmUps: number; samples: number }) {
  const workspace = company();
  const threads = { public: addThread(workspace, PUBLIC), private: addThread(workspace, PRIVATE) };
  return staged(workspace, latencyMs, async (stage) => {
    const servers = await startAll(stage);
    const reads = Object.values(threads).flatMap((thread) => servers.map((server) => ({ server, thread })));
    for (const { server, thread } of reads) await readWhole(server, thread);
    const timesMs = await interleaved(
      reads.map(
        ({ server, thread }) =>
          () =>
            server.thread(thread),
      ),
      rounds,
    );
    const slack = latencyMs > 0 ? `${latencyMs} ms to Slack` : "instant Slack";
    return Object.keys(threads).map((kind) => row(`${slack}, ${kind}`, timesMs.splice(0, servers.length), "ms"));
  });
}

export const thread = async (): Promise<string> =>
  table(HEAD, [
    ...(await threadRows(SLACK_LATENCY_MS, { warmUps: 10, samples: 40 })),
    ...(await threadRows(0, { warmUps: 200, samples: 500 })),
  ]);

export function start(): Promise<string> {
  const workspace = company(50_000);
  const thread = addThread(workspace, PUBLIC);

  async function firstRead(startServer: StartPeer, home: string): Promise<{ ms: number; megabytes: number }> {
    const startedAtMs = performance.now();
    const server = await startServer(home);
    const answer = await server.thread(thread);
    const sample = { ms: performance.now() - startedAtMs, megabytes: server.peakMegabytes() };
    checkHolds(answer, thread.texts);
    await server.client.close();
    return sample;
  }

  return staged(workspace, SLACK_LATENCY_MS, async (stage) => {
    type Samples = Awaited<ReturnType<typeof firstRead>>[];
    const all = contenders(stage).map((startServer) => ({ startServer, first: [] as Samples, second: [] as Samples }));
    for (let round = 0; round < STARTS; round++) {
      for (const { startServer, first, second } of all) {
        const home = stage.folder();
        first.push(await firstRead(startServer, home));
        second.push(await firstRead(startServer, home));
      }
    }
    const medians = (which: "first" | "second", what: "ms" | "megabytes"): number[] =>
      all.map((contender) => median(contender[which].map((sample) => sample[what])));
    return table(HEAD, [
      row("Start to first read", medians("first", "ms"), "ms"),
      row("Peak memory", medians("first", "megabytes"), "MB"),
      row("Second start, with what the first saved", medians("second", "ms"), "ms"),
      row("Peak memory then", medians("second", "megabytes"), "MB"),
    ]);
  });
}

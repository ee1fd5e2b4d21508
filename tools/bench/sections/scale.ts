import type { Workspace } from "../../../src/sandbox/index.js";
import { figure, interleaved, ratio, table } from "../measure.js";
import { readgate } from "../readgate.js";
import { checkHolds, staged } from "../stage.js";
import { addThread, chat, company, PUBLIC, REQUESTER } from "../workspace.js";

const NEEDLE = "The oldest message mentions a zeppelin";

interface Case {
  name: string;
  tool: string;
  usual: number;
  unit: string;
  /** Adds content of this size to an empty channel. Gives the tool's arguments, and what its answer must hold. */
  add(workspace: Workspace, channel: string, size: number): { args: object; holds: string[] };
}

const CASES: Case[] = [
  {
    name: "Thread",
    tool: "slack_thread",
    usual: 50,
    unit: "messages",
    add(workspace, channel, size) {
      const { ts, texts } = addThread(workspace, channel, size);
      return { args: { channel, ts }, holds: texts.slice(-49) };
    },
  },
  {
    name: "Search",
    tool: "slack_search",
    usual: 90,
    unit: "messages",
    add(workspace, channel, size) {
      workspace.addMessage(channel, { user: REQUESTER, text: NEEDLE });
      for (const { seed } of chat(size - 1)) workspace.addMessage(channel, seed);
      return { args: { channels: [channel], query: "zeppelin", oldest: "2020-01-01" }, holds: [NEEDLE] };
    },
  },
  {
    name: "Text file",
    tool: "slack_file",
    usual: 25,
    unit: "KB",
    add(workspace, channel, size) {
      const lines = chat(size * 40).map(({ said }) => said);
      const file = workspace.addFile({ name: "notes.txt", content: lines.join("\n").slice(0, size * 1000) });
      const ts = workspace.addMessage(channel, { user: REQUESTER, files: [file] });
      return { args: { channel, ts, file }, holds: lines.slice(0, 50) };
    },
  },
];

function measure({ name, tool, usual, unit, add }: Case): Promise<string[][]> {
  const workspace = company();
  const members = [...workspace.conversation(PUBLIC).members];
  const sizes = [usual, usual * 10];
  const reads = sizes.map((size) => add(workspace, workspace.addChannel({ id: `C0SIZE${size}`, members }), size));
  return staged(workspace, 0, async (stage) => {
    const sides = await Promise.all(reads.map(async (read) => ({ ...read, server: await readgate(stage) })));
    for (const { server, args, holds } of sides) checkHolds((await server.call(tool, args)).text, holds);
    const tasks = sides.map(({ server, args }) => server.call.bind(server, tool, args));
    const timesMs = await interleaved(tasks, { warmUps: 30, samples: 100 });
    const megabytes = sides.map(({ server }) => server.peakMegabytes());
    const row = (what: string, [small = 0, large = 0]: number[], shownIn: string): string[] => [
      `${name}, ${sizes.join(" and ")} ${unit}: ${what}`,
      figure(small, shownIn),
      figure(large, shownIn),
      ratio(large, small),
    ];
    return [row("time", timesMs, "ms"), row("peak memory", megabytes, "MB")];
  });
}

export async function scale(): Promise<string> {
  const rows: string[][] = [];
  for (const each of CASES) rows.push(...(await measure(each)));
  return table(["Read", "Usual", "Ten times", "Ratio"], rows);
}

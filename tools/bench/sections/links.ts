import { figure, interleaved, SLACK_LATENCY_MS, table } from "../measure.js";
import { HOST, openRun, readgateHost } from "../readgate.js";
import { checkHolds, staged } from "../stage.js";
import { addThread, company, PRIVATE, PUBLIC } from "../workspace.js";

export function links(): Promise<string> {
  const workspace = company();
  const threads = [PUBLIC, PRIVATE, PUBLIC].map((channel) => addThread(workspace, channel));
  return staged(workspace, SLACK_LATENCY_MS, async (stage) => {
    const host = await readgateHost(stage);
    const { run } = await openRun(host);
    const { calls } = stage.sandbox;
    const rows: string[][] = [];
    for (const linked of [threads.slice(0, 1), threads]) {
      const text = `Compare ${linked.map(({ link }) => link).join(" and ")}`;
      const resolve = () => host.call("resolve_references", { run, text }, HOST);
      const [ms] = await interleaved([resolve], { warmUps: 10, samples: 20 });

      calls.length = 0;
      const blocks = (await resolve()).text.split(/^(?=Referenced thread)/m);
      for (const [index, { texts }] of linked.entries()) checkHolds(blocks[index] ?? "", texts);
      // A call that waited for an answer arrives most of a round trip after the one before it.
      const waves = calls.filter(({ atMs }, index) => atMs - (calls[index - 1]?.atMs ?? 0) > SLACK_LATENCY_MS / 2);
      rows.push([linked.length, calls.length, waves.length].map(String).concat(figure(ms, "ms")));
    }
    return table(["Links", "Slack calls", "Round trips", "Time"], rows);
  });
}

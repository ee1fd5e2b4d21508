// A process of its own on a store: `worker.ts JOB LOCATION`. It says "ready", and starts on the parent's word.
import { once } from "node:events";
import { openStore } from "../../src/store/index.js";

const [job = "", location = ""] = process.argv.slice(2);
const task = { workspace: "T1", task: "task" };
const marking = (source: string, urlHashes: string[] = []) => ({
  markers: [{ source, seenAs: "origin" as const }],
  receipts: [],
  grants: [],
  urlHashes,
  audit: [],
});

const jobs: Record<string, (store: Awaited<ReturnType<typeof openStore>>) => Promise<unknown>> = {
  async quota(store) {
    const take = () => store.takeQuota({ bucket: "b", wanted: 3, perMinute: 200, nowMs: 1_800_000_000_000 });
    const grants = await Promise.all(Array.from({ length: 40 }, take));
    return grants.reduce((sum, { granted }) => sum + granted, 0);
  },
  async die(store) {
    await store.record(task, marking("C1"));
    process.kill(process.pid, "SIGKILL");
  },
  async overflow(store) {
    const outcome = (write: Promise<unknown>) => write.then(() => "written", String);
    // One fails at its commit, the other, larger than SQLite's cache, in the middle of a statement.
    const hashes = (length: number) => Array.from({ length }, (_, index) => `${index}`.padStart(64));
    return [
      await outcome(store.record(task, marking("C1", hashes(15_000)))),
      await outcome(store.record(task, marking("C2", hashes(100_000)))),
      await outcome(store.record(task, marking("C3"))),
    ];
  },
};

// Loaded before the start, so that the processes reach the database together.
await import(location.startsWith("postgres") ? "pg" : "libsql");
process.send?.("ready");
await once(process, "message");
const store = await openStore(location);
const result = await jobs[job]?.(store);
await store.close();
process.send?.(result, () => process.disconnect());

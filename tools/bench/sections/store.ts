import { statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { figure, interleaved, ratio, table } from "../measure.js";
import { HOST, openRun, readgateHost } from "../readgate.js";
import { type Server, staged } from "../stage.js";
import { addThread, company, PRIVATE } from "../workspace.js";

const TASKS = 100_000;
const AUDIT_ROWS = 1_000_000;
const ROUNDS = { warmUps: 200, samples: 500 };

/** The columns that a copy does not share with its original. Task `i` is scattered through the indexes, as a UUID is. */
const TASK = `printf('%08x-0000-4000-8000-%012d', (i % ${TASKS}) * 2654435761 % 4294967296, i % ${TASKS})`;
const FRESH: Record<string, string> = {
  seq: "NULL",
  task: TASK,
  id: "substr(id, 1, instr(id, '_')) || lower(hex(randomblob(12)))",
  key_hash: "lower(hex(randomblob(32)))",
};

/** Multiplies the rows that one real task left. */
function fill(file: string): void {
  const db = new Database(file);
  const copies = {
    runs: TASKS,
    tasks: TASKS,
    markers: TASKS,
    receipts: TASKS,
    grants: TASKS,
    urls: TASKS,
    audit: AUDIT_ROWS,
  };
  db.exec("PRAGMA cache_size = -200000");
  for (const [name, count] of Object.entries(copies)) {
    const columns = db.prepare(`SELECT * FROM ${name}`).columns();
    const values = columns.map((column) => FRESH[column.name] ?? column.name);
    const { changes } = db
      .prepare(
        `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
        INSERT INTO ${name} SELECT ${values} FROM (SELECT * FROM ${name} LIMIT 1), n`,
      )
      .run();
    if (changes !== count) throw new Error(`${name} got ${changes} rows, not ${count}.`);
  }
  db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  db.close();
}

export function store(): Promise<string> {
  const workspace = company();
  const { channel, ts } = addThread(workspace, PRIVATE);
  const short = addThread(workspace, PRIVATE, 10);
  return staged(workspace, 0, async (stage) => {
    const file = join(stage.folder(), "full.db");
    const seed = await readgateHost(stage, { READGATE_STORE: file });
    await seed.call("resolve_references", { run: (await openRun(seed)).run, text: short.link }, HOST);
    await seed.client.close();
    fill(file);

    /** Each read is the first of its task, so it writes a new marker. */
    async function reader(host: Server): Promise<() => Promise<unknown>> {
      const keys: unknown[] = [];
      while (keys.length < ROUNDS.warmUps + ROUNDS.samples) keys.push((await openRun(host)).key);
      return () => host.call("slack_thread", { channel, ts }, { "readgate/run": keys.pop() });
    }
    const hosts = [await readgateHost(stage), await readgateHost(stage, { READGATE_STORE: file })];
    const [emptyMs = 0, fullMs = 0] = await interleaved(await Promise.all(hosts.map(reader)), ROUNDS);
    const size = figure(statSync(file).size / 1e6, "MB");
    return table(
      ["Empty store", `${figure(AUDIT_ROWS)} audit rows, ${figure(TASKS)} tasks (${size})`, "Ratio"],
      [[figure(emptyMs, "ms"), figure(fullMs, "ms"), ratio(fullMs, emptyMs)]],
    );
  });
}

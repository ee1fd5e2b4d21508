import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** Put a database behind this to run several processes. */
export interface Store<Value> {
  get(key: string): Promise<Value | undefined>;
  set(key: string, value: Value): Promise<void>;
  delete(key: string): Promise<void>;
}

const SWEEP_EVERY_MS = 600_000;

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** One JSON file for each key, removed `keepMs` after its last change. The files hold Slack's text, so only their owner can read them. */
export async function openStore<Value>(folder: string, keepMs: number): Promise<Store<Value>> {
  const pathOf = (key: string): string => join(folder, `${createHash("sha256").update(key).digest("hex")}.json`);

  async function sweep(): Promise<void> {
    for (const name of await readdir(folder)) {
      const file = await stat(join(folder, name)).catch(unlessMissing);
      if (file && file.mtimeMs < Date.now() - keepMs) await rm(join(folder, name), { force: true });
    }
  }

  await mkdir(folder, { recursive: true, mode: 0o700 });
  await sweep();
  setInterval(() => sweep().catch(process.emitWarning), SWEEP_EVERY_MS).unref();
  return {
    get: (key) => readFile(pathOf(key), "utf8").then(JSON.parse, unlessMissing),
    async set(key, value) {
      // The file is replaced in one step, so that a crash leaves the old value or the new one.
      const draft = join(folder, randomUUID());
      await writeFile(draft, JSON.stringify(value), { mode: 0o600, flush: true });
      await rename(draft, pathOf(key));
    },
    delete: (key) => rm(pathOf(key), { force: true }),
  };
}

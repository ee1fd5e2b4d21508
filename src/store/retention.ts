import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../domain/store.js";
import type { Driver } from "./driver.js";
import { QUOTA_WINDOW_MS } from "./limits.js";

const BATCH_ROWS = 500;
const SLACK_USE_KEPT_MS = 86_400_000;

/** The pause between batches, so that calls in this process and in others get their turn. */
const REST_MS = 10;

/** No host holds the memory of a sign-in's task, so nothing will ever check what it has seen. */
const OF_OLD_SIGN_INS = `IN (SELECT workspace, task FROM runs WHERE expires_at_ms < $1 AND options LIKE '%"signIn":%')`;

export function retention(driver: Driver): Pick<Store, "prune" | "close"> {
  let closing: Promise<void> | undefined;

  async function drop(table: string, key: string, age: string, test: string, timeMs: number): Promise<void> {
    const sql = driver.dialect.deleteSome({ table, key, age, test, most: BATCH_ROWS });
    // Closing ends a long prune between two batches. The next prune deletes the rest.
    while (!closing) {
      const dropped = await driver.write([{ sql, params: [timeMs] }], { durable: false });
      if (dropped.length < BATCH_ROWS) return;
      await sleep(REST_MS);
    }
  }

  return {
    async prune({ nowMs, beforeMs }) {
      await drop("quota", "bucket, at_ms, total", "at_ms", "<= $1", nowMs - QUOTA_WINDOW_MS);
      await drop("pauses", "workspace, method", "until_ms", "<= $1", nowMs);
      await drop("action_tokens", "run", "expires_at_ms", "<= $1", nowMs);
      await drop("sign_in_records", "key_hash", "expires_at_ms", "<= $1", nowMs);
      await drop("sign_ins", "id", "expires_at_ms", "<= $1", nowMs);
      await drop("turn_tokens", "hash", "expires_at_ms", "<= $1", nowMs);
      await drop("receipts", "seq", "(workspace, task)", OF_OLD_SIGN_INS, beforeMs);
      await drop("urls", "workspace, task, hash", "(workspace, task)", OF_OLD_SIGN_INS, beforeMs);
      await drop("markers", "workspace, task, source", "(workspace, task)", OF_OLD_SIGN_INS, beforeMs);
      await drop("runs", "id", "expires_at_ms", "< $1", beforeMs);
      await drop("slack_use", "at_ms, workspace, method", "at_ms", "< $1", nowMs - SLACK_USE_KEPT_MS);
      await drop("audit", "seq", "at_ms", "< $1", beforeMs);
      await drop("names", "workspace, id", "seen_at_ms", "< $1", beforeMs);
      const sql = "DELETE FROM switches WHERE kind = 'run' AND NOT EXISTS (SELECT 1 FROM runs WHERE id = target)";
      if (!closing) await driver.write([{ sql }], { durable: false });
    },
    close() {
      closing ??= driver.close();
      return closing;
    },
  };
}

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../sandbox/index.js";

export type SandboxEnv = Record<"SLACK_BOT_TOKEN" | "READGATE_SLACK_API_URL" | "READGATE_STORE", string>;

/**
 * Gives `use` the settings for a sandbox with a store of its own, so that invented people never get into a real store.
 * Afterwards it closes the sandbox and deletes the store.
 */
export async function withTemporaryStore(sandbox: Sandbox, use: (env: SandboxEnv) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "readgate-sandbox-"));
  const { botToken, apiUrl } = sandbox;
  try {
    await use({ SLACK_BOT_TOKEN: botToken, READGATE_SLACK_API_URL: apiUrl, READGATE_STORE: join(folder, "store.db") });
  } finally {
    await sandbox.close();
    await rm(folder, { recursive: true, force: true });
  }
}

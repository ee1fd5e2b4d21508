import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { type Sandbox, type SandboxOptions, startSandbox, type Workspace } from "../../../src/sandbox/index.js";
import { openStore } from "../../../src/store/index.js";
import type { Row } from "./rows.js";

type Env = Record<string, string>;

/** Steps that undo the set-up, to be run in reverse. */
export type CleanUp = (() => unknown)[];

/** One row's Slack and servers. */
export interface Install {
  sandbox: Sandbox;
  urls: string[];
  hostKey: string;
}

export interface Setup {
  row: Row;
  /** The built command's main.js. */
  build: string;
  sandbox: SandboxOptions;
  env: Env;
  /** A large workspace starts unlisted. */
  cold: boolean;
}

async function newDatabase(cleanUp: CleanUp): Promise<string> {
  const adminUrl = process.env.READGATE_TEST_POSTGRES;
  if (!adminUrl) throw new Error("READGATE_TEST_POSTGRES is not set. `npm run bench:team` sets it.");
  const admin = new pg.Client(adminUrl);
  const database = `readgate_team_${randomBytes(8).toString("hex")}`;
  await admin.connect();
  cleanUp.push(() => admin.query(`DROP DATABASE IF EXISTS ${database} WITH (FORCE)`).finally(() => admin.end()));
  await admin.query(`CREATE DATABASE ${database}`);
  return Object.assign(new URL(adminUrl), { pathname: database }).href;
}

async function serve(build: string, env: Env, cleanUp: CleanUp): Promise<string> {
  const server = spawn(process.execPath, [build, "serve", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  // Calls that are still waiting belong to no measurement, so there is nothing to drain.
  cleanUp.push(() => server.kill("SIGKILL") && exited);
  const url = /http:\S+/.exec(String(await Promise.race([once(server.stdout, "data"), exited])))?.[0];
  if (!url) throw new Error("The server did not start. Has `npm run build` been run?");
  return url;
}

/**
 * Leaves the store as a finished listing would, which saves a quarter of an hour. The listing is 25 minutes old, so
 * the next pass is due, and runs all through the measurement.
 */
async function listBeforehand(location: string, { team, users }: Workspace): Promise<void> {
  const store = await openStore(location);
  const seenAtMs = Date.now() - 25 * 60_000;
  const entries = [...users.values()].map(({ id, kind }) => ({ id, isGuest: kind === "guest", seenAtMs }));
  for (let from = 0; from < entries.length; from += 10_000) {
    await store.saveAccounts(team.id, entries.slice(from, from + 10_000));
  }
  const listing = { startedAtMs: seenAtMs, listed: users.size, total: users.size, heldUntilMs: 0 };
  await store.swapAccountListing(team.id, listing, listing);
  await store.close();
}

export async function install({ row, build, ...setup }: Setup, cleanUp: CleanUp): Promise<Install> {
  const sandbox = await startSandbox({ ...setup.sandbox, latencyTail: true, maxCalls: Number.POSITIVE_INFINITY });
  cleanUp.push(() => sandbox.close());
  const folder = await mkdtemp(join(tmpdir(), "readgate-team-"));
  cleanUp.push(() => rm(folder, { recursive: true, force: true }));
  const hostKey = randomBytes(32).toString("hex");
  const env = {
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: row.replicas ? await newDatabase(cleanUp) : join(folder, "store.db"),
    READGATE_HOST_KEY: hostKey,
    READGATE_LOG_LEVEL: "error",
    ...(row.readAccount && { READGATE_READ_ACCOUNT: "SLACK_READ_TOKEN", SLACK_READ_TOKEN: sandbox.accountToken }),
    ...setup.env,
  };
  if (row.large && !setup.cold) await listBeforehand(env.READGATE_STORE, sandbox.workspace);
  const urls = [await serve(build, env, cleanUp)];
  if (row.replicas) urls.push(await serve(build, env, cleanUp));
  return { sandbox, urls, hostKey };
}

import { randomBytes } from "node:crypto";
import { isOffSlack } from "../../domain/facts.js";
import { sha256 } from "../../domain/hash.js";
import type { Run, Scope } from "../../domain/run.js";
import type { GateContext } from "../context.js";

export interface RunRequest {
  requester: string;
  origin: string;
  task: string;
  scope: Scope;
  destinations: string[];
  originIsSource: boolean;
  ttlSeconds: number;
}

export interface OpenedRun {
  run: string;
  key: string;
  expiresAtMs: number;
}

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

export async function openRun({ store, workspace, now }: GateContext, request: RunRequest): Promise<OpenedRun> {
  const { ttlSeconds, ...fields } = request;
  const openedAtMs = now();
  const expiresAtMs = openedAtMs + ttlSeconds * 1000;
  const run: Run = { ...fields, id: newId("run"), workspace: workspace.id, openedAtMs, expiresAtMs };
  const key = `rgk_${randomBytes(32).toString("base64url")}`;
  await store.openRun(run, sha256(key), originIsSource(run) ? [{ source: run.origin }] : []);
  return { run: run.id, key, expiresAtMs };
}

export const originIsSource = (run: Run): boolean => run.originIsSource && !isOffSlack(run.origin);

import { randomBytes } from "node:crypto";
import { isOffSlack } from "../../domain/facts.js";
import { failed, type Outcome } from "../../domain/failure.js";
import { sha256 } from "../../domain/hash.js";
import { ok } from "../../domain/result.js";
import type { Run } from "../../domain/run.js";
import type { GateContext } from "../context.js";
import { sealActionToken } from "./action-token.js";

export const NO_SUCH_WORKSPACE = "workspace: this server serves no workspace with that id.";

type Chosen = "requester" | "origin" | "task" | "scope" | "destinations" | "originIsSource";
type Optional = "priority" | "waitSeconds" | "channels" | "ids" | "host" | "signIn";

export interface RunRequest extends Pick<Run, Chosen | Optional> {
  ttlSeconds: number;
  actionToken?: string;
  /** A team id. By default, the first workspace of the settings. */
  workspace?: string;
}

export interface OpenedRun {
  run: string;
  key: string;
  expiresAtMs: number;
}

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

export async function openRun(
  { store, workspace, now }: GateContext,
  request: RunRequest,
): Promise<Outcome<OpenedRun>> {
  const { ttlSeconds, actionToken, ...fields } = request;
  if ((request.workspace ?? workspace.id) !== workspace.id) return failed("invalid_arguments", NO_SUCH_WORKSPACE);
  const openedAtMs = now();
  const expiresAtMs = openedAtMs + ttlSeconds * 1000;
  const run: Run = { ...fields, id: newId("run"), workspace: workspace.id, openedAtMs, expiresAtMs };
  const key = `rgk_${randomBytes(32).toString("base64url")}`;
  if (actionToken) run.sealedActionToken = sealActionToken(actionToken, key);
  await store.openRun(run, sha256(key), originIsSource(run) ? [{ source: run.origin }] : []);
  return ok({ run: run.id, key, expiresAtMs });
}

export const originIsSource = (run: Run): boolean => run.originIsSource && !isOffSlack(run.origin);

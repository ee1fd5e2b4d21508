import { randomBytes } from "node:crypto";
import { isDmId, isOffSlack, traitsOf } from "../../domain/facts.js";
import { failed, type Outcome, retryLater } from "../../domain/failure.js";
import { sha256 } from "../../domain/hash.js";
import { ok } from "../../domain/result.js";
import type { Run, Sighting } from "../../domain/run.js";
import { seal, unseal } from "../../domain/seal.js";
import { afterFailedLookup } from "../../policy/decide.js";
import { isLater } from "../../policy/rules.js";
import type { GateContext } from "../context.js";

// The store holds the sealed action token and never the run's key, and the agent holds the key and never the store. So
// any replica can open the token while it serves a call of that run, and at no other time.
const ACTION_TOKEN = "action token";

export const openActionToken = (sealed: string, runKey: string): string | undefined =>
  unseal(sealed, runKey, ACTION_TOKEN);

type Chosen = "requester" | "origin" | "scope" | "destinations" | "originIsSource";
type Optional = "priority" | "waitSeconds" | "channels" | "ids" | "host" | "signIn" | "turn";

export interface RunRequest extends Pick<Run, Chosen | Optional> {
  /** Without it, the run begins a new task. */
  task?: string;
  /**
   * If the task belongs to another workspace, the run takes a task of its own beside it. This is for a coding agent's
   * session, which may have several workspaces' tools. It holds only for `direct`, where nobody else sees an answer.
   */
  mayStraddle?: boolean;
  ttlSeconds: number;
  actionToken?: string;
  /** A team id. By default, the first workspace of the settings. */
  workspace?: string;
}

export interface OpenedRun {
  run: string;
  key: string;
  task: string;
  /** An ISO time. */
  expiresAt: string;
}

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(32).toString("base64url")}`;

export const originIsSource = (run: Run): boolean => run.originIsSource && !isOffSlack(run.origin);

/** The bot can see every public channel, so an origin that it cannot see is private. Whether it is shared is unknown. */
export const hiddenOrigin = ({ origin, requester }: Run): Sighting => ({
  source: origin,
  requester,
  seenAs: "hidden-origin",
  traits: { kind: "channel", private: true, shared: false },
});

export async function openRun(
  context: GateContext,
  request: RunRequest,
  signal?: AbortSignal,
): Promise<Outcome<OpenedRun>> {
  const { store, workspace, now } = context;
  const { ttlSeconds, actionToken, mayStraddle, task = newId("task"), ...fields } = request;
  // As the requester, the bot could have all that it can read, and the host would show that to whoever really asked.
  if (request.requester === workspace.botUser) {
    return failed("invalid_arguments", "requester: that is the bot's own id. Pass the id of the person who asked.");
  }
  const openedAtMs = now();
  const expiresAtMs = openedAtMs + ttlSeconds * 1000;
  const run: Run = { ...fields, id: newId("run"), workspace: workspace.id, task, openedAtMs, expiresAtMs };
  const key = newSecret("rgk");
  if (actionToken) run.sealedActionToken = seal(actionToken, key, ACTION_TOKEN);
  const origin = originIsSource(run) ? await sightOrigin(context, run, signal) : undefined;
  if (origin && !origin.ok) return origin;
  await store.openRun(run, sha256(key), origin ? [origin.value] : [], request.task === undefined);
  if (mayStraddle && run.origin === "direct" && (await store.runById(workspace.id, run.id))?.taskElsewhere) {
    await closeRun(context, run);
    return openRun(context, { ...request, task: `${task}@${workspace.id}`, mayStraddle: false }, signal);
  }
  return ok({ run: run.id, key, task, expiresAt: new Date(expiresAtMs).toISOString() });
}

/**
 * The host shows the model the origin's text as soon as the run is open, so the origin's state is recorded first.
 * A DM cannot open up, a turn looks its origin up by itself, and a task that has the state on record needs no lookup.
 */
async function sightOrigin(context: GateContext, run: Run, signal?: AbortSignal): Promise<Outcome<Sighting>> {
  const { origin, requester } = run;
  const sighting: Sighting = { source: origin, requester, seenAs: "origin" };
  if (isDmId(origin) || run.turn) return ok(sighting);
  const markers = await context.store.markers(run);
  const isOnRecord = ({ seenAs, traits }: Sighting): boolean => seenAs === "origin" && traits !== undefined;
  if (markers.some(({ source, sightings }) => source === origin && sightings.some(isOnRecord))) return ok(sighting);

  const priority = run.priority === "background" ? "background" : "link";
  const waitUntilMs = performance.now() + (run.waitSeconds ?? context.maxWaitSeconds) * 1000;
  const found = await context.workspace.withUrgency({ priority, requester, waitUntilMs, signal }).describe(origin);
  if (found.ok) return ok({ ...sighting, traits: traitsOf(found.value) });
  const failure = afterFailedLookup(found.error);
  return isLater(failure) ? retryLater(failure.retryAfterSeconds, "No run was opened.") : ok(hiddenOrigin(run));
}

/** Ends a run, if it has not ended yet, and returns it as it is now. */
export async function closeRun({ store, files, now }: GateContext, run: Run): Promise<Run> {
  const expiresAtMs = Math.min(now(), run.expiresAtMs);
  await store.setExpiry(run.id, expiresAtMs);
  files.forget(run.id);
  return { ...run, expiresAtMs };
}

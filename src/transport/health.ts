import type { Health, Service } from "../app/service.js";
import { OUTAGE_WAIT_SECONDS } from "../domain/failure.js";
import { errorResponse, json } from "./bridge.js";

const HEALTH_LIFETIME_MS = 1_000;

/** Anyone may probe, and a probe writes to the store. So one result serves all who ask until a second after it came. */
export function sharedHealth(service: Pick<Service, "health">): () => Promise<Health> {
  let latest: Promise<Health> | undefined;
  const forget = (): void => {
    latest = undefined;
  };
  return () => (latest ??= service.health().finally(() => void setTimeout(forget, HEALTH_LIFETIME_MS).unref()));
}

const down = (message: string): Response =>
  errorResponse(503, { code: "retry_later", message, retry_after: OUTAGE_WAIT_SECONDS });

/** 503 only when no call could succeed. Anyone may probe, so no workspace is named: the log and the metrics do that. */
export function healthResponse({ storeWritable, workspaces }: Health): Response {
  if (!storeWritable) return down("The store cannot be written.");
  const dead = workspaces.flatMap(({ deadCredentials }) => deadCredentials);
  if (dead.filter((credential) => credential === "bot").length === workspaces.length) {
    return down("Slack rejects the bot token.");
  }
  const problems = [...new Set(dead)].map((credential) =>
    credential === "bot" ? "Slack rejects the bot token of a workspace." : "Slack rejects a read account's token.",
  );
  return json(200, problems.length > 0 ? { status: "degraded", problems } : { status: "ok" });
}

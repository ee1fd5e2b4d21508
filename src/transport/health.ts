import { type Check, check, isFault, verdictOf } from "../admin/check.js";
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

/** Anyone may probe, so these name no workspace and no person. The log, the metrics and `doctor` have the details. */
const PROBLEMS: Partial<Record<Check["name"], string>> = {
  bot: "Slack rejects the bot token of a workspace.",
  "read account": "Slack rejects a read account's token.",
  switches: "Reading is disabled.",
  rules: "The stored rules cannot be read.",
  "recent calls": "Recent calls to Slack failed.",
};

/**
 * The body has the verdict. The status is 503 only for a fault of this replica's own: while Slack is down, taking
 * every replica out of service would help nobody, and no call could then show that Slack is back.
 */
export function healthResponse({ storeWritable, workspaces, checks: stored }: Health): Response {
  if (!storeWritable) return down("The store cannot be written.");
  if (workspaces.every(({ deadCredentials }) => deadCredentials.includes("bot"))) {
    return down("Slack rejects the bot token.");
  }
  const tokens = workspaces.flatMap(({ id: workspace, deadCredentials }) =>
    deadCredentials.map((dead) => ({ ...check(dead === "bot" ? "bot" : "read account", "failed", ""), workspace })),
  );
  const checks = [...tokens, ...stored];
  const status = verdictOf(checks, workspaces.length);
  const problems = [...new Set(checks.filter(isFault).map(({ name }) => PROBLEMS[name]))];
  return json(200, status === "ok" ? { status } : { status, problems });
}

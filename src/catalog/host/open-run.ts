import * as z from "zod";
import { ok } from "../../domain/result.js";
import { Destination, TaskId, UserId } from "../fields.js";
import { NO_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

const MAX_DESTINATIONS = 10;
const MAX_TTL_SECONDS = 7 * 86_400;

export const openRun = hostTool({
  name: "open_run",
  description: "Open a run for one request, and get the key that its agent reads with. It makes no Slack call.",
  scopes: NO_SCOPES,
  input: z.strictObject({
    requester: UserId.describe("The Slack user who asked. For a routine, the person responsible for it."),
    origin: Destination.describe("Where the answer goes: a conversation id, `direct`, `internal` or `external`."),
    task: TaskId.describe("Your id for one model memory. Follow-ups and child agents share it."),
    scope: z
      .enum(["linked", "workspace"])
      .default("linked")
      .describe("What the agent may read: what the requester linked, or all that the policy allows."),
    destinations: z
      .array(Destination)
      .max(MAX_DESTINATIONS)
      .default([])
      .describe("Further places that the agent can write to unaided. Every read must pass for them all."),
    origin_is_source: z
      .boolean()
      .default(true)
      .describe("False only when the model sees nothing of the origin but the requester's own words."),
    ttl_seconds: z.int().min(1).max(MAX_TTL_SECONDS).default(3600).describe("How long the key works."),
  }),
  output: z.object({
    run: z.string().describe("The id for the other host tools."),
    key: z.string().describe("The agent's secret. It is given once, and stored hashed."),
    expires_at: z.string().describe("An ISO time, in UTC."),
  }),
  async run({ origin_is_source: originIsSource, ttl_seconds: ttlSeconds, ...request }, host) {
    const opened = await host.openRun({ ...request, originIsSource, ttlSeconds });
    if (!opened.ok) return opened;
    const { run, key, expiresAtMs } = opened.value;
    return ok({ data: { run, key, expires_at: new Date(expiresAtMs).toISOString() } });
  },
});

import * as z from "zod";
import { CONVERSATION_ID } from "../../domain/facts.js";
import { Destination, matching, RunId, TaskId, UserId } from "../fields.js";
import { FACT_SCOPES, NO_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

const MAX_DESTINATIONS = 10;
const MAX_CHANNELS = 100;
const MAX_WAIT_SECONDS = 120;
const MAX_TTL_SECONDS = 7 * 86_400;

/** The arguments that `open_run` and `begin_turn` have in common. */
export const RUN_OPTIONS = {
  scope: z
    .enum(["linked", "workspace"])
    .default("linked")
    .describe("What the agent may read: what the requester linked, or all that the policy allows."),
  destinations: z
    .array(Destination)
    .max(MAX_DESTINATIONS)
    .default([])
    .describe(
      "Further places that the agent can write to unaided. While the run is live, all that the task has seen or reads must pass for them.",
    ),
  ttl_seconds: z.int().min(1).max(MAX_TTL_SECONDS).default(3600).describe("How long the key works."),
  priority: z
    .enum(["interactive", "background"])
    .default("interactive")
    .describe("When Slack's allowance is short, a background run's reads go last."),
  wait_seconds: z
    .int()
    .min(0)
    .max(MAX_WAIT_SECONDS)
    .optional()
    .describe("How long each call may wait for Slack before it says later. By default, the server's setting."),
  channels: z
    .array(matching(CONVERSATION_ID, "a conversation id such as C0123ABCD"))
    .max(MAX_CHANNELS)
    .optional()
    .describe("Conversation ids that are in this run's scope from the start. The policy still decides."),
  ids: z.boolean().optional().describe("Every block shows each message's ts, so that the model can cite it."),
  action_token: matching(/^[!-~]{1,4096}$/, "the action_token of the Slack event")
    .optional()
    .describe("From the Slack event. It lets search use Slack's index, and is stored encrypted until the run ends."),
  workspace: matching(/^T[A-Z0-9]{1,31}$/, "a team id such as T0123ABCD")
    .optional()
    .describe("A team id, on a server with several workspaces. By default, its first."),
};

export const OPENED_RUN = {
  run: z.string().describe("The id for the other host tools."),
  key: z.string().describe("The agent's secret. It is given once, and stored hashed."),
  expires_at: z.string().describe("An ISO time, in UTC."),
};

export const openRun = hostTool({
  name: "open_run",
  description:
    "Open a run for one request, and get the key that its agent reads with. A task's first run in a channel looks that channel up in Slack.",
  scopes: FACT_SCOPES,
  input: z.strictObject({
    requester: UserId.describe("The Slack user who asked. For a routine, the person responsible for it."),
    origin: Destination.describe("Where the answer goes: a conversation id, `direct`, `internal` or `external`."),
    task: TaskId.optional().describe(
      "The id of one model memory, which follow-ups and child agents share. Leave it out to begin a new one.",
    ),
    origin_is_source: z
      .boolean()
      .default(true)
      .describe("False only when the model sees nothing of the origin but the requester's own words."),
    ...RUN_OPTIONS,
  }),
  output: z.object({ ...OPENED_RUN, task: z.string().describe("Keep it with the model's memory.") }),
  run: (request, host, keyName) => host.openRun({ ...request, host: keyName }),
});

export const closeRun = hostTool({
  name: "close_run",
  description: "End a run, so that its key stops working. The task keeps its markers.",
  scopes: NO_SCOPES,
  input: z.strictObject({ run: RunId }),
  output: z.object({ closed: z.boolean().describe("True, also for a run that had already ended.") }),
  run: ({ run }, host) => host.closeRun(run),
});

import * as z from "zod";
import type { Found } from "../../domain/probe.js";
import { ok } from "../../domain/result.js";
import type { Api } from "../api.js";
import { INVALID_ACTION_TOKEN } from "../error-codes.js";
import type { Session } from "../session.js";

const Hits = z.object({
  results: z.object({ messages: z.array(z.object({ channel_id: z.string(), message_ts: z.string() })).default([]) }),
});

/** Only a read account can really search. The bot has no action token here, so its refusal is all that can be seen. */
export async function probeSearch({ account, bot }: Session, channel: string): Promise<Found<"search">> {
  const { api } = account?.scopes.includes("search:read.public") ? account : bot;
  const params = { query: `in:<#${channel}>`, channel_types: "public_channel", sort: "timestamp", limit: 5 };
  const hits = await api.call("assistant.search.context", params, Hits);
  if (!hits.ok) {
    if (hits.error.kind !== "final") return hits;
    return ok(hits.error.reason === INVALID_ACTION_TOKEN ? "needs_action_token" : "turned_off");
  }
  const { messages } = hits.value.results;
  if (messages.length === 0) return ok("no_hits");
  return ok(messages.every(({ channel_id }) => channel_id === channel) ? "found" : "unfiltered");
}

const READS = {
  canvas: (api: Api, canvas_id: string) =>
    api.call("canvases.getContent", { canvas_id, content_type: "markdown" }, z.object({ content: z.string() })),
  list: (api: Api, list_id: string) =>
    api.call("slackLists.items.list", { list_id, limit: 1 }, z.object({ items: z.array(z.object({})) })),
};

export async function probeContent(api: Api, kind: keyof typeof READS, file?: string): Promise<Found<typeof kind>> {
  if (!file) return ok("none");
  const answer = await READS[kind](api, file);
  if (answer.ok) return ok("read");
  const { error } = answer;
  if (error.kind === "unavailable") return error.cause === "malformed" ? ok("other_form") : answer;
  return error.kind === "rate_limited" || error.kind === "missing_scope" ? answer : ok("refused");
}
